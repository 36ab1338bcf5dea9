#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/record.hpp>
#include <weft/detail/sparse/row_slices.hpp>

#include <string>
#include <utility>

namespace weft::detail {

/// How a sparse matrix is multiplied by a dense operand. Each back end chooses in one function, from sizes,
/// strides, layouts and what is cached with the pattern, so that `explain` can ask it too.
enum class strategy {
    rows,         ///< SpMV or SpMM: a thread takes whole rows
    narrow_rows,  ///< SpMM: the same, without opening the dense rows ahead
    merge_path,   ///< SpMV or SpMM: teams take equal shares of the entries and row ends
    columns,      ///< SpMV: see transposed_origin.hpp. It falls back where that matrix proves unsuited
    hot_columns,  ///< SpMV: see gpu/hot_columns.hpp. It falls back where the matrix proves not to be skewed
    slices,       ///< SpMV or a narrow SpMM: a lane or a thread takes each row of a frozen matrix's slice
};

/// An offloaded kernel cannot read the slices that were made for its device's teams.
inline bool reads_slices(const kernel& work, bool in_teams) {
    if (!work.type->may_read_slices) return false;
    const row_slices* layout = work.matrix->slices;
    return layout != nullptr && layout->serves(work.domain) && layout->for_teams == in_teams;
}

/// What a back end tells `explain` of how it runs a kernel.
struct kernel_placement {
    std::string remark;
    int64_t sliced_bytes = 0;  ///< of a frozen matrix, if it is read in slices
};

/// It is empty unless the kernel has a sparse product.
kernel_placement placement_of_product(const kernel& work, strategy (*choose)(const kernel&));

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE kernel_placement placement_of_product(const kernel& work,
                                                       strategy (*choose)(const kernel&)) {
    if (!work.is(kernel_kind::sparse_product)) return {};
    const strategy chosen = choose(work);
    const row_slices* layout = work.matrix->slices;
    std::string remark =
        text("strategy: ", work.rank() == 1 ? "SpMV" : "SpMM",
             chosen == strategy::rows          ? " by rows"
             : chosen == strategy::slices      ? " by slices"
             : chosen == strategy::narrow_rows ? " by narrow rows"
             : chosen == strategy::hot_columns
                 ? (compressed_rows_of(*work.matrix).is_skewed()
                        ? " by segmented sums, with the hot columns in shared memory"
                        : " along the merge path, or with hot columns if its first product finds some")
             : chosen == strategy::merge_path
                 ? " along the merge path"
                 : " by columns, in the stored matrix's order, where its pattern suits that",
             layout == nullptr ? ""
             : chosen == strategy::slices || layout->kind == slice_kind::none
                 ? "; frozen as " + layout->remark
                 : "; on the compressed rows of a matrix that is also frozen as " + layout->remark);
    return {std::move(remark), chosen == strategy::slices && layout != nullptr ? layout->bytes : 0};
}

#endif

}  // namespace weft::detail
