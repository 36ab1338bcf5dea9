#pragma once

#include <weft/detail/passes/stages.hpp>
#include <weft/detail/runtime/slabs.hpp>
#include <weft/detail/schedule/stage_alone.hpp>

#include <array>
#include <cstddef>
#include <utility>

namespace weft::detail {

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

    template <std::size_t... I, std::size_t... Local>
    void run(std::index_sequence<I...> all, std::index_sequence<Local...> /*locals*/) {
        if (ran_in_slabs(all, bound_kernel<typename Stages::statement_type>(stage_at<I>().work)...)) return;

        const auto fill_temporaries = [&] {
            ((repeats_[Local]
                  ? void()
                  : detail::allocate_temporary<(trusts_an_index<typename Stages::statement_type> || ...)>(
                        executor_, stage_at<Local>())),
             ...);
            ((repeats_[Local]
                  ? void()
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
