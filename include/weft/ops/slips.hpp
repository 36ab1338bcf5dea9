#pragma once

#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/frontend/reduced.hpp>

#include <initializer_list>
#include <utility>

// Calls that are spelled as in NumPy. Each is refused in a sentence, where the compiler would list overloads.
// Their arguments need converting, so any other function of the same name is preferred, a user's too.

namespace weft {
namespace detail::shell {

// NOLINTBEGIN(*-explicit-*)
struct some_operand {
    template <array_operand X>
    some_operand(const X& /*operand*/) {}
};

struct some_number {
    template <array_element T>
    some_number(T /*number*/) {}
};

struct some_text {
    some_text(const char* /*text*/) {}
};
// NOLINTEND(*-explicit-*)

using some_operands = std::initializer_list<some_operand>;

}  // namespace detail::shell

// With `auto`, the body is compiled at the call, and so before any error that follows from the call.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_REFUSE(name, sentence, ...)                                             \
    template <int... Axes>                                                           \
    auto name(__VA_ARGS__) {                                                         \
        static_assert(detail::never<std::integer_sequence<int, Axes...>>, sentence); \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define WEFT_REFUSE_AXIS(name, options)                                                    \
    WEFT_REFUSE(name, "An axis is a template argument: write " #name "<1>(e)" options ".", \
                detail::shell::some_operand, detail::shell::some_number)

#define WEFT_REFUSE_AXES(name, option)                                                    \
    WEFT_REFUSE_AXIS(name, ", or with an option " #name "<1>(e, " option ")")             \
    WEFT_REFUSE(name, "An axis is a template argument: write " #name "<1>(e, keepdims).", \
                detail::shell::some_operand, detail::shell::some_number, detail::keep_axes)

#define WEFT_REFUSE_SECOND(name, Second)                                                                    \
    WEFT_REFUSE(name,                                                                                       \
                #name "() reduces one operand: write " #name "<1>(e) for an axis, or " #name "imum(a, b).", \
                detail::shell::some_operand, detail::shell::Second)

#define WEFT_REFUSE_JOIN(name, ...) \
    WEFT_REFUSE(name, "A join takes its axis first, and no braces: write " #name "<1>(a, b).", __VA_ARGS__)

WEFT_REFUSE_AXIS(argsort, "")
WEFT_REFUSE_AXIS(cumprod, "")
WEFT_REFUSE_AXIS(cumsum, "")
WEFT_REFUSE_AXIS(diff, "")
WEFT_REFUSE_AXIS(flip, "")
WEFT_REFUSE_AXIS(log_softmax, "")
WEFT_REFUSE_AXIS(softmax, "")
WEFT_REFUSE_AXIS(sort, "")

WEFT_REFUSE_AXES(all_of, "keepdims")
WEFT_REFUSE_AXES(any_of, "keepdims")
WEFT_REFUSE_AXES(argmax, "keepdims")
WEFT_REFUSE_AXES(argmin, "keepdims")
WEFT_REFUSE_AXES(count_nonzero, "keepdims")
WEFT_REFUSE_AXES(logsumexp, "keepdims")
WEFT_REFUSE_AXES(mean, "keepdims")
WEFT_REFUSE_AXES(norm, "keepdims")
WEFT_REFUSE_AXES(prod, "keepdims")
WEFT_REFUSE_AXES(sum, "keepdims")
WEFT_REFUSE_AXES(stddev, "ddof{1}")
WEFT_REFUSE_AXES(var, "ddof{1}")

WEFT_REFUSE_SECOND(max, some_number)
WEFT_REFUSE_SECOND(max, some_operand)
WEFT_REFUSE_SECOND(min, some_number)
WEFT_REFUSE_SECOND(min, some_operand)

WEFT_REFUSE_JOIN(concatenate, detail::shell::some_operand, detail::shell::some_operand,
                 detail::shell::some_number)
WEFT_REFUSE_JOIN(concatenate, detail::shell::some_operands, detail::shell::some_number = 0)
WEFT_REFUSE_JOIN(stack, detail::shell::some_operand, detail::shell::some_operand, detail::shell::some_number)
WEFT_REFUSE_JOIN(stack, detail::shell::some_operands, detail::shell::some_number = 0)

template <array_operand... Es>
auto einsum(detail::shell::some_text /*subscripts*/, const Es&... /*operands*/) {
    static_assert(detail::never<void(Es...)>,
                  "The subscripts of einsum() go in angle brackets, as an axis does.");
}

#undef WEFT_REFUSE_JOIN
#undef WEFT_REFUSE_SECOND
#undef WEFT_REFUSE_AXES
#undef WEFT_REFUSE_AXIS
#undef WEFT_REFUSE

}  // namespace weft
