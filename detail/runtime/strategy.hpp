#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/record.hpp>

#include <string>

namespace weft::detail {

/// How a sparse matrix is multiplied by a dense operand. Each back end chooses in one function, from sizes
/// and strides alone, so that `explain` can ask it too.
enum class strategy {
    rows,         ///< SpMV or SpMM: a thread takes whole rows
    narrow_rows,  ///< SpMM: the same, without opening the dense rows ahead
    merge_path,   ///< SpMV or SpMM: teams take equal shares of the entries and row ends
    columns,      ///< SpMV: see transposed_origin.hpp. It falls back where that matrix proves unsuited
};

/// For `explain`. It is empty unless the kernel has a sparse product.
std::string remark_on_strategy(const kernel& work, strategy (*choose)(const kernel&));

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE std::string remark_on_strategy(const kernel& work, strategy (*choose)(const kernel&)) {
    if (!work.is(kernel_kind::sparse_product)) return {};
    const strategy chosen = choose(work);
    return text("strategy: ", work.rank() == 1 ? "SpMV" : "SpMM",
                chosen == strategy::rows          ? " by rows"
                : chosen == strategy::narrow_rows ? " by narrow rows"
                : chosen == strategy::merge_path
                    ? " along the merge path"
                    : " by columns, in the stored matrix's order, where its pattern suits that");
}

#endif

}  // namespace weft::detail
