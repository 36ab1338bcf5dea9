#pragma once

#include <weft/backend.hpp>
#include <weft/detail/frontend/semirings.hpp>
#include <weft/detail/sparse/assemble.hpp>
#include <weft/detail/sparse/select_rows.hpp>
#include <weft/detail/sparse/spadd.hpp>
#include <weft/detail/sparse/spgemm_narrowing.hpp>

// The templates that weft::compiled instantiates: the work on patterns with the default index type, and
// assembling matrices of reals. Any other is instantiated where it is used, as without that target.

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_SPARSE_INSTANCES(prefix, B)                                                                          \
    prefix template class assembler<B, float, int, plus_times_semiring>;                                          \
    prefix template class assembler<B, double, int, plus_times_semiring>;                                         \
    prefix template device_array<float> copy_of<B>(const device_array<float>&);                                   \
    prefix template device_array<double> copy_of<B>(const device_array<double>&);                                 \
    prefix template checked_indices<int> adopt_ids<B>(const format_words&, const given_indices&, int64_t, int64_t, bool); \
    prefix template checked_rows<int> adopt_rows<B>(const format_words&, const shape_of_rank<2>&, const given_indices&,   \
                                                    const given_indices&, int64_t, bool);                         \
    prefix template sorted_entries<int> sort_entries<B>(const shape_of_rank<2>&, const device_array<int>&,        \
                                                        const device_array<int>&, bool);                          \
    prefix template device_array<int> row_ids_from<B>(const device_array<int>&, int64_t);                         \
    prefix template shared_pattern<int> empty_pattern<B>(const shape_of_rank<2>&);                                \
    prefix template shared_pattern<int> with_offsets<B>(const csr_pattern<int>&);                                 \
    prefix template shared_pattern<int> owned<B>(const csr_pattern<int>&);                                        \
    prefix template bool same_pattern<B>(const csr_pattern<int>&, const csr_pattern<int>&);                       \
    prefix template derived_pattern<int> transpose_pattern<B>(const csr_pattern<int>&);                           \
    prefix template const derived_pattern<int>& cached_transpose<B>(const csr_pattern<int>&);                     \
    prefix template derived_pattern<int> spadd_symbolic<B>(const csr_pattern<int>&, const csr_pattern<int>&, bool, const purpose&); \
    prefix template std::optional<narrowed_factors<int>> narrow_left_factor<B>(const csr_pattern<int>&, const csr_pattern<int>&);  \
    prefix template std::optional<narrowed_factors<int>> narrow_right_factor<B>(const csr_pattern<int>&, const csr_pattern<int>&); \
    prefix template shared_pattern<int> spgemm_symbolic<B>(const csr_pattern<int>&, const csr_pattern<int>&, const purpose&);
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#if defined(WEFT_COMPILED)

namespace weft::detail {

WEFT_SPARSE_INSTANCES(extern, backend::cpu)
#if defined(KOKKOS_ENABLE_CUDA)
WEFT_SPARSE_INSTANCES(extern, backend::cuda)
#endif

}  // namespace weft::detail

#endif
