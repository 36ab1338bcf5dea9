#pragma once

#include <weft/detail/graph/divided.hpp>
#include <weft/detail/mpi/communicator.hpp>

#include <algorithm>
#include <vector>

// The positions of an axis that each process holds.

namespace weft::detail::mpi {

struct row_range {
    int64_t first = 0;
    int64_t last = 0;

    [[nodiscard]] int64_t size() const { return last - first; }
    [[nodiscard]] bool is_empty() const { return first == last; }
    [[nodiscard]] bool holds(row_range part) const { return first <= part.first && part.last <= last; }
    auto operator<=>(const row_range&) const = default;
};

/// All empty ranges are equal.
inline row_range overlap(row_range a, row_range b) {
    const row_range both{larger(a.first, b.first), smaller(a.last, b.last)};
    return both.first < both.last ? both : row_range{};
}

inline division even_division(int64_t rows) { return {.total = rows, .extent = rows}; }

/// Of blocks that each process gives the size of.
inline division division_of_blocks(int64_t own_rows) {
    std::vector<int64_t> starts = communicator::shared().from_each(own_rows);
    int64_t total = 0;
    for (int64_t& each : starts) {
        if (__builtin_add_overflow(total, std::exchange(each, total), &total))
            throw shape_error("from_local: the blocks have more than 2^63 rows together");
    }
    starts.push_back(total);
    return {.starts = share_value(std::move(starts)), .total = total, .extent = total};
}

inline int64_t floor_quotient(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

inline row_range block_of(const division& rows, int process) {
    const int64_t count = communicator::shared().size();
    const auto start_of = [&](int64_t block) {
        if (rows.starts) return (*rows.starts)[static_cast<std::size_t>(block)] - rows.start;
        return block * (rows.total / count) + smaller(block, rows.total % count) - rows.start;
    };
    const int64_t low = start_of(process), high = start_of(process + 1), step = rows.step;
    const row_range all{0, rows.extent};
    if (step == 0) return low <= 0 && 0 < high ? all : row_range{};
    if (step > 0) return overlap(all, {-floor_quotient(-low, step), -floor_quotient(-high, step)});
    return overlap(all, {floor_quotient(-high, -step) + 1, floor_quotient(-low, -step) + 1});
}

inline row_range own_block(const division& rows) { return block_of(rows, communicator::shared().rank()); }

/// It is true without a look at each process wherever both come from the same array, or are even.
inline bool have_same_blocks(const division& a, const division& b) {
    if (a.extent != b.extent) return false;
    if (a.starts == b.starts && a.total == b.total && a.start == b.start && a.step == b.step) return true;
    for (int process = 0; process != communicator::shared().size(); ++process) {
        if (block_of(a, process) != block_of(b, process)) return false;
    }
    return true;
}

/// The same blocks, as those of a whole array. Blocks that are not in the processes' order give way to even
/// ones.
inline division for_new_array(const division& rows) {
    if (rows.start == 0 && rows.step == 1 && rows.extent == rows.total) return rows;
    if (rows.step <= 0 && rows.extent > 1) return even_division(rows.extent);
    std::vector<int64_t> starts{0};
    for (int process = 0; process != communicator::shared().size(); ++process)
        starts.push_back(starts.back() + block_of(rows, process).size());
    return {.starts = share_value(std::move(starts)), .total = rows.extent, .extent = rows.extent};
}

/// Positions `start`, `start + step` and so on.
struct window {
    int64_t start = 0;
    int64_t step = 1;
    int64_t count = 0;

    /// Where a view with this slice reads them.
    [[nodiscard]] window through(axis_slice view) const {
        return {view.start + view.step * start, view.step * step, count};
    }

    /// An axis of extent 1 is read at one place, however far it is stretched.
    [[nodiscard]] window within(int64_t extent) const {
        return extent == 1 ? window{0, 0, smaller<int64_t>(count, 1)} : *this;
    }

    /// An axis of extent 1 has stride 0.
    [[nodiscard]] int64_t stride_from(int64_t stride) const { return count == 1 ? 0 : stride * step; }
};

inline window window_of(row_range rows) { return {rows.first, 1, rows.size()}; }

template <std::size_t Axis, std::size_t Rank>
shape_of_rank<Rank> with_extent(shape_of_rank<Rank> shape, int64_t extent) {
    shape[Rank - 1 - Axis] = extent;
    return shape;
}

/// The elements at one position of an axis.
template <std::size_t Axis, std::size_t Rank>
int64_t row_elements(const shape_of_rank<Rank>& shape) {
    return element_count(with_extent<Axis>(shape, 1));
}

/// Row-major, but with `Axis` outermost, so that each of its positions is one run of memory.
template <std::size_t Axis, std::size_t Rank>
strided_addressing<Rank> packed(const shape_of_rank<Rank>& shape, int64_t offset = 0) {
    strided_addressing<Rank> address = row_major(with_extent<Axis>(shape, 1));
    address.strides[Axis] = extent_of(shape, Axis) == 1 ? 0 : row_elements<Axis>(shape);
    address.offset = offset;
    return address;
}

/// Some positions of a strided array.
template <std::size_t Axis, class Op, class T, std::size_t Rank>
load_node<T, Rank> rows_of(const node<Op, T, Rank>& source, window rows) {
    load_node<T, Rank> part{
        {&*source.op.storage, source.op.address}, with_extent<Axis>(source.shape, rows.count), {}};
    int64_t& stride = part.op.address.strides[Axis];
    part.op.address.offset = rows.count == 0 ? 0 : part.op.address.offset + rows.start * stride;
    stride = rows.stride_from(stride);
    return part;
}

template <divided_array Leaf>
auto own_rows(const Leaf& source) {
    return mpi::rows_of<Leaf::op_type::divided_axis>(source, window_of(own_block(source.op.rows)));
}

/// An array whose rows on this process lie packed at the start of `storage`.
template <class T, std::size_t Axis, std::size_t Rank>
divided_node<T, Rank, Axis> make_divided(shared_buffer storage, const shape_of_rank<Rank>& shape,
                                         const division& rows) {
    const int64_t before = rows.extent == 0 ? 0 : own_block(rows).first;
    return {
        {{std::move(storage), packed<Axis>(shape, -before * row_elements<Axis>(shape))}, rows}, shape, {}};
}

}  // namespace weft::detail::mpi
