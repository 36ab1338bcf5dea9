#pragma once

#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/backends/kokkos/cpu/tile_prefetcher.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/backends/kokkos/kernel/quick_terms.hpp>
#include <weft/detail/runtime/axis_rounds.hpp>

#include <array>

namespace weft::detail::kokkos {

/// One chunk of one strand, over some of the columns.
template <std::size_t Rank>
struct axis_unit {
    per_axis<Rank> position;
    int64_t first;  ///< along the axis
    int64_t last;
    int64_t column;
    int64_t columns;
    int64_t total;  ///< the place of its first total among the chunks'
};

/// A total for each column of a tile. The pack at a column is kept as it is in registers, so it must always
/// be taken with one length.
template <class T, int64_t Width>
class column_totals {  // NOLINT(*-member-init): set for the columns in use
public:
    template <int M>
    [[nodiscard]] pack<T, M> get(int64_t j) const {
        if constexpr (is_split<T, M>) {
            const auto part = [&](int number) {
                return load_pack<M>(reinterpret_cast<const decltype(T::x)*>(totals_.data() + j) + number * M);
            };
            if constexpr (scaled_parts<T> == 2) {
                return {part(0), part(1)};
            } else {
                return {part(0), part(1), part(2), part(3)};
            }
        } else {
            return load_pack<M>(totals_.data() + j);
        }
    }

    template <int M>
    void set(int64_t j, const pack<T, M>& values) {
        if constexpr (is_split<T, M>) {
            // GCC would copy the whole in halves of registers, which a later load has to wait for.
            auto* const parts = reinterpret_cast<decltype(T::x)*>(totals_.data() + j);
            store_pack<M>(parts, values.x);
            store_pack<M>(parts + M, values.y);
            if constexpr (scaled_parts<T> == 4) {
                store_pack<M>(parts + 2 * M, values.z);
                store_pack<M>(parts + 3 * M, values.w);
            }
        } else {
            store_pack<M>(totals_.data() + j, values);
        }
    }

    /// Unless they are split.
    T* from(int64_t j) { return totals_.data() + j; }

private:
    alignas(64) std::array<T, Width> totals_;
};

/// What reductions and scans along an axis share. They take packs of N.
template <int N, class Walk>
struct cpu_walk {
    using T = typename Walk::value_type;
    using unit = axis_unit<Walk::rank>;
    static constexpr int64_t tile_width = axis_tile_bytes / sizeof(T);

    Walk walk;
    axis_grid grid;
    bool is_contiguous;
    bool streams;
    int64_t lines_ahead;   ///< how many lines further on a reduction prefetches; 0 for not at all
    bool spreads_batches;  ///< the lines that it adds together come from different parts of a chunk
    tile_prefetcher& ahead;
    int64_t term_bytes;            ///< what `ahead` is told of each term
    int64_t columns_between_asks;  ///< a multiple of every pack's length
    int64_t columns_in_cache_line;

    template <class Use>
    void for_units(int64_t first, int64_t last, const Use& use) const {
        const int64_t per_strand = grid.chunks * grid.tiles;
        int64_t strand = first / per_strand;
        auto position = start_of_line(strand, walk.strand_extents);
        int64_t chunk = first % per_strand / grid.tiles;
        int64_t tile = first % grid.tiles;

        for (int64_t number = first; number < last; ++number) {
            const int64_t column = tile * tile_width;
            use(unit{position, chunk * grid.chunk, smaller(grid.extent, (chunk + 1) * grid.chunk), column,
                     smaller(tile_width, grid.width - column),
                     (strand * grid.chunks + chunk) * grid.width + column});
            if (++tile != grid.tiles) continue;
            tile = 0;
            if (++chunk != grid.chunks) continue;
            chunk = 0;
            ++strand;
            to_next_line(position, walk.strand_extents);
        }
    }

    /// Calls `use<M>(j)` for the packs that `for_packs` takes, from column `j` on.
    template <class Use>
    static void for_columns(const unit& part, const Use& use, int64_t j = 0) {
        for (; N > 1 && j + N <= part.columns; j += N) use.template operator()<N>(j);
        for (; j < part.columns; ++j) use.template operator()<1>(j);
    }

    void finish(const unit& part, int64_t offset, T total) const {
        if (walk.stores) {
            walk.store(part.position, part.column + offset, total);
        } else {
            walk.totals[part.total + offset] = total;
        }
    }

    template <int M>
    void store_results(const per_axis<Walk::rank>& position, int64_t j, const pack<T, M>& totals) const {
        store_results<M>(walk.target.line_at(position) + j * walk.target.strides[0], walk.target.strides[0],
                         totals);
    }

    template <int M, class Out>
    void store_results(Out* first, int64_t stride, const pack<T, M>& totals) const {
        const pack<Out, M> results = walk.result.template finished<M>(totals);
        if (M > 1 && stride != 1) {
            for (int lane = 0; lane < M; ++lane)
                store_pack<1>(first + lane * stride, lane_of<Out, M>(results, lane));
        } else if (M == 1 || !streams || !store_past_cache<M>(first, results)) {
            store_pack<M>(first, results);
        }
    }

    template <int M>
    void finish_columns(const unit& part, const per_axis<Walk::rank>& position, int64_t j,
                        const pack<T, M>& totals) const {
        if (walk.stores) return store_results<M>(position, part.column + j, totals);
        store_pack<M>(walk.totals + part.total + j, totals);
    }
};

}  // namespace weft::detail::kokkos
