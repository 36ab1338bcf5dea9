#pragma once

#include <weft/backends/gpu/walk_launch.hpp>
#include <weft/backends/opencl/argument_layout.hpp>
#include <weft/backends/opencl/contexts.hpp>
#include <weft/backends/opencl/generate_siblings.hpp>
#include <weft/detail/kernel/describe.hpp>

#include <array>
#include <span>
#include <vector>

namespace weft::detail::opencl {

/// Launches the reductions of some types that share a pass: see detail/runtime/sibling_walks.hpp.
class sibling_family {
public:
    sibling_family(std::vector<describer> types, std::span<const team_walk> first)
        : types_(std::move(types)) {
        for (const term& each : described(first)) layouts_.emplace_back(each);
    }

    /// False if the device has too little room for the arguments.
    bool ran(std::span<const team_walk> walks) const {
        open_device& target = current_device();
        std::size_t bytes = sizeof(axis_grid);
        for (const argument_layout& each : layouts_) bytes += each.bytes(false) + 4 * sizeof(cl_mem);
        if (static_cast<int64_t>(bytes) > target.facts.argument_bytes) return false;

        const team_walk& first = walks.front();
        program& built = target.programs.find(&tags_[first.variant.pack > 1 ? 1 : 0], [&] {
            return sibling_generator(first.variant.pack).program(described(walks));
        });
        built.enqueue("siblings", first.step.teams, team_size, [&](kernel_object& entry) {
            for (std::size_t i = 0; i != walks.size(); ++i) {
                layouts_[i].pass_arrays(walks[i].work, entry);
                entry.pass_bytes(layouts_[i].values(walks[i].work));
                entry.pass_pooled(walks[i].step.totals);
            }
            entry.pass_bytes(std::as_bytes(std::span(&first.grid, 1)));
        });
        return true;
    }

private:
    [[nodiscard]] std::vector<term> described(std::span<const team_walk> walks) const {
        std::vector<term> all;
        all.reserve(walks.size());
        for (std::size_t i = 0; i != walks.size(); ++i) all.push_back(describe(walks[i].work, types_[i]));
        return all;
    }

    std::vector<describer> types_;
    std::vector<argument_layout> layouts_;
    std::array<char, 2> tags_{};
};

}  // namespace weft::detail::opencl
