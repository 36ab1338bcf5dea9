#pragma once

#include <weft/detail/order/runs.hpp>
#include <weft/fuse.hpp>
#include <weft/host.hpp>
#include <weft/ops/order.hpp>
#include <weft/ops/reductions.hpp>

// The sizes of these results depend on the elements, so they are evaluated at once, and wait for the back
// end.

namespace weft {
namespace detail {

/// All of an operand's elements, in row-major order. An array's are not copied.
template <class B, class E>
auto as_one_line(const E& operand) {
    require_order<value_of<E>>();
    const auto elements = contiguous_leaf<B>(access::graph(operand));
    auto line = make_leaf<value_of<E>>(elements.op.storage, shape_of_rank<1>{element_count(elements.shape)});
    line.op.address.offset = elements.op.address.offset;
    return access::make<view<const value_of<E>, 1, B>>(std::move(line));
}

/// A new array of the elements that a routine has made, or of their bits.
template <class T, class B, class Stored, std::size_t Rank>
array<T, Rank, B> adopted(const device_array<Stored>& elements, const shape_of_rank<Rank>& shape) {
    return {access{}, make_leaf<T>(elements.op.storage, shape)};
}

}  // namespace detail

/// The distinct elements of an operand of any rank, in rising order. All NaNs count as one.
template <dense_operand E>
auto unique(const E& operand) -> vector<detail::value_of<E>, typename E::backend_type> {
    using T = detail::value_of<E>;
    using B = typename E::backend_type;
    const auto line = detail::as_one_line<B>(operand);
    if constexpr (std::integral<T> && sizeof(T) == sizeof(std::uint64_t) && !std::same_as<B, backend::cpu>) {
        // Ids seldom span more than 32 bits, and those are sorted with a quarter of the traffic.
        constexpr std::int64_t least_narrowed = 1 << 16;
        if (line.size() >= least_narrowed) {
            scalar<T, B> least;
            scalar<T, B> most;
            weft::fuse(weft::defer(least) = weft::min(line), weft::defer(most) = weft::max(line));
            const T low = weft::item(least);
            if ((static_cast<std::uint64_t>(weft::item(most)) - static_cast<std::uint64_t>(low)) >> 32 == 0)
                return weft::cast<T>(weft::unique(weft::cast<std::uint32_t>(line - low))) + low;
        }
    }
    vector<T, B> sorted = weft::sort(line);
    if (sorted.size() == 0) return sorted;
    const auto heads =
        detail::heads_of_runs<B>(detail::bits_in(detail::access::graph(sorted)), detail::key_code_of<T>());
    return detail::adopted<T, B>(heads, heads.shape);
}

template <array_element T, std::size_t Rank, backend_tag B = default_backend>
struct unique_all_result {
    vector<T, B> values;
    vector<std::int64_t, B> first;         ///< the row-major position at which each first occurs
    array<std::int64_t, Rank, B> inverse;  ///< each element's place in `values`
    vector<std::int64_t, B> counts;
};

/// As in NumPy's function of this name, and unlike in `unique`, each NaN is a value of its own.
template <dense_operand E>
auto unique_all(const E& operand) {
    using std::int64_t;
    using T = detail::value_of<E>;
    using B = typename E::backend_type;
    using result = unique_all_result<T, detail::rank_of<E>, B>;
    const auto line = detail::as_one_line<B>(operand);
    const int64_t length = line.size();
    const auto inverse = detail::new_array<B, int64_t>(length);
    const auto shaped_inverse = [&] { return detail::adopted<int64_t, B>(inverse, operand.shape()); };
    if (length == 0) return result{{}, {}, shaped_inverse(), {}};

    const vector<int64_t, B> order = weft::argsort(line);
    const auto& origins = detail::access::graph(order);
    const auto sorted = detail::gathered_from<B>(detail::bits_in(detail::access::graph(line)), origins);
    const auto starts = detail::starts_of_runs<B>(sorted, detail::key_code_of<T>(), true);
    const int64_t runs = starts.shape[0];
    const auto first = detail::new_array<B, int64_t>(runs);
    const auto counts = detail::new_array<B, int64_t>(runs);
    detail::run_routine<B, detail::describe_runs<int64_t>>(length, origins, length, starts, runs, first,
                                                           inverse, counts);
    return result{detail::adopted<T, B>(detail::gathered_from<B>(sorted, starts), starts.shape),
                  detail::adopted<int64_t, B>(first, starts.shape), shaped_inverse(),
                  detail::adopted<int64_t, B>(counts, starts.shape)};
}

}  // namespace weft
