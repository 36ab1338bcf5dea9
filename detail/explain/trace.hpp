#pragma once

#include <weft/detail/schedule/describe.hpp>
#include <weft/detail/schedule/schedule.hpp>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail {

/// An executor that shows each kernel to `visit(kernel, reason that it is separate)`, and neither allocates
/// nor runs.
template <class Visit>
struct dry_executor {
    const Visit& visit;
    std::optional<reason> separated;

    buffer temporary(std::size_t /*bytes*/) const { return {}; }
    void separate(reason why) { separated = why; }

    template <class Kernel>
    void run(const Kernel& work) {
        visit(work, std::exchange(separated, std::nullopt));
    }
};

template <class Visit, statement... Statements>
void for_each_kernel(const Visit& visit, const Statements&... statements) {
    dry_executor<Visit> executor{visit, std::nullopt};
    detail::schedule(executor, statements...);
}

using storage_names = std::map<const buffer*, std::string>;

/// A kernel, with a name for each array that it touches: a0, a1, ... for arrays and t0, t1, ... for
/// temporaries.
struct traced_kernel {
    term work;  ///< without the statements that do not run
    std::optional<reason> separated;
    storage_names names;

    [[nodiscard]] const std::string& name_of(const term& load) const { return names.at(load.storage); }
};

class trace {
public:
    /// `known` names the arrays that the user does not have yet.
    template <statement... Statements>
    explicit trace(storage_names known, const Statements&... statements) : names_(std::move(known)) {
        for_each_kernel(
            [&](const auto& work, std::optional<reason> separated) { add(describe(work), separated); },
            statements...);
    }

    [[nodiscard]] const std::vector<traced_kernel>& kernels() const { return kernels_; }
    [[nodiscard]] int temporaries() const { return temporary_count_; }

private:
    void add(term work, std::optional<reason> separated) {
        if (work.kind == node_kind::sequence)
            std::erase_if(work.children, [](const term& each) { return !each.runs; });
        // A later temporary may have the address of an earlier one, so each kernel keeps its own names.
        for (const term* store : terms_of(work, node_kind::write)) {
            if (store->why != reason::result) names_[store->target().storage] = text("t", temporary_count_++);
        }
        for (const term* load : terms_of(work, node_kind::load)) {
            if (!names_.contains(load->storage)) names_[load->storage] = text("a", array_count_++);
        }
        kernels_.push_back({std::move(work), separated, names_});
    }

    std::vector<traced_kernel> kernels_;
    storage_names names_;
    int array_count_ = 0;
    int temporary_count_ = 0;
};

}  // namespace weft::detail
