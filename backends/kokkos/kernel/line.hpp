#pragma once

#include <weft/backends/kokkos/kernel/apply.hpp>
#include <weft/backends/kokkos/kernel/bundle.hpp>
#include <weft/backends/kokkos/kernel/fault.hpp>
#include <weft/detail/core/team.hpp>

// A reader is a graph stripped to pointers and strides. It is used in two steps, so that whatever is the same
// along a line, such as a gathered row's index, is loaded and checked once:
//
//     auto line = open_line(reader, position, fault);
//     pack<T, N> values = line.template read<N>(j, fault, scope);
//
// On the CPU, a product also looks ahead: `prefetch_opening` asks for what opening a line will load, and
// `prefetch` for the line.

namespace weft::detail::kokkos {

/// What a skeleton knows of the packs that it asks for.
struct pack_access {
    bool may_repeat = true;   ///< a line may have stride 0
    bool may_stride = false;  ///< or any other than 0 and 1
    int lane_step = 1;        ///< the columns from one lane to the next, or 0 if the scope holds that
};

// A scope holds the values of the enclosing lets. At its root is one of these, or the row sums that a product
// has just finished.
struct contiguous {};
struct unit_strides {};
struct any_strides {};

/// The same as `contiguous`, where the CPU may be asked to store past the cache.
struct may_stream {
    bool streams;
};

/// Likewise for `any_strides`.
struct strided_may_stream {
    bool streams;
};

/// Any strides, in a scatter that the CPU's threads share: each leaves alone what lies outside its own bytes.
struct owned_bytes {
    std::uintptr_t first;
    std::uintptr_t count;
    void* spare;  ///< takes those stores instead, since a branch would be mispredicted

    template <class T>
    T* place_for(T* address) const {
        const auto own = reinterpret_cast<std::uintptr_t>(address);
        const std::uintptr_t keeps = -std::uintptr_t{own - first < count};
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return reinterpret_cast<T*>((own & keeps) | (reinterpret_cast<std::uintptr_t>(spare) & ~keeps));
    }
};

/// Lanes that lie a warp apart, in lines that are contiguous.
struct interleaved {};

struct lanes_apart {
    std::uint32_t step;
};

template <int Name, class Pack, class Outer>
struct binding {
    Pack value;
    const Outer& outer;
};

template <class Scope>
WEFT_KERNEL_FUNCTION const Scope& root_of(const Scope& scope) {
    return scope;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <int Name, class Pack, class Outer>
WEFT_KERNEL_FUNCTION const auto& root_of(const binding<Name, Pack, Outer>& scope) {
    return root_of(scope.outer);
}

template <class Scope>
inline constexpr pack_access access_in{!std::is_same_v<Scope, contiguous>,
                                       std::is_same_v<Scope, any_strides>};

template <>
inline constexpr pack_access access_in<may_stream> = access_in<contiguous>;

template <>
inline constexpr pack_access access_in<strided_may_stream> = access_in<any_strides>;

template <>
inline constexpr pack_access access_in<owned_bytes> = access_in<any_strides>;

template <>
inline constexpr pack_access access_in<interleaved>{false, false, warp_size};

template <>
inline constexpr pack_access access_in<lanes_apart>{true, true, 0};

template <int Name, class Pack, class Outer>
inline constexpr pack_access access_in<binding<Name, Pack, Outer>> = access_in<Outer>;

template <class Scope>
WEFT_KERNEL_FUNCTION std::uint32_t lane_step_in([[maybe_unused]] const Scope& scope) {
    constexpr int step = access_in<Scope>.lane_step;
    if constexpr (step == 0) {
        return root_of(scope).step;
    } else {
        return step;
    }
}

template <int Wanted, int Name, class Pack, class Outer>
WEFT_KERNEL_FUNCTION const auto& look_up(const binding<Name, Pack, Outer>& scope) {
    if constexpr (Wanted == Name) {
        return scope.value;
    } else {
        return look_up<Wanted>(scope.outer);
    }
}

/// For readers and lines that have nothing to prefetch.
struct no_prefetch {
    void prefetch_opening(const per_axis<2>& /*position*/) const {}
    void prefetch(int64_t /*first*/, int64_t /*count*/) const {}
};

/// A value that is the same along a line. It is also the reader of a constant.
template <class T>
struct uniform : no_prefetch {
    using value_type = T;
    static constexpr bool varies = false;
    T value;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION uniform open(const per_axis<Rank>& /*position*/, fault_note& /*fault*/) const {
        return *this;
    }

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t /*j*/, fault_note& /*fault*/, const Scope& /*scope*/) const {
        return splat<N>(value);
    }
};

template <class Reader, std::size_t Rank>
WEFT_KERNEL_FUNCTION auto open_line(const Reader& reader, const per_axis<Rank>& position, fault_note& fault) {
    // Lines are never const: GCC would keep them in memory, and copying one would then wait for its stores.
    auto line = reader.open(position, fault);
    if constexpr (decltype(line)::varies) {
        return line;
    } else {
        return uniform<typename Reader::value_type>{{}, line.template read<1>(0, fault, unit_strides{})};
    }
}

template <class Reader, std::size_t Rank>
using line_of =
    decltype(open_line(std::declval<const Reader&>(), per_axis<Rank>{}, std::declval<fault_note&>()));

template <class... Readers, std::size_t... I, std::size_t Rank>
WEFT_KERNEL_FUNCTION auto open_lines(const bundle_of<std::index_sequence<I...>, Readers...>& readers,
                                     [[maybe_unused]] const per_axis<Rank>& position,
                                     [[maybe_unused]] fault_note& fault) {
    return bundle<line_of<Readers, Rank>...>{
        {open_line(static_cast<const slot<I, Readers>&>(readers).item, position, fault)}...};
}

}  // namespace weft::detail::kokkos
