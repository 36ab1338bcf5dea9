#pragma once

#include <weft/detail/io/compression.hpp>
#include <weft/detail/io/replace_file.hpp>

// Files that may or may not be compressed: a reader goes by the content, and a writer by the name.

namespace weft::detail {

inline constexpr std::string_view gzip_magic = "\x1F\x8B";

inline sized_source unpacked_if_gzip(const byte_source& source, const std::string& origin, int64_t size = 0) {
    const std::string start = take_bytes(source, gzip_magic.size());
    const byte_source whole = [unread = start, source](std::span<char> room) mutable {
        const std::size_t count = unread.copy(room.data(), room.size());
        unread.erase(0, count);
        return count + source(room.subspan(count));
    };
    if (start != gzip_magic) return {whole, size};
    return {inflated(whole, packing::gzip, origin), most_inflated_bytes(size)};
}

inline void save_file(const std::filesystem::path& path, std::string_view origin,
                      const file_content& content) {
    if (path.extension() != ".gz") return replace_file(path, origin, content);
    require_zlib(origin);
    replace_file(path, origin, [&](const byte_sink& sink) { write_deflated(sink, packing::gzip, content); });
}

}  // namespace weft::detail
