#pragma once

#include <weft/backends/gpu/solo_grids.hpp>
#include <weft/backends/gpu/step.hpp>
#include <weft/backends/gpu/variant.hpp>
#include <weft/backends/opencl/generate_pairs.hpp>
#include <weft/backends/opencl/generate_scatters.hpp>
#include <weft/backends/opencl/program_head.hpp>
#include <weft/backends/opencl/skeletons/along_axis.hpp>
#include <weft/backends/opencl/skeletons/boxes.hpp>
#include <weft/backends/opencl/skeletons/common.hpp>
#include <weft/backends/opencl/skeletons/elements.hpp>
#include <weft/backends/opencl/skeletons/gemm.hpp>
#include <weft/backends/opencl/skeletons/merge_path.hpp>
#include <weft/backends/opencl/skeletons/pairs.hpp>
#include <weft/backends/opencl/skeletons/scans.hpp>
#include <weft/backends/opencl/skeletons/softmax.hpp>
#include <weft/backends/opencl/skeletons/solo.hpp>
#include <weft/backends/opencl/skeletons/spmm.hpp>
#include <weft/backends/opencl/skeletons/spmv.hpp>
#include <weft/backends/opencl/skeletons/spmv_slices.hpp>
#include <weft/backends/opencl/writer_source.hpp>

#include <algorithm>
#include <string>

namespace weft::detail::opencl {

/// How a product's skeleton is joined to those of its row totals: see generate_row_totals.hpp.
struct row_totals_link {
    bool is_totals = false;
    bool is_first = true;
    std::string parameters{};  ///< that the product's kernel takes for them
    std::string calls{};
};

/// A program is a fixed skeleton around the generated functions that it calls to read and to write.
class generator {
public:
    generator(const term& kernel, team_variant variant, bool values_in_buffer,
              std::span<const leaf_facts> paired, function_table& functions, row_totals_link link = {})
        : kernel_(kernel),
          variant_(variant),
          values_in_buffer_(values_in_buffer),
          paired_(paired),
          names_(kernel),
          functions_(functions),
          link_(std::move(link)),
          scans_in_tiles_(!variant.solo && !variant.boxed && find_term(kernel, node_kind::scan) != nullptr) {}

    /// This fills the function table, which the program needs before it.
    std::string source() {
        return text(define("PACK", variant_.pack), define("RANK", kernel_.shape.size()), parameter_lists(),
                    "\n",
                    variant_.boxed    ? box_helpers
                    : scans_in_tiles_ ? wide_box_place
                                      : "",
                    fused_work());
    }

private:
    [[nodiscard]] std::string_view skeleton(std::string_view for_teams, std::string_view for_solo) const {
        return variant_.solo ? for_solo : for_teams;
    }

    std::string alias(std::string_view name, element_type type, int length = 1) {
        return text("typedef ", functions_.type(type, length), " ", name, ";\n");
    }

    /// Whether its functions take a position, and count steps from there along any axis.
    [[nodiscard]] bool takes_steps() const { return variant_.boxed || scans_in_tiles_; }

    [[nodiscard]] pack_layout packs() const {
        if (takes_steps()) return {.lane_step = 0, .in_box = true, .is_wide_box = scans_in_tiles_};
        const int apart = variant_.tiled ? packs_across_tile(true) : variant_.interleaved ? warp_size : 0;
        return {.any_strides = variant_.tiled,
                .lane_step = variant_.spaced ? apart : 1,
                .binned = variant_.binned,
                .is_contiguous = variant_.interleaved};
    }

    std::string fused_work() {
        if (!paired_.empty())
            return text(define("PAIR_SIDE", pair_side), axis_helpers, pair_helpers, pairs_kernel_head,
                        pair_patch_source(kernel_, paired_, variant_.pack, false, functions_),
                        "    report(fault, faults);\n}\n");
        if (const term* walk = find_walk(kernel_)) return along_axis(*walk);
        const std::string totals = totals_source(kernel_, names_, functions_, variant_.guarded);
        if (const term* product = find_term(kernel_, node_kind::product))
            return totals + (variant_.sliced ? sliced_product(*product) : sparse_product(*product));
        if (const term* product = find_term(kernel_, node_kind::opaque))
            return totals + dense_product(*product);
        if (variant_.inverts) return totals + inverse_source(kernel_, names_, functions_);

        const std::string writers = text(define("LANE_STEP", packs().lane_step), totals,
                                         writer("write_pack", variant_.pack, "uint apart, "),
                                         writer("write_one", 1, ""), variant_.boxed ? "" : element_helpers);
        if (variant_.boxed) return text(writers, boxes_kernel);
        if (variant_.binned) return writers + bins();
        if (!variant_.tiled) return text(writers, skeleton(elements_kernel, solo::elements_kernel));
        const int packs_across = packs_across_tile(variant_.spaced);
        return text(define("TILE_PACKS", packs_across), define("TILE_LINES", team_size / packs_across),
                    writers, skeleton(tiles_kernel, solo::tiles_kernel));
    }

    std::string bins() {
        const element_type type = kernel_.target().type;
        return text(
            alias("bin_type", type),
            alias("bin_sum",
                  type.kind == element_kind::real ? type : element_type{type.kind, type.bytes, false}),
            define("BIN_BYTES", variant_.bin_bytes()),
            define("NOTHING", type.kind == element_kind::real ? "-0.0f" : "0"),
            define("ADD_AT", atomic_function(functions_, type)), bins_kernel);
    }

    /// The type that a product, a reduction or a scan sums in.
    std::string sums(const operation_description& plus, element_type type) {
        return text(alias("sum_type", type), alias("sum_pack", type, variant_.pack),
                    define("PLUS", functions_.binary(plus, type, variant_.pack)),
                    define("SPLAT(value)", text("(", functions_.splat(type, variant_.pack, "value"), ")")),
                    functions_.carry(plus, type, variant_.pack));
    }

    std::string semiring(const term& product) {
        return sums(product.operation, product.type) +
               define("TIMES", functions_.binary(product.second, product.type, variant_.pack));
    }

    std::string sparse_product(const term& product) {
        reader_source body(names_, functions_);
        const auto& parts = product.children[0].children;
        const bool shifted = parts.size() > csr_part::shifts;
        return text(define("OFFSETS", text("(", body.address(parts[csr_part::offsets], ""), ")")),
                    define("COLUMNS", text("(", body.address(parts[csr_part::columns], ""), ")")),
                    define("SHIFT(row)",
                           shifted ? text("(", body.address(parts[csr_part::shifts], ""), ")[row]") : "0"),
                    define("IS_SHIFTED", shifted),
                    define("STAGED_VALUES", variant_.stages_values ? most_staged_steps : 0),
                    define("FINDS_ROWS", shifted || parts[csr_part::values].shape.size() == 2),
                    alias("index_type", parts[csr_part::offsets].type), semiring(product),
                    value_reader(parts[csr_part::stored], parts[csr_part::values]),
                    define("STAGES_ROWS", variant_.stages_rows),
                    variant_.stages_rows ? row_reader(product.children[1])
                                         : reader("read_operand", product.children[1], false),
                    writer("write_pack", variant_.pack, "sum_pack product, "),
                    define("IS_ROW_TOTALS", link_.is_totals),
                    define("ROW_TOTALS_PARAMETERS", link_.parameters), define("FIND_ROW_TOTALS", link_.calls),
                    link_.is_first ? product_structs : "", product_helpers, softmax(product),
                    product_skeleton());
    }

    std::string sliced_product(const term& product) {
        static_assert(slice_kind::stencil == slice_kind{1} && slice_kind::wide == slice_kind{4},
                      "The skeleton has these numbers.");
        const auto& parts = product.children[0].children;
        reader_source body(names_, functions_);
        const std::string value = body.read(parts[csr_part::values], 1);
        return text(
            define("IN_FLIGHT", slots_in_flight), define("ITEMS", variant_.items),
            alias("stored_type", parts[csr_part::stored].type), semiring(product),
            "\nINLINE sum_type value_from(PARAMETERS, long j, stored_type stored, index_fault* fault) {\n",
            body.statements(), "    return ", value, ";\n}\n",
            reader("read_operand", product.children[1], false),
            writer("write_pack", variant_.pack, "sum_pack product, "), slices_kernel);
    }

    [[nodiscard]] std::string softmax(const term& product) const {
        if (!product.takes_softmax)
            return variant_.solo ? std::string(solo_values) : define("SOFTMAX_STEPS", 0);
        return text(define("LEAST_SCORE", product.type == type_of<float> ? "(-FLT_MAX)" : "(-DBL_MAX)"),
                    define("SOFTMAX_STEPS", kernel_.shape.size() == 1 ? staged_entries : most_staged_steps),
                    define("SOFTMAX_STRIP", softmax_strip), softmax_helpers,
                    skeleton(team_softmax, solo_softmax));
    }

    [[nodiscard]] std::string product_skeleton() const {
        if (kernel_.shape.size() == 1) {
            if (variant_.solo) return text(solo::matrix_vector_row, solo::rows_kernel);
            return text(define("STAGED_ENTRIES", staged_entries), define("STRIP", strip_length),
                        define("PAGE_BITS", page_bits), define("PAGES_PER_TASK", pages_per_task),
                        define("LONGEST_ROW_WITHOUT_STRIPS", longest_row_without_strips), task_helpers,
                        link_.is_totals ? "" : task_kernels, spmv_kernel);
        }
        if (variant_.solo) {
            return text(define("COLUMNS_TOGETHER", solo_product_columns), solo::matrix_matrix_row,
                        solo::rows_kernel);
        }
        return text(task_helpers, task_kernels, spmm_kernel);
    }

    /// For an operand that is rows of an array: where one starts, and a pack of it. Those of 16-bit reals
    /// are under their conversion.
    std::string row_reader(const term& factor) {
        const term& rows = factor.kind == node_kind::map ? factor.children[0] : factor;
        reader_source body(names_, functions_);
        const std::string first = body.address(rows, "");
        const std::string stride = names_.of(rows) + "_stride0";
        return text(
            alias("row_type", rows.type), alias("row_pack", rows.type, variant_.pack),
            define("AS_SUMS(values)", functions_.converted("values", rows.type, factor.type, variant_.pack)),
            "\nINLINE global const row_type* operand_row(PARAMETERS, long i1, index_fault* fault) {\n",
            body.statements(), "    return ", first, ";\n}\n",
            define("READ_ROW(row, j)",
                   variant_.pack == 1
                       ? text("(row)[(j) * ", stride, "]")
                       : text("(", stride, " == 0 ? ", functions_.splat(rows.type, variant_.pack, "*(row)"),
                              " : *(global const row_pack*)((row) + (j)))")));
    }

    /// The value of an entry in row `i1` and column `j`.
    std::string value_reader(const term& stored, const term& values) {
        reader_source body(names_, functions_);
        if (find_term(values, node_kind::entry) != nullptr) {
            const std::string element = stored.is_plain_array()
                                            ? text("(", body.address(stored, ""), ")[entry]")
                                            : body.read(stored, 1, "entry");
            body.add_line(text("const ", functions_.type(stored.type), " stored = ", element, ";"));
        }
        const std::string value = body.read(values, 1);
        return text(
            "\nINLINE sum_type read_value(PARAMETERS, long i1, long j, long entry, index_fault* fault) {\n",
            body.statements(), "    return ", value, ";\n}\n");
    }

    std::string dense_product(const term& product) {
        return text(define("TILE", dense_tile), define("PART", dense_part), define("DEPTH", dense_depth),
                    semiring(product), reader("read_left", product.children[0], true),
                    reader("read_right", product.children[1], true),
                    writer("write_one", 1, "sum_pack product, "), gemm_grid_struct,
                    skeleton(gemm_kernel, solo::gemm_kernel));
    }

    std::string along_axis(const term& walk) {
        const element_type type = walk.children[0].type;
        const std::string combine = functions_.binary(walk.operation, type);
        std::string each_lane;
        for (int lane = 0; lane < variant_.pack; ++lane)
            each_lane += text("use(", lane, ", ", lane_of("values", lane, variant_.pack), "); ");
        const std::string store = text(
            alias("result_type", kernel_.target().type),
            "\nINLINE global result_type* result_at(PARAMETERS, ", place_parameters(true), ") {\n",
            position(true), "    return ", reading_source().address(kernel_.target(), "j"),
            ";\n}\n\nINLINE result_type result_of(PARAMETERS, sum_type total) {\n    return ",
            finished(kernel_, "total", names_, functions_), ";\n}\n\nINLINE void store_total(PARAMETERS, ",
            place_parameters(true), ", sum_type total) {\n    *result_at(ARGUMENTS, ",
            takes_steps() ? "at" : "line, axis, k", ", j) = result_of(ARGUMENTS, total);\n}\n");
        return text(
            sums(walk.operation, type), define("EMPTY", names_.of(walk) + "_empty"),
            define("PLUS_LANES(values)", pairwise(combine, "values", variant_.pack, 0, variant_.pack)),
            define("EACH_LANE(use, values)", each_lane), reader("read_terms", walk.children[0], true), store,
            variant_.solo ? text(define("COLUMNS_TOGETHER", solo_columns), define("BATCH", solo_batch)) : "",
            axis_helpers, walk_skeleton(walk));
    }

    [[nodiscard]] std::string walk_skeleton(const term& walk) const {
        if (variant_.boxed)
            return text(define("WALKS", short_walks_side_by_side(walk.operation.identity.size)),
                        define("SCANS", walk.kind == node_kind::scan), short_walks_kernel);
        if (walk.kind != node_kind::scan)
            return std::string(skeleton(reduce_axis_kernel, solo::reduce_axis_kernel));
        if (variant_.solo) return std::string(scan_kernel);
        return text(define("SCANNED_TERMS", scanned_terms(walk.operation.identity.size)),
                    define("TILE_TERMS", longest_tile_run(walk.operation.identity.size)),
                    define("SCAN_GROUP", scan_group), start_of_strand(kernel_.shape.size()), scan_helpers,
                    column_scan_kernel, tile_scan_kernel);
    }

    /// Each array is an argument, and all else is one struct: by value, or in a buffer where that is too
    /// large.
    [[nodiscard]] std::string parameter_lists() const {
        std::string arrays;
        std::string uses;
        for (const parameter& each : parameters_of(kernel_)) {
            if (!each.is_array()) continue;
            arrays += text(each.is_written && variant_.binned ? "    TARGET_SPACE " : "    global ",
                           pointer_type(each), names_.of(each), ", \\\n");
            uses += text(names_.of(each), ", ");
        }
        return text(
            values_struct(kernel_, names_, "host_values"),
            shorthands(kernel_, names_, values_in_buffer_ ? "from_host->" : "from_host."),
            "\n#define PARAMETERS \\\n", arrays,
            values_in_buffer_ ? "    constant host_values* from_host\n" : "    host_values from_host\n",
            define("ARGUMENTS", uses + "from_host"), variant_.binned ? "#define TARGET_SPACE local\n" : "");
    }

    [[nodiscard]] std::string place_parameters(bool walks, std::string_view index = "long") const {
        if (takes_steps()) return "box_place at, uint j";
        return text(index, " line, ", walks ? "long axis, long k, " : "", index, " j");
    }

    [[nodiscard]] std::string position(bool walks, std::string_view index = "long") const {
        const std::size_t rank = kernel_.shape.size();
        return takes_steps() ? position_in_box(rank, scans_in_tiles_ ? "long" : "uint")
                             : position_of_line(rank, walks, index);
    }

    reader_source reading_source() { return {names_, functions_, takes_steps() ? packs() : pack_layout{}}; }

    std::string reader(std::string_view name, const term& source, bool walks) {
        reader_source body = reading_source();
        const std::string value = body.read(source, variant_.pack);
        return text("\nINLINE sum_pack ", name, "(PARAMETERS, ", place_parameters(walks),
                    ", index_fault* fault) {\n", position(walks), body.statements(), "    return ", value,
                    ";\n}\n");
    }

    std::string writer(std::string_view name, int length, std::string_view product) {
        // A GPU's elementwise launch counts in 32 bits.
        const std::string_view index = variant_.solo || product.starts_with("sum_pack") ? "long" : "uint";
        pack_layout layout = packs();
        layout.is_narrow = index == "uint";
        return text("\nINLINE void ", name, "(PARAMETERS, ", place_parameters(false, index), ", ", product,
                    "running_totals* total, index_fault* fault) {\n", position(false, index),
                    writer_source(kernel_, length, layout, names_, functions_).statements(), "}\n");
    }

    const term& kernel_;
    team_variant variant_;
    bool values_in_buffer_;
    std::span<const leaf_facts> paired_;  ///< empty unless it reduces pairs of lines
    names names_;
    function_table& functions_;
    row_totals_link link_;
    bool scans_in_tiles_;
};

inline std::string generate(const term& kernel, team_variant variant, bool values_in_buffer = false,
                            std::span<const leaf_facts> paired = {}) {
    function_table functions;
    const std::string source = generator(kernel, variant, values_in_buffer, paired, functions).source();
    return text(program_head(uses_doubles(kernel), variant.solo), "\n", functions.source(), source);
}

}  // namespace weft::detail::opencl
