#pragma once

#include <weft/detail/mpi/communicator.hpp>
#include <weft/detail/schedule/evaluate.hpp>
#include <weft/detail/sparse/arrays.hpp>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string_view>

// A process's own back end, as messages need it.

namespace weft::detail::mpi {

/// Memory for messages. Kernels read and write `storage`, and MPI is given `for_mpi`.
struct message_memory {
    buffer storage;
    std::shared_ptr<std::byte> staging{};  ///< a pinned copy on the host, where MPI cannot reach the storage

    [[nodiscard]] std::byte* for_mpi() const {
        return staging ? staging.get() : static_cast<std::byte*>(storage.handle());
    }
};

/// The answer needs MPI to be running.
inline bool mpi_takes_cuda_memory() {
    const char* const told = std::getenv("WEFT_CUDA_AWARE_MPI");
    if (const std::string_view value = told != nullptr ? told : ""; !value.empty()) {
        if (value == "0" || value == "1") return value == "1";
        throw backend_error(text("WEFT_CUDA_AWARE_MPI is '", value, "'. Set it to 0 or 1, or unset it"));
    }
#if defined(OMPI_HAVE_MPI_EXT_CUDA)
    return MPIX_Query_cuda_support() == 1;
#elif defined(MPIX_GPU_SUPPORT_CUDA)
    int is_supported = 0;
    return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_supported) == MPI_SUCCESS && is_supported != 0;
#else
    return false;
#endif
}

/// Null if MPI takes B's own memory. Pinning is slow, so the blocks are pooled.
template <class B>
std::shared_ptr<std::byte> staging_on([[maybe_unused]] std::size_t bytes) {
    if constexpr (std::same_as<B, backend::cpu>) {
        return nullptr;
    } else {
        if (std::same_as<B, backend::cuda> && mpi_takes_cuda_memory()) return nullptr;
        const auto pinned =
            std::make_shared<buffer>(engine<B>::pinned_memory(), larger<std::size_t>(bytes, 1));
        return {pinned, static_cast<std::byte*>(engine<B>::pinned_address(*pinned))};
    }
}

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
    // Never destroyed: static objects may do distributed work.
    static device& own = *[] {
        communicator::shared();  // first, since the back end chooses its device by the rank on the node
        return new device{
            .name = B::name,
            .allocate = [](int64_t bytes) { return allocate<B, std::byte>(larger<int64_t>(bytes, 16)); },
            .staging_for = staging_on<B>,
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
