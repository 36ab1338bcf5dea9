#pragma once

#include <weft/backends/gpu/launch.hpp>
#include <weft/backends/opencl/borrow.hpp>
#include <weft/backends/opencl/clblast.hpp>
#include <weft/backends/opencl/launcher.hpp>
#include <weft/backends/opencl/limits.hpp>
#include <weft/backends/opencl/memory.hpp>
#include <weft/backends/opencl/offload/kernels.hpp>
#include <weft/backends/opencl/offload/spgemm.hpp>
#include <weft/backends/opencl/pinned.hpp>
#include <weft/detail/graph/callable.hpp>
#include <weft/detail/schedule/executor.hpp>

namespace weft::detail {

template <>
struct engine<backend::opencl> : team_sequence<backend::opencl, opencl::launcher>,
                                 opencl::device_memory,
                                 opencl::pinned_host_memory,
                                 opencl::routines,
                                 opencl::clblast_products,
                                 offload::sparse_products<backend::opencl> {
    static constexpr bool synchronous = false;

    template <class Statement>
    static void launch(bound_kernel<Statement>& work) {
        require_source_text<has_callable<Statement>>();
        // A kernel that only checks indices must leave what it finds on the device.
        if constexpr (has_product<Statement> && has_kind<node_kind::write, Statement>) {
            const slab_stage only{&work, true};
            const auto on_cpu = [](std::span<const slab_stage> stages) {
                engine<backend::cpu>::launch(static_cast<bound_kernel<Statement>&>(*stages.front().work));
            };
            if (offload::ran_on_cpu<backend::opencl>({&only, 1}, on_cpu)) return;
        }
        for (const operand& each : work.operands) {
            if (each.is(role::added_to)) opencl::require_whole_words(each.type->element, *each.storage);
        }
        team_sequence::launch(work);
    }

    static slab_limits limits_of_slabs() {
        slab_limits limits = team_sequence::limits_of_slabs();
        limits.shares_rows = offload::shares_rows;
        return limits;
    }

    template <class... Statements>
    static void launch_by_rows(std::span<const slab_stage> stages) {
        require_source_text<(has_callable<Statements> || ...)>();
        if (!offload::ran_on_cpu<backend::opencl>(stages,
                                                  engine<backend::cpu>::launch_by_rows<Statements...>))
            team_sequence::launch_by_rows<Statements...>(stages);
    }

    /// The first step of a recording, whose kernels belong to one device in one context.
    static auto context_check() {
        return [device = &opencl::current_device(), context = opencl::current_device().context] {
            if (device == &opencl::current_device() && device->context() == context()) return;
            throw backend_error(
                "opencl: a recording belongs to another context than the one in use. Go back to its device, "
                "or record again");
        };
    }

    static bool is_sure_to_run(const kernel& work) { return opencl::is_within_limits(work); }

    static kernel_placement placement(const kernel& work) {
        const offload::verdict found = offload::verdict_on(work);
        const std::string where = offload::remark_on(found);
        const auto generated = [](const kernel& product) {
            return gpu_strategy(product, opencl::program_launcher::works_solo(product), 0);
        };
        if (offload::offloads(found)) return {where};
        kernel_placement how = placement_of_product(work, generated);
        how.remark += text(where.empty() ? "" : "; ", where);
        return how;
    }

    static std::string placement(const matrix_step& step) {
        if (!step.factor_entries) return "";
        return offload::remark_on(offload::verdict_on_sparse_product(*step.factor_entries, {}));
    }
};

}  // namespace weft::detail
