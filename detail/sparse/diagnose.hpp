#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/error.hpp>
#include <weft/detail/core/integer.hpp>

#include <string_view>
#include <vector>

#if WEFT_DEFINITIONS
#include <algorithm>
#include <functional>
#endif

// The device only finds that a sparse matrix's parts are malformed. These find where, in a copy on the host.

namespace weft::detail {

/// What a format calls the two axes, and the indices along the inner one.
struct format_words {
    std::string_view format;
    std::string_view outer;
    std::string_view inner;
    std::string_view ids;
};

void check_lengths(const format_words& words, std::string_view ids, int64_t id_count, int64_t value_count);

void check_offset_count(const format_words& words, int64_t length, int64_t rows);

void check_offsets(const format_words& words, const std::vector<int64_t>& offsets, int64_t entries,
                   int64_t base);

inline void check_id(const format_words& words, int64_t position, int64_t id, int64_t extent, int64_t base) {
    if (id >= base && id - base < extent) return;
    throw format_error(text(words.format, ": ", words.ids, "[", position, "] is ", id, ", outside the ",
                            extent, " ", words.inner, " counted from ", base));
}

void check_ids(const format_words& words, const std::vector<int64_t>& ids, int64_t extent, int64_t base);

/// Requires valid offsets.
void check_order(const format_words& words, const std::vector<int64_t>& offsets,
                 const std::vector<int64_t>& ids);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void check_lengths(const format_words& words, std::string_view ids, int64_t id_count,
                                    int64_t value_count) {
    if (id_count == value_count) return;
    throw format_error(
        text(words.format, ": ", ids, " has length ", id_count, " and values has length ", value_count));
}

WEFT_OUT_OF_LINE void check_offset_count(const format_words& words, int64_t length, int64_t rows) {
    if (length - 1 == rows) return;
    throw format_error(text(words.format, ": offsets has length ", length, ", but ", rows, " ", words.outer,
                            " need one more than that number"));
}

WEFT_OUT_OF_LINE void check_offsets(const format_words& words, const std::vector<int64_t>& offsets,
                                    int64_t entries, int64_t base) {
    if (offsets.front() != base)
        throw format_error(
            text(words.format, ": offsets[0] is ", offsets.front(), ", but the index base is ", base));
    if (const auto drop = std::adjacent_find(offsets.begin(), offsets.end(), std::greater<>());
        drop != offsets.end()) {
        throw format_error(text(words.format, ": offsets[", drop + 1 - offsets.begin(), "] is ", drop[1],
                                ", less than the ", drop[0], " before it"));
    }
    if (offsets.back() - base != entries) {
        throw format_error(text(words.format, ": offsets[", offsets.size() - 1, "] is ", offsets.back(),
                                ", but there are ", entries, " entries"));
    }
}

WEFT_OUT_OF_LINE void check_ids(const format_words& words, const std::vector<int64_t>& ids, int64_t extent,
                                int64_t base) {
    for (const int64_t& id : ids) check_id(words, &id - ids.data(), id, extent, base);
}

WEFT_OUT_OF_LINE void check_order(const format_words& words, const std::vector<int64_t>& offsets,
                                  const std::vector<int64_t>& ids) {
    for (std::size_t row = 1; row < offsets.size(); ++row) {
        const auto end = ids.begin() + (offsets[row] - offsets[0]);
        const auto drop =
            std::adjacent_find(ids.begin() + (offsets[row - 1] - offsets[0]), end, std::greater_equal<>());
        if (drop == end) continue;
        throw format_error(text(words.format, ": ", words.ids, "[", drop + 1 - ids.begin(), "] is ", drop[1],
                                ", not above the ", drop[0],
                                " before it. Construct the matrix instead, which sorts a copy"));
    }
}

#endif

}  // namespace weft::detail
