// Files made byte by byte. exchange.cpp has those that NumPy makes.

#include <weft/io.hpp>

#include <sys/stat.h>

#include <thread>

#include "support/backend.hpp"
#include "support/scratch_folder.hpp"

using weft::format_error;

namespace {

std::string npy_with(const std::string& dictionary, const std::string& data) {
    return std::string("\x93NUMPY\1") + '\0' + static_cast<char>(dictionary.size()) + '\0' + dictionary +
           data;
}

std::string npy_of(const std::string& type, const std::string& shape, const std::string& data = "") {
    return npy_with("{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + ", }\n", data);
}

template <class T = int>
std::vector<T> loaded(const std::string& file) {
    const scratch_folder folder;
    return to_host(weft::load_npy<T, 1, B>(folder.put("a.npy", file)));
}

}  // namespace

TEST_CASE("a .npy header is any spelling of its dictionary") {
    CHECK(loaded(npy_with(R"( {"shape":(2L,),"fortran_order":True,"descr":"u1"})", "\1\2")) == ints{1, 2});
}

TEST_CASE(".npy elements convert upwards, where they fit") {
    CHECK(loaded(npy_of(">i2", "(2,)", "\1\2\xFF\xFE")) == ints{258, -2});
    CHECK(loaded<float>(npy_of("<u2", "(1,)", "\xFF\xFF")) == floats{65535});
    CHECK(loaded(npy_of("|b1", "(1,)", "\7")) == ints{1});
    CHECK(loaded<weft::bfloat16>(npy_of("<f2", "(1,)", "\xFF\x7B")).at(0) == 65536);
    CHECK_REFUSED(format_error, "the value 65535 does not fit float16",
                  loaded<weft::float16>(npy_of("<u2", "(1,)", "\xFF\xFF")));
    CHECK(loaded<bool>(npy_of("|b1", "(1,)", "\7")) == std::vector<bool>{true});
    CHECK_REFUSED(format_error, "the value 4294967295 does not fit int32",
                  loaded(npy_of("<u4", "(1,)", "\xFF\xFF\xFF\xFF")));
    CHECK_REFUSED(format_error, "the value -1 does not fit uint8",
                  loaded<std::uint8_t>(npy_of("|i1", "(1,)", "\xFF")));
    CHECK_REFUSED(format_error, "does not fit float",
                  loaded<float>(npy_of("<f8", "(1,)", std::string(8, '\x7E'))));
    CHECK_REFUSED(format_error, "'<f8' elements cannot be read as int32", loaded(npy_of("<f8", "(0,)")));
    CHECK_REFUSED(format_error, "'<c8' elements cannot be read as float",
                  loaded<float>(npy_of("<c8", "(0,)")));
}

TEST_CASE("a .npy file may come through a pipe") {
    const scratch_folder folder;
    REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
    const auto through_pipe = [&](const std::string& file) {
        const std::jthread writer([&] { folder.put("pipe", file); });
        return to_host(weft::load_npy<int, 1, B>(folder / "pipe"));
    };
    std::string bytes;
    for (int i = 0; i < 300'000; ++i) bytes += static_cast<char>(i % 101);
    CHECK((through_pipe(npy_of("|u1", "(300000,)", bytes)) ==
           reference::tabulate<int>(300'000, [](int64_t i) { return i % 101; })));
    CHECK_REFUSED(format_error, "ends after 300000 of its 1000000000000",
                  through_pipe(npy_of("|u1", "(1000000000000,)", bytes)));
}

TEST_CASE("a broken .npy file is a format_error with its cause") {
    CHECK_REFUSED(format_error, "a.npy: the file is empty", loaded(""));
    CHECK_REFUSED(format_error, "is not a .npy file", loaded("1,2,3\n"));
    CHECK_REFUSED(format_error, "see load_npz", loaded("PK\3\4"));
    CHECK_REFUSED(format_error, "version is 4.1", loaded("\x93NUMPY\4\1"));
    CHECK_REFUSED(format_error, "the limit is 65535",
                  loaded(std::string("\x93NUMPY\2") + '\0' + "\xFF\xFF\xFF\xFF"));
    CHECK_REFUSED(format_error, "has no 'fortran_order'",
                  loaded(npy_with("{'descr': 'u1', 'shape': (0,)}", "")));
    CHECK_REFUSED(format_error, "the extra key 'x'", loaded(npy_with("{'x': 1}", "")));
    CHECK_REFUSED(format_error, "it holds records", loaded(npy_with("{'descr': [('a', '<f8')]}", "")));
    CHECK_REFUSED(format_error, "its elements are '|O'", loaded(npy_of("|O", "(1,)")));
    CHECK_REFUSED(format_error, "in place of an extent", loaded(npy_of("|u1", "(-1,)")));
    CHECK_REFUSED(format_error, "its shape (2, 0) has rank 2, not 1", loaded(npy_of("|u1", "(2, 0)")));
    CHECK_REFUSED(format_error, "is too large", loaded(npy_of("|u1", "(4294967296, 4294967296)")));
    CHECK_REFUSED(format_error, "ends after 2 of its 1000000000000",
                  loaded(npy_of("|u1", "(1000000000000,)", "ab")));
    CHECK_REFUSED(format_error, "there is more after its 1 elements", loaded(npy_of("|u1", "(1,)", "ab")));

    const std::string whole = npy_of("<i2", "(2,)", "abcd");
    for (std::size_t size = 0; size < whole.size(); ++size)
        CHECK_THROWS_AS(loaded(whole.substr(0, size)), format_error);
}
