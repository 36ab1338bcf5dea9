#pragma once

#include <weft/backends/kokkos/runtime.hpp>

#if defined(KOKKOS_ENABLE_CUDA)

#include <weft/backends/gpu/launch.hpp>
#include <weft/backends/kokkos/cuda/device.hpp>
#include <weft/backends/kokkos/cuda/launcher.hpp>
#include <weft/backends/kokkos/cuda/routines.hpp>
#include <weft/backends/kokkos/cuda/vendor/cub_order.hpp>
#include <weft/backends/kokkos/cuda/vendor/cublaslt.hpp>
#include <weft/detail/runtime/fault_journal.hpp>
#include <weft/detail/runtime/memory/engine.hpp>
#include <weft/detail/runtime/memory/pool.hpp>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <exception>

namespace weft::detail {

template <class Statement>
using cuda_launcher = kokkos::skeleton_launcher<kokkos::cuda_device, Statement>;

template <>
struct engine<backend::cuda> : team_sequence<backend::cuda, cuda_launcher>,
                               kokkos::team_routines<kokkos::cuda_device>,
                               kokkos::cub_ordering,
                               kokkos::cublaslt_products {
    static constexpr bool synchronous = false;

    static kernel_placement placement(const kernel& work) {
        return placement_of_product(work, [](const kernel& product) {
            return gpu_strategy(product, false, kokkos::cuda_device::cache_bytes(),
                                kokkos::cuda_device::room_of_residents());
        });
    }

    static slab_limits limits_of_slabs() {
        slab_limits limits = team_sequence::limits_of_slabs();
        limits.epilogue_library = epilogue_library;
        return limits;
    }

    /// CUDA loads a kernel when it first runs, which takes memory.
    template <class Statement>
    static bool is_sure_to_run(const bound_kernel<Statement>& /*work*/) {
        static std::atomic<bool> had_room{false};
        if (!had_room) {
            const kokkos::cuda_turn turn;  // the answer is for the thread's current device
            had_room = !kokkos::is_nearly_full();
        }
        return had_room;
    }

    static pool& memory() {
        kokkos::require_own_gpu();
        // Never destroyed: static arrays may outlive any other static object.
        static pool& blocks = *[] {
            // compute-sanitizer cannot see past the end of an array into a padded block.
            const bool reusable = std::getenv("WEFT_EXACT_BLOCKS") == nullptr;
            auto* created =
                new pool({"cuda", acquire<Kokkos::CudaSpace>, release<Kokkos::CudaSpace>, reusable});
            Kokkos::push_finalize_hook([created] {
                fault_journal<backend::cuda>::shared().leave_device();
                created->close();
            });
            return created;
        }();
        return blocks;
    }

    static pool& pinned_memory() {
        kokkos::require_own_gpu();
        static pool& blocks = *[] {
            using space = Kokkos::CudaHostPinnedSpace;
            auto* created = new pool({"cuda's pinned memory", acquire<space>, release<space>});
            Kokkos::push_finalize_hook([created] { created->close(); });
            return created;
        }();
        return blocks;
    }

    static void* pinned_address(const buffer& pinned) { return pinned.handle(); }

    static void clear(const buffer& storage, std::size_t bytes) {
        if (active_recorder != nullptr) return active_recorder->clear(storage, bytes);
        const kokkos::cuda_turn turn;
        kokkos::with_room(
            [&] { kokkos::check_cuda(cudaMemsetAsync(storage.handle(), 0, bytes, turn.stream())); });
    }

    static void upload(const buffer& to, const void* from, std::size_t bytes, std::size_t first_byte = 0) {
        if (active_recorder != nullptr) return active_recorder->upload(to, from, bytes, first_byte);
        copy(static_cast<std::byte*>(to.handle()) + first_byte, from, bytes);
    }

    static void download(void* to, const buffer& from, std::size_t first_byte, std::size_t bytes) {
        require_no_recording(unrecordable::size_from_data);
        copy(to, static_cast<const std::byte*>(from.handle()) + first_byte, bytes);
    }

    static int64_t capacity() {
        return static_cast<int64_t>(kokkos::cuda_device::properties().totalGlobalMem);
    }

    static void wait() { kokkos::check_cuda(cudaStreamSynchronize(stream_to_wait_for())); }

    static void require_usable(const void* borrowed, std::size_t element_bytes) {
        const kokkos::cuda_turn turn;  // the answer is for the thread's current device
        cudaPointerAttributes attributes{};
        kokkos::check_cuda(cudaPointerGetAttributes(&attributes, borrowed));
        if (attributes.devicePointer != borrowed)
            throw backend_error(
                "wrap: the GPU cannot reach this memory. Wrap it for backend::cpu, and copy it with "
                "to<backend::cuda>");
        if (reinterpret_cast<std::uintptr_t>(borrowed) % element_bytes != 0)
            throw backend_error(
                text("wrap: the GPU needs these elements aligned to ", element_bytes, " bytes"));
    }

private:
    /// The turn ends here, so that other threads can queue work during the wait.
    static cudaStream_t stream_to_wait_for() {
        require_no_recording(unrecordable::wait);
        return kokkos::cuda_turn().stream();
    }

    static void copy(void* to, const void* from, std::size_t bytes) {
        const cudaStream_t stream = stream_to_wait_for();
        kokkos::with_room(
            [&] { kokkos::check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream)); });
        kokkos::check_cuda(cudaStreamSynchronize(stream));
    }

    template <class Space>
    static void* acquire(std::size_t bytes) {
        kokkos::throw_earlier_error();
        try {
            return Space().allocate("weft", bytes);
        } catch (const std::exception&) {
            // Kokkos takes every failure for a lack of room, that of an earlier kernel too.
            kokkos::check_cuda(cudaDeviceSynchronize());
            return nullptr;
        }
    }

    template <class Space>
    static void release(void* block, std::size_t bytes) {
        Space().deallocate("weft", block, bytes);
    }
};

}  // namespace weft::detail

#endif
