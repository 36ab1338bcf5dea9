#include <weft/io.hpp>

#include <cmath>
#include <filesystem>

#include "support/backend.hpp"
#include "support/market_reference.hpp"

namespace {

const std::filesystem::path formats = std::filesystem::path(WEFT_MATRICES) / "formats";

}  // namespace

TEST_CASE("each real-valued coordinate sample gives SciPy's answers") {
    for (const reference::known_file& file : reference::known_files(formats)) {
        INFO(file.path);
        if (file.is("complex") || file.is("array")) {
            CHECK_THROWS_AS((weft::read_matrix_market<double, B>(file.path)), weft::format_error);
            continue;
        }
        const auto a = weft::read_matrix_market<double, B>(file.path);
        CHECK((a.rows() == file.rows && a.cols() == file.cols && a.nnz() == file.entries));

        const vec<double> y = matmul(a, vec<double>(reference::scipy_operand(file.cols)));
        const double norm = std::sqrt(item(dot(y, y)));
        CHECK((std::isinf(file.product_norm)
                   ? std::isinf(norm)
                   : std::abs(norm - file.product_norm) <= 1e-13 * file.product_norm));
    }
}

TEST_CASE("each complex coordinate sample gives SciPy's answers") {
    using complex = std::complex<double>;
    int checked = 0;
    for (const reference::known_file& file : reference::known_files(formats)) {
        if (!file.is("complex") || file.is("array")) continue;
        INFO(file.path);
        const auto a = weft::read_matrix_market<complex, B>(file.path);
        CHECK(a.nnz() == file.entries);
        CHECK(std::abs(item(sum(a)) - file.total) <= 1e-13 * std::abs(file.total));
        const vec<complex> x(reference::scipy_operand(file.cols));
        CHECK(reference::is_close(item(norm(matmul(a, x))), file.product_norm, 1e-13));
        ++checked;
    }
    CHECK(checked > 0);
}

TEST_CASE("each invalid sample is refused, with its name and line") {
    for (const auto& entry : std::filesystem::directory_iterator(formats / "invalid")) {
        CHECK_REFUSED(weft::format_error, entry.path().filename().string() + ", line ",
                      weft::read_matrix_market<double, B>(entry.path()));
    }
}
