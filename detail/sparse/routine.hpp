#pragma once

#include <weft/detail/core/integer.hpp>
#include <weft/detail/core/portability.hpp>
#include <weft/detail/core/team.hpp>

#include <cstdint>
#include <string_view>

// A routine is a kernel that works on patterns. Nothing is fused into it, so it is written once, in the C
// that C++ and OpenCL share:
//
//     template <class Index, class T, class Semiring>      only Index is required
//     struct name : routine { WEFT_ROUTINE(name, WEFT_SHARED void run(share own, arguments...) {...}) };
//
// The arguments are int64_t, T, and arrays. A routine for teams starts with
//
//     WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared
//
// instead of `own`. It declares `word` and `shared_words`, the type and length of its shared memory, and may
// call what `routine_team` in backends/kokkos/cuda/routines.hpp provides. The OpenCL back end defines the
// macros below in its own way. Routines that share more functions get them from a base, whose text is its
// `helpers`.

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_ROUTINE(label, ...)                             \
    static constexpr const char* name = "weft::" #label;     \
    static constexpr std::string_view source = #__VA_ARGS__; \
    __VA_ARGS__
#define WEFT_SHARED WEFT_KERNEL_FUNCTION static
#define WEFT_HELPER        \
    template <class Index> \
    WEFT_SHARED
#define WEFT_IN(T) const T*
#define WEFT_OUT(T) T*
#define WEFT_LOCAL(T) T*
#define WEFT_TEAM const auto&
// NOLINTEND(bugprone-macro-parentheses)

namespace weft::detail {

using std::uint16_t;
using std::uint64_t;
using std::uint8_t;

/// The consecutive items that one worker takes.
struct share {
    int64_t number;
    int64_t first;
    int64_t last;
};

/// A bool in an array.
using byte_mark = bool;

/// An argument of the routine's type T.
template <class T>
struct scalar_argument {
    T value;
};

/// As a routine's `operations`, the binary operations on T that its text calls by their names.
template <class... Operations>
struct routine_operations {};

/// The base of every routine, with the marks and the searches that they share.
struct routine {
    /// The items in a GPU thread's share.
    static constexpr int64_t grain = 1;

    // clang-format off
    WEFT_ROUTINE(common,
    /// Positions in the array of flags that index validation sets, with plain stores rather than atomics. A
    /// flag at a lower position p stands for a row of up to 2^p entries.
    enum { malformed_mark = 63, outside_mark, disorder_mark, mark_count };

    /// Lower bound: the first place in [low, high) that holds `bound` or more, or else `high`.
    WEFT_HELPER int64_t first_from(WEFT_IN(Index) rising, int64_t low, int64_t high, int64_t bound) {
        while (low < high) {
            const int64_t middle = low + (high - low) / 2;
            if (rising[middle] < bound) low = middle + 1; else high = middle;
        }
        return low;
    }

    /// The same by galloping search, which is faster if that place is near `low`.
    WEFT_HELPER int64_t next_from(WEFT_IN(Index) rising, int64_t low, int64_t high, int64_t bound) {
        for (int64_t step = 1; step <= high - low; step *= 2) {
            if (rising[low + step - 1] >= bound) return first_from(rising, low, low + step - 1, bound);
            low += step;
        }
        return first_from(rising, low, high, bound);
    }

    /// The exponent of the least power of two that is `length` or more.
    WEFT_SHARED int exponent_from(int64_t length) {
        int bits = 0;
        while (((int64_t)1 << bits) < length) ++bits;
        return bits;
    }

    /// A row's first entry. `rows` has the row index of each of `listed` entries, or is the CSR offsets if
    /// that number is negative.
    WEFT_HELPER int64_t start_of_row(WEFT_IN(Index) rows, int64_t listed, int64_t row) {
        return listed < 0 ? rows[row] : first_from(rows, 0, listed, row);
    }

    WEFT_HELPER int64_t row_holding(WEFT_IN(Index) offsets, int64_t rows, int64_t entry) {
        return first_from(offsets, 1, rows, entry + 1) - 1;
    }

    /// The same, given that the answer is `row` or a later one.
    WEFT_HELPER int64_t row_from(WEFT_IN(Index) offsets, int64_t rows, int64_t row, int64_t entry) {
        return offsets[row + 1] > entry ? row : next_from(offsets, row + 2, rows, entry + 1) - 1;
    })
    // clang-format on
};

template <class Routine>
concept runs_in_teams = requires { Routine::shared_words; };

/// A routine's template arguments.
template <class Index, class T = Index, class Semiring = void>
struct routine_types {
    using index = Index;
    using value = T;
    using semiring = Semiring;
};

template <template <class...> class Routine, class... Arguments>
routine_types<Arguments...> types_in(const Routine<Arguments...>&);

template <class Routine>
using types_of = decltype(detail::types_in(Routine{}));

}  // namespace weft::detail
