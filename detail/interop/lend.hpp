#pragma once

#include <weft/array.hpp>
#include <weft/backend.hpp>
#include <weft/detail/interop/elements.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <string_view>
#include <type_traits>

// What another library needs to know of an array or a view.

namespace weft::detail {

template <class T, std::size_t Rank>
struct lent_memory {
    using element = T;

    std::string_view operation;
    shared_buffer storage;
    T* first;
    shape_of_rank<Rank> shape;
    shape_of_rank<Rank> strides;

    /// Other libraries align their complex numbers more strictly than std::complex.
    template <class Foreign>
    [[nodiscard]] Foreign* first_as() const {
        if (!is_aligned_for<Foreign>(first))
            throw backend_error(
                text(operation, ": these elements are not aligned to ", alignof(Foreign), " bytes"));
        return reinterpret_cast<Foreign*>(first);
    }

    /// Whether `stride_of(axis)` leads to the same elements.
    template <class StrideOf>
    [[nodiscard]] bool has_strides(const StrideOf& stride_of) const {
        if (element_count(shape) == 0) return true;
        for (std::size_t axis = 0; axis != Rank; ++axis) {
            if (shape[axis] > 1 && widen(stride_of(axis)) != strides[axis]) return false;
        }
        return true;
    }

    void require_rising_strides() const {
        if (std::any_of(strides.begin(), strides.end(), [](int64_t stride) { return stride <= 0; }))
            refuse("run backwards or repeat elements");
    }

    [[noreturn]] void refuse(std::string_view problem) const {
        throw shape_error(text(operation, ": shape ", shape_text(shape), " and strides ", shape_text(strides),
                               " ", problem, ". Copy the view into an array"));
    }
};

/// weft gives stride 0 to an axis that is never stepped along. Other libraries want a row-major one.
template <std::size_t Rank>
shape_of_rank<Rank> usual_strides(const shape_of_rank<Rank>& shape, shape_of_rank<Rank> strides) {
    const bool is_empty = element_count(shape) == 0;
    int64_t next = 1;
    for (std::size_t axis = Rank; axis-- != 0;) {
        if (is_empty || shape[axis] == 1) strides[axis] = next;
        if (__builtin_mul_overflow(larger<int64_t>(std::abs(strides[axis]), 1),
                                   larger<int64_t>(shape[axis], 1), &next))
            next = 1;
    }
    return strides;
}

template <class X>
shared_buffer storage_of(const X& source) {
    return access::graph(source).op.storage;
}

/// Waits for the back end, since the other library's work is not queued behind weft's.
template <class X>
auto lend(std::string_view operation, X& source) {
    static_assert(
        requires { source.data(); },
        "An expression has no memory to share: store it in an array first, as with eval(e).");
    static_assert(!std::same_as<backend_of<X>, backend::opencl>,
                  "OpenCL memory has no address to share: copy the operand with to<backend::cpu>(x) first.");
    using element = std::remove_pointer_t<decltype(source.data())>;
    weft::synchronize<typename X::backend_type>();
    detail::require_unspoiled<typename X::backend_type>(access::graph(source));
    return lent_memory<element, rank_of<X>>{operation, detail::storage_of(source), source.data(),
                                            source.shape(),
                                            usual_strides<rank_of<X>>(source.shape(), source.strides())};
}

}  // namespace weft::detail
