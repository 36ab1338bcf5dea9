#pragma once

#include <weft/backends/kokkos/kernel/access.hpp>

#include <cstring>

namespace weft::detail::kokkos {

/// How a narrow product holds N neighbouring sums. Two floats take half a register, and the other half is
/// ignored: the compiler would keep a struct of two in memory.
template <class T, int N>
struct short_row {
    static constexpr int lanes = has_registers && std::is_same_v<T, float> && N == 2 ? 4 : N;
    using type = pack<T, lanes>;

    static type load(const T* from) {
        if constexpr (lanes == N) {
            return load_pack<N>(from);
        } else {
            double both = 0;
            std::memcpy(&both, from, sizeof both);
            return __builtin_bit_cast(type, pack<double, lanes / 2>{both, 0});
        }
    }

    /// The line is contiguous.
    template <class Line>
    static type read(const Line& line, int64_t j, [[maybe_unused]] fault_note& fault) {
        if constexpr (lanes == N) {
            return line.template read<N>(j, fault, contiguous{});
        } else if constexpr (std::is_same_v<Line, strided_line<const T*, true>>) {
            return load(line.first + j);
        } else {
            const auto values = line.template read<N>(j, fault, contiguous{});
            return type{values[0], values[1], 0, 0};
        }
    }

    static void store(T* to, const type& values) {
        if constexpr (lanes == N) {
            store_pack<N>(to, values);
        } else {
            const double both = __builtin_bit_cast(pack<double, lanes / 2>, values)[0];
            std::memcpy(to, &both, sizeof both);
        }
    }
};

}  // namespace weft::detail::kokkos
