#pragma once

#include <weft/ops/rearrange.hpp>
#include <weft/ops/scans.hpp>

#include <algorithm>

namespace weft::detail {

/// The mask's axes become one. Each of their indices is a digit of a true element's row-major position.
template <class B, class Source, class Mask>
auto masked(const Source& source, const Mask& mask) {
    constexpr std::size_t taken = rank_of<Mask>;
    static_assert(taken <= Source::rank, "There are more indices than axes: give at most one for each axis.");
    constexpr std::size_t kept = Source::rank - taken;
    const auto leading = mask.shape();
    if (!std::equal(leading.begin(), leading.end(), source.shape.begin()))
        throw index_error(
            text("a mask of shape ", shape_text(leading), " does not fit shape ", shape_text(source.shape)));
    const auto places = [&] {
        if constexpr (distributed_backend<B> && !std::same_as<backend_of<Mask>, inner_backend<B>>) {
            return distribution<B>::true_positions(mask);
        } else {
            const array<bool, taken, inner_backend<B>> marks = mask;
            return positions_in<inner_backend<B>>(access::make<vector<bool, inner_backend<B>>>(
                make_leaf<bool>(access::graph(marks).op.storage, shape_of_rank<1>{marks.size()})));
        }
    }();

    shape_of_rank<kept + 1> shape{places.shape[0]};
    std::copy_n(source.shape.begin() + taken, kept, shape.begin() + 1);
    const auto digit = [&](std::size_t axis) {
        const auto weight = make_constant(element_count(any_shape(leading).subspan(axis + 1)));
        return make_node<int64_t>(bound<wrap_index>{leading[axis]}, shape,
                                  detail::laid_out<kept>(make_map<divide_operation>(places, weight), shape));
    };
    return [&]<std::size_t... Taken, std::size_t... Kept>(std::index_sequence<Taken...>,
                                                          std::index_sequence<Kept...>) {
        return make_node<typename Source::value_type>(
            reindex<gathered<Taken>..., follows<kept - 1 - Kept>...>{}, shape, source, digit(Taken)...);
    }(std::make_index_sequence<taken>{}, std::make_index_sequence<kept>{});
}

}  // namespace weft::detail
