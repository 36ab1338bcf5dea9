#pragma once

#include <weft/detail/core/portability.hpp>
#include <weft/detail/runtime/memory/index_fault.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::detail::kokkos {

/// A thread's last bad index. It stays in registers until the thread ends: a store to memory in the middle
/// of a loop would keep the compiler from starting the loop's loads together.
class fault_note {
public:
    template <class Index>
    WEFT_KERNEL_FUNCTION int64_t check(Index index, int64_t extent) {
        const auto wide = static_cast<int64_t>(index);
        if (static_cast<std::uint64_t>(wide) < static_cast<std::uint64_t>(extent)) [[likely]] {
            return wide;
        }
        index_ = wide;
        extent_ = extent;
        is_unsigned_ = std::is_unsigned_v<Index> && sizeof(Index) == sizeof(int64_t);
        return 0;
    }

    WEFT_KERNEL_FUNCTION void report(index_fault* record) const {
        if (extent_ == 0) return;
#if defined(__CUDA_ARCH__)
        const bool first = atomicExch(&record->found, 1) == 0;
#else
        const bool first = __atomic_exchange_n(&record->found, 1, __ATOMIC_RELAXED) == 0;
#endif
        if (!first) return;
        record->is_unsigned = is_unsigned_ ? 1 : 0;
        record->index = index_;
        record->extent = extent_;
    }

private:
    int64_t index_ = 0;
    int64_t extent_ = 0;  // 0 for no fault: a gather from an empty axis is refused before it runs
    bool is_unsigned_ = false;
};

}  // namespace weft::detail::kokkos
