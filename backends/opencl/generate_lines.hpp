#pragma once

#include <weft/backends/gpu/line_launch.hpp>
#include <weft/backends/opencl/generate_slabs.hpp>
#include <weft/backends/opencl/skeletons/lines.hpp>

#include <string>
#include <utility>
#include <vector>

namespace weft::detail::opencl {

/// The program of a kernel whose threads keep their lines in registers. It has no loop over a line, so a
/// value that several stages need is one variable.
class line_generator {
public:
    line_generator(std::vector<term> stages, const slab_variant& variant)
        : variant_(variant),
          whole_(parent_of(std::move(stages))),
          declared_(whole_),
          shared_(shared_names(whole_, variant.leaves)),
          pack_(variant.packs.back()),
          body_(shared_, functions_,
                {.is_contiguous = pack_ > 1, .in_box = variant.line_axis != 0, .shares_values = true}) {}

    std::string program() {
        const std::size_t rank = whole_.children.back().shape.size();
        const std::size_t outermost = rank - (variant_.line_axis + 1 == rank ? 2 : 1);
        body_.add_line("const uint along = LINE_AXIS;");
        for (std::size_t axis = 0; axis != rank; ++axis)
            body_.add_line(text("const uint i", axis, " = ",
                                axis == variant_.line_axis ? "0"
                                : axis == outermost ? "line"
                                                    : text("take_digit(all->grid.bases[", axis, "], &line)"),
                                ";"));
        for (int i = 0; i != variant_.kept_packs; ++i) body_.add_line(text("PLACE_PACK(", i, ")"));
        std::size_t leaf = 0;
        for (std::size_t number = 0; number != whole_.children.size(); ++number) {
            for_leaves(whole_.children[number], [&](const term& each) {
                if (each.is_local) body_.substitute(each, text("result", variant_.leaves[leaf].same_as));
                ++leaf;
            });
            if (variant_.packs[number] != 0) add_stage(number);
        }
        return text(
            program_head(uses_doubles(whole_), false), define("PACK", pack_), define("LINE_FAN", line_fan),
            define("LINE_AXIS", variant_.line_axis), functions_.source(), line_helpers, declarations_,
            slab_kernel_head(members_ + "    line_grid grid;\n", arrays_, variant_),
            "    local long room0[TEAM_SIZE * ", exchanged_bytes_ / 8,
            "] __attribute__((aligned(32)));\n    local long room1[TEAM_SIZE * ", exchanged_bytes_ / 8,
            "] __attribute__((aligned(32)));\n", variant_.guarded ? "    if (faults->found) return;\n" : "",
            "    START_LINE\n", body_.statements(), "    report(fault, faults);\n}\n");
    }

private:
    static term parent_of(std::vector<term> stages) {
        term parent;
        parent.kind = node_kind::together;
        parent.children = std::move(stages);
        return parent;
    }

    void add_stage(std::size_t number) {
        const term& stage = whole_.children[number];
        declarations_ += values_struct(stage, declared_, text("values", number));
        members_ += text("    values", number, " values", number, ";\n");
        for (const parameter& each : parameters_of(stage)) {
            const std::string name = declared_.of(each);
            if (each.is_array() && !each.owner->is_local)
                arrays_ += text("    global ", pointer_type(each), name, ",\n");
            if (!each.is_array() && each.owner != nullptr)
                declarations_ += define(name, text("all->values", number, ".", name));
        }
        find_walk(stage) != nullptr ? reduce(number) : store(stage);
    }

    void reduce(std::size_t number) {
        const term& stage = whole_.children[number];
        const term& terms = stage.source().children[0];
        const std::string type = functions_.type(terms.type);
        const std::string plus = functions_.binary(stage.source().operation, terms.type);
        const std::string sum = text("sum", number);
        body_.add_line(text(type, " ", sum, " = ", shared_.of(stage.source()), "_empty;"));
        for (int i = 0; i != variant_.kept_packs; ++i) {
            const std::string values =
                body_.define(terms.type, pack_, body_.read(terms, pack_, text("j", i)));
            body_.add_line(text("if (has_pack", i, ") ", sum, " = ", plus, "(", sum, ", ",
                                pairwise(plus, values, pack_, 0, pack_), ");"));
        }
        exchanged_bytes_ = larger(exchanged_bytes_, stage.source().operation.identity.size);
        const auto exchange = [&](std::string_view macro) {
            body_.add_line(text(macro, "(", type, ", ", plus, ", room", exchanges_++ % 2, ", ", sum, ")"));
        };
        if (variant_.has_wide_lines) exchange("GATHER_SHARERS");
        exchange("SHARE_TOTAL");

        const std::string result = finished(stage, sum, shared_, functions_);
        if (number + 1 != whole_.children.size())
            return body_.add_line(
                text("const ", functions_.type(stage.target().type), " result", number, " = ", result, ";"));
        body_.add_line(
            text("if (has_line && sharer == 0) *(", body_.address(stage.target(), "0"), ") = ", result, ";"));
    }

    void store(const term& stage) {
        const term& target = stage.target();
        std::vector<std::string> values;
        for (int i = 0; i != variant_.kept_packs; ++i)
            values.push_back(
                body_.define(target.type, pack_,
                             functions_.converted(body_.read(stage.source(), pack_, text("j", i)),
                                                  stage.source().type, target.type, pack_)));
        // A thread past the end reads what another may be about to overwrite.
        body_.add_line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
        for (std::size_t i = 0; i != values.size(); ++i)
            body_.add_line(text("if (has_line && has_pack", i, ") *(global ",
                                functions_.type(target.type, pack_), "*)(",
                                body_.address(target, text("j", i)), ") = ", values[i], ";"));
    }

    const slab_variant& variant_;
    term whole_;  ///< its children are the stages
    names declared_;
    names shared_;
    int pack_;
    function_table functions_;
    reader_source body_;
    std::string declarations_;
    std::string members_;
    std::string arrays_;
    std::size_t exchanged_bytes_ = 8;
    int exchanges_ = 0;
};

}  // namespace weft::detail::opencl
