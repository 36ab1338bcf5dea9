#pragma once

#include <weft/backend.hpp>
#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/replay/tape_recorder.hpp>

#include <concepts>
#include <utility>

namespace weft {

/// Statements that `record` has kept. It keeps their arrays, patterns and temporaries alive. Copies share all
/// of those, so only one thread may replay at a time. One that is new or moved from has no statements.
template <backend_tag B = default_backend>
class recording {
    static_assert(!distributed_backend<B>,
                  "Distributed work cannot be recorded: record work on local(x), on the inner back end.");
    using tape = detail::tape<inner_backend<B>>;

public:
    recording() = default;
    recording(detail::access /*key*/, detail::counted_ptr<tape> kept) : tape_(std::move(kept)) {}

    /// Runs the statements in order, on what their arrays' storage holds now.
    void operator()() const {
        if (tape_) tape_->replay();
    }

private:
    detail::counted_ptr<tape> tape_;
};

/// A function that takes no arguments.
template <class F>
concept loop_body = std::invocable<F&>;

/// Calls `body` once, and keeps the statements that it makes on this thread without running them. C++ scalars
/// are fixed. A host read, a solver, a size that depends on data, or work on another back end throws `error`.
template <backend_tag B = default_backend, loop_body F>
[[nodiscard]] recording<B> record(F&& body) {
    return detail::access::make<recording<B>>(
        detail::tape_recorder<inner_backend<B>>::run([&] { static_cast<void>(body()); }));
}

}  // namespace weft
