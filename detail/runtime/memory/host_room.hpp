#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/error.hpp>
#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/runtime/memory/blocks.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <new>
#include <vector>

// Host memory outside the pools. Their idle blocks give way to it, and a lack of it is a memory_error.

#if WEFT_DEFINITIONS
#include <weft/detail/runtime/memory/pool.hpp>
#endif

namespace weft::detail {

[[noreturn]] void refuse_host_elements(std::size_t count, std::size_t element_bytes);

/// Calls `allocate`, which asks `new` for `count` elements, and calls it again if that fails.
void allocate_on_host(std::size_t count, std::size_t element_bytes, function_ref<void()> allocate);

/// The same for values of T. It gives what `allocate` does.
template <class T, class Allocate>
auto with_host_room(std::size_t count, const Allocate& allocate) {
    if constexpr (std::is_void_v<decltype(allocate())>) {
        allocate_on_host(count, sizeof(T), allocate);
    } else {
        decltype(allocate()) result{};
        allocate_on_host(count, sizeof(T), [&] { result = allocate(); });
        return result;
    }
}

// These three are for a vector with the standard allocator: one that a user gets, or that is filled or copied
// in bulk, which libstdc++ does an element at a time under any other.

template <class T>
void reserve_on_host(std::vector<T>& elements, std::size_t count) {
    with_host_room<T>(count, [&] { elements.reserve(count); });
}

template <class T>
std::vector<T> zeros_on_host(std::size_t count) {
    return with_host_room<T>(count, [&] { return std::vector<T>(count); });
}

template <class T>
void make_room_for_more(std::vector<T>& elements, std::size_t more) {
    if (more > elements.capacity() - elements.size())
        reserve_on_host(elements, elements.size() + std::max(more, elements.size()));
}

template <class T>
struct host_allocator {
    using value_type = T;

    host_allocator() = default;

    template <class U>
    host_allocator(const host_allocator<U>& /*other*/) {}  // NOLINT(*-explicit-*)

    T* allocate(std::size_t count) {
        return with_host_room<T>(count, [count] { return std::allocator<T>().allocate(count); });
    }

    void deallocate(T* elements, std::size_t count) { std::allocator<T>().deallocate(elements, count); }

    bool operator==(const host_allocator&) const = default;
};

/// For any other list whose length follows the data.
template <class T>
using scratch_vector = std::vector<T, host_allocator<T>>;

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void refuse_host_elements(std::size_t count, std::size_t element_bytes) {
    throw memory_error(text("host: cannot allocate ", count, " elements of ", element_bytes, " bytes"));
}

WEFT_OUT_OF_LINE void allocate_on_host(std::size_t count, std::size_t element_bytes,
                                       function_ref<void()> allocate) {
    if (count > std::numeric_limits<std::ptrdiff_t>::max() / element_bytes)
        refuse_host_elements(count, element_bytes);
    for (bool is_last_try = false;; is_last_try = true) {
        try {
            return allocate();
        } catch (const std::bad_alloc&) {
            if (is_last_try) refuse_host_elements(count, element_bytes);
        }
        release_idle_blocks();
    }
}

#endif

}  // namespace weft::detail
