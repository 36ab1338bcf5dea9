#pragma once

#include <weft/backends/opencl/functions.hpp>
#include <weft/backends/opencl/parameters.hpp>
#include <weft/detail/core/name_table.hpp>

#include <string>
#include <utility>

namespace weft::detail::opencl {

struct pack_layout {
    bool any_strides = false;    ///< a line may have a stride other than 0 and 1
    int lane_step = 1;           ///< the columns from one lane to the next, or 0 for the parameter `apart`
    bool in_slab = false;        ///< local temporaries are in local memory
    bool binned = false;         ///< so is the target: see `bin_grid`
    bool is_contiguous = false;  ///< every array has stride 1 along the lines
    bool is_narrow = false;      ///< no array's lines span 2^31 elements
    bool in_box = false;         ///< columns count steps along the axis `along`, from (`i0`, `i1`, ...)
    bool is_wide_box = false;    ///< and its offsets take 64 bits
    bool shares_values = false;  ///< the statements are in one block, so that equal values take one variable
};

/// Writes the statements that compute a graph for a pack of elements, at column `j` of line (`i1`, `i2`,
/// ...).
class reader_source {
public:
    reader_source(const names& identifiers, function_table& functions, pack_layout packs = {})
        : names_(identifiers), functions_(functions), packs_(packs) {}

    /// Whether a pack of this access is neighbouring elements of one line.
    [[nodiscard]] bool moves_whole(const term& array, int length) const {
        return length > 1 && array.kind == node_kind::load && !array.gathers_elements &&
               packs_.lane_step == 1;
    }

    [[nodiscard]] bool is_binned() const { return packs_.binned; }

    [[nodiscard]] std::string_view space_of(const term& array) const {
        return packs_.in_slab && array.is_local ? "local" : "global";
    }

    /// Returns an expression for the value, valid after `statements()`.
    std::string read(const term& source, int length, const std::string& column = "j") {
        if (variables_.contains(&source))
            return functions_.splat(source.type, length, variables_.at(&source));
        switch (source.kind) {
            case node_kind::constant:
                return functions_.splat(source.type, length, names_.of(source));
            case node_kind::product:
            case node_kind::opaque:
                return "product";
            case node_kind::entry:
                return "stored";
            case node_kind::variable:
                return variables_.at(source.name);
            case node_kind::let:
                return within(source, length, column,
                              [&] { return read(source.children[1], length, column); });
            case node_kind::load:
            case node_kind::position:
                return define(source.type, length, read_access(source, length, column));
            case node_kind::bound:
                return define(source.type, 1, read_bound(source, column));
            default:
                return define(source.type, length,
                              read_map(source, source.operation, source.type, length, column));
        }
    }

    /// The same for a reduction's terms, in their quick form.
    std::string read_quick(const term& terms, int length) {
        operation_description form = terms.operation;
        form.opencl = form.quick.terms;
        return define(form.quick.type, length, read_map(terms, form, form.quick.type, length, "j"));
    }

    /// A term that is the same along the line is then read from this variable.
    void substitute(const term& source, const std::string& variable) { variables_[&source] = variable; }

    /// Returns `body()`, called with a let's variable defined.
    template <class Body>
    std::string within(const term& shared, int length, const std::string& column, const Body& body) {
        const std::string value = read(shared.children[0], length, column);
        const std::string hidden = std::exchange(variables_[shared.name], value);
        const std::string result = body();
        variables_[shared.name] = hidden;
        return result;
    }

    /// The address of an element, or a position's value. Every operand and destination is addressed through
    /// this. Without a column, it is the address of the line.
    std::string address(const term& array, const std::string& column) {
        const std::string& name = names_.of(array);
        std::string sum = text(array.kind == node_kind::load ? name + " + " : "", name, "_offset");
        std::string narrow;  // a GPU multiplies in 32 bits
        std::string stride_along;
        const std::string_view in_box = packs_.is_wide_box ? "(long)" : "(int)";
        for (std::size_t axis = array.strides.size(); axis-- > 0;) {
            if (packs_.in_box && contains(array.axes, axis)) {
                const std::string stride =
                    text(array.kind == node_kind::load ? in_box : "", name, "_stride", axis);
                narrow += text(in_box, "i", axis, " * ", stride, " + ");
                stride_along += text("along == ", axis, " ? ", stride, " : ");
                continue;
            }
            if (!contains(array.axes, axis) || (axis == 0 && column.empty())) continue;
            if (axis > 0 && packs_.is_narrow && array.kind == node_kind::load) {
                narrow +=
                    text(narrow.empty() ? "" : " + ", "(int)i", axis, " * (int)", name, "_stride", axis);
                continue;
            }
            if (axis == 0 && packs_.is_contiguous && array.kind == node_kind::load) {
                sum += text(" + ", column);
                continue;
            }
            sum += text(" + ", axis == 0 ? column : text("i", axis), " * ", name, "_stride", axis);
        }
        if (!stride_along.empty()) narrow += text(in_box, column, " * (", stride_along, "0)");
        if (!narrow.empty()) sum += text(" + (", narrow, ")");
        for (std::size_t i = 0; i < array.children.size(); ++i) {
            sum += text(" + ", read(array.children[i], 1, column.empty() ? "j" : column), " * ", name,
                        "_gather_stride", i);
        }
        return sum;
    }

    [[nodiscard]] std::string column_of(const std::string& first, int lane) const {
        if (lane == 0) return first;
        return text(packs_.is_contiguous ? "((long)" : "(", first, " + ",
                    packs_.lane_step == 0 ? text(lane, " * apart") : text(lane * packs_.lane_step), ")");
    }

    std::string define(element_type type, int length, const std::string& value) {
        return define(functions_.type(type, length), value);
    }

    void add_line(const std::string& line) { statements_ += text(std::string(4 * depth_, ' '), line, "\n"); }

    void open_block(const std::string& head) {
        add_line(head + " {");
        ++depth_;
    }

    void close_block() {
        --depth_;
        add_line("}");
    }

    [[nodiscard]] const std::string& statements() const { return statements_; }

private:
    std::string define(const std::string& type, const std::string& value) {
        const std::string key = text(type, " ", value);
        if (values_.contains(key)) return values_.at(key);
        const std::string name = text("v", count_++);
        if (packs_.shares_values) values_[key] = name;
        add_line(text(type, " ", name, " = ", value, ";"));
        return name;
    }

    std::string read_access(const term& array, int length, const std::string& column) {
        const bool loads = array.kind == node_kind::load;
        if (!moves_whole(array, length)) {
            return functions_.literal(array.type, length, [&](int lane) {
                return text(loads ? "*(" : "(", address(array, column_of(column, lane)), ")");
            });
        }
        const std::string line =
            define(text(space_of(array), " const ", functions_.type(array.type), "*"), address(array, ""));
        std::string repeated = functions_.splat(array.type, length, "*" + line);
        if (!contains(array.axes, 0)) return repeated;

        const std::string stride = names_.of(array) + "_stride0";
        const std::string whole = text("*(", space_of(array), " const ", functions_.type(array.type, length),
                                       "*)(", line, " + ", column, ")");
        if (packs_.is_contiguous) return text(whole);
        if (!packs_.any_strides) return text(stride, " == 0 ? ", repeated, " : ", whole);
        return text(stride, " == 1 ? ", whole, " : ", functions_.literal(array.type, length, [&](int lane) {
            return text(line, "[", column_of(column, lane), " * ", stride, "]");
        }));
    }

    std::string read_bound(const term& checked, const std::string& column) {
        const term& index = checked.children[0];
        const std::string operands = text(read(index, 1, column), ", ", names_.of(checked), "_extent");
        if (checked.operation.opencl != nullptr)
            return text(functions_.call(checked.operation, {checked.type, {index.type, checked.type}}), "(",
                        operands, ")");
        return text("checked(", operands, ", ", !index.type.is_signed && index.type.bytes == sizeof(int64_t),
                    ", fault)");
    }

    std::string read_map(const term& mapped, const operation_description& operation, element_type result,
                         int length, const std::string& column) {
        function_table::signature types{result, {}};
        for (const term& operand : mapped.children) types.operands.push_back(operand.type);
        const std::string operands = listed(
            mapped.children.size(), [&](std::size_t i) { return read(mapped.children[i], length, column); });
        return text(functions_.call(operation, types, length), "(", operands, ")");
    }

    const names& names_;
    function_table& functions_;
    pack_layout packs_;
    name_table variables_;
    name_table values_;
    std::string statements_;
    std::size_t depth_ = 1;
    int count_ = 0;
};

}  // namespace weft::detail::opencl
