#pragma once

#include <weft/detail/core/shape.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

// The subscripts of an einsum, parsed at compile time.

namespace weft::detail {

/// A string literal as a template argument.
template <std::size_t Size>
struct subscript_text {
    char letters[Size]{};  ///< nvcc rewrites the literal as a list of this, which must also fit the
                           ///< constructor

    constexpr subscript_text(const char (&literal)[Size]) {  // NOLINT(*-explicit-*)
        for (std::size_t i = 0; i != Size; ++i) letters[i] = literal[i];
    }

    [[nodiscard]] constexpr std::string_view view() const { return {letters, Size - 1}; }
};

inline constexpr std::size_t most_labels = 31;

/// A label for each axis, outermost first. It is a letter, or for an axis of an ellipsis, its number from
/// the innermost, which is 1.
struct labels {
    std::array<char, most_labels + 1> of_axis{};
    std::size_t size = 0;  ///< it stops at one too many

    [[nodiscard]] constexpr const char* begin() const { return of_axis.data(); }
    [[nodiscard]] constexpr const char* end() const { return begin() + size; }
    [[nodiscard]] constexpr char last() const { return of_axis[size - 1]; }

    [[nodiscard]] constexpr int count(char label) const {
        int found = 0;
        for (const char each : *this) found += each == label ? 1 : 0;
        return found;
    }

    [[nodiscard]] constexpr bool has(char label) const { return count(label) > 0; }

    /// Counted from the outermost.
    [[nodiscard]] constexpr std::size_t place_of(char label) const {
        std::size_t place = 0;
        while (of_axis[place] != label) ++place;
        return place;
    }

    [[nodiscard]] constexpr std::size_t axis_of(char label) const { return size - 1 - place_of(label); }

    constexpr labels operator+(char label) const {
        labels longer = *this;
        if (size <= most_labels) longer.of_axis[longer.size++] = label;
        return longer;
    }

    // As sets, which keep the order of the left side, and have no repeats.

    constexpr labels operator|(const labels& other) const {
        labels both;
        for (const labels& side : {*this, other}) {
            for (const char label : side) both = both.has(label) ? both : both + label;
        }
        return both;
    }

    constexpr labels operator-(const labels& other) const {
        labels rest;
        for (const char label : *this) rest = other.has(label) || rest.has(label) ? rest : rest + label;
        return rest;
    }

    constexpr labels operator&(const labels& other) const { return *this - (*this - other); }

    constexpr bool operator==(const labels&) const = default;
};

enum class subscript_problem { none, character, operand_count, rank, result, ellipsis, size };

/// The subscripts of one operand, or of the result.
struct subscript_term {
    labels before;  ///< the ellipsis
    labels after;
    bool has_ellipsis = false;
    bool is_valid = true;

    constexpr explicit subscript_term(std::string_view term) {
        for (std::size_t at = 0; at < term.size(); ++at) {
            const char each = term[at];
            if ((each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z')) {
                labels& side = has_ellipsis ? after : before;
                side = side + each;
            } else if (!has_ellipsis && term.substr(at, 3) == "...") {
                has_ellipsis = true;
                at += 2;
            } else if (each != ' ') {
                is_valid = false;
            }
        }
    }

    [[nodiscard]] constexpr std::size_t letters() const { return before.size + after.size; }

    [[nodiscard]] constexpr labels with_ellipsis_of(std::size_t rank) const {
        labels all = before;
        for (; rank != 0; --rank) all = all + static_cast<char>(rank);
        for (const char label : after) all = all + label;
        return all;
    }
};

template <std::size_t Count>
struct parsed_subscripts {
    std::array<labels, Count> operands{};
    labels result;
    subscript_problem problem = subscript_problem::none;

    constexpr parsed_subscripts(std::string_view whole, const std::array<std::size_t, Count>& ranks) {
        const std::size_t arrow = place_in(whole, "->");
        problem = read_operands(whole.substr(0, arrow), ranks);
        if (problem != subscript_problem::none) return;
        if (arrow == whole.size()) {
            imply_result();
        } else {
            problem = read_result(subscript_term(whole.substr(arrow + 2)));
        }
    }

    /// The labels of the result and of the operands from this one on.
    [[nodiscard]] constexpr labels needed_from(std::size_t first) const {
        labels needed = result;
        for (; first < Count; ++first) needed = needed | operands[first];
        return needed;
    }

private:
    /// Or the size. Under its sanitizers, GCC does not take `find` for a constant expression.
    static constexpr std::size_t place_in(std::string_view whole, std::string_view part) {
        std::size_t at = 0;
        while (at < whole.size() && whole.substr(at, part.size()) != part) ++at;
        return at;
    }

    constexpr subscript_problem read_operands(std::string_view list,
                                              const std::array<std::size_t, Count>& ranks) {
        std::size_t commas = 0;
        for (const char each : list) commas += each == ',' ? 1U : 0U;
        if (commas + 1 != Count) return subscript_problem::operand_count;
        for (std::size_t i = 0; i != Count; ++i) {
            const std::size_t comma = place_in(list, ",");
            const subscript_term term(list.substr(0, comma));
            list.remove_prefix(smaller(comma + 1, list.size()));
            if (!term.is_valid) return subscript_problem::character;
            if (term.has_ellipsis ? term.letters() > ranks[i] : term.letters() != ranks[i])
                return subscript_problem::rank;
            operands[i] = term.with_ellipsis_of(ranks[i] - term.letters());
            ellipsis_rank_ = larger(ellipsis_rank_, ranks[i] - term.letters());
        }
        return needed_from(0).size > most_labels ? subscript_problem::size : subscript_problem::none;
    }

    constexpr subscript_problem read_result(const subscript_term& term) {
        if (!term.is_valid) return subscript_problem::character;
        if (ellipsis_rank_ > 0 && !term.has_ellipsis) return subscript_problem::ellipsis;
        const labels given = needed_from(0);
        result = term.with_ellipsis_of(ellipsis_rank_);
        return (result & given) == result ? subscript_problem::none : subscript_problem::result;
    }

    /// The ellipsis, and then the letters that occur once, in the order of their codes.
    constexpr void imply_result() {
        result = subscript_term("...").with_ellipsis_of(ellipsis_rank_);
        for (char letter = 'A'; letter <= 'z'; ++letter) {
            int count = 0;
            for (const labels& each : operands) count += each.count(letter);
            if (count == 1) result = result + letter;
        }
    }

    std::size_t ellipsis_rank_ = 0;
};

/// Axes with one label have one extent, except that an operand's may be 1, and then broadcasts.
void require_matching_labels(std::string_view subscripts, std::span<const labels> operands,
                             std::span<const any_shape> shapes);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void require_matching_labels(std::string_view subscripts, std::span<const labels> operands,
                                              std::span<const any_shape> shapes) {
    const auto refuse = [&](char label, int64_t one, int64_t other) {
        std::string list;
        for (const any_shape shape : shapes) list += (list.empty() ? "" : " and ") + shape_text(shape);
        throw shape_error(text("einsum: \"", subscripts, "\" does not fit ", list, ": ",
                               label < 'A' ? "an axis of the ellipsis" : text(label), " has extents ", one,
                               " and ", other));
    };
    std::array<int64_t, 'z' + 1> extents{};
    extents.fill(1);
    for (std::size_t i = 0; i != operands.size(); ++i) {
        for (std::size_t place = 0; place != operands[i].size; ++place) {
            const char label = operands[i].of_axis[place];
            const int64_t extent = shapes[i][place];
            const int64_t first = shapes[i][operands[i].place_of(label)];
            if (first != extent) refuse(label, first, extent);
            int64_t& known = extents[static_cast<unsigned char>(label)];
            if (known == 1) known = extent;
            if (extent != 1 && extent != known) refuse(label, known, extent);
        }
    }
}

#endif

}  // namespace weft::detail
