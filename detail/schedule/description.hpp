#pragma once

#include <weft/detail/core/element.hpp>
#include <weft/detail/graph/hints.hpp>
#include <weft/detail/memory/buffer.hpp>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A kernel as plain data. The OpenCL generator, `explain` and `to_dot` work on this and are not templates.

namespace weft::detail {

struct scalar_value {
    element_type type;
    std::array<std::byte, 8> bytes{};
    std::string (*print)(const scalar_value&) = nullptr;
};

struct operation_description {
    std::string_view name;
    std::string_view symbol;  ///< empty unless it is an operator
    std::string (*opencl)() = nullptr;
    scalar_value identity;  ///< only of a reduction, or of a product's `add`
};

/// One node. Fields that its kind does not have are empty.
struct term {
    node_kind kind = node_kind::constant;
    element_type type;
    std::vector<int64_t> shape;
    std::vector<term> children;

    const buffer* storage = nullptr;  // load
    axis_set axes = 0;
    int64_t offset = 0;
    std::vector<int64_t> strides;  ///< innermost first
    std::vector<int64_t> gather_strides;
    bool gathers_elements = false;

    scalar_value value;  // constant
    int64_t extent = 0;  // bound

    operation_description operation;  // map; product, where it adds
    operation_description multiply;   // product
    bool adaptive = false;
};

struct kernel_description {
    term value;
    term target;
    std::vector<int64_t> domain;
    std::optional<operation_description> reduction;
};

/// The kernel's product, or null.
inline const term* find_product(const term& root) {
    if (root.kind == node_kind::product) return &root;
    for (const term& operand : root.children) {
        if (const term* found = find_product(operand)) return found;
    }
    return nullptr;
}

}  // namespace weft::detail
