#pragma once

#include <weft/detail/core/name_table.hpp>
#include <weft/detail/kernel/find_terms.hpp>
#include <weft/detail/runtime/explain/dry_run.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail {

/// A kernel, with a name for each array that it touches: a0, a1, ... for arrays and t0, t1, ... for
/// temporaries.
struct traced_kernel {
    term work;  ///< without the statements that do not run
    std::optional<reason> separated;
    name_table names;
    std::optional<matrix_step> step{};  ///< instead of `work`
    std::string placement{};            ///< what the back end says of where it runs

    [[nodiscard]] const std::string& name_of(const term& load) const { return names.at(load.storage); }
};

class trace {
public:
    /// The back end is asked about each kernel at once, while its temporaries exist.
    explicit trace(const dry_run& work) {
        for (const named_result& each : work.results) names_[each.storage] = each.name;
        const auto on_kernel = [&](kernel& record, describer of_type, std::optional<reason> separated) {
            add(describe(record, of_type), separated,
                work.place_kernel == nullptr ? "" : work.place_kernel(record));
        };
        const auto on_step = [&](const matrix_step& step, std::optional<reason> separated) {
            kernels_.push_back(
                {{}, separated, {}, step, work.place_step == nullptr ? "" : work.place_step(step)});
            temporary_count_ += step.temporaries;
        };
        dry_executor executor(on_kernel, on_step);
        work.run(executor);
    }

    [[nodiscard]] const std::vector<traced_kernel>& kernels() const { return kernels_; }
    [[nodiscard]] int temporaries() const { return temporary_count_; }

private:
    void add(term work, std::optional<reason> separated, std::string placement) {
        if (work.kind == node_kind::sequence)
            std::erase_if(work.children, [](const term& each) { return !each.runs; });
        // A later temporary may have the address of an earlier one, so each kernel keeps its own names.
        for (const term* store : terms_of(work, node_kind::write)) {
            if (store->why != reason::result) names_[store->target().storage] = text("t", temporary_count_++);
        }
        for (const term* load : terms_of(work, node_kind::load)) {
            if (!names_.contains(load->storage)) names_[load->storage] = text("a", array_count_++);
        }
        kernels_.push_back({std::move(work), separated, names_, {}, std::move(placement)});
    }

    std::vector<traced_kernel> kernels_;
    name_table names_;
    int array_count_ = 0;
    int temporary_count_ = 0;
};

}  // namespace weft::detail
