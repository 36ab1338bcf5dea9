#pragma once

#include <weft/backends/gpu/launcher.hpp>
#include <weft/backends/gpu/row_totals_launch.hpp>
#include <weft/backends/kokkos/cuda/along_axis.hpp>
#include <weft/backends/kokkos/cuda/bins.hpp>
#include <weft/backends/kokkos/cuda/boxes.hpp>
#include <weft/backends/kokkos/cuda/chained_scan.hpp>
#include <weft/backends/kokkos/cuda/elements.hpp>
#include <weft/backends/kokkos/cuda/gemm.hpp>
#include <weft/backends/kokkos/cuda/joined_segments.hpp>
#include <weft/backends/kokkos/cuda/lines.hpp>
#include <weft/backends/kokkos/cuda/merge_path.hpp>
#include <weft/backends/kokkos/cuda/read_ahead.hpp>
#include <weft/backends/kokkos/cuda/row_totals.hpp>
#include <weft/backends/kokkos/cuda/scatters.hpp>
#include <weft/backends/kokkos/cuda/short_walks.hpp>
#include <weft/backends/kokkos/cuda/siblings.hpp>
#include <weft/backends/kokkos/cuda/slabs.hpp>
#include <weft/backends/kokkos/cuda/split_rows.hpp>
#include <weft/backends/kokkos/cuda/spmm.hpp>
#include <weft/backends/kokkos/cuda/spmv.hpp>
#include <weft/backends/kokkos/cuda/spmv_segments.hpp>
#include <weft/backends/kokkos/cuda/spmv_slices.hpp>
#include <weft/backends/kokkos/cuda/spmv_transposed.hpp>
#include <weft/backends/kokkos/cuda/tiles.hpp>
#include <weft/detail/runtime/transposed_origin.hpp>

namespace weft::detail::kokkos {

template <class Statement>
concept spmv_by_columns = has_product<Statement> && may_add_by_columns<product_of<Statement>>;

/// A skeleton that does nothing if its evaluation has met a bad index.
template <class Skeleton>
struct guarded : Skeleton {
    const index_fault* guard;  ///< may be null

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, typename Skeleton::shared_memory& shared) const {
        if (guard == nullptr || guard->found == 0) Skeleton::operator()(team, shared);
    }
};

/// Builds the skeleton for each launch, and hands it to `Device::run(skeleton, step)`. If a product's launch
/// also finds row totals, `Stages` are those and then the `Statement`.
template <class Device, class Statement, class... Stages>
class skeleton_launcher final : public team_launcher {
public:
    static constexpr bool can_order_teams = true;
    static constexpr bool adds_packs = Device::adds_packs;
    static constexpr bool has_resident_teams = true;
    static bool keeps_lines() { return true; }
    static bool works_solo(const kernel& /*work*/) { return false; }

    static bool shares_rows(std::span<const slab_stage> stages) {
        return teams_share_rows(stages, false, Device::cache_bytes());
    }

    template <class B, class... Statements>
    static bool ran_in_slabs(const slab_plan& plan, follow_up combine) {
        if constexpr (may_take_whole_lines<Statements...>) {
            constexpr int pack = line_pack<team_pack_bytes, Statements...>;
            if (const auto grid = make_line_grid(plan, pack)) {
                place_line_results(plan, team_size * line_result_bytes<Statements...>);
                launch_slabs<B>(plan, grid->teams, can_order_teams, combine, [&](team_step step) {
                    constexpr int axis = line_axis<Statements...>;
                    const bool is_in_order = takes_lines_in_order(plan);
                    const auto start = [&](auto length) {
                        run_ahead(
                            team_lines_of<length(), pack, Statements...>(plan, *grid, step.faults.address()),
                            step, *plan.stages().front().work, is_in_order ? plan.last().positions() : 0);
                    };
                    grid->pack > 1 ? start(std::integral_constant<int, axis == 0 ? pack : 1>{})
                                   : start(std::integral_constant<int, 1>{});
                });
                return true;
            }
        }
        const slab_stage& first = plan.stages().front();
        const read_ahead ahead =
            read_ahead::of(*first.work, first.is_cut_in_order() ? first.work->positions() : 0, plan.slabs(),
                           Device::cache_bytes());
        plan.narrow_records();
        launch_slabs<B>(plan, plan.slabs(), can_order_teams, combine, [&](team_step step) {
            auto slabs = team_slabs_of<Statements...>(plan, step, std::index_sequence_for<Statements...>{});
            run(reading_ahead<decltype(slabs)>{slabs, ahead}, step);
        });
        return true;
    }

    template <class... Statements>
    static bool ran_together([[maybe_unused]] std::span<const team_walk> walks) {
        if constexpr (((team_pack(kernel_type_of<Statements>, Statements::rank) == widest) && ...)) {
            using numbers = std::index_sequence_for<Statements...>;
            walks[0].variant.pack > 1
                ? run(team_siblings_of<widest, Statements...>(walks, numbers{}), walks[0].step)
                : run(team_siblings_of<1, Statements...>(walks, numbers{}), walks[0].step);
            return true;
        } else {
            return false;
        }
    }

    template <class... Statements>
    static auto with_totals(std::span<const slab_stage> stages, team_variant chosen) {
        return skeleton_launcher<Device, Statement, Statements...>(*stages.back().work, chosen,
                                                                   stages.data());
    }

    skeleton_launcher(const kernel& record, team_variant chosen, const slab_stage* stages = nullptr)
        : team_launcher(record, chosen, can_order_teams), stages_(stages) {}

    void elements([[maybe_unused]] const element_grid& grid,
                  [[maybe_unused]] const team_step& step) const override {
        if constexpr (kind == kernel_kind::elementwise) {
            using output = output_for<Statement>;
            const auto to = team_output_of<Statement>(work, step);
            if constexpr (widest == 1) {
                run(team_elements<1, elements_side_by_side, false, widest, output>{grid, to}, step);
            } else {
                using spaced = team_elements<spaced_pack(widest), 1, true, widest, output>;
                using packed = team_elements<widest, packs_side_by_side(kernel_type_of<Statement>, widest),
                                             false, widest, output>;
                if (!variant.spaced) return run(packed{grid, to}, step);
                const bool is_in_order = spaced::threads_work_alone && grid.order.ways.value == 1;
                run_ahead(spaced{grid, to}, step, work, is_in_order ? work.positions() : 0);
            }
        }
    }

    void bins([[maybe_unused]] const bin_grid& grid, [[maybe_unused]] const team_step& step) const override {
        if constexpr (only_adds<Statement>) {
            using T = kernel_element<child_type<1, Statement>>;
            const operand& target = target_in(work);
            run(
                team_bins<spaced_pack(widest), T, output_for<Statement>>{
                    grid, output_of<Statement>(work, step.faults.address()), static_cast<int>(target.offset),
                    static_cast<T*>(target.storage->handle()) + grid.first_bin},
                step);
        }
    }

    void tiles([[maybe_unused]] const tile_grid& grid,
               [[maybe_unused]] const team_step& step) const override {
        if constexpr (kind == kernel_kind::elementwise && Statement::rank > 1) {
            run(team_tiles<widest, output_for<Statement>>{grid, team_output_of<Statement>(work, step)}, step);
        }
    }

    void walk([[maybe_unused]] const axis_grid& grid, [[maybe_unused]] const team_step& step) const override {
        if constexpr (walks_axis<Statement>) {
            const auto lowered = walk_of<Statement>(work, step.totals, step.stores, step.faults.address());
            using walk_type = std::remove_const_t<decltype(lowered)>;
            if constexpr (scans<Statement>) {
                run_ahead(
                    team_chained_scan<walk_type>{grid, lowered, static_cast<std::uint64_t*>(step.arrivals)},
                    step, work, grid.strands * grid.extent);
            } else {
                if constexpr (may_reduce_pairs<Statement>) {
                    auto pairs = pair_totals_of<Statement>(work, grid.extent);
                    if (pairs.pack != 0 && grid.chunks == 1 &&
                        grid.strands < most_positions_in_launch() / 16) {
                        const team_pairs<decltype(pairs), walk_type> skeleton{pairs, lowered};
                        team_step own = step;
                        own.teams = divide_up(pair_patches(skeleton.end[0], skeleton.end[1]), team_size);
                        return run(skeleton, own);
                    }
                }
                run_either<team_reduce_axis<widest, walk_type>, team_reduce_axis<1, walk_type>>(
                    step, grid, lowered, has_contiguous_lines(work, role::target));
            }
        }
    }

    void scan([[maybe_unused]] const scan_grid& grid, [[maybe_unused]] const team_step& step) const override {
        if constexpr (scans<Statement>) {
            auto lowered = walk_of<Statement>(work, step.totals, step.stores, step.faults.address());
            const auto own = team_scan_grid<Statement::rank>::of(grid, lowered.strand_extents);
            if constexpr (Statement::rank > 1) {
                if (grid.walks_alone != 0)
                    return run(team_column_scan<decltype(lowered)>{own, lowered}, step);
            }
            run_ahead(team_tile_scan<decltype(lowered)>{own, lowered}, step, work,
                      grid.is_in_order() ? grid.cut.strands * grid.cut.extent : 0);
        }
    }

    void scatter([[maybe_unused]] const scatter_grid& grid,
                 [[maybe_unused]] const team_step& step) const override {
        if constexpr (scatters_elements<Statement>) {
            using T = kernel_element<child_type<1, Statement>>;
            run(
                team_scatter<output_for<Statement>, T, may_take_inverse<Statement>>{
                    grid, output_of<Statement>(work, step.faults.address()),
                    static_cast<const T*>(target_in(work).storage->handle()) + grid.first,
                    static_cast<std::uint32_t*>(step.totals), step.stores},
                step);
        }
    }

    void boxes([[maybe_unused]] const box_grid& grid, [[maybe_unused]] const team_step& step) const override {
        if constexpr (Statement::rank > 1 && Statement::rank <= most_slab_rank) {
            using own_grid = team_box_grid<Statement::rank>;
            if constexpr (walks_axis<Statement>) {
                auto lowered = walk_of<Statement>(work, nullptr, true, step.faults.address());
                run(team_short_walks<decltype(lowered), scans<Statement>>{own_grid::of(grid), lowered}, step);
            } else if constexpr (kind == kernel_kind::elementwise) {
                run(team_boxes<widest, output_for<Statement>>{own_grid::of(grid),
                                                              team_output_of<Statement>(work, step)},
                    step);
            }
        }
    }

    [[nodiscard]] int tile_run() const override {
        if constexpr (scans<Statement>) {
            return team_tile_scan<decltype(walk_of<Statement>(work, nullptr, true, nullptr))>::most_terms;
        } else {
            return 0;
        }
    }

    [[nodiscard]] int64_t chained_chunk() const override {
        if constexpr (scans<Statement>) {
            return team_size *
                   team_chained_scan<decltype(walk_of<Statement>(work, nullptr, true, nullptr))>::terms;
        } else {
            return 0;
        }
    }

    void gemm([[maybe_unused]] const gemm_grid& grid, [[maybe_unused]] const team_step& step) const override {
        if constexpr (is_opaque<Statement>) {
            auto factors = dense_factors_of<child_type<0, Statement>>(work);
            run(team_gemm<decltype(factors), output_for<Statement>>{grid, factors,
                                                                    team_output_of<Statement>(work, step)},
                step);
        }
    }

    void merge_path([[maybe_unused]] const merge_path_grid& grid,
                    [[maybe_unused]] const team_step& step) const override {
        if constexpr (has_product<Statement>) {
            using index = typename factors_for<product_of<Statement>>::index_type;
            run(team_merge_path<index>{grid, work.product_operands[csr_part::offsets].template first<index>(),
                                       static_cast<task_start*>(step.task_starts)},
                step);
        }
    }

    void rows([[maybe_unused]] const merge_path_grid& grid,
              [[maybe_unused]] const team_step& step) const override {
        if constexpr (has_product<Statement> && Statement::rank == 1) {
            run_rows(team_spmv_of<Statement>(work, grid, step), grid, step);
        } else if constexpr (has_product<Statement>) {
            using factors = factors_for<product_of<Statement>>;
            using output = output_for<Statement>;
            constexpr bool values = computes_values<Statement>;
            using array = array_of_rows_in<factors>;
            constexpr bool addresses =
                multiplies_array_rows<Statement> &&
                std::same_as<line_of<array, 2>, strided_line<const typename array::value_type*, true>>;
            constexpr bool always = addresses && gathers_rows<array>;
            const auto start = [&]<class Skeleton>(std::type_identity<Skeleton> /*skeleton*/) {
                run_rows(Skeleton{team_product_of<Statement>(work, grid, step),
                                  team_output_of<Statement>(work, step)},
                         grid, step);
            };
            if (variant.pack == 1)
                return start(std::type_identity<team_spmm<1, factors, output, values, always>>{});
            if (variant.stages_rows)
                return start(std::type_identity<team_spmm<widest, factors, output, values, addresses>>{});
            start(std::type_identity<team_spmm<widest, factors, output, values, always>>{});
        }
    }

    void split_rows([[maybe_unused]] const merge_path_grid& grid,
                    [[maybe_unused]] const team_step& step) const override {
        if constexpr (has_product<Statement>) {
            using factors = factors_for<product_of<Statement>>;
            using output = output_for<Statement>;
            run_either<team_split_rows<widest, factors, output>, team_split_rows<1, factors, output>>(
                step, team_product_of<Statement>(work, grid, step), team_output_of<Statement>(work, step));
        }
    }

    void slices([[maybe_unused]] const slice_grid& grid,
                [[maybe_unused]] const team_step& step) const override {
        if constexpr (has_frozen_product<Statement>) {
            using factors = factors_for<product_of<Statement>>;
            using output = output_for<Statement>;
            const row_slices& layout = *work.matrix->slices;
            const auto start = [&](auto is_coded) {
                run_either<team_sliced_product<widest, factors, output, is_coded()>,
                           team_sliced_product<1, factors, output, is_coded()>>(
                    step, grid, divisor::of(grid.sharers), factors_of<product_of<Statement>>(work),
                    slice_arrays<typename factors::stored_type>::of(layout),
                    team_output_of<Statement>(work, step));
            };
            layout.is_coded() ? start(std::true_type{}) : start(std::false_type{});
        }
    }

    [[nodiscard]] std::size_t cache_bytes() const override { return Device::cache_bytes(); }

    [[nodiscard]] bool can_add_by_columns() const override {
        if constexpr (adds_by_columns) {
            return work.matrix->longest_row <= longest_row_by_columns<product_of<Statement>>;
        } else {
            return false;
        }
    }

    void add_by_columns([[maybe_unused]] const team_step& step) const override {
        if constexpr (adds_by_columns) {
            using factors = factors_for<product_of<Statement>>;
            const auto& pattern = static_cast<const csr_pattern<typename factors::index_type>&>(*work.matrix);
            const auto& origin = *pattern.origin;  // NOLINT(*-optional-access): such a pattern has one
            run(
                team_transposed_spmv<factors>{
                    factors_of<product_of<Statement>>(work), origin.offsets.shape[0] - 1,
                    origin.columns.shape[0], first_element(origin.offsets), first_element(origin.columns),
                    work.product_operands[csr_part::stored].template first<typename factors::stored_type>(),
                    static_cast<typename factors::value_type*>(step.sums), step.faults.address()},
                step);
        }
    }

    void write_sums([[maybe_unused]] const team_step& step) const override {
        if constexpr (adds_by_columns) {
            using T = kernel_element<product_of<Statement>>;
            run(team_written_sums<T, output_for<Statement>>{work.matrix->rows,
                                                            static_cast<const T*>(step.sums),
                                                            team_output_of<Statement>(work, step)},
                step);
        }
    }

    [[nodiscard]] resident_room room_for_hot_columns() const override { return Device::room_of_residents(); }

    void pack_hot_columns([[maybe_unused]] const segment_grid& grid,
                          [[maybe_unused]] const team_step& step) const override {
        if constexpr (has_segmentable_product<Statement>)
            run(team_hot_elements_of<product_of<Statement>>(work, grid, step), step);
    }

    void sum_segments([[maybe_unused]] const segment_grid& grid,
                      [[maybe_unused]] const team_step& step) const override {
        if constexpr (has_segmentable_product<Statement>)
            Device::run_resident(
                with_guard(team_segment_sums_of<product_of<Statement>>(work, grid, step), step), step,
                larger<int64_t>(grid.kept, 1));
    }

    void join_segments([[maybe_unused]] const segment_grid& grid,
                       [[maybe_unused]] const team_step& step) const override {
        if constexpr (has_segmentable_product<Statement>)
            run(team_joined_segments_of<Statement>(work, grid, step), step);
    }

private:
    static constexpr kernel_kind kind = kernel_type_of<Statement>.kind;
    static constexpr int widest = team_pack(kernel_type_of<Statement>, Statement::rank);
    static constexpr bool adds_by_columns = spmv_by_columns<Statement>;

    template <class Skeleton>
    static guarded<Skeleton> with_guard(const Skeleton& skeleton, const team_step& step) {
        return {skeleton, step.faults.guards ? step.faults.address() : nullptr};
    }

    template <class Skeleton>
    static void run(const Skeleton& skeleton, const team_step& step) {
        Device::run(with_guard(skeleton, step), step);
    }

    template <class Skeleton>
    static void run_ahead(const Skeleton& skeleton, const team_step& step, const kernel& reader,
                          int64_t positions) {
        run(reading_ahead<Skeleton>{skeleton,
                                    read_ahead::of(reader, positions, step.teams, Device::cache_bytes())},
            step);
    }

    template <class WithPacks, class WithoutPacks, class... Members>
    void run_either(const team_step& step, const Members&... members) const {
        if (variant.pack > 1) {
            run(WithPacks{members...}, step);
        } else {
            run(WithoutPacks{members...}, step);
        }
    }

    template <class Skeleton>
    void run_rows(const Skeleton& product, [[maybe_unused]] const merge_path_grid& grid,
                  const team_step& step) const {
        if constexpr (sizeof...(Stages) == 0) {
            run(product, step);
        } else {
            run(after_totals<Stages...>(stages_, grid, step, product), step);
        }
    }

    const slab_stage* stages_;
};

}  // namespace weft::detail::kokkos
