#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/detail/io/market_entries.hpp>

#include <vector>

// The lines after the size line, parsed by all the host's threads.

namespace weft::detail {

/// Whole lines. Each block but the last has more than `block_bytes`.
inline std::vector<std::string_view> cut_into_blocks(std::string_view lines, std::size_t block_bytes) {
    std::vector<std::string_view> blocks;
    while (!lines.empty()) {
        blocks.push_back(lines.substr(0, smaller(lines.find('\n', block_bytes), lines.size() - 1) + 1));
        lines.remove_prefix(blocks.back().size());
    }
    return blocks;
}

template <class T, class Index>
struct market_block {
    host_entries<T, Index> entries;
    int64_t listed = 0;  ///< entries, without their mirror images
    int64_t lines = 0;
    bool is_sound = false;

    /// `room` is how many entries the file may still have.
    void read(line_reader in, const market_header& header, int64_t room) {
        // Worked on as a local, since the neighbours in this cache line belong to other threads.
        host_entries<T, Index> found = std::move(entries);
        found.clear();
        is_sound = false;
        const int64_t start = in.line_number();
        int64_t count = 0;
        for (; next_data_line(in); ++count) {
            if (count == room)
                in.fail("there are more entries than the ", header.entries, " declared, starting with ",
                        excerpt(in.rest()));
            read_market_entry(in, header, found);
        }
        *this = {std::move(found), count, in.line_number() - start, true};
    }
};

/// Adds the entries of all the lines that are left. `listed` counts the file's entries before them, and the
/// result counts these too. Memory grows with the lines read, not with the count declared.
template <class T, class Index>
int64_t read_market_lines(line_reader& in, const market_header& header, int64_t listed,
                          host_entries<T, Index>& entries) {
    constexpr std::size_t block_bytes = std::size_t{64} << 10;
    std::vector<market_block<T, Index>> blocks;
    for (std::string_view batch = in.take_lines(); !batch.empty(); batch = in.take_lines()) {
        const std::vector<std::string_view> texts = cut_into_blocks(batch, block_bytes);
        blocks.resize(larger(blocks.size(), texts.size()));
        const auto read = [&](std::size_t i) {
            blocks[i].read(in.over(texts[i]), header, header.entries - listed);
        };
        const auto try_to_read = [&](int64_t i) {
            try {
                read(static_cast<std::size_t>(i));
            } catch (const format_error&) {  // NOLINT(*-empty-catch): its line is not known yet
            }
        };
        kokkos::run_blocks("weft::read_matrix_market", std::ssize(texts),
                           kokkos::block_function(try_to_read));

        for (std::size_t i = 0; i < texts.size(); ++i) {
            // Read again in its turn, a bad block throws the file's first error, with the right line.
            if (!blocks[i].is_sound || blocks[i].listed > header.entries - listed) read(i);
            entries.append(blocks[i].entries);
            listed += blocks[i].listed;
            in.count_lines(blocks[i].lines);
        }
    }
    return listed;
}

inline void require_all_listed(const line_reader& in, const market_header& header, int64_t listed) {
    if (listed < header.entries)
        in.fail("the file ends after ", listed, " of its ", header.entries, " entries");
}

}  // namespace weft::detail
