#include <weft/io.hpp>

#include "support/market_reference.hpp"
#include "support/sparse.hpp"

namespace {

template <class T>
void check_scipy_answers(const reference::known_file& file) {
    const auto A = weft::read_matrix_market<T, B>(file.path);
    CHECK((A.rows() == file.rows && A.cols() == file.cols && A.nnz() == file.entries));
    CHECK(std::abs(exact_value(item(sum(A))) - file.total) <= 1e-14 * item(sum(abs(A))));

    const vec<T> x(reference::scipy_operand(file.cols));
    const vec<T> w(reference::scipy_weights(file.rows));
    CHECK(reference::is_close(item(norm(eval(matmul(A, x)))), file.product_norm, 1e-12));
    CHECK(reference::is_close(item(norm(eval(matmul(transpose(A), w)))), file.transposed_norm, 1e-12));

    const csr_of<T> square = matmul(A, transpose(A));
    CHECK(square.nnz() == file.square_entries);
    CHECK(reference::is_close(item(norm(square)), file.square_norm, 1e-12));
}

}  // namespace

TEST_CASE("every one of SciPy's answers for each file") {
    int checked = 0;
    for (const reference::known_file& file : reference::known_files(WEFT_MATRICES)) {
        INFO(file.path);
        if (file.is("complex")) {
            check_scipy_answers<std::complex<double>>(file);
        } else {
            check_scipy_answers<double>(file);
        }
        ++checked;
    }
    CHECK(checked > 0);
}
