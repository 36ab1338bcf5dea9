#pragma once

#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/schedule/transfer.hpp>

#include <initializer_list>
#include <utility>

namespace weft::detail {

/// A copy of one argument of a sparse matrix's constructor: a braced list, a host range or an expression.
template <class T>
struct sparse_part {
    host_vector<T> elements;

    /// Without this, nvcc turns the argument `{}` into a list of one zero.
    sparse_part() = default;

    // NOLINTBEGIN(*-explicit-*)
    sparse_part(std::initializer_list<T> list) : elements(converted_copy<T>(list)) {}

    template <host_range Range>
    sparse_part(const Range& range) : elements(checked_copy<element_of_range<Range>>(range)) {}

    template <dense_operand E>
    sparse_part(const E& source)
        : elements(checked_copy<value_of<E>>(download<typename E::backend_type>(access::graph(source)))) {
        static_assert(rank_of<E> == 1, "Each part of a sparse matrix has rank 1.");
    }
    // NOLINTEND(*-explicit-*)

private:
    template <class From, class Range>
    static host_vector<T> checked_copy(const Range& range) {
        static_assert(
            converts_silently<From, T>,
            "Offsets and columns are integers, and values may not be of a higher kind than the matrix's.");
        return converted_copy<T>(range);
    }
};

}  // namespace weft::detail
