#pragma once

#include <weft/detail/order/keys.hpp>
#include <weft/detail/sparse/arrays.hpp>

namespace weft::detail {

/// While they are sorted, positions have 32 bits.
inline constexpr int64_t longest_ranked_line = int64_t{1} << 32;

/// Lines that follow one another in memory, each to be sorted stably. `Result` is `Bits` for the elements,
/// or int64_t for their positions. No count is 0.
template <class Bits, class Result>
struct sort_job {
    static constexpr bool gives_values = std::same_as<Result, Bits>;
    static constexpr int64_t writes =
        gives_values ? keyed_routine::writes_values : keyed_routine::writes_positions;

    flat_load<Bits> given;
    key_code code;
    int64_t lines;
    int64_t length;
    int64_t kept;  ///< how many of each line's first results are wanted; all, if they are values
    flat_load<Result> results;

    /// The results, or nothing if they are of the other kind.
    template <class T>
    [[nodiscard]] flat_load<T> results_of() const {
        if constexpr (std::same_as<T, Result>) {
            return results;
        } else {
            return borrow(device_array<T>{});
        }
    }
};

}  // namespace weft::detail
