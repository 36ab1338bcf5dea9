// A program that starts and finalizes Kokkos itself.

#include <weft/weft.hpp>

#include <Kokkos_Core.hpp>

#include <cstdlib>

int main() {
    setenv("OMP_PROC_BIND", "false", 0);  // or Kokkos prints advice about it
    Kokkos::initialize();
    weft::vector<float> x{1, 2};
    x = x + x;
    if (item(sum(x)) != 6) return 1;
    Kokkos::finalize();

    try {
        x = x + x;
    } catch (const weft::backend_error&) {
        return 0;
    }
    return 2;
}
