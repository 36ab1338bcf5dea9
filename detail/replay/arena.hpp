#pragma once

#include <weft/detail/runtime/memory/buffer.hpp>
#include <weft/detail/runtime/memory/pool.hpp>

#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>

namespace weft::detail {

/// The blocks that a recording's own arrays, temporaries and scratch lie in. Its work runs in order, so a
/// block that is freed can serve the work after it, but nothing outside the recording.
class arena {
public:
    explicit arena(pool& source) : source_(source) {}
    arena(const arena&) = delete;
    arena& operator=(const arena&) = delete;

    /// A block that is still lent goes to the pool with its buffer.
    ~arena() {
        for (const pool_block& each : idle_) source_.give_back(each);
    }

    [[nodiscard]] pool& source() const { return source_; }

    /// The smallest idle block that is large enough, unless most of it would be wasted.
    pool_block take(std::size_t bytes) {
        constexpr std::size_t slack = 256;
        const auto best = idle_.lower_bound({nullptr, bytes});
        if (best != idle_.end() && best->bytes / 2 <= bytes + slack)
            return *lent_.insert(idle_.extract(best)).position;

        // Its place in the set comes first, so that a failure loses no block.
        auto place = lent_.extract(lent_.emplace().first);
        place.value() = source_.take(bytes);
        return *lent_.insert(std::move(place)).position;
    }

    /// False if the block is not from here.
    bool took_back(const pool_block& freed) noexcept { return idle_.insert(lent_.extract(freed)).inserted; }

    [[nodiscard]] bool has_lent(const pool_block& block) const { return lent_.contains(block); }

private:
    struct by_size {
        bool operator()(const pool_block& a, const pool_block& b) const {
            return std::pair(a.bytes, reinterpret_cast<std::uintptr_t>(a.handle)) <
                   std::pair(b.bytes, reinterpret_cast<std::uintptr_t>(b.handle));
        }
    };

    pool& source_;
    std::set<pool_block, by_size> idle_;
    std::set<pool_block, by_size> lent_;
};

}  // namespace weft::detail
