#pragma once

#include <weft/detail/sparse/diagnose.hpp>
#include <weft/detail/sparse/rows.hpp>

#include <variant>

// Checking the index arrays that a user gives.

namespace weft::detail {

/// Indices keep their width until they have been checked, so that narrowing cannot hide a bad one.
using given_indices = std::variant<device_array<std::int32_t>, device_array<int64_t>>;

inline int64_t length_of(const given_indices& given) {
    return std::visit([](const auto& ids) { return ids.shape[0]; }, given);
}

// clang-format off
/// Sets `marks[0]` if an index is outside [base, base + extent), and `marks[1]` if one is less than the last.
template <class Index, class T>
struct check_indices : routine {
    WEFT_ROUTINE(check_indices,
    WEFT_SHARED void run(share own, WEFT_IN(T) given, int64_t base, int64_t extent, WEFT_OUT(int) marks,
                         int64_t copies, WEFT_OUT(Index) rebased) {
        int outside = 0;
        int falls = 0;
        for (int64_t i = own.first; i < own.last; ++i) {
            const uint64_t index = (uint64_t)given[i] - (uint64_t)base;
            outside |= index >= (uint64_t)extent;
            falls |= given[i] < given[i > 0 ? i - 1 : 0];
            if (copies) rebased[i] = (Index)index;
        }
        if (outside) marks[0] = 1;
        if (falls) marks[1] = 1;
    })
};

/// Marks each entry whose column is above the last in its row, and sets `disorder` if some is not.
template <class Index, class T>
struct mark_rising : routine {
    WEFT_ROUTINE(mark_rising,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, WEFT_IN(Index) columns,
                         WEFT_OUT(T) marks, WEFT_OUT(int) disorder) {
        int64_t row = -1;
        for (int64_t entry = own.first; entry < own.last; ++entry) {
            bool rises = entry == 0 || columns[entry] > columns[entry - 1];
            if (!rises) {
                row = row < 0 ? row_holding(offsets, rows, entry) : row_from(offsets, rows, row, entry);
                rises = offsets[row] == entry;
                if (!rises) *disorder = 1;
            }
            marks[entry] = rises;
        }
    })
};
// clang-format on

template <class B>
std::vector<int64_t> on_host(const given_indices& given) {
    return std::visit(
        [](const auto& ids) {
            const auto elements = read_back<B>(ids);
            return std::vector<int64_t>(elements.begin(), elements.end());
        },
        given);
}

/// Zero-based indices that are known to be in range.
template <class Index>
struct checked_indices {
    device_array<Index> ids;
    bool in_range = true;
    bool falls = false;
};

/// If `may_borrow`, indices that need no change are not copied.
template <class B, class Index>
checked_indices<Index> check_on_device(const given_indices& given, int64_t base, int64_t extent,
                                       bool may_borrow) {
    const auto* own = std::get_if<device_array<Index>>(&given);
    const bool copies = !may_borrow || base != 0 || own == nullptr;
    const auto ids = copies ? new_array<B, Index>(length_of(given)) : *own;
    const auto marks = zero_array<B, int>(2);
    std::visit(
        [&]<class Given>(const Given& array) {
            run_routine<B, check_indices<Index, typename Given::value_type>>(array.shape[0], array, base,
                                                                             extent, marks, copies, ids);
        },
        given);
    const std::vector<int> found = read_back<B>(marks);
    return {ids, found[0] == 0, found[1] != 0};
}

template <class B, class Index>
checked_indices<Index> adopt_ids(const format_words& words, const given_indices& given, int64_t extent,
                                 int64_t base, bool may_borrow) {
    const auto checked = check_on_device<B, Index>(given, base, extent, may_borrow);
    if (!checked.in_range) check_ids(words, on_host<B>(given), extent, base);
    return checked;
}

template <class B, class Index>
device_array<Index> adopt_offsets(const format_words& words, const given_indices& given, int64_t entries,
                                  int64_t base, bool may_borrow) {
    const auto [offsets, in_range, falls] = check_on_device<B, Index>(given, base, entries + 1, may_borrow);
    if (!in_range || falls || read_back<B>(offsets, 0, 1)[0] != 0 ||
        read_back<B>(offsets, offsets.shape[0] - 1, 1)[0] != entries)
        check_offsets(words, on_host<B>(given), entries, base);
    return offsets;
}

/// Nothing if the columns rise in every row. Otherwise, a mark for each entry where they do.
template <class B, class Index>
std::optional<device_array<bool>> find_disorder(const device_array<Index>& offsets,
                                                const device_array<Index>& columns) {
    auto marks = new_array<B, bool>(columns.shape[0]);
    const auto disorder = zero_array<B, int>(1);
    run_routine<B, mark_rising<Index, bool>>(columns.shape[0], offsets, offsets.shape[0] - 1, columns, marks,
                                             disorder);
    if (read_back<B>(disorder)[0] == 0) return std::nullopt;
    return marks;
}

}  // namespace weft::detail
