#pragma once

#include <weft/detail/core/element.hpp>
#include <weft/detail/core/shape.hpp>
#include <weft/detail/graph/hints.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>

#include <cstddef>
#include <span>

// A kernel as plain data. A statement's type generates its inner loops. All else, from the check for overlap
// to the launch, is ordinary code over this record. bind.hpp fills it.

namespace weft::detail {

class pattern_facts;

/// Both count elements.
struct dimension {
    int64_t stride;
    int64_t extent;
};

/// What an operand is to its statement. It may have several roles.
namespace role {
inline constexpr unsigned target = 1U << 0;
inline constexpr unsigned total = 1U << 1;         ///< the target of a whole reduction
inline constexpr unsigned index = 1U << 2;         ///< part of the index of a gather or a scatter
inline constexpr unsigned target_index = 1U << 3;  ///< of a scatter
inline constexpr unsigned elsewhere = 1U << 4;     ///< read for results at other positions
inline constexpr unsigned in_matrix = 1U << 5;     ///< part of a product's sparse factor
inline constexpr unsigned in_factor = 1U << 6;     ///< or of its dense one
inline constexpr unsigned added_to = 1U << 7;      ///< the target of a scatter-add
inline constexpr unsigned local = 1U << 8;         ///< a temporary that may exist only a slab at a time
}  // namespace role

struct operand_type {
    element_type element;
    int64_t element_bytes;  ///< `element` counts only one part of a total
    std::size_t rank;       ///< how many of its dimensions are axes. One for each gather follows them
    std::size_t gathers;
    axis_set axes;  ///< those on which the compiled loops can follow a stride
    unsigned roles;
    bool is_load;  ///< otherwise it is a position, and has no storage
    bool gathers_elements;
    bool varies_along_lines;
};

/// An array that a kernel reads or writes, with its views composed into one offset and its strides.
struct operand {
    const operand_type* type;
    const buffer* storage;
    int64_t offset;
    dimension* dimensions;  ///< the innermost axis first
    reason why;             ///< of a target: why it is stored

    [[nodiscard]] bool is(unsigned any_role) const { return (type->roles & any_role) != 0; }
    [[nodiscard]] bool is_load() const { return type->is_load; }
    [[nodiscard]] int64_t element_bytes() const { return type->element_bytes; }
    [[nodiscard]] std::span<dimension> axes() const { return {dimensions, type->rank}; }
    [[nodiscard]] std::span<dimension> gathers() const { return {dimensions + type->rank, type->gathers}; }
    [[nodiscard]] int64_t stride(std::size_t axis) const {
        return axis < type->rank ? dimensions[axis].stride : 0;
    }

    [[nodiscard]] int64_t elements() const {
        int64_t count = 1;
        for (const dimension& along : axes()) count *= along.extent;
        return count;
    }

    /// For back ends whose handles are addresses.
    template <class T>
    [[nodiscard]] T* first() const {
        T* base = static_cast<T*>(storage->handle());
        return base == nullptr ? base : base + offset;
    }
};

struct reduction_slot {
    operand* target;
    int64_t count;   ///< of the terms in each total
    int64_t wanted;  ///< 0 while a shared kernel runs without this statement
};

enum class kernel_kind { elementwise, axis_reduction, scan, sparse_product, opaque };

/// What a statement's type says of its kernel.
struct kernel_type {
    kernel_kind kind;
    int totals;                      ///< the whole reductions that it stores when it ends
    int bytes_of_totals;             ///< of one value of each
    std::size_t widest_element;      ///< in bytes; it sets the length of a SIMD pack
    std::size_t sum_bytes;           ///< of what a product, an axis reduction or a scan adds up
    std::size_t widest_narrow_load;  ///< where only sums or positions may be wider; otherwise 0
    bool joins;
    bool scatters;
    bool only_adds;  ///< it is one scatter-add, of reals or of integers that fill a word
    bool folds;      ///< it scatters, and must apply repeats in order
    bool checks_indices;
    bool is_sequence;
    bool is_compute_bound;
    bool is_approximate;  ///< back ends may differ in its last bits
    bool uses_doubles;
    bool uses_halves;      ///< 16-bit reals
    bool computes_values;  ///< an entry's value takes its row, or much arithmetic
    bool takes_softmax;    ///< of each row's values
    bool stages_rows;      ///< an SpMM's dense factor is rows of an array, whose addresses a GPU finds once
    bool has_half_rows;    ///< and those hold 16-bit reals
    bool may_read_transpose;  ///< see transposed_origin.hpp
    bool may_read_slices;     ///< of a frozen matrix
    bool may_sum_segments;    ///< an SpMV can find its terms without knowing their rows
};

struct kernel {
    const kernel_type* type;
    std::span<int64_t> domain;        ///< the extents of the positions that it visits, outermost first
    std::span<operand> all_operands;  ///< in the graph's order, parents first
    std::span<operand> operands;      ///< without those of the statements that a sequence skips
    std::span<reduction_slot> reductions;
    int64_t* scalars;  ///< the bits of constants, the extents that indices are checked against, and so on
    int64_t cuts;      ///< how many of its targets are temporaries that the plan did not have
    std::size_t axis;  ///< of an axis reduction or a scan

    // Of a sparse product.
    const pattern_facts* matrix;
    const operand* product_operands;  ///< from its offsets on
    const int64_t* product_scalars;

    std::size_t record_bytes;  ///< of the `bound_kernel` that it was filled as

    [[nodiscard]] std::size_t rank() const { return domain.size(); }
    [[nodiscard]] int64_t extent(std::size_t of_axis) const { return extent_of(domain, of_axis); }
    [[nodiscard]] int64_t& extent_to_change(std::size_t of_axis) const {
        return domain[rank() - 1 - of_axis];
    }
    [[nodiscard]] int64_t positions() const { return element_count(domain); }
    [[nodiscard]] bool is(kernel_kind kind) const { return type->kind == kind; }
    [[nodiscard]] bool walks_axis() const { return is(kernel_kind::axis_reduction) || is(kernel_kind::scan); }

    /// Keeps `count` positions of an axis, from `first` on. Operands with an `unmoved` role keep their
    /// offsets.
    void narrow(std::size_t of_axis, int64_t first, int64_t count, unsigned unmoved = 0) const {
        extent_to_change(of_axis) = count;
        for (operand& each : operands) each.offset += each.is(unmoved) ? 0 : first * each.stride(of_axis);
    }

    /// An empty domain still has totals, and an empty axis still has sums.
    [[nodiscard]] bool has_work() const {
        if (type->totals > 0) return true;
        for (std::size_t each = 0; each != rank(); ++each) {
            if (extent(each) == 0 && (!is(kernel_kind::axis_reduction) || each != axis)) return false;
        }
        return true;
    }
};

}  // namespace weft::detail
