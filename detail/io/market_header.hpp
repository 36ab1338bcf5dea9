#pragma once

#include <weft/detail/io/file_kinds.hpp>
#include <weft/detail/io/line_reader.hpp>
#include <weft/detail/io/numbers.hpp>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>

namespace weft::detail {

enum class market_field { real, integer, complex, pattern };
enum class market_symmetry { general, symmetric, skew_symmetric, hermitian };

struct market_header {
    std::string banner_place;  ///< starts an error about the field or the symmetry
    bool is_array = false;     ///< it then lists values alone, by columns
    market_field field = market_field::real;
    market_symmetry symmetry = market_symmetry::general;
    int64_t rows = 0;
    int64_t cols = 0;
    int64_t entries = 0;  ///< that it lists, which leaves out those that a symmetry gives

    /// Where a column of an array file starts.
    [[nodiscard]] int64_t first_listed_row(int64_t column) const {
        if (symmetry == market_symmetry::general) return 0;
        return symmetry == market_symmetry::skew_symmetric ? column + 1 : column;
    }
};

/// Whether a word is `lowercase`, in any letter case.
inline bool spells(std::string_view word, std::string_view lowercase) {
    return std::equal(word.begin(), word.end(), lowercase.begin(), lowercase.end(), [](char c, char wanted) {
        return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == wanted;
    });
}

/// The position of the next word among `choices`, in any letter case.
inline std::size_t read_choice(line_reader& in, std::string_view what,
                               std::initializer_list<std::string_view> choices) {
    const std::string_view word = in.word(what);
    for (std::size_t position = 0; position != choices.size(); ++position) {
        if (spells(word, choices.begin()[position])) return position;
    }
    std::string list;
    for (const std::string_view choice : choices) list += text(list.empty() ? "" : ", ", choice);
    in.fail(what, " is ", excerpt(word), "; weft reads ", list);
}

inline bool next_data_line(line_reader& in) {
    while (in.next_line()) {
        if (!in.rest().starts_with('%')) return true;
    }
    return false;
}

inline void require_end_of_line(const line_reader& in, std::string_view last) {
    if (!in.rest().empty() && !in.rest().starts_with('%'))
        in.fail("unexpected ", excerpt(in.rest()), " after ", last);
}

/// The last two are no part of the standard, but SciPy and others write them.
inline market_field read_market_field(line_reader& in) {
    constexpr std::array fields{market_field::real,    market_field::integer, market_field::complex,
                                market_field::pattern, market_field::real,    market_field::integer};
    return fields.at(read_choice(in, "the field",
                                 {"real", "integer", "complex", "pattern", "double", "unsigned-integer"}));
}

/// Names the kind of file, where its first line shows one that people take for a matrix.
inline void refuse_other_files(const line_reader& in) {
    const std::string_view start = in.rest();
    refuse_if_packed(start, in.place());
    if (start.starts_with("PK\3\4"))
        in.fail(
            "it is a zip archive; unpack it, and read the .mtx file inside, or use load_npz for a .npz of "
            "SciPy's and npz_file for one of NumPy's");
    if (start.starts_with("\x93NUMPY")) in.fail("it is a .npy file; see load_npy");
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
        in.fail("save the file as UTF-8, not UTF-16");
}

inline market_header read_market_banner(line_reader& in) {
    if (!in.next_line()) in.fail("the file is empty");
    refuse_other_files(in);
    const std::string_view banner = in.word("the banner");
    if (!spells(banner, "%%matrixmarket") && !spells(banner, "%matrixmarket"))
        in.fail("the file starts with ", excerpt(banner), " and not with %%MatrixMarket");
    read_choice(in, "the object", {"matrix"});
    market_header header;
    header.banner_place = in.place();
    header.is_array = read_choice(in, "the format", {"coordinate", "array"}) == 1;
    header.field = read_market_field(in);
    header.symmetry = static_cast<market_symmetry>(
        read_choice(in, "the symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}));
    if (!in.rest().empty() && in.has_lone_carriage_return())
        in.fail("lines end with CR alone; save it with LF or CRLF");
    require_end_of_line(in, "the symmetry");
    if (header.is_array && header.field == market_field::pattern) in.fail("an array cannot be a pattern");
    return header;
}

inline void require_countable_elements(const line_reader& in, const market_header& header) {
    if (header.rows > 0 && header.cols > std::numeric_limits<int64_t>::max() / header.rows)
        in.fail(header.rows, " by ", header.cols, " elements are too many to count");
}

/// With a symmetry, an array file has the lower triangle; if that is skew, without the diagonal.
inline int64_t values_in_array(const line_reader& in, const market_header& header) {
    require_countable_elements(in, header);
    const int64_t all = header.rows * header.cols;
    if (header.symmetry == market_symmetry::general) return all;
    return (all - header.rows) / 2 + (header.symmetry == market_symmetry::skew_symmetric ? 0 : header.rows);
}

inline market_header read_market_header(line_reader& in) {
    market_header header = read_market_banner(in);
    if (!next_data_line(in)) in.fail("the file ends before its size line");
    header.rows = read_number<int64_t>(in, "the row count");
    header.cols = read_number<int64_t>(in, "the column count");
    if (!header.is_array) header.entries = read_number<int64_t>(in, "the entry count");
    require_end_of_line(in, header.is_array ? "the two sizes of an array" : "the entry count");
    if (std::min({header.rows, header.cols, header.entries}) < 0) in.fail("a count is negative");
    if (header.symmetry != market_symmetry::general && header.rows != header.cols) {
        in.fail("a matrix with a symmetry must be square, and this is ", header.rows, " by ", header.cols);
    }
    if (header.is_array) header.entries = values_in_array(in, header);
    return header;
}

}  // namespace weft::detail
