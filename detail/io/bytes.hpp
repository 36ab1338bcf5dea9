#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/core/integer.hpp>
#include <weft/detail/runtime/memory/host_room.hpp>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <functional>
#include <istream>
#include <new>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

// What every reader and writer shares. An `origin` names the call and its file, and starts each error.

namespace weft::detail {

/// Fills the span, and returns how many bytes it gave. They are fewer only at the end.
using byte_source = std::function<std::size_t(std::span<char>)>;
using byte_sink = std::function<void(std::string_view)>;

struct sized_source {
    byte_source read;
    int64_t most_bytes = 0;  ///< that it could give, whatever it declares; 0 where there is no telling
};

/// Gives a sink all the bytes of a file.
using file_content = std::function<void(const byte_sink&)>;

[[noreturn, gnu::noinline]] inline void refuse_file(std::string_view origin, text_parts cause) {
    throw format_error(text(origin, ": ", joined_text(cause)));
}

template <class... Parts>
[[noreturn, gnu::always_inline]] inline void refuse_file(std::string_view origin, const Parts&... cause) {
    refuse_file(origin, {text_part(cause)...});
}

[[noreturn]] inline void refuse_with_errno(std::string_view origin, std::string_view step = {}) {
    refuse_file(origin, std::generic_category().message(errno), step);
}

inline std::string call_on(std::string_view call, const std::filesystem::path& path) {
    return text(call, ": ", path.string());
}

/// Names a character that an editor hides, or shows as a plain one.
inline std::string_view note_on_hidden(std::string_view found) {
    const auto has = [&](std::string_view bytes) { return found.find(bytes) != std::string_view::npos; };
    if (has({"\0", 1})) return " (with a NUL byte)";
    if (has("\x1B[")) return " (with a terminal's escape code)";
    if (has("\xC2\xA0")) return " (with a no-break space)";
    if (has("\xE2\x88\x92")) return " (with a Unicode minus sign)";
    return {};
}

/// A file's own text, fit for an error message.
[[gnu::noinline]] inline std::string excerpt(std::string_view found) {
    constexpr std::size_t longest = 40;
    std::string shown(found.substr(0, longest));
    std::replace_if(shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    return text("'", shown, found.size() > longest ? "...'" : "'", note_on_hidden(found.substr(0, longest)));
}

inline std::ifstream open_for_reading(const std::filesystem::path& path, std::string_view origin) {
    std::ifstream stream(path, std::ios::binary);
    if (!stream) refuse_with_errno(origin);
    return stream;
}

/// 0 where there is no telling, as for a pipe.
inline int64_t known_size(const std::filesystem::path& path) {
    std::error_code failure;
    const std::uintmax_t size = std::filesystem::file_size(path, failure);
    return failure ? 0 : widen(size);
}

/// It reads the stream's buffer, since a stream that is set to throw would do so at the end of a good file.
inline byte_source source_from(std::istream& stream, const std::string& origin) {
    if (!stream) refuse_file(origin, "the stream is not open, or has failed");
    return [buffer = stream.rdbuf(), origin](std::span<char> room) {
        try {
            return static_cast<std::size_t>(buffer->sgetn(room.data(), std::ssize(room)));
        } catch (const std::ios::failure& failure) {
            refuse_file(origin, "the file could not be read: ", failure.code().message());
        }
    };
}

inline void write_to_stream(std::ostream& stream, std::string_view origin, const file_content& content) {
    const auto require_good = [&] {
        if (!stream) refuse_file(origin, "the stream could not be written");
    };
    content([&](std::string_view bytes) {
        stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
        require_good();
    });
    stream.flush();
    require_good();
}

/// The next `count` bytes, or as many as there are.
inline std::string take_bytes(const byte_source& source, std::size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(source(bytes));
    return bytes;
}

/// Runs `work`, and reports a small allocation that fails as the large ones are.
template <class Work>
auto guarding_host_memory(std::string_view origin, const Work& work) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        release_idle_blocks();  // the message needs room too
        throw memory_error(text(origin, ": there is no room for it on the host"));
    }
}

}  // namespace weft::detail
