#pragma once

#include <weft/detail/graph/product.hpp>
#include <weft/ops/reductions.hpp>
#include <weft/sparse/values.hpp>

namespace weft {
namespace detail {

inline constexpr int every_axis = std::numeric_limits<int>::min();

struct first_operation {
    static constexpr std::string_view name = "first";
    static constexpr int cost = 0;

    WEFT_FORM(anything, return a;)
};

/// A product in this semiring adds up each row, and reads no operand.
struct row_sum_semiring {
    using add = add_operation;
    using multiply = first_operation;
    static constexpr bool adds_pairwise = true;
};

template <class Matrix>
auto row_sums(const Matrix& matrix) {
    using T = typename Matrix::value_type;
    return make_product<row_sum_semiring>(
        matrix, make_node<T>(reindex<>{}, shape_of_rank<1>{matrix.shape[1]}, make_constant(T{})));
}

template <int Axis, class Add, class Finish, class S>
auto sum_of_entries(const S& terms) {
    const auto& graph = access::graph(terms);
    if constexpr (Axis == every_axis) {
        return make_expression<backend_of<S>>(make_node<result_of<Finish, value_of<S>, int64_t>>(
            entry_total<Add, Finish>{}, shape_of_rank<0>{}, graph));
    } else if constexpr (inner_axis<Axis, 2>() == 0) {
        return make_expression<backend_of<S>>(row_sums(graph));
    } else {
        return make_expression<backend_of<S>>(row_sums(make_transposed(graph)));
    }
}

}  // namespace detail

/// Of all entries, or a dense vector of the sums along an axis. Integers are added in 64 bits.
template <int Axis = detail::every_axis, sparse_operand S>
auto sum(const S& matrix) {
    if constexpr (Axis == detail::every_axis) {
        return detail::sum_of_entries<Axis, detail::add_operation, detail::finish_of_sum<S>>(
            detail::with_entry_values(matrix, detail::summands(detail::entry_of<S>())));
    } else {
        return detail::sum_of_entries<Axis, detail::add_operation, detail::keep_total>(
            weft::cast<detail::as_total<detail::value_of<S>>>(matrix));
    }
}

/// The Frobenius norm.
template <sparse_operand S>
auto norm(const S& matrix) {
    return detail::sum_of_entries<detail::every_axis, detail::add_operation, detail::root_finish>(
        detail::with_entry_values(matrix,
                                  detail::elementwise<detail::binned_square_operation, detail::as_floating>(
                                      detail::entry_of<S>())));
}

}  // namespace weft
