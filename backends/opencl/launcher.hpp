#pragma once

#include <weft/backends/opencl/argument_layout.hpp>
#include <weft/backends/opencl/contexts.hpp>
#include <weft/backends/opencl/generate.hpp>
#include <weft/detail/memory/thread_faults.hpp>
#include <weft/detail/schedule/describe.hpp>
#include <weft/detail/schedule/team_launch.hpp>

#include <array>
#include <vector>

namespace weft::detail::opencl {

/// What all kernels of one type share, on every device.
struct kernel_type {
    term (*describe)(const void* graph);
    argument_layout layout;
    std::array<char, 8> tags{};

    kernel_type(term (*describer)(const void*), const void* graph)
        : describe(describer), layout(describer(graph), graph) {}

    /// Stands for a variant's source. All else that changes it follows from the type and the device.
    [[nodiscard]] const void* tag_of(team_variant variant) const {
        const std::size_t form = variant.tiled ? (variant.spaced ? 3 : 2) : (variant.pack > 1 ? 1 : 0);
        return &tags[variant.guarded ? form + 4 : form];
    }
};

/// Enqueues the steps of `team_sequence` for one kernel, whose graph must outlive this.
class untyped_launcher {
public:
    untyped_launcher(const kernel_type& type, const void* graph, team_variant variant)
        : target_(current_device()),
          layout_(type.layout),
          graph_(graph),
          is_solo_(variant.solo),
          values_in_buffer_(argument_bytes(false) > target_.facts.argument_bytes),
          program_(target_.programs.find(type.tag_of(variant), [&] {
              require_room_for_arguments();
              return generate(type.describe(graph), variant, values_in_buffer_);
          })) {}

    void elements(const element_grid& grid, const team_step& step) const { enqueue("elements", grid, step); }
    void tiles(const tile_grid& grid, const team_step& step) const { enqueue("tiles", grid, step); }
    void walk(const axis_grid& grid, const team_step& step) const { enqueue("walk", grid, step); }
    void dense(const dense_grid& grid, const team_step& step) const { enqueue("dense", grid, step); }
    void partition(const product_grid& grid, const team_step& step) const {
        enqueue("partition", grid, step);
    }
    void rows(const product_grid& grid, const team_step& step) const { enqueue("rows", grid, step); }
    void split_rows(const product_grid& grid, const team_step& step) const {
        enqueue("split_rows", grid, step);
    }

private:
    [[nodiscard]] int64_t argument_bytes(bool in_buffer) const {
        constexpr std::size_t step_words = 9;  // the most that `enqueue` adds, beside the grid
        constexpr std::size_t most_for_step = sizeof(product_grid) + step_words * sizeof(int64_t);
        return static_cast<int64_t>(layout_.bytes(in_buffer) + most_for_step);
    }

    void require_room_for_arguments() const {
        const int64_t bytes = argument_bytes(values_in_buffer_);
        if (bytes <= target_.facts.argument_bytes) return;
        throw backend_error(text("opencl: the kernel's arrays need ", bytes, " bytes of arguments, and ",
                                 target_.facts.name, " takes ", target_.facts.argument_bytes,
                                 ". Cut the expression with staged()"));
    }

    /// Made from host memory, since a write through the queue would have to wait for it.
    [[nodiscard]] cl::Buffer buffer_of(std::vector<std::byte>& values) const {
        cl_int status = CL_SUCCESS;
        cl::Buffer made(target_.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.size(),
                        values.data(), &status);
        check_allocation(status, "packing a kernel's arguments");
        return made;
    }

    template <class Grid>
    void enqueue(std::string_view name, const Grid& grid, const team_step& step) const {
        std::vector<std::byte> values = layout_.values(graph_);
        const cl::Buffer in_buffer = values_in_buffer_ ? buffer_of(values) : cl::Buffer();
        program_.enqueue(name, step.teams, is_solo_ ? 1 : step.threads, [&](kernel_object& entry) {
            layout_.pass_arrays(graph_, entry);
            values_in_buffer_ ? entry.pass_unpooled(in_buffer()) : entry.pass_bytes(values);
            entry.pass_pooled(step.faults.page);
            entry.pass(static_cast<cl_int>(step.faults.slot));
            entry.pass_pooled(step.totals);
            entry.pass(step.section);
            entry.pass(step.first_total);
            entry.pass(cl_int{step.stores});
            entry.pass(grid);
            if constexpr (std::same_as<Grid, product_grid>) {
                entry.pass_pooled(step.task_starts);
                entry.pass_pooled(step.row_pieces);
                entry.pass_pooled(step.pages);
                entry.pass_pooled(step.codes);
            }
        });
    }

    open_device& target_;
    const argument_layout& layout_;
    const void* graph_;
    bool is_solo_;
    bool values_in_buffer_;
    program& program_;
};

template <class Kernel>
class launcher : public untyped_launcher {
public:
    /// OpenCL 1.2 orders no memory between work-groups.
    static constexpr bool orders_teams = false;

    /// That is also the way on a device whose work-groups or local memory are too small for teams.
    static bool works_solo() {
        const device& target = current_device();
        return target.prefers_solo || !has_room_for_teams(target.facts, most_local_bytes());
    }

    launcher(const Kernel& work, team_variant variant)
        : untyped_launcher(type_from(work), &work, with_guard(variant)) {}

private:
    static team_variant with_guard(team_variant variant) {
        variant.guarded = thread_faults<backend::opencl>::of_this_thread().guards();
        return variant;
    }

    static term describe_at(const void* graph) { return describe(*static_cast<const Kernel*>(graph)); }

    static const kernel_type& type_from(const Kernel& first) {
        // Never destroyed: static objects may evaluate until the program ends.
        static const kernel_type& type = *new kernel_type(describe_at, &first);
        return type;
    }

    static constexpr int64_t most_local_bytes() {
        constexpr auto widest = static_cast<int64_t>(widest_element<Kernel>);
        constexpr int64_t pack_for_each = team_size * int64_t{team_pack_bytes};
        int64_t bytes = kernel_total<bytes_of_totals, Kernel> * team_size;
        if (multiplies_dense<Kernel>) bytes += 2 * dense_depth * (dense_tile + 1) * widest;
        if (reduces_axis<Kernel>) bytes += 2 * pack_for_each;
        if (has_product<Kernel>) {
            bytes += Kernel::rank == 1 ? (staged_entries + 2 * staged_entries / strip_length) * widest
                                       : 3 * pack_for_each;
        }
        return bytes;
    }
};

}  // namespace weft::detail::opencl
