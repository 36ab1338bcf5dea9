#pragma once

#include <weft/backends/kokkos/cuda/split_rows.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>

namespace weft::detail::kokkos {

/// Merge path SpMV, in the manner of CSR-Stream. A team streams its task's terms into shared memory, whatever
/// rows they belong to, so that loads of the matrix are coalesced and balanced. Then a thread adds up each
/// row.
template <class Factors, class Output>
struct team_spmv {
    static constexpr const char* name = "weft::spmv";
    static constexpr int resident_teams = 5;
    using T = typename Factors::value_type;
    using index = typename Factors::index_type;

    struct shared_memory {
        T terms[staged_entries + staged_entries / strip_length];
        T strips[staged_entries / strip_length];
        softmax_room<T, Factors::weighs_by_softmax ? staged_entries : softmax_strip> softmax;
        completed_rows completed;
        typename team_output<Output>::shared_memory writer;

        /// A gap after each strip avoids bank conflicts between rows of 16 or 32 entries.
        WEFT_KERNEL_FUNCTION T& term(unsigned i) { return terms[i + i / strip_length]; }
    };

    team_product<Factors> product;
    const int* pages;
    const column_code* codes;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        if constexpr (Factors::weighs_by_softmax) {
            stage_weighted_terms(team, shared, writer.fault);
        } else {
            stage_terms(team.number(), team.thread(), shared, writer.fault);
        }
        team.barrier();

        // Loaded again, since staging needs every register.
        const task_start from = product.starts[team.number()];
        const task_start until = product.starts[team.number() + 1];
        const auto count = static_cast<int>(until.entry - from.entry);
        const index* offsets = product.factors.offsets;
        if (product.grid.longest_row > longest_row_without_strips) {
            const int first = team.thread() * strip_length;
            if (first + strip_length <= count)
                shared.strips[team.thread()] = add_terms(first, first + strip_length, shared);
            team.barrier();
        }

        for (int64_t row = from.row + team.thread(); row <= until.row && row < product.grid.rows;
             row += team_size) {
            const int64_t begin = offsets[row] - from.entry;
            const auto first = static_cast<int>(larger<int64_t>(begin, 0));
            const auto last = static_cast<int>(smaller<int64_t>(offsets[row + 1] - from.entry, count));
            const T sum = last - first > longest_row_without_strips ? add_strips(first, last, shared)
                                                                    : add_terms(first, last, shared);

            if (row == until.row) {
                if (begin < count) *product.pieces.open(team.number()) = sum;
            } else if (begin < 0) {
                *product.pieces.closing(team.number()) = sum;
            } else {
                writer.template write<1>(per_axis<1>{}, row, sum);
            }
        }
        finish_completed_rows<1>(team, product, shared.completed, shared.terms, writer);
        writer.finish(team, shared.writer);
    }

private:
    /// Each kind of load is issued for all of a thread's entries before any is used, to overlap their
    /// latencies. Places past the task's end repeat its last entry, and their terms are never added.
    WEFT_KERNEL_FUNCTION void stage_terms(int64_t task, int thread, shared_memory& shared,
                                          fault_note& fault) const {
        constexpr int per_thread = staged_entries / team_size;
        const Factors& factors = product.factors;
        const task_start from = product.starts[task];
        const task_start until = product.starts[task + 1];
        const int* own_pages = pages == nullptr ? nullptr : pages + task * pages_per_task;
        const bool is_paged = !Factors::shifted && own_pages != nullptr && own_pages[0] >= 0;
        const auto count = static_cast<int>(until.entry - from.entry);
        if (from.row + thread <= until.row) load_soon(factors.offsets + from.row + thread);
        if (count == 0) return;
        const auto dense = open_line(factors.operand, per_axis<1>{}, fault);

        task_start place[per_thread];
        index column[per_thread];
        typename Factors::stored_type stored[per_thread];
        T value[per_thread];
        T operand[per_thread];
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i)
            place[i] =
                factors.locate(from.entry + static_cast<unsigned>(smaller(thread + i * team_size, count - 1)),
                               from.row, until.row);
        const auto load_stored = [&] {
            WEFT_UNROLL
            for (int i = 0; i < per_thread; ++i)
                stored[i] = factors.template stored_at<true>(place[i].entry, fault);
        };
        const auto load_columns = [&](const auto* given) {
            WEFT_UNROLL
            for (int i = 0; i < per_thread; ++i) column[i] = load_once(given + place[i].entry);
        };
        // Contiguous values are loaded before the columns, or the compiler delays them until the columns are
        // decoded. Gathered values come after, or the columns would wait for the gather's indices.
        if constexpr (!Factors::gathers_values) load_stored();
        is_paged ? load_columns(codes) : load_columns(factors.columns);
        if constexpr (Factors::gathers_values) load_stored();
        if (is_paged) {
            WEFT_UNROLL
            for (int i = 0; i < per_thread; ++i)  // NOLINT(modernize-loop-convert)
                column[i] = index{own_pages[static_cast<unsigned>(column[i]) >> page_bits]} << page_bits |
                            (column[i] & ((1 << page_bits) - 1));
        }
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i)
            value[i] = factors.value_from(stored[i], place[i].row, column[i], fault);
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i)
            operand[i] = dense.template read<1>(column[i], fault, unit_strides{});
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i) {
            shared.term(static_cast<unsigned>(thread + i * team_size)) =
                Factors::template times<1>(value[i], operand[i]);
        }
    }

    template <class Team>
    WEFT_KERNEL_FUNCTION void stage_weighted_terms(const Team& team, shared_memory& shared,
                                                   fault_note& fault) const {
        team_softmax<Factors, staged_entries> softmax;
        softmax.weigh(team, product, team.number(), shared.terms, shared.softmax, fault);
        if (product.starts[team.number()].entry == product.starts[team.number() + 1].entry) return;
        const auto dense = open_line(product.factors.operand, per_axis<1>{}, fault);
        WEFT_UNROLL
        for (int i = 0; i < softmax.per_thread; ++i) {
            shared.term(static_cast<unsigned>(team.thread() + i * team_size)) =
                softmax.weights[i] * dense.template read<1>(softmax.columns[i], fault, unit_strides{});
        }
    }

    WEFT_KERNEL_FUNCTION static T add_terms(int first, int last, shared_memory& shared) {
        T sum = Factors::template zero<1>();
        for (int i = first; i < last; ++i)
            sum = Factors::template plus<1>(sum, shared.term(static_cast<unsigned>(i)));
        return sum;
    }

    WEFT_KERNEL_FUNCTION static T add_strips(int first, int last, shared_memory& shared) {
        const int first_strip = (first + strip_length - 1) / strip_length;
        const int last_strip = last / strip_length;
        T sum = add_terms(first, first_strip * strip_length, shared);
        for (int strip = first_strip; strip < last_strip; ++strip)
            sum = Factors::template plus<1>(sum, shared.strips[strip]);
        return Factors::template plus<1>(sum, add_terms(last_strip * strip_length, last, shared));
    }
};

}  // namespace weft::detail::kokkos
