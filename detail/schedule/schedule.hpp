#pragma once

#include <weft/detail/passes/plan.hpp>
#include <weft/detail/runtime/repeated_stages.hpp>
#include <weft/detail/schedule/detour.hpp>
#include <weft/detail/schedule/later_stages.hpp>
#include <weft/detail/schedule/repeated_products.hpp>
#include <weft/detail/schedule/row_kernel.hpp>
#include <weft/detail/schedule/shared_kernel.hpp>
#include <weft/detail/schedule/slab_kernel.hpp>
#include <weft/detail/schedule/stage_alone.hpp>

#include <array>
#include <utility>

namespace weft::detail {

template <destination_kind Into, std::size_t First, class Executor, class Plan, class Later, std::size_t... I>
void run_stages(Executor& executor, const Plan& plan, const bool* repeats,
                [[maybe_unused]] const repeated_products_of<Plan>& products, Later& later,
                std::index_sequence<I...> /*offsets*/) {
    const auto& first = hana::at_c<First>(plan);
    using first_stage = std::remove_cvref_t<decltype(first)>;
    constexpr std::size_t end = First + sizeof...(I);
    if constexpr (first_stage::is_local && has_product<typename first_stage::statement_type>) {
        if (repeats[end - 1]) return;
        const auto& last = hana::at_c<end - 1>(plan);
        constexpr destination_kind into =
            std::remove_cvref_t<decltype(last)>::last ? Into : destination_kind::fresh;
        [&]<std::size_t... Total>(std::index_sequence<Total...>) {
            detail::run_row_kernel<into>(executor, repeats + First, last.work,
                                         hana::at_c<First + Total>(plan)...);
        }(std::make_index_sequence<sizeof...(I) - 1>{});
    } else if constexpr (first_stage::is_local) {
        if (repeats[end - 1]) return;
        const bool may_fail_later = hana::at_c<end - 1>(plan).last && later.may_fail_from(end);
        slab_kernel<Into, Executor, std::remove_cvref_t<decltype(hana::at_c<First + I>(plan))>...>(
            executor, repeats + First, may_fail_later, hana::at_c<First + I>(plan)...)
            .run();
    } else if constexpr (sizeof...(I) > 1) {
        // One of these that fills a temporary is the first of its statement, and so repeats none.
        shared_kernel(executor, hana::at_c<First + I>(plan).work...).run([&](std::size_t part) {
            return later.may_fail_from(First + part);
        });
    } else if (!repeats[First]) {
        constexpr destination_kind into = first_stage::last ? Into : destination_kind::fresh;
        const bool may_fail_later = first_stage::last && later.may_fail_from(end);
        if (!products.template ran<First, into>(executor, may_fail_later))
            detail::run_alone<into>(executor, first.work, may_fail_later);
    }
}

template <destination_kind Into, class Counts, std::size_t Group, class Executor, class Plan, class Later>
void run_group(Executor& executor, const Plan& plan, const bool* repeats,
               const repeated_products_of<Plan>& products, Later& later) {
    constexpr std::size_t first = Counts::groups.starts[Group];
    constexpr std::size_t count = Counts::groups.starts[Group + 1] - first;
    detail::run_stages<Into, first>(executor, plan, repeats, products, later,
                                    std::make_index_sequence<count>{});
}

/// Whether a stage may turn out to repeat another. A record does not show what an opaque operation holds.
template <class Stage, class... Stages>
concept has_twin = !Stage::last && (int{std::same_as<Stage, Stages>} + ...) > 1 &&
                   (!is_opaque<typename Stage::statement_type> ||
                    std::is_empty_v<typename child_type<0, typename Stage::statement_type>::op_type>);

template <class... Stages>
void find_repeats_in(const hana::basic_tuple<Stages...>& plan, std::span<buffer*> places,
                     std::span<bool> repeats) {
    const auto record_of = []<class Stage>([[maybe_unused]] const Stage& planned) {
        if constexpr (has_twin<Stage, Stages...>) {
            return bound_kernel<typename Stage::statement_type>(planned.work);
        } else {
            return kernel{};
        }
    };
    hana::unpack(plan, [&](const Stages&... stages) {
        [&](const auto&... records) {
            std::array known{stage_record{
                has_twin<Stages, Stages...> ? &records : nullptr, first_of_type<Stages, Stages...>(),
                slots_in<typename Stages::statement_type>.scalars, stages.temporary, Stages::is_local}...};
            find_repeats(known, places, repeats);
        }(record_of(stages)...);
    });
}

template <class Plan>
inline constexpr bool has_twins = false;

template <class... Stages>
inline constexpr bool has_twins<hana::basic_tuple<Stages...>> = (has_twin<Stages, Stages...> || ...);

template <destination_kind Into, class Executor, statement... Statements>
void run_plan(Executor& executor, const Statements&... statements) {
    using counts = counts_of<Statements...>;
    using plan_type = decltype(detail::make_plan(nullptr, statements...));
    std::array<buffer, counts::cuts> temporaries;
    std::array<buffer*, counts::cuts> places{};
    for (std::size_t cut = 0; cut != counts::cuts; ++cut) places[cut] = &temporaries[cut];
    std::array<bool, counts::facts.size()> repeats{};
    if constexpr (has_twins<plan_type>)
        detail::find_repeats_in(detail::make_plan(places.data(), statements...), places, repeats);

    const plan_type plan = detail::make_plan(places.data(), statements...);
    // Before any kernel, so that running out of memory here changes no array.
    constexpr bool trusts = (trusts_an_index<Statements> || ...);
    hana::unpack(plan, [&](const auto&... stages) {
        const bool* repeated = repeats.data();
        ((*repeated++ || stages.is_local ? void() : detail::allocate_temporary<trusts>(executor, stages)),
         ...);
    });

    const repeated_products_of<plan_type> products(executor, plan, repeats.data());

    std::conditional_t<(protects<Executor> && sizeof...(Statements) > 1), later_stages<Executor, plan_type>,
                       no_later_statements>
        later(executor, plan);
    [&]<std::size_t... K>(std::index_sequence<K...>) {
        (detail::run_group<Into, counts, K>(executor, plan, repeats.data(), products, later), ...);
    }(std::make_index_sequence<counts::groups.count>{});
}

/// Plans statements, and makes the decisions that need sizes and storage. They borrow their storage.
template <destination_kind Into = destination_kind::any, class Executor, statement First, statement... Rest>
void schedule(Executor& executor, const First& first, const Rest&... rest) {
    require_closed<First, Rest...>();
    // Most plans are one stage. A tuple of stages would cost compile time, and its copies run time.
    if constexpr (sizeof...(Rest) > 0 || has_kind<node_kind::stored, decltype(detail::with_cuts(first))>) {
        detail::run_plan<Into>(executor, first, rest...);
    } else if constexpr (has_kind<node_kind::reindex, First>) {
        detail::run_alone<Into>(executor, detail::without_views(first));
    } else {
        detail::run_alone<Into>(executor, first);
    }
}

}  // namespace weft::detail
