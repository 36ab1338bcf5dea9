#pragma once

#include <weft/backends/opencl/program_head.hpp>
#include <weft/backends/opencl/skeletons/along_axis.hpp>
#include <weft/backends/opencl/writer_source.hpp>

#include <span>
#include <string>

namespace weft::detail::opencl {

/// The first round of several reductions on one grid: see backends/kokkos/cuda/siblings.hpp.
class sibling_generator {
public:
    explicit sibling_generator(int pack) : pack_(pack) {}

    std::string program(std::span<const term> walks) {
        for (std::size_t number = 0; number != walks.size(); ++number)
            add(walks[number], text("walk", number, "_"));
        return text(program_head(std::any_of(walks.begin(), walks.end(), uses_doubles), false),
                    define("PACK", pack_), functions_.source(), axis_helpers, structs_, readers_,
                    "\nkernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))\nvoid siblings(",
                    parameters_, "axis_grid grid) {\n    local uchar room[TEAM_SIZE * ", widest_,
                    "] __attribute__((aligned(128)));\n    PLACE_IN_WALK\n", starts_, "    FOR_OWN_TERMS {\n",
                    steps_, "    }\n", ends_, "}\n");
    }

private:
    /// Its names start with `own`.
    void add(const term& work, const std::string& own) {
        const term& walk = work.source();
        const term& terms = walk.children[0];
        const names identifiers(work);
        std::string arrays;
        std::string arguments;
        for (const parameter& each : parameters_of(work)) {
            if (!each.is_array()) continue;
            arrays += text("global ", pointer_type(each), identifiers.of(each), ", ");
            parameters_ += text("global ", pointer_type(each), own, identifiers.of(each), ", ");
            arguments += text(own, identifiers.of(each), ", ");
        }
        parameters_ +=
            text(own, "values ", own, "given, global ", functions_.type(terms.type), "* ", own, "totals,\n");
        structs_ += values_struct(work, identifiers, own + "values");

        const std::string packs = functions_.type(terms.type, pack_);
        readers_ += text(shorthands(work, identifiers, "from_host."), "\nINLINE ", packs, " ", own, "empty(",
                         own, "values from_host) { return ",
                         functions_.splat(terms.type, pack_, identifiers.of(walk) + "_empty"), "; }\n");
        const auto step = [&](bool is_quick, const std::string& plus, const std::string& sum) {
            reader_source body(identifiers, functions_);
            const std::string value = is_quick ? body.read_quick(terms, pack_) : body.read(terms, pack_);
            readers_ += text(
                "\nINLINE ", is_quick ? functions_.type(terms.operation.quick.type, pack_) : packs, " ", sum,
                "_terms(", arrays, own, "values from_host, long line, long axis, long k, long j) {\n",
                position_of_line(work.shape.size(), true), body.statements(), "    return ", value, ";\n}\n");
            return text("        ", sum, " = ", plus, "(", sum, ", ", sum, "_terms(", arguments, own,
                        "given, strand, grid.axis, k, grid.axis == 0 ? k : column));\n");
        };

        const std::string total = own + "total";
        const std::string start = text(total, " = ", own, "empty(", own, "given);\n");
        const std::string careful = step(false, functions_.binary(walk.operation, terms.type, pack_), total);
        starts_ += text("    ", packs, " ", start);
        if (terms.operation.quick.terms == nullptr) {
            steps_ += careful;
        } else {
            const quick_functions quick(terms, pack_, functions_);
            const element_type sum = terms.operation.quick.type;
            starts_ += text("    ", functions_.type(sum, pack_), " ", own,
                            "quick = ", functions_.splat(sum, pack_, text("(", functions_.type(sum), ")(0)")),
                            ";\n");
            steps_ += step(true, quick.plus, own + "quick");
            ends_ += text("    ", total, " = ", quick.completed, "(", own, "quick);\n    if (false");
            for (int lane = 0; lane != pack_; ++lane)
                ends_ += text(" || !", quick.holds, "(", lane_of(total, lane, pack_), ".x)");
            ends_ += text(") {\n        ", start, "        FOR_OWN_TERMS\n", careful, "    }\n");
        }
        leave_total(walk, own);
    }

    void leave_total(const term& walk, const std::string& own) {
        const element_type sum = walk.children[0].type;
        const std::string total = own + "total";
        ends_ += text("    barrier(CLK_LOCAL_MEM_FENCE);\n    COMBINE_ACROSS(",
                      functions_.binary(walk.operation, sum, pack_), ", (local ", functions_.type(sum, pack_),
                      "*)room + thread - sharer * lanes, sharer, sharers, lanes, ", total,
                      ")\n    if (active && sharer == 0 && grid.axis == 0) ", own, "totals[piece] = ",
                      pairwise(functions_.binary(walk.operation, sum), total, pack_, 0, pack_), ";\n");
        for (int lane = 0; lane != pack_; ++lane)
            ends_ += text("    if (active && sharer == 0 && grid.axis != 0) ", own,
                          "totals[piece * grid.width + column + ", lane, "] = ", lane_of(total, lane, pack_),
                          ";\n");
        widest_ = larger(widest_, walk.operation.identity.size * static_cast<std::size_t>(pack_));
    }

    int pack_;
    function_table functions_;
    std::string structs_;  ///< they come before the macros that have their members' names
    std::string readers_;
    std::string parameters_;
    std::string starts_;
    std::string steps_;
    std::string ends_;
    std::size_t widest_ = 0;
};

}  // namespace weft::detail::opencl
