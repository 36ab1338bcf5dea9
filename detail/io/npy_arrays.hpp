#pragma once

#include <weft/array.hpp>
#include <weft/detail/io/npy_elements.hpp>

// Whole .npy files, alone or in an archive, as arrays.

namespace weft::detail {

template <class T>
struct host_array {
    std::vector<int64_t> shape;
    host_vector<T> elements;  ///< row-major
};

template <class T>
host_array<T> read_to_host(npy_reader<T> file) {
    host_array<T> found{file.shape(), zeros_on_host<host_element<T>>(file.count())};
    file.read_all(found.elements.data());
    return found;
}

template <class T, std::size_t Rank, class B>
array<T, Rank, B> read_npy(sized_source source, std::string_view origin) {
    npy_reader<T> file(std::move(source), Rank, origin);
    shape_of_rank<Rank> shape{};
    std::copy_n(file.shape().begin(), Rank, shape.begin());
    auto result = allocate_leaf<B, T>(shape);
    const buffer& storage = *result.op.storage;
    if constexpr (std::same_as<B, backend::cpu>) {
        file.read_all(static_cast<host_element<T>*>(storage.handle()));
    } else if (file.is_in_order()) {
        file.for_each_piece(file.piece_length, [&](auto piece, std::size_t first) {
            engine<B>::upload(storage, piece.data(), piece.size_bytes(), first * sizeof(T));
        });
    } else {
        const auto by_rows = read_to_host(std::move(file)).elements;
        engine<B>::upload(storage, by_rows.data(), std::span(by_rows).size_bytes());
    }
    return {access{}, std::move(result)};
}

}  // namespace weft::detail
