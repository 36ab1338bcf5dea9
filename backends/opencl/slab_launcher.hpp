#pragma once

#include <weft/backends/opencl/argument_layout.hpp>
#include <weft/backends/opencl/contexts.hpp>
#include <weft/backends/opencl/generate_lines.hpp>
#include <weft/detail/kernel/describe.hpp>

#include <cstring>
#include <optional>
#include <span>
#include <vector>

namespace weft::detail::opencl {

/// Launches the kernels of one type that run in slabs.
class slab_family {
public:
    slab_family(std::vector<describer> types, const slab_plan& first)
        : types_(std::move(types)), leaves_(described(first)) {
        for (const term& stage : described(first)) layouts_.emplace_back(stage);
    }

    /// False if the device has too little room for its arguments. `widest_pack` is 0 unless the stages may
    /// take whole lines.
    template <class B>
    bool ran(const slab_plan& plan, int widest_pack, follow_up combine) {
        open_device& target = current_device();
        const int64_t local_bytes =
            team_local_bytes + team_size * (largest_total_bytes + plan.last().type->bytes_of_totals);
        slab_variant variant;
        variant.solo = target.prefers_solo || !has_room_for_teams(target.facts, local_bytes);
        variant.guarded = thread_faults<B>::of_this_thread().guards();
        if (target.facts.local_memory_bytes < team_local_bytes + 1024) return false;

        const auto lines =
            widest_pack == 0 || variant.solo ? std::nullopt : make_line_grid(plan, widest_pack);
        if (lines) {
            choose_line_variant(plan, *lines, variant);
        } else {
            plan.narrow_records();
        }
        std::vector<std::byte> values;
        std::vector<const buffer*> arrays;
        pack_arguments(plan, lines, variant, values, arrays);
        constexpr std::size_t step_words = 11;  // with the struct's alignment
        const auto fixed_bytes = static_cast<int64_t>((arrays.size() + step_words) * sizeof(int64_t));
        if (fixed_bytes > target.facts.argument_bytes) return false;
        variant.values_in_buffer = fixed_bytes + std::ssize(values) > target.facts.argument_bytes;

        program& built = target.programs.find(tags_.of(variant), [&] {
            return lines ? line_generator(described(plan), variant).program()
                         : slab_generator(described(plan), variant).program();
        });
        const cl::Buffer in_buffer = variant.values_in_buffer ? buffer_of(target, values) : cl::Buffer();
        launch_slabs<B>(plan, lines ? lines->teams : plan.slabs(), false, combine, [&](team_step step) {
            built.enqueue("slabs", step.teams, variant.solo ? 1 : team_size, [&](kernel_object& entry) {
                for (const buffer* storage : arrays) entry.pass_array(*storage);
                variant.values_in_buffer ? entry.pass_unpooled(in_buffer()) : entry.pass_bytes(values);
                pass_step(step, entry);
            });
        });
        return true;
    }

private:
    [[nodiscard]] std::vector<term> described(const slab_plan& plan) const {
        std::vector<term> stages;
        stages.reserve(types_.size());
        for (std::size_t i = 0; i != types_.size(); ++i)
            stages.push_back(describe(*plan.stages()[i].work, types_[i]));
        return stages;
    }

    /// Each count of packs is a program of its own, so only a few occur.
    void choose_line_variant(const slab_plan& plan, const line_grid& grid, slab_variant& variant) const {
        const int64_t packs = divide_up(grid.length / grid.pack, int64_t{1} << grid.sharer_bits);
        variant.kept_packs =
            static_cast<int>(larger<int64_t>(power_of_two_from(packs), grid.pack > 1 ? 2 : 4));
        variant.line_axis = axis_of_lines(plan);
        variant.has_wide_lines = 1 << grid.sharer_bits > line_fan;
        variant.leaves = leaves_.facts(plan.stages(), 0, types_.size(), 0);
    }

    void pack_arguments(const slab_plan& plan, const std::optional<line_grid>& lines, slab_variant& variant,
                        std::vector<std::byte>& values, std::vector<const buffer*>& arrays) const {
        std::size_t widest = 1;
        const auto append = [&](std::span<const std::byte> bytes, std::size_t alignment) {
            values.resize((values.size() + alignment - 1) / alignment * alignment);
            values.insert(values.end(), bytes.begin(), bytes.end());
            widest = larger(widest, alignment);
        };
        for (std::size_t i = 0; i != types_.size(); ++i) {
            const slab_stage& stage = plan.stages()[i];
            const slab_grid grid = lines ? slab_grid{} : make_slab_grid(stage, !variant.solo);
            const int pack = lines ? lines->pack : grid.stage.pack;
            variant.packs.push_back(stage.runs ? pack : 0);
            const bool takes_pairs =
                stage.runs && !lines && !variant.solo && suits_pair_patches(*stage.work, pack);
            variant.paired.push_back(takes_pairs ? leaves_.facts(plan.stages(), i, i + 1, paired_axes)
                                                 : std::vector<leaf_facts>{});
            if (!stage.runs) continue;
            append(layouts_[i].values(*stage.work), layouts_[i].alignment());
            if (!lines)
                append(std::as_bytes(std::span(&grid, 1))
                           .first(offsetof(slab_grid, axes) + stage.work->rank() * sizeof(team_slab_axis)),
                       alignof(slab_grid));
            for (const std::size_t slot : layouts_[i].arrays()) {
                const operand& array = stage.work->all_operands[slot];
                if (!array.is(role::local)) arrays.push_back(array.storage);
            }
        }
        if (lines) append(std::as_bytes(std::span(&*lines, 1)), alignof(line_grid));
        append({}, widest);
    }

    std::vector<describer> types_;
    leaf_table leaves_;
    std::vector<argument_layout> layouts_;
    variant_tags<slab_variant> tags_;
};

}  // namespace weft::detail::opencl
