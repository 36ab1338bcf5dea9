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

struct some_argument {
    template <class X>
    some_argument(const X& /*argument*/) {}
};

struct some_text {
    some_text(const char* /*text*/) {}
};
// NOLINTEND(*-explicit-*)

using some_operands = std::initializer_list<some_operand>;
using some_numbers = std::initializer_list<some_number>;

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

// For a function that has other arguments, or no default axis. `form` is the call as it should be.
#define WEFT_REFUSE_CALL(name, form, ...) \
    WEFT_REFUSE(name, "An axis is a template argument: write " #name form ".", __VA_ARGS__)

#define WEFT_REFUSE_GENERATOR(name)                                                                     \
    WEFT_REFUSE(name, "There is no default element type: write " #name "<float>(rows, cols).",          \
                detail::shell::some_number, detail::shell::some_number = 0)                             \
    template <class T = void>                                                                           \
    auto name(detail::shell::some_numbers) {                                                            \
        static_assert(detail::never<T>, "Extents take no braces: write " #name "<float>(rows, cols)."); \
    }

WEFT_REFUSE_AXIS(argsort, "")
WEFT_REFUSE_AXIS(cumprod, "")
WEFT_REFUSE_AXIS(cumsum, "")
WEFT_REFUSE_AXIS(diff, "")
WEFT_REFUSE_AXIS(flip, "")
WEFT_REFUSE_AXIS(log_softmax, "")
WEFT_REFUSE_AXIS(softmax, "")
WEFT_REFUSE_AXIS(sort, "")
WEFT_REFUSE_AXIS(squeeze, "")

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

WEFT_REFUSE_CALL(pad, "<0>(e, before, after), or with a value pad<0>(e, 1, 1, bounds::fill(v))",
                 detail::shell::some_operand, detail::shell::some_number, detail::shell::some_number = 0,
                 detail::shell::some_argument = 0)
WEFT_REFUSE_CALL(permute, "<1, 0>(e)", detail::shell::some_operand, detail::shell::some_numbers)
WEFT_REFUSE_CALL(permute, "<1, 0>(e)", detail::shell::some_operand, detail::shell::some_number,
                 detail::shell::some_number, detail::shell::some_number = 0)
WEFT_REFUSE_CALL(repeat, "<1>(e, times)", detail::shell::some_operand, detail::shell::some_argument,
                 detail::shell::some_number)
WEFT_REFUSE_CALL(roll, "<0>(e, shift)", detail::shell::some_operand, detail::shell::some_number,
                 detail::shell::some_number = 0)
WEFT_REFUSE_CALL(squeeze, "<1>(e)", detail::shell::some_operand)
WEFT_REFUSE_CALL(take, "<1>(e, ids)", detail::shell::some_operand, detail::shell::some_operand,
                 detail::shell::some_number)
WEFT_REFUSE_CALL(take_along_axis, "<1>(e, ids)", detail::shell::some_operand, detail::shell::some_operand,
                 detail::shell::some_number = 0)
WEFT_REFUSE_CALL(top_k, "<1>(e, k)", detail::shell::some_operand, detail::shell::some_number,
                 detail::shell::some_number)

WEFT_REFUSE(bincount, "The number of bins is not optional: write bincount(ids, n).",
            detail::shell::some_operand)
WEFT_REFUSE(reshape, "Extents take no braces: write reshape(e, rows, cols).", detail::shell::some_operand,
            detail::shell::some_numbers)
WEFT_REFUSE(transpose, "transpose() reverses all axes: write permute<1, 0, 2>(e) for another order.",
            detail::shell::some_operand, detail::shell::some_numbers)
WEFT_REFUSE(where, "where() takes a condition and two values: write nonzero(mask) for the indices.",
            detail::shell::some_operand)
WEFT_REFUSE(hstack, "hstack() joins sparse matrices: write concatenate<-1>(a, b) for dense arrays.",
            detail::shell::some_operand, detail::shell::some_operand)
WEFT_REFUSE(vstack,
            "vstack() joins sparse matrices: write concatenate(a, b) or stack(a, b) for dense arrays.",
            detail::shell::some_operand, detail::shell::some_operand)

WEFT_REFUSE_GENERATOR(ones)
WEFT_REFUSE_GENERATOR(zeros)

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

template <array_element T>
auto operator+=(T& /*total*/, detail::shell::some_operand /*operand*/) {
    static_assert(detail::never<T>, "An array is not a C++ value: write total += item(e).");
}

#undef WEFT_REFUSE_GENERATOR
#undef WEFT_REFUSE_CALL
#undef WEFT_REFUSE_JOIN
#undef WEFT_REFUSE_SECOND
#undef WEFT_REFUSE_AXES
#undef WEFT_REFUSE_AXIS
#undef WEFT_REFUSE

}  // namespace weft
