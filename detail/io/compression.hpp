#pragma once

#include <weft/detail/io/bytes.hpp>

#include <cstdint>
#include <limits>
#include <memory>
#include <utility>

#if defined(WEFT_WITH_ZLIB)
#include <zlib.h>
#endif

// The only use of zlib.

namespace weft::detail {

/// What surrounds a deflate stream. A zip archive has its own records.
enum class packing { gzip, bare };

/// Deflate takes at least two bits for a run of 258 bytes.
inline int64_t most_inflated_bytes(int64_t packed) {
    constexpr int64_t best_ratio = 1032;
    return smaller(packed, std::numeric_limits<int64_t>::max() / best_ratio) * best_ratio;
}

#if defined(WEFT_WITH_ZLIB)

inline void require_zlib(std::string_view /*origin*/) {}

inline std::uint32_t extend_checksum(std::uint32_t checksum, std::string_view bytes) {
    if (bytes.empty()) return checksum;  // zlib starts again at a null pointer
    return static_cast<std::uint32_t>(
        ::crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// zlib counts in 32 bits, so it gets its input and output in pieces.
inline constexpr std::size_t zlib_piece = std::size_t{1} << 16;

inline int window_bits(packing kind) { return kind == packing::gzip ? 16 + MAX_WBITS : -MAX_WBITS; }

template <class Start>
void start_zlib(const Start& start) {
    constexpr std::size_t most_state_bytes = std::size_t{256} << 10;
    with_host_room<char>(most_state_bytes, [&] {
        if (start() != Z_OK) throw std::bad_alloc();
    });
}

class inflater {
public:
    inflater(byte_source packed, packing kind, std::string origin)
        : packed_(std::move(packed)), kind_(kind), origin_(std::move(origin)) {
        start_zlib([&] { return inflateInit2(&stream_, window_bits(kind)); });
    }

    // zlib keeps the stream's address.
    inflater(const inflater&) = delete;
    inflater& operator=(const inflater&) = delete;
    ~inflater() { ::inflateEnd(&stream_); }

    std::size_t read(std::span<char> room) {
        std::size_t filled = 0;
        while (filled < room.size() && !ended_) {
            const std::size_t piece = smaller(room.size() - filled, zlib_piece);
            stream_.next_out = reinterpret_cast<Bytef*>(room.data() + filled);
            stream_.avail_out = static_cast<uInt>(piece);
            step();
            filled += piece - stream_.avail_out;
        }
        return filled;
    }

private:
    void step() {
        has_input();
        const int status = ::inflate(&stream_, Z_NO_FLUSH);
        if (status == Z_OK) return;
        if (status == Z_MEM_ERROR) throw std::bad_alloc();
        if (status == Z_BUF_ERROR) refuse_file(origin_, "the compressed data ends early");
        if (status != Z_STREAM_END) {
            refuse_file(origin_, "the compressed data is damaged: ",
                        stream_.msg != nullptr ? stream_.msg : "zlib gives no cause");
        }
        ended_ = kind_ == packing::bare || !has_another_member();
        ::inflateReset(&stream_);
    }

    bool has_input() {
        if (stream_.avail_in == 0) {
            stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
            stream_.avail_in = static_cast<uInt>(packed_(input_));
        }
        return stream_.avail_in > 0;
    }

    /// pigz and bgzip write many members to a file, and tapes pad one with zeros.
    bool has_another_member() {
        for (; has_input(); ++stream_.next_in, --stream_.avail_in) {
            if (*stream_.next_in != 0) return true;
        }
        return false;
    }

    byte_source packed_;
    packing kind_;
    std::string origin_;
    scratch_vector<char> input_ = scratch_vector<char>(zlib_piece);
    z_stream stream_{};
    bool ended_ = false;
};

inline byte_source inflated(byte_source packed, packing kind, const std::string& origin) {
    return [state = std::make_shared<inflater>(std::move(packed), kind, origin)](std::span<char> room) {
        return state->read(room);
    };
}

inline void write_deflated(const byte_sink& sink, packing kind, const file_content& content) {
    constexpr int memory_level = 8;  // zlib's default
    z_stream stream{};
    start_zlib([&] {
        return deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits(kind), memory_level,
                            Z_DEFAULT_STRATEGY);
    });
    const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, ::deflateEnd);
    scratch_vector<char> output(zlib_piece);
    const auto pack = [&](std::string_view piece, int flush) {
        // NOLINTNEXTLINE(*-const-cast): zlib only reads it
        stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
        stream.avail_in = static_cast<uInt>(piece.size());
        for (stream.avail_out = 0; stream.avail_out == 0;) {
            stream.next_out = reinterpret_cast<Bytef*>(output.data());
            stream.avail_out = static_cast<uInt>(output.size());
            ::deflate(&stream, flush);
            sink({output.data(), output.size() - stream.avail_out});
        }
    };
    content([&](std::string_view bytes) {
        for (std::size_t at = 0; at < bytes.size(); at += zlib_piece)
            pack(bytes.substr(at, zlib_piece), Z_NO_FLUSH);
    });
    pack({}, Z_FINISH);
}

#else

[[noreturn]] inline void require_zlib(std::string_view origin) {
    refuse_file(origin,
                "compressed files need zlib. Install it and run CMake again, or compile with "
                "-DWEFT_WITH_ZLIB and link with -lz");
}

inline std::uint32_t extend_checksum(std::uint32_t /*checksum*/, std::string_view /*bytes*/) {
    require_zlib("crc32");
}

inline byte_source inflated(const byte_source& /*packed*/, packing /*kind*/, const std::string& origin) {
    require_zlib(origin);
}

inline void write_deflated(const byte_sink& /*sink*/, packing /*kind*/, const file_content& /*content*/) {
    require_zlib("deflate");
}

#endif

}  // namespace weft::detail
