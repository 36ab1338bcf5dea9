#pragma once

#include <weft/array.hpp>
#include <weft/detail/frontend/host_elements.hpp>

#include <vector>

// Reading results, and moving them between back ends. Each of these waits for the source's back end.

namespace weft {

/// The elements in row-major order.
template <dense_operand E>
std::vector<detail::value_of<E>> to_host(const E& source) {
    auto elements = detail::host_elements(source);
    if constexpr (std::same_as<detail::value_of<E>, bool>) {
        return detail::with_host_room<bool>(
            elements.size(), [&] { return std::vector<bool>(elements.begin(), elements.end()); });
    } else {
        return elements;
    }
}

template <dense_operand E>
detail::value_of<E> item(const E& source) {
    static_assert(detail::rank_of<E> == 0,
                  "item() reads a scalar: use to_host(e) or e.at(i, ...) for an array.");
    return weft::to_host(source).front();
}

/// A copy on back end B.
template <backend_tag B, dense_operand E>
array<detail::value_of<E>, detail::rank_of<E>, B> to(const E& source) {
    if constexpr (detail::one_of<detail::backend_of<E>, B, detail::shell::any_backend>) {
        return {source};
    } else {
        return {source.shape(), weft::to_host(source)};
    }
}

}  // namespace weft
