#pragma once

#include <weft/detail/runtime/gemm.hpp>
#include <weft/detail/runtime/slabs.hpp>

#include <array>

// The users of a dense product that a library can fuse into it: a bias for each column, a relu, or both.

namespace weft::detail {

/// In bytes, of each array's first element.
inline constexpr std::uint32_t epilogue_alignment = 16;

struct gemm_epilogue {
    bool rectifies = false;
    bool is_known = false;  ///< a library has it
};

template <class Node, class T>
concept stored_sums = local_load<Node> && Node::arity == 0 && std::same_as<typename Node::value_type, T>;

template <class Node, class T>
concept stored_bias = node_of<Node, node_kind::load> && !local_load<Node> && Node::arity == 0 &&
                      std::same_as<typename Node::value_type, T>;

template <class Node, class T>
inline constexpr gemm_epilogue epilogue_in{.is_known = stored_sums<Node, T>};

template <class F, class T, class A, class B>
inline constexpr gemm_epilogue epilogue_in<node<map<F>, T, 2, A, B>, T>{
    .is_known = is_addition<F> &&
                ((stored_sums<A, T> && stored_bias<B, T>) || (stored_bias<A, T> && stored_sums<B, T>))};

template <class F, class T, class A>
    requires(F::rectifies)
inline constexpr gemm_epilogue epilogue_in<node<map<F>, T, 2, A>, T>{true, epilogue_in<A, T>.is_known};

template <class Product, class Users, class T = typename child_type<0, Product>::value_type>
concept gemm_and_epilogue =
    slab_gemm<child_type<0, Product>> && node_of<Users, node_kind::write> && Users::rank == 2 &&
    std::is_void_v<typename Users::op_type::operation> && stored_bias<child_type<1, Users>, T> &&
    epilogue_in<child_type<0, Users>, T>.is_known;

/// The call that writes the destination, and its bias if it has one. False unless the two stages have such
/// layouts, and sizes at which a library is faster than slabs.
bool as_gemm_with_epilogue(const slab_plan& plan, gemm_call& call, const operand*& bias);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE bool as_gemm_with_epilogue(const slab_plan& plan, gemm_call& call, const operand*& bias) {
    // A smaller result fills a GPU only if its sums are split, and a smaller right factor leaves slabs at the
    // memory's limit.
    constexpr int64_t least_results = int64_t{1} << 18;
    constexpr int64_t least_factor_elements = 2048;
    kernel whole = *plan.stages().front().work;
    const kernel& users = plan.last();
    const slab_product product(whole);
    const operand& target = users.operands.back();
    if (whole.positions() < least_results || product.depth > deepest_gemm || product.columns == 1 ||
        (plan.slabs() > 0 && product.right.elements() < least_factor_elements) ||
        !std::equal(whole.domain.begin(), whole.domain.end(), users.domain.begin()) ||
        target.stride(0) != 1 || reads_from(whole, target) || reads_from(users, target))
        return false;
    for (const operand& each : users.operands.first(users.operands.size() - 1)) {
        const bool is_sums = each.is(role::local);
        if (each.stride(0) != 1 || each.stride(1) != (is_sums ? product.result.stride(1) : 0)) return false;
        if (!is_sums) bias = &each;
    }
    std::array operands{product.left, product.right, target};
    const auto is_aligned = [](const operand& each) {
        return (each.offset * each.element_bytes() + each.storage->misalignment()) % epilogue_alignment == 0;
    };
    if (!std::all_of(operands.begin(), operands.end(), is_aligned) || (bias != nullptr && !is_aligned(*bias)))
        return false;
    whole.operands = operands;
    gemm_batches calls;
    const bool is_found = as_gemm(whole, product.depth, false, false, calls);
    call = calls.first;
    return is_found;
}

#endif

}  // namespace weft::detail
