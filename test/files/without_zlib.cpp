// A program of its own, since it sees other definitions than its neighbours.
#undef WEFT_WITH_ZLIB

#include "market_text.hpp"
#include "support/scratch_folder.hpp"

TEST_CASE("without zlib, compressed files are refused and nothing is written") {
    const scratch_folder folder;
    CHECK_REFUSED(format_error, "compressed files need zlib", sparse_from("\x1F\x8B\x08"));
    CHECK_REFUSED(format_error, "a.npz: compressed files need zlib",
                  weft::load_npz<double, B>(folder / "a.npz"));
    CHECK_REFUSED(format_error, "a.npz: compressed files need zlib",
                  weft::save_npz(folder / "a.npz", weft::csr<double, B>()));
    CHECK_REFUSED(format_error, "a.npz: compressed files need zlib", weft::savez(folder / "a.npz"));
    CHECK_REFUSED(format_error, "a.gz: compressed files need zlib",
                  weft::save_npy(folder / "a.gz", vec<double>{1}));
    CHECK(folder.file_count() == 0);
}
