#pragma once

#include <weft/detail/kernel/description.hpp>

#include <vector>

namespace weft::detail {

/// The terms of one kind, parents first.
inline void append_terms(const term& root, node_kind kind, std::vector<const term*>& found) {
    if (root.kind == kind) found.push_back(&root);
    for (const term& operand : root.children) append_terms(operand, kind, found);
}

inline std::vector<const term*> terms_of(const term& root, node_kind kind) {
    std::vector<const term*> found;
    append_terms(root, kind, found);
    return found;
}

/// The first term of a kind, or null.
inline const term* find_term(const term& root, node_kind kind) {
    const auto found = terms_of(root, kind);
    return found.empty() ? nullptr : found.front();
}

/// The reduction or scan that a kernel makes along an axis, or null.
inline const term* find_walk(const term& kernel) {
    if (kernel.kind != node_kind::write) return nullptr;
    const term& source = kernel.source();
    return source.kind == node_kind::scan || (source.kind == node_kind::reduce && !source.whole) ? &source
                                                                                                 : nullptr;
}

}  // namespace weft::detail
