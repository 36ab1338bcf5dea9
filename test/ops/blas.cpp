#include <weft/blas.hpp>

#include "support/padded.hpp"

using weft::blas::layout;
using weft::blas::op;

static_assert(weft::blas::storage<vec<float>> && !weft::blas::storage<decltype(+std::declval<vec<float>>())>);

namespace {

/// A batch of matrices as BLAS describes them, on the host.
template <class T>
struct blas_matrices {
    layout order;
    int64_t rows;
    int64_t cols;
    int64_t step = 1;
    int64_t leading = step * (order == layout::row_major ? cols : rows) + 3;
    int64_t stride = leading * (order == layout::row_major ? rows : cols) + 5;
    std::vector<T> values = reference::complex_values<T>(2 * stride, static_cast<unsigned>(rows + 7 * cols));

    T& element(int64_t batch, int64_t i, int64_t j) {
        if (order == layout::col_major) std::swap(i, j);
        return values.at(static_cast<std::size_t>(batch * stride + i * leading + j * step));
    }

    T under(op trans, int64_t batch, int64_t i, int64_t j) {
        if (trans == op::none) return element(batch, i, j);
        return trans == op::trans ? element(batch, j, i)
                                  : reference::convert<T>(std::conj(element(batch, j, i)));
    }

    /// Sets the first `batches` matrices to `value(batch, i, j)`.
    template <class Value>
    void set(int64_t batches, const Value& value) {
        for (int64_t n = 0; n < batches * rows * cols; ++n)
            element(n / cols / rows, n / cols % rows, n % cols) =
                value(n / cols / rows, n / cols % rows, n % cols);
    }
};

template <class T>
void check_blas(layout order, op trans, int64_t m, int64_t n) {
    using matrices = blas_matrices<T>;
    const bool plain = trans == op::none;
    const T alpha = reference::convert<T>(std::complex<double>(2, -1));
    matrices a{order, m, n};
    matrices b{order, plain ? m : n, plain ? n : m};
    auto from = padded_vector(a.values, 1);
    auto to = padded_vector(b.values);
    const auto scaled = [&](int64_t batch, int64_t i, int64_t j) {
        return alpha * a.under(trans, batch, i, j);
    };

    weft::blas::omatcopy(order, trans, m, n, alpha, *from, a.leading, *to, b.leading);
    b.set(1, scaled);
    CHECK_EQUAL_ELEMENTS(to.contents(), b.values);

    weft::blas::omatcopy_batch(order, trans, m, n, alpha, *from, a.leading, a.stride, *to, b.leading,
                               b.stride, 2);
    b.set(2, scaled);
    CHECK_EQUAL_ELEMENTS(to.contents(), b.values);

    weft::blas::omatadd(order, op::none, trans, b.rows, b.cols, 3, *to, b.leading, alpha, *from, a.leading,
                        *to, b.leading);
    b.set(1, [&](int64_t batch, int64_t i, int64_t j) { return T(4) * scaled(batch, i, j); });
    CHECK_EQUAL_ELEMENTS(to.contents(), b.values);

    weft::blas::omatadd_batch(order, trans, op::none, b.rows, b.cols, alpha, *from, a.leading, 0, -1, *to,
                              b.leading, b.stride, *to, b.leading, b.stride, 2);
    b.set(2, [&](int64_t batch, int64_t i, int64_t j) { return scaled(0, i, j) - b.element(batch, i, j); });
    CHECK_EQUAL_ELEMENTS(to.contents(), b.values);

    matrices spaced{order, b.rows, b.cols, 2};
    auto spaced_to = padded_vector(spaced.values);
    weft::blas::omatcopy2(order, trans, m, n, alpha, *from, a.leading, 1, *spaced_to, spaced.leading, 2);
    spaced.set(1, scaled);
    CHECK_EQUAL_ELEMENTS(spaced_to.contents(), spaced.values);

    for (const int64_t batches : {1, 2}) {
        a.stride = b.stride = std::max(a.stride, b.stride);
        b.values = a.values = reference::complex_values<T>(2 * a.stride, 3);
        auto both = padded_vector(a.values);
        if (batches == 1) weft::blas::imatcopy(order, trans, m, n, alpha, *both, a.leading, b.leading);
        if (batches == 2)
            weft::blas::imatcopy_batch(order, trans, m, n, alpha, *both, a.leading, b.leading, a.stride, 2);
        b.set(batches, scaled);
        CHECK_EQUAL_ELEMENTS(both.contents(), b.values);
    }
}

}  // namespace

TEMPLATE_TEST_CASE("each BLAS-style call, in both layouts and with each op", "", float, std::complex<float>) {
    for (const layout order : {layout::row_major, layout::col_major}) {
        for (const op trans : {op::none, op::trans, op::conj_trans}) {
            for (const auto& size : std::vector<std::array<int64_t, 2>>{{0, 3}, {1, 5}, {3, 2}, {65, 77}}) {
                CAPTURE(order, trans, size);
                check_blas<TestType>(order, trans, size[0], size[1]);
            }
        }
    }
}

TEST_CASE("an operand with a coefficient of 0 is not read") {
    const vec<float> a{1, 2, 3, 4};
    const vec<float> poison(floats(4, nan_value));
    vec<float> c = poison;
    weft::blas::omatadd(layout::row_major, op::trans, op::none, 2, 2, 1, a, 2, 0, poison, 2, c, 2);
    CHECK(to_host(c) == floats{1, 3, 2, 4});
    weft::blas::omatadd(layout::row_major, op::none, op::none, 2, 2, 0, vec<float>(), 2, 2, weft::flip<0>(a),
                        2, c, 2);
    CHECK(to_host(c) == floats{8, 6, 4, 2});
    weft::blas::omatcopy(layout::row_major, op::none, 1, 2, 0, poison, 2, c, 2);
    CHECK(to_host(c) == floats{0, 0, 4, 2});
}

TEST_CASE("BLAS-style calls refuse what does not fit, and write nothing") {
    const vec<float> a(6);
    vec<float> b(floats(6, 1));
    using weft::blas::omatcopy;
    CHECK_REFUSED(weft::shape_error, "omatcopy: lda is 2, but a line of a spans 3",
                  omatcopy(layout::row_major, op::none, 2, 3, 1, a, 2, b, 3));
    CHECK_REFUSED(weft::shape_error, "ldb is 2, but a line of b spans 3",
                  omatcopy(layout::col_major, op::trans, 2, 3, 1, a, 2, b, 2));
    CHECK_REFUSED(weft::shape_error, "a has 6 elements, but shape (2, 3) with leading dimension 4 needs 7",
                  omatcopy(layout::row_major, op::none, 2, 3, 1, a, 4, b, 3));
    CHECK_REFUSED(weft::shape_error, "b has 6 elements",
                  omatcopy(layout::row_major, op::none, 3, 2, 1, a, 2, b, int64_t{1} << 62));
    CHECK_REFUSED(weft::shape_error, "cannot be negative",
                  omatcopy(layout::row_major, op::none, -1, 3, 1, a, 3, b, 3));
    CHECK_REFUSED(weft::shape_error, "the batch stride of b is 2",
                  weft::blas::omatcopy_batch(layout::row_major, op::none, 1, 3, 1, a, 3, 3, b, 3, 2, 2));
    CHECK(to_host(b) == floats(6, 1));
}
