#pragma once

#include <weft/backends/opencl/generate.hpp>
#include <weft/backends/opencl/program.hpp>
#include <weft/detail/schedule/describe.hpp>
#include <weft/detail/schedule/team_launch.hpp>

#include <array>
#include <atomic>
#include <utility>
#include <vector>

namespace weft::detail::opencl {

/// Enqueues the steps of `team_sequence` for one described kernel.
class described_launcher {
public:
    /// `built` remembers the program for this kernel's type and variant, so its source is generated once.
    described_launcher(term work, team_variant variant, std::atomic<program*>& built)
        : work_(std::move(work)), parameters_(parameters_of(work_)), program_(built.load()) {
        if (program_ != nullptr) return;
        require_room_for_arguments();
        program_ = &program::from(generate(work_, variant));
        built.store(program_);
    }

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

    void require_room_for_arguments() const {
        std::size_t bytes = sizeof(product_grid) + (step_arguments + 2) * sizeof(int64_t);
        for (const parameter& each : parameters_) bytes += larger(each.value.size, sizeof(int64_t));
        const device& target = device::current();
        const std::size_t limit = target.id.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>();
        if (bytes <= limit) return;
        throw backend_error(text("opencl: the kernel needs ", bytes, " bytes of arguments, and ", target.name,
                                 " takes ", limit, ". Cut the expression with staged()"));
    }

    void enqueue_product(std::string_view name, const product_grid& grid, const team_step& step) const {
        enqueue(name, step, {argument_of(grid), argument_of(step.task_starts), argument_of(step.row_pieces)});
    }

    void enqueue(std::string_view name, const team_step& step, std::initializer_list<argument> last) const {
        std::vector<void*> handles(parameters_.size());
        std::vector<argument> arguments;
        arguments.reserve(parameters_.size() + step_arguments + last.size());
        for (std::size_t i = 0; i < parameters_.size(); ++i) {
            const parameter& each = parameters_[i];
            if (each.storage != nullptr) handles[i] = each.storage->handle();
            arguments.push_back(each.storage != nullptr ? argument_of(handles[i])
                                                        : argument(each.value.bytes.data(), each.value.size));
        }
        const int64_t stores = step.stores ? 1 : 0;
        arguments.insert(arguments.end(),
                         {argument_of(step.faults), argument_of(step.totals), argument_of(step.section),
                          argument_of(step.first_total), argument_of(stores)});
        arguments.insert(arguments.end(), last);
        program_->enqueue(name, arguments, static_cast<std::size_t>(step.teams),
                          static_cast<std::size_t>(step.threads));
    }

    term work_;
    std::vector<parameter> parameters_;
    program* program_;
};

template <class Kernel>
class launcher : public described_launcher {
public:
    /// OpenCL 1.2 orders no memory between work-groups.
    static constexpr bool orders_teams = false;

    launcher(const Kernel& work, team_variant variant)
        : described_launcher(
              describe(work), variant,
              programs[variant.tiled ? (variant.spaced ? 3 : 2) : (variant.pack > 1 ? 1 : 0)]) {}

private:
    static inline std::array<std::atomic<program*>, 4> programs{};
};

}  // namespace weft::detail::opencl
