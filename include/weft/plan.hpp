#pragma once

#include <weft/detail/frontend/explanations.hpp>
#include <weft/detail/frontend/imagined_results.hpp>
#include <weft/fuse.hpp>

#include <string>

// Seeing how work will run. Nothing here evaluates it.

namespace weft {

/// One expression, one `let` with several results, or the statements of a `fuse`.
template <class... Xs>
concept plannable =
    (sizeof...(Xs) == 1 &&
     ((dense_operand<Xs> || sparse_operand<Xs> || detail::holds_results<std::remove_cvref_t<Xs>>) && ...)) ||
    (sizeof...(Xs) > 0 && (deferred_statement<Xs> && ...));

/// What the types alone decide. A later release may lower these counts, so assert them with `<=`.
template <class... Xs>
    requires plannable<Xs...>
struct plan_of {
    /// Fused passes over the data.
    static constexpr int kernels = detail::planned_work<std::remove_cvref_t<Xs>...>().kernels;

    /// Arrays stored between the kernels.
    static constexpr int temporaries = detail::planned_work<std::remove_cvref_t<Xs>...>().temporaries;

    /// Fused operands that the run time may still store first, where sizes make that faster.
    static constexpr int adaptive = detail::planned_work<std::remove_cvref_t<Xs>...>().adaptive;
};

/// Each kernel, what is fused into it, the bytes that it moves, and the reason for each cut.
template <class... Xs>
    requires plannable<Xs...>
std::string explain(const Xs&... work) {
    return detail::described_by(detail::explanation_of, work...);
}

/// The same as a Graphviz graph.
template <class... Xs>
    requires plannable<Xs...>
std::string to_dot(const Xs&... work) {
    return detail::described_by(detail::drawing_of, work...);
}

/// The OpenCL program for each kernel, one after another. It needs no OpenCL installation.
template <class... Xs>
    requires plannable<Xs...>
std::string opencl_source(const Xs&... work) {
    return detail::described_by(detail::programs_of, work...);
}

}  // namespace weft
