#include <cmath>

#include "market_text.hpp"

namespace {

const std::string real_banner = banner();

doubles dense(const std::string& file) { return to_host(to_dense(sparse_from(file))); }

template <class T = double>
T value(const std::string& word) {
    return sparse_from<T>(real_banner + "1 1 1\n1 1 " + word).values().at(0);
}

}  // namespace

TEST_CASE("fields and symmetries") {
    CHECK(dense(real_banner + "3 2 4\n3 2 1.5\n1 2 2\n1 1 -1\n3 2 1\n") == doubles{-1, 2, 0, 0, 0, 2.5});
    CHECK(dense("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n") ==
          doubles{1, 1, 1, 0});
    CHECK(dense("%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 7\n") ==
          doubles{0, -7, 7, 0});
    CHECK(
        sparse_from<int64_t>("%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 9007199254740993")
            .values()
            .at(0) == 9007199254740993);
    CHECK(sparse_from<bool>("%%MatrixMarket matrix coordinate integer general\n1 1 2\n1 1 2\n1 1 3")
              .values()
              .at(0));
    CHECK(sparse_from(real_banner + "0 0 0").rows() == 0);
}

TEST_CASE("complex values, with each symmetry") {
    using complex = std::complex<float>;
    const auto values = [](const std::string& symmetry, const std::string& entry = "2 1 3 4") {
        return to_host(
            sparse_from<complex>("%%MatrixMarket matrix coordinate complex " + symmetry + "\n2 2 1\n" + entry)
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
    CHECK(value("0.1000-100") == 1e-101);
    CHECK(value("-.25+101") == -2.5e100);
    CHECK(value<float>("0.1000-100") == 0);
    CHECK(value("1e-400") == 0);
    CHECK(value<float>("1e-60") == 0);
    CHECK(value("1D-99999999999999999999") == 0);
    CHECK(value("0." + std::string(400, '0') + "1") == 0);
    CHECK(std::signbit(value("-1e-5000")));
    CHECK(value("4.9406564584124654e-324") == std::numeric_limits<double>::denorm_min());
    CHECK(std::isinf(value("-Inf")));
    CHECK(std::isnan(value("NaN")));
    CHECK(dense(banner("coordinate double general") + "1 1 1\n1 1 0.5") == doubles{0.5});
    CHECK(dense(banner("coordinate unsigned-integer general") + "1 1 1\n1 1 7") == doubles{7});
}

TEST_CASE("a broken file is a format_error with its line and cause") {
    CHECK_REFUSED(format_error, "line 1: the file is empty", sparse_from(""));
    CHECK_REFUSED(format_error, "line 1: the file starts with '2' and not with %%MatrixMarket",
                  sparse_from("2 2 0\n"));
    CHECK_REFUSED(format_error, "lines end with CR alone",
                  sparse_from("%%MatrixMarket matrix coordinate real general\r1 1 0\r"));
    CHECK_REFUSED(format_error, "not UTF-16", sparse_from("\xFF\xFE%"));
    CHECK_REFUSED(format_error, "the format is 'dense'; weft reads coordinate, array",
                  sparse_from("%%MatrixMarket matrix dense real general\n"));
    CHECK_REFUSED(format_error, "line 1: complex values cannot be read as double",
                  sparse_from("%%MatrixMarket matrix coordinate complex general\n% note\n1 1 0"));
    CHECK_REFUSED(format_error, "line 1: real values cannot be read as int32",
                  sparse_from<int>(real_banner + "1 1 0"));
    CHECK_REFUSED(format_error, "must be square",
                  sparse_from("%%MatrixMarket matrix coordinate real symmetric\n2 3 0"));
    CHECK_REFUSED(format_error, "ends before its size line", sparse_from(real_banner + "% only this\n"));
    CHECK_REFUSED(format_error, "line 2: a count is negative", sparse_from(real_banner + "2 -2 0"));
    CHECK_REFUSED(format_error, "use std::int64_t indices", sparse_from(real_banner + "3000000000 2 0"));
    CHECK_REFUSED(format_error, "line 3: the column 3 is outside [1, 2]",
                  sparse_from(real_banner + "2 2 1\n1 3 1"));
    CHECK_REFUSED(format_error, "line 3: the row '1.5' is not an integer",
                  sparse_from(real_banner + "2 2 1\n1.5 1 1"));
    CHECK_REFUSED(format_error, "line 3: the line ends before the value",
                  sparse_from(real_banner + "2 2 1\n1 1\n"));
    CHECK_REFUSED(format_error, "ends after 1 of its 2000000000 entries",
                  sparse_from(real_banner + "2 2 2000000000\n1 1 1\n"));
    CHECK_REFUSED(format_error, "line 4: there are more entries than the 1 declared",
                  sparse_from(real_banner + "2 2 1\n1 1 1\n2 2 2"));
    CHECK_REFUSED(format_error, "'1,5' is not a number; numbers take a decimal point", value("1,5"));
    CHECK_REFUSED(format_error, "unexpected '2' after the entry", value("1 2"));
    CHECK_REFUSED(format_error, "'+-1' is not a number", value("+-1"));
    for (const char* word : {"1-100", "1.5-10", "1.5-1000", "1.5e1-100", "1.5--100", "-100.5-"})
        CHECK_REFUSED(format_error, "is not a number", value(word));
    CHECK_REFUSED(format_error, "'0.1+101' does not fit float", value<float>("0.1+101"));
    CHECK_REFUSED(format_error, "ddd...' is not a number", value(std::string(1000000, 'd')));
    CHECK_REFUSED(format_error, "'1e60' does not fit float", value<float>("1e60"));
    CHECK_REFUSED(format_error, "does not fit double", value("1" + std::string(400, '0') + "e-5"));
    CHECK_REFUSED(format_error, "does not fit double", value("0.001e99999999999999999999"));
    CHECK_REFUSED(format_error, "line 3: the negative of -2147483648 does not fit int32",
                  sparse_from<int>(banner("coordinate integer skew-symmetric") + "2 2 1\n2 1 -2147483648"));
    CHECK_REFUSED(format_error, "no/such.mtx: No such file",
                  weft::read_matrix_market<double, B>("no/such.mtx"));
    CHECK_REFUSED(format_error, "could not be read", weft::read_matrix_market<double, B>("."));
}

TEST_CASE("an error names a character that an editor does not show") {
    CHECK_REFUSED(format_error, "(with a no-break space) and not with %%MatrixMarket",
                  sparse_from("%%MatrixMarket\xC2\xA0matrix coordinate real general\n1 1 0"));
    CHECK_REFUSED(format_error, "line 3: the value '1??000' (with a no-break space) is not a number",
                  value("1\xC2\xA0"
                        "000"));
    CHECK_REFUSED(format_error, "(with a Unicode minus sign) is not a number",
                  value("\xE2\x88\x92"
                        "2"));
    CHECK_REFUSED(format_error, "(with a terminal's escape code)", sparse_from("\x1B[32m" + real_banner));
    CHECK_REFUSED(format_error, "than the 1 declared, starting with '?' (with a NUL byte)",
                  sparse_from(real_banner + "1 1 1\n1 1 2\n" + '\0'));
}

TEST_CASE("an archive is refused with the advice to unpack it") {
    std::string tar_header(512, '\0');
    tar_header.replace(0, 7, "a/a.mtx").replace(257, 5, "ustar");
    CHECK_REFUSED(format_error, "it is a tar archive; unpack it",
                  sparse_from(tar_header + real_banner + "1 1 0"));
    CHECK_REFUSED(format_error, "it is a zip archive; unpack it", sparse_from("PK\3\4"));
    CHECK_REFUSED(format_error, "use load_npz for a .npz", sparse_from("PK\3\4"));
    CHECK_REFUSED(format_error, "see load_npy", sparse_from("\x93NUMPY"));
}

TEST_CASE("a stream may be set to throw, and must be open") {
    std::istringstream throwing(real_banner + "1 1 1\n1 1 2");
    throwing.exceptions(std::ios::failbit | std::ios::eofbit);
    CHECK(weft::read_matrix_market<double, B>(throwing).nnz() == 1);
    std::ifstream missing("no/such.mtx");
    CHECK_REFUSED(format_error, "the stream is not open", weft::read_matrix_market<double, B>(missing));
}

TEST_CASE("memory is not allocated on the size line's word") {
    CHECK_REFUSED(format_error, "line 2: 2000000000 rows are too many for a file with 1 entries",
                  sparse_from(real_banner + "2000000000 1 1\n1 1 1"));
    CHECK_REFUSED(format_error, "ends after 1 of its 2000000000 entries",
                  sparse_from(real_banner + "2000000000 1 2000000000\n1 1 1"));
    CHECK_REFUSED(format_error, "line 2: 100000 by 100000 dense elements are too many",
                  dense_from(real_banner + "100000 100000 0"));
    CHECK_REFUSED(format_error, "ends after 1 of its 10000000000 entries",
                  dense_from(banner("array real general") + "100000 100000\n1"));
    CHECK(sparse_from(real_banner + "2 2000000000 2\n2 1999999999 1\n1 5 1").cols() == 2000000000);
}

TEST_CASE("entries read as a dense matrix take no more than its elements") {
    CHECK(dense_from<float>(real_banner + "40000000 1 1\n40000000 1 2").at(39999999, 0) == 2);
    CHECK(to_host(dense_from(real_banner + "2 2 3\n2 1 1.5\n1 2 2\n2 1 1")) == doubles{0, 2, 2.5, 0});
    CHECK(std::signbit(dense_from(real_banner + "1 1 1\n1 1 -0").at(0, 0)));
    CHECK(dense_from<bool>(banner("coordinate pattern general") + "1 1 2\n1 1\n1 1").at(0, 0));
}

TEST_CASE("a size past the limit is read when it is trusted") {
    const std::string file = real_banner + "33554433 1 0";
    CHECK_REFUSED(format_error, "pass weft::declared_size::trusted", sparse_from<double, int64_t>(file));
    CHECK(sparse_from<double, int64_t>(file, weft::declared_size::trusted).rows() == 33554433);
    std::istringstream vast(real_banner + "4294967296 4294967296 1\n2 1 1");
    CHECK_REFUSED(format_error, "line 2: 4294967296 by 4294967296 elements are too many to count",
                  weft::read_dense_matrix_market<double, B>(vast, weft::declared_size::trusted));
    for (const char* entries : {"0", "1\n1 1 1", "2\n2 1 1\n1 1 1"}) {
        CHECK_THROWS_AS((sparse_from<double, int64_t>(real_banner + "9223372036854775807 1 " + entries,
                                                      weft::declared_size::trusted)),
                        weft::memory_error);
    }
    CHECK_REFUSED(weft::memory_error, "the offsets of 9223372036854775807 rows",
                  (sparse_from<double, int64_t>(real_banner + "9223372036854775807 1 1\n1 1 1",
                                                weft::declared_size::trusted)));
}
