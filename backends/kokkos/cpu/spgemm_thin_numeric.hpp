#pragma once

#include <weft/backends/kokkos/cpu/spgemm_thin_places.hpp>
#include <weft/backends/kokkos/cpu/spgemm_thin_terms.hpp>
#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/sparse/spgemm_numeric.hpp>

#include <algorithm>

// The numeric phase of a thin product on the CPU. Each part of a row adds its terms into sums of its own, and
// those are then added in order.

namespace weft::detail::kokkos {

template <class B, class Semiring, class T, class Index>
class thin_multiplier {
public:
    thin_multiplier(const thin_terms<B, Index>& terms, const matrix_in_memory<T, Index>& a,
                    const matrix_in_memory<T, Index>& b, const matrix_in_memory<T, Index>& result,
                    bool* reached)
        : terms_(terms), a_(a), b_(b), result_(result), reached_(reached) {}

    void run() const {
        terms_.for_rows(
            name, [&](int64_t row, int64_t parts) { multiply(row, parts); },
            rounds<typename Semiring::add, T>);
    }

private:
    using value = in_kernel<T>;
    static constexpr const char* name = "weft::spgemm_thin_numeric";

    void multiply(int64_t row, int64_t parts) const {
        const int64_t length = result_.length_of(row);
        if (length == 0) return;
        const Index* const columns = result_.columns + result_.offsets[row];
        const int64_t terms = terms_.in(row);
        parts = smaller(parts, larger<int64_t>(most_row_sums_for_term * terms / length, 2));
        // A mask's columns may be searched for instead, and then not every term is looked up.
        const int64_t lookups = terms / length < a_.length_of(row) ? terms : length * a_.length_of(row);
        const int64_t words = ranked_places<Index>::words_for(columns, length);
        const bool is_mask = reached_ != nullptr;
        if (words / (is_mask ? most_bitmap_words_for_term : most_unset_words_for_term) >
            larger(lookups, length)) {
            row_scratch<B, Index> room(hashed_places<Index>::slots_for(length));
            return add_row<true>(row, parts, hashed_places<Index>(columns, length, room.data()));
        }
        row_scratch<B, ranked_word> room(words);
        const ranked_places<Index> places(columns, length, room.data());
        run_row_parts<B>(name, parts, [&](int64_t part) {
            places.fill(columns, length, start_of_part(words, part, parts),
                        start_of_part(words, part + 1, parts), is_mask);
        });
        is_mask ? add_row<true>(row, parts, places) : add_row<false>(row, parts, places);
    }

    template <bool MayBeMask, class Places>
    void add_row(int64_t row, int64_t parts, const Places& places) const {
        add_parts(row, parts,
                  [&](int64_t part, value* sums) { add_part<MayBeMask>(row, part, parts, places, sums); });
    }

    void add_parts(int64_t row, int64_t parts, function_ref<void(int64_t part, value* sums)> add_to) const {
        const int64_t length = result_.length_of(row);
        row_scratch<B, value> room((parts - 1) * length);
        value* const copies = room.data();
        value* const sums = result_.values + result_.offsets[row];
        run_row_parts<B>(name, parts, [&](int64_t part) {
            value* const own = part == 0 ? sums : copies + (part - 1) * length;
            std::fill_n(own, length, Semiring::add::template identity<value>);
            add_to(part, own);
        });
        if (parts == 1) return;
        run_row_parts<B>(name, parts, [&](int64_t part) {
            const int64_t last = start_of_part(length, part + 1, parts);
            for (const value* copy = copies; copy != copies + (parts - 1) * length; copy += length) {
                for (int64_t place = start_of_part(length, part, parts); place < last; ++place)
                    sums[place] = Semiring::add::apply(sums[place], copy[place]);
            }
        });
    }

    template <bool MayBeMask, class Places>
    void add_part(int64_t row, int64_t part, int64_t parts, Places places, value* sums) const {
        const int64_t length = result_.length_of(row);
        const Index* const columns = result_.columns + result_.offsets[row];
        bool* const reached = reached_ == nullptr ? nullptr : reached_ + result_.offsets[row];
        const matrix_pointers<T, Index> b = b_;
        const value* const factors = a_.values;
        terms_.for_runs(row, part, parts, [=](int64_t entry, int64_t term, int64_t last) {
            const value factor = factors[entry];
            const auto add = [&](int64_t place) {
                sums[place] =
                    Semiring::add::apply(sums[place], Semiring::multiply::apply(factor, b.values[term]));
                // Parts share these marks, so one that is set is not written again.
                if (MayBeMask && reached != nullptr && !__atomic_load_n(reached + place, __ATOMIC_RELAXED))
                    __atomic_store_n(reached + place, true, __ATOMIC_RELAXED);
            };
            if (MayBeMask && last - term > steps_in_a_search * length) {
                for (int64_t place = 0; place < length; ++place) {
                    term = routine::next_from(b.columns, term, last, columns[place]);
                    if (term < last && b.columns[term] == columns[place]) add(place);
                }
                return;
            }
            for (; term < last; ++term) {
                const int64_t place = places.template of<MayBeMask>(b.columns[term]);
                if (!MayBeMask || place >= 0) add(place);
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
