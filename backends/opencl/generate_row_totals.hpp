#pragma once

#include <weft/backends/opencl/generate.hpp>

#include <span>
#include <string>
#include <string_view>

// A product whose kernel first finds its row totals: see backends/kokkos/cuda/row_totals.hpp. Each of those
// has the source that it would have alone, with a function in place of the kernel.

namespace weft::detail::opencl {

/// The local memory of an SpMV's team.
constexpr int64_t spmv_local_bytes(std::size_t sum_bytes) {
    return (staged_entries + 2 * staged_entries / strip_length) * static_cast<int64_t>(sum_bytes);
}

/// An SpMV's source, whose types and functions gain a prefix, and whose macros end with it.
inline std::string in_own_scope(const std::string& spmv, const std::string& prefix) {
    std::string source;
    for (const char* name :
         {"host_values", "running_totals", "sum_type", "sum_pack", "index_type", "row_weights", "read_value",
          "read_operand", "write_pack", "place_after", "locate", "column_from", "add_terms", "add_strips",
          "weights_of", "add_run", "write_row", "row_totals"})
        source += define(name, prefix + name);
    source += spmv;

    constexpr std::string_view directive = "#define ";
    std::string ends;
    for (std::size_t at = source.find(directive); at != std::string::npos; at = source.find(directive, at)) {
        at += directive.size();
        ends += text("#undef ", source.substr(at, source.find_first_of(" (\n", at) - at), "\n");
    }
    return source + ends;
}

/// The product is the last of the `stages`, and the `variant` is its own.
inline std::string generate_with_row_totals(std::span<const term> stages, team_variant variant,
                                            bool values_in_buffer = false) {
    function_table functions;
    row_totals_link product{.is_first = false};
    std::string source;
    std::size_t widest = 0;
    for (const term& totals : stages.first(stages.size() - 1)) {
        const std::string own = text("stage", &totals - stages.data(), "_");
        source += in_own_scope(generator(totals, {.solo = variant.solo}, values_in_buffer, {}, functions,
                                         {.is_totals = true, .is_first = source.empty()})
                                   .source(),
                               own);
        const names identifiers(totals);
        product.calls += own + "row_totals(";
        for (const parameter& each : parameters_of(totals)) {
            if (!each.is_array()) continue;
            product.parameters += text(", global ", pointer_type(each), own, identifiers.of(each));
            product.calls += text(own, identifiers.of(each), ", ");
        }
        product.parameters += values_in_buffer ? text(", constant ", own, "host_values* ", own, "given")
                                               : text(", ", own, "host_values ", own, "given");
        product.calls += text(own, "given, fault_page, fault_slot, 0, 0, 0, 1, grid, starts, 0, pages, codes",
                              variant.solo ? ");"
                                           : text(", (local ", own, "sum_type*)room); ",
                                                  "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"),
                              " \\\n    ");
        widest = larger(widest, find_term(totals, node_kind::product)->operation.identity.size);
    }
    if (!variant.solo)
        product.calls = text("local uchar room[", spmv_local_bytes(widest),
                             "] __attribute__((aligned(16))); \\\n    ", product.calls);
    source += generator(stages.back(), variant, values_in_buffer, {}, functions, product).source();
    return text(program_head(std::any_of(stages.begin(), stages.end(), uses_doubles), variant.solo), "\n",
                functions.source(), source);
}

}  // namespace weft::detail::opencl
