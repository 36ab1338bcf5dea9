#pragma once

#include <weft/backends/opencl/contexts.hpp>
#include <weft/backends/opencl/generate.hpp>
#include <weft/detail/schedule/describe.hpp>
#include <weft/detail/schedule/team_launch.hpp>

#include <array>
#include <utility>
#include <vector>

namespace weft::detail::opencl {

/// Enqueues the steps of `team_sequence` for one described kernel.
class described_launcher {
public:
    /// `tag` stands for this kernel's type and variant.
    described_launcher(term work, team_variant variant, const void* tag)
        : target_(current_device()),
          work_(std::move(work)),
          parameters_(parameters_of(work_)),
          is_solo_(variant.solo),
          packs_values_(argument_bytes(false) > target_.facts.argument_bytes),
          program_(target_.programs.find(tag, [&] {
              require_room_for_arguments();
              return generate(work_, variant, packs_values_);
          })) {}

    // The parameters point into the description.
    described_launcher(const described_launcher&) = delete;
    described_launcher& operator=(const described_launcher&) = delete;
    ~described_launcher() = default;

    void elements(const element_grid& grid, const team_step& step) const {
        enqueue("elements", step, {argument_of(grid)});
    }
    void tiles(const tile_grid& grid, const team_step& step) const {
        enqueue("tiles", step, {argument_of(grid)});
    }
    void walk(const axis_grid& grid, const team_step& step) const {
        enqueue("walk", step, {argument_of(grid)});
    }
    void dense(const dense_grid& grid, const team_step& step) const {
        enqueue("dense", step, {argument_of(grid)});
    }
    void partition(const product_grid& grid, const team_step& step) const {
        enqueue_product("partition", grid, step);
    }
    void rows(const product_grid& grid, const team_step& step) const { enqueue_product("rows", grid, step); }
    void split_rows(const product_grid& grid, const team_step& step) const {
        enqueue_product("split_rows", grid, step);
    }

private:
    static constexpr std::size_t step_arguments = 5;

    /// With room for the alignment of each.
    [[nodiscard]] int64_t argument_bytes(bool packed) const {
        std::size_t bytes = sizeof(product_grid) + (step_arguments + (packed ? 3 : 2)) * sizeof(int64_t);
        for (const parameter& each : parameters_) {
            if (each.storage != nullptr || !packed)
                bytes += each.value.size > sizeof(int64_t) ? 3 * sizeof(int64_t) : sizeof(int64_t);
        }
        return static_cast<int64_t>(bytes);
    }

    void require_room_for_arguments() const {
        const int64_t bytes = argument_bytes(packs_values_);
        if (bytes <= target_.facts.argument_bytes) return;
        throw backend_error(text("opencl: the kernel's arrays need ", bytes, " bytes of arguments, and ",
                                 target_.facts.name, " takes ", target_.facts.argument_bytes,
                                 ". Cut the expression with staged()"));
    }

    /// Made from host memory, since a write through the queue would have to wait for it.
    [[nodiscard]] cl::Buffer packed_values() const {
        std::vector<packed_value> slots;
        for (const parameter& each : parameters_) {
            if (each.storage == nullptr) slots.push_back(each.value.bytes);
        }
        cl_int status = CL_SUCCESS;
        cl::Buffer packed(target_.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                          slots.size() * sizeof(packed_value), slots.data(), &status);
        check(status, "packing a kernel's arguments");
        return packed;
    }

    void enqueue_product(std::string_view name, const product_grid& grid, const team_step& step) const {
        enqueue(name, step, {argument_of(grid), argument_of(step.task_starts), argument_of(step.row_pieces)});
    }

    void enqueue(std::string_view name, const team_step& step, std::initializer_list<argument> last) const {
        std::vector<argument> arguments;
        arguments.reserve(parameters_.size() + step_arguments + last.size());
        for (const parameter& each : parameters_) {
            if (each.storage != nullptr) {
                arguments.push_back(argument_of(each.storage->handle()));
            } else if (!packs_values_) {
                arguments.push_back({{each.value.bytes.data(), each.value.size}});
            }
        }
        const cl::Buffer packed = packs_values_ ? packed_values() : cl::Buffer();
        if (packs_values_) arguments.push_back({{}, packed()});
        const int64_t stores = step.stores ? 1 : 0;
        arguments.insert(arguments.end(),
                         {argument_of(step.faults), argument_of(step.totals), argument_of(step.section),
                          argument_of(step.first_total), argument_of(stores)});
        arguments.insert(arguments.end(), last);
        program_.enqueue(name, arguments, step.teams, is_solo_ ? 1 : step.threads);
    }

    open_device& target_;
    term work_;
    std::vector<parameter> parameters_;
    bool is_solo_;
    bool packs_values_;
    program& program_;
};

template <class Kernel>
class launcher : public described_launcher {
public:
    /// OpenCL 1.2 orders no memory between work-groups.
    static constexpr bool orders_teams = false;

    /// That is also the way on a device whose work-groups or local memory are too small for teams.
    static bool works_solo() {
        const device& target = current_device();
        return target.prefers_solo || target.facts.work_group_size < team_size ||
               target.facts.local_memory_bytes < most_local_bytes();
    }

    launcher(const Kernel& work, team_variant variant)
        : described_launcher(describe(work), variant,
                             &tags[variant.tiled ? (variant.spaced ? 3 : 2) : (variant.pack > 1 ? 1 : 0)]) {}

private:
    static constexpr int64_t most_local_bytes() {
        constexpr auto widest = static_cast<int64_t>(widest_element<Kernel>);
        constexpr int64_t pack_for_each = team_size * int64_t{team_pack_bytes};
        int64_t bytes = total_count<Kernel> * team_size * largest_total_bytes;
        if (multiplies_dense<Kernel>) bytes += 2 * dense_depth * (dense_tile + 1) * widest;
        if (reduces_axis<Kernel>) bytes += 2 * pack_for_each;
        if (has_product<Kernel>) {
            bytes += Kernel::rank == 1 ? (staged_entries + 2 * staged_entries / strip_length) * widest
                                       : 3 * pack_for_each;
        }
        return bytes;
    }

    static inline std::array<char, 4> tags{};
};

}  // namespace weft::detail::opencl
