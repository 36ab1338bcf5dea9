#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The parts of a zip archive, as PKWARE's APPNOTE.TXT section 4.3 lays them out.

namespace weft::detail::zip {

struct record {
    std::string_view signature;
    std::size_t size;  ///< of its fixed part
    std::string_view name;
};

inline constexpr record local_header{"PK\3\4", 30, "a member's header"};
inline constexpr record descriptor{"PK\7\10", 24, "a member's sizes"};
inline constexpr record directory_entry{"PK\1\2", 46, "the directory"};
inline constexpr record end64{"PK\6\6", 56, "the zip64 end record"};
inline constexpr record end64_locator{"PK\6\7", 20, "the zip64 locator"};
inline constexpr record end{"PK\5\6", 22, "the end record"};

inline constexpr std::uint64_t stored = 0;
inline constexpr std::uint64_t deflated = 8;

inline std::string method_name(std::uint64_t method) {
    switch (method) {
        case 9:
            return "Deflate64";
        case 12:
            return "bzip2";
        case 14:
            return "lzma";
        case 93:
            return "zstd";
        case 95:
            return "xz";
        default:
            return "method " + std::to_string(method);
    }
}

inline constexpr std::uint64_t encrypted_flag = 1;
inline constexpr std::uint64_t descriptor_flag = 8;
inline constexpr std::uint64_t utf8_flag = 1 << 11;

/// A 32-bit field with this value has its own among the zip64 extras.
inline constexpr std::uint64_t see_zip64 = 0xFFFFFFFF;
inline constexpr std::uint64_t zip64_extra_id = 1;

struct member {
    std::string name;
    std::uint64_t flags = 0;
    std::uint64_t method = 0;
    std::uint32_t checksum = 0;
    std::uint64_t packed_size = 0;
    std::uint64_t size = 0;
    std::uint64_t start = 0;  ///< of its local header
};

}  // namespace weft::detail::zip
