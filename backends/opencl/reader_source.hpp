#pragma once

#include <weft/backends/opencl/functions.hpp>
#include <weft/backends/opencl/parameters.hpp>

#include <string>

namespace weft::detail::opencl {

/// Writes the statements that compute a graph for a pack of elements, at column `j` of line (`i1`, `i2`,
/// ...).
class reader_source {
public:
    reader_source(const names& identifiers, function_table& functions)
        : names_(identifiers), functions_(functions) {}

    /// Returns an expression for the value, valid after `statements()`.
    std::string read(const term& source, int length, const std::string& column = "j") {
        switch (source.kind) {
            case node_kind::constant:
                return length == 1 ? names_.of(source)
                                   : text("(", pack_name(source.type, length), ")(", names_.of(source), ")");
            case node_kind::product:
                return "product";
            case node_kind::load:
                return define(source, length, read_load(source, length, column));
            case node_kind::bound:
                return define(source, 1, read_bound(source, column));
            default:
                return define(source, length, read_map(source, length, column));
        }
    }

    /// The address of an element. Every operand and destination is addressed through this.
    /// Without a column, it is the address of the line.
    std::string address(const term& array, const std::string& column) {
        const std::string& name = names_.of(array);
        std::string sum = text(name, " + ", name, "_offset");
        for (std::size_t axis = array.strides.size(); axis-- > 0;) {
            if (!contains(array.axes, axis) || (axis == 0 && column.empty())) continue;
            sum += text(" + ", axis == 0 ? column : text("i", axis), " * ", name, "_stride", axis);
        }
        for (std::size_t i = 0; i < array.children.size(); ++i) {
            sum += text(" + ", read(array.children[i], 1, column.empty() ? "j" : column), " * ", name,
                        "_gather_stride", i);
        }
        return sum;
    }

    [[nodiscard]] const std::string& statements() const { return statements_; }

private:
    std::string define(const term& source, int length, const std::string& value) {
        return define(pack_name(source.type, length), value);
    }

    std::string define(const std::string& type, const std::string& value) {
        const std::string name = text("v", count_++);
        statements_ += text("    ", type, " ", name, " = ", value, ";\n");
        return name;
    }

    std::string read_load(const term& array, int length, const std::string& column) {
        if (length == 1) return text("*(", address(array, column), ")");
        if (array.gathers_elements) {
            return pack_literal(array.type, length, [&](int lane) {
                return read(array, 1, text("(", column, " + ", lane, ")"));
            });
        }
        const std::string pack = pack_name(array.type, length);
        const std::string line =
            define(text("global const ", opencl_name_of(array.type), "*"), address(array, ""));
        std::string repeated = text("(", pack, ")(*", line, ")");
        if (!contains(array.axes, 0)) return repeated;
        return text(names_.of(array), "_stride0 == 0 ? ", repeated, " : *(global const ", pack, "*)(", line,
                    " + ", column, ")");
    }

    std::string read_bound(const term& checked, const std::string& column) {
        const term& index = checked.children[0];
        const bool is_unsigned = !index.type.is_signed && index.type.bytes == sizeof(int64_t);
        return text("checked(", read(index, 1, column), ", ", names_.of(checked), "_extent, ", is_unsigned,
                    ", fault)");
    }

    std::string read_map(const term& mapped, int length, const std::string& column) {
        std::string operands;
        for (const term& operand : mapped.children)
            operands += text(operands.empty() ? "" : ", ", read(operand, length, column));
        return text(functions_.call(mapped.operation,
                                    {mapped.type, mapped.children[0].type, mapped.children.size()}, length),
                    "(", operands, ")");
    }

    const names& names_;
    function_table& functions_;
    std::string statements_;
    int count_ = 0;
};

}  // namespace weft::detail::opencl
