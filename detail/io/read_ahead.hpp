#pragma once

#include <weft/detail/io/bytes.hpp>

#include <algorithm>
#include <list>
#include <memory>
#include <utility>
#include <vector>

namespace weft::detail {

/// The same bytes, of which up to `wanted` are now in memory; `most_bytes` counts those. Memory grows only as
/// they arrive, and is freed as they are taken.
inline sized_source read_ahead(byte_source source, std::size_t wanted) {
    // glibc returns a block of the largest size to the system at once.
    constexpr std::size_t smallest_chunk = std::size_t{64} << 10;
    constexpr std::size_t largest_chunk = std::size_t{32} << 20;
    const auto chunks = std::make_shared<std::list<std::vector<char>>>();
    std::size_t held = 0;
    for (bool has_more = true; has_more && held < wanted; held += chunks->back().size()) {
        const std::size_t size = smaller(wanted - held, std::clamp(held, smallest_chunk, largest_chunk));
        std::vector<char>& chunk = chunks->emplace_back(zeros_on_host<char>(size));
        chunk.resize(source(chunk));
        has_more = chunk.size() == size;
    }
    const auto read = [chunks, source = std::move(source),
                       taken = std::size_t{0}](std::span<char> room) mutable {
        std::size_t filled = 0;
        while (filled < room.size() && !chunks->empty()) {
            const std::size_t count = smaller(room.size() - filled, chunks->front().size() - taken);
            std::copy_n(chunks->front().data() + taken, count, room.data() + filled);
            filled += count;
            taken += count;
            if (taken < chunks->front().size()) continue;
            chunks->pop_front();
            taken = 0;
        }
        return filled + source(room.subspan(filled));
    };
    return {read, widen(held)};
}

}  // namespace weft::detail
