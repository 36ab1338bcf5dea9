#pragma once

#include <weft/detail/graph/statement.hpp>
#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/sparse/spgemm_symbolic.hpp>

#include <algorithm>
#include <cmath>

// The numeric phase of SpGEMM: each term is added to its entry of a known pattern. If that pattern is a mask,
// terms without an entry are dropped, and the entries that get a term are marked.

namespace weft::detail {

// clang-format off
/// A team takes `taken` entries of a, whatever rows they are in. For each, it walks the matching row of b,
/// finds each term's place in the result's row by binary search, and adds it atomically. If a mask's row is
/// the shorter, it walks that and searches b's.
///
/// A launch does only the walks with a length in (shortest, longest]. Each gets `across` threads, but long
/// ones are put off to a second round, where `slices` whole teams share each.
template <class Index, class T, class Semiring>
struct add_terms : routine {
    using word = Index;
    static constexpr int shared_words = 2 * team_size + 1;

    WEFT_ROUTINE(add_terms,
    WEFT_SHARED Index last_up_to(WEFT_IN(Index) rising, Index length, Index bound) {
        Index place = 0;
        for (Index left = length; left > 1; left -= left >> 1) {
            if (rising[place + (left >> 1)] <= bound) place += left >> 1;
        }
        return place;
    }

    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared,
                         WEFT_IN(Index) a_offsets, WEFT_IN(Index) a_columns, WEFT_IN(T) a_values, int64_t rows,
                         WEFT_IN(Index) b_offsets, WEFT_IN(Index) b_columns, WEFT_IN(T) b_values, int64_t across,
                         int64_t taken, int64_t shortest, int64_t longest, int64_t slices,
                         WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_OUT(T) values, int64_t masked,
                         WEFT_OUT(byte_mark) reached) {
        WEFT_LOCAL(word) put_off = shared + team_size;
        const int64_t first = (int64_t)((unsigned)number / (unsigned)slices) * taken;
        const int slice = (int)((unsigned)number % (unsigned)slices);
        const int count = (int)(a_offsets[rows] - first < taken ? a_offsets[rows] - first : taken);
        if (thread == 0) put_off[team_size] = 0;
        barrier_of(team);

        if (thread < count) {
            const int64_t inner = a_columns[first + thread];
            int64_t length = b_offsets[inner + 1] - b_offsets[inner];
            Index row = length > shortest ? (Index)row_holding(a_offsets, rows, first + thread) : -1;
            if (masked && row >= 0 && offsets[row + 1] - offsets[row] < length) length = offsets[row + 1] - offsets[row];
            const bool is_kept = length > shortest && length <= longest;
            if (!is_kept) row = -1;
            const bool is_put_off = is_kept && length > 16 * across;
            if (is_put_off) put_off[count_in(team, put_off + team_size)] = thread;
            shared[thread] = is_put_off ? ~row : row;
        }
        barrier_of(team);

        for (int turn = shortest > 0; turn < 2; ++turn) {
            const int lanes = turn == 0 ? (int)across : team_size;
            const int items = turn == 0 ? count : (int)put_off[team_size];
            for (int item = thread / lanes; item < items; item += team_size / lanes) {
                const int own = turn == 0 ? item : (int)put_off[item];
                const Index own_row = turn == 0 ? shared[own] : ~shared[own];
                if (own_row < 0) continue;

                const int64_t inner = a_columns[first + own];
                const int64_t b_start = b_offsets[inner];
                const int64_t end = b_offsets[inner + 1];
                const T factor = a_values[first + own];
                const int64_t start = offsets[own_row];
                const Index length = (Index)(offsets[own_row + 1] - start);  // NOLINT(*-use-auto)
                WEFT_IN(Index) row = columns + start;
                const int lane = slice * lanes + thread % lanes;
                const int step = lanes * (int)slices;
                if (masked && length < end - b_start) {
                    for (int64_t place = lane; place < length; place += step) {
                        const int64_t term = b_start + last_up_to(b_columns + b_start, (Index)(end - b_start), row[place]);
                        if (b_columns[term] != row[place]) continue;
                        reached[start + place] = 1;
                        add_term(team, values + start + place, factor, b_values[term]);
                    }
                    continue;
                }
                for (int64_t term = b_start + lane; term < end; term += step) {
                    const Index column = b_columns[term];
                    const Index place = last_up_to(row, length, column);
                    if (masked && row[place] != column) continue;
                    if (masked) reached[start + place] = 1;
                    add_term(team, values + start + place, factor, b_values[term]);
                }
            }
        }
    })
};
// clang-format on

/// A pattern with contiguous values.
template <class T, class Index>
struct matrix_in_memory {
    const csr_pattern<Index>& pattern;
    load_node<T, 1> values;
};

template <class B, class Semiring, class T, class Index>
void team_product_values(const matrix_in_memory<T, Index>& a, const matrix_in_memory<T, Index>& b,
                         const matrix_in_memory<T, Index>& result, const load_node<bool, 1>* reached) {
    using value = in_kernel<T>;
    run_routine<B, fill_array<std::int32_t, value>>(
        result.pattern.entries, scalar_argument<value>{Semiring::add::template identity<value>},
        result.values);
    const auto add = [&](int64_t taken, int64_t shortest, int64_t longest, int64_t slices) {
        run_routine<B, add_terms<Index, value, Semiring>>(
            divide_up(a.pattern.entries, taken) * slices, a.pattern.offsets, a.pattern.columns, a.values,
            a.pattern.rows, b.pattern.offsets, b.pattern.columns, b.values, lanes_across(b.pattern), taken,
            shortest, longest, slices, result.pattern.offsets, result.pattern.columns, result.values,
            reached != nullptr,
            reached != nullptr ? *reached : make_load<bool>(*no_storage(), shape_of_rank<1>{}));
    };
    // Where the result has many entries for each of a's, teams take fewer, so that the rows in progress stay
    // in the cache.
    const bool multiplies_entries = result.pattern.entries / 32 > a.pattern.entries;
    // So they do in a thin product that would otherwise have too few teams to fill the device.
    const bool lacks_teams = is_thin(a.pattern, b.pattern) && a.pattern.entries < team_size * team_size;
    add(multiplies_entries || lacks_teams ? 16 : team_size, 0, longest_ordinary_row, 1);

    if (const int64_t longest = b.pattern.longest_row; longest > longest_ordinary_row) {
        // More slices share a very long row among more teams, but each slice reads all of a's entries again.
        const double balanced = std::sqrt(32.0 * team_size * static_cast<double>(longest) /
                                          static_cast<double>(a.pattern.entries + 1));
        add(team_size, longest_ordinary_row, longest,
            std::clamp<int64_t>(static_cast<int64_t>(balanced), 1, smaller<int64_t>(longest / 2048, 1024)));
    }
}

template <class B, class Semiring, class T, class Index>
void add_product_terms(const matrix_in_memory<T, Index>& left, const matrix_in_memory<T, Index>& right,
                       const matrix_in_memory<T, Index>& product, const load_node<bool, 1>* reached) {
    const common_rows<B, Index> rows(left.pattern, product.pattern);
    const auto factors = compressed_factors<B>(*rows.first, right.pattern);
    const matrix_in_memory<T, Index> a{*factors.first, left.values};
    const matrix_in_memory<T, Index> b{*factors.second, right.values};
    const matrix_in_memory<T, Index> result{*rows.second, product.values};
    if constexpr (requires { engine<B>::spgemm_numeric(Semiring{}, a, b, result, reached); }) {
        engine<B>::spgemm_numeric(Semiring{}, a, b, result, reached);
    } else {
        team_product_values<B, Semiring>(a, b, result, reached);
    }
}

template <class B, class To, class From>
void convert_values(const load_node<From, 1>& given, const load_node<To, 1>& converted) {
    launch_on<engine<B>>(detail::make_write(write<>{}, detail::convert_node<To>(given), converted));
}

/// Up to here, a sum of equal terms keeps about five digits in single precision.
inline constexpr int64_t longest_single_sum = 1024;

/// Each entry has one uncompensated accumulator, which in single precision would stop growing on a long sum.
template <class B, class Semiring, class T, class Index>
void add_terms_in_double(const matrix_in_memory<T, Index>& left, const matrix_in_memory<T, Index>& right,
                         const matrix_in_memory<T, Index>& product, const load_node<bool, 1>* reached) {
    using wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;
    const auto a = new_array<B, wide>(left.pattern.entries);
    const auto b = new_array<B, wide>(right.pattern.entries);
    const auto sums = new_array<B, wide>(product.pattern.entries);
    convert_values<B>(left.values, borrow(a));
    convert_values<B>(right.values, borrow(b));
    add_product_terms<B, Semiring, wide, Index>({left.pattern, borrow(a)}, {right.pattern, borrow(b)},
                                                {product.pattern, borrow(sums)}, reached);
    convert_values<B>(borrow(sums), product.values);
}

template <class B>
bool has_doubles() {
    if constexpr (requires { engine<B>::has_doubles(); }) {
        return engine<B>::has_doubles();
    } else {
        return true;
    }
}

template <class Semiring, class T>
concept adds_singles = is_addition<typename Semiring::add> && std::same_as<real_part<T>, float>;

inline bool may_have_long_sums(const pattern_facts& a, const pattern_facts& b) {
    return smaller(a.longest_row, b.entries) > longest_single_sum;
}

/// For a back end that multiplies on the host: each replay calls `multiply` with the same matrices.
template <class Matrix>
void record_product(recorder& taker,
                    void (*multiply)(const Matrix&, const Matrix&, const Matrix&, const load_node<bool, 1>*),
                    const Matrix& left, const Matrix& right, const Matrix& product,
                    const load_node<bool, 1>* reached) {
    const auto lasting = [&](Matrix matrix) {
        taker.kept.add(matrix.pattern.shared_from_this());
        matrix.values.op.storage = &taker.lasting(*matrix.values.op.storage);
        return matrix;
    };
    taker.keep(*product.values.op.storage, true);
    // A mask's result is filtered next, which makes a pattern.
    if (reached != nullptr) refuse_to_record(unrecordable::size_from_data);
    taker.add([multiply, a = lasting(left), b = lasting(right), c = lasting(product)] {
        multiply(a, b, c, nullptr);
    });
}

/// `reached` is null unless the result's pattern is a mask.
template <class B, class Semiring, class T, class Index>
void spgemm_numeric(const matrix_in_memory<T, Index>& left, const matrix_in_memory<T, Index>& right,
                    const matrix_in_memory<T, Index>& product, const load_node<bool, 1>* reached) {
    require_unspoiled<B>(left.values, right.values);
    const int64_t entries = product.pattern.entries;
    if (entries == 0) return;
    if constexpr (requires { engine<B>::spgemm_numeric(Semiring{}, left, right, product, reached); }) {
        if (active_recorder != nullptr)
            return record_product(*active_recorder, spgemm_numeric<B, Semiring, T, Index>, left, right,
                                  product, reached);
    }
    if (reached != nullptr) engine<B>::clear(*reached->op.storage, static_cast<std::size_t>(entries));
    if constexpr (adds_singles<Semiring, T>) {
        if (may_have_long_sums(left.pattern, right.pattern) && has_doubles<B>())
            return add_terms_in_double<B, Semiring>(left, right, product, reached);
    }
    add_product_terms<B, Semiring>(left, right, product, reached);
}

}  // namespace weft::detail
