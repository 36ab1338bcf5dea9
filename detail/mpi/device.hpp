#pragma once

#include <weft/detail/mpi/communicator.hpp>
#include <weft/detail/schedule/evaluate.hpp>
#include <weft/detail/sparse/arrays.hpp>

#include <cstddef>
#include <memory>
#include <string_view>

// A process's own back end, as messages need it.

namespace weft::detail::mpi {

/// Memory for messages. Kernels read and write `storage`, and MPI is given `for_mpi`.
struct message_memory {
    buffer storage;
    std::shared_ptr<std::byte> staging{};  ///< a copy on the host, where MPI cannot reach the storage

    [[nodiscard]] std::byte* for_mpi() const {
        return staging ? staging.get() : static_cast<std::byte*>(storage.handle());
    }
};

/// What differs between back ends.
template <class B>
struct link_to {
    /// Before this process's first distributed work on B.
    static void choose_device(int /*rank_on_node*/) {}

    /// Null if MPI takes B's own memory.
    static std::shared_ptr<std::byte> staging_for(std::size_t bytes) {
        if (std::same_as<B, backend::cpu>) return nullptr;
        return with_host_room<std::byte>(bytes, [&] {
            return std::shared_ptr<std::byte>(new std::byte[bytes], std::default_delete<std::byte[]>());
        });
    }
};

/// The calls of an engine, for the code that no back end changes.
struct device {
    std::string_view name;
    buffer (*allocate)(int64_t bytes);
    std::shared_ptr<std::byte> (*staging_for)(std::size_t bytes);
    void (*upload)(const buffer& to, const void* from, int64_t first_byte, int64_t bytes);
    void (*download)(void* to, const buffer& from, int64_t first_byte, int64_t bytes);
    void (*wait)();  ///< it throws any bad index that a kernel has met

    /// Small messages take their room here, so that no process can fail to have it.
    message_memory arena{};
    int64_t arena_used = 0;

    static constexpr int64_t arena_bytes = int64_t{8} << 20;

    [[nodiscard]] message_memory new_memory(int64_t bytes) const {
        return {allocate(bytes), staging_for(static_cast<std::size_t>(bytes))};
    }
};

template <class B>
device& device_of() {
    static device own = [] {
        link_to<B>::choose_device(communicator::shared().rank_on_node());
        engine<B>::memory();  // so that the back end outlives the arena
        return device{
            .name = B::name,
            .allocate = [](int64_t bytes) { return allocate<B, std::byte>(larger<int64_t>(bytes, 16)); },
            .staging_for = link_to<B>::staging_for,
            .upload =
                [](const buffer& to, const void* from, int64_t first_byte, int64_t bytes) {
                    if (bytes > 0)
                        engine<B>::upload(to, from, byte_count(bytes, 1), byte_count(first_byte, 1));
                },
            .download =
                [](void* to, const buffer& from, int64_t first_byte, int64_t bytes) {
                    if (bytes > 0)
                        engine<B>::download(to, from, byte_count(first_byte, 1), byte_count(bytes, 1));
                    require_unspoiled_storage<B>(from);
                },
            .wait = wait_and_check<B>};
    }();
    return own;
}

}  // namespace weft::detail::mpi
