#pragma once

#include <weft/detail/graph/bound.hpp>
#include <weft/detail/graph/cost.hpp>
#include <weft/detail/graph/matrix.hpp>
#include <weft/detail/graph/opaque.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/reduce.hpp>
#include <weft/detail/graph/where.hpp>

// Carrying the values of a sparse expression along when its entries move.

namespace weft::detail {

/// Of two matrices, and not of batches.
template <class Node>
concept is_gemm =
    node_of<Node, node_kind::opaque> && Node::rank == 2 && requires { typename Node::op_type::semiring; };

/// Whether a dense product is computed elementwise with the values, so that only its entries there are
/// needed.
template <class Node>
inline constexpr bool is_sddmm = is_gemm<Node>;

template <class F, class T, std::size_t Rank, class... Operands>
inline constexpr bool is_sddmm<node<map<F>, T, Rank, Operands...>> = (is_sddmm<Operands> || ...);

/// `values` in a new shape, with `stored` for its entry and `view(operand)` for each dense matrix in it.
/// A `let` in it may get a definition of higher rank than its variable, which is harmless: it is used in
/// place.
template <class Values, std::size_t Rank, class Stored, class View>
auto moved_values(const Values& values, [[maybe_unused]] const shape_of_rank<Rank>& shape,
                  [[maybe_unused]] const Stored& stored, [[maybe_unused]] const View& view) {
    if constexpr (node_of<Values, node_kind::entry>) {
        return stored;
    } else if constexpr (reads_entry<Values> || (node_of<Values, node_kind::map> && is_sddmm<Values>)) {
        return hana::unpack(values.children, [&](const auto&... children) {
            using T = typename Values::value_type;
            if constexpr (Values::rank == 0 && Stored::rank == 0) {
                return detail::with_children(values, detail::moved_values(children, shape, stored, view)...);
            } else {
                return make_node<T>(values.op, shape, detail::moved_values(children, shape, stored, view)...);
            }
        });
    } else if constexpr (Values::rank == 0) {
        return values;
    } else {
        return view(values);
    }
}

/// An index array that is known to be valid, laid along one axis of a view.
template <std::size_t Axis, class Rule = trust_index, class Ids, std::size_t Rank>
auto index_along(const Ids& ids, int64_t extent, const shape_of_rank<Rank>& shape) {
    return make_node<int64_t>(bound<Rule>{extent}, shape,
                              make_node<typename Ids::value_type>(reindex<follows<Axis>>{}, shape, ids));
}

/// Each gather adds its index array to every load under it, so a long chain is cut. That keeps a kernel
/// within the 1,024 bytes of arguments that every OpenCL device takes.
template <class Stored>
auto short_chain(const Stored& stored) {
    if constexpr (kernel_total<count_of_kind<node_kind::load>, Stored> > 4) {
        return store<reason::long_chain>(stored);
    } else {
        return stored;
    }
}

/// A value for each entry, taken from the entries that `sources` names.
template <class Rule = trust_index, class Stored, class Sources>
auto gathered_entries(const Stored& stored, const Sources& sources) {
    return make_node<typename Stored::value_type>(
        reindex<gathered<0>>{}, sources.shape, short_chain(stored),
        index_along<0, Rule>(sources, stored.shape[0], sources.shape));
}

struct source_or_first {
    static constexpr std::string_view name = "or_first";
    static constexpr int cost = 1;

    WEFT_FORM(integers, return (int64_t)a + (a < 0);)
};

struct has_source {
    static constexpr std::string_view name = "has_source";
    static constexpr int cost = 1;

    WEFT_FORM(integers, return a >= 0;)
};

/// The same, where a source of -1 gives 0. It still reads the first entry.
template <class Stored, class Sources>
auto entries_or_zeros(const Stored& stored, const Sources& sources) {
    using T = typename Stored::value_type;
    return detail::convert_node<T>(detail::make_map<where_operation>(
        make_map<has_source>(sources), gathered_entries<source_or_first>(stored, sources),
        make_constant(T{})));
}

struct same_view {
    template <class Operand>
    Operand operator()(const Operand& operand) const {
        return operand;
    }
};

struct transposing_view {
    shape_of_rank<2> shape;  ///< of the result

    template <class Operand>
    auto operator()(const Operand& operand) const {
        return make_node<typename Operand::value_type>(reindex<follows<0>, follows<1>>{}, shape, operand);
    }
};

/// Rows of a dense matrix.
struct selecting_view {
    load_node<int64_t, 1> ids;
    shape_of_rank<2> source;

    template <class Operand>
    auto operator()(const Operand& operand) const {
        const shape_of_rank<2> shape{ids.shape[0], source[1]};
        return make_node<typename Operand::value_type>(reindex<gathered<0>, follows<0>>{}, shape, operand,
                                                       index_along<1>(ids, source[0], shape));
    }
};

/// A dense matrix at each entry. Of a product, only those elements are computed.
template <class Index>
struct sampling_view {
    load_node<Index, 1> row_ids;
    load_node<Index, 1> columns;
    shape_of_rank<2> source;

    template <class Operand>
    auto operator()(const Operand& operand) const {
        using T = typename Operand::value_type;
        if constexpr (is_gemm<Operand>) {
            using semiring = typename Operand::op_type::semiring;
            const shape_of_rank<2> terms{columns.shape[0], child<0>(operand).shape[1]};
            using factor = typename child_type<0, Operand>::value_type;
            const auto left = make_node<factor>(reindex<gathered<0>, follows<0>>{}, terms,
                                                worth_rereading(child<0>(operand)),
                                                index_along<1>(row_ids, source[0], terms));
            const auto right = make_node<factor>(reindex<follows<0>, gathered<0>>{}, terms,
                                                 worth_rereading(child<1>(operand)),
                                                 index_along<1>(columns, source[1], terms));
            return make_axis_reduce<0, typename semiring::add, finish_of<semiring>>(
                make_map<typename semiring::multiply>(left, right));
        } else {
            return make_node<T>(reindex<gathered<0>, gathered<1>>{}, columns.shape, operand,
                                index_along<0>(row_ids, source[0], columns.shape),
                                index_along<0>(columns, source[1], columns.shape));
        }
    }
};

}  // namespace weft::detail
