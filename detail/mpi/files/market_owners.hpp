#pragma once

#include <weft/detail/mpi/files/market_shares.hpp>

// From the shares of a Matrix Market file to the entries of each process's rows. They arrive in the file's
// order, so repeats add up to the same bits as on one process.

namespace weft::detail::mpi {

inline int64_t sum_of_all(int64_t own) { return division_of_blocks(own).total; }

/// The values of an array file that lie in this process's rows, or whose mirror images do.
template <class T, class Index>
host_entries<T, Index> own_array_values(market_shares& file) {
    const market_header& header = file.header();
    const block_finder owner_of(even_division(header.rows));
    const bool has_symmetry = header.symmetry != market_symmetry::general;
    host_entries<T, Index> found;
    host_entries<T, Index> own;
    file.read(found, [&](int64_t before) {
        routes([&, count = found.values.size()](const auto& send) {
            if (count == 0) return;
            int64_t column = has_symmetry ? 0 : before / header.rows;
            int64_t row = header.first_listed_row(column) + before - column * header.rows;
            for (std::size_t i = 0; i != count; ++i, ++row) {
                while (row >= header.rows) row += header.first_listed_row(++column) - header.rows;
                const std::size_t owner = owner_of(row),
                                  mirror_owner = has_symmetry ? owner_of(column) : owner;
                send(i, owner);
                if (mirror_owner != owner) send(i, mirror_owner);
            }
        }).deliver(found.values, own.values);
    });
    return own;
}

/// As `count_pairs_once`, where each process has some rows.
template <class T, class Index>
void count_pairs_once_together(host_entries<T, Index>& entries, std::span<const listed_side> sides,
                               std::string_view origin) {
    communicator& processes = communicator::shared();
    for (const listed_side side : {listed_side::above, listed_side::below}) {
        if (processes.greatest(lists(sides, side) ? 1 : 0) == 0) return;
    }
    std::optional<listed_triangles<T>> triangles;
    pairing own;
    processes.on_all([&] {
        try {
            triangles.emplace(entries, sides, origin).compare(own);
        } catch (const format_error&) {  // NOLINT(*-empty-catch): earlier rows may change it
        }
    });
    const std::vector<pairing> each = processes.from_each(own);
    processes.on_all([&] {
        pairing seen;
        for (const pairing& earlier : std::span(each).first(static_cast<std::size_t>(processes.rank())))
            seen.follow_with(earlier);
        if (triangles) triangles->compare(seen);
        triangles.reset();
        if (std::any_of(each.begin(), each.end(),
                        [](const pairing& found) { return found.paired.has_value(); }))
            drop_listed_above(entries, sides);
    });
}

/// As `sum_large_repeats`. All of the file decides how repeats are added, as it does on one process.
template <class T, class Index>
void sum_large_repeats_together(host_entries<T, Index>& entries, std::string_view origin) {
    if constexpr (!std::same_as<T, bool>) {
        communicator& processes = communicator::shared();
        const auto total = static_cast<std::size_t>(sum_of_all(std::ssize(entries.values)));
        scratch_vector<double> buckets;
        processes.on_all([&] { buckets = bucket_magnitudes(entries, total); });
        MPI_Allreduce(MPI_IN_PLACE, buckets.data(), static_cast<int>(buckets.size()), MPI_DOUBLE, MPI_SUM,
                      processes.handle());
        processes.on_all([&] {
            if (may_overflow<T>(buckets)) sum_repeats(entries, origin, 1);
        });
    }
}

/// What `market_file` would parse, for this process's block of rows.
template <class T, class Index>
host_entries<T, Index> own_market_entries(market_shares& file, std::string_view origin) {
    const market_header& header = file.header();
    if (header.is_array) return own_array_values<T, Index>(file);
    const block_finder owner_of(even_division(header.rows));
    const bool has_symmetry = header.symmetry != market_symmetry::general;
    host_entries<T, Index> found;
    host_entries<T, Index> own;
    std::vector<listed_side> own_sides;
    file.read(found, [&](int64_t /*before*/) {
        const routes by_row([&](const auto& send) {
            for (std::size_t i = 0; i != found.row_ids.size(); ++i) send(i, owner_of(found.row_ids[i]));
        });
        if (has_symmetry) {
            std::vector<listed_side> sides;
            communicator::shared().attempt([&] { sides = listed_sides(found); });
            by_row.deliver(sides, own_sides);
        }
        by_row.deliver(found.values, own.values);
        by_row.deliver(found.columns, own.columns);
        by_row.deliver(found.row_ids, own.row_ids);  // last, since the routes follow it
    });
    if (has_symmetry) count_pairs_once_together(own, own_sides, origin);
    sum_large_repeats_together(own, origin);
    return own;
}

}  // namespace weft::detail::mpi
