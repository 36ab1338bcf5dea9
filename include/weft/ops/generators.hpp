#pragma once

#include <weft/ops/arithmetic.hpp>
#include <weft/ops/cast.hpp>
#include <weft/ops/compare.hpp>
#include <weft/ops/logic.hpp>

#include <cstdint>

// Arrays that take no memory. Each takes the back end of what it meets, or else the default.

namespace weft {
namespace detail {

template <class... Extents>
auto valid_shape(std::string_view operation, const Extents&... given) {
    const auto shape = detail::shape_from(given...);
    require_valid_shape(operation, shape);
    return shape;
}

template <class Graph>
auto generated(Graph graph) {
    return make_expression<shell::any_backend>(std::move(graph));
}

template <class... Extents>
auto positions(std::string_view operation, const Extents&... shape) {
    return detail::generated(detail::make_position(detail::valid_shape(operation, shape...)));
}

template <class T, class... Extents>
auto filled(std::string_view operation, T value, const Extents&... shape) {
    return detail::generated(make_node<T>(constant<T>{value}, detail::valid_shape(operation, shape...)));
}

template <std::size_t Rank>
auto column_less_row(const shape_of_rank<Rank>& shape) {
    auto heights = make_position(shape);
    auto& row_stride = heights.op.address.strides[1];
    row_stride = row_stride == 0 ? 0 : -1;
    return detail::generated(heights);
}

/// A power of two by which to divide ends of about this size, so that neither their difference overflows
/// nor a step underflows.
inline double scale_for_steps(double size) { return size > 0x1p1000 ? 4 : size < 0x1p-900 ? 0x1p-200 : 1; }

}  // namespace detail

template <array_element T, class... Extents>
    requires detail::shape_arguments<Extents...>
auto full(T value, const Extents&... shape) {
    return detail::filled("full", value, shape...);
}

template <array_element T, class... Extents>
    requires detail::shape_arguments<Extents...>
auto zeros(const Extents&... shape) {
    return detail::filled("zeros", T{0}, shape...);
}

template <array_element T, class... Extents>
    requires detail::shape_arguments<Extents...>
auto ones(const Extents&... shape) {
    return detail::filled("ones", T{1}, shape...);
}

/// 0, 1, ..., count - 1.
template <array_element T = std::int64_t, detail::integer Count>
auto iota(Count count) {
    return weft::cast<T>(detail::positions("iota", count));
}

template <array_element T, detail::integer Rows, detail::integer Cols>
auto eye(Rows rows, Cols cols) {
    return weft::cast<T>(detail::column_less_row(detail::valid_shape("eye", rows, cols)) == 0);
}

template <array_element T, detail::integer Size>
auto eye(Size size) {
    return weft::eye<T>(size, size);
}

/// `count` evenly spaced values, of which the last is exactly `stop`. Two integers give doubles.
template <array_element Start, array_element Stop, detail::integer Count>
auto linspace(Start start, Stop stop, Count count) {
    using T = detail::as_floating<detail::promoted<Start, Stop>>;
    // In float, neighbouring positions past 2^24 would be equal, and so would a short range's steps.
    using wide = detail::promoted<T, double>;
    const auto position = detail::positions("linspace", count);
    const auto steps = detail::larger<std::int64_t>(1, position.size() - 1);
    const auto first = detail::convert_scalar<wide>(start);
    const auto last = detail::convert_scalar<wide>(stop);
    const double scale = detail::scale_for_steps(std::abs(first / 4.0) + std::abs(last / 4.0));
    const wide step = (last / scale - first / scale) / static_cast<double>(steps);
    return weft::where(position == steps || position == 0,
                       weft::where(position == 0, weft::full(detail::convert_scalar<T>(start)),
                                   detail::convert_scalar<T>(stop)),
                       weft::cast<T>((first / scale + step * position) * scale));
}

}  // namespace weft
