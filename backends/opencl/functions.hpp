#pragma once

#include <weft/detail/schedule/description.hpp>

#include <set>
#include <string>

namespace weft::detail::opencl {

/// "float" or "float4". Bools are bytes that hold 0 or 1.
inline std::string pack_name(element_type type, int length) {
    return opencl_name_of(type) + (length == 1 ? "" : std::to_string(length));
}

/// A pack built from `value_of(lane)`.
template <class Lane>
std::string pack_literal(element_type type, int length, const Lane& value_of) {
    std::string lanes;
    for (int lane = 0; lane < length; ++lane) lanes += text(lane == 0 ? "" : ", ", value_of(lane));
    return text("(", pack_name(type, length), ")(", lanes, ")");
}

inline std::string lane_of(std::string_view pack, int lane) {
    return text(pack, ".s", "0123456789abcdef"[lane]);
}

/// The OpenCL C functions for a program's elementwise operations, each defined on its first use.
/// Packs go lane by lane, so that an operation has one spelling, with scalar rules.
class function_table {
public:
    struct signature {
        element_type result;
        element_type operand;
        std::size_t arity = 2;
    };

    std::string call(const operation_description& operation, const signature& types, int length) {
        const std::string name = text(operation.name, "_", name_of(types.operand),
                                      types.result == types.operand ? "" : "_to_" + name_of(types.result),
                                      length == 1 ? "" : text("_x", length));
        if (!defined_.insert(name).second) return name;

        const std::string body =
            length == 1 ? scalar_body(operation, types) : pack_body(operation, types, length);
        source_ += text("INLINE ", pack_name(types.result, length), " ", name, "(",
                        operands(types,
                                 [&](const char* operand) {
                                     return text(pack_name(types.operand, length), " ", operand);
                                 }),
                        ") { return ", body, "; }\n");
        return name;
    }

    [[nodiscard]] const std::string& source() const { return source_; }

private:
    template <class Spell>
    static std::string operands(const signature& types, const Spell& spell) {
        constexpr std::array letters{"a", "b", "c"};
        std::string list;
        for (std::size_t i = 0; i < types.arity; ++i) list += text(i == 0 ? "" : ", ", spell(letters.at(i)));
        return list;
    }

    static std::string scalar_body(const operation_description& operation, const signature& types) {
        const std::string expression = operation.opencl();
        return types.result.kind == element_kind::boolean ? text("(", expression, ") != 0") : expression;
    }

    std::string pack_body(const operation_description& operation, const signature& types, int length) {
        const std::string scalar = call(operation, types, 1);
        return pack_literal(types.result, length, [&](int lane) {
            return text(scalar, "(",
                        operands(types, [&](const char* operand) { return lane_of(operand, lane); }), ")");
        });
    }

    std::set<std::string> defined_;
    std::string source_;
};

}  // namespace weft::detail::opencl
