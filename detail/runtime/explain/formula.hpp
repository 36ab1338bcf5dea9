#pragma once

#include <weft/detail/core/name_table.hpp>
#include <weft/detail/runtime/explain/trace.hpp>

#include <string>
#include <vector>

namespace weft::detail {

/// Spells a kernel's terms as formulas. Positions are i, j, ... from the outermost axis, a product runs over
/// k, and brackets hold the position in storage, so that they show each composed offset and stride.
class formula {
public:
    /// The names of the two positions of a matrix.
    using letters = std::string_view;
    static constexpr letters plain = "ij";

    static letters of_operand(const term& parent, std::size_t operand, letters outer) {
        if (parent.kind == node_kind::product) return "kj";
        const bool has_own =
            parent.opaque != nullptr && operand < 2 && !parent.opaque->positions[operand].empty();
        return has_own ? parent.opaque->positions[operand] : outer;
    }

    formula(const traced_kernel& kernel, const term& stage)
        : kernel_(kernel), stage_(stage), rank_(stage.shape.size()) {}

    /// A line for each let and each write.
    std::vector<std::string> statements() && {
        of(stage_, plain);
        return std::move(lines_);
    }

    std::string of(const term& root, letters at) {
        switch (root.kind) {
            case node_kind::constant:
                return root.value.print(root.value);
            case node_kind::load:
                return text(kernel_.name_of(root), "[", address(root, at), "]");
            case node_kind::position:
                return text("(", address(root, at), ")");
            case node_kind::variable:
                return variables_.at(root.name);
            case node_kind::let:
                return shared(root, at);
            case node_kind::csr:
                return matrix(root);
            case node_kind::entry:
                return stored_;
            case node_kind::write: {
                const std::string value = of(root.source(), at);
                lines_.push_back(text(of(root.target(), at), " ", root.operation.symbol, "= ", value));
                return {};
            }
            default:
                return call(root, at);
        }
    }

    /// The name of what a term with operands does to them.
    [[nodiscard]] std::string function_name(const term& work) const {
        const std::string_view name = work.operation.name;
        switch (work.kind) {
            case node_kind::map:
                return name == "cast" ? text("cast<", name_of(work.type), ">") : std::string(name);
            case node_kind::bound:
                return text(name, "<", work.extent, ">");
            case node_kind::reduce:
            case node_kind::scan:
                return text(work.kind == node_kind::scan ? "scan<" : "reduce<", name,
                            work.whole ? "" : " along " + position(work.axis, plain),
                            work.second.name.empty() || work.second.name == "total"
                                ? ""
                                : text(", then ", work.second.name),
                            ">");
            case node_kind::opaque:
                return std::string(work.opaque->name);
            default:
                return "matmul";
        }
    }

private:
    /// The check of an index, or the lack of one, would only hide the address.
    static const term& shown(const term& operand) {
        const bool is_plain = operand.operation.name == "check" || operand.operation.name == "trust";
        // NOLINTNEXTLINE(*-return-const-ref-from-parameter): terms outlive their formulas
        return operand.kind == node_kind::bound && is_plain ? operand.children[0] : operand;
    }

    /// Its entries are numbered e.
    std::string matrix(const term& root) {
        const auto& parts = root.children;
        const std::size_t outer = std::exchange(rank_, 1);
        stored_ = parts[csr_part::stored].is_plain_array() ? kernel_.name_of(parts[csr_part::stored])
                                                           : nested(parts[csr_part::stored], "e");
        rank_ = 2;
        const std::string values = of(parts[csr_part::values], "ik");
        rank_ = outer;
        return text("csr(", kernel_.name_of(parts[csr_part::offsets]), ", ",
                    kernel_.name_of(parts[csr_part::columns]), ", ", values,
                    parts.size() > csr_part::shifts
                        ? ", rows shifted by " + kernel_.name_of(parts[csr_part::shifts])
                        : "",
                    ")");
    }

    std::string shared(const term& let, letters at) {
        const std::string value = of(let.children[0], at);
        const std::string name = text("v", let_count_++);
        lines_.push_back(text(name, " = ", value));
        const std::string hidden = std::exchange(variables_[let.name], name);
        std::string body = nested(let.children[1], at);
        variables_[let.name] = hidden;
        return body;
    }

    std::string nested(const term& operand, letters at) {
        const term& inner = shown(operand);
        const bool is_operator = inner.kind == node_kind::map && !inner.operation.symbol.empty();
        return is_operator ? text("(", of(inner, at), ")") : of(inner, at);
    }

    std::string call(const term& work, letters at) {
        const auto& operands = work.children;
        const std::string_view symbol = work.kind == node_kind::map ? work.operation.symbol : "";
        if (!symbol.empty()) {
            const std::string first = nested(operands[0], at);
            return operands.size() == 1 ? text(symbol, first)
                                        : text(first, " ", symbol, " ", nested(operands[1], at));
        }
        std::string list;
        for (std::size_t i = 0; i < operands.size(); ++i) {
            list += text(i == 0 ? "" : ", ", of(operands[i], of_operand(work, i, at)));
            if (i == 0 && work.takes_softmax) list = text("softmax(", list, ")");
        }
        return text(function_name(work), "(", list, ")");
    }

    [[nodiscard]] std::string position(std::size_t axis, letters at) const {
        if (axis >= rank_) return "k";  // of a vector that is searched for one value
        const std::size_t from_outside = rank_ - 1 - axis;
        if (rank_ > 2 && axis < 2 && at[1 - axis] == 'k') return "k";
        return rank_ > 2 ? text("i", from_outside) : text(at[from_outside]);
    }

    std::string address(const term& array, letters at) {
        std::string sum = array.offset == 0 ? "" : text(array.offset);
        const auto add = [&](int64_t stride, const std::string& index) {
            if (stride == 0) return;
            const std::string_view sign =
                stride < 0 ? (sum.empty() ? "-" : " - ") : (sum.empty() ? "" : " + ");
            sum += text(sign, std::abs(stride) == 1 ? "" : text(std::abs(stride), "*"), index);
        };
        for (std::size_t i = 0; i < array.children.size(); ++i)
            add(array.gather_strides[i], nested(array.children[i], at));
        for (std::size_t axis = array.strides.size(); axis-- > 0;)
            add(array.strides[axis], position(axis, at));
        return sum.empty() ? "0" : sum;
    }

    const traced_kernel& kernel_;
    const term& stage_;
    std::size_t rank_;
    std::string stored_;
    std::vector<std::string> lines_;
    name_table variables_;
    int let_count_ = 0;
};

}  // namespace weft::detail
