#pragma once

#include <weft/coo.hpp>
#include <weft/detail/frontend/host_elements.hpp>
#include <weft/detail/frontend/print.hpp>
#include <weft/ops/generators.hpp>

#include <ostream>

// Each element takes the stream's formatting. Printing waits for the back end.

namespace weft {
namespace detail {

template <class T, class Stored>
void print_element(std::ostream& out, const Stored& element) {
    if constexpr (std::same_as<T, bool>) {
        out << (element != 0);
    } else {
        out << +element;
    }
}

namespace shell {

/// The elements at the ends of an operand's axes.
template <class T, std::size_t Rank>
struct summary {
    extents<Rank> shape;
    axis_set shortened;
    host_vector<T> elements;

    friend std::ostream& operator<<(std::ostream& out, const summary& shown) {
        print_nested(out, shown.shape, shown.shortened,
                     [&](std::size_t i) { print_element<T>(out, shown.elements[i]); });
        return out;
    }
};

}  // namespace shell
}  // namespace detail

/// Prints nested lists.
template <dense_operand E>
std::ostream& operator<<(std::ostream& out, const E& source) {
    return out << detail::shell::summary<detail::value_of<E>, detail::rank_of<E>>{
               source.shape(), 0, detail::host_elements(source)};
}

/// For printing: of more than 1,000 elements, only the first and last three along each axis, which it
/// evaluates at once.
template <dense_operand E>
auto brief(const E& source) {
    constexpr std::size_t rank = detail::rank_of<E>;
    detail::shell::summary<detail::value_of<E>, rank> shown{source.shape(), 0, {}};
    // Empty lines take room too.
    [[maybe_unused]] const bool is_large = source.size() == 0 || source.size() > detail::most_brief_elements;
    [[maybe_unused]] const auto ends_of = [&](std::size_t axis) {
        const auto extent = shown.shape[axis];
        if (is_large && extent > 2 * detail::brief_end) {
            shown.shape[axis] = 2 * detail::brief_end;
            shown.shortened |= 1U << axis;
        }
        const auto ids = weft::iota(shown.shape[axis]);
        return weft::where(ids < detail::brief_end, ids, ids + (extent - shown.shape[axis]));
    };
    shown.elements = [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
        return detail::host_elements(source(ends_of(Axis)...));
    }(std::make_index_sequence<rank>{});
    return shown;
}

/// Prints the shape, and then each entry with its row and column, in row-major order.
template <sparse_operand S>
std::ostream& operator<<(std::ostream& out, const S& source) {
    using T = detail::value_of<S>;
    const coo<T, typename S::backend_type, detail::index_for<detail::graph_of<S>>>& listed = source;
    const auto rows = detail::host_elements(listed.row_ids());
    const auto columns = detail::host_elements(listed.column_ids());
    const auto values = detail::host_elements(listed.values());
    [[maybe_unused]] const detail::keeping_subnormals scope;
    const std::streamsize width = out.width(0);
    out << detail::text("sparse ", detail::shape_text(source.shape()), " with ", values.size(),
                        values.size() == 1 ? " entry" : " entries");
    for (std::size_t i = 0; i != values.size(); ++i) {
        out << detail::text("\n  (", rows[i], ", ", columns[i], ") ");
        out.width(width);
        detail::print_element<T>(out, values[i]);
    }
    return out;
}

template <std::size_t Rank>
std::ostream& operator<<(std::ostream& out, const extents<Rank>& shape) {
    return out << detail::shape_text(shape);
}

}  // namespace weft
