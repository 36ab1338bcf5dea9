#pragma once

#include <weft/backends/kokkos/cpu/moved_rows.hpp>
#include <weft/backends/kokkos/cpu/spgemm_thin_numeric.hpp>
#include <weft/backends/kokkos/cpu/spgemm_workers.hpp>
#include <weft/detail/sparse/spgemm_numeric.hpp>

#include <algorithm>
#include <vector>

// The numeric phase of SpGEMM on the CPU: Gustavson's row-by-row algorithm, into a known pattern.

namespace weft::detail::kokkos {

/// One worker. A dense table maps each column to its place in the current row of the result, so terms
/// accumulate directly in the output.
template <class B, class Semiring, class T, class Index>
class row_multiplier {
public:
    row_multiplier(const matrix_in_memory<T, Index>& a, const matrix_in_memory<T, Index>& b,
                   const matrix_in_memory<T, Index>& result, bool* reached,
                   const moved_product_rows<B, Index>& moved, int64_t bytes)
        : a_(a),
          b_(b),
          result_(result),
          reached_(reached),
          moved_(moved),
          rows_(a.pattern.rows),
          capacity_(smaller(b.pattern.cols, bytes / int64_t{sizeof(Index)})),
          places_(reached == nullptr ? new_array<B, Index>(capacity_) : zero_array<B, Index>(capacity_)) {}

    void operator()(int64_t row) {
        const Index start = result_.offsets[row];
        const Index length = result_.offsets[row + 1] - start;
        if (length == 0) return;
        const Index* columns = result_.columns + start;
        value* sums = result_.values + start;
        std::fill_n(sums, length, Semiring::add::template identity<value>);

        if (row == after_listed_ && moved_.is_moved(row)) {
            const Index* place = term_places_.data();
            for_terms(row, [&](Index /*column*/, value term) { add(sums[*place++], term); });
            ++after_listed_;
            return;
        }
        const Index left = columns[0];
        const bool has_table = columns[length - 1] - left < capacity_;
        Index* places = lowered(places_);
        for (Index place = 0; has_table && place < length; ++place) places[columns[place] - left] = place;

        if (has_table && reached_ == nullptr) {
            if (row + 1 < rows_ && moved_.is_moved(row + 1)) list_places(row, left);
            return for_terms(row, [=](Index column, value term) { add(sums[places[column - left]], term); });
        }
        add_by_search(row, has_table);
    }

private:
    using value = in_kernel<T>;
    static constexpr std::size_t most_listed_terms = 4096;

    static void add(value& sum, value term) { sum = Semiring::add::apply(sum, term); }

    /// For a mask, or a row too wide for the table.
    void add_by_search(int64_t row, bool has_table) const {
        const Index start = result_.offsets[row];
        const int64_t length = result_.offsets[row + 1] - start;
        const Index* columns = result_.columns + start;
        const Index left = columns[0];
        const Index right = columns[length - 1];
        const Index* places = lowered(places_);
        const matrix_pointers<T, Index> b = b_;
        for (int64_t entry = a_.offsets[row], end = a_.offsets[row + 1]; entry < end; ++entry) {
            const auto add_term = [&, factor = a_.values[entry]](int64_t place, int64_t term) {
                add(result_.values[start + place], Semiring::multiply::apply(factor, b.values[term]));
                if (reached_ != nullptr) reached_[start + place] = true;
            };
            int64_t term = b.offsets[a_.columns[entry]];
            const int64_t last = b.offsets[a_.columns[entry] + 1];
            if (last - term > steps_in_a_search * length) {
                // This row of b is far longer than the result's, as a hub's is, and many rows of a may select
                // it. Search it for the wanted columns instead of reading all of it.
                for (int64_t place = 0; place < length; ++place) {
                    term = routine::next_from(b.columns, term, last, columns[place]);
                    if (term < last && b.columns[term] == columns[place]) add_term(place, term);
                }
                continue;
            }
            for (; term < last; ++term) {
                const Index column = b.columns[term];
                if (column < left || column > right) continue;
                // The table is not cleared between rows, so comparing the column rejects stale places.
                const int64_t place =
                    has_table ? places[column - left] : routine::first_from(columns, 0, length, column);
                if (place < length && columns[place] == column) add_term(place, term);
            }
        }
    }

    /// Records where each term of this row goes. The moved rows that follow reuse the list, and read no
    /// columns of b.
    void list_places(int64_t row, Index left) {
        const Index* places = lowered(places_);
        term_places_.resize(most_listed_terms);
        std::size_t count = 0;
        for_terms(row, [&](Index column, value /*term*/) {
            if (count < most_listed_terms) term_places_[count] = places[column - left];
            ++count;
        });
        after_listed_ = count <= most_listed_terms ? row + 1 : -1;
    }

    template <class Use>
    void for_terms(int64_t row, const Use& use) const {
        const matrix_pointers<T, Index> b = b_;
        for (int64_t entry = a_.offsets[row], end = a_.offsets[row + 1]; entry < end; ++entry) {
            const value factor = a_.values[entry];
            const int64_t inner = a_.columns[entry];
            for (int64_t term = b.offsets[inner], last = b.offsets[inner + 1]; term < last; ++term)
                use(b.columns[term], Semiring::multiply::apply(factor, b.values[term]));
        }
    }

    matrix_pointers<T, Index> a_;
    matrix_pointers<T, Index> b_;
    matrix_pointers<T, Index> result_;
    bool* reached_;
    const moved_product_rows<B, Index>& moved_;
    int64_t rows_;
    int64_t capacity_;
    device_array<Index> places_;
    std::vector<Index> term_places_;
    int64_t after_listed_ = -1;  ///< the row that `term_places_` serves, if it is moved
};

template <class B, class Semiring, class T, class Index>
void multiply_rows(const matrix_in_memory<T, Index>& a, const matrix_in_memory<T, Index>& b,
                   const matrix_in_memory<T, Index>& result, bool* reached) {
    if (const auto terms = thin_terms<B, Index>::of(a.pattern, b.pattern))
        return thin_multiplier<B, Semiring, T, Index>(*terms, a, b, result, reached).run();
    const product_workers workers(a.pattern, b.pattern);
    const moved_product_rows<B, Index> moved(a.pattern, b.pattern);
    workers.run<B>("weft::spgemm_numeric", lowered(a.pattern.offsets), [&] {
        return row_multiplier<B, Semiring, T, Index>(a, b, result, reached, moved, workers.table_bytes());
    });
}

}  // namespace weft::detail::kokkos
