#pragma once

#include <weft/detail/core/backend.hpp>
#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/portability.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>
#include <weft/detail/runtime/memory/host_room.hpp>

#include <concepts>

namespace weft::detail {

/// A back end specializes this with
///
///     static constexpr bool synchronous;   whether launch() returns with the work done
///     static pool& memory();
///     static void clear(const buffer&, std::size_t bytes);
///     static void upload(const buffer& to, const void* from, std::size_t bytes, std::size_t first_byte = 0);
///     static void download(void* to, const buffer& from, std::size_t first_byte, std::size_t bytes);
///     static void wait();
///     static void launch(bound_kernel<Statement>&);
///     static void launch_together(bound_kernel<Statements>&...);   see detail/runtime/sibling_walks.hpp
///     static void launch_gemm(bound_kernel<Statement>&);
///     static slab_limits limits_of_slabs();
///     static bool ran_in_slabs<Statements...>(const slab_plan&);   it may decline
///     static slicing_rules rules_for_slices(const pattern_facts&);   see detail/sparse/row_slices.hpp
///     static int64_t capacity();           the bytes of its memory
///     static void run<Routine>(int64_t items, const Arguments&...);
///     static constexpr int64_t grain<Routine>;   the items in a share
///
/// and with `template <blas_element T> static bool gemm(const gemm_call&)` if it has a tuned library, which
/// may decline, and `static void require_usable(const void*, std::size_t element_bytes)` if `wrap` takes its
/// addresses.
///
/// For MPI's messages, a device has `static pool& pinned_memory()` on the host, and
/// `static void* pinned_address(const buffer&)`.
///
/// `static kernel_placement placement(const kernel&)`, and optionally one that gives a string for a
/// `matrix_step`, add a line to `explain`.
///
/// It may replace the routines for sorting and for sparse products: see the `requires` tests in
/// detail/sparse and detail/order.
///
/// While a thread records, none of its work may run: see recorder.hpp.
///
/// All of them act in order. Uploads and downloads are complete on return, and `bytes` is never 0.
template <class B>
struct engine {
    static_assert(!std::same_as<B, backend::opencl>, "Include <weft/opencl.hpp> to use backend::opencl.");
    static_assert(!std::same_as<B, backend::cuda>, "Build against a Kokkos with CUDA to use backend::cuda.");
};

/// Uninitialized room for `count` values of T.
template <class B, class T>
buffer allocate(int64_t count) {
    if (count == 0) return {};
    return {engine<B>::memory(), byte_count(count, sizeof(T))};
}

shared_buffer shared_block(pool& memory, std::size_t bytes);

template <class B>
[[gnu::noinline]] shared_buffer shared_elements(int64_t count, std::size_t element_bytes) {
    return count == 0 ? no_storage() : shared_block(engine<B>::memory(), byte_count(count, element_bytes));
}

template <class B, class T>
shared_buffer shared_storage(int64_t count) {
    return shared_elements<B>(count, sizeof(T));
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE shared_buffer shared_block(pool& memory, std::size_t bytes) {
    buffer storage(memory, bytes);
    // It is moved only once `new` has succeeded.
    auto* const held =
        with_host_room<buffer>(1, [&] { return new counted_value<buffer>(std::move(storage)); });
    shared_buffer shared = held->value.share_as_part_of(*held);
    if (active_recorder != nullptr) active_recorder->add_new_array(*shared);
    return shared;
}

#endif

}  // namespace weft::detail
