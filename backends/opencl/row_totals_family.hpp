#pragma once

#include <weft/backends/opencl/argument_layout.hpp>
#include <weft/backends/opencl/program.hpp>
#include <weft/detail/kernel/describe.hpp>
#include <weft/detail/runtime/slab_stage.hpp>

#include <span>
#include <utility>
#include <vector>

namespace weft::detail::opencl {

/// What row totals add to the launch of their product, in all kernels with stages of these types. The product
/// is the last stage.
class row_totals_family {
public:
    row_totals_family(std::vector<describer> types, std::span<const slab_stage> first)
        : types_(std::move(types)) {
        for (std::size_t i = 0; i + 1 != first.size(); ++i)
            layouts_.emplace_back(describe(*first[i].work, types_[i]));
    }

    /// The stages that run.
    [[nodiscard]] std::vector<term> described(std::span<const slab_stage> stages) const {
        std::vector<term> running;
        for (std::size_t i = 0; i != stages.size(); ++i) {
            if (stages[i].runs) running.push_back(describe(*stages[i].work, types_[i]));
        }
        return running;
    }

    /// Stands for the program's source, given the tag of the product alone.
    const void* tag_of(std::span<const slab_stage> stages, const void* alone) const {
        unsigned running = 0;
        for (const slab_stage& stage : stages) running = 2 * running + (stage.runs ? 1 : 0);
        return tags_.of({alone, running});
    }

    [[nodiscard]] std::size_t bytes(bool values_in_buffer) const {
        std::size_t all = 0;
        for (const argument_layout& each : layouts_) all += each.bytes(values_in_buffer);
        return all;
    }

    /// Calls `use(layout, record)` for the totals that run.
    template <class Use>
    void for_each(std::span<const slab_stage> stages, const Use& use) const {
        for (std::size_t i = 0; i != layouts_.size(); ++i) {
            if (stages[i].runs) use(layouts_[i], *stages[i].work);
        }
    }

private:
    std::vector<describer> types_;
    std::vector<argument_layout> layouts_;
    mutable variant_tags<std::pair<const void*, unsigned>> tags_;
};

}  // namespace weft::detail::opencl
