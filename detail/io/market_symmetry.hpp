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

/// Where the file lists an entry, or the one that it is the mirror image of.
enum class listed_side : unsigned char { diagonal, below, above };

/// Of entries as they are parsed: each that is off the diagonal is followed by its mirror image.
template <class T, class Index>
std::vector<listed_side> listed_sides(const host_entries<T, Index>& entries) {
    auto sides = zeros_on_host<listed_side>(entries.values.size());
    for (std::size_t i = 0; i < sides.size(); ++i) {
        if (entries.row_ids[i] == entries.columns[i]) continue;
        sides[i] = sides[i + 1] =
            entries.row_ids[i] < entries.columns[i] ? listed_side::above : listed_side::below;
        ++i;
    }
    return sides;
}

inline bool lists(std::span<const listed_side> sides, listed_side side) {
    return std::find(sides.begin(), sides.end(), side) != sides.end();
}

/// The first entry that is listed on both sides of the diagonal, and the first that is not.
struct pairing {
    struct place {
        int64_t row;
        int64_t column;

        [[nodiscard]] place transposed() const { return {column, row}; }
        [[nodiscard]] std::string in_file() const { return text("(", row + 1, ", ", column + 1, ")"); }
    };

    std::optional<place> paired;
    std::optional<place> alone;

    void follow_with(const pairing& later) {
        if (!paired) paired = later.paired;
        if (!alone) alone = later.alone;
    }
};

/// What a file lists on each side, as it appears below the diagonal.
template <class T>
class listed_triangles {
public:
    /// The entries are all those of some rows.
    template <class Index>
    listed_triangles(const host_entries<T, Index>& entries, std::span<const listed_side> sides,
                     std::string_view origin)
        : origin_(origin) {
        for (std::size_t i = 0; i < sides.size(); ++i) {
            if (entries.row_ids[i] <= entries.columns[i]) continue;
            (sides[i] == listed_side::above ? above_ : below_)
                .push_back({entries.row_ids[i], entries.columns[i], entries.values[i]});
        }
        std::sort(below_.begin(), below_.end(), precedes);
        std::sort(above_.begin(), above_.end(), precedes);
    }

    /// Throws unless each entry's mirror image is listed too, or none is. `seen` comes from any earlier rows.
    void compare(pairing& seen) const {
        std::span<const entry> lower = below_;
        std::span<const entry> upper = above_;
        const auto take_run = [](std::span<const entry>& rest) {
            const auto run = first_run(rest);
            rest = rest.subspan(run.size());
            return run;
        };
        while (!lower.empty() || !upper.empty()) {
            if (upper.empty() || (!lower.empty() && lower.front().place() < upper.front().place())) {
                seen.alone = seen.alone.value_or(place_of(take_run(lower)));
            } else if (lower.empty() || upper.front().place() < lower.front().place()) {
                seen.alone = seen.alone.value_or(place_of(take_run(upper)).transposed());
            } else {
                const pairing::place here = place_of(lower);
                seen.paired = seen.paired.value_or(here);
                if (!values_agree(sum_of_run(take_run(lower), origin_, 1),
                                  sum_of_run(take_run(upper), origin_, 1)))
                    refuse(here, "with values that do not agree");
            }
            if (seen.paired && seen.alone)
                refuse(*seen.paired,
                       text("but ", seen.alone->in_file(), " without ", seen.alone->transposed().in_file()));
        }
    }

private:
    using entry = placed_value<T>;

    /// Repeats are sorted by their bits, so that the file's order cannot change their sum.
    static constexpr auto precedes = [](const entry& a, const entry& b) {
        if (a.place() != b.place()) return a.place() < b.place();
        // NOLINTNEXTLINE(*-suspicious-memory-comparison, cert-exp42-c, cert-flp37-c)
        return std::memcmp(&a.value, &b.value, sizeof(T)) < 0;
    };

    static pairing::place place_of(std::span<const entry> run) {
        return {run.front().row, run.front().column};
    }

    [[noreturn]] void refuse(pairing::place at, std::string_view problem) const {
        refuse_file(origin_, "the file has a symmetry, and lists both ", at.transposed().in_file(), " and ",
                    at.in_file(), ", ", problem, ". List one triangle, or declare the matrix general");
    }

    scratch_vector<entry> below_;
    scratch_vector<entry> above_;
    std::string_view origin_;
};

template <class T, class Index>
void drop_listed_above(host_entries<T, Index>& entries, std::span<const listed_side> sides) {
    host_entries<T, Index> kept;
    for (std::size_t i = 0; i < sides.size(); ++i) {
        if (sides[i] != listed_side::above)
            kept.add(entries.row_ids[i], entries.columns[i], entries.values[i]);
    }
    entries = std::move(kept);
}

/// If the file lists both triangles in full, only the lower one and its mirror image are kept.
template <class T, class Index>
void count_pairs_once(host_entries<T, Index>& entries, std::string_view origin) {
    const std::vector<listed_side> sides = listed_sides(entries);
    if (!lists(sides, listed_side::above) || !lists(sides, listed_side::below)) return;
    pairing seen;
    listed_triangles<T>(entries, sides, origin).compare(seen);
    if (seen.paired) drop_listed_above(entries, sides);
}

}  // namespace weft::detail
