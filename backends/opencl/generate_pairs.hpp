#pragma once

#include <weft/backends/gpu/tuning.hpp>
#include <weft/backends/opencl/leaves.hpp>
#include <weft/backends/opencl/writer_source.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <span>
#include <string>

// Reductions over pairs of lines: see backends/kokkos/kernel/pairs.hpp. Here a thread's pairs are written out
// in full, and the driver finds the loads that they share.

namespace weft::detail::opencl {

/// The axes that go from line to line.
inline constexpr axis_set paired_axes = 0b110;

inline bool suits_pair_patches(const kernel& work, int pack) {
    return reads_pairs_of_lines(work) && has_contiguous_lines(work, role::target) && work.extent(0) > 0 &&
           work.extent(0) / pack <= longest_run && smaller(work.extent(1), work.extent(2)) >= pair_side &&
           work.extent(1) * work.extent(2) < most_positions_in_launch() / 16;
}

/// Statements that store the totals of `patch`, among `size1` by `size2` pairs of lines of `size0`.
inline std::string pair_patch_source(term stage, std::span<const leaf_facts> facts, int pack, bool in_slab,
                                     function_table& functions) {
    const names identifiers = shared_names(stage, facts);
    const term& walk = stage.source();
    const term& terms = walk.children[0];
    const auto sum_of = [&](const term& summed, const std::string& plus) {
        reader_source body(identifiers, functions, {.in_slab = in_slab, .is_contiguous = true});
        const std::string values = body.define(summed.type, pack, body.read(summed, pack));
        return text(body.statements(), "    sum = ", plus, "(sum, ", pairwise(plus, values, pack, 0, pack),
                    ");\n");
    };
    const std::string plus = functions.binary(walk.operation, terms.type);
    const std::string empty = identifiers.of(walk) + "_empty";
    const auto store = [&](const std::string& total) {
        return text("    *(", reader_source(identifiers, functions).address(stage.target(), ""),
                    ") = ", finished(stage, total, identifiers, functions), ";\n");
    };

    const quick_description& quick = terms.operation.quick;
    const bool is_quick = quick.terms != nullptr && walk.operation.symbol == "+";
    const element_type sum = is_quick ? terms.children[0].type : terms.type;
    std::string adding;
    std::string ending;
    if (is_quick) {
        // The names are by address, so the node itself stands in for its quick form meanwhile.
        term& changed = stage.children[0].children[0];
        const auto form = std::exchange(changed.operation.opencl, quick.terms);
        const element_type total = std::exchange(changed.type, sum);
        adding = sum_of(changed, functions.call("add", "return a + b;", {sum, {sum, sum}}, 1));
        changed.operation.opencl = form;
        changed.type = total;
        ending = text(
            "    if (!", functions.call("holds", quick.holds(), {type_of<int>, {sum}}, 1),
            "(sums[pair])) failed |= 1 << pair;\n",
            store(text(functions.call("completed", quick.completed(), {total, {sum}}, 1), "(sums[pair])")),
            "    } }\n    for (int pair = 0; failed >> pair != 0; ++pair) if (failed >> pair & 1) { {\n",
            "    PLACE_PAIR\n    ", functions.type(total), " sum = ", empty,
            ";\n    for (int j = 0; j < size0; j += ", pack, ") {\n", sum_of(terms, plus), "    }\n",
            store("sum"));
    } else {
        adding = sum_of(terms, plus);
        ending = store("sums[pair]");
    }
    return text("    START_PATCH {\n    int failed = 0;\n    ", functions.type(sum),
                " sums[PAIR_SIDE * PAIR_SIDE];\n    FOR_PAIRS sums[pair] = ", empty, is_quick ? ".x" : "",
                ";\n    _Pragma(\"unroll 1\") for (int j = 0; j < size0; j += ", pack,
                ") FOR_PAIRS {\n    PLACE_PAIR\n    ", functions.type(sum), " sum = sums[pair];\n", adding,
                "    sums[pair] = sum;\n    }\n    FOR_PAIRS { {\n    PLACE_PAIR\n", ending,
                "    } }\n    }\n");
}

}  // namespace weft::detail::opencl
