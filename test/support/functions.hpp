#pragma once

#include <tuple>

#include "padded.hpp"

/// A function of weft's, and the plain C++ that says what it gives for one element.
template <class Ours, class Plain>
struct function_case {
    const char* name;
    Ours ours;
    Plain plain;
};

template <class Ours, class Plain>
function_case<Ours, Plain> make_case(const char* name, Ours ours, Plain plain) {
    return {name, ours, plain};
}

/// Both are expressions in `x` and `y`.
#define FUNCTION(ours, ...)                                                                         \
    make_case(                                                                                      \
        #ours, []([[maybe_unused]] const auto& x, [[maybe_unused]] const auto& y) { return ours; }, \
        []([[maybe_unused]] auto x, [[maybe_unused]] auto y) { return __VA_ARGS__; })

#define AS_IN_STD(function) FUNCTION(function(x), std::function(x))

/// Checks each function on padded views of `xs` and `ys`, whole and empty. They share a kernel, since one for
/// each would take several times as long to compile. The plain forms compute in `Wide`.
template <class Result, class Wide, class T, class... Cases>
void check_functions(const std::vector<T>& xs, const std::vector<T>& ys, double tolerance,
                     const Cases&... cases) {
    const auto length = std::ssize(xs);
    auto x = padded_vector(xs);
    auto y = padded_vector(ys);
    padded<Result, 2> results({sizeof...(Cases), length});
    for (const slice& part : {slice(0, 0), slice(0, length)}) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            outputs((*results)(I, part)...) = let((*x)(part) + T{}, [&](const auto& shared_x) {
                return std::make_tuple(cases.ours(shared_x, (*y)(part))...);
            });
        }(std::index_sequence_for<Cases...>{});
    }

    const std::vector<Result> found = results.contents();
    std::size_t next = 0;
    const auto check_one = [&](const auto& tested) {
        for (std::size_t i = 0; i < xs.size(); ++i) {
            const Result actual = found[next++];
            const auto expected =
                reference::convert<Result>(tested.plain(static_cast<Wide>(xs[i]), static_cast<Wide>(ys[i])));
            CAPTURE(tested.name, xs[i], ys[i], actual, expected);
            CHECK(reference::is_close(actual, expected, tolerance));
        }
    };
    (check_one(cases), ...);
}
