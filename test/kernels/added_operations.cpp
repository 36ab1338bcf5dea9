#include "support/backend.hpp"

// An elementwise function and a reduction each take one header, as docs/architecture.md describes.

namespace weft::detail {

struct add_twice {
    static constexpr std::string_view name = "add";  // as the built-in one has
    static constexpr int cost = 2;
    WEFT_FORM(reals, return a + b + b;)
};

struct larger_size {
    static constexpr std::string_view name = "2nd kind-of max";  // no identifier
    static constexpr int cost = 3;
    template <class T>
    static constexpr T identity = 0;
    WEFT_FORM(reals, return fabs(a) < fabs(b) ? fabs(b) : fabs(a);)
};

}  // namespace weft::detail

TEST_CASE("added operations fuse with the built-in ones, whatever their names") {
    namespace detail = weft::detail;
    const mat<float> M{{1, -7, 3}, {4, 5, -6}};
    const auto thrice = detail::elementwise<detail::add_twice>(M, M);
    CHECK(to_host(thrice + M) == floats{4, -28, 12, 16, 20, -24});

    const auto by_rows = detail::reduced<detail::over<detail::drop_axes, 1>, detail::larger_size>(thrice + 1);
    static_assert(weft::plan_of<decltype(by_rows)>::kernels == 1);
    CHECK(to_host(by_rows) == floats{20, 17});
    CHECK(item(detail::reduced<detail::over<detail::drop_axes>, detail::larger_size>(M)) == 7);
}
