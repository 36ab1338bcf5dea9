#include "support/backend.hpp"

// One accumulator that adds these tenths is off by 1e-4 after ten thousand.

namespace long_sums {

constexpr float tenth = 0.1F;

/// The first place where a sum of `terms(place)` tenths is off by more than 1e-5, or else -1.
template <class Terms>
int64_t first_inaccurate(const floats& sums, const Terms& terms) {
    for (int64_t i = 0; i < std::ssize(sums); ++i) {
        const double exact = double{tenth} * static_cast<double>(terms(i));
        if (!(std::abs(reference::at(sums, i) - exact) <= 1e-5 * exact)) return i;
    }
    return -1;
}

mat<float> filled(int64_t rows, int64_t cols, float value) {
    return {rows, cols, floats(static_cast<std::size_t>(rows * cols), value)};
}

/// Each row has tenths in its first columns.
weft::csr<float, B> rows_of(const std::vector<int64_t>& lengths) {
    reference::sparse rows{
        std::ssize(lengths), *std::max_element(lengths.begin(), lengths.end()), {0}, {}, {}};
    for (const int64_t length : lengths) {
        for (int64_t j = 0; j < length; ++j) rows.columns.push_back(j);
        rows.offsets.push_back(std::ssize(rows.columns));
    }
    rows.values.assign(rows.columns.size(), tenth);
    return upload<float>(rows);
}

TEST_CASE("running sums keep their digits, along any axis") {
    for (const int64_t lines : {1, 5, 20, 2400}) {
        const int64_t length = 600'000 / lines;
        CAPTURE(lines);
        CHECK(first_inaccurate(to_host(weft::cumsum<1>(filled(lines, length, tenth))),
                               [&](int64_t i) { return i % length + 1; }) == -1);
        CHECK(first_inaccurate(to_host(weft::cumsum<0>(filled(length, lines, tenth))),
                               [&](int64_t i) { return i / lines + 1; }) == -1);
    }
}

TEST_CASE("a running sum passes infinities on") {
    constexpr float endless = std::numeric_limits<float>::infinity();
    floats terms(100, 1);
    terms[40] = endless;
    const floats sums = to_host(weft::cumsum<1>(mat<float>(1, 100, terms)));
    CHECK(sums == reference::tabulate<float>(100, [](int64_t i) { return i < 40 ? float(i + 1) : endless; }));
}

#if !defined(WEFT_TEST_ON_simulated_gpu)
TEST_CASE("a running sum counts past 2^24") {
    const mat<float> counts = weft::cumsum<1>(filled(1, 20'000'000, 1));
    CHECK(counts.at(0, -1) == 2e7F);
}
#endif

TEST_CASE("a deep dense product keeps its digits, with a library and without") {
    constexpr int64_t depth = 40'001;
    const auto terms = [](int64_t /*place*/) { return depth; };
    const mat<float> tenths = filled(3, 2 * depth, tenth);
    const mat<float> units = filled(2 * depth, 2, 1);
    for (const slice& part : {slice(0, depth), slice(none, none, 2)}) {  // no library takes steps
        CHECK(first_inaccurate(to_host(matmul(tenths(weft::all, part), units(part, weft::all))), terms) ==
              -1);
    }
}

TEST_CASE("the slices of a deep product meet the right terms, in each layout") {
    constexpr int64_t depth = 16'384 + 300;
    const floats a = reference::small_values<float>(3 * depth, 1);
    const floats b = reference::small_values<float>(2 * depth, 2);
    for (const bool flips : {false, true}) {
        const mat<float> left(flips ? depth : 3, flips ? 3 : depth, a);
        const mat<float> right(flips ? 2 : depth, flips ? depth : 2, b);
        using factor = weft::view<const float, 2, B>;
        mat<float> padded = filled(4, 3, 7);
        padded(slice(1, none), slice(1, none)) =
            matmul(flips ? transpose(left) : factor(left), flips ? transpose(right) : factor(right));
        CHECK(to_host(padded) == reference::tabulate<float>(12, [&](int64_t place) {
                  const int64_t i = place / 3 - 1;
                  const int64_t j = place % 3 - 1;
                  if (i < 0 || j < 0) return 7.0F;
                  float sum = 0;
                  for (int64_t k = 0; k < depth; ++k) {  // NOLINT(bugprone-inc-dec-in-conditions)
                      sum += reference::at(a, flips ? 3 * k + i : i * depth + k) *
                             reference::at(b, flips ? j * depth + k : 2 * k + j);
                  }
                  return sum;
              }));
    }
}

TEST_CASE("a sparse product's long rows keep their digits, at any width") {
    const std::vector<int64_t> lengths{3, 150'001, 0, 257, 1025, 1030, 240, 241, 20'000};
    const weft::csr<float, B> A = rows_of(lengths);
    const auto length_at = [&](int64_t width) {
        return [&lengths, width](int64_t place) { return reference::at(lengths, place / width); };
    };
    CHECK(first_inaccurate(to_host(matmul(A, vec<float>(floats(150'001, 1)))), length_at(1)) == -1);
    for (const int64_t width : {1, 7, 20}) {
        CAPTURE(width);
        CHECK(first_inaccurate(to_host(matmul(A, filled(A.cols(), width, 1))), length_at(width)) == -1);
    }
}

TEST_CASE("so do the entries of a product of two sparse matrices") {
    const std::vector<int64_t> lengths{100'000, 3, 5000};
    const weft::csr<float, B> A = rows_of(lengths);
    weft::csr<float, B> ones = rows_of({100'000});
    ones.values() = 1;
    const auto length_at = [&](int64_t row) { return reference::at(lengths, row); };
    const weft::csr<float, B> sums = matmul(A, transpose(ones));
    CHECK(first_inaccurate(to_host(sums.values()), length_at) == -1);
    weft::csr<float, B> mask = rows_of({1, 1, 1});
    mask.values() = 1;
    const weft::csr<float, B> masked = mask * matmul(A, transpose(ones));
    CHECK(first_inaccurate(to_host(masked.values()), length_at) == -1);
}

TEST_CASE("so do the repeats of an entry") {
    constexpr int count = 200'003;
    const vec<int> zeros(std::vector<int>(count, 0));
    const weft::csr<float, B> one = weft::coo<float, B>(1, 1, zeros, zeros, vec<float>(floats(count, tenth)));
    CHECK(first_inaccurate(to_host(one.values()), [](int64_t) { return count; }) == -1);
}

#if !defined(WEFT_TEST_ON_simulated_gpu)
TEST_CASE("so do the long rows and columns of a matrix that is past the cache") {
    const weft::csr<float, B> wide = rows_of(std::vector<int64_t>(1000, 4000));
    CHECK(first_inaccurate(to_host(matmul(wide, vec<float>(floats(4000, 1)))),
                           [](int64_t) { return 4000; }) == -1);
    const weft::csr<float, B> tall = rows_of(std::vector<int64_t>(20'000, 700));
    CHECK(first_inaccurate(to_host(matmul(transpose(tall), vec<float>(floats(20'000, 1)))),
                           [](int64_t) { return 20'000; }) == -1);
}
#endif

TEST_CASE("a dense product keeps its digits beside its users") {
    for (const int64_t depth : {128, 512}) {
        CAPTURE(depth);
        CHECK(first_inaccurate(to_host(relu(matmul(filled(7, depth, tenth), filled(depth, 4, 1)))),
                               [&](int64_t /*place*/) { return depth; }) == -1);
    }
}

}  // namespace long_sums
