#pragma once

#include <weft/detail/core/numbers.hpp>

#include <cmath>
#include <complex>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace weft::detail {

/// GMRES's small problem, on the host and in double precision: the `y` that minimizes `|size e1 - H y|`, for
/// a Hessenberg matrix that grows by columns. Givens rotations keep it triangular.
template <class T>
class hessenberg_least_squares {
    using number = std::conditional_t<is_complex<T>, std::complex<double>, double>;

public:
    explicit hessenberg_least_squares(double size) : right_side_{size} {}

    [[nodiscard]] std::int64_t columns() const { return std::ssize(triangle_); }
    [[nodiscard]] double squared_residual() const { return std::norm(right_side_.back()); }

    /// Takes a column down to the diagonal, and its entry below that. It refuses one that lies within
    /// `negligible` of the span of the others.
    bool append(std::span<const T> upper, double below, double negligible) {
        std::vector<number> column(upper.begin(), upper.end());
        for (std::size_t i = 0; i != rotations_.size(); ++i) rotations_[i].apply(column[i], column[i + 1]);
        const double pivot = std::hypot(std::abs(column.back()), below);
        if (!(pivot > negligible)) return false;

        rotations_.push_back({column.back() / pivot, below / pivot});
        column.back() = pivot;
        triangle_.push_back(std::move(column));
        right_side_.emplace_back();
        rotations_.back().apply(right_side_[right_side_.size() - 2], right_side_.back());
        return true;
    }

    [[nodiscard]] std::vector<T> solution() const {
        std::vector<number> y(right_side_.begin(), right_side_.end() - 1);
        std::vector<T> rounded(y.size());
        for (std::size_t j = y.size(); j-- != 0;) {
            y[j] /= std::real(triangle_[j][j]);
            for (std::size_t i = 0; i != j; ++i) y[i] -= triangle_[j][i] * y[j];
            rounded[j] = static_cast<T>(y[j]);
        }
        return rounded;
    }

private:
    struct rotation {
        number cosine;
        double sine;

        void apply(number& upper, number& lower) const {
            number conjugate = cosine;
            if constexpr (is_complex<T>) conjugate = std::conj(cosine);
            const number turned = conjugate * upper + sine * lower;
            lower = cosine * lower - sine * upper;
            upper = turned;
        }
    };

    std::vector<std::vector<number>> triangle_;
    std::vector<rotation> rotations_;
    std::vector<number> right_side_;
};

}  // namespace weft::detail
