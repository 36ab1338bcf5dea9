#pragma once

#include <weft/backends/kokkos/runtime.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>

#include <Kokkos_Core.hpp>

#include <memory>

// Joins Kokkos's reference counts and weft's, in each direction.

namespace weft::detail::kokkos {

/// weft's views may outlive Kokkos, which aborts if memory is freed after its end. That memory is left alone.
template <class View>
std::shared_ptr<const void> share_of(const View& source) {
    return std::shared_ptr<const View>(new View(source), [](const View* kept) {
        if (kept->use_count() != 1 || Kokkos::is_initialized()) delete kept;
    });
}

struct storage_holder {
    shared_buffer storage;

    /// The pool may hand the block out at once, so Kokkos's kernels finish first, as for its own Views.
    void destroy_shared_allocation() {
        if (Kokkos::is_initialized()) Kokkos::fence();
        storage = {};
    }
};

/// The same View, counted as if Kokkos had allocated it. Kokkos has no public way to give a View a deleter.
template <class View>
View managed(const View& unmanaged, const shared_buffer& storage) {
    using record = Kokkos::Impl::SharedAllocationRecord<Kokkos::HostSpace, storage_holder>;
    record* const holder = record::allocate(Kokkos::HostSpace(), "weft", 0);
    holder->m_destroy.storage = storage;
    Kokkos::Impl::SharedAllocationTracker tracker;
    tracker.assign_allocated_record_to_uninitialized(holder);

    if constexpr (requires {
                      typename View::data_handle_type;
                      unmanaged.mapping();
                  }) {
        return View(typename View::data_handle_type(tracker, unmanaged.data()), unmanaged.mapping());
    } else {
        return View(tracker, unmanaged.impl_map());
    }
}

}  // namespace weft::detail::kokkos
