#pragma once

#include <weft/detail/graph/map.hpp>

#include <array>
#include <string_view>

namespace weft::detail {

/// What the optimizer and `explain` need to know of an opaque operation.
struct opaque_facts {
    std::string_view name;     ///< in formulas
    std::string_view heading;  ///< of its kernel

    /// The letters of each operand's two positions, where they are not the result's.
    std::array<std::string_view, 2> positions{};

    bool reads_conjugates = false;
    bool is_generated = false;  ///< the OpenCL generator has a skeleton for it
};

/// The base of an operation that nothing is fused into. Its operands are stored first unless they are strided
/// memory, and its result goes straight to a strided target of its type that overlaps none of them. It
/// provides
///
///     static constexpr opaque_facts facts;
///     template <class B, class Statement> static void run(bound_kernel<Statement>&);
///
/// The kernel's operands are the node's children, and then the target.
struct opaque_operation {
    static constexpr node_kind kind = node_kind::opaque;
};

/// The one operation that an opaque one may apply to an operand as it reads it.
struct conjugate_operation {
    static constexpr std::string_view name = "conj";
    static constexpr int cost = 1;
    WEFT_FORM(complexes, return complex_of(a.x, with_sign_flipped(a.y));)
};

template <class Node>
concept is_conjugate = std::same_as<typename Node::op_type, map<conjugate_operation>>;

}  // namespace weft::detail
