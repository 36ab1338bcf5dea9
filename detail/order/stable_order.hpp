#pragma once

#include <weft/detail/runtime/memory/host_room.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>

namespace weft::detail {

/// The positions below `count` in the order of `key(position)`, with equal keys in their own order.
template <class Key>
scratch_vector<std::size_t> stable_order(std::size_t count, const Key& key) {
    scratch_vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    // Not std::stable_sort: Clang warns inside GCC 12's, which fails a user's build under -Werror.
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return std::pair(key(a), a) < std::pair(key(b), b); });
    return order;
}

}  // namespace weft::detail
