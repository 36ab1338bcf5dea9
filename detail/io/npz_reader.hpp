#pragma once

#include <weft/detail/io/npz_archive.hpp>
#include <weft/detail/io/repeats.hpp>

// The five formats that scipy.sparse.save_npz writes, each turned into a list of entries.

namespace weft::detail {

template <class T, class Index>
class npz_matrix {
public:
    npz_matrix(const std::filesystem::path& path, const std::string& origin) : archive_(path, origin) {
        if (!archive_.has("format"))
            archive_.fail(
                "it has no array 'format', so scipy.sparse.save_npz did not write it; see npz_file");
        const std::string format = archive_.word("format");
        const auto shape = archive_.list<int64_t>("shape");
        if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0)
            archive_.fail("the shape ", tuple_text(shape), " is not that of a matrix");
        rows = shape[0];
        cols = shape[1];
        require_file_fits<Index>(origin, larger(rows, cols));

        if (format == "csr") {
            read_compressed(rows, cols, entries.row_ids, entries.columns);
        } else if (format == "csc") {
            read_compressed(cols, rows, entries.columns, entries.row_ids);
        } else if (format == "coo") {
            read_coordinates();
        } else if (format == "bsr") {
            read_blocks();
        } else if (format == "dia") {
            read_diagonals();
        } else {
            archive_.fail("the format is ", excerpt(format), "; weft reads csr, csc, coo, bsr and dia");
        }
    }

    int64_t rows = 0;
    int64_t cols = 0;
    int64_t offsets_listed = 0;
    host_entries<T, Index> entries;

private:
    std::vector<Index> checked_ids(std::string_view name, std::vector<Index> ids, int64_t count,
                                   int64_t extent) {
        if (std::ssize(ids) != count)
            archive_.fail("'", name, "' has ", ids.size(), " ids for ", count, " values");
        for (const Index id : ids) {
            if (id < 0 || id >= extent) archive_.fail("'", name, "' has ", id, ", outside [0, ", extent, ")");
        }
        return ids;
    }

    std::vector<Index> read_ids(const std::string& name, int64_t count, int64_t extent) {
        return checked_ids(name, archive_.list<Index>(name), count, extent);
    }

    /// For each of `count` entries, its place along the compressed axis.
    std::vector<Index> read_outer_ids(int64_t count, int64_t extent) {
        const auto offsets = archive_.list<Index>("indptr");
        offsets_listed = std::ssize(offsets);
        if (offsets_listed - 1 != extent)
            archive_.fail("'indptr' has ", offsets_listed, " offsets for an axis of ", extent);
        if (offsets.front() != 0 || offsets.back() != count ||
            !std::is_sorted(offsets.begin(), offsets.end()))
            archive_.fail("'indptr' does not rise from 0 to the ", count, " values");
        auto ids = zeros_on_host<Index>(static_cast<std::size_t>(count));
        for (std::size_t outer = 0; outer + 1 < offsets.size(); ++outer)
            std::fill(ids.begin() + offsets[outer], ids.begin() + offsets[outer + 1],
                      static_cast<Index>(outer));
        return ids;
    }

    void read_compressed(int64_t outer, int64_t inner, std::vector<Index>& outer_ids,
                         std::vector<Index>& inner_ids) {
        entries.values = archive_.list<T>("data");
        outer_ids = read_outer_ids(std::ssize(entries.values), outer);
        inner_ids = read_ids("indices", std::ssize(entries.values), inner);
    }

    void read_coordinates() {
        entries.values = archive_.list<T>("data");
        const int64_t count = std::ssize(entries.values);
        if (!archive_.has("coords")) {
            entries.row_ids = read_ids("row", count, rows);
            entries.columns = read_ids("col", count, cols);
            return;
        }
        auto [shape, ids] = archive_.array<Index>("coords", 2);
        if (shape[0] != 2) archive_.fail("'coords' has ", shape[0], " axes, not 2");
        const auto half = static_cast<std::size_t>(shape[1]);
        entries.columns =
            checked_ids("coords", converted_copy<Index>(std::span(ids).subspan(half)), count, cols);
        ids.resize(half);
        entries.row_ids = checked_ids("coords", std::move(ids), count, rows);
    }

    void read_blocks() {
        const auto [shape, values] = archive_.array<T>("data", 3);
        const int64_t height = shape[1];
        const int64_t width = shape[2];
        if (height == 0 || width == 0 || rows % height != 0 || cols % width != 0)
            archive_.fail("blocks of ", height, " by ", width, " do not tile ", rows, " by ", cols);
        const auto block_columns = read_ids("indices", shape[0], cols / width);
        const auto block_rows = read_outer_ids(shape[0], rows / height);
        auto value = values.begin();
        for (std::size_t block = 0; block < block_rows.size(); ++block) {
            for (int64_t i = 0; i < height * width; ++i)
                entries.add(block_rows[block] * height + i / width, block_columns[block] * width + i % width,
                            *value++);
        }
    }

    /// Zeros are the format's padding, so they are left out, as SciPy leaves them out when it converts.
    void read_diagonals() {
        const auto [shape, values] = archive_.array<T>("data", 2);
        const auto offsets = archive_.list<int64_t>("offsets");
        if (std::ssize(offsets) != shape[0])
            archive_.fail("'offsets' has ", offsets.size(), " offsets for ", shape[0], " diagonals");
        auto diagonal = values.begin();
        for (const int64_t offset : offsets) {
            for (auto column = larger<int64_t>(offset, 0); column < smaller(shape[1], cols); ++column) {
                if (column - rows < offset && diagonal[column] != host_element<T>{})
                    entries.add(column - offset, column, diagonal[column]);
            }
            diagonal += shape[1];
        }
    }

    npz_archive archive_;
};

template <class T, class B, class Index>
csr<T, B, Index> read_npz(const std::filesystem::path& path, const std::string& origin, declared_size rule) {
    npz_matrix<T, Index> found(path, origin);
    if (found.offsets_listed <= found.rows)
        size_limit{origin, rule, std::ssize(found.entries.values)}.require_rows<Index>(found.rows);
    sum_large_repeats(found.entries, origin, 0);
    return assemble_entries<B>(origin, found.rows, found.cols, std::move(found.entries));
}

}  // namespace weft::detail
