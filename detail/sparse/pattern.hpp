#pragma once

#include <weft/detail/core/fork.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>

#include <forward_list>
#include <optional>
#include <utility>
#include <vector>

// Where a sparse matrix has entries. A pattern never changes, so matrices share it and what is cached with
// it. Values are never cached.

namespace weft::detail {

/// Contiguous elements on a back end.
template <class T>
using device_array = leaf_node<T, 1>;

template <class T>
bool is_contiguous(const leaf_node<T, 1>& line) {
    return line.shape[0] < 2 || line.op.address.strides[0] == 1;
}

/// A division of a pattern's rows into tasks. See gpu/merge_path_grid.hpp and paged_columns.hpp.
struct task_table {
    buffer starts;
    shared_buffer pages = no_storage();
    shared_buffer codes = no_storage();
};

/// Where rows end in each tile of a skewed pattern's entries. See gpu/segments_launch.hpp.
struct segment_table {
    int64_t tiles = 0;
    shared_buffer ends = no_storage();
    shared_buffer tile_slots = no_storage();  ///< as int, where the sum of each tile's first segment goes
};

/// A pattern's most used columns. See gpu/hot_columns.hpp.
struct hot_column_table {
    int64_t count = 0;
    shared_buffer columns = no_storage();  ///< as int, the hottest first
    shared_buffer codes = no_storage();  ///< each entry's column, or the complement of its place among those
};

/// Consecutive rows of one length, each with the columns of the one before plus a step. See
/// repeating_rows.hpp.
struct row_run {
    int64_t rows;
    int64_t length;
    int64_t step;
};

/// A block of rows, as runs unless those would save little.
struct repeating_rows {
    int64_t first_row = 0;
    int64_t last_row = 0;
    std::vector<row_run> runs{};
    std::vector<int64_t> columns{};  ///< of each run's first row
};

struct row_slices;

/// What kernels need to know of a pattern, whatever its index type.
class pattern_facts : public ref_counted {
public:
    const int64_t rows;
    const int64_t cols;
    const int64_t entries;
    const int64_t longest_row;                  ///< no row is longer
    const buffer* sources_in_origin = nullptr;  ///< of a cached transpose: see `transposed_from`
    const row_slices* slices = nullptr;         ///< of a frozen matrix

    pattern_facts(const shape_of_rank<2>& shape, int64_t count, int64_t longest)
        : rows(shape[0]), cols(shape[1]), entries(count), longest_row(std::min({longest, cols, count})) {
        require_no_recording(unrecordable::size_from_data);
    }

    [[nodiscard]] shape_of_rank<2> shape() const { return {rows, cols}; }

    /// A task's size, and the length of the longest row that is not split.
    using partition_key = std::pair<int64_t, int64_t>;

    /// Made by `build()` on first use.
    template <class Build>
    const task_table& partition(partition_key key, const Build& build) const {
        const fork_safe_mutex::guard lock(mutex_);
        for (const auto& [known, table] : partitions_) {
            if (known == key) return table;
        }
        const unrecorded once;
        return partitions_.emplace_front(key, build()).second;
    }

    template <class Build>
    const std::vector<repeating_rows>& repeating(const Build& build) const {
        return cached(repeating_, build);
    }

    template <class Build>
    const segment_table& segments(const Build& build) const {
        return cached(segments_, build);
    }

    /// Nothing until `segments` has been asked.
    [[nodiscard]] std::optional<bool> is_skewed() const {
        const fork_safe_mutex::guard lock(mutex_);
        return segments_ ? std::optional(segments_->tiles > 0) : std::nullopt;
    }

    template <class Build>
    const hot_column_table& hot_columns(const Build& build) const {
        return cached(hot_columns_, build);
    }

    /// What a solver has found out about one triangle. Only <weft/solve.hpp> knows its type.
    template <class Build>
    const counted_ptr<ref_counted>& analysis(bool of_upper, const Build& build) const {
        return cached(analyses_[of_upper ? 1 : 0], build);
    }

protected:
    template <class T, class Build>
    const T& cached(std::optional<T>& slot, const Build& build) const {
        const fork_safe_mutex::guard lock(mutex_);
        const unrecorded once;
        return slot ? *slot : slot.emplace(build());
    }

private:
    mutable fork_safe_mutex mutex_;
    mutable std::forward_list<std::pair<partition_key, task_table>> partitions_;
    mutable std::optional<std::vector<repeating_rows>> repeating_;
    mutable std::optional<segment_table> segments_;
    mutable std::optional<hot_column_table> hot_columns_;
    mutable std::optional<counted_ptr<ref_counted>> analyses_[2];
};

template <class Index>
class csr_pattern;

template <class Index>
using shared_pattern = counted_ptr<csr_pattern<Index>>;

/// A pattern made from one or two others, with the entry of each that its own entries come from.
template <class Index>
struct derived_pattern {
    shared_pattern<Index> pattern;
    device_array<Index> sources{};
    device_array<Index> second_sources{};
};

/// The pattern that a cached transpose was made from, and the entry there of each of its own.
template <class Index>
struct transposed_from {
    device_array<Index> offsets;
    device_array<Index> columns;
    device_array<Index> sources;
};

/// Rows [first_row, last_row), whose columns are in [left, right).
struct row_span {
    int64_t first_row;
    int64_t last_row;
    int64_t left;
    int64_t right;

    [[nodiscard]] int64_t width() const { return larger<int64_t>(right - left, 0); }
};

/// Compressed rows, zero-based, with rising columns in each. A hypersparse pattern, whose offsets would dwarf
/// its entries, lists the row of each entry instead. No kernel reads one: see `with_offsets`.
template <class Index>
class csr_pattern : public pattern_facts {
public:
    const device_array<Index> offsets;
    const device_array<Index> columns;
    const bool is_borrowed;  ///< the arrays are a user's, and only promised for the life of one matrix
    const std::optional<transposed_from<Index>> origin;
    const device_array<Index> entry_rows;  ///< empty unless it is hypersparse

    csr_pattern(const shape_of_rank<2>& shape, int64_t count, int64_t longest, device_array<Index> row_starts,
                device_array<Index> column_ids, bool borrowed = false,
                std::optional<transposed_from<Index>> from = {}, device_array<Index> listed_rows = {})
        : pattern_facts(shape, count, longest),
          offsets(std::move(row_starts)),
          columns(std::move(column_ids)),
          is_borrowed(borrowed),
          origin(std::move(from)),
          entry_rows(std::move(listed_rows)) {
        if (origin) sources_in_origin = origin->sources.op.storage.get();
    }

    [[nodiscard]] shared_pattern<Index> shared_from_this() const { return {this, this}; }

    [[nodiscard]] bool is_hypersparse() const { return offsets.shape[0] == 0; }

    /// The arguments of `routine::start_of_row`.
    [[nodiscard]] const device_array<Index>& row_array() const {
        return is_hypersparse() ? entry_rows : offsets;
    }
    [[nodiscard]] int64_t listed_entries() const { return is_hypersparse() ? entries : -1; }

    // Each of these is made by `build()` on first use.

    template <class Build>
    const derived_pattern<Index>& transposed(const Build& build) const {
        return cached(transposed_, build);
    }

    template <class Build>
    const device_array<Index>& row_ids(const Build& build) const {
        return cached(row_ids_, build);
    }

    template <class Build>
    const shared_pattern<Index>& compressed(const Build& build) const {
        return cached(compressed_, build);
    }

    template <class Build>
    const shared_pattern<int64_t>& widened(const Build& build) const {
        return cached(widened_, build);
    }

    template <class Build>
    const device_array<bool>& moved_rows(const Build& build) const {
        return cached(moved_rows_, build);
    }

    template <class Build>
    const std::vector<row_span>& origin_spans(const Build& build) const {
        return cached(origin_spans_, build);
    }

    template <class Build>
    const std::vector<repeating_rows>& origin_runs(const Build& build) const {
        return cached(origin_runs_, build);
    }

private:
    mutable std::optional<std::vector<repeating_rows>> origin_runs_;
    mutable std::optional<std::vector<row_span>> origin_spans_;
    mutable std::optional<derived_pattern<Index>> transposed_;
    mutable std::optional<device_array<Index>> row_ids_;
    mutable std::optional<shared_pattern<Index>> compressed_;
    mutable std::optional<shared_pattern<int64_t>> widened_;
    mutable std::optional<device_array<bool>> moved_rows_;
};

template <class Index>
shared_pattern<Index> make_pattern(const shape_of_rank<2>& shape, int64_t longest_row,
                                   const device_array<Index>& offsets, const device_array<Index>& columns,
                                   bool is_borrowed = false) {
    return (new csr_pattern<Index>(shape, columns.shape[0], longest_row, offsets, columns, is_borrowed))
        ->shared_from_this();
}

/// Whether a pattern that is made from a list of entries should be hypersparse.
inline bool rows_dwarf_entries(int64_t rows, int64_t entries) { return (rows - 1024) / 8 > entries; }

template <class Index>
shared_pattern<Index> make_hypersparse(const shape_of_rank<2>& shape, const device_array<Index>& row_ids,
                                       const device_array<Index>& columns) {
    return (new csr_pattern<Index>(shape, columns.shape[0], shape[1], {}, columns, false, std::nullopt,
                                   row_ids))
        ->shared_from_this();
}

}  // namespace weft::detail
