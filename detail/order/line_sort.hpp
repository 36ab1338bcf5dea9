#pragma once

#include <weft/detail/graph/opaque.hpp>
#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/order/select.hpp>

// Sorting along an axis, as an opaque operation.

namespace weft::detail {

/// The same elements, with `Axis` as the innermost.
template <std::size_t Axis, class Load>
auto with_axis_innermost(const Load& array) {
    constexpr std::size_t rank = Load::rank;
    load_node<typename Load::value_type, rank> moved{};
    moved.op.storage = array.op.storage;
    moved.op.address.offset = array.op.address.offset;
    for (std::size_t axis = 0; axis != rank; ++axis) {
        const std::size_t from = axis == 0 ? Axis : axis - (axis <= Axis ? 1 : 0);
        moved.op.address.strides[axis] = array.op.address.stride(from);
        moved.shape[rank - 1 - axis] = extent_of(array.shape, from);
    }
    return moved;
}

/// A load itself if it is row-major, and otherwise room for a copy that is.
template <class B, class T, std::size_t Rank>
class row_major_place {
public:
    explicit row_major_place(const load_node<T, Rank>& original) : original_(original) {
        if (original.op.address.strides != row_major(original.shape).strides)
            copy_ = allocate<B, T>(element_count(original.shape));
    }

    [[nodiscard]] load_node<T, Rank> load() const {
        return is_copy() ? make_load<T>(copy_, original_.shape) : original_;
    }

    void copy_in() const {
        if (is_copy()) launch_on<engine<B>>(detail::make_write(write<>{}, original_, load()));
    }

    void copy_out() const {
        if (is_copy()) launch_on<engine<B>>(detail::make_write(write<>{}, load(), original_));
    }

private:
    [[nodiscard]] bool is_copy() const { return copy_.handle() != nullptr; }

    load_node<T, Rank> original_;
    buffer copy_;
};

enum class sort_result { values, positions, first_positions };

/// Child: the operand. For `first_positions`, the node's extent along the axis says how many.
template <sort_result What, std::size_t Axis, bool Descends>
struct line_sort : opaque_operation {
    static constexpr bool selects = What == sort_result::first_positions;
    static constexpr opaque_facts facts{
        .name = selects ? "top_k" : (What == sort_result::values ? "sort" : "argsort"),
        .heading = selects ? "selection" : (Descends ? "descending sort" : "sort")};

    template <class B, class Statement>
    static void run(bound_kernel<Statement>& work) {
        using T = typename child_type<0, child_type<0, Statement>>::value_type;
        using Stored = typename child_type<1, Statement>::value_type;
        using Bits = unsigned_like<T>;
        using Result = std::conditional_t<What == sort_result::values, Bits, int64_t>;
        const row_major_place<B, T, Statement::rank> given(
            with_axis_innermost<Axis>(child<0>(source_of(work.statement))));
        const row_major_place<B, Stored, Statement::rank> target(
            with_axis_innermost<Axis>(target_of(work.statement)));
        const int64_t kept = work.extent(Axis);
        const sort_job<Bits, Result> job{.given = flattened<Bits>(given.load()),
                                         .code = key_code_of<T, Descends>(),
                                         .lines = work.positions() / kept,
                                         .length = given.load().shape.back(),
                                         .kept = kept,
                                         .results = flattened<Result>(target.load())};
        given.copy_in();
        if constexpr (selects) {
            select_first<B>(job);
        } else if constexpr (requires { engine<B>::template sorted_as<T, Descends>(job); }) {
            if (!engine<B>::template sorted_as<T, Descends>(job)) sort_lines<B>(job);
        } else {
            sort_lines<B>(job);
        }
        target.copy_out();
    }
};

}  // namespace weft::detail
