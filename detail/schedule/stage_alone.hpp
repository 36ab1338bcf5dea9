#pragma once

#include <weft/detail/runtime/memory/engine.hpp>
#include <weft/detail/schedule/detour.hpp>
#include <weft/detail/schedule/executor.hpp>
#include <weft/detail/schedule/place_product.hpp>

#include <optional>

namespace weft::detail {

// Running one stage as a kernel of its own.

/// A `fresh` destination was made for its value: it has that shape, and nothing reads it. No detour is
/// compiled for one.
enum class destination_kind { any, fresh };

template <destination_kind Into, class Executor, statement Statement>
void run_alone(Executor& executor, const Statement& work, [[maybe_unused]] bool may_fail_later = false) {
    bound_kernel<Statement> record(work);
    if constexpr (protects<Executor>) {
        if constexpr (!Executor::fuses && requires { executor.ran_all_or_nothing(record); }) {
            if (executor.ran_all_or_nothing(record)) return;
        }
        executor.protect(work, may_fail_later);
    }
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

}  // namespace weft::detail
