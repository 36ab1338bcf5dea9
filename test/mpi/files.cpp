#include <sys/resource.h>
#include <sys/stat.h>

#include <complex>
#include <csignal>
#include <thread>

#include "mpi/file_support.hpp"

TEST_CASE("a distributed Matrix Market file reads alike wherever its cuts fall") {
    const common_folder folder;
    const std::string start =
        "\xEF\xBB\xBF%%MatrixMarket matrix coordinate real general\r\n% note\r\n\r\n4 3 5\r\n";
    const std::string good = "4 1 1.5\r\n\r\n% 1 1 1\r\n 1\t2 -2e3 \r\n4 1 .25\n\n\n2 3 7 % why\r\n3 3 -0";
    const std::string bad =
        "4 1 1.5\r\n\r\n% c\r\n1 2 3\r\n\xEF\xBB\xBF"
        "2 2 2\n5 1 1\n1 1 x\n";
    // A comment at either end moves each cut over all of the entries.
    for (std::size_t length = 0; length < 2 * good.size(); ++length) {
        const std::string comment = "%" + std::string(length / 2 * 2, '-');
        const auto padded = [&](const std::string& body) {
            std::string content = start + (length % 2 == 0 ? comment : body);
            content += '\n';
            content += length % 2 == 0 ? body : comment;
            return folder.put("A.mtx", content);
        };
        CHECK(check_market_file(padded(good)).empty());
        CHECK_CONTAINS(check_market_file(padded(bad)),
                       length % 2 == 0 ? "line 10: the row" : "line 9: the row");
    }
    check_market_text(folder, start + good);
}

TEST_CASE("distributed Matrix Market files of every kind") {
    using complex = std::complex<double>;
    const common_folder folder;
    for (const unsigned size : {2U, 3U, 11U}) {
        check_market_text(folder,
                          market_start("coordinate real general") + jumbled_entries(size, 200, false));
        for (const std::string symmetry : {"symmetric", "skew-symmetric"})
            check_market_text(folder,
                              market_start("coordinate real " + symmetry) + jumbled_entries(size, 90, true));
        check_market_text<complex>(
            folder, market_start("coordinate complex hermitian") + jumbled_entries(size, 90, true, " 2"));
    }
    for (const char* rest : {
             "coordinate pattern symmetric\n5 5 3\n1 5\n3 3\n4 2\n",
             "coordinate integer symmetric\n5 5 5\n1 5 7\n2 1 3\n3 3 1\n5 1 7\n1 2 3\n",  // both sides
             "coordinate real general\n5 5 4\n5 5 inf\n1 1 1\n1 1 1e-16\n1 1 1e-16\n",  // the inf widens all
                                                                                        // sums
             "coordinate real general\n1 9 1\n1 9 2",
             "coordinate real general\n7 2 0",
             "coordinate real general\n0 0 0\n",
             "array real general\n0 4\n",
             "array real general\n4 0\n",
         })
        check_market_text(folder, std::string("%%MatrixMarket matrix ") + rest);

    for (const int rows : {1, 2, 7}) {
        const auto array_of = [&](const std::string& kind, int cols, int count,
                                  const std::string& imaginary) {
            std::string content =
                market_start("array " + kind) + std::to_string(rows) + " " + std::to_string(cols);
            for (int i = 0; i != count; ++i) content += "\n" + std::to_string(i + 1) + imaginary;
            return content;
        };
        for (const int cols : {1, 3, 12})
            check_market_text(folder, array_of("integer general", cols, rows * cols, ""));
        const int triangle = rows * (rows + 1) / 2;
        check_market_text(folder, array_of("real symmetric", rows, triangle, ""));
        check_market_text(folder, array_of("real skew-symmetric", rows, triangle - rows, ""));
        check_market_text<complex>(folder, array_of("complex hermitian", rows, triangle, " 1e-9"));
        check_market_text<complex>(folder, array_of("complex hermitian", rows, triangle, " 1"), "at (1, 1)");
    }
}

TEST_CASE("a distributed Matrix Market file of many batches") {
    const common_folder folder;
    const std::string entries = market_start("coordinate real symmetric") + jumbled_entries(40, 14000, true);
    check_market_text(folder, entries);
    check_market_text(folder, entries + "1 1 1\n", "line 14003: there are more entries");
    check_market_text(folder, entries.substr(0, entries.rfind('\n', entries.size() - 2)), "after 13999 of");
    std::string values = market_start("array real symmetric") + "150 150\n";
    for (int i = 0; i != 150 * 151 / 2; ++i) values += std::to_string(i) + "\n";
    check_market_text(folder, values);
}

TEST_CASE("a bad Matrix Market file is one process's error on all") {
    const common_folder folder;
    const std::string general = market_start("coordinate real general");
    const std::string symmetric = market_start("coordinate real symmetric");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "is empty"},
        {"1 1 1\n1 1 1\n", "not with %%MatrixMarket"},
        {general, "before its size line"},
        {market_start("coordinate complex general") + "1 1 0\n", "cannot be read as"},
        {general + "2000000000 2 0\n", "too many for a file"},
        {general + "3 3 2\n1 1 1\n2 2 2\n\n3 3 3\n1 2 x\n1 3 1\n", "line 6: there are more"},
        {general + "3 3 4\n1 1 1\n2 2 2\n3 3 3\n\n%\n", "line 7: the file ends after 3"},
        {general + "3 3 4\n1 1 1\n2 2 2\n3 3 3\n3 4 1", "line 6: the column 4"},
        {general + "3 3 4\n3 3 1e308\n2 2 1e308\n3 3 1e308\n2 2 1e308\n", "at (2, 2) does not fit"},
        {general + "3 3 2\n1 1 1\n%" + std::string(std::size_t{8} << 20, '-') + "\n2 2 2\n",
         "line 4: the line is longer"},
        {symmetric + "6 6 3\n6 5 1\n1 2 1\n2 1 1\n", "but (6, 5) without"},
        {symmetric + "6 6 5\n6 5 1\n5 6 2\n4 3 1\n3 4 1\n1 2 1\n", "(3, 4) and (4, 3), but (1, 2) without"},
        {symmetric + "6 6 4\n6 5 1\n5 6 2\n1 2 1\n2 1 1\n", "(6, 5), with values that do not agree"},
    };
    for (const auto& [content, cause] : cases) check_market_text(folder, content, cause);
    CHECK_CONTAINS(check_market_file(folder / "missing.mtx"), "No such file");
    CHECK_CONTAINS(check_market_file(folder / ""), "directory");
#if defined(WEFT_WITH_ZLIB)
    const std::string packed = content_of(folder.put("A.mtx.gz", general + jumbled_entries(40, 9000, false)));
    CHECK_CONTAINS(check_market_file(folder.put("cut", packed.substr(0, packed.size() - 9))), "ends early");
#endif
}

TEST_CASE("a file that only one process fails on is an error on all") {
    const common_folder folder;
    const std::string start = market_start("coordinate real general");
    for (const std::string& name : with_endings("A.mtx")) {
        const std::filesystem::path good = folder.put(name, start + "3 3 1\n1 1 1\n");
        const auto with_last = [&](const std::filesystem::path& other) {
            return result_or_refusal([&] {
                return std::to_string(
                    weft::read_matrix_market<double, D>(is_last_process() ? other : good).nnz());
            });
        };
        CHECK_CONTAINS(with_last(folder / "missing"), "missing: No such file");
        if (weft::process_count() > 1) {
            CHECK_CONTAINS(with_last(folder.put("other" + name, start + "3 4 1\n1 1 1\n")),
                           "different files");
            CHECK_CONTAINS(with_last(folder.put("other" + name, start + "3 3 1\n1 1 1.5\n")),
                           "different files");
        }
        CHECK(with_last(good) == "read 1");
    }
    const std::filesystem::path good =
        folder.put("x.npy", npy_file_of("<f8", false, "(1, 1, 1)", small_bytes(8)));
    CHECK_REFUSED(weft::format_error, "missing: No such file",
                  weft::load_npy<double, 3, D>(is_last_process() ? folder / "missing" : good));
}

TEST_CASE("the first process reads a pipe for all") {
    const common_folder folder;
    const auto through_pipe = [&](const std::string& content,
                                  const std::function<doubles(const std::filesystem::path&)>& read) {
        std::jthread feeder;
        if (is_first_process()) {
            static_cast<void>(::mkfifo((folder / "pipe").c_str(), 0600));
            feeder = std::jthread([&] { std::ofstream(folder / "pipe", std::ios::binary) << content; });
        }
        return read(folder / "pipe");
    };
    CHECK(through_pipe(market_start("array real general") + "3 2\n1\n2\n3\n4\n5\n6\n",
                       [](const std::filesystem::path& path) {
                           return to_host(weft::read_dense_matrix_market<double, D>(path));
                       }) == doubles{1, 4, 2, 5, 3, 6});
    const auto load = [](const std::filesystem::path& path) {
        return to_host(weft::load_npy<double, 3, D>(path));
    };
    CHECK(through_pipe(npy_file_of("|u1", true, "(3, 1, 2)", "\1\2\3\4\5\6"), load) ==
          doubles{1, 4, 2, 5, 3, 6});
    CHECK_REFUSED(weft::format_error, "ends after 3 of",
                  through_pipe(npy_file_of("|u1", false, "(99999999999999, 1, 2)", "\1\2\3"), load));
}

TEST_CASE("distributed .npy files of every type and order") {
    const common_folder folder;
    for (const bool is_fortran : {false, true}) {
        for (const std::string type :
             {"|b1", "|i1", ">i2", "<i4", ">i8", "|u1", "<u2", ">u4", "<u8", ">f2", ">f4", "<f8"}) {
            const std::string data = small_bytes(std::size_t{7} * 2 * 3 * std::stoul(type.substr(2)));
            check_npy_bytes<double, 3>(folder, npy_file_of(type, is_fortran, "(7, 2, 3)", data));
        }
        check_npy_bytes<std::complex<double>, 2>(folder,
                                                 npy_file_of(">c8", is_fortran, "(6, 2)", small_bytes(96)));
        const std::vector<std::pair<std::string, std::size_t>> shapes{{"(1, 4, 5)", 20},
                                                                      {"(2, 1, 9)", 18},
                                                                      {"(1, 1, 6)", 6},
                                                                      {"(9, 1, 1)", 9},
                                                                      {"(0, 2, 2)", 0},
                                                                      {"(4, 0, 2)", 0},
                                                                      {"(101, 31, 45)", 101 * 31 * 45}};
        for (const auto& [shape, count] : shapes)
            check_npy_bytes<double, 3>(folder, npy_file_of("|u1", is_fortran, shape, small_bytes(count)));
    }
    check_npy_bytes<double, 0>(folder, npy_file_of(">i4", false, "()", small_bytes(4)));
}

TEST_CASE("a bad .npy file is one process's error on all") {
    const common_folder folder;
    for (const bool is_fortran : {false, true}) {
        const auto file_of = [&](const std::string& data) {
            return npy_file_of("|i1", is_fortran, "(5, 2)", data);
        };
        check_npy_bytes<std::uint64_t, 2>(folder, file_of("\1\1\1\1\xFE\xFD\1\1\1\xFC"),
                                          "the value -2 does not fit");
        check_npy_bytes<std::uint64_t, 2>(folder, file_of(small_bytes(7)), "ends after 7 of its 10");
        check_npy_bytes<std::uint64_t, 2>(folder, file_of(small_bytes(11)), "more after its 10");
        check_npy_bytes<double, 3>(folder, file_of(small_bytes(10)), "has rank 2");
    }
    check_npy_bytes<double, 3>(folder, npy_file_of("<f8", false, "(0, 1, 1)", "x"), "more after its 0");
    check_npy_bytes<double, 3>(folder, npy_file_of("<f8", false, "(99999999999999, 1, 9)", small_bytes(20)),
                               "ends after 2 of");
    check_npy_bytes<double, 0>(folder, npy_file_of("<f8", false, "()", "x"), "ends after 0");
    check_npy_bytes<double, 3>(folder, "", "is empty");
}

TEST_CASE("distributed dense arrays are written as one process writes them") {
    const common_folder folder;
    for (const auto& [rows, cols] : {std::pair{0, 3}, {3, 0}, {1, 7}, {2, 2}, {9, 1}, {13, 5}}) {
        const doubles values = sevenths(int64_t{rows} * cols);
        const mat<double> whole(rows, cols, values);
        const divided_mat<double> even(rows, cols, values);
        check_dense_writers(folder, even, whole);
        check_dense_writers(folder, transpose(even), transpose(whole));
        check_dense_writers(folder, from_local(whole(uneven_block(rows), weft::all)), whole);
    }
    const divided_mat<double> M(4, 2, doubles{1, 2, 3, 4, 5, 6, 7, 8});
    check_dense_writers(folder, M(slice(1, 4), 1), vec<double>{4, 6, 8});
    check_dense_writers(folder, weft::sum<0>(M), vec<double>{16, 20});

    // Only the last process has a value that needs the unsigned field.
    const std::vector<std::uint64_t> counts{1, 2, 3, 4, ~std::uint64_t{0}};
    check_dense_writers(folder, divided_mat<std::uint64_t>(5, 1, counts), mat<std::uint64_t>(5, 1, counts));

    // Each part takes several messages.
    const doubles many = sevenths(140000 * int64_t{weft::process_count()});
    weft::save_npy(folder / "many.npy", divided_vec<double>(many));
    const bool is_same = to_host(weft::load_npy<double, 1, B>(folder / "many.npy")) == many;
    CHECK(is_same);
}

TEST_CASE("distributed sparse matrices are written as one process writes them") {
    const common_folder folder;
    for (const std::string& entries : {jumbled_entries(2, 3, false), jumbled_entries(30, 200, false),
                                       std::string("9 4 1\n9 2 5\n"), std::string("0 3 0\n")}) {
        const std::filesystem::path source =
            folder.put("A.mtx", market_start("coordinate real general") + entries);
        const auto A = weft::read_matrix_market<double, D>(source);
        const auto whole = weft::read_matrix_market<double, B>(source);
        check_same_bytes(
            folder, [&](const std::filesystem::path& path) { weft::write_matrix_market(path, A); },
            [&](const std::filesystem::path& path) { weft::write_matrix_market(path, whole); });
        check_same_bytes(
            folder, [&](const std::filesystem::path& path) { weft::write_matrix_market(path, transpose(A)); },
            [&](const std::filesystem::path& path) { weft::write_matrix_market(path, transpose(whole)); });
    }
}

TEST_CASE("a distributed write that fails leaves the old file") {
    const common_folder folder;
    const std::filesystem::path path = folder.put("old", "as it was");
    const divided_vec<double> x(sevenths(1000));
    CHECK_REFUSED(weft::format_error, "No such file", weft::save_npy(folder / "missing/x.npy", x));

    // The disk fills in each process's part in turn.
    rlimit usual{};
    ::getrlimit(RLIMIT_FSIZE, &usual);
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    for (rlim_t bytes = 500; bytes <= 8000; bytes += 1500) {
        const rlimit small{bytes, usual.rlim_max};
        const std::string refusal = result_or_refusal([&] {
            ::setrlimit(RLIMIT_FSIZE, &small);
            weft::save_npy(path, x);
            return "";
        });
        ::setrlimit(RLIMIT_FSIZE, &usual);
        CHECK_CONTAINS(refusal, "too large");
    }
    static_cast<void>(std::signal(SIGXFSZ, handler));

    // Each process in turn fails after it has given some of its part.
    for (int failing = 0; failing != weft::process_count(); ++failing) {
        const auto part = [&](const weft::detail::byte_sink& sink) {
            sink("new");
            if (weft::process_rank() == failing) throw weft::memory_error("no room");
        };
        CHECK_REFUSED(weft::memory_error, "no room", weft::detail::mpi::one_writer::save(path, "save", part));
    }
    CHECK(content_of(path) == "as it was");
    CHECK(folder.file_count() == 1);
}
