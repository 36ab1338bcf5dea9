#pragma once

#include <weft/detail/core/element.hpp>
#include <weft/detail/io/file_kinds.hpp>
#include <weft/detail/io/little_endian.hpp>

#include <bit>
#include <charconv>
#include <limits>
#include <set>
#include <vector>

// The start of a .npy file: a magic string, a version, a length, and then a Python dictionary as text.

namespace weft::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr char native_order_mark = std::endian::native == std::endian::little ? '<' : '>';

struct npy_header {
    std::string type;  ///< as in "<f8"
    bool is_column_major = false;
    std::vector<int64_t> shape;
    int64_t count = 1;
};

/// As Python prints a tuple.
inline std::string tuple_text(std::span<const int64_t> shape) {
    std::string items;
    for (const int64_t extent : shape) items += text(items.empty() ? "" : ", ", extent);
    return text("(", items, shape.size() == 1 ? ",)" : ")");
}

class npy_dictionary {
public:
    npy_dictionary(std::string_view source, std::string_view origin) : rest_(source), origin_(origin) {}

    npy_header parse() {
        npy_header header;
        std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
        expect("{");
        for_each_item("}", [&] {
            const std::string_view key = string();
            if (missing.erase(key) == 0) refuse_file(origin_, "the header has the extra key ", excerpt(key));
            expect(":");
            if (key == "descr") header.type = type();
            if (key == "fortran_order") header.is_column_major = boolean();
            if (key == "shape") header.shape = tuple();
        });
        if (!missing.empty()) refuse_file(origin_, "the header has no '", *missing.begin(), "'");
        skip_blanks();
        if (!rest_.empty()) fail("its end");
        return header;
    }

private:
    [[noreturn]] void fail(std::string_view expected) const {
        refuse_file(origin_, "the header has ", excerpt(rest_), " in place of ", expected);
    }

    void skip_blanks() { rest_.remove_prefix(smaller(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    bool accept(std::string_view token) {
        skip_blanks();
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    void expect(std::string_view token) {
        if (!accept(token)) fail(excerpt(token));
    }

    template <class Read>
    void for_each_item(std::string_view closing, const Read& read) {
        while (!accept(closing)) {
            read();
            if (!accept(",")) return expect(closing);
        }
    }

    std::string_view string() {
        const std::string_view quote = accept("'") ? "'" : accept("\"") ? "\"" : "";
        if (quote.empty()) fail("a string");
        const std::string_view found = rest_.substr(0, rest_.find(quote));
        rest_.remove_prefix(found.size());
        expect(quote);
        return found;
    }

    std::string_view type() {
        if (accept("[")) refuse_file(origin_, "it holds records; save each field as an array of its own");
        return string();
    }

    bool boolean() {
        if (accept("True")) return true;
        if (!accept("False")) fail("True or False");
        return false;
    }

    std::vector<int64_t> tuple() {
        std::vector<int64_t> extents;
        expect("(");
        for_each_item(")", [&] {
            int64_t extent = 0;
            const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
            if (status != std::errc{} || extent < 0) fail("an extent");
            rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
            accept("L");  // Python 2 on Windows
            extents.push_back(extent);
        });
        return extents;
    }

    std::string_view rest_;
    std::string_view origin_;
};

/// As in NumPy, the extents must multiply within range even if one of them is 0.
inline int64_t npy_element_count(const std::vector<int64_t>& shape, std::string_view origin) {
    constexpr int64_t most = std::numeric_limits<int64_t>::max() / sizeof(std::complex<double>);
    int64_t count = 1;
    for (const int64_t extent : shape) {
        if (extent > most / count) refuse_file(origin, "the shape ", tuple_text(shape), " is too large");
        count *= larger<int64_t>(extent, 1);
    }
    return std::find(shape.begin(), shape.end(), 0) == shape.end() ? count : 0;
}

inline npy_header read_npy_header(const byte_source& source, std::string_view origin) {
    const std::string start = take_bytes(source, npy_magic.size());
    if (start.empty()) refuse_file(origin, "the file is empty");
    if (start.starts_with("PK"))
        refuse_file(origin,
                    "it is a zip archive, not a .npy file; see load_npz for a sparse matrix, and npz_file "
                    "for arrays");
    if (start != npy_magic) {
        refuse_if_packed(start + take_bytes(source, telling_bytes), origin);
        refuse_file(origin, "it starts with ", excerpt(start), ", and is not a .npy file");
    }

    const auto take = [&](std::size_t count) {
        std::string bytes = take_bytes(source, count);
        if (bytes.size() < count) refuse_file(origin, "the file ends within its header");
        return bytes;
    };
    const std::string version = take(2);
    const std::uint64_t major = little_endian_at(version, 0, 1);
    if (major < 1 || major > 3 || version[1] != 0) {
        refuse_file(origin, "the format's version is ", major, ".", little_endian_at(version, 1, 1),
                    "; weft reads 1.0, 2.0 and 3.0");
    }
    const std::size_t width = major == 1 ? 2 : 4;
    const std::uint64_t length = little_endian_at(take(width), 0, width);
    constexpr std::uint64_t longest = 65535;
    if (length > longest) refuse_file(origin, "the header has ", length, " bytes; the limit is ", longest);

    const std::string dictionary = take(length);
    npy_header header = npy_dictionary(dictionary, origin).parse();
    header.count = npy_element_count(header.shape, origin);
    return header;
}

inline std::string npy_type_text(element_type type) {
    const char letter = type.kind == element_kind::boolean   ? 'b'
                        : type.kind == element_kind::real    ? 'f'
                        : type.kind == element_kind::complex ? 'c'
                        : type.is_signed                     ? 'i'
                                                             : 'u';
    return text(type.bytes == 1 ? '|' : native_order_mark, letter, type.bytes);
}

/// Version 1.0, row-major, and padded so that a mapped file's elements are aligned.
inline std::string npy_header_bytes(std::string_view type, std::span<const int64_t> shape) {
    constexpr std::size_t alignment = 64;
    const std::string start = text(npy_magic, '\1', '\0');
    std::string dictionary =
        text("{'descr': '", type, "', 'fortran_order': False, 'shape': ", tuple_text(shape), ", }");
    const std::size_t unpadded = start.size() + 2 + dictionary.size() + 1;
    dictionary.append((alignment - unpadded % alignment) % alignment, ' ') += '\n';
    return start + little_endian(dictionary.size(), 2) + dictionary;
}

}  // namespace weft::detail
