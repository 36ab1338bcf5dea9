#pragma once

#include <weft/detail/kernel/description.hpp>
#include <weft/detail/kernel/find_terms.hpp>

// The bytes that a kernel asks for, before any cache.

namespace weft::detail {

inline int64_t bytes_of_compressed_rows(const term& product);

/// The bytes that a graph's loads ask for, where `lines` lines of `length` elements are computed.
/// An operand that repeats along the lines, or across them, counts once.
inline int64_t bytes_read(const term& root, int64_t lines, int64_t length) {
    int64_t bytes = 0;
    if (root.kind == node_kind::product) {
        const int64_t entries = root.children[0].extent;
        bytes = bytes_of_compressed_rows(root);
        return bytes + (root.shape.size() == 1 ? bytes_read(root.children[1], 1, entries)
                                               : bytes_read(root.children[1], entries, length));
    }
    if (root.kind == node_kind::opaque) {
        for (const term* load : terms_of(root, node_kind::load))
            bytes += element_count(load->shape) * static_cast<int64_t>(load->type.bytes);
        return bytes;
    }
    if (root.kind == node_kind::write) {
        for (const term& index : root.target().children) bytes += bytes_read(index, lines, length);
        return bytes + bytes_read(root.source(), lines, length);
    }
    if (root.kind == node_kind::load) {
        const bool along = root.gathers_elements || (!root.strides.empty() && root.strides[0] != 0);
        bool across = !root.children.empty();
        for (std::size_t axis = 1; axis < root.strides.size(); ++axis) across |= root.strides[axis] != 0;
        bytes = (across ? lines : 1) * (along ? length : 1) * static_cast<int64_t>(root.type.bytes);
    }
    for (const term& operand : root.children) bytes += bytes_read(operand, lines, length);
    return bytes;
}

inline int64_t bytes_of_compressed_rows(const term& product) {
    const auto& parts = product.children[0].children;
    const int64_t entries = product.children[0].extent;
    const int64_t indices = parts[csr_part::offsets].shape[0] + entries +
                            (parts.size() > csr_part::shifts ? product.shape[0] : 0);
    return indices * static_cast<int64_t>(parts[csr_part::offsets].type.bytes) +
           bytes_read(parts[csr_part::stored], 1, entries) + bytes_read(parts[csr_part::values], 1, entries);
}

inline int64_t bytes_read(const term& kernel) {
    const int64_t count = element_count(kernel.shape);
    const int64_t length = extent_of(kernel.shape, 0);
    return count == 0 ? 0 : bytes_read(kernel, count / length, length);
}

inline int64_t bytes_written(const term& kernel) {
    int64_t bytes = 0;
    for (const term* store : terms_of(kernel, node_kind::write))
        bytes += element_count(store->target().shape) * static_cast<int64_t>(store->target().type.bytes);
    return bytes;
}

}  // namespace weft::detail
