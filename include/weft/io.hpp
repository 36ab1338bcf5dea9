#pragma once

#include <weft/csr.hpp>
#include <weft/detail/io/market_entries.hpp>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <istream>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace weft {
namespace detail {

template <class T, class B, class Index>
csr<T, B, Index> read_market(std::istream& stream, const std::string& origin) {
    line_reader in(stream, origin);
    const market_header header = read_market_header(in);
    require_readable_as<T, Index>(in, header);
    const auto too_large = [&] {
        return memory_error(text(origin, ": no room on the host for ", header.rows, " rows and ",
                                 header.entries, " entries"));
    };
    try {
        const auto [row_ids, columns, values] = read_market_entries<T, Index>(in, header);
        const auto maker = assembler_for<T, B, Index>({origin, "rows", "columns", "columns"}, header.rows,
                                                      header.cols, index_base::zero);
        return {access{}, maker.from_entries(part_on<B, Index>(row_ids), part_on<B, Index>(columns),
                                             part_on<B, T>(values))};
    } catch (const std::bad_alloc&) {
        throw too_large();
    } catch (const std::length_error&) {
        throw too_large();
    }
}

}  // namespace detail

/// Reads a Matrix Market coordinate file. Symmetry is expanded, repeats are summed, and pattern entries
/// are 1.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
csr<T, B, Index> read_matrix_market(std::istream& stream) {
    return detail::read_market<T, B, Index>(stream, "read_matrix_market");
}

template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
csr<T, B, Index> read_matrix_market(const std::filesystem::path& path) {
    const std::string origin = "read_matrix_market: " + path.string();
    std::ifstream stream(path, std::ios::binary);
    if (!stream) throw format_error(origin + ": " + std::generic_category().message(errno));
    return detail::read_market<T, B, Index>(stream, origin);
}

}  // namespace weft
