#pragma once

#include <weft/detail/graph/cost.hpp>
#include <weft/detail/runtime/explain/trace.hpp>
#include <weft/detail/runtime/explain/traffic.hpp>
#include <weft/detail/schedule/place_product.hpp>

#include <string>
#include <vector>

// What `explain` and `to_dot` both say about a kernel.

namespace weft::detail {

inline std::string count_text(int64_t count, std::string_view one, std::string_view many) {
    return text(count, " ", count == 1 ? one : many);
}

inline std::string kind_of_work(const term& kernel) {
    const term* walk = find_walk(kernel);
    if (walk != nullptr) return walk->kind == node_kind::scan ? "scan" : "reduction along an axis";
    if (const term* work = find_term(kernel, node_kind::opaque)) return std::string(work->opaque->heading);
    const bool reduces = find_term(kernel, node_kind::reduce) != nullptr;
    const term* product = find_term(kernel, node_kind::product);
    if (product == nullptr) return reduces ? "reduction" : "elementwise";
    return text(product->takes_softmax ? "softmax along rows, and then " : "", "sparse matrix-",
                kernel.shape.size() == 1 ? "vector" : "matrix", " product", reduces ? " and reduction" : "");
}

inline std::string heading(const term& kernel) {
    const auto writes = terms_of(kernel, node_kind::write);
    return text(kind_of_work(kernel), " over ", shape_text(kernel.shape), ", ",
                writes.size() == 1 ? name_of(writes[0]->target().type) : text(writes.size(), " results"));
}

inline std::string heading(const traced_kernel& kernel) {
    if (kernel.step) return text(kernel.step->what, " over ", shape_text(kernel.step->shape));
    std::string before;
    const auto add = [&](node_kind kind, std::string_view work) {
        const auto has_it = [&](const term& stage) { return find_term(stage, kind) != nullptr; };
        if (std::any_of(kernel.earlier.begin(), kernel.earlier.end(), has_it))
            before += text(work, ", and then ");
    };
    add(node_kind::opaque, "dense matrix product");
    add(node_kind::product, "totals along sparse rows");
    add(node_kind::reduce, "reductions along lines");
    return before + heading(kernel.work);
}

inline std::string reason_text(reason why) {
    switch (why) {
        case reason::result:
            return "it is the result";
        case reason::requested:
            return "staged() asks for it";
        case reason::reduction:
            return "a total is known only when every element is in";
        case reason::opaque_result:
            return "nothing can be fused into its operation";
        case reason::opaque_operand:
            return "the operation that uses it reads only from memory";
        case reason::shared_value:
            return "let() shares it between different positions";
        case reason::product_along_axis:
            return "it holds a product, and is summed along an axis";
        case reason::product_of_product:
            return "it holds a product, and is the operand of another";
        case reason::view_of_product:
            return "it holds a product, and is read through a view or along new axes";
        case reason::second_product:
            return "a kernel holds one product";
        case reason::costly_operand:
            return text("it costs more than ", most_fused_cost,
                        " additions, which the product would repeat for each entry");
        case reason::sparse_factor:
            return "a product of sparse matrices reads their values from memory";
        case reason::kept_entries:
            return "the entries that are kept are counted before they are listed";
        case reason::long_chain:
            return "its entries move again, and it already reads several arrays";
        case reason::densified:
            return "a sparse matrix is written out before it meets a dense one";
        case reason::reused_gather:
            return "the product would repeat its gather often enough for storing it to be faster";
        case reason::reused_product:
            return "a later kernel would compute the same product";
        case reason::repeated_rows:
            return "the index array repeats rows";
        case reason::no_slabs:
            return "slabs do not suit its lines";
        case reason::broadcast_result:
            return "it is broadcast to a larger shape";
        case reason::indirect_result:
            return "its kernel cannot write this destination directly";
        case reason::overlap:
            return "the destination overlaps an operand";
        case reason::other_shape:
            return "their shapes differ";
        case reason::dependence:
            return "one writes what the other uses at another position, or reads its total";
    }
    return {};
}

/// The names of the work in a graph, in the order it is done, stopping at a product.
inline void list_work(const term& root, std::string& list, bool is_target = false) {
    if (root.kind == node_kind::product) return;
    for (const term& operand : root.children)
        list_work(operand, list, root.kind == node_kind::write && &operand == &root.target());
    if (root.kind == node_kind::map) list += text(list.empty() ? "" : ", ", root.operation.name);
    if (root.kind == node_kind::load && !root.children.empty())
        list += text(list.empty() ? "" : ", ", is_target ? "scatter" : "gather");
}

inline std::vector<std::string> remarks_on_work(const traced_kernel& kernel) {
    if (kernel.step)
        return {text("at most ", kernel.step->entries, " entries, which the sizes below assume")};

    const term& work = kernel.work;
    std::vector<std::string> lines;
    std::string earlier;
    for (const term& stage : kernel.earlier) list_work(stage, earlier);
    const auto add_work = [&](std::string_view label, const term& root) {
        std::string list = std::exchange(earlier, {});
        list_work(root, list);
        if (!list.empty()) lines.push_back(text(label, ": ", list));
    };

    const term* fused = find_term(work, node_kind::product);
    if (fused != nullptr) add_work("fused into the matrix", fused->children[0]);
    if (fused != nullptr) add_work("fused into the product", fused->children[1]);
    add_work(fused != nullptr ? "fused after the product" : "fused", work);
    if (fused != nullptr && fused->adaptive) {
        const term& matrix = fused->children[0];
        lines.push_back(text("chosen at run time: the gather stays fused, with ", matrix.extent,
                             " entries for ", matrix.shape[1], " columns; it is stored from ",
                             least_reads_to_store_gather, " entries and ", least_reuse_to_store_gather,
                             " a column"));
    }

    int64_t read = 0;
    for (const term* stage : kernel.stages()) read += bytes_read(*stage);
    if (fused != nullptr && read > 0 && kernel.sliced_bytes > 0)
        read += kernel.sliced_bytes - bytes_of_compressed_rows(*fused);
    lines.push_back(text("reads ", read, " bytes, writes ", bytes_written(work)));

    for (const term* store : terms_of(work, node_kind::write)) {
        if (store->why == reason::result) continue;
        lines.push_back(
            text(is_run_time_cut(store->why) ? "cut at run time: " : "cut: ", kernel.name_of(store->target()),
                 " is stored because ", reason_text(store->why)));
    }
    return lines;
}

inline std::vector<std::string> remarks(const traced_kernel& kernel) {
    std::vector<std::string> lines = remarks_on_work(kernel);
    if (kernel.separated) {
        lines.push_back(text("cut at run time: ",
                             kernel.separated == reason::repeated_rows ? "all of a product is computed"
                             : kernel.separated == reason::no_slabs
                                 ? "a kernel runs as several"
                                 : "it is apart from the statements before it",
                             " because ", reason_text(*kernel.separated)));
    }
    if (!kernel.placement.empty()) lines.push_back(kernel.placement);
    return lines;
}

}  // namespace weft::detail
