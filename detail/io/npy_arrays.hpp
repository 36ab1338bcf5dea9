#pragma once

#include <weft/detail/frontend/host_elements.hpp>
#include <weft/detail/io/npy_elements.hpp>

// Whole .npy files on the host, alone or in an archive.

namespace weft::detail {

template <class T>
struct host_array {
    std::vector<int64_t> shape;
    host_vector<T> elements;  ///< row-major
};

template <class Element>
std::vector<Element> to_row_major(const std::vector<Element>& by_columns, const std::vector<int64_t>& shape) {
    std::vector<int64_t> strides(shape.size(), 1);
    for (std::size_t axis = 1; axis < shape.size(); ++axis)
        strides[axis] = strides[axis - 1] * shape[axis - 1];

    std::vector<Element> by_rows(by_columns.size());
    std::vector<int64_t> index(shape.size());
    int64_t source = 0;
    for (Element& element : by_rows) {
        element = by_columns[static_cast<std::size_t>(source)];
        for (std::size_t axis = shape.size(); axis-- > 0;) {
            source += strides[axis];
            if (++index[axis] < shape[axis]) break;
            source -= std::exchange(index[axis], 0) * strides[axis];
        }
    }
    return by_rows;
}

template <class T>
host_array<T> read_npy(const byte_source& source, std::size_t rank, std::string_view origin,
                       int64_t bytes_there = 0) {
    const npy_header header = read_npy_header(source, origin);
    if (header.shape.size() != rank) {
        refuse_file(origin, "its shape ", tuple_text(header.shape), " has rank ", header.shape.size(),
                    ", not ", rank);
    }
    host_vector<T> elements = read_npy_elements<T>(source, header, origin, bytes_there);
    if (header.is_column_major) elements = to_row_major(elements, header.shape);
    return {header.shape, std::move(elements)};
}

template <class T>
file_content npy_content(std::span<const int64_t> shape, host_vector<T> elements) {
    return [header = npy_header_bytes(npy_type_text(type_of<T>), shape),
            elements = std::move(elements)](const byte_sink& sink) {
        sink(header);
        sink({reinterpret_cast<const char*>(elements.data()), std::span(elements).size_bytes()});
    };
}

/// Evaluates an expression.
template <dense_operand E>
file_content npy_content(const E& source) {
    return npy_content<value_of<E>>(source.shape(), host_elements(source));
}

}  // namespace weft::detail
