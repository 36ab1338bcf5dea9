#pragma once

#include <weft/backends/gpu/slab_launch.hpp>
#include <weft/backends/opencl/generate_pairs.hpp>
#include <weft/backends/opencl/program_head.hpp>
#include <weft/backends/opencl/skeletons/pairs.hpp>
#include <weft/backends/opencl/skeletons/slabs.hpp>
#include <weft/backends/opencl/writer_source.hpp>

#include <span>
#include <string>
#include <vector>

namespace weft::detail::opencl {

struct slab_variant {
    std::vector<int> packs;  ///< of each stage; 0 if it does not run
    bool solo = false;
    bool guarded = false;
    bool values_in_buffer = false;
    std::vector<std::vector<leaf_facts>> paired;  ///< for each stage, empty unless it takes pairs of lines

    // Where threads keep lines in registers: see generate_lines.hpp.
    std::size_t line_axis = 0;
    int kept_packs = 0;
    bool has_wide_lines = false;  ///< more than `line_fan` threads share each
    std::vector<leaf_facts> leaves;

    friend auto operator<=>(const slab_variant&, const slab_variant&) = default;
};

/// The kernel's signature, after the struct of all that is no array. `all` points to that.
inline std::string slab_kernel_head(const std::string& members, const std::string& arrays,
                                    const slab_variant& variant) {
    return text("\ntypedef struct {\n", members, "} slab_values;\n",
                "\nkernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1))) void slabs(\n", arrays,
                variant.values_in_buffer ? "    constant slab_values* all" : "    slab_values given",
                ", STEP_PARAMETERS) {\n",
                variant.values_in_buffer ? "" : "    const slab_values* all = &given;\n");
}

/// The program of a kernel that runs in slabs: a function for each stage, and a kernel that calls them.
class slab_generator {
public:
    slab_generator(std::span<const term> stages, const slab_variant& variant)
        : stages_(stages), variant_(variant) {}

    std::string program() {
        const term& last = stages_.back();
        std::string work = totals_source(last, names(last), functions_, variant_.guarded);
        for (std::size_t number = 0; number != stages_.size(); ++number) {
            if (variant_.packs[number] != 0) work += stage_function(number);
        }
        return text(program_head(std::any_of(stages_.begin(), stages_.end(), uses_doubles), variant_.solo),
                    "\n", functions_.source(), define("PRODUCT_ROWS", slab_product_rows), slab_helpers,
                    define("PAIR_SIDE", pair_side), pair_helpers, structs_, work,
                    slab_kernel_head(members_, arrays_, variant_), "    local long room[",
                    team_local_bytes / 8, "] __attribute__((aligned(32)));\n",
                    "    local long exchange[TEAM_SIZE * ", exchanged_bytes_ / 8,
                    "] __attribute__((aligned(32)));\n", "    const values", stages_.size() - 1,
                    " from_host = all->values", stages_.size() - 1,
                    ";\n    START_WRITING;\n    const int thread = get_local_id(0);\n", calls_,
                    "    FINISH_WRITING;\n}\n");
    }

private:
    static constexpr pack_layout in_slab{.in_slab = true};

    std::string stage_function(std::size_t number) {
        const term& stage = stages_[number];
        const names identifiers(stage);
        const std::size_t rank = stage.shape.size();
        const term* product = find_term(stage, node_kind::opaque);
        std::string parameters;
        std::string arguments;
        std::string moves;
        for (const parameter& each : parameters_of(stage)) {
            const std::string name = identifiers.of(each);
            if (each.source == source_in_record::stride && each.role == "stride" && !each.owner->is_local &&
                (product == nullptr || each.owner != &product->children[1]))
                moves += text("    ", identifiers.of(*each.owner), "_offset += corner", each.number, " * ",
                              name, ";\n");
            if (!each.is_array()) continue;
            const std::string type = text(each.owner->is_local ? "local " : "global ", pointer_type(each));
            // Storing the totals takes the last stage's own names.
            const std::string outer = number + 1 == stages_.size() ? name : text("stage", number, "_", name);
            parameters += text(type, name, ", ");
            arguments += text(each.owner->is_local ? text("(", type, ")room") : outer, ", ");
            if (!each.owner->is_local) arrays_ += text("    ", type, outer, ",\n");
        }
        members_ += text("    values", number, " values", number, "; grid", number, " grid", number, ";\n");
        calls_ +=
            text(calls_.empty() ? "" : "    barrier(CLK_LOCAL_MEM_FENCE);\n", "    run_stage", number, "(",
                 arguments, "all->values", number, ", all->grid", number, ", exchange, &total, &fault);\n");

        const int pack = variant_.packs[number];
        std::string cuts;
        std::string places;
        for (std::size_t axis = 0; axis != rank; ++axis) {
            cuts += text(" CUT_AXIS(", axis, ")");
            places += text("        PLACE_UNIT(", axis, ", ",
                           axis + 1 == rank ? "rest" : text("take_digit(axes[", axis, "].units, &rest)"),
                           axis == 0 ? text(" * ", pack) : "", ")\n");
        }
        const bool takes_pairs = !variant_.paired[number].empty();
        const bool reduces = !takes_pairs && find_walk(stage) != nullptr;
        const std::string head = text(parameters, "values", number, " from_host, ");
        structs_ += values_struct(stage, identifiers, text("values", number));
        const std::string reader = reduces ? term_reader(number, identifiers, head) : "";
        const std::string body =
            product != nullptr ? dense_product(number, identifiers)
            : takes_pairs
                ? text("    for (uint patch = get_local_id(0); patch < PATCHES; patch += TEAM_SIZE) {\n",
                       pair_patch_source(stage, variant_.paired[number], pack, true, functions_), "    }\n")
                : text("    FOR_UNITS {\n        START_UNIT\n", places,
                       "        terms = is_inside ? terms : 0;\n",
                       reduces ? reduction(number, identifiers) : elements(number, identifiers), "    }\n");
        return text(shorthands(stage, identifiers, "from_host."),
                    "typedef struct { slab_stage stage; slab_axis axes[", rank, "]; } grid", number, ";\n",
                    reader, "\nINLINE void run_stage", number, "(", head, "grid", number,
                    " grid, local long* exchange, running_totals* total, index_fault* fault) {\n",
                    "    const slab_stage stage = grid.stage;\n    const slab_axis* axes = grid.axes;\n   ",
                    cuts, "\n", moves, body, "}\n");
    }

    std::string dense_product(std::size_t number, const names& identifiers) {
        const term& product = stages_[number].source();
        const int pack = variant_.packs[number];
        reader_source arrays(identifiers, functions_, {.is_contiguous = pack > 1});
        return text("    MULTIPLY_SLAB(", functions_.type(product.type), ", ",
                    functions_.type(product.type, pack), ", ", pack, ", ",
                    arrays.address(product.children[0], "j"), ", ", arrays.address(product.children[1], "j"),
                    ", ", arrays.address(stages_[number].target(), "j"), ")\n");
    }

    static std::string line_of_unit(const term& stage) {
        std::string statements;
        for (std::size_t axis = 1; axis < stage.shape.size(); ++axis)
            statements += text("        const int i", axis, " = at", axis, ";\n");
        return statements;
    }

    std::string elements(std::size_t number, const names& identifiers) {
        const int pack = variant_.packs[number];
        const term& stage = stages_[number];
        const char* walked = variant_.solo ? "0" : "stage.axis";
        std::string position;
        for (std::size_t axis = 0; axis != stage.shape.size(); ++axis)
            position += text("        const int ", axis == 0 ? text("j") : text("i", axis), " = ", walked,
                             " == ", axis, " ? k : at", axis, ";\n");
        return text("        running_totals* const of_slab = total;\n        const int unit = ", walked,
                    " == 0 ? ", pack, " : 1", ";\n        for (int k = sharer * unit; k < terms;) {\n",
                    "        running_totals part = NO_TOTALS, *total = &part;\n",
                    "        for (const int end = min(terms, k + 256 * sharers * unit); k < end; k += "
                    "sharers * unit) {\n",
                    position, writer_source(stage, pack, in_slab, identifiers, functions_).statements(),
                    "        }\n",
                    number + 1 == stages_.size() ? "        ADD_TOTALS(*of_slab, part);\n" : "",
                    "        }\n");
    }

    std::string term_reader(std::size_t number, const names& identifiers, const std::string& head) {
        const term& terms = stages_[number].source().children[0];
        reader_source body(identifiers, functions_, in_slab);
        const std::string value = body.read(terms, variant_.packs[number]);
        const std::string position = listed(stages_[number].shape.size(), [](std::size_t axis) {
            return axis == 0 ? text("int j") : text("int i", axis);
        });
        return text("\nINLINE ", functions_.type(terms.type, variant_.packs[number]), " read_terms", number,
                    "(", head, position, ", index_fault* fault) {\n", body.statements(), "    return ", value,
                    ";\n}\n");
    }

    std::string reduction(std::size_t number, const names& identifiers) {
        const term& stage = stages_[number];
        const term& walk = stage.source();
        const element_type sum = walk.children[0].type;
        const int pack = variant_.packs[number];
        exchanged_bytes_ = larger(exchanged_bytes_, walk.operation.identity.size);

        std::string arguments;
        for (const parameter& each : parameters_of(stage))
            arguments += each.is_array() ? identifiers.of(each) + ", " : "";
        const std::string position = listed(stage.shape.size(), [](std::size_t axis) {
            return text("stage.axis == ", axis, " ? k : at", axis);
        });
        const std::string type = functions_.type(sum);
        const std::string plus = functions_.binary(walk.operation, sum);
        std::string chosen_lane;
        for (int lane = pack - 1; lane != 0; --lane)
            chosen_lane += text("lane == ", lane, " ? ", lane_of("sum", lane, pack), " : ");
        return text("        ADD_TERMS(", functions_.type(sum, pack), ", ",
                    functions_.binary(walk.operation, sum, pack), ", (",
                    functions_.splat(sum, pack, identifiers.of(walk) + "_empty"), "), stage.axis == 0 ? ",
                    pack, " : 1, read_terms", number, "(", arguments, "from_host, ", position, ", fault))\n",
                    line_of_unit(stage), "        for (int lane = 0; lane < (stage.axis == 0 ? 1 : ", pack,
                    "); ++lane) {\n            ", type, " own_total = stage.axis == 0 ? ",
                    pairwise(plus, "sum", pack, 0, pack), " : ", chosen_lane, lane_of("sum", 0, pack),
                    ";\n            COMBINE_SHARERS(", type, ", ", plus,
                    ", own_total)\n            if (terms > 0 && sharer == 0) *(",
                    reader_source(identifiers, functions_).address(stage.target(), "(at0 + lane)"),
                    ") = ", finished(stage, "own_total", identifiers, functions_), ";\n        }\n");
    }

    std::span<const term> stages_;
    const slab_variant& variant_;
    function_table functions_;
    std::string structs_;
    std::string arrays_;
    std::string members_;
    std::string calls_;
    std::size_t exchanged_bytes_ = 8;
};

}  // namespace weft::detail::opencl
