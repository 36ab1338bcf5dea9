#pragma once

#include <weft/backends/kokkos/kernel/kept_values.hpp>
#include <weft/detail/runtime/whole_lines.hpp>

// Lowers the stages of a kernel that takes whole lines: see detail/runtime/whole_lines.hpp.

namespace weft::detail::kokkos {

/// `Plain` is the stage's own writer or walk. `Value` reads what it computes from kept values.
template <class Plain, class Value>
struct line_stage {
    Plain plain;
    keeping<Value> kept;
    bool runs;
};

/// In place of a reader that takes kept values.
struct keeps_nothing {};

template <class Statement, bool Keeps, class Lowerer>
auto line_stage_of(const Lowerer& lowerer, const slab_stage& stage) {
    const kernel& work = *stage.work;
    const auto plain = [&] {
        if constexpr (reduces_axis<Statement>) {
            return walk_of<Statement>(work, nullptr, true, nullptr);
        } else {
            return writer_of<Statement, 0>(first_slots(work), typename Statement::child_numbers{});
        }
    };
    if constexpr (Keeps) {
        const auto kept = lowerer.template reader<typename computed_in<Statement>::type>(first_slots(work));
        return line_stage<decltype(plain()), decltype(kept.reader)>{plain(), kept, stage.runs};
    } else {
        return line_stage<decltype(plain()), keeps_nothing>{plain(), {{}, false}, stage.runs};
    }
}

/// `Definitions` are the readers of the kept values.
template <class Definitions, class Stages>
struct line_stages {
    Definitions definitions;
    Stages stages;
    bool all_apply;  ///< every stage that runs can take kept values
};

template <class... Statements, class... Kept, std::size_t... I>
auto line_stages_of(const slab_plan& plan, type_list<Kept...> /*kept*/,
                    std::index_sequence<I...> /*stages*/) {
    keeping_lowerer<type_list<Kept...>> lowerer;
    // Braces lower them in order.
    using definitions = bundle<decltype(lowerer.template definition<Kept>({}))...>;
    const definitions defined{
        {lowerer.template definition<Kept>(first_slots(*plan.stages()[Kept::stage].work))}...};
    auto stages = make_bundle(
        line_stage_of<Statements, number_of<Statements, Statements...>() == I>(lowerer, plan.stages()[I])...);
    return line_stages<definitions, decltype(stages)>{
        defined, stages, ((!item_of<I>(stages).runs || item_of<I>(stages).kept.applies) && ...)};
}

}  // namespace weft::detail::kokkos
