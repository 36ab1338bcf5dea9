#pragma once

#include <weft/detail/kernel/describe.hpp>
#include <weft/detail/runtime/gemm_epilogue.hpp>
#include <weft/detail/runtime/strategy.hpp>
#include <weft/detail/runtime/whole_lines.hpp>
#include <weft/detail/schedule/executor.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace weft::detail {

/// By the stages before a kernel's last: see sibling_walks.hpp.
struct saved_passes {
    int siblings = 0;
    bool has_sample = false;
};

/// A kernel, as a listener is shown it. It may change the records.
struct dry_kernel {
    std::span<const slab_stage> stages;
    std::span<const describer> types;  ///< of each stage
    const slab_plan* slabs;            ///< null unless there are several, and they are dense
    std::optional<reason> separated;   ///< why it is not part of the one before it, as was planned
    bool continues;                    ///< the next is the rest of it
    bool may_take_lines = false;       ///< by its stages' types
    bool is_library_call = false;      ///< of `slab_limits::epilogue_library`
    saved_passes saved{};
};

/// An executor that shows its work to a listener, and neither allocates nor runs.
class dry_executor {
public:
    static constexpr bool launches = false;

    using kernel_listener = function_ref<void(const dry_kernel&)>;
    using step_listener = function_ref<void(const matrix_step& step, std::optional<reason> separated)>;

    dry_executor(kernel_listener on_kernel, step_listener on_step, slab_limits (*limits)())
        : on_kernel_(on_kernel), on_step_(on_step), limits_(limits) {}

    static buffer temporary(std::size_t /*bytes*/) { return {}; }

    void separate(reason why) { separated_ = why; }

    void built(const matrix_step& step) { on_step_(step, std::exchange(separated_, std::nullopt)); }

    template <class Statement>
    void run(bound_kernel<Statement>& work) {
        slab_stage only{&work, true};
        const describer type = describe_type<Statement>;
        on_kernel_({{&only, 1},
                    {&type, 1},
                    nullptr,
                    std::exchange(separated_, std::nullopt),
                    continues_,
                    false,
                    false,
                    continues_ ? saved_passes{} : std::exchange(saved_, {})});
    }

    template <class Statement>
    void run_on_sample(bound_kernel<Statement>& work) {
        run(work);
        saved_.has_sample = true;
    }

    template <class... Statements>
    void run_together(bound_kernel<Statements>&... walks) {
        (run(walks), ...);
        saved_.siblings = sizeof...(Statements);
    }

    [[nodiscard]] slab_limits limits_of_slabs() const { return limits_(); }

    template <class... Statements>
    bool ran_in_slabs(const slab_plan& plan) {
        const std::array<describer, sizeof...(Statements)> types{describe_type<Statements>...};
        on_kernel_({plan.stages(), types, &plan, std::exchange(separated_, std::nullopt), false,
                    may_take_whole_lines<Statements...>});
        return true;
    }

    template <class... Statements>
    void run_by_rows(std::span<const slab_stage> stages) {
        const std::array<describer, sizeof...(Statements)> types{describe_type<Statements>...};
        on_kernel_({stages, types, nullptr, std::exchange(separated_, std::nullopt), false});
    }

    template <class Product, class Users>
        requires gemm_and_epilogue<Product, Users>
    bool ran_with_epilogue(const slab_plan& plan) {
        gemm_call call;
        const operand* bias = nullptr;
        if (limits_().epilogue_library.empty() || !as_gemm_with_epilogue(plan, call, bias)) return false;
        const std::array<describer, 2> types{describe_type<Product>, describe_type<Users>};
        on_kernel_(
            {plan.stages(), types, &plan, std::exchange(separated_, std::nullopt), false, false, true});
        return true;
    }

    template <class Work>
    void within_next_kernel(const Work& work) {
        continues_ = true;
        work();
        continues_ = false;
    }

private:
    kernel_listener on_kernel_;
    step_listener on_step_;
    slab_limits (*limits_)();
    std::optional<reason> separated_;
    bool continues_ = false;
    saved_passes saved_;
};

/// An array that the user does not have yet.
struct named_result {
    const buffer* storage;
    std::string name;
};

/// Work to be explained.
struct dry_run {
    std::span<const named_result> results;
    function_ref<void(dry_executor&)> run;
    std::string_view backend;
    slab_limits (*limits_of_slabs)();

    // What the back end says of where each part runs. They may be null.
    kernel_placement (*place_kernel)(const kernel&) = nullptr;
    std::string (*place_step)(const matrix_step&) = nullptr;
};

}  // namespace weft::detail
