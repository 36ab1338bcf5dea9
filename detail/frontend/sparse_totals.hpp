#pragma once

#include <weft/detail/frontend/reduced.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/ops/reductions.hpp>
#include <weft/sparse/values.hpp>

#include <limits>
#include <utility>

namespace weft::detail {

// What the reductions of a sparse matrix are made of. Along an axis, each is a product that reads no operand.

struct first_operation {
    static constexpr std::string_view name = "first";
    static constexpr int cost = 0;
    WEFT_FORM(anything, return a;)
};

/// A product in this semiring combines each row's entries.
template <class Combine>
struct row_semiring {
    using add = Combine;
    using multiply = first_operation;
    static constexpr bool adds_pairwise = true;
};

/// The extreme of `b` entries, in `c` places of which the others hold 0.
struct minimum_with_gaps {
    using combine = minimum_operation;
    static constexpr std::string_view name = "minimum_with_gaps";
    static constexpr int cost = 1;
    WEFT_FORM(ordered, return b < c && a > 0 ? (T)0 : a;)
};

struct maximum_with_gaps {
    using combine = maximum_operation;
    static constexpr std::string_view name = "maximum_with_gaps";
    static constexpr int cost = 1;
    WEFT_FORM(signed_integers, return b < c && a < 0 ? (T)0 : a;)
    WEFT_FORM(unsigned_integers, return a;)
    WEFT_FORM(reals, return b < c && a < 0 ? (T)0 : a;)
};

template <class WithGaps>
struct extreme_semiring : row_semiring<typename WithGaps::combine> {
    using with_gaps = WithGaps;
};

/// The same as a reduction's `Finish`, whose count says whether any place is empty.
template <class Combine>
struct finish_with_gaps {
    static constexpr std::string_view name = "with_gaps";
    static constexpr int cost = 1;
    static int64_t count_of(int64_t entries, int64_t places) { return entries < places ? 1 : 0; }

    template <class T>
    WEFT_KERNEL_FUNCTION static T apply(T a, int64_t b) {
        return b == 0 ? a : Combine::apply(a, T{});
    }

    template <ordered T>
    static std::string opencl() {
        return text("if (b == 0) return a; { const T b = 0; ", Combine::template opencl<T>(), " }");
    }
};

struct mean_of_places_finish : mean_finish {
    static int64_t count_of(int64_t /*entries*/, int64_t places) { return places; }
};

/// It stops at the largest that 64 bits hold.
inline int64_t places_in(const shape_of_rank<2>& shape) {
    int64_t count = 0;
    return __builtin_mul_overflow(shape[0], shape[1], &count) ? std::numeric_limits<int64_t>::max() : count;
}

/// `given` goes to the `count_of` of a `Finish` that has one.
template <class Combine, class Finish, class S>
auto total_of_entries(const S& terms, int64_t given) {
    return make_expression<backend_of<S>>(make_node<result_of<Finish, value_of<S>, int64_t>>(
        entry_total<Combine, Finish>{{}, given}, shape_of_rank<0>{}, access::graph(terms)));
}

template <class Combine, class Finish, class S>
auto total_of_entries(const S& terms) {
    return total_of_entries<Combine, Finish>(terms, places_in(access::graph(terms).shape));
}

template <class Semiring, class S>
auto row_totals(const S& terms) {
    const auto& graph = access::graph(terms);
    using T = value_of<S>;
    return make_expression<backend_of<S>>(make_product<Semiring>(
        graph, make_node<T>(reindex<>{}, shape_of_rank<1>{graph.shape[1]}, make_constant(T{}))));
}

template <class S>
auto row_sums(const S& terms) {
    return row_totals<row_semiring<add_operation>>(terms);
}

template <class Totals>
auto column_of(const Totals& totals) {
    return totals(weft::all, weft::newaxis);
}

/// The matrix whose rows are the lines that these axes reduce.
template <axis_set Axes, class S>
auto lines_as_rows(const S& matrix) {
    if constexpr (Axes == innermost_axis) {
        return make_sparse_expression<backend_of<S>>(access::graph(matrix));
    } else {
        return make_sparse_expression<backend_of<S>>(make_transposed(access::graph(matrix)));
    }
}

/// `of_all(matrix)`, or `of_rows(matrix)` of the matrix or its transpose, with the axes that `Over` keeps.
template <class Over, class S, class OfAll, class OfRows>
auto reduced_matrix(const S& matrix, [[maybe_unused]] const OfAll& of_all,
                    [[maybe_unused]] const OfRows& of_rows) {
    constexpr axis_set axes = Over::template among<2>();
    auto totals = [&] {
        if constexpr (axes == all_axes(2)) {
            return of_all(matrix);
        } else {
            return of_rows(lines_as_rows<axes>(matrix));
        }
    }();
    if constexpr (Over::keeps) {
        return make_expression<backend_of<S>>(
            with_unit_axes<axes>(access::graph(totals), access::graph(matrix).shape,
                                 std::make_index_sequence<rank_of<decltype(totals)>>{}));
    } else {
        return totals;
    }
}

}  // namespace weft::detail
