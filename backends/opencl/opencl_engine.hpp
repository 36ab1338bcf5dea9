#pragma once

#include <weft/backends/offload/kernels.hpp>
#include <weft/backends/offload/sparse_products.hpp>
#include <weft/backends/opencl/borrow.hpp>
#include <weft/backends/opencl/clblast.hpp>
#include <weft/backends/opencl/launcher.hpp>
#include <weft/backends/opencl/limits.hpp>
#include <weft/backends/opencl/memory.hpp>
#include <weft/detail/schedule/executor.hpp>
#include <weft/detail/schedule/team_launch.hpp>

namespace weft::detail {

template <>
struct engine<backend::opencl> : team_sequence<backend::opencl, opencl::launcher>,
                                 opencl::device_memory,
                                 opencl::routines,
                                 opencl::clblast_products,
                                 offload::sparse_products<backend::opencl> {
    static constexpr bool synchronous = false;

    template <class Kernel>
    static void launch(const Kernel& work) {
        if constexpr (has_product<Kernel>) {
            if (offload::ran_on_cpu<backend::opencl>(work)) return;
        }
        visit<node_kind::write>(work, []<class Write>(const Write& store) {
            if constexpr (Write::op_type::adds)
                opencl::require_whole_words(type_of<typename child_type<1, Write>::value_type>,
                                            *target_of(store).op.storage);
        });
        team_sequence::launch(work);
    }

    template <class Statement>
    static bool is_sure_to_run(const Statement& work) {
        return opencl::is_within_limits(work);
    }

    static std::string placement(const term& kernel) {
        return offload::remark_on(offload::verdict_on(kernel));
    }

    static std::string placement(const matrix_step& step) {
        if (!step.factor_entries) return "";
        return offload::remark_on(offload::verdict_on_sparse_product(*step.factor_entries, {}));
    }
};

}  // namespace weft::detail
