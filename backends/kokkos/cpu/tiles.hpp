#pragma once

#include <weft/backends/kokkos/cpu/elements.hpp>
#include <weft/detail/runtime/kernel_part.hpp>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/transpose.hpp>
#include <weft/detail/runtime/loop_order.hpp>

#include <algorithm>
#include <memory>
#endif

// Elementwise work with transposed operands. Each tile of those is copied into a block that stays in the
// cache, and the kernel's own loops then run over the tile with every operand contiguous.

namespace weft::detail::kokkos {

/// For a kernel of rank 2 or more. It puts the loops in order, and takes tiles where they pay.
void launch_in_best_order(kernel& work, const elementwise_code& code);

#if WEFT_DEFINITIONS

/// One tile of a kernel, in memory that the caller provides.
class tile_kernel : public kernel_part {
public:
    static std::size_t bytes_for(const kernel& whole) {
        return kernel_part::bytes_for(whole) + whole.operands.size() * sizeof(buffer);
    }

    tile_kernel(const kernel& whole, void* room)
        : kernel_part(whole, room), copies_(static_cast<buffer*>(rest_of_room())) {}

    tile_kernel(const tile_kernel&) = delete;
    tile_kernel& operator=(const tile_kernel&) = delete;
    ~tile_kernel() { std::destroy_n(copies_, copy_count_); }

    void copy_transposed_operands() {
        for (operand& each : operands) {
            if (each.type->axes == all_axes(rank()) && crosses_lines(each) && each.stride(1) == 1 &&
                !is_written(each))
                copy(each);
        }
    }

private:
    /// A target, or what a later statement may reread from one.
    [[nodiscard]] bool is_written(const operand& load) const {
        return std::any_of(operands.begin(), operands.end(), [&](const operand& each) {
            return each.is(role::target) && each.stride(0) == load.stride(0) &&
                   load.storage->distance_to(*each.storage);
        });
    }

    void copy(operand& load) {
        const int64_t size = load.element_bytes();
        // An odd number of cache lines, so that a column's elements fall into different sets of the cache.
        const int64_t pitch = divide_up(extent(0) * size, 128) * 128 + 64;
        try {
            std::construct_at(copies_ + copy_count_, host_memory::memory(),
                              static_cast<std::size_t>(extent(1) * pitch));
        } catch (const std::exception&) {
            return;  // other tiles are written already, and the copy is only for speed
        }
        const buffer& storage = copies_[copy_count_++];
        const auto transpose = size == 1   ? transpose_into<1>
                               : size == 2 ? transpose_into<2>
                               : size == 4 ? transpose_into<4>
                               : size == 8 ? transpose_into<8>
                                           : transpose_into<16>;
        transpose(static_cast<std::byte*>(storage.handle()), pitch,
                  static_cast<const std::byte*>(load.storage->handle()) + load.offset * size,
                  load.stride(0) * size, extent(0), extent(1));
        load.storage = &storage;
        load.offset = 0;
        load.dimensions[0].stride = 1;
        load.dimensions[1].stride = pitch / size;
    }

    buffer* copies_;
    std::size_t copy_count_ = 0;
};

/// With `crossed_loops`, each tile is crossed instead.
inline void launch_tiles(const kernel& work, const elementwise_code& code,
                         elementwise_code::loops crossed_loops = nullptr) {
    constexpr int64_t width = 512;
    const auto height =
        static_cast<int64_t>((crossed_loops != nullptr ? 4096 : 1024) / work.type->widest_element);
    const int64_t across = divide_up(work.extent(0), width);
    const int64_t down = divide_up(work.extent(1), height);
    const int64_t planes = work.positions() / work.extent(0) / work.extent(1);
    index_fault* faults = fault_log<backend::cpu>::record_for(work);

    run_kernel_blocks("weft::tiles", planes * down * across, work, code.results,
                      [&](int64_t number, void* room) {
                          // On the stack, since no allocation may fail once other tiles are written.
                          tile_kernel tile(work, __builtin_alloca(tile_kernel::bytes_for(work)));
                          for (std::size_t axis = 0; axis != work.rank(); ++axis) {
                              const int64_t side = axis == 0 ? width : axis == 1 ? height : 1;
                              const int64_t count = divide_up(work.extent(axis), side);
                              const int64_t first = number % count * side;
                              tile.narrow(axis, first, smaller(side, work.extent(axis) - first));
                              number /= count;
                          }
                          crossed_loops != nullptr ? cross(tile) : tile.copy_transposed_operands();
                          (crossed_loops != nullptr ? crossed_loops : code.run)(
                              tile, {0, tile.positions(), has_contiguous_lines(tile), false, faults}, room);
                      });
}

WEFT_OUT_OF_LINE void launch_in_best_order(kernel& work, const elementwise_code& code) {
    const bool streams = is_worth_streaming(work);
    order_loops(work);
    const auto crossed_loops = work.positions() > 0 && has_short_lines(work) ? code.across(work) : nullptr;
    if (crossed_loops != nullptr) return launch_tiles(work, code, crossed_loops);
    const bool takes_tiles = !work.type->folds && work.positions() > 0 &&
                             work.extent(0) * work.extent(1) >= caches().least_tiled_plane &&
                             wants_tiles(work);
    takes_tiles ? launch_tiles(work, code) : launch_elements(work, code, streams);
}

#endif

}  // namespace weft::detail::kokkos
