#include "support/backend.hpp"

namespace {

/// The sum of `Count` columns, from column `first` on.
template <int Count>
auto sum_of_columns(const mat<float>& m, int first) {
    if constexpr (Count == 1) {
        return m(weft::all, first);
    } else {
        return sum_of_columns<Count / 2>(m, first) + sum_of_columns<Count - Count / 2>(m, first + Count / 2);
    }
}

}  // namespace

TEST_CASE("one kernel reads 100 strided views") {
    const floats values = reference::small_values<float>(300 * 100, 1);
    weft::reset_stats<B>();
    CHECK(to_host(sum_of_columns<100>(mat<float>(300, 100, values), 0)) ==
          reference::sums_along(values, reference::shape<2>{300, 100}, 1));
    CHECK(weft::stats<B>().kernels == 1);
}
