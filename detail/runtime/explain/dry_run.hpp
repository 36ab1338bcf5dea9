#pragma once

#include <weft/detail/kernel/describe.hpp>
#include <weft/detail/schedule/executor.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace weft::detail {

/// An executor that shows its work to a listener, and neither allocates nor runs.
class dry_executor {
public:
    static constexpr bool launches = false;

    /// `separated` says why a kernel is not part of the one before it, as was planned.
    using kernel_listener =
        function_ref<void(kernel& work, describer of_type, std::optional<reason> separated)>;
    using step_listener = function_ref<void(const matrix_step& step, std::optional<reason> separated)>;

    dry_executor(kernel_listener on_kernel, step_listener on_step)
        : on_kernel_(on_kernel), on_step_(on_step) {}

    static buffer temporary(std::size_t /*bytes*/) { return {}; }
    void separate(reason why) { separated_ = why; }
    void built(const matrix_step& step) { on_step_(step, std::exchange(separated_, std::nullopt)); }

    template <class Statement>
    void run(bound_kernel<Statement>& work) {
        on_kernel_(work, describe_type<Statement>, std::exchange(separated_, std::nullopt));
    }

private:
    kernel_listener on_kernel_;
    step_listener on_step_;
    std::optional<reason> separated_;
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

    // What the back end says of where each part runs. They may be null.
    std::string (*place_kernel)(const kernel&) = nullptr;
    std::string (*place_step)(const matrix_step&) = nullptr;
};

}  // namespace weft::detail
