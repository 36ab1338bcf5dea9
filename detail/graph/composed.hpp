#pragma once

#include <weft/detail/graph/map.hpp>
#include <weft/detail/graph/where.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// An operation of two operands that is a tree of other operations. It is a type and nothing more, so it goes
// wherever a built-in one does: into reductions, products and scatters.

namespace weft::detail {

/// The unsigned integer that is as wide as a real.
template <class R>
using word_for = std::conditional_t<sizeof(R) == sizeof(std::uint32_t), std::uint32_t, uint64_t>;

/// The same bits, as another type of that size.
template <class To>
struct reinterpret_as {
    static constexpr std::string_view name = "reinterpret";
    static constexpr int cost = 0;

    template <class From>
    WEFT_KERNEL_FUNCTION static in_kernel<To> apply(From a) {
        return same_bits<in_kernel<To>>(a);
    }

    template <class From>
    static std::string opencl() {
        return text("return as_", opencl_name_of(type_of<To>), "(a);");
    }
};

template <std::size_t I, class T>
struct argument_step {
    using type = T;
    static constexpr int cost = 0;
    static constexpr bool is_approximate = false;

    template <class A, class B>
    WEFT_KERNEL_FUNCTION static auto of([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {
        if constexpr (I == 0) {
            return a;
        } else {
            return b;
        }
    }
};

/// A number, from the bits of its parts.
template <class T, uint64_t Real, uint64_t Imaginary = 0>
struct literal_step {
    using type = T;
    static constexpr int cost = 0;
    static constexpr bool is_approximate = false;

    template <class A, class B>
    WEFT_KERNEL_FUNCTION static in_kernel<T> of([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {
        if constexpr (is_complex<T>) {
            return {literal_step<real_part<T>, Real>::of(a, b),
                    literal_step<real_part<T>, Imaginary>::of(a, b)};
        } else if constexpr (std::integral<T>) {
            return static_cast<T>(Real);
        } else {
            return reinterpret_as<T>::apply(static_cast<word_for<T>>(Real));
        }
    }
};

template <class F, class T, class First, class... Rest>
struct call_step {
    using type = T;
    static constexpr int cost = F::cost + (First::cost + ... + Rest::cost);
    static constexpr bool is_approximate =
        approximate<F, typename First::type> || (First::is_approximate || ... || Rest::is_approximate);

    template <class A, class B>
    WEFT_KERNEL_FUNCTION static in_kernel<T> of(const A& a, const B& b) {
        return F::apply(First::of(a, b), Rest::of(a, b)...);
    }
};

template <class Step>
inline constexpr bool calls_user_code = false;

template <class Steps>
struct composed;

template <class F>
inline constexpr bool runs_user_code = requires { F::is_from_user; };

template <class Steps>
inline constexpr bool runs_user_code<composed<Steps>> = calls_user_code<Steps>;

template <class F, class T, class First, class... Rest>
inline constexpr bool calls_user_code<call_step<F, T, First, Rest...>> =
    runs_user_code<F> || (calls_user_code<First> || ... || calls_user_code<Rest>);

/// A `where` that computes only the side that it takes. A user's C may divide by zero, or never end, on a
/// value that only stands for no terms.
template <class T, class Condition, class Then, class Else>
struct branch_step : call_step<where_operation, T, Condition, Then, Else> {
    template <class A, class B>
    WEFT_KERNEL_FUNCTION static in_kernel<T> of(const A& a, const B& b) {
        return Condition::of(a, b) ? Then::of(a, b) : Else::of(a, b);
    }
};

template <class T, class Condition, class Then, class Else>
inline constexpr bool calls_user_code<branch_step<T, Condition, Then, Else>> = true;

template <class Steps>
struct composed {
    using steps = Steps;
    static constexpr std::string_view name = "function";
    static constexpr int cost = Steps::cost;

    template <class T>
    static constexpr bool is_approximate = Steps::is_approximate;

    template <class A, class B>
    WEFT_KERNEL_FUNCTION static auto apply(A a, B b) {
        return Steps::of(a, b);
    }
};

}  // namespace weft::detail
