#pragma once

#include <weft/detail/runtime/explain/dry_run.hpp>

#include <algorithm>
#include <string>

// What `explain` says of the loops that a dense kernel takes. The last word is with the back end, which also
// looks at the element types, and at which values the stages share.

namespace weft::detail {

/// Empty for a plain kernel of one stage.
inline std::string remark_on_loops(const dry_kernel& shown, const slab_limits& limits) {
    if (shown.is_library_call)
        return text("strategy: ", limits.epilogue_library, ", with the users as its epilogue");
    const bool has_pairs = limits.takes_pairs &&
                           std::any_of(shown.stages.begin(), shown.stages.end(), [](const slab_stage& stage) {
                               return stage.runs && reads_pairs_of_lines(*stage.work);
                           });
    constexpr std::string_view pairs = "several pairs of lines together, or else one total at a time";
    if (shown.slabs == nullptr) return has_pairs ? text("strategy: ", pairs) : "";
    const kernel& last = shown.slabs->last();
    const auto fits_registers = [&](std::size_t axis) {
        return last.extent(axis) * static_cast<int64_t>(last.type->widest_element) <=
               (axis == 0 ? limits.longest_line_bytes : limits.longest_kept_column_bytes);
    };
    if (shown.may_take_lines && has_whole_lines(*shown.slabs) && fits_registers(axis_of_lines(*shown.slabs)))
        return text("strategy: all stages on one line at a time, or else on one slab of ",
                    shown.slabs->shape());
    return text("strategy: all stages on one slab of ", shown.slabs->shape(), " at a time",
                has_pairs ? "; " : "", has_pairs ? pairs : "");
}

}  // namespace weft::detail
