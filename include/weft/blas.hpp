#pragma once

#include <weft/weft.hpp>

WEFT_BEGIN_STRICT_MATH

#include <weft/detail/frontend/blas_matrices.hpp>

#include <cstdint>

// oneMath's out-of-place and in-place matrix copies and sums, as expressions. Padding is never written, and
// an operand whose coefficient is 0 is not read.

namespace weft {
namespace blas {

enum class layout { row_major, col_major };
enum class op { none, trans, conj_trans };

/// An array or a view. The calls take those of rank 1.
template <class X>
concept storage = dense_operand<X> && requires(const X& operand) { operand.strides(); };

}  // namespace blas

namespace detail {

/// A flag and not a type, so that a call compiles one kernel for all three of `blas::op`.
struct conjugate_if_operation {
    static constexpr std::string_view name = "conj_if";
    static constexpr int cost = 1;
    WEFT_FORM(complexes, return complex_of(a.x, b ? -a.y : a.y);)
};

/// `coefficient * op(matrices)`
template <class T, class X>
auto blas_term(const blas_call& call, T coefficient, blas::op op, const X& vector,
               const blas_operand& given) {
    const auto matrices =
        call.matrices<const value_of<X>, backend_of<X>>(access::graph(vector), given, op != blas::op::none);
    if constexpr (is_complex<value_of<X>>) {
        return weft::full(coefficient) *
               elementwise_as_given<conjugate_if_operation>(matrices, op == blas::op::conj_trans);
    } else {
        return weft::full(coefficient) * matrices;
    }
}

template <class X>
auto blas_result(const blas_call& call, X&& vector, const blas_operand& given) {
    require_writable<X>();
    return call.matrices<value_of<X>, backend_of<X>>(access::graph(std::as_const(vector)), given, false);
}

template <class T, class Scalar>
T blas_coefficient(Scalar given) {
    require_silent_conversion<Scalar, T>();
    return checked_scalar<T>("coefficient", given);
}

/// `m` and `n` describe the input.
template <class Scalar, class A, class B>
void blas_copy(std::string_view name, blas::layout order, blas::op op, int64_t m, int64_t n, int64_t batch,
               Scalar alpha, const A& a, const blas_operand& from, B&& b, const blas_operand& to) {
    const bool plain = op == blas::op::none;
    const blas_call call(name, order == blas::layout::row_major, plain ? m : n, plain ? n : m, batch);
    const auto result = detail::blas_result(call, b, to);
    const auto scale = blas_coefficient<element_of<B>>(alpha);
    if (scale == element_of<B>{}) {
        result = scale;
    } else {
        result = detail::blas_term(call, scale, op, a, from);
    }
}

template <class Alpha, class Beta, class A, class B, class C>
void blas_add(std::string_view name, blas::layout order, blas::op opa, blas::op opb, int64_t m, int64_t n,
              int64_t batch, Alpha alpha, const A& a, const blas_operand& first, Beta beta, const B& b,
              const blas_operand& second, C&& c, const blas_operand& to) {
    using T = element_of<C>;
    const blas_call call(name, order == blas::layout::row_major, m, n, batch);
    const auto result = detail::blas_result(call, c, to);
    const T scale_a = blas_coefficient<T>(alpha);
    const T scale_b = blas_coefficient<T>(beta);
    if (scale_a == T{} && scale_b == T{}) {
        result = T{};
    } else if (scale_b == T{}) {
        result = detail::blas_term(call, scale_a, opa, a, first);
    } else if (scale_a == T{}) {
        result = detail::blas_term(call, scale_b, opb, b, second);
    } else {
        result = detail::blas_term(call, scale_a, opa, a, first) +
                 detail::blas_term(call, scale_b, opb, b, second);
    }
}

}  // namespace detail

namespace blas {

/// b = alpha * op(a), where `a` is m by n.
template <array_element Scalar, storage A, storage B>
void omatcopy(layout order, op trans, std::int64_t m, std::int64_t n, Scalar alpha, const A& a,
              std::int64_t lda, B&& b, std::int64_t ldb) {
    detail::blas_copy("omatcopy", order, trans, m, n, 1, alpha, a, {"a", lda}, b, {"b", ldb});
}

/// The same, with a stride between the elements of each line.
template <array_element Scalar, storage A, storage B>
void omatcopy2(layout order, op trans, std::int64_t m, std::int64_t n, Scalar alpha, const A& a,
               std::int64_t lda, std::int64_t stridea, B&& b, std::int64_t ldb, std::int64_t strideb) {
    detail::blas_copy("omatcopy2", order, trans, m, n, 1, alpha, a, {"a", lda, 0, stridea}, b,
                      {"b", ldb, 0, strideb});
}

/// The same in place. Elements that change their place go through a temporary.
template <array_element Scalar, storage AB>
void imatcopy(layout order, op trans, std::int64_t m, std::int64_t n, Scalar alpha, AB&& ab, std::int64_t lda,
              std::int64_t ldb) {
    detail::blas_copy("imatcopy", order, trans, m, n, 1, alpha, ab, {"a", lda}, ab, {"b", ldb});
}

/// c = alpha * op(a) + beta * op(b), where `c` is m by n.
template <array_element Alpha, array_element Beta, storage A, storage B, storage C>
void omatadd(layout order, op transa, op transb, std::int64_t m, std::int64_t n, Alpha alpha, const A& a,
             std::int64_t lda, Beta beta, const B& b, std::int64_t ldb, C&& c, std::int64_t ldc) {
    detail::blas_add("omatadd", order, transa, transb, m, n, 1, alpha, a, {"a", lda}, beta, b, {"b", ldb}, c,
                     {"c", ldc});
}

// A batch is one kernel. An input's stride may be 0, so that one matrix serves the whole batch.

template <array_element Scalar, storage A, storage B>
void omatcopy_batch(layout order, op trans, std::int64_t m, std::int64_t n, Scalar alpha, const A& a,
                    std::int64_t lda, std::int64_t stride_a, B&& b, std::int64_t ldb, std::int64_t stride_b,
                    std::int64_t batch_size) {
    detail::blas_copy("omatcopy_batch", order, trans, m, n, batch_size, alpha, a, {"a", lda, stride_a}, b,
                      {"b", ldb, stride_b});
}

template <array_element Scalar, storage AB>
void imatcopy_batch(layout order, op trans, std::int64_t m, std::int64_t n, Scalar alpha, AB&& ab,
                    std::int64_t lda, std::int64_t ldb, std::int64_t stride, std::int64_t batch_size) {
    detail::blas_copy("imatcopy_batch", order, trans, m, n, batch_size, alpha, ab, {"a", lda, stride}, ab,
                      {"b", ldb, stride});
}

template <array_element Alpha, array_element Beta, storage A, storage B, storage C>
void omatadd_batch(layout order, op transa, op transb, std::int64_t m, std::int64_t n, Alpha alpha,
                   const A& a, std::int64_t lda, std::int64_t stride_a, Beta beta, const B& b,
                   std::int64_t ldb, std::int64_t stride_b, C&& c, std::int64_t ldc, std::int64_t stride_c,
                   std::int64_t batch_size) {
    detail::blas_add("omatadd_batch", order, transa, transb, m, n, batch_size, alpha, a, {"a", lda, stride_a},
                     beta, b, {"b", ldb, stride_b}, c, {"c", ldc, stride_c});
}

}  // namespace blas
}  // namespace weft

WEFT_END_STRICT_MATH
