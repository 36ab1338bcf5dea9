#pragma once

#include <weft/detail/schedule/describe.hpp>
#include <weft/detail/schedule/schedule.hpp>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail {

/// An executor that shows each kernel or `matrix_step` to `visit(work, reason that it is separate)`, and
/// neither allocates nor runs.
template <class Visit>
struct dry_executor {
    static constexpr bool launches = false;
    const Visit& visit;
    std::optional<reason> separated;

    buffer temporary(std::size_t /*bytes*/) const { return {}; }
    void separate(reason why) { separated = why; }

    void built(const matrix_step& step) { run(step); }

    template <class Kernel>
    void run(const Kernel& work) {
        visit(work, std::exchange(separated, std::nullopt));
    }
};

using storage_names = std::map<const buffer*, std::string>;

/// A kernel, with a name for each array that it touches: a0, a1, ... for arrays and t0, t1, ... for
/// temporaries.
struct traced_kernel {
    term work;  ///< without the statements that do not run
    std::optional<reason> separated;
    storage_names names;
    std::optional<matrix_step> step{};  ///< instead of `work`
    std::string placement{};            ///< what the back end says of where it runs

    [[nodiscard]] const std::string& name_of(const term& load) const { return names.at(load.storage); }
};

class trace {
public:
    /// `run(executor)` does the work, and `known` names the arrays that the user does not have yet. The
    /// engine is asked about each kernel at once, while its temporaries exist.
    template <class Engine, class Run>
    trace(std::type_identity<Engine> /*engine*/, storage_names known, const Run& run)
        : names_(std::move(known)) {
        const auto note = [&]<class Work>(const Work& work, std::optional<reason> separated) {
            if constexpr (std::same_as<Work, matrix_step>) {
                kernels_.push_back({{}, separated, {}, work, placement_by<Engine>(work)});
                temporary_count_ += work.temporaries;
            } else {
                const term described = describe(work);
                add(described, separated, placement_by<Engine>(described));
            }
        };
        dry_executor<decltype(note)> executor{note, std::nullopt};
        run(executor);
    }

    [[nodiscard]] const std::vector<traced_kernel>& kernels() const { return kernels_; }
    [[nodiscard]] int temporaries() const { return temporary_count_; }

private:
    template <class Engine, class Work>
    static std::string placement_by([[maybe_unused]] const Work& work) {
        if constexpr (requires { Engine::placement(work); }) {
            return Engine::placement(work);
        } else {
            return {};
        }
    }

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
    storage_names names_;
    int array_count_ = 0;
    int temporary_count_ = 0;
};

}  // namespace weft::detail
