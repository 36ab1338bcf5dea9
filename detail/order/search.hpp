#pragma once

#include <weft/detail/order/line_sort.hpp>

// Bisection of a sorted vector, as an opaque operation.

namespace weft::detail {

// clang-format off
/// The vector's elements are `Index`, and are compared as T. NaN follows every number.
template <class Index, class T>
struct bisect : routine {
    WEFT_ROUTINE(bisect,
    WEFT_SHARED bool precedes(T a, T b) { return (a < b) | ((b != b) & (a == a)); }

    WEFT_SHARED bool is_passed(T element, T sought, int64_t passes_equals) {
        return passes_equals ? !precedes(sought, element) : precedes(element, sought);
    }

    WEFT_SHARED void run(share own, WEFT_IN(Index) rising, int64_t stride, int64_t length, WEFT_IN(T) sought,
                         int64_t passes_equals, WEFT_OUT(int64_t) places) {
        // Every search takes the same steps, so several take them together, and their loads overlap.
        for (int64_t first = own.first; first < own.last; first += 16) {
            const int64_t last = first + 16 < own.last ? first + 16 : own.last;
            for (int64_t i = first; i < last; ++i) places[i] = 0;
            for (int64_t open = length + 1; open > 1; open -= open / 2) {
                const int64_t step = open / 2;
                for (int64_t i = first; i < last; ++i) {
                    const T element = (T)rising[(places[i] + step - 1) * stride];
                    places[i] += step * is_passed(element, sought[i], passes_equals);
                }
            }
        }
    })
};
// clang-format on

/// Children: the sorted vector, and what is sought, in a type that holds the elements of both.
struct sorted_search : opaque_operation {
    static constexpr opaque_facts facts{.name = "searchsorted", .heading = "search", .positions = {"k"}};

    bool passes_equals;

    template <class B, class Statement>
    static void run(bound_kernel<Statement>& work) {
        using search = child_type<0, Statement>;
        using T = typename child_type<1, search>::value_type;
        const search& source = source_of(work.statement);
        const auto& rising = child<0>(source);
        const row_major_place<B, T, Statement::rank> sought(with_axis_innermost<0>(child<1>(source)));
        const row_major_place<B, int64_t, Statement::rank> target(
            with_axis_innermost<0>(target_of(work.statement)));
        sought.copy_in();
        run_routine<B, bisect<typename child_type<0, search>::value_type, T>>(
            work.positions(), rising, rising.op.address.stride(0), rising.shape[0], sought.load(),
            int64_t{source.op.passes_equals}, target.load());
        target.copy_out();
    }
};

}  // namespace weft::detail
