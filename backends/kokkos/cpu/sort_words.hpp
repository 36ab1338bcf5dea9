#pragma once

#include <weft/detail/core/integer.hpp>

#include <concepts>
#include <cstdint>

// What `cpu` sorts: words that hold a key, and after it the element's position if that is wanted. Words that
// are equal are then the same in every bit, so any sort of them is stable.

// WEFT_SIMD goes before a loop that GCC would otherwise vectorize only at -O3.
#if defined(_OPENMP)
#define WEFT_SIMD(...) _Pragma(#__VA_ARGS__)
#else
#define WEFT_SIMD(...)
#endif

namespace weft::detail::kokkos {

/// The word for a key that leaves no room for its position.
struct key_and_position {
    std::uint64_t key;
    std::uint64_t position;

    friend bool operator<(const key_and_position& a, const key_and_position& b) {
        return (a.key < b.key) | ((a.key == b.key) & (a.position < b.position));
    }
};

/// The part of a word that holds its key.
template <std::unsigned_integral Word>
Word leading_part(Word word) {
    return word;
}

inline std::uint64_t leading_part(const key_and_position& word) { return word.key; }

}  // namespace weft::detail::kokkos
