#pragma once

#include <weft/detail/runtime/memory/host_room.hpp>
#include <weft/detail/sparse/diagnose.hpp>
#include <weft/detail/sparse/rows.hpp>

// Checking the index arrays that a user gives.

namespace weft::detail {

/// Indices keep their width until they have been checked, so that narrowing cannot hide a bad one.
struct given_indices {
    device_array<std::int32_t> narrow{};
    device_array<int64_t> wide{};
    bool is_wide = false;

    given_indices() = default;
    given_indices(device_array<std::int32_t> ids) : narrow(std::move(ids)) {}          // NOLINT(*-explicit-*)
    given_indices(device_array<int64_t> ids) : wide(std::move(ids)), is_wide(true) {}  // NOLINT(*-explicit-*)

    template <class Use>
    auto visit(const Use& use) const {
        return is_wide ? use(wide) : use(narrow);
    }

    /// Null unless they have this type.
    template <class Index>
    [[nodiscard]] const device_array<Index>* as() const {
        if constexpr (std::same_as<Index, int64_t>) {
            return is_wide ? &wide : nullptr;
        } else {
            return is_wide ? nullptr : &narrow;
        }
    }
};

inline int64_t length_of(const given_indices& given) {
    return given.is_wide ? given.wide.shape[0] : given.narrow.shape[0];
}

// clang-format off
/// Marks whether an index is outside [base, base + extent), and whether one is less than the last.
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
        if (outside) marks[outside_mark] = 1;
        if (falls) marks[disorder_mark] = 1;
    })
};

/// Follows `check_row_offsets`. Marks whether a column is outside [base, base + extent), and whether one is
/// not above the last in its row.
template <class Index, class T>
struct check_row_columns : routine {
    static constexpr int64_t grain = 4;

    WEFT_ROUTINE(check_row_columns,
    WEFT_SHARED void run(share own, WEFT_IN(T) given, int64_t base, int64_t rows, WEFT_IN(Index) offsets,
                         int64_t extent, WEFT_OUT(int) marks, int64_t copies, WEFT_OUT(Index) rebased) {
        if (marks[malformed_mark]) return;
        int outside = 0;
        int disorder = 0;
        int64_t row = row_holding(offsets, rows, own.first);
        for (int64_t entry = own.first; entry < own.last;) {
            row = row_from(offsets, rows, row, entry);
            const int64_t start = offsets[row];
            const int64_t end = offsets[row + 1] < own.last ? offsets[row + 1] : own.last;
            for (; entry < end; ++entry) {
                const uint64_t index = (uint64_t)given[entry] - (uint64_t)base;
                outside |= index >= (uint64_t)extent;
                disorder |= entry > start && given[entry] <= given[entry - 1];
                if (copies) rebased[entry] = (Index)index;
            }
        }
        if (outside) marks[outside_mark] = 1;
        if (disorder) marks[disorder_mark] = 1;
    })
};

/// Marks each entry whose column is above the last in its row, and sets `disorder` if some is not.
template <class Index>
struct mark_rising : routine {
    static constexpr int64_t grain = 8;

    WEFT_ROUTINE(mark_rising,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, WEFT_IN(Index) columns,
                         WEFT_OUT(byte_mark) marks, WEFT_OUT(int) disorder) {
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
    return given.visit([](const auto& ids) {
        const auto elements = read_back<B>(ids);
        return with_host_room<int64_t>(
            elements.size(), [&] { return std::vector<int64_t>(elements.begin(), elements.end()); });
    });
}

/// Runs `Check` over the indices, and gives them counted from 0. If `may_borrow`, those that need no change
/// are not copied.
template <class B, class Index, template <class, class> class Check, class... Arguments>
device_array<Index> checked_with(const given_indices& given, int64_t base, bool may_borrow,
                                 const Arguments&... arguments) {
    const auto* own = given.as<Index>();
    const bool copies = !may_borrow || base != 0 || own == nullptr;
    const auto ids = copies ? new_array<B, Index>(length_of(given)) : *own;
    given.visit([&]<class Given>(const Given& array) {
        run_routine<B, Check<Index, typename Given::value_type>>(array.shape[0], array, base, arguments...,
                                                                 copies, ids);
    });
    return ids;
}

template <class Index>
struct checked_indices {
    device_array<Index> ids;
    bool falls;
};

template <class B, class Index>
checked_indices<Index> adopt_ids(const format_words& words, const given_indices& given, int64_t extent,
                                 int64_t base, bool may_borrow) {
    const auto marks = zero_array<B, int>(routine::mark_count);
    const auto ids = checked_with<B, Index, check_indices>(given, base, may_borrow, extent, marks);
    const std::vector<int> found = read_back<B>(marks);
    if (found[routine::outside_mark] != 0) check_ids(words, on_host<B>(given), extent, base);
    return {ids, found[routine::disorder_mark] != 0};
}

template <class Index>
struct checked_rows {
    device_array<Index> offsets;
    device_array<Index> columns;
    int64_t longest_row;
    bool columns_rise;
};

/// It waits for the back end only once, since a mini-batch's matrix is built for a single product.
template <class B, class Index>
checked_rows<Index> adopt_rows(const format_words& words, const shape_of_rank<2>& shape,
                               const given_indices& offsets, const given_indices& ids, int64_t base,
                               bool may_borrow) {
    const auto marks = zero_array<B, int>(routine::mark_count);
    const auto starts =
        checked_with<B, Index, check_row_offsets>(offsets, base, may_borrow, shape[0], length_of(ids), marks);
    const auto columns =
        checked_with<B, Index, check_row_columns>(ids, base, may_borrow, shape[0], starts, shape[1], marks);
    const std::vector<int> found = read_back<B>(marks);
    if (found[routine::malformed_mark] != 0) check_offsets(words, on_host<B>(offsets), length_of(ids), base);
    if (found[routine::outside_mark] != 0) check_ids(words, on_host<B>(ids), shape[1], base);
    return {starts, columns, longest_marked(found), found[routine::disorder_mark] == 0};
}

/// Nothing if the columns rise in every row. Otherwise, a mark for each entry where they do.
template <class B, class Index>
std::optional<device_array<bool>> find_disorder(const device_array<Index>& offsets,
                                                const device_array<Index>& columns) {
    auto marks = new_array<B, bool>(columns.shape[0]);
    const auto disorder = zero_array<B, int>(1);
    run_routine<B, mark_rising<Index>>(columns.shape[0], offsets, offsets.shape[0] - 1, columns, marks,
                                       disorder);
    if (read_back<B>(disorder)[0] == 0) return std::nullopt;
    return marks;
}

}  // namespace weft::detail
