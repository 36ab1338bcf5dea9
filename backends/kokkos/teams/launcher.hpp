#pragma once

#include <weft/backends/kokkos/teams/along_axis.hpp>
#include <weft/backends/kokkos/teams/dense_product.hpp>
#include <weft/backends/kokkos/teams/elements.hpp>
#include <weft/backends/kokkos/teams/matrix_matrix.hpp>
#include <weft/backends/kokkos/teams/matrix_vector.hpp>
#include <weft/backends/kokkos/teams/partition.hpp>
#include <weft/backends/kokkos/teams/split_rows.hpp>
#include <weft/backends/kokkos/teams/tiles.hpp>
#include <weft/backends/kokkos/teams/transposed_vector.hpp>
#include <weft/detail/schedule/team_variant.hpp>

namespace weft::detail::kokkos {

template <class Kernel>
using output_for = decltype(output_of(std::declval<const Kernel&>(), nullptr));

template <class Kernel>
using sparse_factors_for = decltype(factors_of(product_in(std::declval<const Kernel&>())));

/// A skeleton that does nothing if its evaluation has met a bad index.
template <class Skeleton>
struct guarded : Skeleton {
    const index_fault* guard;  ///< may be null

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, typename Skeleton::shared_memory& shared) const {
        if (guard == nullptr || guard->found == 0) Skeleton::operator()(team, shared);
    }
};

/// Builds the skeleton for each step of `team_sequence`, and hands it to `Device::run(skeleton, step)`.
template <class Device, class Kernel>
class team_launcher {
public:
    static constexpr bool orders_teams = true;

    team_launcher(const Kernel& work, team_variant variant)
        : work_(work), use_packs_(variant.tiled ? !variant.spaced : variant.pack > 1) {}

    void elements(const element_grid& grid, const team_step& step) const {
        run_either<team_elements<widest, output_for<Kernel>>, team_elements<1, output_for<Kernel>>>(
            step, grid, team_output_of(work_, step));
    }

    void tiles(const tile_grid& grid, const team_step& step) const {
        run_either<team_tiles<widest, false, output_for<Kernel>>,
                   team_tiles<widest, true, output_for<Kernel>>>(step, grid, team_output_of(work_, step));
    }

    void walk(const axis_grid& grid, const team_step& step) const {
        const auto lowered = walk_of(work_, step.totals, step.stores, step.faults.address());
        using walk_type = std::remove_const_t<decltype(lowered)>;
        if constexpr (scans<Kernel>) {
            run(team_scan<walk_type>{grid, lowered}, step);
        } else {
            run_either<team_reduce_axis<widest, walk_type>, team_reduce_axis<1, walk_type>>(
                step, grid, lowered, has_contiguous_lines(source_of(work_)));
        }
    }

    void dense(const dense_grid& grid, const team_step& step) const {
        using skeleton = team_dense_product<decltype(factors_of(source_of(work_))), output_for<Kernel>>;
        run(skeleton{grid, factors_of(source_of(work_)), team_output_of(work_, step)}, step);
    }

    void partition(const product_grid& grid, const team_step& step) const {
        const auto matrix = factors_of(product_in(work_));
        using index = typename decltype(matrix)::index_type;
        run(team_partition<index>{grid, matrix.offsets, static_cast<task_start*>(step.task_starts)}, step);
    }

    void rows(const product_grid& grid, const team_step& step) const {
        if constexpr (Kernel::rank == 1) {
            run(
                team_matrix_vector<sparse_factors_for<Kernel>, output_for<Kernel>>{
                    product_of(grid, step), static_cast<const int*>(step.pages),
                    static_cast<const column_code*>(step.codes), team_output_of(work_, step)},
                step);
        } else {
            run_either<team_matrix_matrix<widest, sparse_factors_for<Kernel>, output_for<Kernel>>,
                       team_matrix_matrix<1, sparse_factors_for<Kernel>, output_for<Kernel>>>(
                step, product_of(grid, step), team_output_of(work_, step));
        }
    }

    void split_rows(const product_grid& grid, const team_step& step) const {
        run_either<team_split_rows<widest, sparse_factors_for<Kernel>, output_for<Kernel>>,
                   team_split_rows<1, sparse_factors_for<Kernel>, output_for<Kernel>>>(
            step, product_of(grid, step), team_output_of(work_, step));
    }

    static std::size_t cache_bytes() { return Device::cache_bytes(); }

    template <class Index>
    void add_by_columns(const transposed_from<Index>& origin, const team_step& step) const {
        const auto fused = product_in(work_);
        run(
            team_transposed_vector<sparse_factors_for<Kernel>>{
                factors_of(fused), origin.offsets.shape[0] - 1, origin.columns.shape[0],
                first_element(origin.offsets), first_element(origin.columns),
                first_element(child<2>(matrix_of(fused))),
                static_cast<typename sparse_factors_for<Kernel>::value_type*>(step.sums),
                step.faults.address()},
            step);
    }

    void write_sums(const product_grid& grid, const team_step& step) const {
        using T = typename sparse_factors_for<Kernel>::value_type;
        run(team_written_sums<T, output_for<Kernel>>{grid.rows, static_cast<const T*>(step.sums),
                                                     team_output_of(work_, step)},
            step);
    }

private:
    static constexpr int widest = team_pack<Kernel>;

    template <class Skeleton>
    static void run(const Skeleton& skeleton, const team_step& step) {
        Device::run(guarded<Skeleton>{skeleton, step.faults.guards ? step.faults.address() : nullptr}, step);
    }

    template <class WithPacks, class WithoutPacks, class... Members>
    void run_either(const team_step& step, const Members&... members) const {
        if (use_packs_) {
            run(WithPacks{members...}, step);
        } else {
            run(WithoutPacks{members...}, step);
        }
    }

    auto product_of(const product_grid& grid, const team_step& step) const {
        return team_product<sparse_factors_for<Kernel>>{
            grid,
            factors_of(product_in(work_)),
            static_cast<const task_start*>(step.task_starts),
            {static_cast<typename sparse_factors_for<Kernel>::value_type*>(step.row_pieces), grid.width,
             static_cast<unsigned*>(step.row_arrivals)}};
    }

    const Kernel& work_;
    bool use_packs_;
};

}  // namespace weft::detail::kokkos
