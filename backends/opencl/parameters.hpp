#pragma once

#include <weft/detail/schedule/describe.hpp>

#include <string>
#include <unordered_map>
#include <vector>

namespace weft::detail::opencl {

/// One argument that a kernel's graph needs. Sizes, offsets and scalars are all arguments, so that the source
/// depends on the kernel's type alone.
struct parameter {
    const term* owner = nullptr;  ///< null for what belongs to the whole kernel
    std::string_view role;
    int number = -1;  ///< tells apart parameters of one role, such as strides
    scalar_value value;
    const void* origin = nullptr;  ///< where the graph holds it; null if the kernel's type fixes the value
    bool is_array = false;  ///< makes it a pointer to `value.type`, and `origin` that of a `const buffer*`
    bool is_written = false;
};

template <class T>
parameter parameter_at(const T* origin, const term* owner, std::string_view role, int number = -1) {
    return {owner, role, number, describe_scalar(*origin), origin};
}

inline void append_parameters(const term& owner, bool is_target, std::vector<parameter>& list) {
    const term_origins& at = owner.origins;
    const auto add = [&](std::string_view role, const auto* origin) {
        list.push_back(parameter_at(origin, &owner, role));
    };
    const auto add_numbered = [&](std::string_view role, std::size_t number, const int64_t* first) {
        list.push_back(parameter_at(first + number, &owner, role, static_cast<int>(number)));
    };
    for (const term& operand : owner.children)
        append_parameters(operand, owner.kind == node_kind::write && &operand == &owner.target(), list);

    switch (owner.kind) {
        case node_kind::load:
            list.push_back({&owner,
                            "",
                            -1,
                            {.type = owner.type},
                            static_cast<const void*>(at.storage),
                            true,
                            is_target});
            [[fallthrough]];
        case node_kind::position:
            add("offset", at.offset);
            for (std::size_t axis = 0; axis < owner.strides.size(); ++axis) {
                if (contains(owner.axes, axis)) add_numbered("stride", axis, at.strides);
            }
            for (std::size_t i = 0; i < owner.gather_strides.size(); ++i)
                add_numbered("gather_stride", i, at.gather_strides);
            break;
        case node_kind::constant:
            return list.push_back({&owner, "", -1, owner.value, at.value});
        case node_kind::bound:
            return add("extent", at.extent);
        case node_kind::reduce:
            add("count", at.extent);
            add("wanted", at.wanted);
            [[fallthrough]];
        case node_kind::scan:
            return list.push_back({&owner, "empty", -1, owner.operation.identity});
        case node_kind::product:
        case node_kind::dense_product:
            return list.push_back({nullptr, "empty_sum", -1, owner.operation.identity});
        case node_kind::sequence:
            add("first", &at.range->first);
            return add("last", &at.range->last);
        default:
            break;
    }
}

/// The generator declares these and the launcher sets them, so the two cannot disagree. The described graph
/// must still be alive.
inline std::vector<parameter> parameters_of(const term& kernel) {
    std::vector<parameter> list;
    append_parameters(kernel, false, list);
    const std::size_t rank = kernel.shape.size();
    for (std::size_t axis = 1; axis + 1 < rank; ++axis)
        list.push_back(parameter_at(kernel.origins.shape + (rank - 1 - axis), nullptr, "extent",
                                    static_cast<int>(axis)));
    return list;
}

/// The identifiers of a kernel's terms and parameters.
class names {
public:
    explicit names(const term& kernel) { name_terms(kernel, false); }

    [[nodiscard]] const std::string& of(const term& named) const { return names_.at(&named); }

    [[nodiscard]] std::string of(const parameter& named) const {
        const std::string owner = named.owner == nullptr ? "" : of(*named.owner);
        return text(owner, owner.empty() || named.role.empty() ? "" : "_", named.role,
                    named.number < 0 ? "" : std::to_string(named.number));
    }

private:
    static const char* prefix_of(node_kind kind) {
        if (kind == node_kind::load) return "in";
        if (kind == node_kind::position) return "position";
        if (kind == node_kind::constant) return "scalar";
        if (kind == node_kind::bound) return "index";
        return kind == node_kind::sequence                            ? "statements"
               : kind == node_kind::reduce || kind == node_kind::scan ? "total"
                                                                      : "step";
    }

    void name_terms(const term& root, bool is_target) {
        constexpr std::array matrix_parts{"offsets_array", "columns_array", "values_array", "",
                                          "shifts_array"};
        for (std::size_t i = 0; i < root.children.size(); ++i) {
            const term& operand = root.children[i];
            if (root.kind == node_kind::sparse && i != 3 && operand.is_plain_array()) {
                names_[&operand] = matrix_parts.at(i);
            } else {
                name_terms(operand, root.kind == node_kind::write && i == 1);
            }
        }
        const char* prefix = is_target ? "out" : prefix_of(root.kind);
        names_[&root] = text(prefix, counts_[prefix]++);
    }

    std::unordered_map<const term*, std::string> names_;
    std::unordered_map<std::string, int> counts_;
};

}  // namespace weft::detail::opencl
