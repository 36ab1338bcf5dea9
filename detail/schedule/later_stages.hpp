#pragma once

#include <weft/detail/passes/groups.hpp>
#include <weft/detail/passes/stages.hpp>
#include <weft/detail/runtime/memory/scratch.hpp>
#include <weft/detail/runtime/room_for_totals.hpp>
#include <weft/detail/schedule/detour.hpp>

#include <optional>
#include <utility>

namespace weft::detail {

struct no_later_statements {
    no_later_statements(const auto& /*executor*/, const auto& /*plan*/) {}
    static bool may_fail_from(std::size_t /*end*/) { return false; }
};

template <class Executor, class Plan>
class later_stages;

/// The memory of the stages that follow a `fuse`'s first write. What their shapes show is taken before it.
template <class Executor, class... Stages>
class later_stages<Executor, hana::basic_tuple<Stages...>> {
public:
    later_stages(Executor& executor, const hana::basic_tuple<Stages...>& plan)
        : executor_(executor), plan_(plan) {}

    /// To be called before a kernel that writes a destination runs the stages up to `end`. Returns whether a
    /// later stage may still run out of memory, or be refused by the device.
    bool may_fail_from(std::size_t end) {
        if (end == sizeof...(Stages)) return false;
        if (!std::exchange(has_reserved_, true)) reserve_from(end);
        return end < end_of_unknown_;
    }

private:
    static constexpr int totals = (total_count<typename Stages::statement_type> + ...);

    void reserve_from(std::size_t first) {
        int64_t teams = 0;
        std::size_t number = 0;
        const auto reserve = [&]<class Statement>(const Statement& work) {
            if (number++ < first) return;
            const bound_kernel<Statement> record(work);
            if (!reserved_for(record) || !is_sure_to_run(record)) end_of_unknown_ = number;
            teams = larger(teams, most_teams_for_totals(work.shape));
        };
        hana::unpack(plan_, [&](const Stages&... stages) { (reserve(stages.work), ...); });
        if constexpr (totals > 0) room_for_totals_.emplace(totals, teams);
    }

    /// False if the back end allocates as it goes.
    template <class Statement>
    bool reserved_for([[maybe_unused]] const bound_kernel<Statement>& work) {
        if constexpr (has_product<Statement> || !works_by_position<Statement> ||
                      scatters_in_steps<Statement> || writes_local<Statement>) {
            return false;
        } else if constexpr (has_scatter<Statement>) {
            return !reason_for_detour(work);
        } else {
            if (!reason_for_detour(work)) return true;
            for (const operand& each : work.operands) {
                if (each.is(role::target))
                    executor_.reserve(byte_count(each.elements(), each.type->element.bytes));
            }
            return true;
        }
    }

    using B = typename Executor::backend;

    template <class Statement>
    static bool is_sure_to_run([[maybe_unused]] const bound_kernel<Statement>& work) {
        if constexpr (requires { engine<B>::is_sure_to_run(work); }) {
            return engine<B>::is_sure_to_run(work);
        } else {
            return true;
        }
    }

    struct room_for_totals {
        room_for_totals(int64_t reductions, int64_t teams)
            : first(reductions * teams * largest_total_bytes),
              second(reductions * teams_to_combine(teams) * largest_total_bytes) {
            first.set_aside();
            second.set_aside();
            if constexpr (requires { engine<B>::prepare_totals(); }) engine<B>::prepare_totals();
        }

        scratch<B> first;
        scratch<B> second;
    };

    Executor& executor_;
    const hana::basic_tuple<Stages...>& plan_;
    std::optional<room_for_totals> room_for_totals_;
    std::size_t end_of_unknown_ = 0;
    bool has_reserved_ = false;
};

}  // namespace weft::detail
