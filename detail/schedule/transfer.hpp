#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/runtime/memory/host_room.hpp>
#include <weft/detail/schedule/evaluate.hpp>

#include <concepts>
#include <iterator>
#include <span>
#include <type_traits>
#include <vector>

// Elements on their way between the host and a back end.

namespace weft::detail {

/// std::vector<bool> has no array of elements, so bools travel as bytes.
template <class T>
using host_element = std::conditional_t<std::same_as<T, bool>, unsigned char, T>;

template <class T>
using host_vector = std::vector<host_element<T>>;

template <class Range>
using element_of_range = std::iter_value_t<decltype(std::begin(std::declval<const Range&>()))>;

template <class Range>
concept host_range = requires(const Range& range) {
    std::end(range);
    requires !requires { typename Range::backend_type; };  // an array on `cpu` is an operand first
    requires array_element<element_of_range<Range>>;
};

template <class T, class Range>
host_vector<T> converted_copy(const Range& range) {
    host_vector<T> elements;
    if constexpr (requires { std::size(range); })
        reserve_on_host(elements, static_cast<std::size_t>(std::size(range)));
    for (const auto& value : range) {
        if (elements.size() == elements.capacity()) reserve_on_host(elements, 2 * elements.size() + 1);
        elements.push_back(convert_scalar<T, element_of_range<Range>>(value));
    }
    return elements;
}

/// How many elements of a new array this process holds. Minus its offset is the number of those before them.
template <class B, class Leaf>
int64_t held_elements(const Leaf& fresh) {
    if constexpr (divided_array<Leaf>) {
        return element_count(distribution<B>::local(fresh).shape);
    } else {
        return element_count(fresh.shape);
    }
}

template <class B, class T, std::size_t Rank>
leaf_on<T, Rank, B> zero_leaf(const shape_of_rank<Rank>& shape) {
    require_valid_shape("array", shape);
    auto result = allocate_leaf<B, T>(shape);
    const std::size_t bytes = byte_count(detail::held_elements<B>(result), sizeof(T));
    if (bytes > 0) engine<inner_backend<B>>::clear(*result.op.storage, bytes);
    return result;
}

void require_element_count(any_shape shape, int64_t given);

template <class B, class T, std::size_t Rank>
leaf_on<T, Rank, B> upload_leaf(const shape_of_rank<Rank>& shape, std::span<const host_element<T>> elements) {
    require_element_count(shape, std::ssize(elements));
    auto result = allocate_leaf<B, T>(shape);
    if (const int64_t count = detail::held_elements<B>(result); count > 0) {
        engine<inner_backend<B>>::upload(*result.op.storage, elements.data() - result.op.address.offset,
                                         byte_count(count, sizeof(T)));
    }
    return result;
}

/// Calls `use` with a range's elements as a span of T, copying them only if they are not one already.
template <class T, class Range, class Use>
auto with_span_of(const Range& range, const Use& use) {
    using span = std::span<const host_element<T>>;
    if constexpr (std::constructible_from<span, const Range&>) {
        return use(span(range));
    } else {
        return use(span(converted_copy<T>(range)));
    }
}

/// Elements [first, first + count) of a leaf that is row-major, or empty. It throws any pending index_error.
template <class B, class T, std::size_t Rank>
void download_range(host_element<T>* to, const leaf_node<T, Rank>& source, int64_t first, int64_t count) {
    require_no_recording(unrecordable::host_read);
    if (count > 0) {
        engine<B>::download(to, *source.op.storage, byte_count(source.op.address.offset + first, sizeof(T)),
                            byte_count(count, sizeof(T)));
    }
    fault_log<B>::of_this_thread().throw_if_any(source.op.storage.get());
}

/// The graph itself if it is a row-major or empty leaf, and otherwise its value.
template <class B, class Graph, class T = typename Graph::value_type>
leaf_node<T, Graph::rank> contiguous_leaf(const Graph& graph) {
    if constexpr (node_of<Graph, node_kind::leaf>) {
        if (element_count(graph.shape) == 0 || graph.op.address.strides == row_major(graph.shape).strides)
            return graph;
    }
    return evaluate<B, T>(graph);
}

/// The elements of a leaf that is row-major, or empty.
template <class B, class T, std::size_t Rank>
host_vector<T> download_contiguous(const leaf_node<T, Rank>& source) {
    const int64_t count = element_count(source.shape);
    auto elements = zeros_on_host<host_element<T>>(static_cast<std::size_t>(count));
    detail::download_range<B>(elements.data(), source, 0, count);
    return elements;
}

/// A graph's elements in row-major order.
template <class B, class Graph, class T = typename Graph::value_type>
host_vector<T> download(const Graph& graph) {
    if constexpr (distributed_backend<B>) {
        return distribution<B>::download(graph);
    } else {
        return download_contiguous<B>(detail::contiguous_leaf<B>(graph));
    }
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void require_element_count(any_shape shape, int64_t given) {
    require_valid_shape("array", shape);
    const int64_t needed = element_count(shape);
    if (needed == given) return;
    throw shape_error(
        text("array: shape ", shape_text(shape), " needs ", needed, " elements, but ", given, " were given"));
}

#endif

}  // namespace weft::detail
