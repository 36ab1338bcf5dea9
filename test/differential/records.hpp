#pragma once

// What generate.py recorded for a program, and the list of programs. Nothing here uses weft.

#include <complex>
#include <cstdint>
#include <istream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace differential {

struct mismatch : std::runtime_error {
    using std::runtime_error::runtime_error;
};

using exact_values = std::vector<std::complex<double>>;

struct record {
    std::vector<std::int64_t> shape;
    exact_values values;
};

record read_record(std::istream& file, bool is_complex);

void require_equal(std::string_view what, const record& actual, const record& expected);

struct program {
    int seed;
    int expressions;
    std::string_view backend;
    bool (*run_trial)(std::istream& file);  ///< returns whether the plan applied
};

std::vector<program>& programs();

inline int replayed_trials = 0;

}  // namespace differential
