#pragma once

#include <weft/detail/io/bytes.hpp>

#include <array>
#include <string_view>

// Files that people give a reader by mistake, told by their first bytes.

namespace weft::detail {

/// This many bytes are enough to tell.
inline constexpr std::size_t telling_bytes = 262;

/// For a file that a reader does not recognize: throws if another program must unpack it first.
inline void refuse_if_packed(std::string_view start, std::string_view origin) {
    struct kind {
        std::string_view magic;
        std::string_view cause;
        std::size_t place = 0;
    };
    constexpr std::array kinds{kind{"ustar", "a tar archive", 257},
                               kind{"7z\xBC\xAF\x27\x1C", "a 7z archive"},
                               kind{"Rar!\x1A\x07", "a RAR archive"},
                               kind{"\x1F\x8B", "compressed with gzip"},
                               kind{"BZh", "compressed with bzip2 (.bz2)"},
                               kind{"\xFD\x37zXZ", "compressed with xz (.xz)"},
                               kind{{"\x5D\0\0", 3}, "compressed with lzma"},
                               kind{"LZIP", "compressed with lzip"},
                               kind{"\x28\xB5\x2F\xFD", "compressed with zstd (Zstandard)"},
                               kind{"\x04\x22\x4D\x18", "compressed with lz4"},
                               kind{"\x1F\x9D", "compressed with compress (.Z)"}};
    for (const auto& [magic, cause, place] : kinds) {
        if (start.substr(smaller(place, start.size())).starts_with(magic))
            refuse_file(origin, "it is ", cause, "; unpack it first");
    }
}

}  // namespace weft::detail
