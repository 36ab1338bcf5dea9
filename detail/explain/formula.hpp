#pragma once

#include <weft/detail/explain/trace.hpp>

#include <string>

namespace weft::detail {

/// Spells a kernel's terms as formulas. Positions are i, j, ... from the outermost axis, a product runs over
/// k, and brackets hold the position in storage, so that they show each composed offset and stride.
class formula {
public:
    explicit formula(const traced_kernel& kernel) : kernel_(kernel) {}

    [[nodiscard]] std::string statement() const {
        const kernel_description& work = kernel_.work;
        const std::string value = of(work.value, false);
        if (work.reduction) return text(kernel_.target, " = reduce(", work.reduction->name, ", ", value, ")");
        return text(element(kernel_.target, work.target, false), " = ", value);
    }

    [[nodiscard]] std::string of(const term& root, bool in_operand) const {
        switch (root.kind) {
            case node_kind::constant:
                return root.value.print(root.value);
            case node_kind::load:
                return element(kernel_.inputs.at(root.storage), root, in_operand);
            case node_kind::bound:
                return of(root.children[0], in_operand);
            case node_kind::sparse:
                return text("csr(", part(root, 0), ", ", part(root, 1), ", ", part(root, 2), ")");
            case node_kind::product:
                return text("matmul(", of(root.children[0], false), ", ", of(root.children[1], true), ")");
            default:
                return call(root, in_operand);
        }
    }

    static std::string function_name(const term& mapped) {
        const bool converts = mapped.type != mapped.children[0].type;
        return text(mapped.operation.name, converts ? text("<", name_of(mapped.type), ">") : "");
    }

private:
    [[nodiscard]] const std::string& part(const term& matrix, std::size_t which) const {
        return kernel_.inputs.at(matrix.children[which].storage);
    }

    [[nodiscard]] std::string nested(const term& operand, bool in_operand) const {
        const term& shown = operand.kind == node_kind::bound ? operand.children[0] : operand;
        const bool is_operator = shown.kind == node_kind::map && !shown.operation.symbol.empty();
        return is_operator ? text("(", of(shown, in_operand), ")") : of(shown, in_operand);
    }

    [[nodiscard]] std::string call(const term& mapped, bool in_operand) const {
        const auto& operands = mapped.children;
        const std::string_view symbol = mapped.operation.symbol;
        if (!symbol.empty() && operands.size() == 1) return text(symbol, nested(operands[0], in_operand));
        if (!symbol.empty())
            return text(nested(operands[0], in_operand), " ", symbol, " ", nested(operands[1], in_operand));
        std::string list;
        for (const term& operand : operands) list += text(list.empty() ? "" : ", ", of(operand, in_operand));
        return text(function_name(mapped), "(", list, ")");
    }

    [[nodiscard]] std::string position(std::size_t axis, bool in_operand) const {
        const std::size_t rank = kernel_.work.domain.size();
        const std::size_t from_outside = rank - 1 - axis;
        if (rank > 2) return text("i", from_outside);
        return from_outside == 1 ? "j" : in_operand ? "k" : "i";
    }

    [[nodiscard]] std::string element(const std::string& name, const term& array, bool in_operand) const {
        std::string sum = array.offset == 0 ? "" : text(array.offset);
        const auto add = [&](int64_t stride, const std::string& index) {
            if (stride == 0) return;
            const std::string_view sign =
                stride < 0 ? (sum.empty() ? "-" : " - ") : (sum.empty() ? "" : " + ");
            sum += text(sign, std::abs(stride) == 1 ? "" : text(std::abs(stride), "*"), index);
        };
        for (std::size_t i = 0; i < array.children.size(); ++i)
            add(array.gather_strides[i], nested(array.children[i], in_operand));
        for (std::size_t axis = array.strides.size(); axis-- > 0;)
            add(array.strides[axis], position(axis, in_operand));
        return text(name, "[", sum.empty() ? "0" : sum, "]");
    }

    const traced_kernel& kernel_;
};

}  // namespace weft::detail
