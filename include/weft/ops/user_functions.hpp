#pragma once

#include <weft/backends/kokkos/kernel/user_code.hpp>
#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>

#include <concepts>
#include <string_view>
#include <type_traits>
#include <utility>

// Elementwise functions from a user's own C++ or C.

namespace weft {
namespace detail {

/// The type that the arrays among these promote to, and then the scalars with that.
template <class... Xs>
auto common_element_of_all() {
    using of_arrays =
        decltype(promoted_together<std::conditional_t<dense_operand<Xs>, element_of<Xs>, bool>...>());
    return promoted_together<
        std::conditional_t<dense_operand<Xs>, of_arrays, promoted_by_scalar<of_arrays, element_of<Xs>>>...>();
}

template <class Definition, class... Xs>
constexpr auto call_c_function(Xs&&... operands) {
    using T = decltype(common_element_of_all<Xs...>());
    static_assert(!is_complex<T>, "A WEFT_FUNCTION takes no complex numbers: give it real(e) and imag(e).");
    return detail::elementwise_as<c_function<Definition>, T>(std::forward<Xs>(operands)...);
}

}  // namespace detail

/// `function(a[i], b[i], ...)`, where the operands broadcast and keep their types. The expression holds a
/// copy of the function, which threads call at once, in any order and any number of times.
template <class Function, class... Xs>
    requires elementwise_operands<Xs...>
auto elementwise(Function function, Xs&&... operands) {
    using B = detail::backend_of<Xs...>;
    detail::require_source_text<std::same_as<inner_backend<detail::or_default<B>>, backend::opencl>>();
    static_assert(std::invocable<const Function&, detail::element_of<Xs>...>,
                  "The function of elementwise() takes one element of each operand, and is not mutable.");
    using T = std::remove_cvref_t<std::invoke_result_t<const Function&, detail::element_of<Xs>...>>;
    static_assert(array_element<T>, "The function of elementwise() returns a number or a bool.");
    constexpr bool for_device = std::same_as<inner_backend<detail::or_default<B>>, backend::cuda>;
    static_assert(!for_device || std::is_class_v<Function>,
                  "A GPU cannot call a pointer to a function: call it from a WEFT_LAMBDA.");
    static_assert(
        !for_device || !(detail::is_complex<T> || ... || detail::is_complex<detail::element_of<Xs>>),
        "A GPU cannot run std::complex: give elementwise() real(e) and imag(e), and return a real.");
    return detail::make_expression<B>(detail::make_map<detail::call_operation<T, for_device>>(
        detail::make_callable(std::move(function)),
        detail::operand_as<detail::element_of<Xs>>("elementwise", std::forward<Xs>(operands))...));
}

}  // namespace weft

/// Starts a lambda that `elementwise` can also run on `cuda`. It captures by value.
#if defined(__CUDACC__)
#define WEFT_LAMBDA [=] __host__ __device__
#else
#define WEFT_LAMBDA [=]
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)

/// Defines the elementwise function `name`, for every back end, at namespace scope. `operands` is a list of
/// names in parentheses. The rest is statements in C, where those and the result have the element type `T`.
#define WEFT_FUNCTION(name, operands, ...) WEFT_DEFINE_FUNCTION(name, operands, __VA_ARGS__)

// The signature is that of weft's own functions, under a stricter constraint. So where both have one name,
// this one is chosen.
#define WEFT_DEFINE_FUNCTION(name, operands, ...)                                                  \
    struct weft_function_##name : ::weft::detail::c_library {                                      \
        static constexpr ::std::string_view weft_name = #name;                                     \
        static constexpr ::std::string_view weft_operands = #operands;                             \
        static constexpr ::std::string_view weft_body = #__VA_ARGS__;                              \
        template <class T>                                                                         \
        WEFT_KERNEL_FUNCTION static T weft_apply(WEFT_LIST(WEFT_AS_ELEMENT, WEFT_BARE operands)) { \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    };                                                                                             \
    template <WEFT_LIST(WEFT_AS_TEMPLATE_PARAMETER, WEFT_BARE operands)>                           \
        requires(::weft::elementwise_operands<WEFT_LIST(WEFT_AS_TYPE, WEFT_BARE operands)> &&      \
                 WEFT_ONLY_IS_DENSE operands)                                                      \
    constexpr auto name(WEFT_LIST(WEFT_AS_PARAMETER, WEFT_BARE operands)) {                        \
        return ::weft::detail::call_c_function<weft_function_##name>(                              \
            WEFT_LIST(WEFT_AS_ARGUMENT, WEFT_BARE operands));                                      \
    }

#define WEFT_BARE(...) __VA_ARGS__
#define WEFT_AS_ELEMENT(operand) [[maybe_unused]] T operand
#define WEFT_AS_TYPE(operand) weft_type_##operand
#define WEFT_AS_TEMPLATE_PARAMETER(operand) class weft_type_##operand
#define WEFT_AS_PARAMETER(operand) weft_type_##operand&& weft_##operand
#define WEFT_AS_ARGUMENT(operand) ::std::forward<weft_type_##operand>(weft_##operand)
#define WEFT_ONLY_IS_DENSE(...) WEFT_FIRST_IS_DENSE(__VA_ARGS__, )
#define WEFT_FIRST_IS_DENSE(first, ...) (::weft::dense_operand<weft_type_##first> __VA_OPT__(|| true))

// `each(first), each(second), ...` A macro cannot call itself, so each scan of the text expands one more
// item.
#define WEFT_LIST(each, ...) WEFT_SCAN_9(WEFT_SCAN_9(WEFT_SCAN_9(WEFT_ITEMS(each, __VA_ARGS__, ))))
#define WEFT_ITEMS(each, first, ...) \
    each(first) __VA_OPT__(, WEFT_MORE_ITEMS WEFT_NO_ARGUMENTS(each, __VA_ARGS__))
#define WEFT_MORE_ITEMS() WEFT_ITEMS
#define WEFT_NO_ARGUMENTS ()
#define WEFT_SCAN_9(...) WEFT_SCAN_3(WEFT_SCAN_3(WEFT_SCAN_3(__VA_ARGS__)))
#define WEFT_SCAN_3(...) WEFT_BARE(WEFT_BARE(WEFT_BARE(__VA_ARGS__)))

// NOLINTEND(bugprone-macro-parentheses)
