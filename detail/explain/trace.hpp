#pragma once

#include <weft/detail/schedule/describe.hpp>
#include <weft/detail/schedule/schedule.hpp>

#include <map>
#include <string>
#include <vector>

namespace weft::detail {

/// An executor that shows each kernel to `visit`, and neither allocates nor runs.
template <class Visit>
struct dry_executor {
    const Visit& visit;

    buffer temporary(std::size_t /*bytes*/) const { return {}; }

    template <class Kernel>
    void run(const Kernel& work, reason why) const {
        visit(work, why);
    }
};

/// Calls `visit(kernel, reason)` for each kernel that evaluating a graph into a new array would run.
template <class Graph, class Visit>
void for_each_kernel(const Graph& graph, const Visit& visit) {
    const buffer result;
    dry_executor<Visit> executor{visit};
    scheduler(executor).run(graph, make_load<typename Graph::value_type>(result, graph.shape));
}

/// A kernel, with a name for each array that it touches: a0, a1, ... for inputs and t0, t1, ... for
/// temporaries.
struct traced_kernel {
    kernel_description work;
    reason why;
    std::string target;
    std::map<const buffer*, std::string> inputs;
};

class trace {
public:
    template <class Graph>
    explicit trace(const Graph& graph) {
        for_each_kernel(graph, [&](const auto& work, reason why) { add(describe(work), why); });
    }

    [[nodiscard]] const std::vector<traced_kernel>& kernels() const { return kernels_; }

private:
    void add(kernel_description work, reason why) {
        name_inputs(work.value);
        const std::string target = why == reason::result ? "result" : text("t", kernels_.size());
        const buffer* written = work.target.storage;
        kernels_.push_back({std::move(work), why, target, names_});
        // A later temporary may have the address of an earlier one, so each kernel keeps its own names.
        names_[written] = target;
    }

    void name_inputs(const term& root) {
        if (root.kind == node_kind::load && !names_.contains(root.storage))
            names_[root.storage] = text("a", input_count_++);
        for (const term& operand : root.children) name_inputs(operand);
    }

    std::vector<traced_kernel> kernels_;
    std::map<const buffer*, std::string> names_;
    int input_count_ = 0;
};

}  // namespace weft::detail
