#pragma once

#include <weft/backends/kokkos/cpu/elements.hpp>
#include <weft/backends/kokkos/cpu/transpose.hpp>
#include <weft/detail/schedule/layout.hpp>
#include <weft/detail/schedule/overlap.hpp>

#include <forward_list>

namespace weft::detail::kokkos {

/// Elementwise work with transposed operands. Each tile of those is copied into a block that stays in the cache,
/// and the kernel's own loops then run over the tile with every operand contiguous.
template <int N, class Kernel>
class cpu_tiles {
public:
    explicit cpu_tiles(const Kernel& work)
        : work_(work),
          extents_(extents_of(work)),
          across_(divide_up(extents_[0], width)),
          down_(divide_up(extents_[1], height)) {}

    /// A small plane stays in the cache anyway.
    static bool suits(const Kernel& work) {
        constexpr int64_t least_plane = 4096;
        return extent_of(work.shape, 0) * extent_of(work.shape, 1) >= least_plane && wants_tiles(work);
    }

    void run() const {
        void* faults = fault_log<backend::cpu>::record_for(work_);
        const int64_t planes = element_count(work_.shape) / extents_[0] / extents_[1];
        run_with_totals("weft::tiles", planes * down_ * across_, has_scatter<Kernel>, output_of(work_, faults), [&](int64_t tile) {
            Kernel part = window(tile);
            std::forward_list<buffer> staged;
            stage_crossing_operands(part, staged);
            const int64_t count = element_count(part.shape);
            return run_block(cpu_elements<N>{count, count}, output_of(part, faults), 0);
        });
    }

private:
    static constexpr std::size_t rank = Kernel::rank;
    static constexpr int64_t width = 256;
    static constexpr int64_t height = 1024 / widest_element<Kernel>;

    /// The kernel over one tile alone.
    [[nodiscard]] Kernel window(int64_t tile) const {
        per_axis<rank> origin = start_of_line(tile / (across_ * down_) * extents_[1], extents_);
        origin[0] = tile % across_ * width;
        origin[1] = tile / across_ % down_ * height;

        Kernel part = work_;
        part.shape.fill(1);
        part.shape[rank - 1] = smaller(width, extents_[0] - origin[0]);
        part.shape[rank - 2] = smaller(height, extents_[1] - origin[1]);
        detail::visit(part, [&]<addressed Access>(Access& each) {
            for (std::size_t axis = 0; axis != rank; ++axis)
                each.op.address.offset += origin[axis] * each.op.address.stride(axis);
        });
        return part;
    }

    void stage_crossing_operands(Kernel& part, std::forward_list<buffer>& staged) const {
        detail::visit(part, [&]<node_of<node_kind::load> Load>(Load& source) {
            if constexpr (Load::arity == 0 && strided_axes<typename Load::op_type> == all_axes(rank)) {
                if (!crosses_lines(source) || source.op.address.strides[1] != 1 || is_written(source)) return;
                stage(source, staged.emplace_front(), part.shape[rank - 2], part.shape[rank - 1]);
            }
        });
    }

    /// A target stays in place, and so does what a later statement may reread from one.
    template <class Load>
    [[nodiscard]] bool is_written(const Load& source) const {
        return any_target(work_, [&](const auto& target, bool /*is_total*/) {
            return source.op.storage->distance_to(*target.op.storage) &&
                   source.op.address.stride(0) == target.op.address.stride(0);
        });
    }

    template <class Load>
    static void stage(Load& source, buffer& storage, int64_t lines, int64_t length) {
        constexpr int64_t size = element_bytes<Load>;
        // A cache line more than the width, so that a column's elements fall into different sets of the cache.
        const int64_t pitch = divide_up(length * size, 128) * 128 + 64;
        storage = allocate<backend::cpu, std::byte>(lines * pitch);
        transpose_into<size>(static_cast<std::byte*>(storage.handle()), pitch,
                             reinterpret_cast<const std::byte*>(first_element(source)),
                             source.op.address.strides[0] * size, length, lines);
        source.op = {&storage, {0, {1, pitch / size}, {}}};
    }

    const Kernel& work_;
    per_axis<rank> extents_;
    int64_t across_;
    int64_t down_;
};

}  // namespace weft::detail::kokkos
