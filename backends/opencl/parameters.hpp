#pragma once

#include <weft/detail/core/name_table.hpp>
#include <weft/detail/kernel/describe.hpp>
#include <weft/detail/kernel/find_terms.hpp>

#include <string>
#include <vector>

namespace weft::detail::opencl {

/// Where a launch finds an argument in its kernel's record.
enum class source_in_record { none, storage, offset, stride, scalars, count, wanted, extent };

/// One argument that a kernel needs. Sizes, offsets and scalars are all arguments, so that the source depends
/// on the kernel's type alone.
struct parameter {
    const term* owner = nullptr;  ///< null for what belongs to the whole kernel
    std::string_view role;
    int number = -1;     ///< tells apart parameters of one role, such as strides
    scalar_value value;  ///< its type, and its value if it has no source; an array's is that of an element
    source_in_record source = source_in_record::none;
    std::size_t slot = 0;       ///< the number of its operand, scalar, reduction or axis
    std::size_t dimension = 0;  ///< of a stride
    bool is_written = false;

    [[nodiscard]] bool is_array() const { return source == source_in_record::storage; }
};

inline void append_parameters(const term& owner, bool is_target, std::vector<parameter>& list) {
    using from = source_in_record;
    const slot_counts& slots = owner.slots;
    const scalar_value integer = describe_scalar(int64_t{});
    const auto add = [&](std::string_view role, from source, std::size_t slot) {
        list.push_back({&owner, role, -1, integer, source, slot});
    };
    const auto add_stride = [&](std::string_view role, std::size_t number, std::size_t first) {
        list.push_back(
            {&owner, role, static_cast<int>(number), integer, from::stride, slots.operands, first + number});
    };
    for (const term& operand : owner.children)
        append_parameters(operand, owner.kind == node_kind::write && &operand == &owner.target(), list);

    switch (owner.kind) {
        case node_kind::load:
            list.push_back(
                {&owner, "", -1, {.type = owner.type}, from::storage, slots.operands, 0, is_target});
            [[fallthrough]];
        case node_kind::position:
            add("offset", from::offset, slots.operands);
            for (std::size_t axis = 0; axis < owner.strides.size(); ++axis) {
                if (contains(owner.axes, axis)) add_stride("stride", axis, 0);
            }
            for (std::size_t i = 0; i < owner.gather_strides.size(); ++i)
                add_stride("gather_stride", i, owner.strides.size());
            break;
        case node_kind::constant:
            return list.push_back({&owner, "", -1, owner.value, from::scalars, slots.scalars});
        case node_kind::bound:
            return add("extent", from::scalars, slots.scalars);
        case node_kind::reduce:
            add("count", from::count, slots.reductions);
            add("wanted", from::wanted, slots.reductions);
            [[fallthrough]];
        case node_kind::scan:
            return list.push_back({&owner, "empty", -1, owner.operation.identity});
        case node_kind::product:
        case node_kind::opaque:
            return list.push_back({nullptr, "empty_sum", -1, owner.operation.identity});
        case node_kind::sequence:
            add("first", from::scalars, slots.scalars);
            return add("last", from::scalars, slots.scalars + 1);
        default:
            break;
    }
}

/// The generator declares these and the launcher sets them, so the two cannot disagree.
inline std::vector<parameter> parameters_of(const term& kernel) {
    std::vector<parameter> list;
    append_parameters(kernel, false, list);
    for (std::size_t axis = 1; axis + 1 < kernel.shape.size(); ++axis)
        list.push_back({nullptr, "extent", static_cast<int>(axis), describe_scalar(int64_t{}),
                        source_in_record::extent, axis});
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

    /// Makes a term read the parameters of another, which has its value.
    void share(const term& repeat, const term& first) { names_[&repeat] = std::string(of(first)); }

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
            if (root.kind == node_kind::csr && i != 3 && operand.is_plain_array()) {
                names_[&operand] = matrix_parts.at(i);
            } else {
                name_terms(operand, root.kind == node_kind::write && i == 1);
            }
        }
        const char* prefix = is_target ? "out" : prefix_of(root.kind);
        std::string& tally = tallies_[std::string(prefix)];
        names_[&root] = text(prefix, tally.size());
        tally += '|';
    }

    name_table names_;
    name_table tallies_;  ///< a mark for each use of a prefix
};

}  // namespace weft::detail::opencl
