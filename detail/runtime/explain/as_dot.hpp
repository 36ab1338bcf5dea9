#pragma once

#include <weft/detail/core/name_table.hpp>
#include <weft/detail/runtime/explain/formula.hpp>
#include <weft/detail/runtime/explain/remarks.hpp>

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

/// Draws each kernel as a box around its nodes, with what they write between the boxes.
class dot_writer {
public:
    std::string draw(const trace& plan) {
        int number = 0;
        for (const traced_kernel& kernel : plan.kernels()) draw_kernel(kernel, ++number);
        return text("digraph plan {\n  node [shape=box, style=rounded];\n", nodes_, arrays_, edges_, "}\n");
    }

private:
    void draw_kernel(const traced_kernel& kernel, int number) {
        std::string label = text("kernel ", number, ": ", heading(kernel), "\n");
        for (const std::string& line : remarks(kernel)) label += line + "\n";
        nodes_ +=
            text("  subgraph cluster_", number, " {\n    labeljust=l;\n    label=", dot_string(label), ";\n");
        if (kernel.step) {
            nodes_ += text("    n", count_++, " [label=", dot_string(kernel.step->what), "];\n");
        }
        for (const term* stage : kernel.stages()) {
            stage_ = stage;
            draw_term(kernel, *stage, formula::plain);
        }
        nodes_ += "  }\n";
    }

    /// Returns the node that holds the term's value.
    std::string draw_term(const traced_kernel& kernel, const term& root, formula::letters at) {
        if (root.kind == node_kind::variable) return variables_.at(root.name);
        if (root.kind == node_kind::write) return draw_write(kernel, root);
        if (root.kind == node_kind::let) {
            const std::string value = draw_term(kernel, root.children[0], at);
            const std::string hidden = std::exchange(variables_[root.name], value);
            std::string body = draw_term(kernel, root.children[1], at);
            variables_[root.name] = hidden;
            return body;
        }
        if (root.kind == node_kind::together || root.kind == node_kind::sequence) {
            for (const term& each : root.children) draw_term(kernel, each, at);
            return {};
        }

        const bool is_source = root.children.empty() || root.kind == node_kind::load ||
                               root.kind == node_kind::position || root.kind == node_kind::csr;
        std::string id = text("n", count_++);
        nodes_ += text("    ", id, " [label=",
                       dot_string(is_source ? formula(kernel, *stage_).of(root, at)
                                            : formula(kernel, *stage_).function_name(root)),
                       "];\n");
        if (root.kind == node_kind::load && written_.contains(kernel.name_of(root)))
            feed(written_.at(kernel.name_of(root)), id);
        for (std::size_t i = 0; root.kind != node_kind::csr && i < root.children.size(); ++i)
            feed(draw_term(kernel, root.children[i], formula::of_operand(root, i, at)), id);
        return id;
    }

    /// An array that is written again gets a second node, so that the edges keep their order.
    std::string draw_write(const traced_kernel& kernel, const term& store) {
        const std::string& name = kernel.name_of(store.target());
        std::string id = written_.contains(name) ? text(name, "_", count_++) : name;
        feed(draw_term(kernel, store.source(), formula::plain), id);
        for (const term& index : store.target().children) feed(draw_term(kernel, index, formula::plain), id);
        (stage_ == &kernel.work ? arrays_ : nodes_) +=
            text("  ", id, " [label=", dot_string(name), ", shape=cylinder, style=solid];\n");
        written_[name] = id;
        return id;
    }

    void feed(const std::string& from, const std::string& to) {
        edges_ += text("  ", from, " -> ", to, ";\n");
    }

    const term* stage_ = nullptr;
    std::string nodes_;
    std::string arrays_;
    std::string edges_;
    name_table variables_;
    name_table written_;
    int count_ = 0;
};

}  // namespace weft::detail
