#pragma once

#include <weft/backends/kokkos/cpu/elements.hpp>
#include <weft/backends/kokkos/cpu/transpose.hpp>
#include <weft/detail/schedule/layout.hpp>

#include <array>
#include <forward_list>
#include <span>

// Elementwise work with transposed operands. Each tile of those is copied into a block that stays in the
// cache, and the kernel's own loops then run over the tile with every operand contiguous.

namespace weft::detail::kokkos {

/// What a tile must not copy: a target, or what a later statement may reread from one.
struct written_lines {
    const buffer* storage = nullptr;
    int64_t stride = 0;
};

/// Points each access at one tile, or at a copy of it.
template <std::size_t Rank>
struct move_to_tile {
    per_axis<Rank> origin;
    int64_t lines;
    int64_t length;
    std::span<const written_lines> written;
    std::forward_list<buffer>& copies;

    template <class Access>
    void operator()(Access& each) const {
        auto& address = each.op.address;
        for (std::size_t axis = 0; axis != Rank; ++axis)
            address.offset += origin[axis] * address.stride(axis);
        if constexpr (node_of<Access, node_kind::load> && Access::arity == 0 &&
                      strided_axes<typename Access::op_type> == all_axes(Rank)) {
            if (crosses_lines(each) && address.strides[1] == 1 &&
                !is_written(*each.op.storage, address.strides[0]))
                copy(each);
        }
    }

    [[nodiscard]] bool is_written(const buffer& storage, int64_t stride) const {
        return std::any_of(written.begin(), written.end(), [&](const written_lines& target) {
            return target.stride == stride && storage.distance_to(*target.storage);
        });
    }

    template <class Load>
    void copy(Load& source) const {
        constexpr int64_t size = element_bytes<Load>;
        // An odd number of cache lines, so that a column's elements fall into different sets of the cache.
        const int64_t pitch = divide_up(length * size, 128) * 128 + 64;
        try {
            copies.emplace_front(allocate<backend::cpu, std::byte>(lines * pitch));
        } catch (const std::exception&) {
            return;  // other tiles are written already, and the copy is only for speed
        }
        const buffer& storage = copies.front();
        transpose_into<size>(static_cast<std::byte*>(storage.handle()), pitch,
                             reinterpret_cast<const std::byte*>(first_element(source)),
                             source.op.address.strides[0] * size, length, lines);
        source.op = {&storage, {0, {1, pitch / size}, {}}};
    }
};

/// A small plane stays in the cache anyway, and a fold must keep its order.
template <class Kernel>
bool suits_cpu_tiles(const Kernel& work) {
    constexpr int64_t least_plane = 4096;
    return !folds<Kernel> && extent_of(work.shape, 0) * extent_of(work.shape, 1) >= least_plane &&
           wants_tiles(work);
}

template <int N, class Kernel>
void run_in_tiles(const Kernel& work) {
    constexpr std::size_t rank = Kernel::rank;
    constexpr int64_t width = 512;
    constexpr int64_t height = 1024 / widest_element<Kernel>;
    const per_axis<rank> extents = extents_of(work);
    const int64_t across = divide_up(extents[0], width);
    const int64_t down = divide_up(extents[1], height);
    const int64_t planes = element_count(work.shape) / extents[0] / extents[1];

    std::array<written_lines, kernel_total<count_of_kind<node_kind::write>, Kernel>> written{};
    std::size_t targets = 0;
    visit<node_kind::write>(work, [&](const auto& store) {
        written[targets++] = {target_of(store).op.storage, target_of(store).op.address.stride(0)};
    });

    void* faults = fault_log<backend::cpu>::record_for(work);
    run_with_totals("weft::tiles", planes * down * across, has_scatter<Kernel>, output_of(work, faults),
                    [&](int64_t tile) {
                        per_axis<rank> origin = start_of_line(tile / (across * down) * extents[1], extents);
                        origin[0] = tile % across * width;
                        origin[1] = tile / across % down * height;
                        const int64_t length = smaller(width, extents[0] - origin[0]);
                        const int64_t lines = smaller(height, extents[1] - origin[1]);

                        Kernel part = work;
                        part.shape.fill(1);
                        part.shape[rank - 1] = length;
                        part.shape[rank - 2] = lines;
                        std::forward_list<buffer> copies;
                        visit<node_kind::load, node_kind::position>(
                            part,
                            move_to_tile<rank>{origin, lines, length, {written.data(), targets}, copies});
                        return run_block(
                            cpu_elements<N, takes_triples<Kernel>>{lines * length, has_contiguous_lines(part),
                                                                   false, lines * length},
                            output_of(part, faults), 0);
                    });
}

}  // namespace weft::detail::kokkos
