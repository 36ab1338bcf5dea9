#pragma once

#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/reduce.hpp>

#include <type_traits>

namespace weft::detail {

/// What a back end is asked to run: compute `value` at each position of `domain`, and store it at that
/// position of `target`. With a `Reduction` other than void, combine the values and store the total.
template <class Reduction, class Value, std::size_t Rank, class Target>
struct kernel {
    using reduction = Reduction;
    using value_graph = Value;
    using value_type = typename Value::value_type;
    using target_type = typename Target::value_type;
    static constexpr std::size_t rank = Rank;
    static constexpr bool reduces = !std::is_void_v<Reduction>;

    Value value;
    shape_of_rank<Rank> domain;
    Target target;
};

template <class Body, class Target>
auto make_kernel(const Body& body, const Target& target) {
    if constexpr (node_of<Body, node_kind::reduce>) {
        using value = child_type<0, Body>;
        return kernel<typename Body::op_type::operation, value, value::rank, Target>{
            child<0>(body), child<0>(body).shape, target};
    } else {
        return kernel<void, Body, Target::rank, Target>{body, target.shape, target};
    }
}

}  // namespace weft::detail
