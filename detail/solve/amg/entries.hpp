#pragma once

#include <weft/detail/core/math.hpp>
#include <weft/detail/sparse/assemble.hpp>

#include <string_view>

// What the routines of multigrid's set-up ask of a matrix's entries. Their T is real, and each value is
// `parts` of it, so one routine serves real and complex matrices. They cannot use
// `arithmetic_routine`, whose operations are compiled for T itself.

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_COMPLEX(T) complex_number<T>
#define WEFT_REAL_HELPER \
    template <class T>   \
    WEFT_SHARED
#define WEFT_MATRIX_HELPER          \
    template <class Index, class T> \
    WEFT_SHARED
#define WEFT_ENTRY_HELPERS(...)                                                                         \
    static constexpr std::string_view helpers =                                                         \
        "#define WEFT_COMPLEX(T) complex_number\n#define WEFT_REAL_HELPER INLINE\n"                     \
        "#define WEFT_MATRIX_HELPER INLINE\ntypedef struct { T x, y; } complex_number;\n" #__VA_ARGS__; \
    __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)

namespace weft::detail::multigrid {

using math::fabs;
using math::hypot;
using math::sqrt;

struct entry_routine : routine {
    // clang-format off
    WEFT_ENTRY_HELPERS(
    enum { root_priority = 0x7FFFFFFF };

    WEFT_REAL_HELPER WEFT_COMPLEX(T) number_of(T x, T y) {
        const WEFT_COMPLEX(T) number = {x, y};
        return number;
    }

    WEFT_REAL_HELPER WEFT_COMPLEX(T) value_at(WEFT_IN(T) values, int64_t parts, int64_t i) {
        return parts == 1 ? number_of(values[i], (T)0) : number_of(values[2 * i], values[2 * i + 1]);
    }

    /// It is 0 without an entry.
    WEFT_MATRIX_HELPER WEFT_COMPLEX(T) element_at(WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values,
                                                  int64_t parts, int64_t row, int64_t column) {
        const int64_t end = offsets[row + 1];
        const int64_t entry = first_from(columns, offsets[row], end, column);
        return entry < end && columns[entry] == column ? value_at(values, parts, entry) : number_of((T)0, (T)0);
    }

    WEFT_REAL_HELPER void set_value(WEFT_OUT(T) values, int64_t parts, int64_t i, WEFT_COMPLEX(T) value) {
        values[parts * i] = value.x;
        if (parts == 2) values[2 * i + 1] = value.y;
    }

    WEFT_REAL_HELPER T magnitude(WEFT_COMPLEX(T) a) { return a.y == 0 ? fabs(a.x) : hypot(a.x, a.y); }

    WEFT_REAL_HELPER WEFT_COMPLEX(T) scaled(WEFT_COMPLEX(T) a, T by) { return number_of(a.x * by, a.y * by); }

    WEFT_REAL_HELPER WEFT_COMPLEX(T) sum_of(WEFT_COMPLEX(T) a, WEFT_COMPLEX(T) b) {
        return number_of(a.x + b.x, a.y + b.y);
    }

    WEFT_REAL_HELPER WEFT_COMPLEX(T) product_of(WEFT_COMPLEX(T) a, WEFT_COMPLEX(T) b) {
        return number_of(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
    }

    WEFT_REAL_HELPER WEFT_COMPLEX(T) reciprocal_of(WEFT_COMPLEX(T) a) {
        const T inverse = 1 / magnitude(a);
        return number_of(a.x * inverse * inverse, -a.y * inverse * inverse);
    }

    /// How an entry pulls its row's unknown towards its column's: -a(i, j) if the diagonal is positive. For
    /// another diagonal, the row is first turned by the nearest multiple of a right angle.
    WEFT_REAL_HELPER WEFT_COMPLEX(T) pull_of(WEFT_COMPLEX(T) entry, WEFT_COMPLEX(T) diagonal) {
        if (fabs(diagonal.x) >= fabs(diagonal.y)) return diagonal.x < 0 ? entry : number_of(-entry.x, -entry.y);
        return diagonal.y < 0 ? number_of(entry.y, -entry.x) : number_of(-entry.y, entry.x);
    }

    WEFT_REAL_HELPER bool repels(WEFT_COMPLEX(T) pull) { return pull.x < 0 && 64 * fabs(pull.y) < -pull.x; }

    /// Entries with the diagonal's sign count for less. Finite elements have them across an anisotropy, where
    /// the error is not smooth.
    WEFT_REAL_HELPER T coupling_of(WEFT_COMPLEX(T) pull) { return repels(pull) ? magnitude(pull) / 4 : magnitude(pull); }

    /// The threshold is above the quarter that stretched bilinear elements give their corners. It is no round
    /// number, and `clearly_exceeds` has a margin, so that rounding decides nothing on a regular grid.
    WEFT_REAL_HELPER bool is_strong(T coupling, T strongest) { return coupling > (T)0.307F * strongest; }

    WEFT_REAL_HELPER bool clearly_exceeds(T a, T b) { return a > (T)1.001F * b; })
    // clang-format on
};

/// Runs a routine whose arguments start with a matrix: its offsets, columns, values and `parts`.
template <class B, template <class, class> class Routine, class T, class Index, class... Arguments>
void run_on_matrix(int64_t items, const stored_matrix<T, Index>& matrix, const Arguments&... arguments) {
    run_routine<B, Routine<Index, real_part<T>>>(items, matrix.pattern->offsets, matrix.pattern->columns,
                                                 as_parts(matrix.values), parts_in<T>, arguments...);
}

}  // namespace weft::detail::multigrid

#undef WEFT_ENTRY_HELPERS
#undef WEFT_MATRIX_HELPER
#undef WEFT_REAL_HELPER
