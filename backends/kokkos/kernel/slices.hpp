#pragma once

#include <weft/detail/sparse/row_slices.hpp>

namespace weft::detail::kokkos {

/// A frozen matrix's `row_slices`, lowered.
template <class Stored>
struct slice_arrays {
    const std::int32_t* starts;
    const slice_slot* slots;
    const void* codes;
    const Stored* values;
    const std::uint8_t* order;
    slice_kind kind;
    int run;

    static slice_arrays of(const row_slices& layout) {
        return {static_cast<const std::int32_t*>(layout.starts->handle()),
                static_cast<const slice_slot*>(layout.slots->handle()),
                layout.codes->handle(),
                static_cast<const Stored*>(layout.values->handle()),
                static_cast<const std::uint8_t*>(layout.order->handle()),
                layout.kind,
                static_cast<int>(layout.run)};
    }
};

}  // namespace weft::detail::kokkos
