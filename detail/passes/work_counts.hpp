#pragma once

#include <weft/detail/passes/plan.hpp>

namespace weft::detail {

/// What `plan_of` reports.
struct work_counts {
    int kernels = 0;
    int temporaries = 0;
    int adaptive = 0;

    friend constexpr work_counts operator+(const work_counts& a, const work_counts& b) {
        return {a.kernels + b.kernels, a.temporaries + b.temporaries, a.adaptive + b.adaptive};
    }
};

inline constexpr work_counts no_work{};
inline constexpr work_counts one_kernel{1, 0, 0};
inline constexpr work_counts one_temporary{0, 1, 0};

/// Of statements whose sparse matrices have been resolved.
template <class... Statements>
inline constexpr work_counts work_of{counts_of<Statements...>::kernels, counts_of<Statements...>::temporaries,
                                     counts_of<Statements...>::adaptive};

template <class Value, class Target = load_node<typename Value::value_type, Value::rank>>
inline constexpr work_counts work_to_assign =
    work_of<decltype(detail::assignment(std::declval<const Value&>(), std::declval<const Target&>()))>;

template <class Value>
inline constexpr work_counts work_to_store = work_to_assign<Value> + one_temporary;

// What the functions that run statements return, for `plan_of` to read. A run never asks for the total, and
// so does not pay to compile it.

/// `Before`, and then statements whose sparse matrices have been resolved.
template <work_counts Before, class... Statements>
struct work_done {
    static consteval work_counts total() {
        if constexpr (sizeof...(Statements) == 0) {
            return Before;
        } else {
            return Before + work_of<Statements...>;
        }
    }
};

template <class First, class Second>
struct work_in_turn {
    static consteval work_counts total() { return First::total() + Second::total(); }
};

/// Something that is ready, with the work that it took in its type.
template <class Value, work_counts Work>
struct after_work {
    static constexpr work_counts work = Work;

    Value value;
};

template <work_counts Work, class Value>
after_work<Value, Work> after(const Value& value) {
    return {value};
}

/// The same for `build()`, whose result is not copied.
template <work_counts Work, class Build>
auto after_building(const Build& build) {
    return after_work<decltype(build()), Work>{build()};
}

}  // namespace weft::detail
