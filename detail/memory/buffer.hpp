#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/core/integer.hpp>
#include <weft/detail/memory/pool.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace weft::detail {

/// Owns one block of a back end's memory, aligned for the widest access that a kernel makes.
class buffer {
public:
    buffer() = default;
    buffer(pool& from, std::size_t bytes)
        : pool_(&from), block_(bytes == 0 ? pool::block{} : from.take(bytes)) {}
    buffer(buffer&& other) noexcept : pool_(other.pool_), block_(std::exchange(other.block_, {})) {}

    buffer& operator=(buffer&& other) noexcept {
        std::swap(pool_, other.pool_);
        std::swap(block_, other.block_);
        return *this;
    }

    ~buffer() {
        if (block_.handle != nullptr) pool_->give_back(block_);
    }

    /// An address on cpu and cuda, a cl_mem on opencl; null when empty.
    [[nodiscard]] void* handle() const { return block_.handle; }

private:
    pool* pool_ = nullptr;
    pool::block block_;
};

using shared_buffer = std::shared_ptr<const buffer>;

/// The storage of an empty array. It needs no back end, so making one cannot fail.
inline shared_buffer no_storage() noexcept {
    static const buffer empty;
    return {shared_buffer{}, &empty};
}

inline std::size_t byte_count(int64_t elements, std::size_t element_bytes) {
    int64_t bytes = 0;
    if (__builtin_mul_overflow(elements, static_cast<int64_t>(element_bytes), &bytes)) {
        throw memory_error(text("cannot allocate ", elements, " elements of ", element_bytes, " bytes"));
    }
    return static_cast<std::size_t>(bytes);
}

}  // namespace weft::detail
