#pragma once

#include <weft/backends/kokkos/kernel/bundle.hpp>
#include <weft/backends/kokkos/kernel/fault.hpp>
#include <weft/backends/kokkos/kernel/pack.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#include <weft/detail/core/shape.hpp>

// A reader is a graph stripped to pointers and strides. It is used in two steps, so that whatever is the same
// along a line, such as a gathered row's index, is loaded and checked once:
//
//     auto line = open_line(reader, position, fault);
//     pack<T, N> values = line.template read<N>(j, fault, product);
//
// `product` is the row sum that the kernel has just finished, if it has one. On the CPU, a product
// also looks ahead: `prefetch_opening` asks for what opening a line will load, and `prefetch` for the line.

namespace weft::detail::kokkos {

struct no_product {};

template <class T>
struct uniform_line {
    static constexpr bool varies = false;
    T value;

    template <int N, class Product>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t /*j*/, fault_note& /*fault*/,
                                         const Product& /*product*/) const {
        return splat<N>(value);
    }

    void prefetch(int64_t /*first*/, int64_t /*count*/) const {}
};

template <class Reader, std::size_t Rank>
WEFT_KERNEL_FUNCTION auto open_line(const Reader& reader, const per_axis<Rank>& position, fault_note& fault) {
    const auto line = reader.open(position, fault);
    if constexpr (decltype(line)::varies) {
        return line;
    } else {
        return uniform_line<typename Reader::value_type>{line.template read<1>(0, fault, no_product{})};
    }
}

template <class... Readers, std::size_t... I, std::size_t Rank>
WEFT_KERNEL_FUNCTION auto open_lines(const bundle_of<std::index_sequence<I...>, Readers...>& readers,
                                     const per_axis<Rank>& position, fault_note& fault) {
    return readers.unpack(
        [&](const Readers&... each) { return make_bundle(open_line(each, position, fault)...); });
}

template <class T>
struct constant_reader {
    using value_type = T;
    T value;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION uniform_line<T> open(const per_axis<Rank>& /*position*/,
                                              fault_note& /*fault*/) const {
        return {value};
    }

    void prefetch_opening(const per_axis<2>& /*position*/) const {}
};

/// The memory of a strided array. Every operand and destination is addressed through this.
template <class T, axis_set Axes>
struct strided_memory {
    static constexpr auto rank = static_cast<std::size_t>(std::bit_width(Axes));
    T* first;
    per_axis<rank> strides;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION T* line_at(const per_axis<Rank>& position) const {
        T* line = first;
        if constexpr (rank > 1) {
            WEFT_UNROLL
            for (std::size_t axis = 1; axis != rank; ++axis) {
                if (((Axes >> axis) & 1U) != 0) line += position[axis] * strides[axis];
            }
        }
        return line;
    }
};

template <class T, bool Strided>
struct strided_line {
    static constexpr bool varies = Strided;
    const T* first;
    int64_t stride;

    WEFT_KERNEL_FUNCTION const T* address(int64_t j) const { return Strided ? first + j * stride : first; }

    /// A wider pack needs a stride of 0 or 1, which the schedule has seen to.
    template <int N, class Product>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t j, fault_note& /*fault*/, const Product& /*product*/) const {
        if constexpr (N == 1) {
            return *address(j);
        } else {
            if (stride == 0) [[unlikely]] {
                return splat<N>(*first);
            }
            return load_pack<N>(first + j);
        }
    }

    /// Asks the CPU for the cache lines of `count` contiguous elements.
    void prefetch(int64_t j, int64_t count) const {
        constexpr int64_t per_cache_line = 64 / sizeof(T);
        if (stride != 1) return;
        for (int64_t i = 0; i < count; i += per_cache_line) prefetch_cache_line(first + j + i);
    }
};

template <class T, bool Strided, class... IndexLines>
struct gathering_line {
    static constexpr bool varies = (IndexLines::varies || ...);
    strided_line<T, Strided> base;
    per_axis<sizeof...(IndexLines)> gather_strides;
    bundle<IndexLines...> indices;

    WEFT_KERNEL_FUNCTION strided_line<T, Strided> gathered(int64_t j, fault_note& fault) const {
        return indices.unpack([&](const IndexLines&... index) {
            [[maybe_unused]] std::size_t gather = 0;
            strided_line<T, Strided> line = base;
            ((line.first += index.template read<1>(j, fault, no_product{}) * gather_strides[gather++]), ...);
            return line;
        });
    }

    template <int N, class Product>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t j, fault_note& fault, const Product& /*product*/) const {
        return make_pack<T, N>([&](int lane) { return *gathered(j + lane, fault).address(j + lane); });
    }

    void prefetch(int64_t /*j*/, int64_t /*count*/) const {}
};

template <class T, axis_set Axes, class... Indices>
struct load_reader {
    using value_type = T;
    strided_memory<const T, Axes> memory;
    per_axis<sizeof...(Indices)> gather_strides;
    bundle<Indices...> indices;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        using line_type =
            gathering_line<T, (Axes & innermost_axis) != 0,
                           decltype(open_line(std::declval<const Indices&>(), position, fault))...>;
        const line_type line{{memory.line_at(position), memory.strides[0]},
                             gather_strides,
                             open_lines(indices, position, fault)};
        if constexpr (line_type::varies) {
            return line;
        } else {
            return line.gathered(0, fault);
        }
    }

    void prefetch_opening(const per_axis<2>& position) const {
        if constexpr (sizeof...(Indices) == 0 && !contains(Axes, 0))
            prefetch_cache_line(memory.line_at(position));
        indices.for_each([&](const auto& index) { index.prefetch_opening(position); });
    }
};

template <class F, class Result, class T, class... Lines>
struct map_line {
    static constexpr bool varies = (Lines::varies || ...);
    bundle<Lines...> operands;

    template <int N, class Product>
    WEFT_KERNEL_FUNCTION pack<Result, N> read(int64_t j, fault_note& fault, const Product& product) const {
        return operands.unpack([&](const Lines&... each) {
            return apply_to_packs<F, Result, T, N>(each.template read<N>(j, fault, product)...);
        });
    }

    void prefetch(int64_t j, int64_t count) const {
        operands.for_each([&](const auto& line) { line.prefetch(j, count); });
    }
};

template <class F, class Result, class T, class... Operands>
struct map_reader {
    using value_type = Result;
    bundle<Operands...> operands;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        using line =
            map_line<F, Result, T, decltype(open_line(std::declval<const Operands&>(), position, fault))...>;
        return line{open_lines(operands, position, fault)};
    }

    void prefetch_opening(const per_axis<2>& position) const {
        operands.for_each([&](const auto& operand) { operand.prefetch_opening(position); });
    }
};

template <class Line>
struct bound_line {
    static constexpr bool varies = Line::varies;
    Line index;
    int64_t extent;

    template <int N, class Product>
        requires(N == 1)
    WEFT_KERNEL_FUNCTION int64_t read(int64_t j, fault_note& fault, const Product& product) const {
        return fault.check(index.template read<1>(j, fault, product), extent);
    }
};

template <class Index>
struct bound_reader {
    using value_type = int64_t;
    Index index;
    int64_t extent;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        return bound_line<decltype(open_line(index, position, fault))>{open_line(index, position, fault),
                                                                       extent};
    }

    void prefetch_opening(const per_axis<2>& position) const { index.prefetch_opening(position); }
};

/// Stands for the product in the work that follows it. It is its own line.
template <class T>
struct product_reader {
    using value_type = T;
    static constexpr bool varies = true;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION product_reader open(const per_axis<Rank>& /*position*/,
                                             fault_note& /*fault*/) const {
        return {};
    }

    template <int N>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t /*j*/, fault_note& /*fault*/,
                                         const pack<T, N>& product) const {
        return product;
    }
};

}  // namespace weft::detail::kokkos
