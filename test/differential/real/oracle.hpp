#pragma once

// What the results of the programs over real values must be, in long double. Nothing here uses weft.

#include <complex>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace real_programs {

struct mismatch : std::runtime_error {
    using std::runtime_error::runtime_error;
};

using wide = std::complex<long double>;
using wide_values = std::vector<wide>;

/// An element type.
struct format {
    bool is_double = false;
    bool is_complex = false;

    [[nodiscard]] long double epsilon() const { return is_double ? 0x1p-52L : 0x1p-23L; }
    [[nodiscard]] long double smallest() const { return is_double ? 0x1p-1074L : 0x1p-149L; }
    [[nodiscard]] long double largest() const { return (2 - epsilon()) * (is_double ? 0x1p1023L : 0x1p127L); }

    [[nodiscard]] long double rounded(long double value) const {
        if (is_double) return static_cast<double>(value);
        return static_cast<float>(value);
    }
};

/// The same bits, except that one NaN is as good as another.
void require_same(const std::string& what, const wide_values& actual, const wide_values& expected);

/// One stored step, given its stored operands.
void require_step(format type, const std::string& name, std::span<const wide_values> operands,
                  const wide_values& actual);

/// `name` is that of a reduction. A long sum's bound follows from the longest run in one accumulator, unless
/// it is `in_turn`: then each term is rounded into the total.
void require_total(format type, const std::string& name, const wide_values& terms, wide actual,
                   bool in_turn = false);

void require_running_sums(format type, const wide_values& terms, const wide_values& actual);

}  // namespace real_programs
