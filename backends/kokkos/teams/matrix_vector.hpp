#pragma once

#include <weft/backends/kokkos/teams/partition.hpp>
#include <weft/backends/kokkos/teams/writer.hpp>

namespace weft::detail::kokkos {

/// A team streams its task's terms into shared memory, whatever rows they belong to, so that the matrix is
/// read in full, even loads. Then a thread adds up each row.
template <class Factors, class Output>
struct team_matrix_vector {
    static constexpr const char* name = "weft::matrix_vector";
    static constexpr int resident_teams = 5;
    using T = typename Factors::value_type;

    struct shared_memory {
        T terms[staged_entries + staged_entries / strip_length];
        T strips[staged_entries / strip_length];
        typename team_output<Output>::shared_memory writer;

        /// A gap after each strip keeps rows of 16 or 32 entries out of one another's banks.
        WEFT_KERNEL_FUNCTION T& term(unsigned i) { return terms[i + i / strip_length]; }
    };

    team_product<Factors> product;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const task_start from = product.starts[team.number()];
        const task_start until = product.starts[team.number() + 1];
        const auto count = static_cast<int>(until.entry - from.entry);
        const bool use_strips = product.grid.longest_row > longest_row_without_strips;

        if (count > 0) stage_terms(team.thread(), from, until.row, count, shared, writer.fault);
        team.barrier();
        if (use_strips) {
            const int first = team.thread() * strip_length;
            if (first + strip_length <= count)
                shared.strips[team.thread()] = add_terms(first, first + strip_length, shared);
            team.barrier();
        }

        for (int64_t row = from.row + team.thread(); row <= until.row && row < product.grid.rows;
             row += team_size) {
            const int64_t begin = product.factors.offsets[row] - from.entry;
            const auto first = static_cast<int>(larger<int64_t>(begin, 0));
            const auto last =
                static_cast<int>(smaller<int64_t>(product.factors.offsets[row + 1] - from.entry, count));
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
        writer.finish(team, shared.writer);
    }

private:
    /// Each kind of load is started for all of a thread's entries before any is used. Places past the task's
    /// end read the operand at the task's first column, and their terms are never added.
    WEFT_KERNEL_FUNCTION void stage_terms(int thread, const task_start& from, int64_t last_row, int count,
                                          shared_memory& shared, fault_note& fault) const {
        constexpr int per_thread = staged_entries / team_size;
        const Factors& factors = product.factors;
        const auto dense = open_line(factors.operand, per_axis<1>{}, fault);
        const auto is_own = [&](int i) { return i * team_size < count - thread; };

        task_start place[per_thread];
        typename Factors::index_type column[per_thread];
        T value[per_thread];
        T operand[per_thread];
        const auto first_column = factors.columns[factors.locate(from.entry, from.row, last_row).entry];
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i) {
            if (is_own(i)) place[i] = factors.locate(from.entry + thread + i * team_size, from.row, last_row);
            column[i] = is_own(i) ? load_once(factors.columns + place[i].entry) : first_column;
        }
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i)
            value[i] = is_own(i) ? factors.template value_at<true>(place[i], column[i], fault) : T{};
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i)
            operand[i] = dense.template read<1>(column[i], fault, unit_strides{});
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i) {
            shared.term(static_cast<unsigned>(thread + i * team_size)) =
                Factors::template times<1>(value[i], operand[i]);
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
