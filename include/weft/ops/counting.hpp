#pragma once

#include <weft/host.hpp>
#include <weft/let.hpp>
#include <weft/ops/compound.hpp>
#include <weft/ops/generators.hpp>
#include <weft/ops/limits.hpp>
#include <weft/ops/rearrange.hpp>
#include <weft/ops/reductions.hpp>

#include <limits>

// Each of these is a scatter-add into a new vector, and so is evaluated at once.

namespace weft {
namespace detail {

template <class T, class B, class Ids, class Terms>
vector<T, B> added_by_bin(const Ids& ids, int64_t bins, const Terms& terms) {
    static_assert(rank_of<Ids> == 1 && integer<value_of<Ids>>,
                  "bincount() takes a vector of integers: cast or reshape the indices.");
    require_valid_shape("bincount", shape_of_rank<1>{bins});
    vector<T, B> sums(bins);
    sums(ids) += terms;
    return sums;
}

}  // namespace detail

/// How often each of 0 to `bins - 1` occurs. Any other is an `index_error`.
template <dense_operand Ids>
auto bincount(const Ids& ids, std::int64_t bins) {
    return detail::added_by_bin<std::int64_t, typename Ids::backend_type>(ids, bins, 1);
}

/// The sum of each one's weights, in double precision.
template <dense_operand Ids, dense_operand Weights>
auto bincount(const Ids& ids, std::int64_t bins, const Weights& weights) {
    static_assert(detail::rank_of<Weights> == 1,
                  "bincount() takes a vector of weights: reshape(e, -1) makes one.");
    if (weights.size() != ids.size())
        throw shape_error(
            detail::text("bincount: ", weights.size(), " weights do not fit ", ids.size(), " indices"));
    return detail::added_by_bin<detail::promoted<detail::value_of<Weights>, double>,
                                detail::or_default<detail::backend_of<Ids, Weights>>>(ids, bins, weights);
}

/// The counts in equal bins from `low` to `high`. Each holds its lower edge, and the last its upper one too.
/// Elements outside, and NaN, are not counted.
template <dense_operand E>
auto histogram(const E& operand, std::int64_t bins, double low, double high) {
    static_assert(!detail::is_complex<detail::value_of<E>>,
                  "Complex numbers have no order: take real(e) or abs(e) first.");
    using B = typename E::backend_type;
    using R = detail::as_floating<detail::value_of<E>>;
    const double margin = low == high ? 0.5 : 0;  // as in NumPy
    const auto first = static_cast<R>(low - margin);
    const auto last = static_cast<R>(high + margin);
    if (bins < 1 || bins >= std::numeric_limits<int>::max())
        throw shape_error(detail::text("histogram: there cannot be ", bins, " bins"));
    if (!(first < last) || !detail::math::isfinite(last - first))
        throw error(detail::text("histogram: low must be below high, at a finite distance, but they are ",
                                 low, " and ", high));
    const vector<R, inner_backend<B>> edges =
        weft::cast<R>(weft::linspace(low - margin, high + margin, bins + 1));
    if (!weft::item(weft::all_of(edges(slice(1, none)) > edges(slice(0, -1)))))
        throw error(detail::text("histogram: the range is too narrow for ", bins, " bins of ",
                                 detail::name_of(detail::type_of<R>)));

    // The estimate may be one bin off, beside an edge.
    const auto count = static_cast<int>(bins);
    const array<int, detail::rank_of<E>, B> places = weft::let(weft::cast<R>(operand), [&](const auto& x) {
        const auto estimate = weft::cast<int>((x - first) / (last - first) * static_cast<R>(bins));
        return weft::let(weft::clamp(estimate, 0, count - 1), [&](const auto& bin) {
            const auto edge = [&](const auto& number) {
                return weft::take(edges, number, bounds::unchecked);
            };
            return weft::where(x >= first && x <= last,
                               weft::minimum(bin - (x < edge(bin)) + (x >= edge(bin + 1)), count - 1), count);
        });
    });
    const auto counted = [&](const auto& line) {
        return vector<std::int64_t, B>(weft::bincount(line, bins + 1)(slice(0, bins)));
    };
    if constexpr (detail::rank_of<E> == 1) {
        return counted(places(weft::all));
    } else {
        return counted(weft::reshape(places, places.size()));
    }
}

}  // namespace weft
