#pragma once

// The settings of row 11b's two programs, and the answer that both must give.

#include <cmath>
#include <iostream>

namespace model {

inline constexpr int side = 12;
inline constexpr int nodes = side * side;
inline constexpr int inputs = 4;
inline constexpr int hidden = 8;
inline constexpr int classes = 3;
inline constexpr int epochs = 40;
inline constexpr float rate = 0.5F;
inline constexpr double tolerance = 1e-10;

struct answer {
    double peak_heat, largest_flow, first_loss, last_loss, accuracy;
};

inline bool check(const char* name, double found, double wanted) {
    std::cout << name << ": " << found << '\n';
    const bool is_close = std::abs(found - wanted) <= 1e-3 * std::abs(wanted);
    if (!is_close) std::cerr << name << " should be " << wanted << '\n';
    return is_close;
}

/// Prints the answer, and gives the program's exit code.
inline int report(const answer& found) {
    bool is_right = check("peak heat", found.peak_heat, 1.83479);
    is_right &= check("largest flow", found.largest_flow, 1.15175);
    is_right &= check("first loss", found.first_loss, 0.987943);
    is_right &= check("last loss", found.last_loss, 0.091424);
    is_right &= check("accuracy", found.accuracy, 0.986111);
    return is_right ? 0 : 1;
}

}  // namespace model
