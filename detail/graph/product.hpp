#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/graph/map.hpp>
#include <weft/detail/graph/reduce.hpp>
#include <weft/detail/graph/walk.hpp>
#include <weft/detail/sparse/pattern.hpp>

namespace weft::detail {

/// The children of a `csr_matrix`.
namespace csr_part {
inline constexpr std::size_t offsets = 0;  ///< contiguous, as are the columns
inline constexpr std::size_t columns = 1;
inline constexpr std::size_t stored = 2;  ///< an element for each entry
inline constexpr std::size_t values = 3;  ///< a graph over rows and columns, which reads that as its `entry`
inline constexpr std::size_t shifts =
    4;  ///< optional: how much further on each row lies than its offset says
}  // namespace csr_part

struct csr_matrix {
    static constexpr node_kind kind = node_kind::csr;

    const pattern_facts* facts;
};

/// The same, of a frozen matrix that the kernel may read in its own layout: see `pattern_facts::slices`.
struct sliced_matrix : csr_matrix {};

template <class Matrix>
concept has_shifted_rows = (Matrix::arity > csr_part::shifts);

/// Children: the matrix and the dense operand, whose outermost axis runs over the matrix's columns.
/// `Semiring` names two elementwise operations, `add` and `multiply`.
template <class Semiring, bool Adaptive = false>
struct product {
    static constexpr node_kind kind = node_kind::product;
    static constexpr bool adaptive = Adaptive;  ///< the run time may store the operand first
    using semiring = Semiring;
};

/// Sums and products as in arithmetic.
template <class Semiring>
concept ordinary_semiring = requires { requires Semiring::is_ordinary; };

/// The same, of dense factors that stay 16-bit reals while the sums are floats.
template <class Semiring>
concept takes_half_factors = requires { requires Semiring::has_half_factors; };

/// The semiring for factors that have changed places. Only one whose `multiply` may not commute names it.
template <class Semiring>
struct swapped : std::type_identity<Semiring> {};

template <class Semiring>
    requires requires { typename Semiring::swapped; }
struct swapped<Semiring> : std::type_identity<typename Semiring::swapped> {};

/// Whether the matrix holds scores, and each entry weighs by their softmax along its row. Such a semiring
/// also names the `maximum` and the `exponential`.
template <class Semiring>
concept takes_softmax = requires { typename Semiring::exponential; };

template <class Product>
concept suits_slices = !takes_softmax<typename Product::op_type::semiring> &&
                       !requires { requires Product::op_type::semiring::adds_pairwise; };

template <class Product>
concept may_read_slices = std::same_as<typename child_type<0, Product>::op_type, sliced_matrix>;

/// Whether a sum of no terms is 0, and not the identity that the sums start from.
template <class Semiring>
concept empty_is_zero = requires { requires Semiring::empty_is_zero; };

struct unless_empty_operation {
    static constexpr std::string_view name = "unless_empty";
    static constexpr int cost = 1;
    WEFT_FORM(ordered, return b == 0 ? (T)0 : a;)
};

/// The `Finish` of a reduction that is a product's sum.
template <class Semiring>
using finish_of = std::conditional_t<empty_is_zero<Semiring>, unless_empty_operation, keep_total>;

[[noreturn]] void refuse_factors(any_shape left, any_shape right, std::string_view operation);

[[noreturn]] void refuse_batches(any_shape left, any_shape right);

/// The extent that a product sums over, in its right factor.
inline int64_t rows_of_factor(any_shape right) { return extent_of(right, right.size() == 1 ? 0 : 1); }

inline void require_matching_factors(any_shape left, any_shape right, std::string_view operation = "matmul") {
    if (left.back() != rows_of_factor(right)) refuse_factors(left, right, operation);
}

/// It is computed in the type that the operand reads as.
template <class Semiring, class Matrix, class Operand>
auto make_product(Matrix matrix, Operand operand) {
    auto shape = operand.shape;
    shape[0] = matrix.shape[0];
    return make_node<computed_by<Operand>>(product<Semiring>{}, shape, std::move(matrix),
                                           detail::convert_node<computed_by<Operand>>(std::move(operand)));
}

template <node_of<node_kind::product> Product>
const auto& matrix_of(const Product& product) {
    return child<0>(product);
}

template <node_of<node_kind::product> Product>
const auto& operand_of(const Product& product) {
    return child<1>(product);
}

template <class Node>
concept has_product = computes<Node, node_kind::product>;

struct count_of_row_totals {
    template <class Node>
    static constexpr int of = requires { requires Node::op_type::semiring::adds_pairwise; } ? 1 : 0;
};

/// Whether a kernel's product only reduces each row's entries, and reads no operand.
template <class Node>
concept has_row_totals = kernel_total<count_of_row_totals, Node> > 0;

/// Whether some of a graph will be computed in a kernel before the one that uses it.
template <class Node>
concept needs_kernels = has_any_kind<Node, node_kind::stored, node_kind::reduce, node_kind::scan,
                                     node_kind::opaque, node_kind::sparse>;

/// The one product of a kernel.
template <std::size_t First = 0, has_product Node>
const auto& product_in(const Node& root) {
    if constexpr (node_of<Node, node_kind::product>) {
        return root;  // NOLINT(bugprone-return-const-ref-from-parameter)
    } else if constexpr (has_product<child_type<First, Node>>) {
        return detail::product_in(child<First>(root));
    } else {
        return detail::product_in<First + 1>(root);
    }
}

template <class Node>
using product_of = std::remove_cvref_t<decltype(detail::product_in(std::declval<const Node&>()))>;

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void refuse_factors(any_shape left, any_shape right, std::string_view operation) {
    throw shape_error(text(operation, ": shapes ", shape_text(left), " and ", shape_text(right),
                           " do not match: ", left.back(), left.size() == 1 ? " elements" : " columns",
                           " against ", rows_of_factor(right), right.size() == 1 ? " elements" : " rows"));
}

WEFT_OUT_OF_LINE void refuse_batches(any_shape left, any_shape right) {
    throw shape_error(text("matmul: the batch axes of shapes ", shape_text(left), " and ", shape_text(right),
                           " do not broadcast"));
}

#endif

}  // namespace weft::detail
