#pragma once

#include <weft/backends/kokkos/kernel/apply.hpp>
#include <weft/backends/kokkos/kernel/load_store.hpp>
#include <weft/detail/core/integer.hpp>

#include <algorithm>

namespace weft::detail::kokkos {

/// The high parts of an array of compensated (Kahan-style) sums, whose low parts the caller accumulates: see
/// detail/core/long_sums.hpp. Short sums never carry, and so never touch this memory.
template <class Add, class T>
class high_parts {
public:
    explicit high_parts(T* room) : highs_(room) {}

    void carry_from(T* lows, int64_t count) {
        if constexpr (rounds<Add, T>) {
            carry_all(highs_, lows, count, !is_used_);
            is_used_ = true;
        }
    }

    /// Leaves the complete sums in `lows`, and resets for the next array.
    void add_to(T* lows, int64_t count) {
        if (!is_used_) [[likely]] {
            return;
        }
        add_all(highs_, lows, count);
        is_used_ = false;
    }

private:
    static constexpr int length = static_cast<int>(register_bytes / sizeof(T));

    [[gnu::flatten, gnu::noinline]] static void carry_all(T* highs, T* lows, int64_t count, bool is_first) {
        if (is_first) std::fill_n(highs, count, T{});
        const auto carry_pack = [&]<int N>(int64_t j, std::integral_constant<int, N> /*length*/) {
            pack<T, N> high = load_pack<N>(highs + j);
            pack<T, N> low = load_pack<N>(lows + j);
            carry<Add, T, N>(high, low);
            store_pack<N>(highs + j, high);
            store_pack<N>(lows + j, low);
        };
        int64_t j = 0;
        for (; j + length <= count; j += length) carry_pack(j, std::integral_constant<int, length>{});
        for (; j < count; ++j) carry_pack(j, std::integral_constant<int, 1>{});
    }

    [[gnu::noinline]] static void add_all(const T* highs, T* lows, int64_t count) {
        for (int64_t j = 0; j < count; ++j) lows[j] = Add::apply(highs[j], lows[j]);
    }

    T* highs_;
    bool is_used_ = false;
};

}  // namespace weft::detail::kokkos
