#include <weft/detail/runtime/memory/buffer.hpp>
#include <weft/detail/runtime/memory/pool.hpp>

#include <cstddef>
#include <new>

#include "support/catch.hpp"

using weft::detail::buffer;

namespace {

constexpr std::size_t megabyte = std::size_t{1} << 20;

/// A device of 1,000 MB that only keeps the books.
struct small_device {
    static inline std::size_t held = 0;
    static inline int acquisitions = 0;

    static void* acquire(std::size_t bytes) {
        if (held + bytes > 1000 * megabyte) return nullptr;
        held += bytes;
        ++acquisitions;
        return new char;
    }

    static void release(void* handle, std::size_t bytes) {
        held -= bytes;
        delete static_cast<char*>(handle);
    }

    weft::detail::pool blocks{{"small", acquire, release}};
};

}  // namespace

TEST_CASE_METHOD(small_device, "a freed block serves the next request of about its size") {
    const void* first = buffer(blocks, 100'000).handle();
    const int before = acquisitions;
    const buffer second(blocks, 100'001);
    CHECK(second.handle() == first);
    CHECK(acquisitions == before);
    CHECK(buffer(blocks, 100'000).handle() != first);
}

TEST_CASE_METHOD(small_device, "idle blocks are given back before an allocation fails") {
    {
        const buffer idle(blocks, 600 * megabyte);
    }
    const buffer larger(blocks, 768 * megabyte);
    CHECK(held == 768 * megabyte);
    CHECK_REFUSED(weft::memory_error, "small: cannot allocate 536870912 bytes",
                  buffer(blocks, 512 * megabyte));
    CHECK(buffer(blocks, megabyte).handle() != nullptr);
}

TEST_CASE_METHOD(small_device, "changing sizes do not pile up") {
    for (std::size_t size = 1; size <= 128; ++size) {
        {
            const buffer passing(blocks, size * megabyte);
        }
        CHECK(held <= 128 * megabyte);
    }
}

TEST_CASE_METHOD(small_device, "a closed pool holds nothing, and refuses to allocate") {
    {
        const buffer idle(blocks, megabyte);
    }
    blocks.close();
    CHECK(held == 0);
    CHECK_THROWS_AS(buffer(blocks, 1), weft::backend_error);
}

TEST_CASE_METHOD(small_device, "a pool's idle blocks give way to another pool on the same memory") {
    weft::detail::pool other({"other", acquire, release});
    {
        const buffer idle(other, 600 * megabyte);
    }
    const buffer larger(blocks, 768 * megabyte);
    CHECK(held == 768 * megabyte);
}
