#include <complex>

#include "market_text.hpp"

namespace market_symmetry {

using complex = std::complex<double>;
using complexes = std::vector<complex>;

/// Of a 3 by 3 file, which the sparse and the dense reader must agree on.
complexes elements(const std::string& kind, const std::string& entries) {
    const auto count = std::count(entries.begin(), entries.end(), '\n') + 1;
    const std::string file = banner("coordinate " + kind) + "3 3 " + std::to_string(count) + "\n" + entries;
    const complexes dense = to_host(dense_from<complex>(file));
    CHECK(to_host(to_dense(sparse_from<complex>(file))) == dense);
    return dense;
}

TEST_CASE("a file that lists both triangles counts each entry once") {
    CHECK(elements("real symmetric", "1 2 -1\n2 2 4\n2 1 -1") == complexes{0, -1, 0, -1, 4, 0, 0, 0, 0});
    CHECK(elements("pattern symmetric", "3 1\n1 2\n2 1\n1 3") == complexes{0, 1, 1, 1, 0, 0, 1, 0, 0});
    CHECK(elements("integer skew-symmetric", "1 3 5\n3 1 -5") == complexes{0, 0, 5, 0, 0, 0, -5, 0, 0});
    CHECK(elements("complex hermitian", "1 2 1 2\n2 1 1 -2") ==
          complexes{0, {1, 2}, 0, {1, -2}, 0, 0, 0, 0, 0});
    CHECK(elements("real symmetric", "2 1 1\n1 2 3\n2 1 2").at(1) == 3.0);
    CHECK(elements("real symmetric", "2 1 1e30\n2 1 1\n2 1 -1e30\n1 2 1e30\n1 2 -1e30\n1 2 1").at(2) == 0.0);
    CHECK(sparse_from(banner("coordinate real symmetric") + "2 2 2\n1 2 nan\n2 1 nan").nnz() == 2);
}

TEST_CASE("a file may list each pair on either side, and repeat it there") {
    CHECK(elements("real symmetric", "1 2 1\n3 1 2\n1 2 4") == complexes{0, 5, 2, 5, 0, 0, 2, 0, 0});
}

TEST_CASE("a file that lists only some pairs twice, or with other values, is refused") {
    const std::string disagree = "lists both (1, 2) and (2, 1), with values that do not agree";
    CHECK_REFUSED(format_error, disagree, elements("real symmetric", "1 2 1\n2 1 2"));
    CHECK_REFUSED(format_error, disagree, elements("real symmetric", "1 2 1\n2 1 1\n2 1 1"));
    CHECK_REFUSED(format_error, disagree, elements("real skew-symmetric", "1 2 1\n2 1 1"));
    CHECK_REFUSED(format_error, disagree, elements("complex hermitian", "1 2 1 2\n2 1 1 2"));
    CHECK_REFUSED(format_error, "both (1, 2) and (2, 1), but (3, 2) without (2, 3)",
                  elements("real symmetric", "1 2 1\n2 1 1\n3 2 1"));
    CHECK_REFUSED(format_error, "both (2, 3) and (3, 2), but (1, 3) without (3, 1)",
                  elements("real symmetric", "1 3 1\n2 3 1\n3 2 1"));
}

TEST_CASE("a diagonal value that the symmetry rules out is refused") {
    const std::string skew = "line 4: a skew-symmetric matrix has only 0 on its diagonal";
    CHECK_REFUSED(format_error, skew, elements("real skew-symmetric", "2 1 1\n2 2 3"));
    CHECK_REFUSED(format_error, skew, elements("pattern skew-symmetric", "2 1\n1 1"));
    CHECK_REFUSED(format_error, skew, elements("complex skew-symmetric", "2 1 1 1\n1 1 0 1"));
    CHECK(elements("real skew-symmetric", "1 1 0\n2 1 1").at(1) == -1.0);
    CHECK_REFUSED(format_error, "line 3: a Hermitian matrix has only real values",
                  elements("complex hermitian", "1 1 2 1"));
    CHECK_REFUSED(format_error, "at (2, 2): a Hermitian matrix has only real values",
                  dense_from<complex>(banner("array complex hermitian") + "2 2\n1 0\n2 1\n3 1"));
    CHECK(elements("complex hermitian", "1 1 2 1e-17").at(0) == complex(2, 1e-17));
}

}  // namespace market_symmetry
