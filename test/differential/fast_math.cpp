// Compiled and linked with -O3 -ffast-math, which must change none of weft's results.

#include <weft/io.hpp>
#include <weft/weft.hpp>

#include <bit>
#include <cstdint>
#include <iostream>
#include <sstream>
#include <vector>

namespace {

using floats = weft::vector<float, weft::backend::cpu>;

// Here the flags hold, so values are written and compared as bits.
constexpr std::uint32_t nan_bits = 0x7FC00000;
constexpr std::uint32_t infinity_bits = 0x7F800000;
constexpr std::uint32_t one_bits = 0x3F800000;

/// Enough for packs and a tail.
floats repeated(std::uint32_t bits) { return floats(std::vector<float>(37, std::bit_cast<float>(bits))); }

floats repeated(float value) { return repeated(std::bit_cast<std::uint32_t>(value)); }

int failures = 0;

void require(const char* what, const floats& actual, std::uint32_t expected) {
    for (const float element : to_host(actual)) {
        const auto bits = std::bit_cast<std::uint32_t>(element);
        if ((bits << 1 > infinity_bits << 1 ? nan_bits : bits) == expected) continue;
        std::cerr << what << " gives " << std::hex << bits << ", for " << expected << '\n';
        ++failures;
        return;
    }
}

}  // namespace

int main() {
    using weft::newaxis;
    const floats nan = repeated(nan_bits);
    const floats endless = repeated(infinity_bits);
    const floats one = repeated(one_bits);
    const floats large = repeated(1e10F);
    const auto marks = [](const floats& x) -> floats {
        return weft::cast<float>(isnan(x)) - weft::cast<float>(isinf(x));
    };
    require("isnan", marks(nan), one_bits);
    require("isinf", marks(endless), std::bit_cast<std::uint32_t>(-1.0F));
    require("a comparison", where(nan == nan || nan < one || nan >= one, one, 0), 0);
    require("maximum", maximum(one, nan), nan_bits);

    floats mixed = one;
    mixed(20) = nan(0);
    require("max", max(mixed)(newaxis), nan_bits);
    require("sigmoid", sigmoid(repeated(-200.0F)), 0);
    require("a quotient", one / endless + (large / large), one_bits);
    require("a difference", (one + large) - large, 0);
    require("a subnormal", repeated(std::uint32_t{3}) * one, 3);
    require("norm", norm(repeated(0x1p100F)(weft::slice(0, 16)))(newaxis),
            std::bit_cast<std::uint32_t>(0x1p102F));

    std::stringstream file;
    write_matrix_market(file, repeated(std::uint32_t{3}));
    require("a file", weft::read_dense_matrix_market<float, weft::backend::cpu>(file)(weft::all, 0), 3);

    const floats sums = cumsum(floats(std::vector<float>(1 << 17, 0.1F)));
    require("cumsum", round(sums(weft::slice(-1, weft::none)) * 10), std::bit_cast<std::uint32_t>(0x1p17F));
    return failures;
}
