#pragma once

#include <weft/detail/runtime/memory/buffer.hpp>
#include <weft/detail/runtime/memory/pool.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace weft::detail {

/// The blocks that a recording's own arrays, temporaries and scratch lie in. Its work runs in order, so a
/// block that is freed can serve the work after it, but nothing outside the recording.
class arena {
public:
    explicit arena(pool& source) : source_(source) {}
    arena(const arena&) = delete;
    arena& operator=(const arena&) = delete;

    ~arena() {
        for (const entry& each : blocks_) {
            if (each.is_idle) source_.give_back(each.block);
        }
    }

    [[nodiscard]] pool& source() const { return source_; }

    /// The smallest idle block that is large enough, unless most of it would be wasted.
    pool_block take(std::size_t bytes) {
        constexpr std::size_t slack = 256;
        entry* best = nullptr;
        for (entry& each : blocks_) {
            const std::size_t size = each.block.bytes;
            if (each.is_idle && bytes <= size && size / 2 <= bytes + slack &&
                (best == nullptr || size < best->block.bytes))
                best = &each;
        }
        if (best == nullptr) {
            if (blocks_.size() == blocks_.capacity()) blocks_.reserve(2 * blocks_.size() + 1);
            best = &blocks_.emplace_back(entry{source_.take(bytes), false});
        }
        best->is_idle = false;
        return best->block;
    }

    /// False if the block is not from here.
    bool took_back(const pool_block& freed) noexcept {
        for (entry& each : blocks_) {
            if (each.block.handle == freed.handle) return each.is_idle = true;
        }
        return false;
    }

    /// 0 if its block is not from here.
    [[nodiscard]] std::size_t bytes_of(const buffer& storage) const {
        const auto found = std::find_if(blocks_.begin(), blocks_.end(), [&](const entry& each) {
            return storage.is_pooled() && each.block.handle == storage.handle();
        });
        return found == blocks_.end() ? 0 : found->block.bytes;
    }

private:
    struct entry {
        pool_block block;
        bool is_idle;  ///< one that is still in use at the end goes to the pool with its buffer
    };

    pool& source_;
    std::vector<entry> blocks_;
};

}  // namespace weft::detail
