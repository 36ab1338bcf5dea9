#pragma once

#include <weft/detail/solve/dataflow_sweeps.hpp>
#include <weft/detail/solve/host_sweeps.hpp>
#include <weft/detail/solve/level_sweeps.hpp>
#include <weft/detail/solve/operators.hpp>

#include <type_traits>

// Which sweeps a back end takes, and their place in a pattern's cache. The engines know nothing of them, so a
// program that solves nothing does not compile them.

namespace weft::detail {

namespace kokkos {

template <class Device>
struct team_routines;

}  // namespace kokkos

template <class B, class Index, class Device>
dataflow_sweeps<B, Device, Index> sweeps_for(const kokkos::team_routines<Device>*);

template <class B, class Index>
std::conditional_t<std::same_as<B, backend::cpu>, host_sweeps<Index>, level_sweeps<B, Index>> sweeps_for(
    const void*);

/// The analysis of one triangle, made from its `triangle_rows`. It holds no values. Given those of the whole
/// pattern, it has
///
///     packed<T> pack(values)                 a copy of the triangle's, laid out for many solves
///     void solve(packed<T>, sweep_job<T>)    which does not wait for the back end
///     void solve_once(values, sweep_job<T>)
///     void factor(pattern, diagonal, values) of a lower triangle: `elimination` of every row
template <class B, class Index>
using sweeps_on = decltype(detail::sweeps_for<B, Index>(static_cast<const engine<B>*>(nullptr)));

template <class B, class Index>
struct triangle_analysis : ref_counted {
    sweeps_on<B, Index> sweeps;
    device_array<Index> diagonal;  ///< each row's entry there, or -1

    triangle_analysis(const csr_pattern<Index>& whole, bool is_upper)
        : sweeps(triangle_of<B>(whole, is_upper)), diagonal(diagonal_sources<B>(whole, 0, 0, whole.rows)) {}
};

/// Of a square pattern with offsets.
template <class B, class Index>
counted_ptr<triangle_analysis<B, Index>> cached_analysis(const csr_pattern<Index>& whole, bool is_upper) {
    const counted_ptr<ref_counted>& held = whole.analysis(is_upper, [&] {
        const auto* made = new triangle_analysis<B, Index>(whole, is_upper);
        return counted_ptr<ref_counted>(made, made);
    });
    return {static_cast<const triangle_analysis<B, Index>*>(held.get()), held.get()};
}

/// A job for the first operand and the target of an opaque operation.
template <class T, class Statement>
sweep_job<T> sweep_job_of(const Statement& statement, pivot_use use, const device_array<T>& pivots) {
    const auto& target = target_of(statement);
    return {use, pivots, Statement::rank == 2 ? target.shape.back() : 1,
            strided_columns<T>::of(child<0>(source_of(statement))), strided_columns<T>::of(target)};
}

template <std::size_t Rank>
void require_right_hand_side(std::string_view call, const shape_of_rank<Rank>& shape, int64_t unknowns) {
    static_assert(Rank == 1 || Rank == 2,
                  "A right-hand side is a vector, or a matrix with one in each column.");
    require_length(call, "the right-hand side", shape[0], unknowns);
}

}  // namespace weft::detail
