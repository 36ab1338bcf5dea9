#include "support/backend.hpp"

// Reductions over every pair of lines of two matrices, and those that only look like one.

namespace {

using reference::at;

template <class T, class Term>
std::vector<T> sums_over_pairs(const std::array<int64_t, 3>& sizes, const Term& term) {
    return reference::tabulate<T>(sizes[0] * sizes[1], [&](int64_t pair) {
        T total = 0;
        for (int64_t k = 0; k < sizes[2]; ++k)
            total += term(pair / sizes[1] * sizes[2] + k, pair % sizes[1] * sizes[2] + k, k);
        return total;
    });
}

}  // namespace

TEMPLATE_TEST_CASE("sums over pairs of lines, in either order and of any length", "", float, double) {
    using T = TestType;
    for (const auto& sizes : std::vector<std::array<int64_t, 3>>{{3, 9, 16},
                                                                 {4, 4, 4},
                                                                 {37, 6, 7},
                                                                 {18, 35, 32},
                                                                 {270, 5, 19},
                                                                 {5, 261, 20},
                                                                 {6, 5, 1100},
                                                                 {70, 17, 2},
                                                                 {67, 33, 300}}) {
        CAPTURE(sizes);
        const auto x = reference::small_values<T>(sizes[0] * sizes[2], 1);
        const auto y = reference::small_values<T>(sizes[1] * sizes[2], 2);
        const auto z = reference::small_values<T>(sizes[1] * sizes[2], 3);
        const auto w = reference::small_values<T>(sizes[2], 4);
        const auto a = mat<T>({sizes[0], sizes[2]}, x)(weft::all, newaxis, weft::all);
        const auto b = mat<T>({sizes[1], sizes[2]}, y)(newaxis, weft::all, weft::all);
        const auto c = mat<T>({sizes[1], sizes[2]}, z)(newaxis, weft::all, weft::all);
        const vec<T> weights(w);
        const auto weighted = [&](const auto& p, const auto& q, const auto& r) {
            return to_host(sum<2>((p - q) * (p - r) * weights));
        };

        const auto squares = sums_over_pairs<T>(sizes, [&](int64_t i, int64_t j, int64_t k) {
            return (at(x, i) - at(y, j)) * (at(x, i) - at(y, j)) * at(w, k);
        });
        CHECK_EQUAL_ELEMENTS(weighted(a, b, b), squares);
        CHECK_EQUAL_ELEMENTS(weighted(b, a, a), squares);
        CHECK_EQUAL_ELEMENTS(weighted(a, b, c),
                             sums_over_pairs<T>(sizes, [&](int64_t i, int64_t j, int64_t k) {
                                 return (at(x, i) - at(y, j)) * (at(x, i) - at(z, j)) * at(w, k);
                             }));
    }
}

#if !defined(__CUDACC__)
TEST_CASE("explain names the loops for pairs and for whole lines") {
    const mat<float> m(8, 32);
    const auto d = m(weft::all, newaxis, weft::all) - m(newaxis, weft::all, weft::all);
#if defined(WEFT_TEST_ON_opencl)
    if (weft::detail::opencl::current_device().prefers_solo) {
        CHECK(explain(sum<2>(d * d)).find("pairs") == std::string::npos);
        CHECK_CONTAINS(explain(weft::softmax<1>(m)), "all stages on one slab");
        return;
    }
#endif
    CHECK_CONTAINS(explain(sum<2>(d * d)), "strategy: several pairs of lines");
    CHECK_CONTAINS(explain(argmin<1>(sum<2>(d * d))), "at a time; several pairs of lines");
    CHECK_CONTAINS(explain(weft::softmax<1>(m)), "one line at a time");
    // A GPU also keeps short lines that lie across memory.
    CHECK((explain(weft::softmax<0>(m)).find("one line") == std::string::npos) ==
          std::is_same_v<B, weft::backend::cpu>);
    CHECK(explain(weft::softmax<0>(mat<float>(600, 8))).find("one line") == std::string::npos);
}
#endif

TEST_CASE("a pair whose total needs scaling gets it") {
    mat<float> points(9, 16);
    points(5) = 0x1p100F;
    const auto distances =
        norm<2>(points(weft::all, newaxis, weft::all) - points(newaxis, weft::all, weft::all));
    CHECK_EQUAL_ELEMENTS(to_host(distances), reference::tabulate<float>(81, [](int64_t i) {
                             return (i / 9 == 5) != (i % 9 == 5) ? 0x1p102F : 0;
                         }));
}
