#pragma once

#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/runtime/sibling_walks.hpp>

#include <array>
#include <cstddef>
#include <utility>

// What the types of a kernel's stages say of its siblings: see detail/runtime/sibling_walks.hpp.

namespace weft::detail {

template <class Terms>
concept takes_local_centre = requires {
    requires Terms::op_type::operation::takes_any_centre;
    requires local_load<child_type<1, Terms>>;
};

template <class Statement>
constexpr walk_kind kind_of_walk() {
    if constexpr (reduces_axis<Statement> && !has_check<Statement>) {
        using terms = child_type<0, child_type<0, Statement>>;
        constexpr int locals = kernel_total<count_of_locals, terms>;
        if (locals == 0) return walk_kind::independent;
        if (locals == 1 && takes_local_centre<terms>) return walk_kind::centred;
    }
    return walk_kind::other;
}

template <class Statement>
constexpr std::size_t walked_axis() {
    if constexpr (kind_of_walk<Statement>() != walk_kind::other) {
        return Statement::rank * most_slab_rank + child_type<0, Statement>::op_type::along;
    } else {
        return 0;
    }
}

template <class Statement, class... Statements>
constexpr std::size_t first_of_type() {
    const std::array same{std::same_as<Statement, Statements>...};
    return static_cast<std::size_t>(std::find(same.begin(), same.end(), true) - same.begin());
}

/// Those with a centre come first, since it may be overwritten by the true mean.
template <std::size_t Stages>
struct sibling_list {
    std::size_t count = 0;
    std::array<std::size_t, Stages> stages{};

    [[nodiscard]] constexpr bool has(std::size_t stage) const {
        return std::find(stages.begin(), stages.begin() + count, stage) != stages.begin() + count;
    }
};

/// The local stages that take the same axis as the first that could be a sibling. A later stage of one type
/// repeats the first, or else reads another array.
template <class... Statements>
inline constexpr auto siblings_among = [] {
    constexpr std::size_t count = sizeof...(Statements);
    constexpr std::array axes{walked_axis<Statements>()...};
    constexpr std::array firsts{first_of_type<Statements, Statements...>()...};
    constexpr std::array kinds{kind_of_walk<Statements>()...};
    const auto lead = std::find_if(axes.begin(), axes.end(), [](std::size_t axis) { return axis != 0; });
    sibling_list<count> list;
    for (const walk_kind kind : {walk_kind::centred, walk_kind::independent}) {
        for (std::size_t own = 0; lead != axes.end() && own + 1 != count; ++own) {
            if (axes[own] == *lead && firsts[own] == own && kinds[own] == kind)
                list.stages[list.count++] = own;
        }
    }
    return list;
}();

template <class... Statements>
concept may_save_passes =
    siblings_among<Statements...>.count > 1 || ((kind_of_walk<Statements>() == walk_kind::centred) || ...);

/// Runs the stages that take a sample or share a pass, and marks those that are then `done`.
template <class Executor, class... Statements, std::size_t... I>
void run_early_stages(Executor& executor, bool* done, std::index_sequence<I...> /*stages*/,
                      bound_kernel<Statements>&&... records) {
    constexpr const auto& siblings = siblings_among<Statements...>;
    std::array stages{early_stage{&records, !done[I], siblings.has(I), kind_of_walk<Statements>()}...};
    [[maybe_unused]] const bool is_shared = plan_early_stages(stages);
    const auto sample = [&]<class Statement>([[maybe_unused]] const bound_kernel<Statement>& whole) {
        if constexpr (kind_of_walk<Statement>() == walk_kind::independent) {
            bound_kernel<Statement> part(whole.statement);
            narrow_to_sample(part);
            executor.run_on_sample(part);
        }
    };
    ((stages[I].is_sampled ? sample(records) : void()), ...);
    ((done[I] = done[I] || stages[I].is_done), ...);
    if constexpr (siblings.count > 1) {
        const auto all = hana::make_basic_tuple(&records...);
        const auto run = [&]<std::size_t... K>(std::index_sequence<K...>) {
            executor.run_together(*hana::at_c<siblings_among<Statements...>.stages[K]>(all)...);
        };
        if (is_shared) run(std::make_index_sequence<siblings.count>{});
    }
}

}  // namespace weft::detail
