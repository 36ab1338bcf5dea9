#pragma once

#include <weft/backends/kokkos/cpu/spgemm_workers.hpp>
#include <weft/detail/sparse/spgemm_thin.hpp>

#include <optional>

// Dividing a thin product among CPU threads. A row with many of the terms is cut into equal parts of them,
// and all threads take it together.

namespace weft::detail::kokkos {

/// Uninitialized scratch, which is on the stack if it is small.
template <class B, class T>
class row_scratch {
public:
    // NOLINTNEXTLINE(*-member-init)
    explicit row_scratch(int64_t count)
        : large_(allocate<B, T>(count > most_stacked_row_bytes / int64_t{sizeof(T)} ? count : 0)) {}

    [[nodiscard]] T* data() {
        return static_cast<T*>(large_.handle() != nullptr ? large_.handle() : static_cast<void*>(small_));
    }

private:
    buffer large_;
    alignas(T) std::byte small_[most_stacked_row_bytes];
};

/// Where a part starts, among `parts` equal ones of `count` items.
inline int64_t start_of_part(int64_t count, int64_t part, int64_t parts) {
    return parts == 1 ? count * part : count / parts * part + smaller(count % parts, part);
}

/// A single part runs on this thread, which is within a launch already.
template <class B>
void run_row_parts(const char* name, int64_t parts, block_function run_part) {
    if (parts == 1) return run_part(0);
    run_blocks(name, parts, run_part);
    ++counters<B>().launches;
}

/// The terms of a thin product, numbered in the order of a's entries.
template <class B, class Index>
class thin_terms {
public:
    /// Nothing, if the product is better divided by rows.
    static std::optional<thin_terms> of(const csr_pattern<Index>& a, const csr_pattern<Index>& b) {
        if (!is_thin(a, b)) return std::nullopt;
        thin_terms terms(a, b);
        if (terms.total() > most_thin_terms(a, b)) return std::nullopt;
        return terms;
    }

    [[nodiscard]] int64_t before(int64_t row) const { return starts_[a_.offsets[row]]; }
    [[nodiscard]] int64_t in(int64_t row) const { return before(row + 1) - before(row); }
    [[nodiscard]] int64_t total() const { return before(rows_); }

    /// Calls `use(entry, first, last)` for each entry of a in a part of a row, with the entries of b that it
    /// meets there.
    template <class Use>
    [[gnu::always_inline]] void for_runs(int64_t row, int64_t part, int64_t parts, const Use& use) const {
        const int64_t* starts = starts_;
        const Index* inner = a_.columns;
        const Index* b_offsets = b_offsets_;
        const int64_t first = before(row) + start_of_part(in(row), part, parts);
        const int64_t last = before(row) + start_of_part(in(row), part + 1, parts);
        int64_t entry = a_.offsets[row];
        if (part > 0) entry = routine::first_from(starts, entry + 1, a_.offsets[row + 1], first + 1) - 1;
        for (int64_t term = first; term < last; ++entry) {
            const int64_t shift = b_offsets[inner[entry]] - starts[entry];
            const int64_t end = smaller(last, starts[entry + 1]);
            if (term < end) use(entry, term + shift, end + shift);
            term = end;
        }
    }

    /// Calls `do_row(row, parts)` for each row. Those of one part are shared among threads; each of the
    /// others is called alone, and starts its own. If sums `round`, the parts follow the sizes alone.
    void for_rows(const char* name, function_ref<void(int64_t row, int64_t parts)> do_row,
                  bool round = false) const {
        const int64_t workers = total() < 2 * least_part_terms ? 1
                                : round                        ? most_rounded_row_parts
                                                               : worker_count();
        const auto parts_of = [&](int64_t row) {
            return in(row) > total() / workers ? std::clamp<int64_t>(in(row) / least_part_terms, 1, workers)
                                               : 1;
        };
        int64_t whole_rows = rows_;
        for (int64_t row = 0; workers > 1 && row < rows_; ++row) {
            if (parts_of(row) == 1) continue;
            do_row(row, parts_of(row));
            --whole_rows;
        }
        if (whole_rows == 0) return;
        run_blocks(name, divide_up(total() + rows_, least_part_terms), [&](int64_t block) {
            for (int64_t row = first_row_of(block), last = first_row_of(block + 1); row < last; ++row) {
                if (parts_of(row) == 1) do_row(row, 1);
            }
        });
        ++counters<B>().launches;
    }

private:
    thin_terms(const csr_pattern<Index>& a, const csr_pattern<Index>& b)
        : a_(rows_of(a)),
          b_offsets_(lowered(b.offsets)),
          rows_(a.rows),
          counts_(term_counts<B>(a, b)),
          starts_(lowered(counts_)) {
        accumulate<B>(counts_);
    }

    /// Each term and each row is a step, and blocks have equally many.
    [[nodiscard]] int64_t first_row_of(int64_t block) const {
        int64_t low = 0;
        for (int64_t high = rows_; low < high;) {
            const int64_t middle = low + (high - low) / 2;
            const bool is_before = before(middle) + middle < block * least_part_terms;
            low = is_before ? middle + 1 : low;
            high = is_before ? high : middle;
        }
        return low;
    }

    row_pointers<Index> a_;
    const Index* b_offsets_;
    int64_t rows_;
    count_array counts_;
    const int64_t* starts_;
};

}  // namespace weft::detail::kokkos
