#pragma once

#include <weft/backends/opencl/reader_source.hpp>
#include <weft/backends/opencl/skeletons/common.hpp>
#include <weft/backends/opencl/skeletons/elements.hpp>
#include <weft/backends/opencl/skeletons/matrix_matrix.hpp>
#include <weft/backends/opencl/skeletons/matrix_vector.hpp>
#include <weft/backends/opencl/skeletons/tasks.hpp>
#include <weft/detail/schedule/team_grid.hpp>

#include <algorithm>
#include <string>

namespace weft::detail::opencl {

/// A program is fixed skeletons around the generated functions that they call: `read_operand` on the way into
/// a product, and `write_pack` and `write_one` on the way out.
class generator {
public:
    generator(const kernel_description& work, int pack)
        : work_(work), product_(find_product(work.value)), pack_(pack), names_(work) {}

    std::string program() {
        // These fill the function table, which the program needs before them.
        std::string fused = writer("write_pack", pack_);
        if (product_ == nullptr) {
            fused += writer("write_one", 1);
        } else {
            fused += operand_reader();
        }
        const std::string definitions = text(settings(), reduction_settings(), product_settings());

        std::string source =
            text(definitions, parameter_lists(), prelude, "\n", functions_.source(), fused, team_helpers);
        if (uses_doubles(work_.value) || uses_doubles(work_.target))
            source.insert(0, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
        if (product_ == nullptr) return text(source, elements_kernel);
        return text(source, task_kernels,
                    work_.domain.size() == 1 ? matrix_vector_kernel : matrix_matrix_kernel);
    }

private:
    static bool uses_doubles(const term& root) {
        return root.type == type_of<double> ||
               std::any_of(root.children.begin(), root.children.end(), uses_doubles);
    }

    static std::string define(std::string_view name, const auto& value) {
        return text("#define ", name, " ", value, "\n");
    }

    static std::string alias(std::string_view name, element_type type, int length = 1) {
        return text("typedef ", pack_name(type, length), " ", name, ";\n");
    }

    std::string binary(const operation_description& operation, element_type type, int length) {
        return functions_.call(operation, {type, type}, length);
    }

    [[nodiscard]] std::string settings() const {
        return text(define("TEAM_SIZE", team_size), define("PACK", pack_),
                    define("RANK", work_.domain.size()), define("REDUCES", work_.reduction.has_value()),
                    alias("value_type", work_.value.type));
    }

    std::string reduction_settings() {
        if (!work_.reduction) return "";
        reader_source body(names_, functions_);
        return define("COMBINE", binary(*work_.reduction, work_.value.type, 1)) +
               define("STORE_TOTAL(total)",
                      text("*(", body.address(work_.target, "j"), ") = ", converted("total", 1)));
    }

    std::string product_settings() {
        if (product_ == nullptr) return "";
        reader_source body(names_, functions_);
        const auto& parts = product_->children[0].children;
        return text(define("STAGED_ENTRIES", staged_entries), define("STRIP", strip_length),
                    define("LONGEST_ROW_WITHOUT_STRIPS", longest_row_without_strips),
                    define("IN_FLIGHT", entries_in_flight),
                    define("OFFSETS", text("(", body.address(parts[0], ""), ")")),
                    define("COLUMNS", text("(", body.address(parts[1], ""), ")")),
                    define("VALUES", text("(", body.address(parts[2], ""), ")")),
                    define("PLUS", binary(product_->operation, product_->type, pack_)),
                    define("TIMES", binary(product_->multiply, product_->type, pack_)),
                    alias("index_type", parts[0].type), alias("sum_type", product_->type),
                    alias("sum_pack", product_->type, pack_));
    }

    [[nodiscard]] std::string parameter_lists() const {
        std::string declarations;
        std::string uses;
        const term* last_owner = nullptr;
        for (const parameter& each : parameters_of(work_)) {
            const std::string_view separator = uses.empty()               ? " \\\n    "
                                               : each.owner == last_owner ? ", "
                                                                          : ", \\\n    ";
            const std::string type = opencl_name_of(each.value.type);
            const std::string_view qualifier = each.owner == &work_.target ? "global " : "global const ";
            declarations += text(separator, each.storage == nullptr ? type : text(qualifier, type, "*"), " ",
                                 names_.of(each));
            uses += text(separator, names_.of(each));
            last_owner = each.owner;
        }
        return text("\n#define PARAMETERS", declarations, "\n#define ARGUMENTS", uses, "\n");
    }

    /// Declares the position `i1`, `i2`, ... of `line`.
    [[nodiscard]] std::string position() const {
        std::string statements;
        for (std::size_t axis = 1; axis < work_.domain.size(); ++axis) {
            statements += axis + 1 == work_.domain.size() ? text("    long i", axis, " = line;\n")
                                                          : text("    long i", axis, " = line % extent", axis,
                                                                 ";\n    line /= extent", axis, ";\n");
        }
        return statements;
    }

    /// Assignment converts only upwards, or between integers, which a C cast does.
    std::string converted(const std::string& value, int length) {
        if (work_.value.type == work_.target.type) return value;
        const operation_description conversion{"assign", "", [] { return std::string("a"); }, {}};
        return text(functions_.call(conversion, {work_.target.type, work_.value.type, 1}, length), "(", value,
                    ")");
    }

    /// Combines `count` lanes of a pack as a tree, which rounds less than a chain.
    static std::string pairwise(const std::string& combine, const std::string& pack, int first, int count) {
        if (count == 1) return lane_of(pack, first);
        return text(combine, "(", pairwise(combine, pack, first, count / 2), ", ",
                    pairwise(combine, pack, first + count / 2, count / 2), ")");
    }

    std::string operand_reader() {
        reader_source body(names_, functions_);
        const std::string value = body.read(product_->children[1], pack_);
        return text("\nINLINE sum_pack read_operand(PARAMETERS, long line, long j, index_fault* fault) {\n",
                    position(), body.statements(), "    return ", value, ";\n}\n");
    }

    std::string writer(std::string_view name, int length) {
        reader_source body(names_, functions_);
        const std::string value = body.read(work_.value, length);
        std::string result;
        if (work_.reduction) {
            const std::string combine = binary(*work_.reduction, work_.value.type, 1);
            result = text("    *total = ", combine, "(*total, ",
                          length == 1 ? value : pairwise(combine, text("(", value, ")"), 0, length), ");\n");
        } else if (length == 1) {
            result = text("    *(", body.address(work_.target, "j"), ") = ", converted(value, 1), ";\n");
        } else {
            result = text("    *(global ", pack_name(work_.target.type, length), "*)(",
                          body.address(work_.target, ""), " + j) = ", converted(value, length), ";\n");
        }
        return text("\nINLINE void ", name, "(PARAMETERS, long line, long j, ",
                    product_ == nullptr ? "" : "sum_pack product, ",
                    "value_type* total, index_fault* fault) {\n", position(), body.statements(), result,
                    "}\n");
    }

    const kernel_description& work_;
    const term* product_;
    int pack_;
    names names_;
    function_table functions_;
};

inline std::string generate(const kernel_description& work, int pack) {
    return generator(work, pack).program();
}

}  // namespace weft::detail::opencl
