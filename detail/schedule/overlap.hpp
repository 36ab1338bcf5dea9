#pragma once

#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/schedule/footprint.hpp>

#include <array>

namespace weft::detail {

template <node_of<node_kind::load> Load>
auto dimensions_of(const Load& source) {
    const auto& address = source.op.address;
    std::array<dimension, Load::rank + Load::op_type::address_type::gathers> result{};
    std::size_t next = 0;
    for (; next != Load::rank; ++next) result[next] = {address.stride(next), extent_of(source.shape, next)};
    hana::unpack(source.children, [&](const auto&... index) {
        ((result[next] = {address.gather_strides[next - Load::rank], index.op.extent}, ++next), ...);
    });
    return result;
}

/// Whether each element is read only by the work that then overwrites it, as in `x += y`.
template <class Load, class Target>
bool reads_in_step(const Load& source, const Target& target) {
    const auto& read = source.op.address;
    const auto& written = target.op.address;
    bool in_step = read.gather_strides.empty() && read.offset == written.offset;
    for (std::size_t axis = 0; axis != Target::rank; ++axis)
        in_step &= read.stride(axis) == written.stride(axis);
    return in_step;
}

/// Whether storing `value` in `target` could overwrite an element before its last read.
/// `InStep` is false under a product, whose operands are read on behalf of other rows.
template <bool InStep = true, class Value, class Target>
bool overlaps(const Value& value, const Target& target) {
    if constexpr (node_of<Value, node_kind::load>) {
        if (value.op.storage == target.op.storage && !(InStep && reads_in_step(value, target)) &&
            may_intersect({value.op.address.offset, dimensions_of(value)},
                          {target.op.address.offset, dimensions_of(target)})) {
            return true;
        }
    }
    return hana::unpack(value.children, [&](const auto&... children) {
        return (detail::overlaps<(InStep && !node_of<Value, node_kind::product>)>(children, target) || ...);
    });
}

}  // namespace weft::detail
