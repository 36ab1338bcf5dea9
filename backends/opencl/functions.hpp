#pragma once

#include <weft/detail/core/convert.hpp>
#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/core/name_table.hpp>
#include <weft/detail/kernel/description.hpp>
#include <weft/detail/kernel/find_terms.hpp>

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

namespace weft::detail::opencl {

inline std::string lane_of(std::string_view pack, int lane, int length) {
    return length == 1 ? std::string(pack) : text(pack, ".s", "0123456789abcdef"[lane]);
}

/// `spell(0), spell(1), ...`
template <class Count, class Spell>
std::string listed(Count count, const Spell& spell) {
    std::string list;
    for (Count i = 0; i < count; ++i) list += text(i == 0 ? "" : ", ", spell(i));
    return list;
}

/// The OpenCL C types and functions that a program needs, each defined on its first use. Bools are bytes that
/// hold 0 or 1. Packs go lane by lane, so that an operation has one spelling, with scalar rules.
class function_table {
public:
    /// "float" or "float4". A pack that is no OpenCL vector is a struct with a vector's member names.
    std::string type(element_type element, int length = 1) {
        std::string scalar = opencl_name_of(element);
        if (element.is_ranked && is_new(scalar))
            source_ += text("typedef struct { ", type(component_of(element)), " value; long index; } ",
                            scalar, ";\n");
        if (length == 1) return scalar;
        if (has_vectors(element)) return text(scalar, length);

        const std::string name = text(name_of(element), "_x", length);
        if (is_new(name)) {
            source_ += text("typedef struct __attribute__((aligned(16))) { ", scalar, " ",
                            listed(length, [&](int lane) { return lane_of("", lane, length).substr(1); }),
                            "; } ", name, ";\n");
        }
        return name;
    }

    /// A pack built from `value_of(lane)`.
    template <class Lane>
    std::string literal(element_type element, int length, const Lane& value_of) {
        if (length == 1) return value_of(0);
        const std::string lanes = listed(length, value_of);
        return text("(", type(element, length), ")",
                    has_vectors(element) ? "(" + lanes + ")" : "{" + lanes + "}");
    }

    std::string splat(element_type element, int length, const std::string& value) {
        if (length > 1 && has_vectors(element)) return text("(", type(element, length), ")(", value, ")");
        return literal(element, length, [&](int /*lane*/) { return value; });
    }

    struct signature {
        element_type result;
        std::vector<element_type> operands;
    };

    /// The name of the function.
    std::string call(std::string_view operation, const std::string& body, const signature& types,
                     int length) {
        std::string name = text(operation, "_", name_of(types.operands[0]));
        for (const element_type operand : types.operands)
            name += operand == types.operands[0] ? "" : text("_", name_of(operand));
        name += text(types.result == types.operands[0] ? "" : text("_to_", name_of(types.result)),
                     length == 1 ? "" : text("_x", length));
        // Two operations may have one name, and a name may be no identifier.
        const std::string key = text(name, " ", body);
        if (!functions_[key].empty()) return functions_[key];
        std::replace_if(name.begin(), name.end(), [](char each) { return !is_in_word(each); }, '_');
        if (std::isdigit(static_cast<unsigned char>(name.front())) != 0) name.insert(0, "f");
        while (!is_new(name)) name += "_other";
        functions_[key] = name;

        std::string statements =
            aliases_in(body, types) + with_sign_functions(body, component_of(types.operands[0]));
        if (length > 1) {
            const std::string scalar = call(operation, body, types, 1);
            statements =
                text("return ",
                     literal(types.result, length,
                             [&](int lane) {
                                 return text(
                                     scalar, "(",
                                     listed(types.operands.size(),
                                            [&](std::size_t i) { return lane_of(letter(i), lane, length); }),
                                     ")");
                             }),
                     ";");
        }
        const std::string parameters = listed(types.operands.size(), [&](std::size_t i) {
            return text(type(types.operands[i], length), " ", letter(i));
        });
        const std::string result = type(types.result, length);
        source_ += text("INLINE ", result, " ", name, "(", parameters, ") { ", statements, " }\n");
        return name;
    }

    std::string call(const operation_description& operation, const signature& types, int length = 1) {
        const std::string name = text(operation.is_from_user ? "user_" : "", operation.name);
        const std::string body = operation.opencl([&](const operation_description& inner, element_type result,
                                                      std::span<const element_type> operands) {
            return call(inner, {result, {operands.begin(), operands.end()}});
        });
        // Each step of a composed operation is rounded already.
        if (!operation.is_approximate || operation.is_composed) return call(name, body, types, length);
        const std::string unrounded = call("raw_" + name, body, types, 1);
        const std::string operands = listed(types.operands.size(), letter);
        return call(name, text("return ", rounding(types.result), "(", unrounded, "(", operands, "));"),
                    types, length);
    }

    std::string binary(const operation_description& operation, element_type element, int length = 1) {
        return call(operation, {element, {element, element}}, length);
    }

    /// Defines `CARRY(high, low)` for sums of this type: see long_sums.hpp. Exact sums need none.
    std::string carry(const operation_description& plus, element_type element, int length) {
        const std::string head = text("#define LONGEST_RUN ", longest_run, "\n#define LONGEST_SCANNED_RUN ",
                                      longest_scanned_run, "\n#define CARRY(high, low)");
        if (plus.symbol != "+" || element.kind < element_kind::real) return head + "\n";
        const std::string body =
            element.scaled_parts == 4               ? dropped_operation::opencl<scaled_total<float, 4>>()
            : element.scaled_parts == 2             ? dropped_operation::opencl<scaled_total<float, 2>>()
            : element.kind == element_kind::complex ? dropped_operation::opencl<complex_number<float>>()
                                                    : dropped_operation::opencl<float>();
        return text(head, " { const sum_pack next = PLUS(high, low); low = ",
                    call(dropped_operation::name, body, {element, {element, element}}, length),
                    "(high, low); high = next; }\n");
    }

    std::string converted(const std::string& value, element_type from, element_type to, int length = 1) {
        if (from == to) return value;
        return text(call("cast", opencl_conversion(from, to), {to, {from}}, length), "(", value, ")");
    }

    /// Defines something else once, under this name.
    template <class Source>
    std::string define(const std::string& name, const Source& source) {
        if (is_new(name)) {
            const std::string definition = source();
            source_ += definition;
        }
        return name;
    }

    [[nodiscard]] const std::string& source() const { return source_; }

private:
    static std::string letter(std::size_t operand) { return {static_cast<char>('a' + operand)}; }

    /// NVIDIA's assembler contracts the last product of a built-in function with the addition that follows,
    /// whatever the pragma says, unless an instruction between them names its rounding.
    std::string rounding(element_type element) {
        std::string body;
        if (element.kind == element_kind::complex) {
            const std::string part = rounding(component_of(element));
            body = text("a.x = ", part, "(a.x); a.y = ", part, "(a.y); ");
        } else {
            body = text("\n#ifdef __NV_CL_C_VERSION\n",
                        element.bytes == sizeof(float)
                            ? R"(asm("add.rn.f32 %0, %0, 0f80000000;" : "+f"(a));)"
                            : R"(asm("add.rn.f64 %0, %0, 0d8000000000000000;" : "+d"(a));)",
                        "\n#endif\n");
        }
        return call("rounded", body + "return a;", {element, {element}}, 1);
    }

    /// Defines those of math.hpp that a body calls, and gives it their names for this type.
    std::string with_sign_functions(std::string body, element_type real) {
        const auto provide = [&](std::string_view word, std::string_view plain, std::string_view instruction,
                                 std::string_view mask) {
            const std::string name = text(word, "_", name_of(real));
            for (auto at = body.find(word); at != std::string::npos; at = body.find(word, at + name.size())) {
                body.replace(at, word.size(), define(name, [&] {
                                 return text("INLINE ", type(real), " ", name, "(", type(real),
                                             " a) {\n#ifdef __NV_CL_C_VERSION\n    asm(\"", instruction,
                                             8 * real.bytes, " %0, %0, 0x", mask.substr(0, 2 * real.bytes),
                                             ";\" : \"+", real.bytes == sizeof(float) ? "f" : "d",
                                             "\"(a));\n    return a;\n#else\n    return ", plain,
                                             ";\n#endif\n}\n");
                             }));
            }
        };
        provide("with_sign_flipped", "-a", "xor.b", "8000000000000000");
        provide("with_sign_cleared", "fabs(a)", "and.b", "7FFFFFFFFFFFFFFF");
        return body;
    }

    static bool has_vectors(element_type element) {
        return !element.is_ranked && element.scaled_parts == 0 && element.kind != element_kind::complex;
    }

    bool is_new(const std::string& name) { return std::exchange(defined_[name], name).empty(); }

    static bool is_in_word(char each) {
        const auto code = static_cast<unsigned char>(each);
        return (code < 128 && std::isalnum(code) != 0) || each == '_';
    }

    static bool mentions(std::string_view body, std::string_view word) {
        const auto in_word = [&](std::size_t at) { return at < body.size() && is_in_word(body[at]); };
        for (std::size_t at = body.find(word); at != std::string_view::npos; at = body.find(word, at + 1)) {
            if (!in_word(at - 1) && !in_word(at + word.size())) return true;
        }
        return false;
    }

    /// The names of types that WEFT_FORM gives a body.
    std::string aliases_in(std::string_view body, const signature& types) {
        const element_type first = types.operands[0];
        const bool is_integer = first.kind <= element_kind::integer;
        const std::string real = type(component_of(first));
        std::string aliases;
        const auto alias = [&](std::string_view word, const std::string& meaning, std::string_view name) {
            if (mentions(body, word)) aliases += text("typedef ", meaning, " ", name, "; ");
        };
        alias("T", first == type_of<bool> ? "bool" : type(first), "T");
        alias("R", real, "R");
        alias("P", real, "P");
        alias("scaled_of", real + "4", "Q");
        alias("pair_of", real + "2", "Pair");
        alias("U", !is_integer ? type(first) : first.bytes > 4 ? "ulong" : "uint", "U");
        alias("complex_of", real + "2", "C");
        alias("Result", type(types.result), "Result");
        return aliases;
    }

    name_table defined_;
    name_table functions_;  ///< by wanted name and body
    // Each operation is rounded before the next.
    std::string source_ =
        "#pragma OPENCL FP_CONTRACT OFF\n#define first_lane(a) (a)\n#define rounded(a) (a)\n#define "
        "rounded_product(a, b) ((a) * (b))\n"
        "#define pair_of(x, y) ((Pair)((x), (y)))\n#define scaled_of(x, y, z, w) ((Q)((x), (y), (z), (w)))\n";
};

}  // namespace weft::detail::opencl
