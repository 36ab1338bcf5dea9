#pragma once

#include <weft/detail/io/market_header.hpp>
#include <weft/detail/io/repeats.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

// A file with a symmetry should list one of each two mirrored entries. Some programs list them all.

namespace weft::detail {

/// The value on the other side of the diagonal.
template <class T>
T mirrored(T value, market_symmetry symmetry) {
    if constexpr (is_complex<T>) {
        if (symmetry == market_symmetry::hermitian) return std::conj(value);
    }
    if constexpr (!std::is_unsigned_v<T>) {
        if (symmetry == market_symmetry::skew_symmetric) return static_cast<T>(-value);
    }
    return value;
}

/// Why a symmetry rules a value out on the diagonal; empty if it does not.
template <class T>
std::string_view fault_on_diagonal(T value, market_symmetry symmetry) {
    if (symmetry == market_symmetry::skew_symmetric && value != T{})
        return "a skew-symmetric matrix has only 0 on its diagonal";
    if constexpr (is_complex<T>) {
        constexpr auto rounding = std::numeric_limits<float>::epsilon();  // a computed matrix may show it
        if (symmetry == market_symmetry::hermitian &&
            std::abs(value.imag()) > rounding * std::abs(value.real()))
            return "a Hermitian matrix has only real values on its diagonal";
    }
    return {};
}

template <class T>
bool values_agree(T a, T b) {
    if constexpr (is_complex<T>) {
        return values_agree(a.real(), b.real()) && values_agree(a.imag(), b.imag());
    } else if constexpr (kind_of<T> == element_kind::real) {
        return has_nan_bits(a) || has_nan_bits(b) ? has_nan_bits(a) && has_nan_bits(b) : a == b;
    } else {
        return a == b;
    }
}

/// The entries of a coordinate file with a symmetry, where each that is off the diagonal is followed by its
/// mirror image.
template <class T, class Index>
class mirrored_entries {
public:
    mirrored_entries(host_entries<T, Index>& entries, std::string_view origin)
        : entries_(entries), origin_(origin) {}

    /// If the file lists both triangles in full, only the lower one and its mirror image are kept.
    void count_pairs_once() {
        if (!lists(true) || !lists(false) || !triangles_repeat()) return;
        host_entries<T, Index> kept;
        for (std::size_t i = 0; i < size(); i = next(i)) {
            for (std::size_t k = i; !is_above(i) && k < next(i); ++k)
                kept.add(entries_.row_ids[k], entries_.columns[k], entries_.values[k]);
        }
        entries_ = std::move(kept);
    }

private:
    using entry = placed_value<T>;

    [[nodiscard]] std::size_t size() const { return entries_.values.size(); }
    [[nodiscard]] bool is_above(std::size_t i) const { return entries_.row_ids[i] < entries_.columns[i]; }
    [[nodiscard]] bool is_diagonal(std::size_t i) const { return entries_.row_ids[i] == entries_.columns[i]; }
    [[nodiscard]] std::size_t next(std::size_t i) const { return i + (is_diagonal(i) ? 1 : 2); }

    [[nodiscard]] bool lists(bool above) const {
        for (std::size_t i = 0; i < size(); i = next(i)) {
            if (!is_diagonal(i) && is_above(i) == above) return true;
        }
        return false;
    }

    /// What the file lists on one side, as it appears below the diagonal. Repeats are sorted by their bits,
    /// so that the file's order cannot change their sum.
    [[nodiscard]] scratch_vector<entry> sorted_triangle(bool above) const {
        scratch_vector<entry> found;
        for (std::size_t i = 0; i < size(); i = next(i)) {
            const std::size_t below = above ? i + 1 : i;
            if (!is_diagonal(i) && is_above(i) == above)
                found.push_back({entries_.row_ids[below], entries_.columns[below], entries_.values[below]});
        }
        std::sort(found.begin(), found.end(), [](const entry& a, const entry& b) {
            if (a.place() != b.place()) return a.place() < b.place();
            // NOLINTNEXTLINE(*-suspicious-memory-comparison, cert-exp42-c, cert-flp37-c)
            return std::memcmp(&a.value, &b.value, sizeof(T)) < 0;
        });
        return found;
    }

    /// True if each entry's mirror image is listed too, and false if none is.
    [[nodiscard]] bool triangles_repeat() const {
        const auto below = sorted_triangle(false);
        const auto above = sorted_triangle(true);
        std::span<const entry> lower = below;
        std::span<const entry> upper = above;
        std::optional<entry> paired;
        std::optional<entry> alone;
        const auto take_run = [](std::span<const entry>& rest) {
            const auto run = first_run(rest);
            rest = rest.subspan(run.size());
            return run;
        };
        while (!lower.empty() || !upper.empty()) {
            if (upper.empty() || (!lower.empty() && lower.front().place() < upper.front().place())) {
                alone = alone.value_or(take_run(lower).front());
            } else if (lower.empty() || upper.front().place() < lower.front().place()) {
                alone = alone.value_or(transposed(take_run(upper).front()));
            } else {
                const entry here = lower.front();
                paired = paired.value_or(here);
                if (!values_agree(sum_of_run(take_run(lower), origin_, 1),
                                  sum_of_run(take_run(upper), origin_, 1)))
                    refuse(here, "with values that do not agree");
            }
            if (paired && alone)
                refuse(*paired,
                       text("but ", place_text(*alone), " without ", place_text(transposed(*alone))));
        }
        return paired.has_value();
    }

    static entry transposed(const entry& at) { return {at.column, at.row, at.value}; }
    static std::string place_text(const entry& at) { return text("(", at.row + 1, ", ", at.column + 1, ")"); }

    [[noreturn]] void refuse(const entry& at, std::string_view problem) const {
        refuse_file(origin_, "the file has a symmetry, and lists both ", place_text(transposed(at)), " and ",
                    place_text(at), ", ", problem, ". List one triangle, or declare the matrix general");
    }

    host_entries<T, Index>& entries_;
    std::string_view origin_;
};

}  // namespace weft::detail
