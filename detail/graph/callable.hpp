#pragma once

#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/map.hpp>
#include <weft/detail/graph/walk.hpp>

#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

// A user's C++ callable in a graph. It is a constant, and the first operand of a map that calls it, so its
// captures reach a kernel as any scalar does.

namespace weft::detail {

/// Whether the host can call a copy of its bytes. nvcc's lambdas give the host and the device different
/// answers.
#if defined(__CUDACC__)
template <class F>
inline constexpr bool is_plain_data = false;
#else
template <class F>
inline constexpr bool is_plain_data = std::is_trivially_copyable_v<F>;
#endif

/// A callable as plain data. A device always calls the bytes.
template <class F>
struct callable_bytes {
    alignas(F) unsigned char bytes[sizeof(F)];
    const F* original;

    [[nodiscard]] WEFT_KERNEL_FUNCTION const F& get() const {
#if !defined(__CUDA_ARCH__)
        if constexpr (!is_plain_data<F>) return *original;
#endif
        return *reinterpret_cast<const F*>(bytes);
    }
};

template <class F>
struct callable_constant : constant<callable_bytes<F>> {
    static constexpr bool holds_callable = true;
    std::shared_ptr<const F> owner;  ///< null for plain data
};

template <class F>
auto make_callable(F function) {
    callable_constant<F> op{};
    const F* source = std::addressof(function);
    if constexpr (!is_plain_data<F>) {
        op.owner = std::make_shared<const F>(std::move(function));
        source = op.value.original = op.owner.get();
    }
    if constexpr (!std::is_empty_v<F>)
        std::memcpy(op.value.bytes, static_cast<const void*>(source), sizeof(F));
    return make_node<callable_bytes<F>>(std::move(op), shape_of_rank<0>{});
}

#define WEFT_NO_SOURCE_TEXT \
    "OpenCL cannot call C++ code: define the function with WEFT_FUNCTION, in place of elementwise()."

template <bool HasCallable>
constexpr void require_source_text() {
    static_assert(!HasCallable, WEFT_NO_SOURCE_TEXT);
}

/// Calls its first operand on the others, as the elements that users know. nvcc compiles that call for the
/// device only if it is `ForDevice`.
template <class Result, bool ForDevice>
struct call_operation {
    static constexpr std::string_view name = "elementwise";
    static constexpr int cost = 8;  ///< a guess, which still lets a product fuse it

    template <class F, class... Ts>
    WEFT_KERNEL_FUNCTION static in_kernel<Result> apply([[maybe_unused]] const callable_bytes<F>& function,
                                                        [[maybe_unused]] Ts... operands) {
#if defined(__CUDA_ARCH__)
        constexpr bool is_called_here = ForDevice;
#else
        constexpr bool is_called_here = true;
#endif
        if constexpr (!is_called_here) {
            return {};
        } else if constexpr (is_complex<Result>) {
            const Result result = function.get()(as_given(operands)...);
            return {result.real(), result.imag()};
        } else {
            return function.get()(as_given(operands)...);
        }
    }

    /// Only `opencl_source` comes here.
    template <class F>
    static std::string opencl() {
        throw error(WEFT_NO_SOURCE_TEXT);
    }

private:
    template <class T>
    WEFT_KERNEL_FUNCTION static in_graph<T> as_given(T operand) {
        if constexpr (is_complex<T>) {
            return {operand.x, operand.y};
        } else {
            return operand;
        }
    }
};

#undef WEFT_NO_SOURCE_TEXT

struct count_of_callables {
    template <class Node>
    static constexpr int of = requires { Node::op_type::holds_callable; } ? 1 : 0;
};

template <class Statement>
concept has_callable = kernel_total<count_of_callables, Statement> > 0;

}  // namespace weft::detail
