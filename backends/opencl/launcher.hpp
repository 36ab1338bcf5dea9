#pragma once

#include <weft/backends/gpu/launch.hpp>
#include <weft/backends/gpu/launcher.hpp>
#include <weft/backends/opencl/argument_layout.hpp>
#include <weft/backends/opencl/contexts.hpp>
#include <weft/backends/opencl/generate.hpp>
#include <weft/backends/opencl/generate_row_totals.hpp>
#include <weft/backends/opencl/row_totals_family.hpp>
#include <weft/backends/opencl/sibling_launcher.hpp>
#include <weft/backends/opencl/slab_launcher.hpp>
#include <weft/detail/kernel/describe.hpp>
#include <weft/detail/runtime/memory/thread_faults.hpp>

#include <array>
#include <vector>

namespace weft::detail::opencl {

/// What all kernels of one type share, on every device.
struct program_family {
    describer of_type;
    argument_layout layout;
    leaf_table leaves;
    std::array<char, 26> tags{};
    mutable variant_tags<std::pair<const void*, std::vector<leaf_facts>>> paired_tags;

    program_family(describer type, const term& first) : of_type(type), layout(first), leaves({&first, 1}) {}

    /// Stands for a variant's source. All else that changes it follows from the type and the device.
    [[nodiscard]] const void* tag_of(team_variant variant) const {
        const std::size_t form = variant.sliced                            ? (variant.pack > 1 ? 12 : 11)
                                 : variant.inverts                         ? 10
                                 : variant.boxed                           ? 9
                                 : variant.halves_bins                     ? 8
                                 : variant.stages_rows && variant.pack > 1 ? 7
                                 : variant.interleaved                     ? 6
                                 : variant.binned                          ? 5
                                 : variant.tiled                           ? (variant.spaced ? 3 : 2)
                                 : variant.spaced                          ? 4
                                                                           : (variant.pack > 1 ? 1 : 0);
        return &tags[variant.guarded ? form + tags.size() / 2 : form];
    }
};

/// Enqueues the launches of one kernel.
class program_launcher : public team_launcher {
public:
    /// OpenCL 1.2 orders no memory between work-groups.
    static constexpr bool can_order_teams = false;
    static constexpr bool adds_packs = false;
    static constexpr bool has_resident_teams = false;
    static bool keeps_lines() { return !current_device().prefers_solo; }

    /// That is also the way on a device whose work-groups or local memory are too small for teams.
    static bool works_solo(const kernel& record) {
        const device& target = current_device();
        return target.prefers_solo || !has_room_for_teams(target.facts, most_local_bytes(record));
    }

    static bool shares_rows(std::span<const slab_stage> stages) {
        const kernel& product = *stages.back().work;
        const opencl_device& facts = current_device().facts;
        std::size_t widest = 0;
        std::size_t words = step_words;
        for (const slab_stage& stage : stages) {
            widest = larger(widest, stage.work->type->sum_bytes);
            words += stage.work->operands.size() + 1;
        }
        const bool solo = works_solo(product);
        return static_cast<int64_t>(words * sizeof(cl_mem) + sizeof(merge_path_grid)) <=
                   facts.argument_bytes &&
               (solo || has_room_for_teams(facts, most_local_bytes(product) + spmv_local_bytes(widest))) &&
               teams_share_rows(stages, solo, 0);
    }

    void elements(const element_grid& grid, const team_step& step) const final {
        enqueue("elements", grid, step);
    }
    void bins(const bin_grid& grid, const team_step& step) const final { enqueue("bins", grid, step); }
    void tiles(const tile_grid& grid, const team_step& step) const final { enqueue("tiles", grid, step); }
    void walk(const axis_grid& grid, const team_step& step) const final {
        if (paired_.empty()) return enqueue("walk", grid, step);
        team_step own = step;
        own.teams = divide_up(pair_patches(work.extent(2), work.extent(1)), team_size);
        enqueue("pairs", grid, own);
    }
    void scan(const scan_grid& grid, const team_step& step) const final {
        enqueue(!step.stores            ? "total_chunks"
                : grid.walks_alone != 0 ? "scan_columns"
                                        : "scan_tiles",
                grid, step);
    }
    void scatter(const scatter_grid& grid, const team_step& step) const final {
        enqueue(step.stores ? "write_places" : "invert", grid, step);
    }
    void boxes(const box_grid& grid, const team_step& step) const final { enqueue("boxes", grid, step); }
    void gemm(const gemm_grid& grid, const team_step& step) const final { enqueue("dense", grid, step); }
    void merge_path(const merge_path_grid& grid, const team_step& step) const final {
        enqueue("partition", grid, step);
    }
    void rows(const merge_path_grid& grid, const team_step& step) const final {
        enqueue("rows", grid, step, totals_ != nullptr);
    }
    void split_rows(const merge_path_grid& grid, const team_step& step) const final {
        enqueue("split_rows", grid, step);
    }
    void slices(const slice_grid& grid, const team_step& step) const final { enqueue("slices", grid, step); }

protected:
    program_launcher(const program_family& family, const kernel& record, team_variant chosen,
                     const row_totals_family* totals = nullptr, std::span<const slab_stage> stages = {})
        : team_launcher(record, adapted(record, chosen), can_order_teams),
          target_(current_device()),
          layout_(family.layout),
          totals_(totals),
          stages_(stages),
          values_in_buffer_(argument_bytes(false) > target_.facts.argument_bytes),
          paired_(paired_leaves(family)),
          program_(target_.programs.find(
              totals != nullptr ? totals->tag_of(stages, family.tag_of(variant))
              : paired_.empty() ? family.tag_of(variant)
                                : family.paired_tags.of({family.tag_of(variant), paired_}),
              [&] {
                  require_room_for_arguments();
                  if (totals != nullptr)
                      return generate_with_row_totals(totals->described(stages), variant, values_in_buffer_);
                  return generate(describe(record, family.of_type), variant, values_in_buffer_, paired_);
              })) {}

    ~program_launcher() = default;

private:
    static constexpr std::size_t step_words = 9;  ///< the most that `enqueue` adds, beside the grid

    static team_variant adapted(const kernel& record, team_variant chosen) {
        if (chosen.binned) {
            const operand& target = target_in(record);
            const auto [first, last] = reach(footprint_of(target));
            chosen.halves_bins = (last - first + 1) * target.element_bytes() <= team_bin_bytes / 2;
        }
        chosen.guarded = thread_faults<backend::opencl>::of_this_thread().guards();
        return chosen;
    }

    /// Empty unless the kernel is a reduction over pairs of lines.
    [[nodiscard]] std::vector<leaf_facts> paired_leaves(const program_family& family) const {
        if (variant.solo || !suits_pair_patches(work, variant.pack)) return {};
        kernel own = work;
        const slab_stage only{&own, true};
        return family.leaves.facts({&only, 1}, 0, 1, paired_axes);
    }

    static int64_t most_local_bytes(const kernel& record) {
        const auto widest = static_cast<int64_t>(record.type->widest_element);
        constexpr int64_t pack_for_each = team_size * int64_t{team_pack_bytes};
        int64_t bytes = record.type->bytes_of_totals * team_size;
        if (record.type->only_adds) bytes += team_bin_bytes;
        if (record.is(kernel_kind::opaque)) bytes += 2 * dense_depth * (dense_tile + 1) * widest;
        if (record.is(kernel_kind::scan))
            bytes += team_size * (static_cast<int64_t>(record.type->sum_bytes) *
                                      (scanned_terms(record.type->sum_bytes) + 3) +
                                  int64_t{sizeof(int64_t)});
        if (record.is(kernel_kind::axis_reduction))
            bytes += team_size * static_cast<int64_t>(record.type->sum_bytes) *
                     team_pack(*record.type, record.rank());
        if (record.is(kernel_kind::sparse_product))
            bytes += record.rank() == 1 ? spmv_local_bytes(record.type->widest_element)
                                        : (record.type->has_half_rows ? 5 : 3) * pack_for_each +
                                              (record.type->computes_values || record.type->stages_rows
                                                   ? most_staged_steps * widest
                                                   : 0);
        if (record.type->stages_rows) bytes += most_staged_steps * int64_t{sizeof(void*)};
        if (record.type->takes_softmax) bytes += staged_entries * (2 + widest / 4);
        return bytes;
    }

    [[nodiscard]] int64_t argument_bytes(bool in_buffer) const {
        const std::size_t grid = variant.binned                      ? bytes_of<bin_grid>()
                                 : variant.boxed                     ? bytes_of<box_grid>()
                                 : variant.inverts                   ? sizeof(scatter_grid)
                                 : work.is(kernel_kind::scan)        ? sizeof(scan_grid)
                                 : work.is(kernel_kind::elementwise) ? bytes_of<element_grid>()
                                                                     : sizeof(merge_path_grid);
        return static_cast<int64_t>(layout_.bytes(in_buffer) +
                                    (totals_ != nullptr ? totals_->bytes(in_buffer) : 0) + grid +
                                    step_words * sizeof(int64_t));
    }

    /// Arguments are scarce, so a grid that ends in a part for each axis has no more than the kernel needs.
    template <class Grid>
    [[nodiscard]] std::size_t bytes_of() const {
        if (std::same_as<Grid, box_grid>) return sizeof(box_steps) + work.rank() * sizeof(box_axis);
        if (!one_of<Grid, element_grid, bin_grid, tile_grid>) return sizeof(Grid);
        const std::size_t unused = most_slab_rank - std::clamp<std::size_t>(work.rank(), 1, most_slab_rank);
        return sizeof(Grid) - sizeof(element_grid::teams) -
               unused * sizeof(divisor) / alignof(Grid) * alignof(Grid);
    }

    void require_room_for_arguments() const {
        const int64_t bytes = argument_bytes(values_in_buffer_);
        if (bytes <= target_.facts.argument_bytes) return;
        throw backend_error(text("opencl: the kernel's arrays need ", bytes, " bytes of arguments, and ",
                                 target_.facts.name, " takes ", target_.facts.argument_bytes,
                                 ". Cut the expression with staged()"));
    }

    template <class Grid>
    void enqueue(std::string_view name, const Grid& grid, const team_step& step,
                 bool with_totals = false) const {
        std::vector<cl::Buffer> in_buffers;
        program_.enqueue(name, step.teams, variant.solo ? 1 : step.threads, [&](kernel_object& entry) {
            const auto pass_stage = [&](const argument_layout& layout, const kernel& record) {
                std::vector<std::byte> values = layout.values(record);
                layout.pass_arrays(record, entry);
                values_in_buffer_ ? entry.pass_unpooled(in_buffers.emplace_back(buffer_of(target_, values))())
                                  : entry.pass_bytes(values);
            };
            pass_stage(layout_, work);
            pass_step(step, entry);
            entry.pass_bytes(std::as_bytes(std::span(&grid, 1)).first(bytes_of<Grid>()));
            if constexpr (std::same_as<Grid, merge_path_grid>) {
                entry.pass_pooled(step.task_starts);
                entry.pass_pooled(step.row_pieces);
                entry.pass_pooled(step.pages);
                entry.pass_pooled(step.codes);
                if (with_totals) totals_->for_each(stages_, pass_stage);
            } else if constexpr (std::same_as<Grid, slice_grid>) {
                const row_slices& own = *work.matrix->slices;
                for (const auto* each : {&own.starts, &own.slots, &own.codes, &own.values, &own.order})
                    entry.pass_pooled((*each)->handle());
            }
        });
    }

    open_device& target_;
    const argument_layout& layout_;
    const row_totals_family* totals_;  ///< null unless the launch of a product also finds its row totals
    std::span<const slab_stage> stages_;
    bool values_in_buffer_;
    std::vector<leaf_facts> paired_;
    program& program_;
};

template <class Statement>
class launcher final : public program_launcher {
public:
    launcher(const kernel& record, team_variant chosen)
        : program_launcher(family_of(record), record, chosen) {}

    template <class B, class... Statements>
    static bool ran_in_slabs(const slab_plan& plan, follow_up combine) {
        static slab_family& family = *new slab_family({describe_type<Statements>...}, plan);
        return family.ran<B>(
            plan, may_take_whole_lines<Statements...> ? line_pack<team_pack_bytes, Statements...> : 0,
            combine);
    }

    template <class... Statements>
    static bool ran_together(std::span<const team_walk> walks) {
        static const sibling_family& family = *new sibling_family({describe_type<Statements>...}, walks);
        return family.ran(walks);
    }

    template <class... Statements>
    static launcher with_totals(std::span<const slab_stage> stages, team_variant chosen) {
        static const row_totals_family& totals =
            *new row_totals_family({describe_type<Statements>...}, stages);
        return {totals, stages, chosen};
    }

private:
    launcher(const row_totals_family& totals, std::span<const slab_stage> stages, team_variant chosen)
        : program_launcher(family_of(*stages.back().work), *stages.back().work, chosen, &totals, stages) {}

    static const program_family& family_of(const kernel& first) {
        // Never destroyed: static objects may evaluate until the program ends.
        static const program_family& family =
            *new program_family(describe_type<Statement>, describe(first, describe_type<Statement>));
        return family;
    }
};

}  // namespace weft::detail::opencl
