// The program of the small projects beside it.

#include <weft/weft.hpp>

#include <exception>
#include <iostream>

#if !defined(_OPENMP) || !defined(WEFT_WITH_ZLIB)
#error weft::weft has lost an optional library on its way here
#endif

#if defined(WEFT_COMPILED) && defined(KOKKOS_CORE_HPP) && !defined(KOKKOS_ENABLE_CUDA)
#error with weft::compiled, a cpu program must not parse Kokkos_Core.hpp
#endif

int main() try {
    const weft::vector<float> x{-1, 2, 3};
    const weft::vector<float> y = relu(2 * x + 1);
    std::cout << y << '\n';
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
