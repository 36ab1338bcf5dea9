#pragma once

#include <weft/detail/graph/axes.hpp>
#include <weft/detail/graph/bound.hpp>
#include <weft/detail/graph/cost.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/detail/graph/opaque.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/statement.hpp>
#include <weft/detail/kernel/record.hpp>
#include <weft/detail/passes/groups.hpp>

#include <algorithm>

// What the type of a kernel's statement says. That is a statement, or a sequence of them, with no cut and no
// view.

namespace weft::detail {

template <class Statement>
concept reduces_axis = node_of<Statement, node_kind::write> && axis_reduction<child_type<0, Statement>>;

template <class Statement>
concept scans = computes<Statement, node_kind::scan>;

template <class Statement>
concept walks_axis = reduces_axis<Statement> || scans<Statement>;

template <class Statement>
concept is_opaque = computes<Statement, node_kind::opaque>;

template <class Statement>
concept only_adds =
    scatters<Statement> && Statement::op_type::adds && (Statement::rank > 0) && !has_product<Statement> &&
    std::is_arithmetic_v<typename child_type<1, Statement>::value_type> &&
    (element_bytes<child_type<1, Statement>> >= 4);

/// The type of the terms of a write's reduction or scan.
template <class Write>
using term_type = typename child_type<0, child_type<0, Write>>::value_type;

struct count_of_totals {
    template <class Node>
    static constexpr int of = whole_reduction<Node> ? 1 : 0;
};

/// The number of whole reductions that a kernel stores when it ends.
template <class Statement>
inline constexpr int total_count = kernel_total<count_of_totals, Statement>;

template <class... Ts>
struct type_list {};

template <class... As, class... Bs>
type_list<As..., Bs...> operator+(type_list<As...>, type_list<Bs...>);

template <class Op, class T, std::size_t Rank, class... Children>
auto list_totals(const node<Op, T, Rank, Children...>* /*root*/) {
    using root = node<Op, T, Rank, Children...>;
    if constexpr (writes_total<root>) {
        return type_list<root>{};
    } else if constexpr (total_count<root> == 0) {
        return type_list<>{};
    } else {
        return decltype((detail::list_totals(static_cast<const Children*>(nullptr)) + ...)){};
    }
}

/// The writes of those reductions, in order.
template <class Statement>
using totals_of = decltype(detail::list_totals(static_cast<const Statement*>(nullptr)));

template <class T>
inline constexpr std::size_t lane_bytes =
    is_ranked<T> ? sizeof(int64_t) : sizeof(as_computed<T>) / larger(scaled_parts<T>, 1);

/// The size of the widest element that a graph computes with. Indices and matrices are read singly.
template <class Node>
inline constexpr std::size_t widest_element = lane_bytes<typename Node::value_type>;

template <class Op, class T, std::size_t Rank, class First, class... Rest>
    requires(Op::kind != node_kind::load && Op::kind != node_kind::position)
inline constexpr std::size_t widest_element<node<Op, T, Rank, First, Rest...>> =
    Op::kind == node_kind::product  ? std::max({std::size_t{1}, widest_element<Rest>...})
    : Op::kind == node_kind::reduce ? widest_element<First>
    : writes_total<node<Op, T, Rank, First, Rest...>>
        ? widest_element<First>
        : std::max({lane_bytes<T>, widest_element<First>, widest_element<Rest>...});

template <class Node>
inline constexpr std::size_t widest_load = 0;

template <class Op, class T, std::size_t Rank, class... Children>
inline constexpr std::size_t widest_load<node<Op, T, Rank, Children...>> =
    Op::kind == node_kind::load ? sizeof(T) : std::max({std::size_t{0}, widest_load<Children>...});

/// A join or a pad brings positions into an axis.
struct count_of_moved_positions {
    template <class Node>
    static constexpr int of = requires {
        Node::op_type::rule::is_constant_outside;
        requires node_of<child_type<0, Node>, node_kind::position>;
    } ? 1 : 0;
};

template <class Statement>
concept joins_operands = works_by_position<Statement> && !has_product<Statement> &&
                         kernel_total<count_of_moved_positions, Statement> > 0;

template <class Statement>
inline constexpr std::size_t widest_narrow_load = joins_operands<Statement> ? widest_load<Statement> : 0;

template <class Write>
    requires node_of<Write, node_kind::write> && node_of<child_type<0, Write>, node_kind::reduce> &&
                 integer<term_type<Write>>
inline constexpr std::size_t widest_narrow_load<Write> = widest_load<child_type<0, Write>>;

/// How many elements make a SIMD pack of `bytes`. A GPU finishes an SpMV's rows one by one.
constexpr int pack_length(const kernel_type& type, std::size_t rank, std::size_t bytes) {
    if (rank == 0 || (rank == 1 && type.kind == kernel_kind::sparse_product)) return 1;
    return static_cast<int>(bytes / type.widest_element);
}

/// Stored elements that are one array, read through another.
template <class Stored>
concept gathered_array = node_of<Stored, node_kind::load> && Stored::arity == 1 &&
                         node_of<child_type<0, child_type<0, Stored>>, node_kind::load>;

template <class Product>
concept may_read_transpose =
    Product::rank == 1 && gathered_array<child_type<csr_part::stored, child_type<0, Product>>> &&
    !has_shifted_rows<child_type<0, Product>> && !takes_softmax<typename Product::op_type::semiring> &&
    !requires { requires Product::op_type::semiring::adds_pairwise; };

template <class Statement>
concept has_transposable_product = has_product<Statement> && may_read_transpose<product_of<Statement>>;

template <class Statement>
concept has_frozen_product = has_product<Statement> && may_read_slices<product_of<Statement>>;

/// An SpMV whose time goes to gathering its operand, and not, like a transpose's, its values.
template <class Product>
concept may_sum_segments =
    Product::rank == 1 && suits_slices<Product> && !may_read_transpose<Product> &&
    has_kind<node_kind::load, child_type<1, Product>> && !has_shifted_rows<child_type<0, Product>> &&
    !contains(loaded_axes<child_type<csr_part::values, child_type<0, Product>>>, 1);

template <class Statement>
concept has_segmentable_product = has_product<Statement> && may_sum_segments<product_of<Statement>>;

template <class Statement>
concept weighs_by_softmax =
    has_product<Statement> && takes_softmax<typename product_of<Statement>::op_type::semiring>;

/// Whole rows of an array, in order or through an index array.
template <class Operand>
concept array_rows =
    node_of<Operand, node_kind::load> && Operand::rank == 2 && !gathers_elements<Operand> &&
    contains(strided_axes<typename Operand::op_type>, 0) &&
    (element_bytes<Operand> <= sizeof(double));  // beside wider values, a GPU has no room for the addresses

/// The same, of 16-bit reals that are read as floats.
template <class Operand>
concept half_rows = widens_halves<Operand> && array_rows<child_type<0, Operand>>;

template <class Statement>
concept multiplies_half_rows = has_product<Statement> && half_rows<child_type<1, product_of<Statement>>>;

template <class Statement>
concept multiplies_array_rows = multiplies_half_rows<Statement> ||
                                (has_product<Statement> && array_rows<child_type<1, product_of<Statement>>>);

template <class Values>
concept takes_work =
    contains(loaded_axes<Values>, 1) || (kernel_total<arithmetic_cost, Values> > most_fused_cost);

template <class Statement>
concept computes_values = weighs_by_softmax<Statement> ||
                          (has_product<Statement> &&
                           takes_work<child_type<csr_part::values, child_type<0, product_of<Statement>>>>);

/// The fields of `kernel_type` that each node adds to, found in one walk.
struct node_summary {
    int bytes_of_totals = 0;
    int cost = 0;
    std::size_t sum_bytes = 0;
    bool is_approximate = false;
    bool uses_doubles = false;
    bool uses_halves = false;

    friend constexpr node_summary operator+(const node_summary& a, const node_summary& b) {
        return {.bytes_of_totals = a.bytes_of_totals + b.bytes_of_totals,
                .cost = a.cost + b.cost,
                .sum_bytes = larger(a.sum_bytes, b.sum_bytes),
                .is_approximate = a.is_approximate || b.is_approximate,
                .uses_doubles = a.uses_doubles || b.uses_doubles,
                .uses_halves = a.uses_halves || b.uses_halves};
    }
};

template <class Op, class T, class First = T, class... Rest>
consteval node_summary summarize() {
    node_summary own{.cost = cost_of<Op>,
                     .uses_doubles = one_of<T, double, std::complex<double>>,
                     .uses_halves = is_half<T>};
    if constexpr (Op::kind == node_kind::map) own.is_approximate = approximate<typename Op::operation, First>;
    if constexpr (Op::kind == node_kind::product || Op::kind == node_kind::opaque) own.sum_bytes = sizeof(T);
    if constexpr (Op::kind == node_kind::scan) own.sum_bytes = sizeof(First);
    if constexpr (Op::kind == node_kind::reduce) {
        if (Op::whole) own.bytes_of_totals = sizeof(First);
        if (!Op::whole) own.sum_bytes = sizeof(First);
    }
    return own;
}

template <class Node>
inline constexpr node_summary summary_of{};

template <class Op, class T, std::size_t Rank, class... Children>
inline constexpr node_summary summary_of<node<Op, T, Rank, Children...>> =
    (summarize<Op, T, typename Children::value_type...>() + ... + summary_of<Children>);

template <class Statement>
inline constexpr kernel_type kernel_type_of{
    .kind = has_product<Statement>    ? kernel_kind::sparse_product
            : is_opaque<Statement>    ? kernel_kind::opaque
            : scans<Statement>        ? kernel_kind::scan
            : reduces_axis<Statement> ? kernel_kind::axis_reduction
                                      : kernel_kind::elementwise,
    .totals = total_count<Statement>,
    .bytes_of_totals = summary_of<Statement>.bytes_of_totals,
    .widest_element = widest_element<Statement>,
    .sum_bytes = summary_of<Statement>.sum_bytes,
    .widest_narrow_load = widest_narrow_load<Statement>,
    .joins = joins_operands<Statement>,
    .scatters = has_scatter<Statement>,
    .only_adds = only_adds<Statement>,
    .folds = folds<Statement>,
    .checks_indices = has_check<Statement>,
    .is_sequence = node_of<Statement, node_kind::sequence>,
    .is_compute_bound = (summary_of<Statement>.cost > 4 * most_fused_cost),
    .is_approximate = summary_of<Statement>.is_approximate,
    .uses_doubles = summary_of<Statement>.uses_doubles,
    .uses_halves = summary_of<Statement>.uses_halves,
    .computes_values = computes_values<Statement>,
    .takes_softmax = weighs_by_softmax<Statement>,
    .stages_rows = multiplies_array_rows<Statement>,
    .has_half_rows = multiplies_half_rows<Statement>,
    .may_read_transpose = has_transposable_product<Statement>,
    .may_read_slices = has_frozen_product<Statement>,
    .may_sum_segments = has_segmentable_product<Statement>};

}  // namespace weft::detail
