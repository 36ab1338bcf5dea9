#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/core/integer.hpp>

#include <algorithm>
#include <concepts>
#include <optional>

namespace weft {
namespace detail {

namespace shell {
struct all_selector {};
struct newaxis_selector {};
struct open_end {};
}  // namespace shell

using shell::all_selector;
using shell::newaxis_selector;
using shell::open_end;

/// A slice's start or stop.
struct slice_end {
    slice_end(open_end /*none*/) {}  // NOLINT(*-explicit-*)

    template <integer I>
    slice_end(I index) : position(widen(index)) {}  // NOLINT(*-explicit-*)

    template <std::floating_point R>
    slice_end(R /*index*/) {  // NOLINT(*-explicit-*)
        static_assert(never<R>, "A slice's start, stop and step are integers: cast them.");
    }

    std::optional<int64_t> position;
};

struct selected_range {
    int64_t start = 0;
    int64_t step = 0;
    int64_t count = 0;
};

struct slice_resolver;

}  // namespace detail

/// Selects a whole axis.
inline constexpr detail::all_selector all{};

/// Inserts an axis of extent 1.
inline constexpr detail::newaxis_selector newaxis{};

/// An open end of a slice.
inline constexpr detail::open_end none{};

/// Selects [start, stop) in steps, as in NumPy: negative ends count from the back, and ends are clamped.
class slice {
public:
    slice(detail::slice_end start, detail::slice_end stop, std::int64_t step = 1)
        : start_(start), stop_(stop), step_(step) {
        if (step == 0) throw index_error("slice: the step is 0");
    }

    /// Refused, where C++ would truncate the step.
    template <std::floating_point R>
    slice(detail::slice_end start, detail::slice_end stop, R step)
        : slice(start, stop, *detail::slice_end(step).position) {}  // NOLINT(*-unchecked-optional-access)

private:
    friend detail::slice_resolver;
    detail::slice_end start_;
    detail::slice_end stop_;
    std::int64_t step_;
};

namespace detail {

struct slice_resolver {
    static selected_range resolve(const slice& range, int64_t extent) {
        const bool forward = range.step_ > 0;
        const int64_t lowest = forward ? 0 : -1;
        const int64_t highest = forward ? extent : extent - 1;
        const auto place = [&](const slice_end& end, int64_t if_open) {
            if (!end.position) return if_open;
            return std::clamp(*end.position < 0 ? *end.position + extent : *end.position, lowest, highest);
        };
        const int64_t start = place(range.start_, forward ? lowest : highest);
        const int64_t distance = place(range.stop_, forward ? highest : lowest) - start;
        if (forward ? distance <= 0 : distance >= 0) return {};
        const int64_t count = (distance + (forward ? -1 : 1)) / range.step_ + 1;
        return {start, count == 1 ? 0 : range.step_, count};
    }
};

}  // namespace detail
}  // namespace weft
