#pragma once

#include <weft/detail/order/line_sort.hpp>

// Bisection of a sorted vector, as an opaque operation.

namespace weft::detail {

// clang-format off
// NOLINTBEGIN(modernize-use-auto): OpenCL C has no auto
/// The vector's elements are `Index`, and are compared as T. NaN follows every number.
template <class Index, class T>
struct bisect : routine {
    WEFT_ROUTINE(bisect,
    /// Compilers warn of an integer that is compared with itself.
    WEFT_SHARED bool differ(T a, T b) { return a != b; }

    WEFT_SHARED int64_t first_nan(WEFT_IN(Index) rising, int64_t stride, int64_t length) {
        int64_t low = 0;
        while (low < length) {
            const int64_t middle = low + (length - low) / 2;
            const T element = (T)rising[middle * stride];
            if (differ(element, element)) length = middle; else low = middle + 1;
        }
        return low;
    }

    WEFT_SHARED void run(share own, WEFT_IN(Index) rising, int64_t stride, int64_t length, WEFT_IN(T) sought,
                         int64_t passes_equals, WEFT_OUT(int64_t) places) {
        // Every search takes the same steps, so several take them together, and their loads overlap.
        for (int64_t first = own.first; first < own.last; first += 32) {
            const int count = own.last - first < 32 ? (int)(own.last - first) : 32;
            int64_t passed[32];
            for (int i = 0; i < count; ++i) passed[i] = 0;
            for (int64_t open = length + 1; open > 1; open -= open / 2) {
                const int64_t step = open / 2;
                for (int i = 0; i < count; ++i) {
                    const T element = (T)rising[(passed[i] + step - 1) * stride];
                    const T wanted = sought[first + i];
                    passed[i] += step & -(int64_t)(passes_equals ? element <= wanted : element < wanted);
                }
            }
            for (int i = 0; i < count; ++i) {
                if (differ(sought[first + i], sought[first + i]))
                    passed[i] = passes_equals ? length : first_nan(rising, stride, length);
                places[first + i] = passed[i];
            }
        }
    })
};
// NOLINTEND(modernize-use-auto)
// clang-format on

/// Children: the sorted vector, and what is sought, in a type that holds the elements of both.
struct sorted_search : opaque_operation {
    static constexpr opaque_facts facts{.name = "searchsorted", .heading = "search", .positions = {"kk"}};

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
