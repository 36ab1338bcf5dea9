#include <Kokkos_Core.hpp>

#include "support/backend.hpp"

using namespace weft;

namespace {

// A user's functions, with names that weft::detail has too.
template <class X>
int describe(const X& /*operand*/) {
    return 1;
}

template <class X, class... Selectors>
int subscript(const X& /*source*/, const Selectors&... /*selectors*/) {
    return 3;
}

template <class X, class Y>
int update(X&& /*destination*/, const Y& /*value*/) {
    return 2;
}

// weft has a function of this form, only to refuse it.
template <class X>
int mean(const X& /*operand*/, long axis) {
    return static_cast<int>(axis);
}

}  // namespace

TEST_CASE("weft's internal functions do not compete with a user's") {
    vector<float, B> x(3);
    CHECK(describe(x) + describe(x(0)) + describe(x + x) + describe(csr<float, B>()) == 4);
    CHECK(update(x, x + x) == 2);
    CHECK(subscript(x, weft::all, newaxis, none) == 3);
    CHECK(mean(x, 5) == 5);
}

TEST_CASE("the public names work under using namespace weft") {
    using weft::all;  // CUDA has a global function of this name
    const matrix<float, B> m{{1, 2}, {3, 4}};
    const scalar<float, B> total =
        sum(cast<float>(relu(m(all, slice(1, none)) - 3) + exp(0 * m(0, newaxis))));
    CHECK(item(total) == 6);

    // These are also the names of functions in the C library, or in CUDA's.
    vector<float, B> x = round(linspace(1.0F, 2.0F, 2));
    const auto same =
        max(min<0>(real(abs(rsqrt(x))))) + norm(normal<float>(1, 2)) + floor(pow(x, 2)) + isnan(sqrt(x));
    STATIC_REQUIRE(plan_of<decltype(same)>::kernels == 4);
    CHECK(item(all_of(isfinite(hypot(log2(x), trunc(cbrt(x)))) && !signbit(copysign(lgamma(x), x)))));
    CHECK(item(reduce(einsum<"ii->i">(m), 1, std::multiplies{})) == 4);
    fuse(defer(x) = take(x, iota(2) + 1, bounds::wrap));
    CHECK(to_host(wrap<B>(x.data(), {2})) == floats{2, 1});
    CHECK(item(searchsorted(unique(sort(x, descending)), 1, side::right)) == 1);
}

namespace {

template <class Destination>
constexpr bool takes_its_like = std::is_assignable_v<Destination, Destination>;

using named_vector = weft::vector<float>&;
static_assert(!takes_its_like<decltype(weft::defer(std::declval<named_vector>()))>);
static_assert(!takes_its_like<decltype(weft::defer(weft::outputs(std::declval<named_vector>())))>);

}  // namespace
