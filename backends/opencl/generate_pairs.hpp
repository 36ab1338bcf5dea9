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
    const auto sum_of = [&](bool quickly, const std::string& plus) {
        reader_source body(identifiers, functions, {.in_slab = in_slab, .is_contiguous = true});
        const std::string values =
            quickly ? body.read_quick(terms, pack) : body.define(terms.type, pack, body.read(terms, pack));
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
    const element_type sum = is_quick ? quick.type : terms.type;
    std::string adding;
    std::string ending;
    if (is_quick) {
        const quick_functions plain(terms, 1, functions);
        adding = sum_of(true, plain.plus);
        ending =
            text("    if (!", plain.holds, "(sums[pair])) failed |= 1 << pair;\n",
                 store(plain.completed + "(sums[pair])"),
                 "    } }\n    for (int pair = 0; failed >> pair != 0; ++pair) if (failed >> pair & 1) { {\n",
                 "    PLACE_PAIR\n    ", functions.type(terms.type), " sum = ", empty,
                 ";\n    for (int j = 0; j < size0; j += ", pack, ") {\n", sum_of(false, plus), "    }\n",
                 store("sum"));
    } else {
        adding = sum_of(false, plus);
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
