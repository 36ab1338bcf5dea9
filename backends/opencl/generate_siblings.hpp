#pragma once

#include <weft/backends/opencl/program_head.hpp>
#include <weft/backends/opencl/skeletons/along_axis.hpp>
#include <weft/backends/opencl/writer_source.hpp>

#include <span>
#include <string>

namespace weft::detail::opencl {

/// The first round of several reductions on one grid. A thread takes each term for all of them in turn.
inline std::string generate_siblings(std::span<const term> walks, int pack) {
    function_table functions;
    std::string structs;  // before the macros that have their members' names
    std::string readers;
    std::string parameters;
    std::string starts;
    std::string steps;
    std::string ends;
    std::size_t widest = 0;
    for (std::size_t number = 0; number != walks.size(); ++number) {
        const term& work = walks[number];
        const term& walk = work.source();
        const names identifiers(work);
        const element_type sum = walk.children[0].type;
        const std::string own = text("walk", number, "_");
        const std::string packs = functions.type(sum, pack);
        const std::string plus = functions.binary(walk.operation, sum, pack);
        std::string arrays;
        std::string arguments;
        for (const parameter& each : parameters_of(work)) {
            if (!each.is_array()) continue;
            arrays += text("global ", pointer_type(each), identifiers.of(each), ", ");
            parameters += text("global ", pointer_type(each), own, identifiers.of(each), ", ");
            arguments += text(own, identifiers.of(each), ", ");
        }
        parameters +=
            text(own, "values ", own, "given, global ", functions.type(sum), "* ", own, "totals,\n");

        reader_source body(identifiers, functions);
        const std::string terms = body.read(walk.children[0], pack);
        structs += values_struct(work, identifiers, own + "values");
        readers += text(shorthands(work, identifiers, "from_host."), "\nINLINE ", packs, " ", own, "terms(",
                        arrays, own, "values from_host, long line, long axis, long k, long j) {\n",
                        position_of_line(work.shape.size(), true), body.statements(), "    return ", terms,
                        ";\n}\n\nINLINE ", packs, " ", own, "empty(", own, "values from_host) { return ",
                        functions.splat(sum, pack, identifiers.of(walk) + "_empty"), "; }\n");
        const std::string total = own + "total";
        starts += text("    ", packs, " ", total, " = ", own, "empty(", own, "given);\n");
        steps += text("        ", total, " = ", plus, "(", total, ", ", own, "terms(", arguments, own,
                      "given, strand, grid.axis, k, grid.axis == 0 ? k : column));\n");
        ends += text("    barrier(CLK_LOCAL_MEM_FENCE);\n    COMBINE_ACROSS(", plus, ", (local ", packs,
                     "*)room + thread - sharer * lanes, sharer, sharers, lanes, ", total,
                     ")\n    if (active && sharer == 0 && grid.axis == 0) ", own, "totals[piece] = ",
                     pairwise(functions.binary(walk.operation, sum), total, pack, 0, pack), ";\n");
        for (int lane = 0; lane != pack; ++lane)
            ends += text("    if (active && sharer == 0 && grid.axis != 0) ", own,
                         "totals[piece * grid.width + column + ", lane, "] = ", lane_of(total, lane, pack),
                         ";\n");
        widest = larger(widest, walk.operation.identity.size * static_cast<std::size_t>(pack));
    }
    return text(program_head(std::any_of(walks.begin(), walks.end(), uses_doubles), false),
                define("PACK", pack), functions.source(), axis_helpers, structs, readers,
                "\nkernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))\nvoid siblings(", parameters,
                "axis_grid grid) {\n    local uchar room[TEAM_SIZE * ", widest,
                "] __attribute__((aligned(128)));\n    PLACE_IN_WALK\n", starts, "    FOR_OWN_TERMS {\n",
                steps, "    }\n", ends, "}\n");
}

}  // namespace weft::detail::opencl
