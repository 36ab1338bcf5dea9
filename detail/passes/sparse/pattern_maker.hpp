#pragma once

#include <weft/detail/passes/sparse/pattern_log.hpp>
#include <weft/detail/passes/sparse/workspace.hpp>
#include <weft/detail/runtime/faults.hpp>
#include <weft/detail/sparse/filter.hpp>
#include <weft/detail/sparse/select_rows.hpp>
#include <weft/detail/sparse/sort.hpp>
#include <weft/detail/sparse/spadd.hpp>
#include <weft/detail/sparse/spgemm_narrowing.hpp>
#include <weft/detail/sparse/spgemm_numeric.hpp>

namespace weft::detail {

/// Makes patterns, or finds them in a log, and tells the executor. One that does not launch gets imagined
/// patterns, with as many entries as they could have.
template <class Executor, class Index>
class pattern_maker {
public:
    using pattern = csr_pattern<Index>;
    using derived = derived_pattern<Index>;

    pattern_maker(workspace<Executor>& space, const pattern_log<Index>& log) : space_(space), log_(log) {}

    [[nodiscard]] bool values_wanted() const { return log_.values_wanted; }

    /// A product may touch little of a factor, so wider indices are cached with that.
    template <class From>
    const pattern& of_leaf(const csr_pattern<From>* given, const shape_of_rank<2>& shape,
                           [[maybe_unused]] bool is_factor) {
        if constexpr (std::same_as<From, Index>) {
            if (given != nullptr) return *given;
        } else if constexpr (Executor::launches && sizeof(From) < sizeof(Index)) {
            if (given != nullptr && is_factor)
                return *given->widened([&] { return converted(given, shape).shared_from_this(); });
        }
        return converted(given, shape);
    }

    /// As a kernel reads it.
    const pattern& compressed(const pattern& given) {
        if (!given.is_hypersparse()) return given;  // NOLINT(*-const-ref-from-parameter)
        return with_row_offsets(given);
    }

    const derived& transposed(const pattern& given) {
        return logged({"transposes a pattern", {given.cols, given.rows}, given.entries}, given, given,
                      [&]<class B>(B /*backend*/) { return transpose_pattern<B>(given); });
    }

    const derived& cached_transposed(const pattern& given) {
        return space_.keep(space_.on_backend(
            [&]<class B>(B /*backend*/) { return cached_transpose<B>(given); },
            [&] {
                const auto sources = imagined_array<Index>(given.entries);
                const transposed_from<Index> origin{given.offsets, given.columns, sources};
                return derived{
                    with_origin(*imagined_pattern({given.cols, given.rows}, given.entries), {origin}),
                    sources};
            }));
    }

    /// If it `may_decline`, it does so where the rows have over twice the matrix's entries. It then tells the
    /// workspace, and gives empty rows.
    const shifted_pattern<Index>& shifted(const pattern& given, const load_node<int64_t, 1>& ids,
                                          bool may_decline) {
        note_operand("selects rows", given);
        const int64_t count = ids.shape[0];
        const int64_t most_entries =
            may_decline ? smaller<int64_t>(2 * given.entries, std::numeric_limits<Index>::max())
                        : std::numeric_limits<int64_t>::max();
        return space_.keep(space_.on_backend(
            [&]<class B>(B /*backend*/) {
                fault_log<B>::of_this_thread().throw_if_any();
                const auto rows = shifted_rows<B>(given, ids, most_entries);
                if (rows) return *rows;
                space_.has_declined_rows = true;
                return empty_rows<B>(given, count);
            },
            [&] {
                return shifted_pattern<Index>{
                    imagined_pattern({count, given.cols}, at_most(count, given.longest_row)),
                    imagined_array<Index>(count)};
            }));
    }

    const derived& packed(const shifted_pattern<Index>& selected, int64_t value_bytes) {
        return made(
            {"lists the entries of the selected rows", selected.rows->shape(), selected.rows->entries},
            [&]<class B>(B /*backend*/) { return packed_rows<B>(selected, {"selection", value_bytes}); });
    }

    const derived& sliced(const pattern& given, const axis_slice& chosen, int64_t count) {
        note_operand("selects rows", given);
        return made({"lists the entries of the selected rows", {count, given.cols}, given.entries},
                    [&]<class B>(B /*backend*/) { return sliced_rows<B>(given, chosen, count); });
    }

    const derived& filtered(const pattern& given, const load_node<bool, 1>& keep) {
        note_operand("filters entries", given);
        return made({"lists the entries that are kept", given.shape(), given.entries},
                    [&]<class B>(B /*backend*/) { return filter_pattern<B>(given, keep); });
    }

    const derived& merged(const pattern& a, const pattern& b, bool unites, const purpose& result) {
        return logged({unites ? "unites two patterns" : "intersects two patterns", a.shape(),
                       unites ? smaller(a.entries + b.entries, at_most(a.rows, a.cols))
                              : smaller(a.entries, b.entries)},
                      a, b, [&]<class B>(B /*backend*/) { return spadd_symbolic<B>(a, b, unites, result); });
    }

    /// A pattern with all of a product's entries that are in the mask.
    const pattern& masking(const pattern& mask, const pattern& a, const pattern& b) {
        return *space_.keep(
            space_.on_backend([&]<class B>(B /*backend*/) { return narrow_mask<B>(mask, a, b); },
                              [&] { return mask.shared_from_this(); }));
    }

    /// `narrowed` is null, or stands for the two factors.
    const pattern& multiplied(const pattern& a, const pattern& b, const narrowed_factors<Index>* narrowed,
                              int64_t value_bytes) {
        const matrix_step step{.what = "finds the pattern of a product",
                               .shape = {a.rows, b.cols},
                               .entries = smaller(at_most(a.entries, b.longest_row), at_most(a.rows, b.cols)),
                               .temporaries = 0,
                               .factor_entries = a.entries + b.entries};
        return *logged(step, a, b, [&]<class B>(B /*backend*/) {
                    return derived{spgemm_symbolic<B>(narrowed != nullptr ? *narrowed->left : a,
                                                      narrowed != nullptr ? *narrowed->right : b,
                                                      {"matmul", value_bytes})};
                }).pattern;
    }

    /// `reached` is null unless the result's pattern is a mask. The result's values are no factor's.
    template <class Semiring, class T>
    void multiply(const matrix_in_memory<T, Index>& a, const matrix_in_memory<T, Index>& b,
                  const matrix_in_memory<T, Index>& result, const load_node<bool, 1>* reached,
                  bool is_result) {
        if (!values_wanted()) return;
        if constexpr (Executor::launches)
            spgemm_numeric<typename Executor::backend, Semiring>(a, b, result, reached);
        const bool is_masked = reached != nullptr;
        space_.executor.built({.what = is_masked ? "computes a product at the entries of its mask"
                                                 : "computes the values of a product",
                               .shape = result.pattern.shape(),
                               .entries = result.pattern.entries,
                               .temporaries = is_result ? 0 : (is_masked ? 2 : 1),
                               .factor_entries = a.pattern.entries + b.pattern.entries});
    }

private:
    template <class From>
    [[gnu::noinline]] const pattern& converted(const csr_pattern<From>* given,
                                               const shape_of_rank<2>& shape) {
        return *prepared(shape, given == nullptr ? 0 : given->entries, [&]<class B>(B /*backend*/) {
                    const unrecorded once;
                    return derived{given == nullptr ? empty_pattern<B, Index>()
                                                    : with_index_type<B, Index>(*given, "csr")};
                }).pattern;
    }

    [[gnu::noinline]] const pattern& with_row_offsets(const pattern& given) {
        return *prepared(given.shape(), given.entries, [&]<class B>(B /*backend*/) {
                    return derived{with_offsets<B>(given)};
                }).pattern;
    }

    /// A product of sizes that cannot overflow, even in bytes.
    static int64_t at_most(int64_t a, int64_t b) {
        constexpr int64_t most = int64_t{1} << 48;
        return a != 0 && b > most / a ? most : a * b;
    }

    static shared_pattern<Index> imagined_pattern(const shape_of_rank<2>& shape, int64_t entries) {
        return make_pattern(shape, shape[1], imagined_array<Index>(offset_count(shape[0])),
                            imagined_array<Index>(entries));
    }

    /// For the steps that are taken again in each numeric phase: their operand must still be the planned one.
    void note_operand([[maybe_unused]] std::string_view what, [[maybe_unused]] const pattern& given) {
        if constexpr (Executor::launches) {
            using B = typename Executor::backend;
            if (log_.to_replay) log_.template replay<B>(what, given, given);
            log_.template record<B>(what, given, given, {});
        }
    }

    template <class Make>
    const derived& prepared(const shape_of_rank<2>& shape, int64_t entries, const Make& make) {
        return space_.keep(space_.on_backend(make, [&] {
            return derived{imagined_pattern(shape, entries), imagined_array<Index>(entries),
                           imagined_array<Index>(entries)};
        }));
    }

    template <class Make>
    const derived& made(matrix_step step, const Make& make) {
        const derived& result = prepared(step.shape, step.entries, make);
        step.scratch_bytes =
            (result.sources.shape[0] + result.second_sources.shape[0]) * int64_t{sizeof(Index)};
        space_.executor.built(step);
        return result;
    }

    /// For the steps that depend on patterns alone.
    template <class Make>
    const derived& logged(const matrix_step& step, [[maybe_unused]] const pattern& a,
                          [[maybe_unused]] const pattern& b, const Make& make) {
        if constexpr (Executor::launches) {
            using B = typename Executor::backend;
            if (log_.to_replay) return log_.template replay<B>(step.what, a, b);
            const derived& result = made(step, make);
            log_.template record<B>(step.what, a, b, result);
            return result;
        } else {
            return made(step, make);
        }
    }

    workspace<Executor>& space_;
    pattern_log<Index> log_;
};

}  // namespace weft::detail
