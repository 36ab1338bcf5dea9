#pragma once

#include <weft/detail/passes/plan.hpp>
#include <weft/detail/schedule/detour.hpp>
#include <weft/detail/schedule/later_stages.hpp>
#include <weft/detail/schedule/shared_kernel.hpp>

#include <array>
#include <utility>

namespace weft::detail {

/// A `fresh` destination was made for its value: it has that shape, and nothing reads it. No detour is
/// compiled for one.
enum class destination_kind { any, fresh };

template <destination_kind Into, class Executor, statement Statement>
void run_alone(Executor& executor, const Statement& work, [[maybe_unused]] bool may_fail_later = false) {
    if constexpr (protects<Executor>) executor.protect(work, may_fail_later);
    bound_kernel<Statement> record(work);
    if constexpr (requires { executor.ran_at_once(record); }) {
        if (executor.ran_at_once(record)) return;
    }
    if constexpr (Into == destination_kind::fresh) {
        detail::run_bound(executor, record);
    } else if constexpr (detours_in_record<Statement>) {
        const auto run = [&] { executor.run(record); };
        overlaps_itself(record) ? detail::detour_in_record(executor, record, target_of(work), run) : run();
    } else {
        const auto run = [&](const auto& safe) { detail::run_kernel(executor, safe); };
        const std::optional<reason> why = reason_for_detour(record);
        if constexpr (requires { requires Executor::guards_on_device && !works_by_position<Statement>; }) {
            // A bad index can stop the copy from a temporary, but not this kernel.
            if (!why && executor.checks_first() && work.op.why == reason::result)
                return executor.as_one_kernel(
                    [&] { run_safely(executor, work, reason::indirect_result, run); });
        }
        if constexpr (may_need_detour<Statement>) {
            if (why) return detour(executor).take(work, *why, run);
        }
        detail::run_bound(executor, record);
    }
}

/// A bad index stops the kernels that would fill temporaries, but not all that read them. So where one
/// `MayHoldIndices` that go unchecked, it starts as 0, which is how a bad index reads.
template <bool MayHoldIndices, class Executor, class Stage>
void allocate_temporary([[maybe_unused]] Executor& executor, [[maybe_unused]] const Stage& planned) {
    if constexpr (!Stage::last) {
        const auto& target = target_of(planned.work);
        using T = typename std::remove_cvref_t<decltype(target)>::value_type;
        allocate_in<T>(*planned.temporary, executor, target.shape);
        if constexpr (MayHoldIndices && requires { requires Executor::guards_on_device; }) {
            const std::size_t bytes = byte_count(element_count(target.shape), sizeof(T));
            if (executor.checks_first() && bytes > 0)
                engine<typename Executor::backend>::clear(*planned.temporary, bytes);
        }
    }
}

template <destination_kind Into, std::size_t First, class Executor, class Plan, class Later, std::size_t... I>
void run_stages(Executor& executor, const Plan& plan, Later& later, std::index_sequence<I...> /*offsets*/) {
    const auto& first = hana::at_c<First>(plan);
    if constexpr (sizeof...(I) > 1) {
        shared_kernel(executor, hana::at_c<First + I>(plan).work...).run([&](std::size_t end) {
            return later.may_fail_from(First + end);
        });
    } else if constexpr (std::remove_cvref_t<decltype(first)>::last) {
        detail::run_alone<Into>(executor, first.work, later.may_fail_from(First + 1));
    } else {
        detail::run_alone<destination_kind::fresh>(executor, first.work);
    }
}

template <destination_kind Into, class Counts, std::size_t Group, class Executor, class Plan, class Later>
void run_group(Executor& executor, const Plan& plan, Later& later) {
    constexpr std::size_t first = Counts::groups.starts[Group];
    constexpr std::size_t count = Counts::groups.starts[Group + 1] - first;
    detail::run_stages<Into, first>(executor, plan, later, std::make_index_sequence<count>{});
}

template <destination_kind Into, class Executor, statement... Statements>
void run_plan(Executor& executor, const Statements&... statements) {
    using counts = counts_of<Statements...>;
    std::array<buffer, static_cast<std::size_t>(counts::temporaries)> temporaries;
    const auto plan = detail::make_plan(temporaries.data(), statements...);
    // Before any kernel, so that running out of memory here changes no array.
    constexpr bool trusts = (trusts_an_index<Statements> || ...);
    hana::unpack(plan,
                 [&](const auto&... stages) { (detail::allocate_temporary<trusts>(executor, stages), ...); });

    std::conditional_t<(protects<Executor> && sizeof...(Statements) > 1),
                       later_stages<Executor, std::remove_const_t<decltype(plan)>>, no_later_statements>
        later(executor, plan);
    [&]<std::size_t... K>(std::index_sequence<K...>) {
        (detail::run_group<Into, counts, K>(executor, plan, later), ...);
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
