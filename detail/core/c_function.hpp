#pragma once

#include <weft/detail/core/c_library.hpp>
#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/form.hpp>

#include <algorithm>
#include <string>
#include <string_view>

// The operation that a WEFT_FUNCTION defines, and the translation of its C into OpenCL C.

namespace weft::detail {

/// The body of an OpenCL function of `a`, `b`, ... `operands` is the list of their names in `body`. The
/// user's names get a prefix, since they may be keywords of OpenCL, or macros of the generated program.
std::string opencl_from_c(std::string_view operands, std::string_view body, bool is_real);

/// An addition for each operator, and a library function for each call.
constexpr int cost_of_c(std::string_view body) {
    int cost = 1;
    for (std::size_t at = 1; at < body.size(); ++at) {
        const bool follows_name =
            body[at - 1] >= '0' && std::string_view("<=>?^|").find(body[at - 1]) == std::string_view::npos;
        if (body[at] == '(' && follows_name) cost += 16;
        if (std::string_view("+-*/%?").find(body[at]) != std::string_view::npos) ++cost;
    }
    return cost;
}

template <class Definition>
struct c_function {
    static constexpr std::string_view name = Definition::weft_name;
    static constexpr int cost = cost_of_c(Definition::weft_body);
    static constexpr bool is_from_user = true;

    template <class T>
    static constexpr bool is_approximate = true;

    template <class T, class... Rest>
    WEFT_KERNEL_FUNCTION static T apply(T first, Rest... rest) {
        static_assert(sizeof...(Rest) < 26, "A WEFT_FUNCTION takes up to 26 operands.");
        return Definition::template weft_apply<T>(first, rest...);
    }

    template <ordered T>
    static std::string opencl() {
        return opencl_from_c(Definition::weft_operands, Definition::weft_body, reals<T>);
    }
};

#if WEFT_DEFINITIONS

/// Splits C into names, numbers, quoted characters and single other characters.
class c_tokens {
public:
    explicit c_tokens(std::string_view source) : rest_(source) {}

    static bool is_digit(char each) { return each >= '0' && each <= '9'; }

    static bool is_plain_letter(char each) {
        return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') || each == '_';
    }

    static bool is_letter(char each) {
        return is_plain_letter(each) || each == '$' || static_cast<unsigned char>(each) >= 128;
    }

    static bool is_number(std::string_view token) {
        return is_digit(token[0]) || (token[0] == '.' && token.size() > 1 && is_digit(token[1]));
    }

    /// Empty at the end.
    std::string_view take() {
        const std::string_view token = rest_.substr(0, next_length());
        rest_.remove_prefix(token.size());
        return token;
    }

    /// The next token that is no space.
    [[nodiscard]] std::string_view peek() const {
        c_tokens ahead = *this;
        std::string_view token = ahead.take();
        while (token == " ") token = ahead.take();
        return token;
    }

private:
    [[nodiscard]] std::size_t next_length() const {
        if (rest_.empty()) return 0;
        std::size_t length = 1;
        if (rest_[0] == '\'') {
            while (length < rest_.size() && rest_[length] != '\'') length += rest_[length] == '\\' ? 2U : 1U;
            return length + 1;
        }
        const bool number = is_number(rest_);
        if (!number && !is_letter(rest_[0])) return 1;
        const auto goes_on = [&](char each) {
            return is_letter(each) || is_digit(each) || (number && each == '.');
        };
        while (length < rest_.size() && goes_on(rest_[length])) ++length;
        return length;
    }

    std::string_view rest_;
};

inline bool is_among(std::string_view word, std::string_view spaced_words) {
    return spaced_words.find(text(" ", word, " ")) != std::string_view::npos;
}

/// OpenCL's name for a type that is one word, or nothing.
inline std::string opencl_type_for(std::string_view word) {
    if (is_among(word, " T bool char short int long unsigned float double size_t ")) return std::string(word);
    for (const std::size_t bytes : {1U, 2U, 4U, 8U}) {
        for (const bool is_signed : {true, false}) {
            const element_type type{element_kind::integer, bytes, is_signed};
            if (word == name_of(type) + "_t") return opencl_name_of(type);
        }
    }
    return {};
}

/// What takes the place of `word(`, or nothing. OpenCL's overloads take no mix of types.
inline std::string opencl_call_for(std::string_view word) {
    if (is_among(word, " abs labs llabs ")) return "C_ABS(";
    const auto is_named = [&](std::string_view name) {
        return word.starts_with(name) && (word == name || word.substr(name.size()) == "f");
    };
#define WEFT_C_FUNCTION(name, count) \
    if (is_named(#name)) return "C_CALL_" #count "(" #name ", ";
    WEFT_C_LIBRARY(WEFT_C_FUNCTION)
    WEFT_C_FUNCTION(lgamma, 1)
#undef WEFT_C_FUNCTION
    return {};
}

inline std::string opencl_variable_for(std::string_view word) {
    std::string name = "user_";
    for (const char each : word) {
        const bool is_plain = c_tokens::is_plain_letter(each) || c_tokens::is_digit(each);
        name += is_plain ? text(each) : text("_u", +static_cast<unsigned char>(each));
    }
    return name;
}

/// OpenCL has neither `long long` nor `long double`.
inline std::string_view opencl_number_for(std::string_view number) {
    const bool is_long = number.ends_with('L') || number.ends_with('l');
    if (number.ends_with("LL") || number.ends_with("ll") ||
        (is_long && number.find('.') != std::string_view::npos))
        number.remove_suffix(1);
    return number;
}

/// Translates a name, and takes any tokens after it that belong to it.
inline std::string opencl_word_for(std::string_view word, c_tokens& rest) {
    const bool is_called = rest.peek() == "(";
    if (word == "long" && (rest.peek() == "long" || rest.peek() == "double")) return {};
    if (const std::string type = opencl_type_for(word); !type.empty())
        return is_called ? text("(", type, ")") : type;  // C++ casts so, and so do its <float.h> macros
    if (const std::string call = is_called ? opencl_call_for(word) : ""; !call.empty()) {
        while (rest.take() != "(") {
        }
        return call;
    }
    const bool is_keyword =
        is_among(word,
                 " break case const continue default do else enum false for goto if return "
                 "signed sizeof struct switch true typedef union void volatile while ");
    return is_keyword || is_called ? std::string(word) : opencl_variable_for(word);
}

WEFT_OUT_OF_LINE std::string opencl_from_c(std::string_view operands, std::string_view body, bool is_real) {
    std::string source;
    char parameter = 'a';
    c_tokens names(operands);
    for (std::string_view token = names.take(); !token.empty(); token = names.take()) {
        if (c_tokens::is_letter(token[0]))
            source += text("T ", opencl_variable_for(token), " = ", parameter++, "; ");
    }

    source += "{ ";
    c_tokens rest(body);
    for (std::string_view token = rest.take(); !token.empty(); token = rest.take()) {
        if (c_tokens::is_letter(token[0])) {
            source += opencl_word_for(token, rest);
        } else {
            source += c_tokens::is_number(token) ? opencl_number_for(token) : token;
        }
    }
    source += " }";

    // A conditional converts to the common type of its branches, and computes only one.
    constexpr std::string_view macros = R"(
#define C_ABS(x) ((x) <= 0 ? 0 - (x) : +(x))
#define C_REAL(x) (1 ? (x) : (Real)0)
#define C_CALL_1(f, x) f(C_REAL(x))
#define C_CALL_2(f, x, y) f(1 ? (x) : C_REAL(y), 0 ? (x) : C_REAL(y))
#define C_CALL_3(f, x, y, z) f(1 ? (x) : (y) + C_REAL(z), 1 ? (y) : (x) + C_REAL(z), 1 ? C_REAL(z) : (x) + (y))
)";
    if (source.find("C_CALL_") != std::string::npos)
        source.insert(0, is_real ? "typedef T Real; " : "typedef double Real; ");
    return source.find("C_") == std::string::npos ? source : text(macros, source);
}

#endif

}  // namespace weft::detail
