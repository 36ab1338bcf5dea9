#pragma once

#include <weft/detail/interop/lend.hpp>

#include <concepts>
#include <numeric>
#include <utility>

#include "support/backend.hpp"

/// 0, 1, 2 and so on, in row-major order.
template <class On = B>
weft::matrix<float, On> numbered(int64_t rows, int64_t cols) {
    floats elements(static_cast<std::size_t>(rows * cols));
    std::iota(elements.begin(), elements.end(), 0.0F);
    return {rows, cols, elements};
}

/// It expires when nothing else owns the storage. The pool would hide that from a test that only read the
/// elements.
struct storage_watch {
    weft::detail::shared_buffer storage;
    [[nodiscard]] bool expired() const { return !storage.has_other_owners(); }
};

template <class X>
storage_watch watch_storage(const X& operand) {
    return {weft::detail::storage_of(operand)};
}
