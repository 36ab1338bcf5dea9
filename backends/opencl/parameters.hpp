#pragma once

#include <weft/detail/schedule/describe.hpp>

#include <string>
#include <unordered_map>
#include <vector>

namespace weft::detail::opencl {

/// One argument that a kernel's graph needs. Sizes, offsets and scalars are all arguments, so that the source
/// depends on the kernel's type alone.
struct parameter {
    const term* owner = nullptr;  ///< null for the domain's extents and the identities
    std::string_view role;
    int number = -1;  ///< tells apart parameters of one role, such as strides
    scalar_value value;
    const buffer* storage = nullptr;  ///< makes it a pointer to `value.type`
};

inline void append_parameters(const term& owner, std::vector<parameter>& list) {
    const auto add = [&](std::string_view role, int64_t value, std::size_t number) {
        list.push_back({&owner, role, static_cast<int>(number), describe_scalar(value)});
    };
    for (const term& operand : owner.children) append_parameters(operand, list);

    if (owner.kind == node_kind::load) {
        list.push_back({&owner, "", -1, {.type = owner.type}, owner.storage});
        list.push_back({&owner, "offset", -1, describe_scalar(owner.offset)});
        for (std::size_t axis = 0; axis < owner.strides.size(); ++axis) {
            if (contains(owner.axes, axis)) add("stride", owner.strides[axis], axis);
        }
        for (std::size_t i = 0; i < owner.gather_strides.size(); ++i)
            add("gather_stride", owner.gather_strides[i], i);
    } else if (owner.kind == node_kind::constant) {
        list.push_back({&owner, "", -1, owner.value});
    } else if (owner.kind == node_kind::bound) {
        list.push_back({&owner, "extent", -1, describe_scalar(owner.extent)});
    } else if (owner.kind == node_kind::product) {
        list.push_back({nullptr, "empty_sum", -1, owner.operation.identity});
    }
}

/// The generator declares these and the launcher sets them, so the two cannot disagree.
inline std::vector<parameter> parameters_of(const kernel_description& work) {
    std::vector<parameter> list;
    append_parameters(work.value, list);
    append_parameters(work.target, list);
    for (std::size_t axis = 1; axis + 1 < work.domain.size(); ++axis) {
        list.push_back(
            {nullptr, "extent", static_cast<int>(axis), describe_scalar(extent_of(work.domain, axis))});
    }
    if (work.reduction) list.push_back({nullptr, "empty_total", -1, work.reduction->identity});
    return list;
}

/// The identifiers of a kernel's terms and parameters.
class names {
public:
    explicit names(const kernel_description& work) {
        name_terms(work.value);
        names_[&work.target] = "out";
    }

    [[nodiscard]] const std::string& of(const term& named) const { return names_.at(&named); }

    [[nodiscard]] std::string of(const parameter& named) const {
        const std::string owner = named.owner == nullptr ? "" : of(*named.owner);
        return text(owner, owner.empty() || named.role.empty() ? "" : "_", named.role,
                    named.number < 0 ? "" : std::to_string(named.number));
    }

private:
    void name_terms(const term& root) {
        if (root.kind == node_kind::sparse) {
            names_[&root.children[0]] = "offsets_array";
            names_[&root.children[1]] = "columns_array";
            names_[&root.children[2]] = "values_array";
            return;
        }
        for (const term& operand : root.children) name_terms(operand);
        const char* prefix = root.kind == node_kind::load       ? "in"
                             : root.kind == node_kind::constant ? "scalar"
                             : root.kind == node_kind::bound    ? "index"
                                                                : "step";
        names_[&root] = text(prefix, counts_[prefix]++);
    }

    std::unordered_map<const term*, std::string> names_;
    std::unordered_map<std::string, int> counts_;
};

}  // namespace weft::detail::opencl
