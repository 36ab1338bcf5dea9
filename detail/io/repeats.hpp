#pragma once

#include <weft/detail/io/host_entries.hpp>
#include <weft/detail/io/special_values.hpp>
#include <weft/detail/order/stable_order.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <utility>

// Entries that a file lists more than once. Their sum must fit the type, as each of them must.

namespace weft::detail {

template <class T>
struct placed_value {
    int64_t row;
    int64_t column;
    host_element<T> value;

    [[nodiscard]] std::pair<int64_t, int64_t> place() const { return {row, column}; }
};

/// The leading entries that share one place.
template <class T>
std::span<const placed_value<T>> first_run(std::span<const placed_value<T>> sorted) {
    std::size_t length = 1;
    while (length < sorted.size() && sorted[length].place() == sorted.front().place()) ++length;
    return sorted.first(length);
}

/// A 16-bit real is made from no more than a double.
template <class T, class Sum>
T rounded_sum(Sum sum) {
    return static_cast<T>(static_cast<std::conditional_t<is_half<T>, double, T>>(sum));
}

/// Nothing if it does not fit T, though a partial sum need not. `part` gives a real or an integer.
template <class T, class Entry, class Part>
std::optional<T> fitting_sum(std::span<const Entry> run, const Part& part) {
    if constexpr (std::is_integral_v<T>) {
        T sum = 0;
        int64_t wraps = 0;
        for (const Entry& entry : run) {
            if (__builtin_add_overflow(sum, part(entry), &sum)) wraps += part(entry) > 0 ? 1 : -1;
        }
        return wraps == 0 ? std::optional(sum) : std::nullopt;
    } else {
        long double sum = -0.0L;  // 0 would lose the sign of -0
        for (const Entry& entry : run) sum += part(entry);
        const auto rounded = rounded_sum<T>(sum);
        const bool overflows = !has_finite_bits(rounded) &&
                               std::all_of(run.begin(), run.end(),
                                           [&](const Entry& entry) { return has_finite_bits(part(entry)); });
        return overflows ? std::nullopt : std::optional(rounded);
    }
}

template <class T>
std::optional<T> fitting_sum(std::span<const placed_value<T>> run) {
    if constexpr (std::is_same_v<T, bool>) {
        return std::any_of(run.begin(), run.end(), [](const auto& entry) { return entry.value != 0; });
    } else if constexpr (is_complex<T>) {
        const auto real =
            fitting_sum<real_part<T>>(run, [](const auto& entry) { return entry.value.real(); });
        const auto imag =
            fitting_sum<real_part<T>>(run, [](const auto& entry) { return entry.value.imag(); });
        return real && imag ? std::optional(T(*real, *imag)) : std::nullopt;
    } else {
        return fitting_sum<T>(run, [](const auto& entry) { return entry.value; });
    }
}

/// `base` is the file's number for the first row.
template <class T>
T sum_of_run(std::span<const placed_value<T>> run, std::string_view origin, int64_t base) {
    if (const std::optional<T> sum = fitting_sum<T>(run)) return *sum;
    refuse_file(origin, "the sum of the ", run.size(), " entries at (", run.front().row + base, ", ",
                run.front().column + base, ") does not fit ", name_of(type_of<T>));
}

/// Repeats fall into one bucket, whose magnitudes bound their sum. `total` counts all of the file's entries,
/// of which these may be a part.
template <class T, class Index>
scratch_vector<double> bucket_magnitudes(const host_entries<T, Index>& entries, std::size_t total) {
    constexpr std::size_t most_buckets = 4096;
    constexpr std::size_t row_factor = 40502;  // even, so that a diagonal reaches every bucket
    scratch_vector<double> buckets(std::bit_ceil(smaller(total, most_buckets)));
    for (std::size_t i = 0; i < entries.values.size(); ++i) {
        const std::size_t place = static_cast<std::size_t>(entries.row_ids[i]) * row_factor +
                                  static_cast<std::size_t>(entries.columns[i]);
        const as_computed<T> value = entries.values[i];
        buckets[place & (buckets.size() - 1)] += std::abs(std::real(value)) + std::abs(std::imag(value));
    }
    return buckets;
}

/// False for most files, which are then spared a sort.
template <class T>
bool may_overflow(std::span<const double> buckets) {
    // Half leaves room for rounding.
    constexpr double limit = static_cast<double>(std::numeric_limits<real_part<T>>::max()) / 2;
    return !std::all_of(buckets.begin(), buckets.end(), [](double bound) { return bound <= limit; });
}

/// Each sum is taken in the file's order.
template <class T, class Index>
void sum_repeats(host_entries<T, Index>& entries, std::string_view origin, int64_t base) {
    const auto order = stable_order(entries.values.size(), [&](std::size_t i) {
        return std::pair(entries.row_ids[i], entries.columns[i]);
    });
    scratch_vector<placed_value<T>> sorted;
    sorted.reserve(order.size());
    for (const std::size_t i : order)
        sorted.push_back({entries.row_ids[i], entries.columns[i], entries.values[i]});
    entries.clear();
    for (std::span<const placed_value<T>> rest = sorted; !rest.empty();) {
        const auto run = first_run(rest);
        entries.add(run.front().row, run.front().column, sum_of_run(run, origin, base));
        rest = rest.subspan(run.size());
    }
}

/// Afterwards, any repeats that are left can be added in T.
template <class T, class Index>
void sum_large_repeats(host_entries<T, Index>& entries, std::string_view origin, int64_t base) {
    if constexpr (!std::is_same_v<T, bool>) {
        if (may_overflow<T>(bucket_magnitudes(entries, entries.values.size())))
            sum_repeats(entries, origin, base);
    }
}

}  // namespace weft::detail
