#pragma once

#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/io/npy_elements.hpp>

// The bytes of a .npy file.

namespace weft::detail {

template <class T>
std::string npy_type_of() {
    static_assert(!std::same_as<T, bfloat16>,
                  "NumPy's files have no bfloat16: save cast<float>(e), which loads back exactly.");
    return npy_type_text(type_of<T>);
}

/// Of a few elements on the host.
template <class T>
file_content npy_content(std::span<const int64_t> shape, host_vector<T> elements) {
    return [header = npy_header_bytes(npy_type_of<T>(), shape),
            elements = std::move(elements)](const byte_sink& sink) {
        sink(header);
        sink({reinterpret_cast<const char*>(elements.data()), std::span(elements).size_bytes()});
    };
}

/// The host holds a piece at a time. The first is read before any byte is given, so that an evaluation's
/// error leaves a pipe untouched.
template <class B, class T, std::size_t Rank>
file_content npy_elements_after(std::string start, const leaf_node<T, Rank>& elements) {
    return [header = std::move(start), elements](const byte_sink& sink) {
        const int64_t count = element_count(elements.shape);
        auto piece = zeros_on_host<host_element<T>>(
            smaller(static_cast<std::size_t>(count), npy_piece_bytes / sizeof(T)));
        for (int64_t first = 0; first == 0 || first < count; first += larger<int64_t>(std::ssize(piece), 1)) {
            const auto length = smaller<int64_t>(std::ssize(piece), count - first);
            download_range<B>(piece.data(), elements, first, length);
            if (first == 0) sink(header);
            sink({reinterpret_cast<const char*>(piece.data()), byte_count(length, sizeof(T))});
        }
    };
}

template <class B, class T, std::size_t Rank>
file_content npy_content_of_leaf(const leaf_node<T, Rank>& elements) {
    return npy_elements_after<B>(npy_header_bytes(npy_type_of<T>(), elements.shape), elements);
}

/// Evaluates an expression.
template <dense_operand E>
file_content npy_content(const E& source) {
    using B = typename E::backend_type;
    // An array is row-major, so saving one compiles no kernel.
    if constexpr (is_array<E>) {
        return npy_content_of_leaf<B>(access::graph(source));
    } else {
        return npy_content_of_leaf<B>(contiguous_leaf<B>(access::graph(source)));
    }
}

}  // namespace weft::detail
