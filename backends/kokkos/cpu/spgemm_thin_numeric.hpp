#pragma once

#include <weft/backends/kokkos/cpu/spgemm_thin_terms.hpp>
#include <weft/detail/sparse/spgemm_numeric.hpp>

#include <algorithm>
#include <bit>

// The numeric phase of a thin product on the CPU. Each part of a row adds its terms into sums of its own, and
// those are then added in order.

namespace weft::detail::kokkos {

/// The place of each column in one row of the result: a dense table if `lookups` pay for it, and otherwise a
/// hash table with linear probing.
template <class B, class Index>
class column_places {
public:
    column_places(const Index* columns, int64_t length, int64_t lookups, int64_t parts, bool is_mask)
        : columns_(columns),
          left_(columns[0]),
          width_(columns[length - 1] - left_ + 1),
          is_dense_(width_ / most_table_columns_for_term <= larger(lookups, length)),
          slots_(is_dense_ ? width_ : static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(4 * length)))),
          room_(slots_) {
        Index* const table = room_.data();
        if (is_dense_) {
            run_row_parts<B>("weft::spgemm_thin_places", parts, [&](int64_t part) {
                const int64_t first = start_of_part(length, part, parts);
                const int64_t last = start_of_part(length, part + 1, parts);
                if (is_mask && first < last) {
                    std::fill(table + (columns[first] - left_),
                              table + (last < length ? columns[last] - left_ : width_), -1);
                }
                for (int64_t place = first; place < last; ++place)
                    table[columns[place] - left_] = static_cast<Index>(place);
            });
            return;
        }
        std::fill_n(table, slots_, -1);
        const hashed lookup = hashed_lookup();
        for (int64_t place = 0; place < length; ++place)
            table[lookup.slot_of(columns[place])] = static_cast<Index>(place);
    }

    /// Calls `use(place_of)`, with a function that gives -1 for a column that a mask lacks.
    template <class Use>
    void with_lookup(const Use& use) {
        if (!is_dense_) return use(hashed_lookup());
        use([table = room_.data(), left = left_, width = width_](Index column) -> int64_t {
            return column >= left && column - left < width ? table[column - left] : -1;
        });
    }

private:
    struct hashed {
        const Index* table;
        const Index* columns;
        std::uint64_t last_slot;
        int shift;

        /// The slot that has this column, or else an empty one.
        [[nodiscard]] std::uint64_t slot_of(Index column) const {
            std::uint64_t slot = static_cast<std::uint64_t>(column) * 0x9E37'79B9'7F4A'7C15 >> shift;
            while (table[slot] >= 0 && columns[table[slot]] != column) slot = (slot + 1) & last_slot;
            return slot;
        }

        int64_t operator()(Index column) const { return table[slot_of(column)]; }
    };

    hashed hashed_lookup() {
        const auto last_slot = static_cast<std::uint64_t>(slots_ - 1);
        return {room_.data(), columns_, last_slot, std::countl_zero(last_slot)};
    }

    const Index* columns_;
    int64_t left_;
    int64_t width_;
    bool is_dense_;
    int64_t slots_;
    row_scratch<B, Index> room_;
};

template <class B, class Semiring, class T, class Index>
class thin_multiplier {
public:
    thin_multiplier(const thin_terms<B, Index>& terms, const matrix_in_memory<T, Index>& a,
                    const matrix_in_memory<T, Index>& b, const matrix_in_memory<T, Index>& result, bool* reached)
        : terms_(terms), a_(a), b_(b), result_(result), reached_(reached) {}

    void run() const {
        terms_.for_rows(name, [&](int64_t row, int64_t parts) { multiply(row, parts); });
    }

private:
    using value = in_kernel<T>;
    static constexpr const char* name = "weft::spgemm_thin_numeric";

    void multiply(int64_t row, int64_t parts) const {
        const int64_t length = result_.length_of(row);
        if (length == 0) return;
        const int64_t terms = terms_.in(row);
        parts = smaller(parts, larger<int64_t>(most_row_sums_for_term * terms / length, 2));
        // A mask's row may be searched for instead, and then the terms are not all looked up.
        const int64_t lookups = terms / length < a_.length_of(row) ? terms : length * a_.length_of(row);
        column_places<B, Index> places(result_.columns + result_.offsets[row], length, lookups, parts,
                                       reached_ != nullptr);
        row_scratch<B, value> copies((parts - 1) * length);
        value* const sums = result_.values + result_.offsets[row];
        run_row_parts<B>(name, parts, [&](int64_t part) {
            value* const own = part == 0 ? sums : copies.data() + (part - 1) * length;
            std::fill_n(own, length, Semiring::add::template identity<value>);
            places.with_lookup([&](auto place_of) { add_terms_of(row, part, parts, place_of, own); });
        });
        if (parts == 1) return;
        run_row_parts<B>(name, parts, [&](int64_t part) {
            const int64_t last = start_of_part(length, part + 1, parts);
            for (const value* copy = copies.data(); copy != copies.data() + (parts - 1) * length; copy += length) {
                for (int64_t place = start_of_part(length, part, parts); place < last; ++place)
                    sums[place] = Semiring::add::apply(sums[place], copy[place]);
            }
        });
    }

    template <class Lookup>
    void add_terms_of(int64_t row, int64_t part, int64_t parts, Lookup place_of, value* sums) const {
        const int64_t length = result_.length_of(row);
        const Index* const columns = result_.columns + result_.offsets[row];
        bool* const reached = reached_ == nullptr ? nullptr : reached_ + result_.offsets[row];
        const matrix_pointers<T, Index> b = b_;
        const value* const factors = a_.values;
        terms_.for_runs(row, part, parts, [=](int64_t entry, int64_t term, int64_t last) {
            const auto add = [&, factor = factors[entry]](int64_t place) {
                sums[place] = Semiring::add::apply(sums[place], Semiring::multiply::apply(factor, b.values[term]));
                // Parts share these marks, so one that is set is not written again.
                if (reached != nullptr && !__atomic_load_n(reached + place, __ATOMIC_RELAXED))
                    __atomic_store_n(reached + place, true, __ATOMIC_RELAXED);
            };
            if (last - term > steps_in_a_search * length) {
                for (int64_t place = 0; place < length; ++place) {
                    term = routine::next_from(b.columns, term, last, columns[place]);
                    if (term < last && b.columns[term] == columns[place]) add(place);
                }
                return;
            }
            for (; term < last; ++term) {
                if (const int64_t place = place_of(b.columns[term]); place >= 0) add(place);
            }
        });
    }

    const thin_terms<B, Index>& terms_;
    matrix_pointers<T, Index> a_;
    matrix_pointers<T, Index> b_;
    matrix_pointers<T, Index> result_;
    bool* reached_;
};

}  // namespace weft::detail::kokkos
