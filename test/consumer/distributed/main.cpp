#include <weft/mpi.hpp>

#include <exception>
#include <iostream>

int main() try {
    const weft::vector<int, weft::backend::distributed<weft::backend::cpu>> x = weft::iota<int>(10);
    std::cout << item(sum(x)) << '\n';
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
