// Runs the generated programs: test_differential FOLDER-OF-TRIALS BACK-END [SEED]

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include "differential/records.hpp"

namespace differential {

std::vector<program>& programs() {
    static std::vector<program> all;
    return all;
}

record read_record(std::istream& file, bool is_complex) {
    const auto next = [&] {
        std::int32_t word = 0;
        if (!file.read(reinterpret_cast<char*>(&word), sizeof word)) throw mismatch("the trials end early");
        return word;
    };
    record given{std::vector<std::int64_t>(static_cast<std::size_t>(next())), {}};
    std::int64_t count = 1;
    for (std::int64_t& extent : given.shape) count *= extent = next();
    for (; count > 0; --count) {
        const double real = next();
        given.values.emplace_back(real, is_complex ? next() : 0);
    }
    return given;
}

void require_equal(std::string_view what, const record& actual, const record& expected) {
    if (actual.shape != expected.shape) throw mismatch(std::string(what) + " has another shape");
    for (std::size_t i = 0; i < expected.values.size(); ++i) {
        if (actual.values.at(i) == expected.values[i]) continue;
        std::ostringstream message;
        message << what << " has " << actual.values[i] << " at " << i << " of " << expected.values.size()
                << ", for " << expected.values[i];
        throw mismatch(message.str());
    }
}

}  // namespace differential

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    int passed = 0;
    int failed = 0;
    int expressions = 0;
    int trials = 0;
    int planned = 0;
    for (const differential::program& each : differential::programs()) {
        const std::string seed = std::to_string(each.seed);
        if (each.backend != arguments.at(1) || (arguments.size() > 2 && arguments[2] != seed)) continue;
        std::ifstream file(arguments[0] + "/" + seed + ".trials", std::ios::binary);
        int trial = 0;
        try {
            do {
                planned += each.run_trial(file) ? 1 : 0;
                ++trial;
            } while (file.peek() != std::ifstream::traits_type::eof());
            ++passed;
            expressions += each.expressions;
            trials += trial;
        } catch (const std::exception& failure) {
            std::cerr << "program " << seed << " on " << each.backend << ", trial " << trial << ": "
                      << failure.what() << '\n';
            ++failed;
        }
    }
    std::cout << failed << " programs failed and " << passed << " passed, with " << expressions
              << " expressions, in " << trials << " trials, " << planned
              << " of them without a run-time cut, and " << differential::replayed_trials
              << " also replayed\n";
    return failed == 0 && passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
