#pragma once

#include <weft/detail/sparse/rows.hpp>

#include <span>
#include <vector>

// The patterns that the symbolic phase made, in order, for the numeric phase to use again.

namespace weft::detail {

template <class Index>
struct logged_step {
    std::string_view what;
    shared_pattern<Index> first;
    shared_pattern<Index> second;
    derived_pattern<Index> result;
};

[[noreturn]] inline void refuse_other_pattern(std::string_view problem) {
    throw format_error(text("numeric: ", problem, " from the plan's. Make a new plan with symbolic()"));
}

template <class B, class Index>
void require_planned(std::string_view whose, const csr_pattern<Index>& given,
                     const csr_pattern<Index>& planned) {
    if (same_pattern<B>(given, planned)) return;
    refuse_other_pattern(text(whose, " pattern, of shape ", shape_text(given.shape()), " with ",
                              given.entries, " entries, differs"));
}

/// By default it neither records nor replays.
template <class Index>
struct pattern_log {
    std::vector<logged_step<Index>>* recorded = nullptr;
    std::optional<std::span<const logged_step<Index>>> to_replay{};
    bool values_wanted = true;

    template <class B>
    const derived_pattern<Index>& replay(std::string_view what, const csr_pattern<Index>& first,
                                         const csr_pattern<Index>& second) {
        if (!to_replay || to_replay->empty() || to_replay->front().what != what)
            refuse_other_pattern("the expression differs");
        const logged_step<Index>& step = to_replay->front();
        to_replay = to_replay->subspan(1);
        require_planned<B>("an operand's", first, *step.first);
        require_planned<B>("an operand's", second, *step.second);
        return step.result;
    }

    template <class B>
    void record(std::string_view what, const csr_pattern<Index>& first, const csr_pattern<Index>& second,
                const derived_pattern<Index>& result) {
        if (recorded != nullptr) recorded->push_back({what, owned<B>(first), owned<B>(second), result});
    }
};

}  // namespace weft::detail
