#pragma once

#include <weft/detail/passes/sparse/resolved.hpp>
#include <weft/detail/passes/sparse/traits.hpp>
#include <weft/detail/sparse/spgemm_narrowing.hpp>
#include <weft/detail/sparse/spgemm_numeric.hpp>

namespace weft::detail {

/// The factors of a sparse product, as its routines read them.
template <class T, class Index, work_counts Work>
struct stored_factors {
    static constexpr work_counts work = Work;

    matrix_in_memory<T, Index> left;
    matrix_in_memory<T, Index> right;
    const narrowed_factors<Index>* narrowed;  ///< null if both are whole
};

/// Decides whether a sparse product is narrowed to what it touches of a large factor, and puts the values
/// that it needs in memory. Narrowing counts only as launches.
template <class Executor, class Index>
class narrowing {
public:
    narrowing(workspace<Executor>& space, bool values_wanted)
        : space_(space), values_wanted_(values_wanted) {}

    /// `left` and `right` are the resolved children of `Product`, in the other order if it is `Flipped`.
    /// `store` computes the values of a resolved matrix.
    template <class Semiring, class Product, bool Flipped, class Left, class Right, class Store>
    auto factors(const Left& left, const Right& right, const Store& store) {
        using T = typename Product::value_type;
        constexpr bool narrows_left = may_narrow<child_type<(Flipped ? 1 : 0), Product>, Left>;
        constexpr bool narrows_right = may_narrow<child_type<(Flipped ? 0 : 1), Product>, Right>;
        // Otherwise the product reads the rows that it selects where they are.
        const bool prepares_right =
            !Right::is_in_memory || right.pattern->is_hypersparse() ||
            (adds_singles<Semiring, T> && may_have_long_sums(*left.pattern, *right.pattern));
        const part* found =
            narrowed(*left.pattern, *right.pattern, narrows_left, narrows_right && prepares_right);
        const auto if_on = [&](factor_side side) {
            return found != nullptr && found->narrowed == side ? found : nullptr;
        };
        const auto a = values_of<narrows_left>(left, if_on(factor_side::left), store);
        const auto b = values_of<narrows_right>(right, if_on(factor_side::right), store);
        return stored_factors<T, Index, decltype(a)::work + decltype(b)::work>{
            {found != nullptr ? *found->left : *left.pattern, a.value},
            {found != nullptr ? *found->right : *right.pattern, b.value},
            found};
    }

private:
    using pattern = csr_pattern<Index>;
    using part = narrowed_factors<Index>;

    /// A factor whose pattern or stored values had to be computed has cost by all its entries already.
    template <class Factor, class Found>
    static constexpr bool may_narrow =
        Executor::launches && has_lasting_pattern<Factor> &&
        kernel_total<count_of_kind<node_kind::load>, decltype(Found::stored)> <= 2;

    /// Null unless the product touches little of a factor that may be narrowed.
    const part* narrowed([[maybe_unused]] const pattern& a, [[maybe_unused]] const pattern& b,
                         [[maybe_unused]] bool may_narrow_a, [[maybe_unused]] bool may_narrow_b) {
        if constexpr (Executor::launches) {
            using B = typename Executor::backend;
            if (active_recorder != nullptr) return nullptr;  // a replay cannot make patterns
            auto found = may_narrow_b ? narrow_right_factor<B>(a, b) : std::nullopt;
            if (!found && may_narrow_a) found = narrow_left_factor<B>(a, b);
            if (found) return &space_.keep(std::move(*found));
        }
        return nullptr;
    }

    /// The values of a factor, or of what is left of it in `kept`, unless that is null. The work is the
    /// whole's.
    template <bool MayNarrow, class Found, class Store>
    auto values_of(const Found& whole, [[maybe_unused]] const part* kept,
                   [[maybe_unused]] const Store& store) {
        if constexpr (Found::is_in_memory) {
            if constexpr (MayNarrow) {
                if (kept != nullptr && values_wanted_)
                    return after<Found::work>(borrow(
                        space_.keep(gathered_from<typename Executor::backend>(whole.stored, kept->sources))));
            }
            return after<Found::work>(whole.stored);
        } else {
            constexpr work_counts work = decltype(store(whole))::work;
            if constexpr (MayNarrow) {
                if (kept != nullptr) return after<work>(store(touched(whole, *kept)).stored);
            }
            return after<work>(store(whole).stored);
        }
    }

    /// The narrowed factor, with its values still to be computed. Dense operands are read at the entries'
    /// places in the whole.
    template <class Found>
    auto touched(const Found& whole, const part& kept) {
        const pattern& own = kept.narrowed == factor_side::left ? *kept.left : *kept.right;
        const pattern& places =
            decltype(whole.values)::rank == 0
                ? own
                : *space_.keep(places_in_whole<typename Executor::backend>(kept, whole.pattern->shape()));
        return make_resolved<no_work>(places, gathered_entries(whole.stored, borrow(kept.sources)),
                                      whole.values);
    }

    workspace<Executor>& space_;
    bool values_wanted_;
};

}  // namespace weft::detail
