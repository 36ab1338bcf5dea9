// Reads what exchange.py wrote with NumPy and SciPy, and writes what it goes on to check.

#include <weft/io.hpp>

#include "support/backend.hpp"

using weft::format_error;

namespace {

const std::filesystem::path from_python = std::filesystem::path(WEFT_EXCHANGE) / "python";
const std::filesystem::path for_python = std::filesystem::path(WEFT_EXCHANGE) / "weft";

const doubles shared_matrix{1.5, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, -3, 0.1, 0, 0, 4, 5, 0, 0, 0, 0, 6};

template <class T>
T block_element(int i) {
    if constexpr (std::is_same_v<T, bool>) {
        return i % 3 == 0;
    } else if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(5 * i - (std::is_signed_v<T> ? 60 : 0));
    } else if constexpr (std::is_convertible_v<T, float>) {
        return static_cast<T>(i - 12) / 4;
    } else {
        return {block_element<typename T::value_type>(i), static_cast<T::value_type>(i)};
    }
}

template <class T, class Stored>
T as_element(Stored value) {
    if constexpr (std::is_convertible_v<Stored, float> && !std::is_convertible_v<T, float>) {
        return static_cast<double>(value);
    } else {
        return value;
    }
}

/// Reads a file of `Stored` elements as T.
template <class T, class Stored = T>
weft::array<T, 3, B> check_block(const std::string& name) {
    INFO(name);
    auto found = weft::load_npy<T, 3, B>(from_python / (name + ".npy"));
    std::vector<T> expected(24);
    for (int i = 0; i < 24; ++i)
        expected[static_cast<std::size_t>(i)] = as_element<T>(block_element<Stored>(i));
    CHECK(found.shape() == weft::extents<3>{2, 3, 4});
    CHECK(to_host(found) == expected);
    return found;
}

template <class T>
void exchange_block(const std::string& code) {
    for (const char* layout : {"-little-C", "-little-F", "-big-C", "-big-F"}) {
        weft::save_npy(for_python / (code + ".npy"), check_block<T>(code + layout));
        check_block<std::complex<double>, T>(code + layout);
    }
}

}  // namespace

TEST_CASE("NumPy's files of each type, order and byte order") {
    exchange_block<bool>("b1");
    exchange_block<std::int8_t>("i1");
    exchange_block<std::int16_t>("i2");
    exchange_block<std::int32_t>("i4");
    exchange_block<std::int64_t>("i8");
    exchange_block<std::uint8_t>("u1");
    exchange_block<std::uint16_t>("u2");
    exchange_block<std::uint32_t>("u4");
    exchange_block<std::uint64_t>("u8");
    exchange_block<weft::float16>("f2");
    exchange_block<float>("f4");
    exchange_block<double>("f8");
    exchange_block<std::complex<float>>("c8");
    exchange_block<std::complex<double>>("c16");
    check_block<float>("f2-big-F");
    check_block<double>("version2");
    check_block<double>("version3");
    CHECK((to_host(weft::load_npy<float, 1, B>(from_python / "halves.npy")) ==
           to_host(weft::load_npy<float, 1, B>(from_python / "halves-as-floats.npy"))));

    const auto scalar = weft::load_npy<double, 0, B>(from_python / "scalar.npy");
    CHECK(item(scalar) == 2.5);
    weft::save_npy(for_python / "scalar.npy", scalar);
}

TEST_CASE("SciPy's Matrix Market files") {
    const auto dense = weft::read_dense_matrix_market<double, B>(from_python / "array.mtx");
    const auto sparse = weft::read_matrix_market<double, B>(from_python / "coordinate.mtx");
    CHECK(to_host(dense) == shared_matrix);
    CHECK(to_host(to_dense(sparse)) == shared_matrix);
    weft::write_matrix_market(for_python / "array.mtx", dense);
    weft::write_matrix_market(for_python / "coordinate.mtx", sparse);
}

#if defined(WEFT_WITH_ZLIB)

namespace {

weft::csr<double, B> python_npz(const std::string& name) {
    return weft::load_npz<double, B>(from_python / (name + ".npz"));
}

}  // namespace

TEST_CASE("a gzipped file of several members, padded with zeros") {
    const auto a = weft::read_matrix_market<double, B>(from_python / "members.mtx.gz");
    CHECK(to_host(to_dense(a)) == shared_matrix);
    weft::write_matrix_market(for_python / "coordinate.mtx.gz", a);
}

TEST_CASE("SciPy's .npz files of each format") {
    for (const std::string name : {"csr", "csc", "coo", "bsr", "dia"}) {
        INFO(name);
        CHECK(python_npz(name).nnz() == (name == "bsr" ? 24 : 7));
        CHECK(to_host(to_dense(python_npz(name))) == shared_matrix);
        CHECK(to_host(to_dense(python_npz(name + "-stored"))) == shared_matrix);
    }
    CHECK(to_host(to_dense(python_npz("coords"))) == shared_matrix);
    CHECK(to_host(python_npz("unsorted").values()) == doubles{2, 5});
    CHECK(to_host(python_npz("far-diagonals").indices()) == ints{5});

    const auto a = python_npz("csr");
    weft::save_npz(for_python / "csr.npz", a);
    weft::save_npz(for_python / "csc.npz", weft::csc<double, B>(a));
    weft::save_npz(for_python / "coo.npz", weft::coo<double, B>(a));
    weft::save_npz(for_python / "transposed.npz", transpose(a));
    weft::save_npz(for_python / "empty.npz", weft::csr<double, B>());
}

TEST_CASE("a .npz file whose arrays are no matrix is a format_error with its cause") {
    CHECK_REFUSED(format_error, "'indices' has 6, outside [0, 6)", python_npz("bad-index"));
    CHECK_REFUSED(format_error, "'indptr' does not rise from 0 to the 7 values", python_npz("bad-offsets"));
    CHECK_REFUSED(format_error, "'indices' has 6 ids for 7 values", python_npz("bad-length"));
    CHECK_REFUSED(format_error, "blocks of 3 by 3 do not tile 4 by 6", python_npz("bad-blocks"));
    CHECK_REFUSED(format_error, "the format is 'lil'", python_npz("bad-format"));
    CHECK_REFUSED(format_error, "the shape (6,) is not that of a matrix", python_npz("bad-shape"));
    CHECK_REFUSED(format_error, "2000000000 rows are too many", python_npz("tall"));
    CHECK_REFUSED(format_error, "dense.npz: it has no array 'format'", python_npz("dense"));
    CHECK_REFUSED(format_error, "the sum of the 2 entries at (1, 2) does not fit int8",
                  weft::load_npz<std::int8_t, B>(from_python / "overflow.npz"));
    CHECK(to_host(python_npz("overflow").values()) == doubles{1, 200});
}

TEST_CASE("the members of NumPy's archives are read one by one") {
    using names = std::vector<std::string>;
    const weft::npz_file file(from_python / GENERATE("arrays.npz", "arrays-deflated.npz"));
    CHECK(file.names() ==
          names{"block", "columns", "scalar", "empty", "words", "objects", "records", "notes.txt", "packed"});
    CHECK((file.contains("words") && !file.contains("word")));
    CHECK_REFUSED(format_error, "array 'words': its elements are '<U2'", file.load<double, 1, B>("words"));
    CHECK_REFUSED(format_error, "array 'objects': its elements are '|O'", file.load<double, 1, B>("objects"));
    CHECK_REFUSED(format_error, "it holds records", file.load<double, 1, B>("records"));
    CHECK_REFUSED(format_error, "is not a .npy file", file.load<double, 1, B>("notes.txt"));
    CHECK_REFUSED(format_error, "it is compressed with bzip2", file.load<double, 1, B>("packed"));
    CHECK_REFUSED(format_error, "no array 'x'; it has 'block', 'columns'", file.load<double, 1, B>("x"));
    CHECK_REFUSED(format_error, "has rank 3, not 1", file.load<double, 1, B>("block"));

    CHECK(to_host(file.load<double, 3, B>("block")) == to_host(check_block<double>("f8-little-C")));
    CHECK(to_host(file.load<std::int16_t, 3, B>("columns")) ==
          to_host(check_block<std::int16_t>("i2-little-C")));
    CHECK(item(file.load<double, 0, B>("scalar")) == -7);
    CHECK(file.load<double, 3, B>("block.npy").size() == 24);
    CHECK(file.load<double, 2, B>("empty").shape() == weft::extents<2>{0, 3});
    CHECK(weft::npz_file(from_python / "nothing.npz").names().empty());
}

TEST_CASE("named arrays are written for numpy.load") {
    const auto block = check_block<double>("f8-little-C");
    const std::vector members{named("block", block), named("turned", transpose(block)),
                              named("gr\xC3\xB6\xC3\x9F"
                                    "e",
                                    vec<bool>{true, false}),
                              named("scalar", weft::scalar<int, B>(-7)), named("empty", mat<float>(0, 3))};
    weft::savez(for_python / "arrays.npz", members);
    weft::savez_compressed(for_python / "arrays-deflated.npz", members);
    weft::savez(for_python / "nothing.npz");

    const auto path = for_python / "pair.npz";
    weft::savez_compressed(path, named("x", block));
    weft::savez(path, named("x", block), named("y", -block));
    CHECK_REFUSED(format_error, "pair.npz: two arrays are named 'z'",
                  weft::savez(path, named("z", block), named("z", block)));
    for (const char* name : {"\xE9", "\xC0\x80", "\xED\xA0\x80"})
        CHECK_REFUSED(format_error, "is not UTF-8", weft::savez(path, named(name, block)));
    CHECK_THROWS_AS(weft::savez(path, named("z", block), named("bad", vec<float>(1)(vec<int>{1}))),
                    weft::index_error);
    const weft::npz_file file(path);
    CHECK(file.names() == std::vector<std::string>{"x", "y"});
    CHECK(to_host(file.load<double, 3, B>("y")) == to_host(-block));
}

#endif
