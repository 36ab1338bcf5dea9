#pragma once

#include <weft/detail/graph/bound.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/sparse/key_slots.hpp>
#include <weft/detail/sparse/listed_over.hpp>

// A scatter that `updates_halves` runs on an image of the elements that it touches, in its value's type, so
// that each is rounded once. No back end's kernel combines into 16-bit reals.

namespace weft::detail {

/// An image of the target's whole span needs no sort. It is taken while it is no larger than a sort's arrays.
inline constexpr int64_t image_elements_for_each_key = 16;

/// The axes along which a scatter's target is plain strided memory, so that no element repeats.
template <class Target>
inline constexpr axis_set plain_axes = 0;

template <class Op, class T, std::size_t Rank, class... Indices>
inline constexpr axis_set plain_axes<node<Op, T, Rank, Indices...>> =
    all_axes(Rank) & strided_axes<Op> & ~(loaded_axes<Indices> | ...);

template <std::size_t Rank>
shape_of_rank<Rank> only_along(axis_set axes, shape_of_rank<Rank> shape) {
    for (std::size_t axis = 0; axis != Rank; ++axis) {
        if (!contains(axes, axis)) shape[Rank - 1 - axis] = 1;
    }
    return shape;
}

/// Row-major order over some axes of a shape, with `step` between neighbours.
template <axis_set Axes, std::size_t Gathers, std::size_t Rank>
addressing<Axes, Gathers> packed_along(const shape_of_rank<Rank>& shape, int64_t step) {
    const strided_addressing<Rank> packed = row_major(only_along(Axes, shape));
    addressing<Axes, Gathers> result;
    for (std::size_t axis = 0; axis != result.strides.size(); ++axis)
        result.strides[axis] = packed.stride(axis) * step;
    return result;
}

/// The same load from a buffer of T, which starts at what was element `first`.
template <class T, class Op, class Stored, std::size_t Rank, class... Indices>
node<Op, T, Rank, Indices...> moved_to(const buffer& storage, int64_t first,
                                       const node<Op, Stored, Rank, Indices...>& original) {
    Op moved{&storage, original.op.address};
    moved.address.offset -= first;
    return {moved, original.shape, original.children};
}

/// `image` repeats an element exactly where the target does. Only the last launch writes the target.
template <class B, class Statement, class Image>
void update_through(const Statement& work, const Image& image) {
    launch_on<engine<B>>(make_write(write<>{}, target_of(work), image));
    launch_on<engine<B>>(make_write(work.op, source_of(work), image));
    launch_on<engine<B>>(make_write(write<>{}, image, target_of(work)));
}

template <class B, updates_halves Statement>
void update_halves(const Statement& work) {
    using T = computed_by<child_type<0, Statement>>;
    using target_type = child_type<1, Statement>;
    constexpr axis_set plain = plain_axes<target_type>;
    constexpr axis_set indexed = all_axes(Statement::rank) & ~plain;

    const target_type& target = target_of(work);
    const interval span = reach(footprint_of(bound_load(target)));
    const int64_t length = span.last - span.first + 1;
    const int64_t positions = element_count(work.shape);
    const auto key_shape = only_along(indexed, work.shape);
    const int64_t keys = element_count(key_shape);

    if ((length - positions) / image_elements_for_each_key <= keys) {
        const auto room = new_array<B, T>(length);
        return detail::update_through<B>(work, detail::moved_to<T>(*room.op.storage, span.first, target));
    }

    // Otherwise each place that the indices name gets a slot, with room for all that lies along plain axes.
    auto places = detail::addresses_of(target);
    places.shape = key_shape;
    places.op.address.offset -= span.first;
    for (std::size_t axis = 0; axis != places.op.address.strides.size(); ++axis) {
        if (contains(plain, axis)) places.op.address.strides[axis] = 0;
    }
    const auto slots = slots_for<B>(listed_over<B, int64_t>(key_shape, places), length);
    const auto slot = make_node<int64_t>(
        load<indexed>{slots.op.storage.get(), packed_along<indexed, 0>(work.shape, 1)}, work.shape);

    // The image's innermost axis is the domain's.
    const auto room = new_array<B, T>(positions);
    auto address = packed_along<plain, 1>(work.shape, contains(plain, 0) ? 1 : keys);
    address.gather_strides[0] = contains(plain, 0) ? positions / keys : 1;
    detail::update_through<B>(work,
                              make_node<T>(load<plain, 1>{room.op.storage.get(), address}, work.shape,
                                           make_node<int64_t>(bound<trust_index>{keys}, work.shape, slot)));
}

}  // namespace weft::detail
