#include <weft/io.hpp>

#include "support/backend.hpp"
#include "support/scratch_folder.hpp"

TEST_CASE("a strided view and an expression go to a file and come back") {
    const scratch_folder folder;
    const mat<float> m{{1, 2, 3}, {4, 5, 0.1F}};
    weft::save_npy(folder / "m.npy", transpose(m));
    CHECK(to_host(weft::load_npy<float, 2, B>(folder / "m.npy")) == floats{1, 4, 2, 5, 3, 0.1F});
    weft::write_matrix_market(folder / "m.mtx", m + m);
    CHECK(to_host(weft::read_dense_matrix_market<float, B>(folder / "m.mtx")) ==
          floats{2, 4, 6, 8, 10, 0.2F});
}

TEST_CASE("a sparse matrix goes to a file and comes back") {
    const scratch_folder folder;
    const weft::csc<float, B> a(3, 2, {0, 1, 3}, {2, 0, 2}, {0.1F, 0, -7});
    const auto check_same = [](const weft::csr<float, B>& found) {
        CHECK(found.cols() == 2);
        CHECK(to_host(found.offsets()) == ints{0, 1, 1, 3});
        CHECK(to_host(found.indices()) == ints{1, 0, 1});
        CHECK(to_host(found.values()) == floats{0, 0.1F, -7});
    };
    weft::write_matrix_market(folder / "a.mtx", a);
    check_same(weft::read_matrix_market<float, B>(folder / "a.mtx"));
    CHECK(to_host(weft::read_dense_matrix_market<float, B>(folder / "a.mtx")) ==
          floats{0, 0, 0, 0, 0.1F, -7});
#if defined(WEFT_WITH_ZLIB)
    weft::save_npz(folder / "a.npz", a);
    check_same(weft::load_npz<float, B>(folder / "a.npz"));
    CHECK(to_host(weft::npz_file(folder / "a.npz").load<float, 1, B>("data")) == floats{0.1F, 0, -7});
#endif
}

TEST_CASE("a .npy file of many pieces is read in either order, converted, and written") {
    using sizes = weft::extents<3>;
    const sizes shape = GENERATE(sizes{7, 301, 300}, sizes{300'001, 1, 3}, sizes{2, 1, 300'001});
    const bool by_columns = GENERATE(false, true);
    const int64_t count = shape[0] * shape[1] * shape[2];
    std::string bytes =
        "{'descr': '>i4', 'fortran_order': " + std::string(by_columns ? "True" : "False") + ", 'shape': (";
    for (const int64_t extent : shape) bytes += std::to_string(extent) + ",";
    bytes += ")}";
    bytes = std::string("\x93NUMPY\1") + '\0' + static_cast<char>(bytes.size()) + '\0' + bytes;
    for (int64_t i = 0; i < count; ++i) {
        const int64_t row_major =
            (i % shape[0] * shape[1] + i / shape[0] % shape[1]) * shape[2] + i / shape[0] / shape[1];
        for (const int shift : {24, 16, 8, 0})
            bytes += static_cast<char>((by_columns ? row_major : i) >> shift);
    }

    const scratch_folder folder;
    const floats expected = reference::tabulate<float>(count, [](int64_t i) { return i; });
    const auto found = weft::load_npy<float, 3, B>(folder.put("a.npy", bytes));
    CHECK(found.shape() == shape);
    CHECK_EQUAL_ELEMENTS(to_host(found), expected);
    weft::save_npy(folder / "b.npy", found);
    CHECK_EQUAL_ELEMENTS(to_host(weft::load_npy<float, 3, B>(folder / "b.npy")), expected);
}
