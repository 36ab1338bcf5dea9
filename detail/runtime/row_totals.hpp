#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/slab_stage.hpp>

#include <algorithm>
#include <span>

// A sparse product's kernel may take each block of rows through the row totals that it uses first, while
// their entries are in the cache: see passes/row_stages.hpp. The product is the last of its stages.

namespace weft::detail {

/// Whether all stages walk the rows of one pattern, and the last writes nothing that the others read.
bool may_share_rows(std::span<const slab_stage> stages);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE bool may_share_rows(std::span<const slab_stage> stages) {
    const kernel& last = *stages.back().work;
    return last.positions() > 0 && std::all_of(stages.begin(), stages.end(), [&](const slab_stage& stage) {
               const kernel& work = *stage.work;
               const auto is_overwritten = [&](const operand& each) {
                   return each.is(role::target) && reads_from(work, each);
               };
               return work.matrix == last.matrix && work.domain[0] == last.matrix->rows &&
                      (&work == &last ||
                       std::none_of(last.operands.begin(), last.operands.end(), is_overwritten));
           });
}

#endif

}  // namespace weft::detail
