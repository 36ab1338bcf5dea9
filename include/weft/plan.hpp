#pragma once

#include <weft/backends/opencl/generate.hpp>
#include <weft/detail/explain/as_dot.hpp>
#include <weft/detail/explain/as_text.hpp>
#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/plan/plan.hpp>
#include <weft/detail/schedule/team_launch.hpp>

#include <string>

// Seeing how an expression will run. Nothing here evaluates it.

namespace weft {

/// What the types alone decide. A later release may lower these counts, so assert them with `<=`.
template <dense_operand E>
struct plan_of {
    /// Fused passes over the data.
    static constexpr int kernels = detail::counts_of<detail::graph_of<E>>::kernels;

    /// Arrays stored between the kernels.
    static constexpr int temporaries = detail::counts_of<detail::graph_of<E>>::temporaries;

    /// Fused operands that the run time may still store first, where sizes make that faster.
    static constexpr int adaptive = detail::counts_of<detail::graph_of<E>>::adaptive;
};

/// Each kernel, what is fused into it, the bytes that it moves, and the reason for each cut.
template <dense_operand E>
std::string explain(const E& source) {
    return detail::as_text(detail::trace(detail::access::graph(source)), E::backend_type::name);
}

/// The same as a Graphviz graph.
template <dense_operand E>
std::string to_dot(const E& source) {
    return detail::dot_writer().draw(detail::trace(detail::access::graph(source)));
}

/// The OpenCL program for each kernel, one after another. It needs no OpenCL installation.
template <dense_operand E>
std::string opencl_source(const E& source) {
    std::string programs;
    int number = 0;
    detail::for_each_kernel(detail::access::graph(source), [&](const auto& work, detail::reason /*why*/) {
        const auto launched = detail::with_longest_lines(work);
        programs += detail::text(
            programs.empty() ? "" : "\n", "// kernel ", ++number, ": ",
            detail::heading(detail::describe(work)), "\n",
            detail::opencl::generate(detail::describe(launched), detail::choose_team_pack(launched)));
    });
    return programs;
}

}  // namespace weft
