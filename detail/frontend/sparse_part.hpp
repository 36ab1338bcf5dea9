#pragma once

#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/schedule/transfer.hpp>
#include <weft/detail/sparse/adopt.hpp>

#include <initializer_list>

// The arguments of a sparse matrix's constructor: braced lists, host ranges or expressions.

namespace weft::detail {

template <class From, class T>
constexpr void require_part_kind() {
    static_assert(
        converts_silently<From, T>,
        "Offsets and columns are integers, and values may not be of a higher kind than the matrix's.");
}

template <class B, class T, host_range Range>
device_array<T> part_on(const Range& range) {
    require_part_kind<element_of_range<Range>, T>();
    return with_span_of<T>(
        range, [](auto span) { return upload_leaf<B, T>(shape_of_rank<1>{std::ssize(span)}, span); });
}

/// A contiguous view is not copied.
template <class B, class T, dense_operand E>
device_array<T> part_on(const E& source) {
    static_assert(rank_of<E> == 1, "Each part of a sparse matrix has rank 1.");
    static_assert(!distributed_backend<backend_of<E>>,
                  "Distributed parts make a distributed coo: for a matrix on one process, give local(x), or "
                  "to<inner_backend<B>>(x).");
    require_part_kind<value_of<E>, T>();
    const auto& graph = access::graph(source);
    if constexpr (!one_of<backend_of<E>, B, shell::any_backend>) {
        const auto elements = download<backend_of<E>>(graph);
        return upload_leaf<B, T>(graph.shape, converted_copy<T>(elements));
    } else {
        if constexpr (std::same_as<graph_of<E>, device_array<T>>) {
            if (is_contiguous(graph)) return graph;
        }
        return evaluate<B, T>(graph);
    }
}

template <class X>
concept part_source = host_range<X> || dense_operand<X>;

// NOLINTBEGIN(*-explicit-*)
// Without its default constructors, nvcc turns the argument `{}` into a list of one zero.
template <class T, class B>
struct value_part {
    device_array<T> elements{};

    value_part() = default;
    value_part(std::initializer_list<T> list) : elements(part_on<B, T>(list)) {}

    template <part_source X>
    value_part(const X& source) : elements(part_on<B, T>(source)) {}
};

template <class B>
struct index_part {
    given_indices elements{};

    index_part() = default;
    index_part(std::initializer_list<int64_t> list) : elements(part_on<B, int64_t>(list)) {}

    template <host_range Range>
    index_part(const Range& range) : elements(part_on<B, wide_enough<element_of_range<Range>>>(range)) {}

    template <dense_operand E>
    index_part(const E& source) : elements(part_on<B, wide_enough<value_of<E>>>(source)) {}

private:
    template <class Given>
    using wide_enough = std::conditional_t<std::same_as<Given, std::int32_t>, std::int32_t, int64_t>;
};
// NOLINTEND(*-explicit-*)

}  // namespace weft::detail
