#pragma once

#include <weft/detail/graph/composed.hpp>
#include <weft/detail/kernel/describe.hpp>

#include <array>
#include <string>

// The steps of a composed operation, as an expression of OpenCL C in `a` and `b`.

namespace weft::detail {

template <std::size_t I, class T>
std::string spelled(argument_step<I, T> /*step*/, function_namer /*name*/) {
    return I == 0 ? "a" : "b";
}

template <class T, uint64_t Real, uint64_t Imaginary>
std::string spelled(literal_step<T, Real, Imaginary> /*step*/, [[maybe_unused]] function_namer name) {
    const std::string type = opencl_name_of(type_of<T>);
    if constexpr (is_complex<T>) {
        return text("(", type, ")(", spelled(literal_step<real_part<T>, Real>{}, name), ", ",
                    spelled(literal_step<real_part<T>, Imaginary>{}, name), ")");
    } else if constexpr (std::integral<T>) {
        return text("(", type, ")", Real, "ul");
    } else {
        return text("as_", type, "(", Real, sizeof(T) == sizeof(uint64_t) ? "ul)" : "u)");
    }
}

template <class F, class T, class First, class... Rest>
std::string spelled(call_step<F, T, First, Rest...> /*step*/, function_namer name) {
    // One at a time, so that the program's functions come in one order with any compiler.
    std::string operands = spelled(First{}, name);
    ((operands += ", " + spelled(Rest{}, name)), ...);
    const std::array types{type_of<typename First::type>, type_of<typename Rest::type>...};
    return text(name(describe_operation<F, typename First::type>(), type_of<T>, types), "(", operands, ")");
}

template <class T, class Condition, class Then, class Else>
std::string spelled(branch_step<T, Condition, Then, Else> /*step*/, function_namer name) {
    const std::string condition = spelled(Condition{}, name);
    const std::string then = spelled(Then{}, name);
    return text("(", condition, " ? ", then, " : ", spelled(Else{}, name), ")");
}

}  // namespace weft::detail
