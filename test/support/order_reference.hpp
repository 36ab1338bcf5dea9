#pragma once

// Checks of sorting and selecting, against the standard library's stable sort.

#include <cstring>

#include "backend.hpp"

namespace reference {

template <class T>
bool is_nan(T value) {
    return std::isnan(static_cast<double>(value));
}

/// For each line, its first `kept` positions in order.
template <class T>
std::vector<int64_t> stable_order(const std::vector<T>& values, int64_t length, int64_t kept, bool falls) {
    std::vector<int64_t> all;
    for (auto line = values.begin(); line != values.end(); line += length) {
        auto order = tabulate<int64_t>(length, [](int64_t i) { return i; });
        const auto precedes = [&](int64_t i, int64_t j) {
            if (is_nan<T>(line[i]) || is_nan<T>(line[j])) return !is_nan<T>(line[i]);
            return falls ? line[i] > line[j] : line[i] < line[j];
        };
        std::sort(order.begin(), order.end(),
                  [&](int64_t i, int64_t j) { return i < j ? !precedes(j, i) : precedes(i, j); });
        all.insert(all.end(), order.begin(), order.begin() + kept);
    }
    return all;
}

/// Whether `found` holds what `order` picks from each line. Zeros must have the right sign.
template <class T>
bool follows(const std::vector<T>& found, const std::vector<T>& values, const std::vector<int64_t>& order,
             int64_t length, int64_t kept) {
    if (found.size() != order.size()) return false;
    for (int64_t i = 0; i < std::ssize(order); ++i) {
        const T have = found.begin()[i];
        const T want = values.begin()[i / kept * length + at(order, i)];
        const bool has_its_sign =
            std::signbit(static_cast<double>(have)) == std::signbit(static_cast<double>(want));
        if (is_nan(want) ? !is_nan(have) : have != want || !has_its_sign) return false;
    }
    return true;
}

/// Any bits at all, the type's special values, or a mix of both with many repeats and one crowded value.
enum class spread { wide, special, crowded };

template <class T>
std::vector<T> values_to_order(int64_t count, spread kind) {
    using limits = std::numeric_limits<T>;
    std::vector<T> special{T{0}, T{1}, limits::lowest(), limits::max()};
    if constexpr (std::is_floating_point_v<T>) {
        for (const T each : {T{0}, limits::denorm_min(), limits::infinity(), limits::quiet_NaN()})
            special.insert(special.end(), {each, -each});
    }
    std::mt19937_64 random(static_cast<std::uint64_t>(count));
    return tabulate<T>(count, [&](int64_t /*i*/) -> T {
        const std::uint64_t choice = random();
        if (kind == spread::special || (kind == spread::crowded && choice % 16 == 0))
            return special[random() % special.size()];
        if (kind == spread::crowded) return static_cast<T>(choice % 4 == 1 ? random() % 1000 : 7);
        if constexpr (std::is_same_v<T, bool>) {
            return choice % 2 == 0;
        } else {
            T value{};
            std::memcpy(&value, &choice, sizeof value);
            return value;
        }
    });
}

}  // namespace reference

template <class T, bool Falls>
void check_sorts(int64_t lines, int64_t length, reference::spread kind) {
    CAPTURE(sizeof(T), Falls, lines, length, kind);
    const auto values = reference::values_to_order<T>(lines * length, kind);
    const auto order = reference::stable_order(values, length, length, Falls);
    const mat<T> m(lines, length, values);
    const auto check = [&](auto... direction) {
        CHECK((to_host(argsort(m, direction...)) == order));
        CHECK(reference::follows(to_host(sort(m, direction...)), values, order, length, length));
    };
    if constexpr (Falls) {
        check(weft::descending);
    } else {
        check();
    }
}

template <class T>
void check_top_k(int64_t lines, int64_t length, int64_t k, reference::spread kind) {
    CAPTURE(sizeof(T), lines, length, k, kind);
    const auto values = reference::values_to_order<T>(lines * length, kind);
    const auto order = reference::stable_order(values, length, k, true);
    const auto [largest, indices] = top_k(mat<T>(lines, length, values), k);
    CHECK(indices.shape() == weft::extents<2>{lines, k});
    CHECK((to_host(indices) == order));
    CHECK(reference::follows(to_host(largest), values, order, length, k));
}
