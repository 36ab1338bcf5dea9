#include "market_text.hpp"
#include "support/scratch_folder.hpp"

namespace {

weft::csr<double, B> small_sample() { return {3, 4, {0, 2, 2, 3}, {0, 3, 1}, {1.5, 0, -2}}; }

/// A damaged copy must be refused or read right, whichever byte is wrong or last.
template <class Load>
void check_all_damage(const std::string& whole, const Load& load) {
    const scratch_folder folder;
    const std::string expected = market_text(small_sample());
    CHECK(market_text(load(folder.put("whole", whole))) == expected);
    for (std::size_t at = 0; at < whole.size(); ++at) {
        INFO("byte " << at);
        CHECK_THROWS_AS(load(folder.put("cut", whole.substr(0, at))), format_error);
        std::string changed = whole;
        changed[at] = static_cast<char>(~changed[at]);
        std::string found = expected;
        message_of<format_error>([&] { found = market_text(load(folder.put("changed", changed))); });
        CHECK(found == expected);
    }
}

}  // namespace

TEST_CASE("gzip is written for the name, and read by the content") {
    const scratch_folder folder;
    const vec<double> x(
        reference::tabulate<double>(100000, [](int64_t i) { return 1 / static_cast<double>(i + 1); }));
    weft::write_matrix_market(folder / "x.mtx.gz", x);
    const std::string packed = content_of(folder / "x.mtx.gz");
    CHECK(packed.size() < market_text(x).size() / 2);
    CHECK((to_host(dense_from(packed)) == to_host(x)));

    weft::save_npy(folder / "x.npy.gz", x);
    CHECK(content_of(folder / "x.npy.gz").starts_with("\x1F\x8B"));
    CHECK((to_host(weft::load_npy<double, 1, B>(folder / "x.npy.gz")) == to_host(x)));
}

TEST_CASE("every reader names the program that must unpack a file") {
    using namespace std::string_literals;
    const scratch_folder folder;
    for (const auto& [start, name] : {std::pair{"BZh91AY&SY"s, "bzip2"},
                                      {"\xFD\x37zXZ\0\0\4"s, "xz"},
                                      {"\x5D\0\0\x80\0"s, "lzma"},
                                      {"\x28\xB5\x2F\xFD\x24"s, "zstd"},
                                      {"\x04\x22\x4D\x18\x64"s, "lz4"},
                                      {"7z\xBC\xAF\x27\x1C"s, "7z"},
                                      {std::string(257, 'a') + "ustar", "tar"}}) {
        const auto path = folder.put("a", start + "\n\1\2");
        const std::string cause =
            (start.size() > 257 || start[0] == '7' ? "it is a "s : "it is compressed with "s) + name;
        CHECK_REFUSED(format_error, cause, weft::read_matrix_market<double, B>(path));
        CHECK_REFUSED(format_error, cause, weft::read_dense_matrix_market<double, B>(path));
        CHECK_REFUSED(format_error, cause, weft::load_npy<double, 1, B>(path));
        CHECK_REFUSED(format_error, cause, weft::load_npz<double, B>(path));
        CHECK_REFUSED(format_error, cause, weft::npz_file(path));
    }
    weft::save_npy(folder / "x.npy", vec<double>{1});
    CHECK_REFUSED(format_error, "it is a .npy file; see load_npy", weft::npz_file(folder / "x.npy"));
    weft::save_npy(folder / "x.gz", vec<double>{1});
    CHECK_REFUSED(format_error, "it is compressed with gzip", weft::npz_file(folder / "x.gz"));
}

TEST_CASE("damage to a gzipped file is found") {
    const scratch_folder folder;
    weft::write_matrix_market(folder / "a.gz", small_sample());
    const std::string whole = content_of(folder / "a.gz");
    CHECK_REFUSED(format_error, "the compressed data ends early",
                  sparse_from(whole.substr(0, whole.size() - 1)));
    CHECK_REFUSED(format_error, "the compressed data is damaged", sparse_from(whole + "more"));
    check_all_damage(whole, [](const auto& path) { return weft::read_matrix_market<double, B>(path); });
}

TEST_CASE("damage to a .npz file is found") {
    const scratch_folder folder;
    weft::save_npz(folder / "a.npz", small_sample());
    check_all_damage(content_of(folder / "a.npz"),
                     [](const auto& path) { return weft::load_npz<double, B>(path); });
    CHECK_REFUSED(format_error, "it is not a zip archive",
                  weft::load_npz<double, B>(folder.put("b", banner())));
    CHECK_REFUSED(format_error, "array 'data': its '<f8' elements cannot be read as int32",
                  weft::load_npz<int, B>(folder / "a.npz"));
    CHECK_REFUSED(format_error, "not from a pipe or a folder", weft::load_npz<double, B>(folder / ""));
}
