#include <weft/io.hpp>

#include <cmath>
#include <sstream>

#include "support/backend.hpp"

using weft::format_error;

namespace {

const std::string real_banner = "%%MatrixMarket matrix coordinate real general\n";

template <class T = double>
weft::csr<T, B> read(const std::string& file) {
    std::istringstream in(file);
    return weft::read_matrix_market<T, B>(in);
}

/// Of a file with two columns.
doubles dense(const std::string& file) { return to_host(matmul(read(file), mat<double>{{1, 0}, {0, 1}})); }

template <class T = double>
T value(const std::string& word) {
    return read<T>(real_banner + "1 1 1\n1 1 " + word).values().at(0);
}

}  // namespace

TEST_CASE("fields and symmetries") {
    CHECK(dense(real_banner + "3 2 4\n3 2 1.5\n1 2 2\n1 1 -1\n3 2 1\n") == doubles{-1, 2, 0, 0, 0, 2.5});
    CHECK(dense("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n") ==
          doubles{1, 1, 1, 0});
    CHECK(dense("%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 7\n") ==
          doubles{0, -7, 7, 0});
    CHECK(read<int64_t>("%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 9007199254740993")
              .values()
              .at(0) == 9007199254740993);
    CHECK(read<bool>("%%MatrixMarket matrix coordinate integer general\n1 1 2\n1 1 2\n1 1 3").values().at(0));
    CHECK(read(real_banner + "0 0 0").rows() == 0);
}

TEST_CASE("complex values, with each symmetry") {
    using complex = std::complex<float>;
    const auto values = [](const std::string& symmetry, const std::string& entry = "2 1 3 4") {
        return to_host(
            read<complex>("%%MatrixMarket matrix coordinate complex " + symmetry + "\n2 2 1\n" + entry)
                .values());
    };
    CHECK(values("general") == std::vector<complex>{{3, 4}});
    CHECK(values("symmetric") == std::vector<complex>{{3, 4}, {3, 4}});
    CHECK(values("hermitian") == std::vector<complex>{{3, -4}, {3, 4}});
    CHECK(values("skew-symmetric") == std::vector<complex>{{-3, -4}, {3, 4}});
    CHECK(value<complex>("2.5") == complex(2.5));
    CHECK_REFUSED(format_error, "line 3: the line ends before the imaginary part",
                  values("general", "2 1 3"));
}

TEST_CASE("files as people have them read like clean ones") {
    CHECK(dense("\xEF\xBB\xBF  %matrixmarket MATRIX Coordinate Real General\r\n% note\r\n\r\n1\t2  2\r\n% "
                "more\r\n 1 1\t3 \r\n\r\n1 2 4 % last") == doubles{3, 4});
    CHECK(value("+1.5") == 1.5);
    CHECK(value(".5") == 0.5);
    CHECK(value("2.5D+01") == 25);
    CHECK(value("1e-400") == 0);
    CHECK(value<float>("1e-60") == 0);
    CHECK(std::isinf(value("-Inf")));
}

TEST_CASE("a broken file is a format_error with its line and cause") {
    CHECK_REFUSED(format_error, "line 1: the file is empty", read(""));
    CHECK_REFUSED(format_error, "line 1: the file starts with '2' and not with %%MatrixMarket",
                  read("2 2 0\n"));
    CHECK_REFUSED(format_error, "lines end with CR alone",
                  read("%%MatrixMarket matrix coordinate real general\r1 1 0\r"));
    CHECK_REFUSED(format_error, "gunzip", read("\x1F\x8B\x08"));
    CHECK_REFUSED(format_error, "the format is 'array'; weft reads coordinate",
                  read("%%MatrixMarket matrix array real general\n"));
    CHECK_REFUSED(format_error, "complex values cannot be read as double",
                  read("%%MatrixMarket matrix coordinate complex general\n1 1 0"));
    CHECK_REFUSED(format_error, "real values cannot be read as int32", read<int>(real_banner + "1 1 0"));
    CHECK_REFUSED(format_error, "must be square",
                  read("%%MatrixMarket matrix coordinate real symmetric\n2 3 0"));
    CHECK_REFUSED(format_error, "ends before its size line", read(real_banner + "% only this\n"));
    CHECK_REFUSED(format_error, "line 2: a count is negative", read(real_banner + "2 -2 0"));
    CHECK_REFUSED(format_error, "use std::int64_t indices", read(real_banner + "3000000000 2 0"));
    CHECK_REFUSED(format_error, "line 3: the column 3 is outside [1, 2]", read(real_banner + "2 2 1\n1 3 1"));
    CHECK_REFUSED(format_error, "line 3: the row '1.5' is not an integer",
                  read(real_banner + "2 2 1\n1.5 1 1"));
    CHECK_REFUSED(format_error, "line 3: the line ends before the value", read(real_banner + "2 2 1\n1 1\n"));
    CHECK_REFUSED(format_error, "ends after 1 of its 2000000000 entries",
                  read(real_banner + "2 2 2000000000\n1 1 1\n"));
    CHECK_REFUSED(format_error, "line 4: there are more entries than the 1 declared",
                  read(real_banner + "2 2 1\n1 1 1\n2 2 2"));
    CHECK_REFUSED(format_error, "'1,5' is not a number; numbers take a decimal point", value("1,5"));
    CHECK_REFUSED(format_error, "unexpected '2' after the entry", value("1 2"));
    CHECK_REFUSED(format_error, "'+-1' is not a number", value("+-1"));
    CHECK_REFUSED(format_error, "'1e60' does not fit float", value<float>("1e60"));
    CHECK_REFUSED(format_error, "no/such.mtx: No such file",
                  weft::read_matrix_market<double, B>("no/such.mtx"));
    CHECK_REFUSED(format_error, "could not be read", weft::read_matrix_market<double, B>("."));
}
