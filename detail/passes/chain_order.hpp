#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/integer.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

namespace weft::detail {

struct factor_size {
    int64_t rows = 0;
    int64_t cols = 0;
    std::optional<double> entries{};  ///< if it is sparse

    [[nodiscard]] double places() const { return static_cast<double>(rows) * static_cast<double>(cols); }
};

/// The cheapest way to group a chain of matrix products, found by dynamic programming. The entries of sparse
/// factors are taken to be spread evenly.
class chain_order {
public:
    explicit chain_order(const std::vector<factor_size>& factors);

    /// The product of factors `first` to `last` multiplies those up to this one by the rest.
    [[nodiscard]] std::size_t split(std::size_t first, std::size_t last) const {
        return of(first, last).split;
    }

private:
    struct grouping {
        factor_size result;
        double cost = std::numeric_limits<double>::max();
        std::size_t split = 0;
    };

    [[nodiscard]] const grouping& of(std::size_t first, std::size_t last) const {
        return best_[first * count_ + last];
    }

    static grouping joined(const grouping& a, const grouping& b, std::size_t split);

    std::size_t count_;
    std::vector<grouping> best_;
};

#if WEFT_DEFINITIONS

inline chain_order::grouping chain_order::joined(const grouping& a, const grouping& b, std::size_t split) {
    // Roughly, in terms of a dense product: a term with no sparse factor, with one and with two.
    constexpr double term_costs[] = {1, 8, 128};
    const factor_size& left = a.result;
    const factor_size& right = b.result;
    const double terms = left.entries.value_or(left.places()) * right.entries.value_or(right.places()) /
                         static_cast<double>(std::max<int64_t>(left.cols, 1));
    factor_size result{left.rows, right.cols};
    if (left.entries && right.entries) result.entries = std::min(terms, result.places());
    const double own = terms * term_costs[(left.entries ? 1 : 0) + (right.entries ? 1 : 0)] +
                       result.entries.value_or(result.places());
    return {result, a.cost + b.cost + own, split};
}

WEFT_OUT_OF_LINE chain_order::chain_order(const std::vector<factor_size>& factors)
    : count_(factors.size()), best_(count_ * count_) {
    for (std::size_t first = count_; first-- > 0;) {
        best_[first * count_ + first] = {factors[first], 0, first};
        for (std::size_t last = first + 1; last < count_; ++last) {
            grouping& best = best_[first * count_ + last];
            for (std::size_t split = first; split < last; ++split) {
                const grouping tried = joined(of(first, split), of(split + 1, last), split);
                if (tried.cost <= best.cost) best = tried;  // a tie goes from left to right
            }
        }
    }
}

#endif

}  // namespace weft::detail
