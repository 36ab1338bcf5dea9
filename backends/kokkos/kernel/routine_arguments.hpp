#pragma once

#include <weft/backends/kokkos/kernel/lower.hpp>
#include <weft/detail/sparse/routine.hpp>

// A routine's arguments, as it takes them.

namespace weft::detail::kokkos {

template <class Op, class T, std::size_t Rank>
in_kernel<T>* lowered(const node<Op, T, Rank>& array) {
    return first_element(array);
}

template <class T>
T lowered(const scalar_argument<T>& scalar) {
    return scalar.value;
}

inline int64_t lowered(int64_t number) { return number; }

}  // namespace weft::detail::kokkos
