#pragma once

#include <weft/detail/runtime/memory/host_room.hpp>
#include <weft/view.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

namespace weft {

/// A range on the host whose elements convert to T without a cast.
template <class Range, class T>
concept host_range_of =
    detail::host_range<Range> && detail::converts_silently<detail::element_of_range<Range>, T>;

/// A dense row-major array on one back end.
template <array_element T, std::size_t Rank, backend_tag B>
class array : public detail::shell::strided_base<T, Rank, B> {
    using base = detail::shell::strided_base<T, Rank, B>;
    using leaf = detail::leaf_on<T, Rank, B>;
    using sizes = detail::shape_of_rank<Rank>;
    static constexpr bool on_host = std::same_as<B, backend::cpu>;

public:
    array(detail::access /*key*/, leaf graph) : base(std::move(graph)) {}

    /// Empty; a scalar is 0.
    array() : base(detail::zero_leaf<B, T>(sizes{})) {}

    /// Zero-filled.
    template <detail::integer... Extents>
        requires(Rank > 0 && sizeof...(Extents) == Rank)
    explicit array(Extents... shape) : base(detail::zero_leaf<B, T>(sizes{detail::widen(shape)...})) {}

    /// Zero-filled, with another operand's `shape()`.
    explicit array(const extents<Rank>& shape) : base(detail::zero_leaf<B, T>(shape)) {}

    /// A vector would otherwise take it for a range of elements.
    template <std::size_t Other>
        requires(Other != Rank)
    explicit array(const extents<Other>& /*shape*/) : array() {
        static_assert(Other == Rank, "The shape has another rank: give the array's own extents.");
    }

    template <array_element U>
        requires(Rank == 0)
    explicit array(U value) : array(sizes{}, std::array{detail::source_graph<T, B>(value).op.value}) {}

    array(std::initializer_list<T> elements)
        requires(Rank == 1)
        : array(sizes{std::ssize(elements)}, elements) {}

    array(std::initializer_list<std::initializer_list<T>> rows)
        requires(Rank == 2)
        : base(from_rows(rows)) {}

    template <array_element U>
        requires(Rank >= 2)
    array(std::initializer_list<U> /*extents*/) : array() {
        static_assert(
            detail::never<U>,
            "Braces hold elements: write matrix<T>(rows, cols) for a shape, or {{...}, {...}} for rows.");
    }

    template <host_range_of<T> Range>
        requires(Rank == 1)
    explicit array(const Range& elements)
        : base(detail::with_span_of<T>(
              elements, [](auto span) { return detail::upload_leaf<B, T>(sizes{std::ssize(span)}, span); })) {
    }

    /// From elements in row-major order.
    template <host_range_of<T> Range>
    array(const sizes& shape, const Range& elements)
        : base(detail::with_span_of<T>(elements,
                                       [&](auto span) { return detail::upload_leaf<B, T>(shape, span); })) {}

    template <detail::integer Rows, detail::integer Cols, host_range_of<T> Range>
        requires(Rank == 2)
    array(Rows rows, Cols cols, const Range& elements)
        : array(sizes{detail::widen(rows), detail::widen(cols)}, elements) {}

    /// Evaluates an expression.
    template <dense_operand E>
    array(const E& source) : base(evaluated(source)) {}  // NOLINT(*-explicit-*)

    array(const array& other) : base(evaluated(other)) {}

    /// Leaves `other` empty. A scalar cannot be empty, so it is left with a new 0.
    array(array&& other) noexcept(Rank > 0) : array() {  // NOLINT(*-noexcept-move-*,*-exception-escape)
        swap(other);
    }

    ~array() = default;

    array& operator=(const array& source) {
        if (this != &source) assign(source);
        return *this;
    }

    /// Assigns as from any operand, and leaves `other` empty. It takes `other`'s storage instead of copying
    /// where no view or expression would see the difference.
    array& operator=(array&& other) {  // NOLINT(*-noexcept-move-*,*-exception-escape)
        if (this == &other) return *this;
        array empty;
        bool is_shared = this->graph_.op.storage.has_other_owners() || detail::active_recorder != nullptr;
        if constexpr (distributed_backend<B> && Rank > 0) {
            if (this->graph_.shape == other.graph_.shape)
                is_shared = detail::distribution<B>::on_any(is_shared);
        }
        // As in `x = eval(x(ids))`, this may end an update, which must change nothing if it has failed.
        if (is_shared) detail::require_unspoiled<inner_backend<B>>(other.graph_);
        if (is_shared && this->graph_.shape == other.graph_.shape) {
            assign(other);
        } else {
            detail::require_replaceable(*this->graph_.op.storage);
            swap(other);
        }
        other.swap(empty);
        return *this;
    }

    array& operator=(std::initializer_list<T> elements)
        requires(Rank == 1)
    {
        assign(array(elements));
        return *this;
    }

    array& operator=(std::initializer_list<std::initializer_list<T>> rows)
        requires(Rank == 2)
    {
        assign(array(rows));
        return *this;
    }

    /// Writes into the array's storage if the shapes are equal, and otherwise gives it new storage.
    /// A C++ scalar fills the array.
    template <elementwise_operand X>
    array& operator=(const X& source) {
        assign(source);
        return *this;
    }

    /// Exchanges storage. Views and expressions follow it.
    void swap(array& other) noexcept { std::swap(this->graph_, other.graph_); }

    template <detail::meant_as_selector... Selectors>
    auto operator()(const Selectors&... selectors) {
        return detail::select(*this, selectors...);
    }

    template <detail::meant_as_selector... Selectors>
    auto operator()(const Selectors&... selectors) const {
        return detail::select(*this, selectors...);
    }

    /// The address of the first element, in the back end's memory.
    [[nodiscard]] T* data() { return this->first_element(); }
    [[nodiscard]] const T* data() const { return this->first_element(); }

    // On `cpu`, an array is a contiguous range of its elements in row-major order.
    [[nodiscard]] T* begin()
        requires on_host
    {
        detail::require_no_recording(detail::unrecordable::host_read);
        return data();
    }
    [[nodiscard]] T* end()
        requires on_host
    {
        return data() + this->size();
    }
    [[nodiscard]] const T* begin() const
        requires on_host
    {
        detail::require_no_recording(detail::unrecordable::host_read);
        return data();
    }
    [[nodiscard]] const T* end() const
        requires on_host
    {
        return data() + this->size();
    }

    /// Unchecked.
    template <detail::meant_as_selector I>
    auto& operator[](I index) {
        return data()[as_subscript(index)];
    }

    template <detail::meant_as_selector I>
    const auto& operator[](I index) const {
        return data()[as_subscript(index)];
    }

    /// One checked element. On `cpu`, that of a named array can be assigned to.
    template <class... Indices>
    [[nodiscard]] auto at(Indices... indices) const& {
        if constexpr (on_host && sizeof...(Indices) == Rank && (detail::integer<Indices> && ...)) {
            return data()[place_of(indices...)];
        } else {
            return base::at(indices...);
        }
    }

    template <detail::integer... Indices>
        requires(on_host && sizeof...(Indices) == Rank)
    [[nodiscard]] T& at(Indices... indices) & {
        return data()[place_of(indices...)];
    }

private:
    /// With `auto` here and in the callers, these errors come before any that follow from them.
    template <class I>
    static auto as_subscript(I index) {
        static_assert(detail::never<I> || (on_host && Rank == 1),
                      "x[i] is for vectors on cpu: write M.at(i, j) for an element, or M(i) for a view.");
        static_assert(detail::integer<I>,
                      "x[i] takes an integer: write x(i) for a slice, a mask or an index array.");
        return index;
    }

    template <class... Indices>
    [[nodiscard]] std::int64_t place_of(Indices... indices) const {
        const sizes& shape = this->graph_.shape;
        // A loop pays one comparison for each axis, which also fails while the thread records.
        const std::int64_t unless_recording = detail::active_recorder == nullptr ? -1 : 0;
        [[maybe_unused]] const auto position = [&](auto given, std::size_t axis) -> std::int64_t {
            const std::int64_t index = detail::widen(given);
            if (static_cast<std::uint64_t>(index) <
                static_cast<std::uint64_t>(shape[axis] & unless_recording)) [[likely]] {
                return index;
            }
            detail::require_no_recording(detail::unrecordable::host_read);
            return detail::checked_position(given, shape, axis);
        };
        if (Rank == 0) detail::require_no_recording(detail::unrecordable::host_read);
        std::int64_t place = 0;
        [[maybe_unused]] std::size_t axis = 0;
        ((place = place * shape[axis] + position(indices, axis), ++axis), ...);
        return place;
    }

    template <detail::destination_kind Into = detail::destination_kind::fresh, class E>
    static leaf evaluated(const E& source) {
        static_assert(detail::rank_of<E> == Rank,
                      "The ranks differ: use an array of the expression's rank, assign to a view to "
                      "broadcast, or write matmul(A, x) if A * x was meant as a product.");
        using across = detail::backend_with<B, E>;
        if constexpr (distributed_backend<across>) {
            return detail::distribution<across>::template evaluate<leaf>(detail::source_graph<T, B>(source));
        } else {
            return detail::evaluate<B, T, Into>(detail::source_graph<T, B>(source));
        }
    }

    template <class X>
    void assign(const X& source) {
        if constexpr (dense_operand<X>) {
            const auto shape = source.shape();
            if (!std::equal(shape.begin(), shape.end(), this->graph_.shape.begin(),
                            this->graph_.shape.end())) {
                detail::require_replaceable(*this->graph_.op.storage);
                leaf resized = evaluated<detail::destination_kind::any>(source);
                detail::throw_if_update_failed<detail::backend_with<B, X>>(
                    detail::access::graph(source), *this->graph_.op.storage, *resized.op.storage);
                this->graph_ = std::move(resized);
                return;
            }
        }
        detail::assign_elements<B>(this->graph_, source);
    }

    static leaf from_rows(std::initializer_list<std::initializer_list<T>> rows) {
        const std::int64_t cols = rows.size() == 0 ? 0 : std::ssize(*rows.begin());
        auto elements =
            detail::zeros_on_host<detail::host_element<T>>(rows.size() * static_cast<std::size_t>(cols));
        auto* next = elements.data();
        for (const auto& row : rows) {
            if (std::ssize(row) != cols) {
                throw shape_error(
                    detail::text("matrix: a row of ", row.size(), " elements follows one of ", cols));
            }
            for (const T& each : row) *next++ = each;
        }
        return detail::upload_leaf<B, T>(sizes{std::ssize(rows), cols}, elements);
    }
};

template <class T, std::size_t Rank, class B>
void swap(array<T, Rank, B>& a, array<T, Rank, B>& b) noexcept {
    a.swap(b);
}

template <array_element T, backend_tag B = default_backend>
using scalar = array<T, 0, B>;

template <array_element T, backend_tag B = default_backend>
using vector = array<T, 1, B>;

template <array_element T, backend_tag B = default_backend>
using matrix = array<T, 2, B>;

namespace detail {

template <class E, class B = typename E::backend_type>
struct home_of : std::type_identity<B> {};

/// Every process has all of a total.
template <class E, distributed_backend B>
    requires(rank_of<E> > 0 && distribution<B>::template is_replicated<graph_of<E>>)
struct home_of<E, B> : std::type_identity<inner_backend<B>> {};

}  // namespace detail

/// Evaluates an expression into a new array, on its own back end. `B` chooses one for generators.
template <backend_tag B = detail::shell::any_backend, dense_operand E>
array<detail::value_of<E>, detail::rank_of<E>,
      std::conditional_t<std::same_as<B, detail::shell::any_backend>, typename detail::home_of<E>::type, B>>
eval(const E& source) {
    return {source};
}

}  // namespace weft
