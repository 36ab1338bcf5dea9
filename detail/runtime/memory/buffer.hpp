#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/error.hpp>
#include <weft/detail/core/integer.hpp>
#include <weft/detail/runtime/memory/blocks.hpp>
#include <weft/detail/runtime/memory/byte_range.hpp>
#include <weft/detail/runtime/memory/counted_ptr.hpp>
#include <weft/detail/runtime/memory/recorder.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#if WEFT_DEFINITIONS
#include <weft/detail/runtime/memory/pool.hpp>
#endif

namespace weft::detail {

/// Where a caller's memory lies. Of a cl_mem, which is never a sub-buffer, the caller may have lent only
/// part.
struct borrowed_place {
    int64_t first_byte = 0;
    int64_t end_byte = 0;      ///< 0 where handles are addresses
    int64_t misalignment = 0;  ///< in bytes, from a multiple of 16
    byte_range reach{};        ///< from the handle, where that is an address
};

struct suspects;

/// One block of a back end's memory. It is either the caller's, or owned and aligned for the widest access
/// that a kernel makes.
class buffer {
public:
    buffer() = default;
    buffer(pool& from, std::size_t bytes)
        : pool_(&from), block_(bytes == 0 ? pool_block{} : take_block(from, bytes)) {}
    buffer(void* handle, const borrowed_place& place) : block_{handle, 0}, place_(place) {}
    buffer(buffer&& other) noexcept
        : pool_(std::exchange(other.pool_, nullptr)),
          block_(std::exchange(other.block_, {})),
          place_(std::exchange(other.place_, {})),
          doubts_(std::move(other.doubts_)),
          is_alias_(std::exchange(other.is_alias_, false)) {}

    buffer& operator=(buffer&& other) noexcept {
        std::swap(pool_, other.pool_);
        std::swap(block_, other.block_);
        std::swap(place_, other.place_);
        std::swap(doubts_, other.doubts_);
        std::swap(is_alias_, other.is_alias_);
        return *this;
    }

    [[gnu::noinline]] ~buffer() {
        if (pool_ != nullptr && block_.handle != nullptr && !is_alias_) give_back_block(*pool_, block_);
    }

    /// An address on cpu and cuda, a cl_mem on opencl; null when empty.
    [[nodiscard]] void* handle() const { return block_.handle; }

    [[nodiscard]] bool is_pooled() const { return pool_ != nullptr; }
    [[nodiscard]] const pool_block& block() const { return block_; }
    [[nodiscard]] bool is_from(const pool& source) const { return pool_ == &source; }

    /// The same memory, which it does not keep.
    [[nodiscard]] buffer alias() const {
        buffer same(handle(), place_);
        same.pool_ = pool_;
        same.block_ = block_;
        same.is_alias_ = true;
        return same;
    }

    /// For a buffer that is part of `owner`. A recording can then share it, though kernels only borrow it.
    counted_ptr<buffer> share_as_part_of(const ref_counted& owner) {
        owner_ = &owner;
        return shared();
    }

    [[nodiscard]] bool is_shared() const { return owner_ != nullptr; }
    [[nodiscard]] counted_ptr<buffer> shared() const { return {this, owner_}; }

    /// The evaluations whose bad indices may have spoiled these elements. It belongs to `fault_journal`.
    [[nodiscard]] counted_ptr<suspects>& doubts() const { return doubts_; }

    /// Whether it was taken before the back end last changed its context.
    [[nodiscard]] bool is_outdated() const { return pool_ != nullptr && !is_of_this_era(*pool_, block_); }

    [[nodiscard]] const borrowed_place& place() const { return place_; }
    [[nodiscard]] int64_t misalignment() const { return place_.misalignment; }

    /// Where handles are addresses.
    [[nodiscard]] byte_range addresses() const {
        const auto start = reinterpret_cast<std::intptr_t>(handle());
        if (is_pooled()) return {start, start + static_cast<std::intptr_t>(block_.bytes)};
        return {start + place_.reach.first, start + place_.reach.end};
    }

    /// How many bytes `other` starts after this buffer; nothing if they cannot share memory.
    [[nodiscard]] std::optional<int64_t> distance_to(const buffer& other) const {
        if (this == &other) return 0;
        if ((pool_ != nullptr && other.pool_ != nullptr) || handle() == nullptr || other.handle() == nullptr)
            return std::nullopt;
        if (place_.end_byte == 0 && other.place_.end_byte == 0)
            return reinterpret_cast<std::intptr_t>(other.handle()) -
                   reinterpret_cast<std::intptr_t>(handle());
        if (handle() != other.handle()) return std::nullopt;
        return 0;
    }

private:
    pool* pool_ = nullptr;
    pool_block block_;
    borrowed_place place_;
    mutable counted_ptr<suspects> doubts_;
    const ref_counted* owner_ = nullptr;
    bool is_alias_ = false;
};

inline buffer borrow_address(void* first, byte_range reach = {}) {
    return {
        first,
        {.misalignment = static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(first) % 16), .reach = reach}};
}

using shared_buffer = counted_ptr<buffer>;

inline constinit const buffer empty_buffer;

/// The storage of an empty array. It needs no back end, so making one cannot fail.
inline shared_buffer no_storage() noexcept { return {&empty_buffer, nullptr}; }

[[noreturn]] void refuse_bytes(int64_t elements, std::size_t element_bytes);

inline std::size_t byte_count(int64_t elements, std::size_t element_bytes) {
    int64_t bytes = 0;
    if (__builtin_mul_overflow(elements, static_cast<int64_t>(element_bytes), &bytes))
        refuse_bytes(elements, element_bytes);
    return static_cast<std::size_t>(bytes);
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void refuse_bytes(int64_t elements, std::size_t element_bytes) {
    throw memory_error(text("cannot allocate ", elements, " elements of ", element_bytes, " bytes"));
}

#endif

}  // namespace weft::detail
