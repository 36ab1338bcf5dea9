#pragma once

#include <weft/backends/kokkos/kernel/line.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#include <weft/detail/core/shape.hpp>

#include <bit>

// Every operand, destination and position is addressed through `access`. Its `Cursor` is a pointer, or for a
// position the integer that is its own value.

namespace weft::detail::kokkos {

template <class Cursor>
using element_at = std::remove_const_t<std::remove_pointer_t<Cursor>>;

template <class Cursor>
WEFT_KERNEL_FUNCTION element_at<Cursor> value_at(Cursor cursor) {
    if constexpr (std::is_pointer_v<Cursor>) {
        return load_pack<1>(cursor);
    } else {
        return cursor;
    }
}

template <class Cursor, bool Strided>
struct strided_line {
    using T = element_at<Cursor>;
    static constexpr bool varies = Strided;
    Cursor first;
    int64_t stride;

    WEFT_KERNEL_FUNCTION Cursor at(int64_t j, fault_note& /*fault*/) const {
        return Strided ? first + j * stride : first;
    }

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t j, fault_note& fault, const Scope& scope) const {
        constexpr pack_access how = access_in<Scope>;
        const int64_t apart = Strided ? lane_step_in(scope) * stride : 0;
        const auto singly = [&](int lane) { return value_at(at(j, fault) + lane * apart); };
        if constexpr (how.lane_step > 1 && !how.may_repeat && Strided && std::is_pointer_v<Cursor>) {
            return make_pack<T, N>([&](int lane) { return value_at(first + j + lane * how.lane_step); });
        } else if constexpr (N == 1 || !std::is_pointer_v<Cursor> || how.lane_step != 1) {
            return make_pack<T, N>(singly);
        } else {
            if constexpr (how.may_stride) {
#if !defined(__CUDACC__)
                if constexpr (is_plain_vector<T, N>) {
                    if (stride == 2)
                        return load_every_other<N>(first + 2 * j, std::make_integer_sequence<int, N>{});
                }
#endif
                if (stride != 1) return stride == 0 ? splat<N>(value_at(first)) : make_pack<T, N>(singly);
            } else if constexpr (how.may_repeat) {
                if (stride == 0) [[unlikely]] {
                    return splat<N>(value_at(first));
                }
            }
            return load_pack<N>(first + j);
        }
    }

    /// Asks the CPU for the cache lines of `count` contiguous elements.
    void prefetch([[maybe_unused]] int64_t j, [[maybe_unused]] int64_t count) const {
        if constexpr (std::is_pointer_v<Cursor>) {
            constexpr int64_t per_cache_line = 64 / sizeof(T);
            if (stride != 1) return;
            for (int64_t i = 0; i < count; i += per_cache_line)
                prefetch_cache_line(first, static_cast<std::size_t>(j + i) * sizeof(T));
        }
    }
};

template <class Cursor, bool Strided, class... IndexLines>
struct gathering_line {
    using T = element_at<Cursor>;
    static constexpr bool varies = (IndexLines::varies || ...);
    strided_line<Cursor, Strided> base;
    per_axis<sizeof...(IndexLines)> gather_strides;
    bundle<IndexLines...> indices;

    WEFT_KERNEL_FUNCTION strided_line<Cursor, Strided> gathered(int64_t j, fault_note& fault) const {
        return indices.unpack([&](const IndexLines&... index) {
            [[maybe_unused]] std::size_t gather = 0;
            strided_line<Cursor, Strided> line = base;
            ((line.first += index.template read<1>(j, fault, unit_strides{}) * gather_strides[gather++]),
             ...);
            return line;
        });
    }

    WEFT_KERNEL_FUNCTION Cursor at(int64_t j, fault_note& fault) const {
        return gathered(j, fault).at(j, fault);
    }

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t j, fault_note& fault, const Scope& scope) const {
        const int64_t step = lane_step_in(scope);
        return make_pack<T, N>([&](int lane) { return value_at(at(j + lane * step, fault)); });
    }

    /// For the first element only: finding the others would take as long as reading them.
    void prefetch([[maybe_unused]] int64_t j, int64_t /*count*/) const {
        if constexpr (std::is_pointer_v<Cursor>) {
            fault_note ignored;
            prefetch_cache_line(at(j, ignored));
        }
    }
};

template <class Cursor, axis_set Axes, class... Indices>
struct access {
    using value_type = element_at<Cursor>;
    static constexpr auto rank = static_cast<std::size_t>(std::bit_width(Axes));
    Cursor first;
    per_axis<rank> strides;
    per_axis<sizeof...(Indices)> gather_strides;
    bundle<Indices...> indices;

    /// No operand of a team's slab spans 2^31 elements.
    WEFT_KERNEL_FUNCTION int distance_in_slab([[maybe_unused]] const per_axis<in_slab>& position) const {
        int distance = 0;
        if constexpr (rank > 1) {
            WEFT_UNROLL
            for (std::size_t axis = 1; axis != rank; ++axis) {
                if (((Axes >> axis) & 1U) != 0)
                    distance += position.within[axis] * static_cast<int>(strides[axis]);
            }
        }
        return distance;
    }

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION Cursor line_at([[maybe_unused]] const per_axis<Rank>& position) const {
        Cursor line = first;
        if constexpr (Rank == in_slab) {
            // The first sum is the same for all of a thread's lines.
            if constexpr (rank > 0) {
                WEFT_UNROLL
                for (std::size_t axis = 0; axis != rank; ++axis) {
                    if (((Axes >> axis) & 1U) != 0) line += position.corner[axis] * strides[axis];
                }
            }
            line += distance_in_slab(position);
        } else if constexpr (rank > 1) {
            WEFT_UNROLL
            for (std::size_t axis = 1; axis != rank; ++axis) {
                if (((Axes >> axis) & 1U) != 0) line += position[axis] * strides[axis];
            }
        }
        return line;
    }

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, [[maybe_unused]] fault_note& fault) const {
        constexpr bool strided = (Axes & innermost_axis) != 0;
        const strided_line<Cursor, strided> base{line_at(position), strides[0]};
        if constexpr (sizeof...(Indices) == 0) {
            return base;
        } else {
            using line_type = gathering_line<Cursor, strided, line_of<Indices, Rank>...>;
            const line_type line{base, gather_strides, open_lines(indices, position, fault)};
            if constexpr (line_type::varies) {
                return line;
            } else {
                return line.gathered(0, fault);
            }
        }
    }

    void prefetch_opening(const per_axis<2>& position) const {
        if constexpr (std::is_pointer_v<Cursor> && sizeof...(Indices) == 0 && !contains(Axes, 0))
            prefetch_cache_line(line_at(position));
        indices.for_each([&](const auto& index) { index.prefetch_opening(position); });
    }
};

/// A local temporary. In a team's slab it lies in shared memory, and otherwise it is an array like any other.
template <class Cursor, axis_set Axes>
struct local_access : access<Cursor, Axes> {
    int offset;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION Cursor line_at(const per_axis<Rank>& position) const {
        if constexpr (Rank != in_slab) {
            return access<Cursor, Axes>::line_at(position);
        } else {
            return reinterpret_cast<Cursor>(position.room) + (offset + this->distance_in_slab(position));
        }
    }

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& /*fault*/) const {
        return strided_line<Cursor, (Axes & innermost_axis) != 0>{line_at(position), this->strides[0]};
    }
};

}  // namespace weft::detail::kokkos
