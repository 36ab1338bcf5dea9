#pragma once

// What cannot be divided among processes, and the sentence that each case gets at compile time.

namespace weft::detail::mpi {

// Axes count from the innermost. These stand in their place.
inline constexpr int replicated = -1;
inline constexpr int crossed_axes = -2;
inline constexpr int hidden_gather = -3;
inline constexpr int global_order = -4;
inline constexpr int whole_operand = -6;
inline constexpr int odd_scatter = -7;
inline constexpr int sparse_work = -8;
inline constexpr int sparse_factors = -20;
inline constexpr int sparse_gather = -21;

constexpr bool is_refusal(int axis) { return axis < replicated; }

template <int Axis>
constexpr void require_distributable() {
    static_assert(
        Axis != crossed_axes,
        "These operands are divided along different axes: keep a bias or a weight matrix on the inner "
        "back end, or copy it there with to<inner_backend<B>>(x).");
    static_assert(Axis != hidden_gather,
                  "This would give every process a whole distributed array: ask for that with "
                  "to<inner_backend<B>>(x), or assign to a distributed array.");
    static_assert(Axis != global_order,
                  "Sorting and searching do not cross processes: work on local(x), or on "
                  "to<inner_backend<B>>(x).");
    static_assert(Axis != whole_operand,
                  "This operation needs a whole operand: distribute its matrix too, or copy the operand with "
                  "to<inner_backend<B>>(x).");
    static_assert(Axis != odd_scatter,
                  "A distributed array takes a scatter along axis 0 through one vector of indices, in a "
                  "statement of its own: write x(ids, all) = e, or use where(mask, a, b).");
    static_assert(Axis != sparse_work,
                  "A sparse matrix that meets distributed arrays must be distributed too: copy it with "
                  "to<B>(S), or the arrays with to<inner_backend<B>>(x).");
    static_assert(Axis != sparse_factors,
                  "The right factor of a product of sparse matrices cannot be distributed: copy it with "
                  "to<inner_backend<B>>(S), or multiply a vector by each in turn.");
    static_assert(Axis != sparse_gather,
                  "A distributed sparse matrix takes slices, and no index arrays: index the result of its "
                  "product, or work on local(S).");
}

/// The axis that operands share.
template <class... Axes>
consteval int shared_axis(Axes... axes) {
    int found = replicated;
    for (const int axis : {replicated, axes...}) {
        if (is_refusal(found) || axis == replicated) continue;
        found = is_refusal(axis) || found == replicated || found == axis ? axis : crossed_axes;
    }
    return found;
}

}  // namespace weft::detail::mpi
