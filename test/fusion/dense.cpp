#include "check_plan.hpp"

TEST_CASE_METHOD(operands, "views of every kind and what surrounds them are one kernel") {
    check_plan<1>(relu(2 * transpose(X) + 3 * X - 10), {0, 16, 24, 90});
    check_plan<1>(reshape(weft::roll<1>(X + x, 1), -1) * weft::iota<float>(4), {0, 2, 60, 33});
    check_plan<1>(lookup(diagonal(X * X), 1 - swapped) + take(x, swapped + 1, weft::bounds::fill(0)),
                  {1, 410});
}

TEST_CASE_METHOD(operands, "reductions and scans fuse with what feeds them") {
    check_plan<1>(sum<0>(X(swapped) * x), {11, 220});
    check_plan<1>(mean(X * X - x), {120.75});
    check_plan<1>(cumsum(x * x), {1, 101});
    check_plan<1>(X - max<1>(X)(weft::all, newaxis), {-1, 0, -10, 0});
    check_plan<2>(sum<1>(relu(matmul(A, X))), {63, 0});
}

TEST_CASE_METHOD(operands, "a dense product is a stage, and takes views without copies") {
    check_plan<1>(matmul(transpose(X), X(weft::all, slice(1, none))), {202, 404});
    check_plan<2>(matmul(matmul(A, X), X), {441, 882, -63, -126});
    check_plan<2>(relu(matmul(X - 2, X)), {0, 0, 188, 376});
    CHECK_REFUSED(weft::shape_error, "matmul: shapes (2, 2) and (1, 2) do not match",
                  matmul(X, X(slice(0, 1))));

    X = matmul(X, X);
    CHECK(to_host(X) == floats{21, 42, 210, 420});
    CHECK(to_host(mat<double>(matmul(X(slice(0, 1)), X))) == doubles{9261, 18'522});
}

TEST_CASE_METHOD(operands, "a dense product with a vector fuses all that feeds it") {
    check_plan<1>(matmul(X + 1, x(swapped)), {23, 131});
    check_plan<1>(matmul(2 * x, X), {202, 404});
    check_plan<1>(matmul(x, x), {101});
    check_plan<2>(matmul(X, x / x / 2), {1.5, 15});
}

TEST_CASE_METHOD(operands, "let keeps a value in its kernel unless it is used at other positions") {
    check_plan<1>(let(matmul(A, x), [](auto v) { return v * v + v; }), {462, 6});
    check_plan<1>(let(x + 1, [](auto v) { return sum(v * v); }), {125});
    check_plan<1>(let(x, [](auto v) { return v * weft::flip<0>(v); }), {10, 10});
    check_plan<2>(let(inlined(x + 1), [](auto v) { return v * sum(v); }), {26, 143});
    static_assert(weft::plan_of<decltype(defer(X) = staged(x + 1))>::temporaries == 1);
    check_plan<3>(let(x + 1, [](auto v) { return v * sum(v); }), {26, 143});
    check_plan<2>(let(x + 1, [&](auto v) { return v * matmul(A, x) + v * matmul(A, -x); }), {0, 0});
}

TEST_CASE("Black-Scholes gives call and put from one kernel, with shared terms computed once") {
    const vec<float> spot{42, 100};
    const vec<float> strike{40, 100};
    const vec<float> years{0.5, 1};
    const auto cdf = [](auto d) { return 0.5 + 0.5 * erf(0.70710678 * d); };
    const auto prices = let(0.2 * sqrt(years), [&](auto spread) {
        return let(strike * exp(-0.1 * years), [&](auto discounted) {
            return let(log(spot / discounted) / spread + 0.5 * spread, [&](auto d1) {
                return let(spot * cdf(d1) - discounted * cdf(d1 - spread),
                           [&](auto call) { return std::tuple{call, call - spot + discounted}; });
            });
        });
    });
    static_assert(weft::plan_of<decltype(prices)>::kernels == 1 &&
                  weft::plan_of<decltype(prices)>::temporaries == 0);
    const std::string plan = explain(prices);
    for (const char* costly : {"sqrt(", "exp(", "log("}) CHECK(plan.find(costly) == plan.rfind(costly));

    vec<float> call;
    vec<float> put;
    weft::reset_stats<B>();
    outputs(call, put) = prices;
    CHECK(weft::stats<B>().kernels == 1);
    CHECK(reference::is_close(call.at(0), 4.759422F, 1e-5));
    CHECK(reference::is_close(put.at(1), 3.753418F, 1e-5));
}
