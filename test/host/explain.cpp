#include <weft/detail/runtime/explain/as_dot.hpp>

#include "support/backend.hpp"

using namespace weft;

namespace {

struct layer_operands {
    csr<float, B> A{2, 3, {0, 2, 3}, {0, 2, 1}, {1, 2, 3}};
    vec<int> ids = vec<int>(10);
    mat<float> features = mat<float>(5, 8);
    vec<float> bias = vec<float>(8);

    [[nodiscard]] auto layer() const {
        return relu(matmul(A, features(ids(slice(4, none, 2)), weft::all)) + bias);
    }
};

}  // namespace

TEST_CASE_METHOD(layer_operands, "explain shows composed offsets, fused work and bytes, and runs nothing") {
    reset_stats<B>();
    // 36 bytes of matrix, 3 indices, 3 rows of 32 bytes, and the bias.
    CHECK(explain(layer()) ==
          "1 kernel and 0 temporaries on cpu\n"
          "kernel 1: sparse matrix-matrix product over (2, 8), float\n"
          "    result[8*i + j] = relu(matmul(csr(a0, a1, a2), a3[8*a4[4 + 2*k] + j]) + a5[j])\n"
          "    fused into the product: gather\n"
          "    fused after the product: add, relu\n"
          "    reads 176 bytes, writes 64\n"
          "    strategy: SpMM by rows\n");
    CHECK(stats<B>().kernels == 0);
}

TEST_CASE_METHOD(layer_operands, "explain gives the reason for each cut and choice") {
    const vec<float> x(3);
    const std::string text = explain(matmul(A, exp(x)) / sum(matmul(A, x(ids(slice(0, 3))))));
    CHECK_CONTAINS(text, "3 kernels and 2 temporaries");
    CHECK_CONTAINS(text, "t0[i] = exp(a0[i])");
    CHECK_CONTAINS(text, "cut: t0 is stored because it costs more than 8 additions");
    CHECK_CONTAINS(text, "chosen at run time: the gather stays fused, with 3 entries for 3 columns");
    CHECK_CONTAINS(text, "cut: t1 is stored because a total");
    CHECK_CONTAINS(text, "result[i] = matmul(csr(a1, a2, a3), t0[k]) / t1[0]");
}

TEST_CASE_METHOD(layer_operands, "to_dot draws a box for each kernel, joined by the temporary") {
    const std::string dot = to_dot(staged(-bias) * 2);
    CHECK(dot.starts_with("digraph plan {"));
    CHECK_CONTAINS(dot, "subgraph cluster_2");
    CHECK_CONTAINS(dot, "n0 [label=\"negate\"]");
    CHECK_CONTAINS(dot, "n0 -> t0;");
    CHECK_CONTAINS(dot, "t0 -> n3;");
    CHECK_CONTAINS(dot, "n2 -> result;");
    CHECK(detail::dot_string("a\"]; \\N &lt;") == R"("a\"]; \\N &amp;lt;")");
}

TEST_CASE_METHOD(layer_operands, "opencl_source holds the fused work, and no size or scalar") {
    const std::string source = opencl_source(layer() * 12345);
    CHECK_CONTAINS(source, "checked(v0, index0_extent");
    CHECK_CONTAINS(source, "relu_float_x4(");
    CHECK_CONTAINS(source, "void rows(");
    CHECK(source.find("12345") == std::string::npos);
    CHECK(source.find("// kernel 2") == std::string::npos);
    CHECK_CONTAINS(opencl_source(bias / sum(bias)), "// kernel 2: elementwise");
}

TEST_CASE("explain quotes the strategy of each sparse product") {
    const int side = 1 + static_cast<int>(weft::detail::kokkos::caches().cached_bytes / sizeof(float));
    const weft::csr<float, B> large = weft::coo<float, B>(side, side, weft::iota<int>(side),
                                                          weft::iota<int>(side), weft::ones<float>(side));
    const vec<float> x(side);
    CHECK_CONTAINS(explain(matmul(large, x)), "strategy: SpMV by rows\n");
    CHECK_CONTAINS(explain(matmul(transpose(large), x)), "strategy: SpMV by columns");
    CHECK_CONTAINS(explain(matmul(large, mat<float>(side, 2))), "strategy: SpMM by narrow rows\n");
    CHECK_CONTAINS(explain(matmul(large, mat<float>(side, 17))), "strategy: SpMM by rows\n");
}

TEST_CASE_METHOD(layer_operands, "explain names the row totals in a product's kernel") {
    const vec<float> x(3);
    const std::string text = explain(matmul(A, x) / sum<1>(A));
    CHECK_CONTAINS(text, "kernel 1: totals along sparse rows, and then sparse matrix-vector product");
    CHECK_CONTAINS(text, "strategy: SpMV by rows; all stages on one block of rows at a time\n");
    CHECK_CONTAINS(opencl_source(matmul(A, x) / sum<1>(A)), "stage0_row_totals(");
    const csr<float, B> other{2, 3, {0, 1, 1}, {0}, {1}};
    CHECK_CONTAINS(explain(matmul(A, x) / sum<1>(other)),
                   "strategy: SpMV by rows; a launch for each stage\n");
}

TEST_CASE("explain names a frozen matrix's layout, and counts its bytes") {
    const auto identity = freeze(weft::speye<float, B>(256));
    const std::string text = explain(matmul(identity, vec<float>(256)));
    CHECK_CONTAINS(text, "strategy: SpMV by slices; frozen as constant diagonals: neighbouring rows repeat");
    CHECK_CONTAINS(text, "reads 1120 bytes");  // 8 slots of 12, and the vector

    // Slices do not suit a factor with gaps in its rows.
    const std::string by_rows = explain(matmul(identity, mat<float>(256, 4)(weft::all, slice(0, 4, 2))));
    CHECK_CONTAINS(by_rows, "on the compressed rows of a matrix that is also frozen");
    CHECK_CONTAINS(by_rows, "reads 5124 bytes");  // 257 offsets, 256 columns and values, and the factor
}
