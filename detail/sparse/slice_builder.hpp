#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/sparse/running_totals.hpp>
#include <weft/detail/sparse/slice_routines.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace weft::detail {

/// Prices each layout on a sample of a matrix's rows, and builds the cheapest. A value is `parts` Words.
template <class B, class Index, class Word>
class slice_builder {
public:
    slice_builder(const csr_pattern<Index>& pattern, const shared_buffer& values, int64_t parts)
        : pattern_(pattern),
          words_(make_leaf<Word>(values, shape_of_rank<1>{pattern.entries * parts})),
          parts_(parts),
          rules_(engine<B>::rules_for_slices(pattern)),
          windows_(divide_up(pattern.rows, slice_window)) {}

    row_slices build() {
        if (pattern_.entries == 0) return compressed("it has no entries");
        if (rules_.coded_height == 0) return compressed("this device takes whole rows");
        if (larger(pattern_.rows, pattern_.cols) > most_counted)
            return compressed("its shape needs 64-bit indices");
        const auto marks = zero_array<B, int>(longest_block_run + 1);
        run_routine<B, survey_rows<Index>>(pattern_.rows, pattern_.offsets, pattern_.columns,
                                           rules_.longest_row, marks);
        const std::vector<int> found = read_back<B>(marks);
        has_long_rows_ = found[0] != 0;
        if (has_long_rows_ && rules_.for_teams)
            return compressed(text("a row of over ", rules_.longest_row, " entries would hold up its slice"));
        for (int64_t run = 2; run <= longest_block_run; ++run)
            run_ = found[static_cast<std::size_t>(run)] == 0 ? run : run_;

        order_ = new_array<B, std::uint8_t>(windows_ * slice_window);
        const slice_kind best = cheapest_on_sample();
        return best == slice_kind::none ? compressed(padded) : laid_out(best);
    }

private:
    static constexpr int64_t most_counted = std::numeric_limits<std::int32_t>::max();
    static constexpr std::string_view padded = "its rows are too few or too uneven for slices to pay";
    static constexpr std::array kinds{slice_kind::stencil, slice_kind::diagonals, slice_kind::narrow,
                                      slice_kind::wide};

    static row_slices compressed(std::string_view why) { return {.remark = text("compressed rows: ", why)}; }

    static int64_t code_bytes(slice_kind kind) {
        return kind == slice_kind::narrow ? 2 : kind == slice_kind::wide ? 4 : 0;
    }

    [[nodiscard]] int64_t value_bytes() const { return parts_ * int64_t{sizeof(Word)}; }

    [[nodiscard]] int64_t height_of(slice_kind kind) const {
        return code_bytes(kind) > 0 ? rules_.coded_height : tallest_slice;
    }

    [[nodiscard]] int64_t run_of(slice_kind kind) const { return code_bytes(kind) > 0 ? run_ : 1; }

    [[nodiscard]] int64_t values_in_slot(slice_kind kind) const {
        return kind == slice_kind::stencil ? 1 : height_of(kind) * run_of(kind);
    }

    [[nodiscard]] int64_t bytes_of_slot(slice_kind kind) const {
        return int64_t{sizeof(slice_slot)} + values_in_slot(kind) * value_bytes() +
               height_of(kind) * code_bytes(kind);
    }

    [[nodiscard]] double cost_of(slice_kind kind, int64_t slots) const {
        // Splitting diagonals by value leaves many slots partly filled, and those take longer.
        const double work = kind == slice_kind::stencil              ? 2 * rules_.diagonal_cost
                            : kind == slice_kind::diagonals          ? rules_.diagonal_cost
                            : kind == slice_kind::narrow || run_ > 1 ? rules_.narrow_cost
                                                                     : rules_.wide_cost;
        return static_cast<double>(slots) * (static_cast<double>(bytes_of_slot(kind)) +
                                             static_cast<double>(height_of(kind) * run_of(kind)) * work);
    }

    [[nodiscard]] double compressed_cost(int64_t rows, int64_t entries) const {
        return static_cast<double>(rows) * rules_.row_cost +
               static_cast<double>(entries) *
                   (static_cast<double>(value_bytes() + int64_t{sizeof(Index)}) + rules_.compressed_cost);
    }

    /// See `list_slots`.
    struct slot_pass {
        int64_t windows;
        int64_t every = 1;
        int64_t most = -1;
        int64_t weight = 0;
    };

    void sort(const slot_pass& pass) const {
        run_routine<B, sort_windows<Index>>(pass.windows * slice_window, pattern_.offsets, pattern_.rows,
                                            pass.every, rules_.longest_row, order_);
    }

    /// An odd step is less likely to fall in with a grid's planes.
    [[nodiscard]] int64_t step_of_sample() const {
        return windows_ / std::clamp<int64_t>(windows_ / 8, smaller<int64_t>(windows_, 4), 256) | 1;
    }

    void list(slice_kind kind, const slot_pass& pass, const count_array& starts,
              const device_array<int>& slots = {}, const device_array<Word>& values = {}) const {
        const auto run = [&]<class Routine>(Routine /*routine*/, int64_t items) {
            run_routine<B, Routine>(
                items, pattern_.offsets, pattern_.columns, words_, order_, pattern_.rows, pass.every,
                rules_.longest_row, height_of(kind), run_of(kind), (int64_t{1} << 8 * code_bytes(kind)) - 1,
                kind == slice_kind::stencil ? parts_ : 0, pass.most, pass.weight, starts, slots, values);
        };
        if constexpr (requires { engine<B>::works_in_teams(); }) {
            run(list_slots_in_teams<Index, Word>{}, pass.windows);
        } else {
            run(list_slots<Index, Word>{}, pass.windows * slice_window);
        }
    }

    [[nodiscard]] slice_kind cheapest_on_sample() const {
        const int64_t every = step_of_sample();
        const slot_pass sample{divide_up(windows_, every), every, 2 * rules_.longest_row, 1};
        const int64_t rows = sample.windows * slice_window;
        sort(sample);

        // One array for all the counts, to wait once.
        const int64_t section = rows / rules_.coded_height;
        const auto counts = zero_array<B, int64_t>((std::ssize(kinds) + 1) * section);
        run_routine<B, count_sliced_entries<Index>>(rows, pattern_.offsets, pattern_.rows, every,
                                                    rules_.longest_row, counts);
        count_array next = counts;
        for (const slice_kind kind : kinds) {
            next.op.address.offset += section;
            const bool is_needless = kind == slice_kind::wide && pattern_.cols <= 1 << 16;
            // Rows that do not follow diagonals show it soon.
            slot_pass own = sample;
            if (code_bytes(kind) == 0) own.most = smaller(own.most, 2 * pattern_.entries / pattern_.rows + 4);
            if (!is_needless) list(kind, own, next);
        }
        const std::vector<int64_t> found = read_back<B>(counts);
        auto first = found.begin();
        const auto next_total = [&] {
            first += section;
            return std::accumulate(first - section, first, int64_t{0});
        };

        slice_kind best = slice_kind::none;
        const int64_t sampled = smaller(rows, pattern_.rows);
        const int64_t kept = next_total();
        // Where long rows have most of the entries, taking them apart from the others costs more than slices
        // save.
        if (has_long_rows_ && 2 * kept * pattern_.rows / sampled < pattern_.entries) return best;
        double least = compressed_cost(sampled, kept);
        for (const slice_kind kind : kinds) {
            const double cost = cost_of(kind, next_total());
            if (cost == 0 || cost >= least) continue;
            best = kind;
            least = cost;
        }
        return best;
    }

    [[nodiscard]] row_slices laid_out(slice_kind kind) const {
        const int64_t height = height_of(kind);
        if (code_bytes(kind) > 0 && step_of_sample() > 1) sort({windows_});
        const count_array starts = new_counts<B>(windows_ * slice_window / height);
        // A GPU would wait for a slice with far more slots than its rows have entries.
        const int64_t most = rules_.longest_row * (rules_.for_teams ? 4 : height);
        list(kind, {windows_, 1, most, most_counted}, starts);
        const int64_t count = accumulate_and_count<B>(starts);
        if (count >= most_counted / run_of(kind) ||
            cost_of(kind, count) > 1.1 * compressed_cost(pattern_.rows, pattern_.entries))
            return compressed(padded);

        const auto slots = new_array<B, int>(2 * count);
        const auto values = new_array<B, Word>(count * values_in_slot(kind) * parts_);
        const auto narrow = new_array<B, std::uint16_t>(kind == slice_kind::narrow ? count * height : 0);
        const auto wide = new_array<B, unsigned>(kind == slice_kind::wide ? count * height : 0);
        list(kind, {windows_}, starts, slots, values);
        const auto short_starts = converted_to<B, int>(starts);
        if (kind != slice_kind::stencil) {
            run_routine<B, fill_slots<Index, Word>>(windows_ * slice_window, pattern_.offsets,
                                                    pattern_.columns, words_, order_, pattern_.rows, height,
                                                    run_of(kind), code_bytes(kind) / 2, parts_, short_starts,
                                                    slots, narrow, wide, values);
        }
        return {.kind = kind,
                .for_teams = rules_.for_teams,
                .leaves_long_rows = has_long_rows_,
                .serves_vectors = serves_vectors(kind, count),
                .longest_row = rules_.longest_row,
                .widest_factor = rules_.widest_factor,
                .height = height,
                .run = run_of(kind),
                .bytes = count * bytes_of_slot(kind),
                .starts = short_starts.op.storage,
                .slots = slots.op.storage,
                .codes = kind == slice_kind::narrow ? narrow.op.storage : wide.op.storage,
                .values = values.op.storage,
                .order = code_bytes(kind) > 0 ? order_.op.storage : no_storage(),
                .remark = remark_on(kind, count)};
    }

    [[nodiscard]] int64_t compressed_bytes() const {
        return pattern_.entries * value_bytes() + (pattern_.entries + pattern_.rows) * int64_t{sizeof(Index)};
    }

    /// Where columns are scattered, a GPU's SpMV takes as long as its bytes, and only an SpMM gains from
    /// slices with padding.
    [[nodiscard]] bool serves_vectors(slice_kind kind, int64_t slots) const {
        return !rules_.for_teams || kind != slice_kind::wide ||
               20 * slots * bytes_of_slot(kind) <= 21 * compressed_bytes();
    }

    [[nodiscard]] std::string remark_on(slice_kind kind, int64_t slots) const {
        const std::string columns = text(8 * code_bytes(kind), "-bit columns: ");
        const std::string layout =
            kind == slice_kind::stencil     ? "constant diagonals: neighbouring rows repeat their values"
            : kind == slice_kind::diagonals ? "diagonals: neighbouring rows repeat their pattern"
            : run_ > 1 ? text("dense blocks ", run_, " wide, with ", columns, "entries come in such runs")
                       : text("slices of ", height_of(kind), " rows, with ", columns,
                              "nearby rows have similar lengths");
        return text(layout, ", and take ", divide_up(100 * slots * bytes_of_slot(kind), compressed_bytes()),
                    "% of CSR's bytes",
                    has_long_rows_ ? text(", apart from rows of over ", rules_.longest_row, " entries") : "");
    }

    const csr_pattern<Index>& pattern_;
    device_array<Word> words_;
    int64_t parts_;
    slicing_rules rules_;
    int64_t windows_;
    bool has_long_rows_ = false;
    int64_t run_ = 1;
    device_array<std::uint8_t> order_{};
};

}  // namespace weft::detail
