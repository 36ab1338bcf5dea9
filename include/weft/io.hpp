#pragma once

#include <weft/weft.hpp>

WEFT_BEGIN_STRICT_MATH

#include <weft/detail/io/distributed_files.hpp>
#include <weft/detail/io/market_reader.hpp>
#include <weft/detail/io/market_writer.hpp>
#include <weft/detail/io/npz_members.hpp>
#include <weft/detail/io/npz_reader.hpp>
#include <weft/detail/io/npz_writer.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Files: see docs/files.md. A writer that is given a path replaces the file only once the new one is
// complete.

namespace weft {

/// Reads a Matrix Market file, which may be gzipped. Symmetry is expanded, repeats are summed, pattern
/// entries are 1, and every element of an array file is an entry.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
csr<T, B, Index> read_matrix_market(std::istream& stream, declared_size size = declared_size::limited) {
    if constexpr (distributed_backend<B>) {
        detail::refuse_distributed_stream<B>();
    } else {
        return detail::read_sparse_market<T, B, Index>(stream, "read_matrix_market", size);
    }
}

template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
csr<T, B, Index> read_matrix_market(const std::filesystem::path& path,
                                    declared_size size = declared_size::limited) {
    const std::string origin = detail::call_on("read_matrix_market", path);
    if constexpr (distributed_backend<B>) {
        return detail::distributed_files<B>::template read_sparse_market<T, Index>(path, origin, size);
    } else {
        std::ifstream stream = detail::open_for_reading(path, origin);
        return detail::read_sparse_market<T, B, Index>(stream, origin, size);
    }
}

/// Reads the same files into a dense matrix.
template <array_element T, backend_tag B = default_backend>
matrix<T, B> read_dense_matrix_market(std::istream& stream, declared_size size = declared_size::limited) {
    if constexpr (distributed_backend<B>) {
        detail::refuse_distributed_stream<B>();
    } else {
        return detail::read_dense_market<T, B>(stream, "read_dense_matrix_market", size);
    }
}

template <array_element T, backend_tag B = default_backend>
matrix<T, B> read_dense_matrix_market(const std::filesystem::path& path,
                                      declared_size size = declared_size::limited) {
    const std::string origin = detail::call_on("read_dense_matrix_market", path);
    if constexpr (distributed_backend<B>) {
        return detail::distributed_files<B>::template read_dense_market<T>(path, origin, size);
    } else {
        std::ifstream stream = detail::open_for_reading(path, origin);
        return detail::read_dense_market<T, B>(stream, origin, size);
    }
}

/// Writes a sparse matrix as a coordinate file, and a dense matrix or a vector, as a column, as an array
/// file.
template <array_operand X>
void write_matrix_market(std::ostream& stream, const X& source) {
    using B = typename X::backend_type;
    if constexpr (distributed_backend<B>) {
        detail::refuse_distributed_stream<B>();
    } else {
        constexpr std::string_view origin = "write_matrix_market";
        detail::guarding_host_memory(
            origin, [&] { detail::write_to_stream(stream, origin, detail::market_content(source)); });
    }
}

/// A path that ends in .gz gets a gzipped file.
template <array_operand X>
void write_matrix_market(const std::filesystem::path& path, const X& source) {
    const std::string origin = detail::call_on("write_matrix_market", path);
    if constexpr (distributed_backend<typename X::backend_type>) {
        detail::distributed_files<typename X::backend_type>::write_market(path, origin, source);
    } else {
        detail::guarding_host_memory(
            origin, [&] { detail::save_file(path, origin, detail::market_content(source)); });
    }
}

/// Reads a NumPy array of this rank, which may be gzipped. Its elements may be of T's kind or a lower one.
template <array_element T, std::size_t Rank, backend_tag B = default_backend>
array<T, Rank, B> load_npy(const std::filesystem::path& path) {
    const std::string origin = detail::call_on("load_npy", path);
    if constexpr (distributed_backend<B>) {
        return detail::distributed_files<B>::template read_npy<T, Rank>(path, origin);
    } else {
        std::ifstream stream = detail::open_for_reading(path, origin);
        return detail::guarding_host_memory(origin, [&] {
            return detail::read_npy<T, Rank, B>(detail::unpacked_if_gzip(detail::source_from(stream, origin),
                                                                         origin, detail::known_size(path)),
                                                origin);
        });
    }
}

/// Writes to `path` as it is given: unlike NumPy, it adds no extension.
template <dense_operand E>
void save_npy(const std::filesystem::path& path, const E& source) {
    const std::string origin = detail::call_on("save_npy", path);
    if constexpr (distributed_backend<typename E::backend_type>) {
        detail::distributed_files<typename E::backend_type>::write_npy(path, origin, source);
    } else {
        detail::guarding_host_memory(origin,
                                     [&] { detail::save_file(path, origin, detail::npy_content(source)); });
    }
}

/// The named arrays that numpy.savez or savez_compressed wrote. The file stays open, and a member is read
/// only when it is asked for. It needs zlib.
class npz_file {
public:
    explicit npz_file(const std::filesystem::path& path) {
        const std::string origin = detail::call_on("npz_file", path);
        archive_ = detail::guarding_host_memory(
            origin, [&] { return std::make_shared<const detail::npz_archive>(path, origin); });
    }

    // Moving copies, so that no npz_file is left without a file.
    npz_file(const npz_file&) = default;
    npz_file& operator=(const npz_file&) = default;
    ~npz_file() = default;

    /// Of every member, in the file's order.
    [[nodiscard]] std::vector<std::string> names() const { return archive_->names(); }

    [[nodiscard]] bool contains(std::string_view name) const { return archive_->has(std::string(name)); }

    /// Reads a member as `load_npy` reads a file.
    template <array_element T, std::size_t Rank, backend_tag B = default_backend>
    [[nodiscard]] array<T, Rank, B> load(std::string_view name) const {
        if constexpr (distributed_backend<B>) {
            detail::refuse_distributed_npz<B>();
        } else {
            const std::string member(name);
            const std::string origin = archive_->place_of(member);
            return detail::guarding_host_memory(
                origin, [&] { return detail::read_npy<T, Rank, B>(archive_->open(member), origin); });
        }
    }

private:
    std::shared_ptr<const detail::npz_archive> archive_;
};

/// A member for `savez`. It shares the operand's storage, and is evaluated when it is written.
template <dense_operand E>
named_array named(std::string name, const E& source) {
    if constexpr (distributed_backend<typename E::backend_type>) {
        detail::refuse_distributed_npz<typename E::backend_type>();
    } else if constexpr (detail::is_array<E>) {
        return {std::move(name), detail::npy_content(source)};
    } else {
        return {std::move(name),
                [source](const detail::byte_sink& sink) { detail::npy_content(source)(sink); }};
    }
}

/// Writes arrays for numpy.load or `npz_file`, without compressing them. It needs zlib.
inline void savez(const std::filesystem::path& path, std::span<const named_array> arrays) {
    detail::write_named_arrays("savez", path, arrays, detail::zip::stored);
}

template <std::same_as<named_array>... Named>
void savez(const std::filesystem::path& path, const Named&... arrays) {
    weft::savez(path, std::span<const named_array>(std::vector<named_array>{arrays...}));
}

inline void savez_compressed(const std::filesystem::path& path, std::span<const named_array> arrays) {
    detail::write_named_arrays("savez_compressed", path, arrays, detail::zip::deflated);
}

template <std::same_as<named_array>... Named>
void savez_compressed(const std::filesystem::path& path, const Named&... arrays) {
    weft::savez_compressed(path, std::span<const named_array>(std::vector<named_array>{arrays...}));
}

/// Reads what scipy.sparse.save_npz wrote, in any of its formats. It needs zlib.
template <array_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
csr<T, B, Index> load_npz(const std::filesystem::path& path, declared_size size = declared_size::limited) {
    if constexpr (distributed_backend<B>) {
        detail::refuse_distributed_sparse_npz<B>();
    } else {
        const std::string origin = detail::call_on("load_npz", path);
        return detail::guarding_host_memory(
            origin, [&] { return detail::read_npz<T, B, Index>(path, origin, size); });
    }
}

/// Writes a matrix in its own format, and an expression as csr, for scipy.sparse.load_npz. It needs zlib.
template <sparse_operand S>
void save_npz(const std::filesystem::path& path, const S& source) {
    if constexpr (distributed_backend<typename S::backend_type>) {
        detail::refuse_distributed_sparse_npz<typename S::backend_type>();
    } else {
        const std::string origin = detail::call_on("save_npz", path);
        detail::guarding_host_memory(origin, [&] {
            detail::zip::save(path, origin,
                              [&](auto& archive) { detail::add_sparse_arrays(archive, source); });
        });
    }
}

}  // namespace weft

// Whichever of this header and <weft/mpi.hpp> comes second brings in what needs both.
#define WEFT_IO_INCLUDED
#if defined(WEFT_MPI_INCLUDED)
#include <weft/mpi/io.hpp>
#endif

WEFT_END_STRICT_MATH
