#pragma once

#include <weft/array.hpp>

#include <optional>

// Where a solver's arrays lie. On a distributed back end, its long vectors are all divided in one way, and
// every process has the small ones. On any other, these functions add nothing.

namespace weft::detail {

/// Whether the host may queue steps ahead of the totals that it has seen. A distributed step waits anyway.
template <class B>
inline constexpr bool queues_steps = !distributed_backend<B> && !engine<inner_backend<B>>::synchronous;

/// An array that is written before it is read, and so costs no pass to clear.
template <class T, class B, class... Extents>
auto uninitialized(Extents... shape) {
    constexpr std::size_t rank = sizeof...(Extents);
    return access::make<array<T, rank, B>>(allocate_leaf<B, T>(shape_of_rank<rank>{shape...}));
}

/// The same, with the blocks of a whole array.
template <class T, distributed_backend B>
vector<T, B> uninitialized(const division& rows) {
    return access::make<vector<T, B>>(
        distribution<B>::template allocate<T>(shape_of_rank<1>{rows.extent}, rows));
}

/// An uninitialized vector like `model`, or else an empty one.
template <class T, class B>
vector<T, B> work_vector(const vector<T, B>& model, bool is_needed = true) {
    if constexpr (distributed_backend<B>) {
        if (is_needed) return detail::uninitialized<T, B>(access::graph(model).op.rows);
    }
    return uninitialized<T, B>(is_needed ? model.size() : 0);
}

/// This process's elements of a vector.
template <class V>
decltype(auto) own_part(V& whole) {
    if constexpr (distributed_backend<backend_of<V>>) {
        return local(whole);
    } else {
        return whole;
    }
}

/// The matrix of which `own` has this process's columns. Its rows are divided as `model` is.
template <class T, class B>
auto joined_columns(const view<T, 2, inner_backend<B>>& own, [[maybe_unused]] const vector<T, B>& model) {
    if constexpr (distributed_backend<B>) {
        const auto& row = access::graph(model).op;
        leaf<2> elements = access::graph(own).op;
        elements.address.offset += row.address.offset;
        elements.address.strides[0] = row.address.strides[0];
        using graph = divided_node<T, 2, 0>;
        return access::make<selection<seal<graph>, B>>(
            graph{{elements, row.rows}, {own.rows(), model.size()}, {}});
    } else {
        return own;
    }
}

/// Runs work that sends nothing. If it throws on one process, the next total throws on all.
template <class B, class Work>
void on_each_process(const Work& work) {
    if constexpr (distributed_backend<B>) {
        distribution<B>::processes().attempt(work);
    } else {
        work();
    }
}

/// What `make` returns on this process, unless it throws on any.
template <class B, class Make>
auto made_on_each_process(const Make& make) {
    if constexpr (distributed_backend<B>) {
        std::optional<decltype(make())> made;
        distribution<B>::processes().on_all([&] { made.emplace(make()); });
        return *std::move(made);  // NOLINT(bugprone-unchecked-optional-access): else it threw
    } else {
        return make();
    }
}

}  // namespace weft::detail
