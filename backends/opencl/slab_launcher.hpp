#pragma once

#include <weft/backends/opencl/argument_layout.hpp>
#include <weft/backends/opencl/contexts.hpp>
#include <weft/backends/opencl/generate_slabs.hpp>
#include <weft/detail/kernel/describe.hpp>

#include <cstring>
#include <mutex>
#include <set>
#include <span>
#include <vector>

namespace weft::detail::opencl {

/// Launches the kernels of one type that run in slabs.
class slab_family {
public:
    slab_family(std::vector<describer> types, const slab_plan& first) : types_(std::move(types)) {
        for (const term& stage : described(first)) layouts_.emplace_back(stage);
    }

    /// False if the device has too little room for its arguments.
    template <class B>
    bool ran(const slab_plan& plan, follow_up combine) {
        open_device& target = current_device();
        const int64_t local_bytes =
            team_local_bytes + team_size * (largest_total_bytes + plan.last().type->bytes_of_totals);
        slab_variant variant{.packs = {},
                             .solo = target.prefers_solo || !has_room_for_teams(target.facts, local_bytes),
                             .guarded = thread_faults<B>::of_this_thread().guards()};
        if (target.facts.local_memory_bytes < team_local_bytes + 1024) return false;

        plan.narrow_records();
        std::vector<std::byte> values;
        std::vector<const buffer*> arrays;
        pack_arguments(plan, variant, values, arrays);
        constexpr std::size_t step_words = 11;  // with the struct's alignment
        const auto fixed_bytes = static_cast<int64_t>((arrays.size() + step_words) * sizeof(int64_t));
        if (fixed_bytes > target.facts.argument_bytes) return false;
        variant.values_in_buffer = fixed_bytes + std::ssize(values) > target.facts.argument_bytes;

        program& built = target.programs.find(
            tag_of(variant), [&] { return slab_generator(described(plan), variant).program(); });
        const cl::Buffer in_buffer = variant.values_in_buffer ? buffer_of(target, values) : cl::Buffer();
        launch_slabs<B>(plan, plan.slabs(), false, combine, [&](team_step step) {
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

    void pack_arguments(const slab_plan& plan, slab_variant& variant, std::vector<std::byte>& values,
                        std::vector<const buffer*>& arrays) const {
        std::size_t widest = 1;
        const auto append = [&](std::span<const std::byte> bytes, std::size_t alignment) {
            values.resize((values.size() + alignment - 1) / alignment * alignment);
            values.insert(values.end(), bytes.begin(), bytes.end());
            widest = larger(widest, alignment);
        };
        for (std::size_t i = 0; i != types_.size(); ++i) {
            const slab_stage& stage = plan.stages()[i];
            const slab_grid grid = make_slab_grid(stage, !variant.solo);
            variant.packs.push_back(stage.runs ? grid.stage.pack : 0);
            if (!stage.runs) continue;
            append(layouts_[i].values(*stage.work), layouts_[i].alignment());
            append(std::as_bytes(std::span(&grid, 1))
                       .first(offsetof(slab_grid, axes) + stage.work->rank() * sizeof(team_slab_axis)),
                   alignof(slab_grid));
            for (const std::size_t slot : layouts_[i].arrays()) {
                const operand& array = stage.work->all_operands[slot];
                if (!array.is(role::local)) arrays.push_back(array.storage);
            }
        }
        append({}, widest);
    }

    const void* tag_of(const slab_variant& variant) {
        const std::scoped_lock lock(mutex_);
        return &*variants_.insert(variant).first;
    }

    std::vector<describer> types_;
    std::vector<argument_layout> layouts_;
    std::mutex mutex_;
    std::set<slab_variant> variants_;
};

}  // namespace weft::detail::opencl
