#pragma once

#include <weft/detail/io/market_writer.hpp>
#include <weft/detail/mpi/files/one_writer.hpp>
#include <weft/detail/mpi/routes.hpp>

// Each process's lines of a Matrix Market file that is being written.

namespace weft::detail::mpi {

/// From each process's rows to an even share of all the elements by columns, which is an array file's order.
template <class Element>
std::vector<Element> share_by_columns(std::vector<Element> by_rows, const division& rows, int64_t cols) {
    if (cols == 1) return by_rows;
    const division positions = even_division(rows.extent * cols);
    const row_range own = own_block(rows), share = own_block(positions);
    const block_finder sharer_of(positions), owner_of(rows);
    const routes to_shares([&](const auto& send) {
        for (int64_t column = 0; column != cols && !own.is_empty(); ++column) {
            for (int64_t row = own.first; row != own.last; ++row)
                send(static_cast<std::size_t>((row - own.first) * cols + column),
                     sharer_of(column * rows.extent + row));
        }
    });
    std::vector<Element> arrived;
    to_shares.deliver(by_rows, arrived);
    std::vector<row_range> left = to_shares.arrivals();
    std::vector<Element> listed;
    communicator::shared().on_all([&] {
        reserve_on_host(listed, arrived.size());
        for (int64_t i = share.first; i != share.last; ++i)
            listed.push_back(arrived.data()[left[owner_of(i % rows.extent)].first++]);
    });
    return listed;
}

/// `make` gives this process's lines.
template <class T>
void save_market_parts(const std::filesystem::path& path, std::string_view origin, bool is_array,
                       const shape_of_rank<2>& shape, function_ref<market_lines()> make) {
    communicator& processes = communicator::shared();
    market_lines lines;
    processes.attempt([&] { lines = make(); });
    lines.needs_unsigned = processes.greatest(lines.needs_unsigned ? 1 : 0) != 0;
    lines.count = division_of_blocks(lines.count).total;
    file_content part;
    processes.on_all([&] {
        part = processes.rank() == 0 ? with_market_header<T>(is_array, shape[0], shape[1], std::move(lines))
                                     : std::move(lines.content);
    });
    one_writer::save(path, origin, part);
}

}  // namespace weft::detail::mpi
