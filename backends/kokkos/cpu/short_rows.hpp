#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/access.hpp>

#include <cstring>

// The forms in which a narrow product keeps a row's sums in registers. Each is `packs` packs of `lanes` sums,
// and reads one of them from a contiguous line, or stores it, with no loop over the columns.

namespace weft::detail::kokkos {

/// The first N columns and, in a second pack, the last. Those overlap unless there are twice as many.
template <class T, int N, int Packs>
struct packed_row {
    static constexpr int packs = Packs;
    /// Two floats take half a register, whose other half is ignored: a struct of two would stay in memory.
    static constexpr int lanes = has_registers && std::is_same_v<T, float> && N == 2 ? 4 : N;

    int64_t width;

    template <class Line>
    pack<T, lanes> read(const Line& line, int number, [[maybe_unused]] fault_note& fault) const {
        if constexpr (lanes == N) {
            return line.template read<N>(number * (width - N), fault, contiguous{});
        } else if constexpr (std::is_same_v<Line, strided_line<const T*, true>>) {
            return load(line.first, number);
        } else {
            const auto values = line.template read<N>(number * (width - N), fault, contiguous{});
            return pack<T, lanes>{values[0], values[1], 0, 0};
        }
    }

    pack<T, lanes> load(const T* from, int number) const {
        if constexpr (lanes == N) {
            return load_pack<N>(from + number * (width - N));
        } else {
            double both = 0;
            std::memcpy(&both, from + number * (width - N), sizeof both);
            return __builtin_bit_cast(pack<T, lanes>, (pack<double, lanes / 2>{both, 0}));
        }
    }

    void store(T* to, int number, const pack<T, lanes>& sums) const {
        if constexpr (lanes == N) {
            store_pack<N>(to + number * (width - N), sums);
        } else {
            const double both = __builtin_bit_cast(pack<double, lanes / 2>, sums)[0];
            std::memcpy(to + number * (width - N), &both, sizeof both);
        }
    }
};

template <class Operand>
inline constexpr bool is_plain_matrix =
    std::is_same_v<Operand, access<const typename Operand::value_type*, 3>>;

template <class T, int N>
class masked_row;

#if defined(__AVX__) && !defined(__CUDACC__)

template <class T, int N>
inline constexpr bool has_masked_loads = std::is_floating_point_v<T> && N > 2 && N * sizeof(T) <= 32;

/// Over half of N columns of an array, in one register.
template <class T, int N>
class masked_row {
public:
    static constexpr int packs = 1;
    static constexpr int lanes = N;

    explicit masked_row(int64_t width)
        : width_(width), mask_(make_pack<std::int32_t, words>([&](int word) {
              return word < width * (words / N) ? -1 : 0;
          })) {}

    pack<T, N> read(const strided_line<const T*, true>& line, int /*number*/, fault_note& /*fault*/) const {
        const auto* place = reinterpret_cast<const pack<float, words>*>(line.first);
        if constexpr (words == 4) {
            return __builtin_bit_cast(pack<T, N>, __builtin_ia32_maskloadps(place, mask_));
        } else {
            return __builtin_bit_cast(pack<T, N>, __builtin_ia32_maskloadps256(place, mask_));
        }
    }

    /// Some processors take far longer over a masked store than over two halves.
    void store(T* to, int /*number*/, const pack<T, N>& sums) const {
        T listed[N];
        store_pack<N>(listed, sums);
        std::memcpy(to, listed, sizeof listed / 2);
        std::memcpy(to + width_ - N / 2, listed + width_ - N / 2, sizeof listed / 2);
    }

private:
    static constexpr int words = N * sizeof(T) / 4;

    int64_t width_;
    pack<std::int32_t, words> mask_;
};

#else

template <class T, int N>
inline constexpr bool has_masked_loads = false;

#endif

/// Calls `use(form)` for rows of `width` sums, which are at most 2 N. It `MayMask` only the loads of a plain
/// matrix's scattered rows: masked loads are slower on rows that come from memory in order.
template <class T, bool MayMask, int N = widest_narrow_spmm(sizeof(T)) / 2, class Use>
void with_short_row(int64_t width, const Use& use) {
    if constexpr (N == 1) {
        width == 2 ? use(packed_row<T, 2, 1>{width}) : use(packed_row<T, 1, 1>{width});
    } else if (width <= N) {
        with_short_row<T, MayMask, N / 2>(width, use);
    } else if constexpr (MayMask && has_masked_loads<T, 2 * N>) {
        use(masked_row<T, 2 * N>(width));
    } else if constexpr (N == 2 && fits_register<T, 4>) {
        width == 4 ? use(packed_row<T, 4, 1>{width}) : use(packed_row<T, 2, 2>{width});
    } else {
        use(packed_row<T, N, 2>{width});
    }
}

}  // namespace weft::detail::kokkos
