#include "check_plan.hpp"

namespace {

/// Pins the plan of deferred statements, runs them, and checks the run-time cuts and what `explain` says of
/// them.
template <int Kernels, class... Statements>
void check_fuse(int64_t cuts, const char* why, const Statements&... statements) {
    static_assert(weft::plan_of<Statements...>::kernels == Kernels);
    const std::string plan = explain(statements...);
    weft::reset_stats<B>();
    fuse(statements...);
    CHECK(weft::stats<B>().cuts == cuts);
    CHECK(weft::stats<B>().kernels == Kernels + cuts);
    CHECK_CONTAINS(plan, why);
}

using real_scalar = weft::scalar<float, B>;

}  // namespace

TEST_CASE("a conjugate-gradient iteration is three kernels") {
    const weft::csr<double, B> A(3, 3, {0, 2, 5, 7}, {0, 1, 0, 1, 2, 1, 2}, {4, -1, -1, 3, -1, -1, 2});
    vec<double> x(3);
    vec<double> r{2, 1, 6};
    vec<double> p = r;
    vec<double> q(3);
    weft::scalar<double, B> rr = dot(r, r);
    weft::scalar<double, B> rr_new;
    weft::scalar<double, B> pq;

    for (int iteration = 0; iteration < 3; ++iteration) {
        check_fuse<1>(0, "product and reduction", defer(q) = matmul(A, p), defer(pq) = dot(p, q));
        check_fuse<1>(0, "3 results", defer(x) += rr / pq * p, defer(r) -= rr / pq * q,
                      defer(rr_new) = dot(r, r));
        p = r + rr_new / rr * p;
        CHECK(weft::stats<B>().kernels == 2);
        CHECK(weft::stats<B>().temporary_bytes == 0);
        swap(rr, rr_new);
    }
    const doubles solution = to_host(x);
    for (std::size_t i = 0; i < 3; ++i) CHECK(reference::is_close(solution[i], std::exp2(i), 1e-12));
}

TEST_CASE("statements are cut exactly where sharing would change the result") {
    constexpr int64_t n = 50'000;
    vec<float> a = weft::iota<float>(n);
    vec<float> b(n);
    vec<float> c(n);
    const auto three = [&](int64_t cuts, const char* why, const auto& first, const auto& from_first,
                           const auto& second, const auto& from_second, const auto& third) {
        check_fuse<1>(cuts, why, defer(first) = from_first + 1, defer(second) = from_second + 1,
                      defer(third) = second + 1);
    };
    const auto whole = weft::all;
    const slice reversed(none, none, -1);

    three(0, "1 kernel", b(whole), a(whole), a(whole), b(whole), c(whole));
    CHECK(c.at(7) == 10);
    three(1, "at another position", b(whole), a(whole), c(whole), b(reversed), c(whole));
    CHECK(c.at(0) == n + 4);
    three(1, "at another position", b(whole), a(reversed), a(whole), c(whole), c(whole));
    CHECK(b.at(-1) == 3);
    three(1, "at another position", b(reversed), a(whole), b(whole), c(whole), c(whole));
    CHECK(b.at(0) == n + 7);
    three(1, "their shapes differ", b(slice(0, 2)), c(slice(0, 2)), a(whole), b(whole), c(whole));
    CHECK(c.at(0) == n + 11);
    three(2, "overlaps an operand", a(whole), a(reversed), b(whole), a(whole), c(whole));
    CHECK(c.at(-1) == n + 13);
}

TEST_CASE_METHOD(
    operands, "a total is whole before a later statement reads it, and may replace what earlier ones read") {
    real_scalar total(2);
    check_fuse<1>(0, "1 kernel", defer(x) *= total, defer(total) = sum(x));
    CHECK(item(total) == 22);
    check_fuse<1>(1, "reads its total", defer(total) = max(x), defer(x) *= total);
    CHECK(to_host(x) == floats{40, 400});
    CHECK(item(total) == 20);
}

TEST_CASE_METHOD(operands, "a product's operand is whole before the product, and stays so during it") {
    vec<float> y(2);
    check_fuse<1>(2, "at another position", defer(x) += 1, defer(y) = matmul(A, x), defer(x) -= y);
    CHECK(to_host(y) == floats{24, -6});
    CHECK(to_host(x) == floats{-22, 17});
}

TEST_CASE_METHOD(operands, "the types cut at a second product, another rank, and a temporary") {
    vec<float> y(2);
    real_scalar s;
    real_scalar t;
    check_fuse<2>(0, "2 kernels", defer(y) = matmul(A, x), defer(x) = matmul(A, y));
    check_fuse<2>(0, "cut: t0", defer(y) = x + 1, defer(x) = y * sum(y));
    CHECK(to_host(x) == floats{-736, 2852});
    check_fuse<2>(0, "2 kernels", defer(s) = 3, defer(t) = s * s,
                  defer(X(swapped)) += t * x(weft::all, newaxis));
    CHECK(X.at(1, 0) == 10 - 9 * 736);
}

TEST_CASE_METHOD(operands, "a deferred statement runs only in fuse, and never resizes") {
    vec<float> y(2);
    real_scalar total;
    const auto step = defer(outputs(x, y)) = let(x + 1, [](auto v) { return std::tuple{v, v * v}; });
    CHECK(to_host(x) == floats{1, 10});
    fuse(step);
    check_fuse<1>(0, "v0 = ", step, defer(total) = sum(y));
    CHECK(item(total) == 153);

    CHECK_REFUSED(weft::shape_error, "shape (1,) would resize", fuse(defer(y) = 0, defer(x) = vec<float>(1)));
    CHECK_REFUSED(weft::shape_error, "shapes (2,) and (3,)", fuse(defer(y) = 0, defer(x) += vec<float>(3)));
    CHECK(to_host(y) == floats{9, 144});
}
