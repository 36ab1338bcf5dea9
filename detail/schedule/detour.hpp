#pragma once

#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/memory/keeper.hpp>
#include <weft/detail/schedule/place_product.hpp>

#include <array>
#include <optional>

// A statement that cannot write its destinations directly writes temporaries, which are then copied.

namespace weft::detail {

/// A write whose kernel visits the value's own shape, and so cannot broadcast it.
template <class Statement>
concept keeps_its_shape =
    node_of<Statement, node_kind::write> && (has_product<Statement> || ends_kernel<child_type<0, Statement>>);

/// One position, or one total, is written after every value has been read.
template <class Statement>
concept may_need_detour =
    !writes_total<Statement> && (Statement::rank > 0 || is_opaque<Statement> ||
                                 (has_scatter<Statement> && !node_of<Statement, node_kind::write>));

template <statement Statement>
std::optional<reason> reason_for_detour([[maybe_unused]] const bound_kernel<Statement>& work) {
    if constexpr (may_need_detour<Statement>) {
        if constexpr (keeps_its_shape<Statement>) {
            const auto& have = source_of(work.statement).shape;
            const auto& want = target_of(work.statement).shape;
            // A sparse product does broadcast along its rows.
            if (has_product<Statement> ? have[0] != want[0] : have != want) return reason::broadcast_result;
        }
        if (overlaps_itself(work)) return reason::overlap;
    }
    return std::nullopt;
}

template <class Executor>
class detour {
public:
    explicit detour(Executor& executor) : executor_(executor) {}

    /// `run` is given the statement with temporaries for its targets.
    template <statement Statement, class Run>
    // NOLINTNEXTLINE(performance-unnecessary-value-param): only some statements are changed
    [[gnu::noinline]] void take(Statement work, reason why, const Run& run) {
        // A temporary has its destination's type, so that both routes share one compiled kernel. Some
        // scatters still have to compute in their value's.
        const auto redirected =
            rewrite<node_kind::write>(work, [&]<node_of<node_kind::write> Write>(const Write& store) {
                using T = typename child_type<(scatters_in_steps<Write> ? 0 : 1), Write>::value_type;
                auto shape = target_of(store).shape;
                if constexpr (keeps_its_shape<Statement>) shape = source_of(store).shape;
                return detail::make_write(write<>{why}, source_of(store), allocate<T>(shape));
            });
        run(redirected);

        if constexpr (has_scatter<Statement>) keep_indices(work);
        copy_out(redirected, work, typename Statement::child_numbers{});
    }

private:
    template <class Redirected, class Statement, std::size_t... I>
    void copy_out(const Redirected& filled, const Statement& wanted, std::index_sequence<I...> /*children*/) {
        if constexpr (node_of<Statement, node_kind::write>) {
            run_kernel(executor_, detail::make_write(wanted.op, target_of(filled), target_of(wanted)));
        } else if constexpr (statement<Statement>) {
            (copy_out(child<I>(filled), child<I>(wanted), numbers_under<I, Statement>{}), ...);
        }
    }

    template <class T, std::size_t Rank>
    load_node<T, Rank> allocate(const shape_of_rank<Rank>& shape) {
        return allocate_in<T>(storage_.add(buffer{}), executor_, shape);
    }

    /// Copies the index arrays that a scatter would overwrite while it reads them, as in `x(x) = y`.
    template <class Statement>
    void keep_indices(Statement& work) {
        const bound_kernel<Statement> record(work);
        const auto keep = [&](auto& ids) {
            bool is_written = false;
            for (const operand& each : record.operands)
                is_written |= each.is(role::target) && collide(bound_load(ids), each);
            if (is_written) copy(ids);
        };
        visit<node_kind::write>(work, [&](auto& store) {
            hana::unpack(child<1>(store).children,
                         [&](auto&... ids) { (visit<node_kind::load>(ids, keep), ...); });
        });
    }

    template <class Load>
    void copy(Load& ids) {
        using T = typename Load::value_type;
        const auto [first, last] = reach(footprint_of(bound_load(ids)));
        auto original = make_load<T>(*ids.op.storage, shape_of_rank<1>{last - first + 1});
        original.op.address.offset = first;
        const auto kept = allocate<T>(original.shape);
        run_kernel(executor_, detail::make_write(write<>{reason::overlap}, original, kept));
        ids.op.storage = kept.op.storage;
        ids.op.address.offset -= first;
    }

    Executor& executor_;
    keeper storage_;
};

/// Whether a statement's detour is the same kernel, so that only its record has to change.
template <class Statement>
concept detours_in_record =
    std::same_as<typename Statement::op_type, write<>> && !keeps_its_shape<Statement> &&
    may_need_detour<Statement> &&
    std::same_as<child_type<1, Statement>,
                 load_node<typename child_type<1, Statement>::value_type, Statement::rank>>;

/// Calls `run` once the record's target is a temporary, and then copies that to `target`.
template <class Executor, class T, std::size_t Rank>
[[gnu::noinline]] void detour_in_record(Executor& executor, kernel& work, const load_node<T, Rank>& target,
                                        function_ref<void()> run) {
    buffer storage;
    const auto temporary = allocate_in<T>(storage, executor, target.shape);
    operand& slot = work.operands.back();
    const reason planned = std::exchange(slot.why, reason::overlap);
    work.cuts = 1;
    detail::bind_operand(slot, temporary, Rank, std::index_sequence<>{});
    run();
    run_kernel(executor, detail::make_write(write<>{planned}, temporary, target));
}

/// Calls `run` with the statement, or with its detour.
template <class Executor, statement Statement, class Run>
void run_safely(Executor& executor, const Statement& work, std::optional<reason> why, const Run& run) {
    if constexpr (may_need_detour<Statement>) {
        if (why) return detour(executor).take(work, *why, run);
    }
    run(work);
}

}  // namespace weft::detail
