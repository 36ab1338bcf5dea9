#pragma once

#include <weft/backends/kokkos/kernel/bundle.hpp>
#include <weft/backends/kokkos/kernel/fault.hpp>
#include <weft/backends/kokkos/kernel/pack.hpp>
#include <weft/detail/core/shape.hpp>

// A reader is a graph stripped to pointers and strides. It is used in two steps, so that whatever is the same
// along a line, such as a gathered row's index, is loaded and checked once:
//
//     auto line = open_line(reader, position, fault);
//     pack<T, N> values = line.template read<N>(j, fault, product);
//
// `product` is the row sum that the kernel has just finished, if it has one.

namespace weft::detail::kokkos {

struct no_product {};

template <class T>
struct uniform_line {
    static constexpr bool varies = false;
    T value;

    template <int N, class Product>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t /*j*/, fault_note& /*fault*/, const Product& /*product*/) const {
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
    return readers.unpack([&](const Readers&... each) { return make_bundle(open_line(each, position, fault)...); });
}

template <class T>
struct constant_reader {
    using value_type = T;
    T value;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION uniform_line<T> open(const per_axis<Rank>& /*position*/, fault_note& /*fault*/) const {
        return {value};
    }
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

template <class T, bool Strided, class... IndexLines>
struct load_line {
    static constexpr bool gathers_elements = (IndexLines::varies || ...);
    static constexpr bool varies = Strided || gathers_elements;

    const T* first;
    int64_t stride;
    per_axis<sizeof...(IndexLines)> gather_strides;
    bundle<IndexLines...> indices;

    WEFT_KERNEL_FUNCTION const T* gathered(int64_t j, fault_note& fault) const {
        return indices.unpack([&](const IndexLines&... index) {
            [[maybe_unused]] std::size_t gather = 0;
            const T* result = first;
            ((result += index.template read<1>(j, fault, no_product{}) * gather_strides[gather++]), ...);
            return result;
        });
    }

    WEFT_KERNEL_FUNCTION const T* address(int64_t j, fault_note& fault) const {
        return gathered(j, fault) + (Strided ? j * stride : 0);
    }

    /// A wider pack needs a stride of 0 or 1, which the schedule has seen to.
    template <int N, class Product>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t j, fault_note& fault, const Product& /*product*/) const {
        if constexpr (N == 1 || gathers_elements) {
            return make_pack<T, N>([&](int lane) { return *address(j + lane, fault); });
        } else {
            const T* line = gathered(j, fault);
            if (stride == 0) [[unlikely]] {
                return splat<N>(*line);
            }
            return load_pack<N>(line + j);
        }
    }

    /// Asks the CPU for the cache lines of `count` elements.
    void prefetch(int64_t j, int64_t count) const {
        constexpr int64_t per_cache_line = 64 / sizeof(T);
        fault_note ignored;
        const T* start = address(j, ignored);
        __builtin_prefetch(start);
        if (count == 1 || gathers_elements || stride != 1) return;
        for (int64_t i = per_cache_line; i < count; i += per_cache_line) __builtin_prefetch(start + i);
    }
};

template <class T, axis_set Axes, class... Indices>
struct load_reader {
    using value_type = T;
    strided_memory<const T, Axes> memory;
    per_axis<sizeof...(Indices)> gather_strides;
    bundle<Indices...> indices;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        using line = load_line<T, (Axes & innermost_axis) != 0,
                               decltype(open_line(std::declval<const Indices&>(), position, fault))...>;
        return line{memory.line_at(position), memory.strides[0], gather_strides, open_lines(indices, position, fault)};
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

    void prefetch(int64_t j, int64_t count) const { prefetch_each(operands, j, count); }

private:
    template <std::size_t... I>
    static void prefetch_each(const bundle_of<std::index_sequence<I...>, Lines...>& lines, int64_t j, int64_t count) {
        (static_cast<const slot<I, Lines>&>(lines).item.prefetch(j, count), ...);
    }
};

template <class F, class Result, class T, class... Operands>
struct map_reader {
    using value_type = Result;
    bundle<Operands...> operands;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        using line = map_line<F, Result, T, decltype(open_line(std::declval<const Operands&>(), position, fault))...>;
        return line{open_lines(operands, position, fault)};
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
        return bound_line<decltype(open_line(index, position, fault))>{open_line(index, position, fault), extent};
    }
};

/// Stands for the product in the work that follows it. It is its own line.
template <class T>
struct product_reader {
    using value_type = T;
    static constexpr bool varies = true;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION product_reader open(const per_axis<Rank>& /*position*/, fault_note& /*fault*/) const {
        return {};
    }

    template <int N>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t /*j*/, fault_note& /*fault*/, const pack<T, N>& product) const {
        return product;
    }
};

}  // namespace weft::detail::kokkos
