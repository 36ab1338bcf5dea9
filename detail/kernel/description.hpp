#pragma once

#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/kernel/slots.hpp>

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A kernel as plain data. The OpenCL generator, `explain` and `to_dot` work on this and are not templates.

namespace weft::detail {

struct scalar_value {
    element_type type;
    std::size_t size = 0;
    std::array<std::byte, 32> bytes{};
    std::string (*print)(const scalar_value&) = nullptr;
};

struct operation_description;

/// Defines an operation in the OpenCL program, for these types, and returns the name of its function.
using function_namer = function_ref<std::string(const operation_description&, element_type result,
                                                std::span<const element_type> operands)>;

/// The forms of a reduction's quick terms, where its elements are real: see
/// detail/frontend/scaled_totals.hpp.
struct quick_description {
    std::string (*terms)(function_namer) = nullptr;
    std::string (*completed)() = nullptr;
    std::string (*holds)() = nullptr;  ///< of a completed total's first part
    element_type type;                 ///< of those terms
};

struct operation_description {
    std::string_view name;
    std::string_view symbol;                          ///< empty unless it is an operator
    std::string (*opencl)(function_namer) = nullptr;  ///< null for the check of an index
    scalar_value identity;                            ///< only of what combines values
    bool is_approximate = false;                      ///< see map.hpp
    bool is_composed = false;
    bool is_from_user = false;  ///< its name may be any
    quick_description quick;
};

/// One node. Fields that its kind does not have are empty.
struct term {
    node_kind kind = node_kind::constant;
    element_type type;
    std::vector<int64_t> shape;
    std::vector<term> children;

    const buffer* storage = nullptr;  // load
    axis_set axes = 0;                // load and position
    int64_t offset = 0;
    std::vector<int64_t> strides;  ///< innermost first
    std::vector<int64_t> gather_strides;
    bool gathers_elements = false;
    bool is_local = false;

    scalar_value value;  // constant
    int64_t extent = 0;  // bound; the count of a reduction's terms or a matrix's entries
    int name = 0;        // let and variable

    operation_description
        operation;                 // map, bound; what a reduction, a scan, a product or a write combines with
    operation_description second;  // a product's multiplication; a reduction's finish
    const opaque_facts* opaque = nullptr;
    bool adaptive = false;  // product
    bool takes_softmax = false;
    bool whole = false;    // reduce
    std::size_t axis = 0;  // reduce and scan

    reason why = reason::result;  // write
    bool adds = false;
    bool runs = true;  // a statement of a sequence; a whole reduction

    slot_counts slots;  ///< the first of each kind that it takes in the record

    [[nodiscard]] const term& source() const { return children[0]; }
    [[nodiscard]] const term& target() const { return children[1]; }
    [[nodiscard]] bool is_plain_array() const { return kind == node_kind::load && children.empty(); }
    [[nodiscard]] bool is_total() const { return kind == node_kind::write && source().whole; }
};

}  // namespace weft::detail
