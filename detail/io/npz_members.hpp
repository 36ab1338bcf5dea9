#pragma once

#include <weft/detail/io/bytes.hpp>
#include <weft/detail/io/zip_writer.hpp>

#include <set>
#include <span>

// Writing named dense arrays, as numpy.savez does.

namespace weft {

/// What `named` gives: a member for `savez`.
struct named_array {
    std::string name;
    detail::file_content content;
};

namespace detail {

/// Whether Python would decode it, by the table of well-formed sequences in chapter 3 of the Unicode
/// standard.
inline bool is_utf8(std::string_view bytes) {
    int following = 0;
    int low = 0x80;
    int high = 0xBF;
    for (const char each : bytes) {
        const int byte = static_cast<unsigned char>(each);
        if (following > 0) {
            if (byte < low || byte > high) return false;
            --following;
        } else if (byte >= 0x80) {
            if (byte < 0xC2 || byte > 0xF4) return false;
            following = byte < 0xE0 ? 1 : (byte < 0xF0 ? 2 : 3);
        }
        low = byte == 0xE0 ? 0xA0 : (byte == 0xF0 ? 0x90 : 0x80);
        high = byte == 0xED ? 0x9F : (byte == 0xF4 ? 0x8F : 0xBF);
    }
    return following == 0;
}

inline void require_member_names(std::span<const named_array> arrays, const std::string& origin) {
    constexpr std::size_t longest = 0xFFFF - std::string_view(".npy").size();
    std::set<std::string_view> seen;
    for (const named_array& each : arrays) {
        const std::string& name = each.name;
        if (name.size() > longest || name.find('\0') != std::string::npos || !is_utf8(name))
            refuse_file(origin, "the name ", excerpt(name), " is not UTF-8 text of up to ", longest,
                        " bytes");
        if (!seen.insert(name).second) refuse_file(origin, "two arrays are named ", excerpt(name));
    }
}

inline void write_named_arrays(std::string_view function, const std::filesystem::path& path,
                               std::span<const named_array> arrays, std::uint64_t method) {
    const std::string origin = call_on(function, path);
    guarding_host_memory(origin, [&] {
        require_member_names(arrays, origin);
        zip::save(path, origin, [&](zip::writer& archive) {
            for (const named_array& each : arrays) archive.add(each.name + ".npy", each.content, method);
        });
    });
}

}  // namespace detail
}  // namespace weft
