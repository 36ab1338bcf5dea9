#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/error.hpp>
#include <weft/detail/runtime/memory/blocks.hpp>
#include <weft/detail/runtime/memory/recorder.hpp>

#include <pthread.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

namespace weft::detail {

/// Where a pool gets its blocks. A handle is an address or a cl_mem.
struct memory_source {
    std::string_view name;
    void* (*acquire)(std::size_t bytes);  ///< null when there is no room
    void (*release)(void* handle, std::size_t bytes);
    bool reusable = true;  ///< if not, blocks have their exact size and are released at once
    std::size_t (*largest_block)() = nullptr;
    void (*await_releases)() = nullptr;  ///< if queued work keeps a released block until it is done
    bool survives_fork = false;          ///< whether a forked child can use the blocks
};

/// Keeps freed blocks for reuse, up to as many bytes as were ever in use at once.
///
/// A block may be handed out again while a queued kernel still uses it. That is safe because each back end
/// has one in-order queue.
class pool {
public:
    using block = pool_block;

    [[gnu::noinline]] explicit pool(memory_source source) : source_(source) {
        const std::scoped_lock lock(list_mutex_);
        next_ = std::exchange(first_, this);
    }

    pool(const pool&) = delete;
    pool& operator=(const pool&) = delete;

    ~pool() {
        close();
        const std::scoped_lock lock(list_mutex_);
        pool** link = &first_;
        while (*link != this) link = &(*link)->next_;
        *link = next_;
    }

    /// Every pool releases its idle blocks, since back ends may draw on the same memory: a CPU's OpenCL
    /// device on the host's, and a GPU's on that of `cuda`. The caller must not be within a pool's `take`.
    [[gnu::noinline]] static void release_all_idle() {
        const std::scoped_lock list_lock(list_mutex_);
        for (pool* each = first_; each != nullptr; each = each->next_) {
            std::unique_lock lock(each->mutex_);
            if (each->closed_) continue;
            each->trim_to(0);
            lock.unlock();
            if (each->source_.await_releases != nullptr) each->source_.await_releases();
        }
    }

    [[gnu::noinline]] block take(std::size_t wanted) {
        const std::size_t bytes = bytes_for(wanted);
        std::unique_lock lock(mutex_);
        if (closed_)
            throw backend_error(text(source_.name, ": cannot allocate after the back end has shut down"));

        void* handle = reuse(bytes);
        if (handle == nullptr) handle = source_.acquire(bytes);
        if (handle == nullptr) {
            lock.unlock();
            release_all_idle();
            lock.lock();
            handle = source_.acquire(bytes);
        }
        if (handle == nullptr) {
            throw memory_error(
                text(source_.name, ": cannot allocate ", wanted, " bytes, with ", used_bytes_, " in use"));
        }
        used_bytes_ += bytes;
        peak_bytes_ = std::max(peak_bytes_, used_bytes_);
        watched_peak_ = std::max(watched_peak_, used_bytes_);
        return {handle, bytes, era_};
    }

    [[gnu::noinline]] void give_back(block freed) noexcept {
        const std::scoped_lock lock(mutex_);
        // The source is gone, and the process takes the block with it.
        if (closed_) return;
        used_bytes_ -= freed.bytes;
        if (!source_.reusable || freed.era != era_) return source_.release(freed.handle, freed.bytes);
        trim_to(std::max(peak_bytes_, always_kept) - freed.bytes);
        if (idle_count_ == idle_.size()) release_oldest();
        idle_[idle_count_++] = freed;
        idle_bytes_ += freed.bytes;
    }

    /// The most bytes that were in use at once while `work` ran, beyond those in use before.
    template <class Work>
    std::size_t peak_during(const Work& work) {
        std::unique_lock lock(mutex_);
        const std::size_t before = watched_peak_ = used_bytes_;
        lock.unlock();
        work();
        lock.lock();
        return watched_peak_ - before;
    }

    /// For when the source starts to give other memory: no earlier block is handed out again.
    void start_new_era() {
        const std::scoped_lock lock(mutex_);
        trim_to(0);
        peak_bytes_ = used_bytes_;
        ++era_;
    }

    [[nodiscard]] bool is_of_this_era(const block& taken) const { return taken.era == era_; }

    /// Releases what is idle and stops using the source. Blocks in use may still be given back.
    void close() noexcept {
        const std::scoped_lock lock(mutex_);
        trim_to(0);
        closed_ = true;
    }

private:
    static constexpr std::size_t smallest_block = 256;
    static constexpr std::size_t always_kept = std::size_t{64} << 20;
    static constexpr std::size_t most_idle_blocks = 256;

    /// Eight sizes to each doubling: nearby sizes share blocks, and at most an eighth is wasted.
    static std::size_t size_class(std::size_t bytes) {
        const std::size_t step = std::max(smallest_block, std::bit_floor(bytes) / 8);
        return std::max(smallest_block, (bytes + step - 1) / step * step);
    }

    [[nodiscard]] std::size_t bytes_for(std::size_t wanted) const {
        const std::size_t bytes = source_.reusable ? size_class(wanted) : wanted;
        const std::size_t largest = source_.largest_block == nullptr ? bytes : source_.largest_block();
        if (wanted <= largest) return std::min(bytes, largest);
        throw memory_error(text(source_.name, ": cannot allocate ", wanted,
                                " bytes, since the device's largest buffer has ", largest));
    }

    /// Takes the most recently freed block of this size, which is the likeliest to be in cache.
    void* reuse(std::size_t bytes) {
        for (std::size_t i = idle_count_; i-- > 0;) {
            if (idle_[i].bytes == bytes) return remove_idle(i).handle;
        }
        return nullptr;
    }

    block remove_idle(std::size_t position) {
        const block removed = idle_[position];
        --idle_count_;
        for (std::size_t i = position; i < idle_count_; ++i) idle_[i] = idle_[i + 1];
        idle_bytes_ -= removed.bytes;
        return removed;
    }

    void release_oldest() {
        const block oldest = remove_idle(0);
        source_.release(oldest.handle, oldest.bytes);
    }

    [[gnu::noinline]] void trim_to(std::size_t bytes) {
        while (idle_bytes_ > bytes) release_oldest();
    }

    /// No other thread may be halfway through a pool that the child will use.
    static void before_fork() {
        list_mutex_.lock();
        for (pool* each = first_; each != nullptr; each = each->next_) {
            if (each->source_.survives_fork) each->mutex_.lock();
        }
    }

    static void after_fork() {
        for (pool* each = first_; each != nullptr; each = each->next_) {
            if (each->source_.survives_fork) each->mutex_.unlock();
        }
        list_mutex_.unlock();
    }

    /// A device's blocks are the parent's, and so is any thread that held their pool.
    static void after_fork_in_child() {
        for (pool* each = first_; each != nullptr; each = each->next_) {
            if (each->source_.survives_fork) continue;
            std::construct_at(&each->mutex_);
            each->idle_count_ = each->idle_bytes_ = 0;
            each->closed_ = true;
        }
        after_fork();
    }

    static inline const int fork_handlers_ = pthread_atfork(before_fork, after_fork, after_fork_in_child);

    // All pools, linked through `next_`.
    static inline constinit std::mutex list_mutex_;
    static inline constinit pool* first_ = nullptr;
    pool* next_ = nullptr;

    memory_source source_;
    std::mutex mutex_;
    std::array<block, most_idle_blocks> idle_;  // oldest first; fixed, so that giving back cannot throw
    std::size_t idle_count_ = 0;
    std::size_t idle_bytes_ = 0;
    std::size_t used_bytes_ = 0;
    std::size_t peak_bytes_ = 0;
    std::size_t watched_peak_ = 0;
    std::size_t era_ = 0;
    bool closed_ = false;
};

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE pool_block take_block(pool& from, std::size_t bytes) {
    return active_recorder != nullptr ? active_recorder->take(from, bytes) : from.take(bytes);
}
WEFT_OUT_OF_LINE void give_back_block(pool& to, const pool_block& freed) noexcept {
    if (active_recorder == nullptr || !active_recorder->took_back(freed)) to.give_back(freed);
}
WEFT_OUT_OF_LINE bool is_of_this_era(const pool& from, const pool_block& taken) {
    return from.is_of_this_era(taken);
}
WEFT_OUT_OF_LINE void release_idle_blocks() { pool::release_all_idle(); }

#endif

}  // namespace weft::detail
