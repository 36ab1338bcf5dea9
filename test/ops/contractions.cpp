#include <map>
#include <string>

#include "support/backend.hpp"

namespace contractions {

using reference::small_values;
using weft::all;
using weft::einsum;
using extents = std::vector<int64_t>;

struct tensor {
    extents shape;
    doubles values;
};

template <class E>
tensor fetched(const E& operand) {
    const auto shape = operand.shape();
    return {{shape.begin(), shape.end()}, reference::as<double>(to_host(operand))};
}

/// A loop over all values of all letters. The last group of subscripts is the result's.
tensor plain_einsum(const std::vector<std::string>& subscripts, const std::vector<tensor>& operands) {
    std::map<char, int64_t> extent;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        for (std::size_t axis = 0; axis < subscripts[i].size(); ++axis) {
            int64_t& known = extent.try_emplace(subscripts[i][axis], 1).first->second;
            if (known == 1) known = operands[i].shape[axis];
        }
    }
    tensor result;
    for (const char letter : subscripts.back()) result.shape.push_back(extent[letter]);
    int64_t count = 1;
    for (const int64_t each : result.shape) count *= each;
    result.values.resize(static_cast<std::size_t>(count));

    std::array<int64_t, 128> index{};
    const auto place = [&](const std::string& letters, const extents& shape) {
        int64_t offset = 0;
        for (std::size_t axis = 0; axis < letters.size(); ++axis)
            offset = offset * shape[axis] + index[static_cast<unsigned char>(letters[axis])] % shape[axis];
        return static_cast<std::size_t>(offset);
    };
    int64_t terms = 1;
    for (const auto& each : extent) terms *= each.second;
    for (int64_t term = 0; term < terms; ++term) {
        int64_t rest = term;
        for (const auto& [letter, length] : extent) {
            index[static_cast<unsigned char>(letter)] = rest % length;
            rest /= length;
        }
        double product = 1;
        for (std::size_t i = 0; i < operands.size(); ++i)
            product *= operands[i].values[place(subscripts[i], operands[i].shape)];
        result.values[place(subscripts.back(), result.shape)] += product;
    }
    return result;
}

void check_same(const tensor& found, const tensor& expected) {
    CHECK(found.shape == expected.shape);
    CHECK((found.values == expected.values));
}

/// An array, and the same on the host.
template <std::size_t Rank, class T = float>
struct sample {
    tensor host;
    weft::array<T, Rank, B> array;

    template <class... Extents>
    explicit sample(unsigned seed, Extents... shape)
        : host{{shape...}, small_values<double>((int64_t{1} * ... * shape), seed)},
          array(reshape(vec<T>(reference::as<T>(host.values)), shape...)) {}
};

// Integers always take weft's own kernel, and floats a tuned library where the build has one.
TEMPLATE_TEST_CASE("batches of products broadcast", "", float, int) {
    using T = TestType;
    using sizes = std::array<int64_t, 7>;  // the left batch, the right one, rows, depth and columns
    for (const sizes& n : {sizes{2, 3, 2, 3, 4, 5, 6}, sizes{2, 1, 1, 3, 4, 5, 6}, sizes{2, 3, 1, 1, 4, 5, 6},
                           sizes{1, 1, 3, 2, 4, 5, 6}, sizes{2, 3, 2, 1, 1, 5, 6}, sizes{3, 2, 1, 2, 4, 5, 1},
                           sizes{2, 0, 2, 1, 4, 5, 6}, sizes{2, 3, 2, 3, 4, 0, 6},
                           sizes{1, 2, 1, 2, 193, 3, 65}, sizes{1, 300, 1, 300, 3, 3, 3}}) {
        CAPTURE(n);
        const sample<4, T> a(1, n[0], n[1], n[4], n[5]);
        const sample<4, T> b(2, n[2], n[3], n[5], n[6]);
        const tensor expected = plain_einsum({"abik", "abkj", "abij"}, {a.host, b.host});
        weft::array<T, 4, B> result = matmul(a.array, b.array);
        check_same(fetched(result), expected);

        // Transposed factors and result, and then a batch that runs backwards.
        result(all) = 0;
        weft::permute<0, 1, 3, 2>(result) =
            matmul(weft::permute<0, 1, 3, 2>(b.array), weft::permute<0, 1, 3, 2>(a.array));
        check_same(fetched(result), expected);
        result(all) = 0;
        weft::flip<1>(result) = matmul(weft::flip<1>(a.array), weft::flip<1>(b.array));
        check_same(fetched(result), expected);
    }
}

TEST_CASE("a batch meets matrices, vectors and semirings") {
    sample<3> a(1, 3, 4, 4);
    const sample<2> m(2, 4, 4);
    const sample<1> x(3, 4);
    static_assert(weft::plan_of<decltype(matmul(a.array, a.array))>::kernels == 1);
    CHECK_CONTAINS(explain(matmul(a.array, m.array)), "matmul(a0[16*i0 + 4*i1 + k], a1[4*k + i2])");
    check_same(fetched(matmul(a.array, m.array)), plain_einsum({"bik", "kj", "bij"}, {a.host, m.host}));
    check_same(fetched(matmul(a.array, x.array)), plain_einsum({"bik", "k", "bi"}, {a.host, x.host}));
    check_same(fetched(matmul(x.array, a.array)), plain_einsum({"k", "bkj", "bj"}, {x.host, a.host}));

    const weft::array<float, 3, B> paths = reshape(vec<float>{0, 5, 1, 0, 2, 9, 3, 4}, 2, 2, 2);
    CHECK(to_host(matmul(paths, paths, weft::min_plus)) == floats{0, 5, 1, 0, 4, 11, 5, 8});

    CHECK_REFUSED(weft::shape_error, "the batch axes of shapes (3, 4, 4) and (2, 4, 4) do not broadcast",
                  a.array = matmul(a.array, a.array(slice(0, 2))));
    CHECK_REFUSED(weft::shape_error, "4 columns against 2 rows", a.array = matmul(a.array, paths));
    a.array = matmul(a.array, a.array);
    check_same(fetched(a.array), plain_einsum({"bik", "bkj", "bij"}, {a.host, a.host}));
}

TEST_CASE("einsum of one operand permutes, takes diagonals and sums") {
    const sample<3> a(1, 3, 4, 3);
    check_same(fetched(einsum<"cBa">(a.array)), plain_einsum({"cBa", "Bac"}, {a.host}));
    check_same(fetched(einsum<"iji -> ji">(a.array)), plain_einsum({"iji", "ji"}, {a.host}));
    check_same(fetched(einsum<"i...i">(a.array)), plain_einsum({"iji", "j"}, {a.host}));
    CHECK_REFUSED(weft::shape_error, "einsum: \"iij\" does not fit (3, 4, 3): i has extents 3 and 4",
                  einsum<"iij">(a.array));
}

TEST_CASE("einsum is a GEMM where it can be") {
    for (const int64_t depth : {5, 1, 0}) {
        CAPTURE(depth);
        const sample<3> a(1, 2, 3, depth);
        const sample<3> b(2, 2, depth == 0 ? 0 : 5, 3);
        const auto batched = einsum<"bij,bjk->bik">(a.array, b.array);
        static_assert(weft::plan_of<decltype(batched)>::kernels == 1);
        CHECK_CONTAINS(explain(batched), "dense matrix product");
        check_same(fetched(batched), plain_einsum({"bij", "bjk", "bik"}, {a.host, b.host}));

        const auto transposed = einsum<"...ij,...jk->...ki">(a.array, b.array);
        static_assert(weft::plan_of<decltype(transposed)>::kernels == 1);
        check_same(fetched(transposed), plain_einsum({"bij", "bjk", "bki"}, {a.host, b.host}));
        check_same(fetched(einsum<"bij,bjk->kbi">(a.array, b.array)),
                   plain_einsum({"bij", "bjk", "kbi"}, {a.host, b.host}));
        check_same(fetched(einsum<"bij,bjk">(a.array, b.array)),
                   plain_einsum({"bij", "bjk", "ik"}, {a.host, b.host}));
    }
    const sample<3> a(1, 2, 3, 4);
    CHECK_REFUSED(weft::shape_error, "(2, 3, 4) and (2, 3, 4): j has extents 4 and 3",
                  einsum<"bij,bjk->bik">(a.array, a.array));
}

TEST_CASE("einsum is otherwise a fused reduction, and takes operands from the left") {
    const sample<2> m(1, 3, 4);
    const sample<1> x(2, 3);
    const sample<1, int> y(3, 4);
    const auto rows = einsum<"ij,ij,j->i">(m.array, -m.array, -y.array);
    static_assert(weft::plan_of<decltype(rows)>::kernels == 1);
    check_same(fetched(rows), plain_einsum({"ij", "ij", "j", "i"}, {m.host, m.host, y.host}));
    check_same(fetched(einsum<"i,ij,j">(x.array, m.array, y.array)),
               plain_einsum({"i", "ij", "j", ""}, {x.host, m.host, y.host}));
    check_same(fetched(einsum<"ij,k->ki">(m.array, x.array)),
               plain_einsum({"ij", "k", "ki"}, {m.host, x.host}));
}

}  // namespace contractions
