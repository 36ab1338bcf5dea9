#pragma once

#include <weft/detail/core/name_table.hpp>
#include <weft/detail/kernel/find_terms.hpp>
#include <weft/detail/runtime/explain/dense_strategy.hpp>
#include <weft/detail/runtime/explain/dry_run.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail {

/// A kernel, with a name for each array that it touches: a0, a1, ... for arrays and t0, t1, ... for
/// temporaries, or l0, l1, ... for local ones.
struct traced_kernel {
    term work;  ///< without the statements that do not run
    std::optional<reason> separated;
    name_table names;
    std::optional<matrix_step> step{};  ///< instead of `work`
    std::string placement{};            ///< what the back end says of where it runs
    std::vector<term> earlier{};        ///< the stages that fill its local temporaries
    int64_t sliced_bytes = 0;           ///< see `kernel_placement`

    [[nodiscard]] std::vector<const term*> stages() const {
        std::vector<const term*> all;
        all.reserve(earlier.size() + 1);
        for (const term& each : earlier) all.push_back(&each);
        if (!step) all.push_back(&work);
        return all;
    }

    [[nodiscard]] const std::string& name_of(const term& load) const { return names.at(load.storage); }
};

class trace {
public:
    /// The back end is asked about each kernel at once, while its temporaries exist.
    explicit trace(const dry_run& work) {
        for (const named_result& each : work.results) names_[each.storage] = each.name;
        const auto on_kernel = [&](const dry_kernel& shown) {
            for (std::size_t i = 0; i != shown.stages.size(); ++i) {
                const bool is_local = shown.continues || i + 1 != shown.stages.size();
                if (shown.stages[i].runs)
                    add_stage(describe(*shown.stages[i].work, shown.types[i]), is_local);
            }
            if (shown.continues) return;
            const bool has_totals =
                earlier_.size() > 1 && find_term(earlier_[0], node_kind::product) != nullptr;
            std::string placement =
                has_totals ? ""
                : shown.slabs == nullptr && earlier_.size() > 1
                    ? "strategy: a launch for each stage, since slabs do not suit these lines"
                    : remark_on_loops(shown, work.limits_of_slabs());
            if (shown.saved.siblings > 0)
                placement =
                    text("strategy: ", shown.saved.siblings,
                         " reductions in one pass and then their users, since slabs do not suit these lines");
            if (shown.saved.has_sample)
                placement += "; a variance is centred on the mean of the middle eighth";
            const kernel_placement placed = placement.empty() && work.place_kernel != nullptr
                                                ? work.place_kernel(*shown.stages.back().work)
                                                : kernel_placement{};
            placement += placed.remark;
            if (has_totals)
                placement += text(placement.empty() ? "strategy: " : "; ",
                                  shown.stages.size() > 1 ? "all stages on one block of rows at a time"
                                                          : "a launch for each stage");
            term last = std::move(earlier_.back());
            earlier_.pop_back();
            kernels_.push_back({std::move(last),
                                shown.separated,
                                names_,
                                {},
                                placement,
                                std::exchange(earlier_, {}),
                                placed.sliced_bytes});
        };
        const auto on_step = [&](const matrix_step& step, std::optional<reason> separated) {
            kernels_.push_back(
                {{}, separated, {}, step, work.place_step == nullptr ? "" : work.place_step(step)});
            temporary_count_ += step.temporaries;
        };
        dry_executor executor(on_kernel, on_step, work.limits_of_slabs);
        work.run(executor);
    }

    [[nodiscard]] const std::vector<traced_kernel>& kernels() const { return kernels_; }
    [[nodiscard]] int temporaries() const { return temporary_count_; }

private:
    void add_stage(term work, bool is_local) {
        if (work.kind == node_kind::sequence)
            std::erase_if(work.children, [](const term& each) { return !each.runs; });
        // A later temporary may have the address of an earlier one, so each kernel keeps its own names.
        for (const term* store : terms_of(work, node_kind::write)) {
            const auto wrote_it = [&](const term& stage) {
                return stage.target().storage == store->target().storage;
            };
            if (store->why != reason::result && std::none_of(earlier_.begin(), earlier_.end(), wrote_it))
                names_[store->target().storage] =
                    is_local ? text("l", local_count_++) : text("t", temporary_count_++);
        }
        for (const term* load : terms_of(work, node_kind::load)) {
            if (!names_.contains(load->storage)) names_[load->storage] = text("a", array_count_++);
        }
        earlier_.push_back(std::move(work));
    }

    std::vector<traced_kernel> kernels_;
    name_table names_;
    std::vector<term> earlier_;
    int local_count_ = 0;
    int array_count_ = 0;
    int temporary_count_ = 0;
};

}  // namespace weft::detail
