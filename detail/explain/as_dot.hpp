#pragma once

#include <weft/detail/explain/formula.hpp>
#include <weft/detail/explain/remarks.hpp>

#include <string>
#include <string_view>

namespace weft::detail {

/// A Graphviz string that shows `label` as it is, each line flush left.
inline std::string dot_string(std::string_view label) {
    std::string quoted = "\"";
    for (const char c : label) {
        if (c == '"' || c == '\\') quoted += '\\';
        quoted += c == '\n' ? "\\l" : c == '&' ? "&amp;" : std::string(1, c);
    }
    return quoted + "\"";
}

/// Draws each kernel as a box around its nodes, with temporaries between the boxes.
class dot_writer {
public:
    std::string draw(const trace& plan) {
        int number = 0;
        for (const traced_kernel& kernel : plan.kernels()) draw_kernel(kernel, ++number);
        return text("digraph plan {\n  node [shape=box, style=rounded];\n", nodes_, edges_, "}\n");
    }

private:
    void draw_kernel(const traced_kernel& kernel, int number) {
        std::string label = text("kernel ", number, ": ", heading(kernel.work), "\n");
        for (const std::string& line : remarks(kernel)) label += line + "\n";
        nodes_ +=
            text("  subgraph cluster_", number, " {\n    labeljust=l;\n    label=", dot_string(label), ";\n");
        std::string last = draw_term(kernel, kernel.work.value, false);
        if (kernel.work.reduction) last = feed(last, add_node(text("reduce: ", kernel.work.reduction->name)));
        nodes_ += text("  }\n  ", kernel.target, " [shape=cylinder, style=solid];\n");
        feed(last, kernel.target);
    }

    std::string draw_term(const traced_kernel& kernel, const term& root, bool in_operand) {
        const std::string id = add_node(label_of(kernel, root, in_operand));
        if (root.kind == node_kind::sparse) return id;
        if (root.kind == node_kind::load && kernel.inputs.at(root.storage).starts_with('t'))
            feed(kernel.inputs.at(root.storage), id);
        for (const term& operand : root.children)
            feed(draw_term(kernel, operand, in_operand || root.kind == node_kind::product), id);
        return id;
    }

    static std::string label_of(const traced_kernel& kernel, const term& root, bool in_operand) {
        if (root.kind == node_kind::map) return formula::function_name(root);
        if (root.kind == node_kind::product) return "matmul";
        if (root.kind == node_kind::bound) return text("check in [0, ", root.extent, ")");
        return formula(kernel).of(root, in_operand);
    }

    std::string add_node(const std::string& label) {
        const std::string id = text("n", count_++);
        nodes_ += text("    ", id, " [label=", dot_string(label), "];\n");
        return id;
    }

    std::string feed(const std::string& from, const std::string& to) {
        edges_ += text("  ", from, " -> ", to, ";\n");
        return to;
    }

    std::string nodes_;
    std::string edges_;
    int count_ = 0;
};

}  // namespace weft::detail
