#pragma once

#include <weft/detail/passes/groups.hpp>
#include <weft/detail/passes/stages.hpp>
#include <weft/detail/runtime/slabs.hpp>
#include <weft/detail/schedule/sibling_stages.hpp>
#include <weft/detail/schedule/stage_alone.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

namespace weft::detail {

template <class Statement, class Source = child_type<0, Statement>>
concept copies_local =
    node_of<Statement, node_kind::write> && std::is_void_v<typename Statement::op_type::operation> &&
    local_load<Source> && Source::arity == 0 && !scatters<Statement> &&
    std::same_as<typename Source::value_type, typename child_type<1, Statement>::value_type>;

/// The stages of one kernel, of which all but the last fill local temporaries.
template <destination_kind Into, class Executor, class... Stages>
class slab_kernel {
public:
    /// `repeats` says which stages need not run.
    slab_kernel(Executor& executor, const bool* repeats, bool may_fail_later, const Stages&... stages)
        : executor_(executor), repeats_(repeats), may_fail_later_(may_fail_later), stages_{&stages...} {}

    void run() { run(std::make_index_sequence<count>{}, std::make_index_sequence<count - 1>{}); }

private:
    static constexpr std::size_t count = sizeof...(Stages);

    template <std::size_t I>
    [[nodiscard]] const auto& stage_at() const {
        return *hana::at_c<I>(stages_);
    }

    using last_stage = std::remove_cvref_t<decltype(*hana::at_c<count - 1>(
        std::declval<hana::basic_tuple<const Stages*...>>()))>;
    static constexpr destination_kind into = last_stage::last ? Into : destination_kind::fresh;

    static constexpr bool may_run_in_place =
        !protects<Executor> && node_of<typename last_stage::statement_type, node_kind::write> &&
        last_stage::statement_type::rank == 2 && works_by_position<typename last_stage::statement_type> &&
        total_count<typename last_stage::statement_type> == 0 &&
        !has_scatter<typename last_stage::statement_type>;

    /// With `keepdims`, a reduction's only user is a copy.
    template <class First, class Last>
    bool ran_without_copy([[maybe_unused]] const First& first, [[maybe_unused]] const Last& last) {
        if constexpr (reduces_axis<First> && copies_local<Last>) {
            bound_kernel<First> totals(first);
            if (!writes_through(totals, bound_kernel<Last>(last))) return false;
            executor_.run(totals);
            return true;
        } else {
            return false;
        }
    }

    /// A library writes a large dense product to the destination, where its users then overwrite it.
    template <std::size_t Own>
    bool ran_in_place() {
        auto product = stage_at<Own>().work;
        auto users = stage_at<count - 1>().work;
        using sums = child_type<1, decltype(product)>;
        using target = child_type<1, decltype(users)>;
        if constexpr (is_opaque<decltype(product)> &&
                      std::same_as<typename sums::value_type, typename target::value_type> &&
                      std::is_void_v<typename decltype(users)::op_type::operation> && target::rank == 2) {
            const auto& place = target_of(stage_at<count - 1>().work);
            if (repeats_[Own] || std::count(repeats_, repeats_ + count, false) != 2 ||
                target_of(product).shape != place.shape ||
                target_of(product).op.address.strides != place.op.address.strides)
                return false;
            const bound_kernel<decltype(users)> apart(stage_at<count - 1>().work);
            if (reads_from(apart, target_in(apart)) ||
                reads_from(bound_kernel<decltype(product)>(product), target_in(apart)))
                return false;
            const auto move = [&]<class Load>(Load& each) {
                if (!local_load<Load> || each.op.storage != stage_at<Own>().temporary) return;
                each.op.storage = place.op.storage;
                each.op.address.offset += place.op.address.offset;
            };
            visit<node_kind::load>(product, move);
            visit<node_kind::load>(users, move);
            if (overlaps_itself(bound_kernel<decltype(users)>(users))) return false;
            executor_.within_next_kernel(
                [&] { detail::run_alone<destination_kind::fresh>(executor_, product); });
            detail::run_alone<destination_kind::fresh>(executor_, users);
            return true;
        } else {
            return false;
        }
    }

    template <std::size_t... I, std::size_t... Local>
    void run(std::index_sequence<I...> all, std::index_sequence<Local...> /*locals*/) {
        if constexpr (count == 2 && !protects<Executor>) {
            if (ran_without_copy(stage_at<0>().work, stage_at<1>().work)) return;
        }
        if (ran_in_slabs(all, bound_kernel<typename Stages::statement_type>(stage_at<I>().work)...)) return;

        if constexpr (may_run_in_place) {
            if ((ran_in_place<Local>() || ...)) return;
        }
        const auto fill_temporaries = [&] {
            std::array done{repeats_[I]...};
            ((repeats_[Local]
                  ? void()
                  : detail::allocate_temporary<(trusts_an_index<typename Stages::statement_type> || ...)>(
                        executor_, stage_at<Local>())),
             ...);
            if constexpr (may_save_passes<typename Stages::statement_type...>)
                detail::run_early_stages(
                    executor_, done.data(), all,
                    bound_kernel<typename Stages::statement_type>(stage_at<I>().work)...);
            ((done[Local] ? void()
                          : detail::run_alone<destination_kind::fresh>(executor_, stage_at<Local>().work)),
             ...);
        };
        if (has_small_temporaries_) {
            executor_.within_next_kernel(fill_temporaries);
        } else {
            executor_.separate(reason::no_slabs);
            fill_temporaries();
        }
        detail::run_alone<into>(executor_, stage_at<count - 1>().work, may_fail_later_);
    }

    template <std::size_t... I>
    bool ran_in_slabs(std::index_sequence<I...> /*all*/,
                      bound_kernel<typename Stages::statement_type>&&... records) {
        std::array<slab_stage, count> stages{slab_stage{&records, !repeats_[I]}...};
        const slab_plan plan(stages, executor_.limits_of_slabs());
        has_small_temporaries_ = plan.has_small_temporaries();
        if constexpr (may_run_in_place && requires {
                          executor_.template ran_with_epilogue<typename Stages::statement_type...>(plan);
                      }) {
            if (executor_.template ran_with_epilogue<typename Stages::statement_type...>(plan)) return true;
        }
        if (plan.slabs() == 0) return false;

        using last = typename last_stage::statement_type;
        if constexpr (into == destination_kind::any) {
            if (reason_for_detour(static_cast<const bound_kernel<last>&>(plan.last()))) return false;
        }
        if constexpr (protects<Executor>) {
            // An update's indices are checked before it writes, and may come from the temporaries.
            if ((has_check<typename Stages::statement_type> || ...) && executor_.checks_first()) return false;
            executor_.protect(stage_at<count - 1>().work, may_fail_later_);
        }
        return executor_.template ran_in_slabs<typename Stages::statement_type...>(plan);
    }

    Executor& executor_;
    const bool* repeats_;
    bool may_fail_later_;
    bool has_small_temporaries_ = true;
    hana::basic_tuple<const Stages*...> stages_;
};

}  // namespace weft::detail
