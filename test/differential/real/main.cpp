// Runs the generated programs over real values: test_real_BACK-END [FIRST-SEED [COUNT]]

#include <cstdlib>
#include <iostream>

#include "differential/real/trial.hpp"

namespace real_programs {

std::vector<program>& programs() {
    static std::vector<program> known;
    return known;
}

namespace {

// Single; with a tail; whole packs; past a tile; past a block, each way.
constexpr std::pair<int, int> shapes[] = {{1, 1}, {3, 37}, {5, 48}, {66, 70}, {2, 9001}, {700, 3}};
constexpr int regimes = static_cast<int>(regime::count);

/// Each regime at a short size and at another, and then a bad index.
bool passes(const program& tested) {
    for (int number = 0; number <= 2 * regimes; ++number) {
        const auto [rows, cols] = shapes[number < regimes ? 1 : (tested.seed + number) % std::ssize(shapes)];
        try {
            tested.run({tested.seed * 100 + number, tested.steps, rows, cols,
                        static_cast<regime>(number % regimes), number == 2 * regimes});
        } catch (const std::exception& failure) {
            std::cerr << "program " << tested.seed << " (" << tested.steps << ") on " << B::name << ", trial "
                      << number << ": " << failure.what() << '\n';
            return false;
        }
    }
    return true;
}

}  // namespace
}  // namespace real_programs

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const int first = arguments.empty() ? 0 : std::stoi(arguments[0]);
    const int count = arguments.size() > 1 ? std::stoi(arguments[1]) : 1;
    int passed = 0;
    int failed = 0;
    for (const real_programs::program& each : real_programs::programs()) {
        const bool is_chosen = arguments.empty() || (each.seed >= first && each.seed < first + count);
        if (is_chosen) ++(real_programs::passes(each) ? passed : failed);
    }
    std::cout << failed << " programs failed and " << passed << " passed\n";
    return failed == 0 && passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
