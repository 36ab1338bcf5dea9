#pragma once

#include <weft/detail/io/compression.hpp>
#include <weft/detail/io/file_kinds.hpp>
#include <weft/detail/io/little_endian.hpp>
#include <weft/detail/io/zip_records.hpp>

#include <map>
#include <mutex>
#include <vector>

namespace weft::detail::zip {

/// As much of the zip format as NumPy writes. Threads may read members at once.
class reader {
public:
    reader(const std::filesystem::path& path, const std::string& origin)
        : origin_(origin),
          stream_(open_for_seeking(path, origin)),
          size_(static_cast<std::uint64_t>(known_size(path))) {
        auto [at, count] = find_directory();
        for (; count > 0; --count) at = read_directory_entry(at);
    }

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    [[nodiscard]] bool has(const std::string& name) const { return members_.contains(name); }

    /// The bytes of a member. Its checksum is tested at their end. `origin` names the member in errors.
    [[nodiscard]] sized_source open(const std::string& name, const std::string& origin) const {
        const member& found = members_.at(name);
        if ((found.flags & encrypted_flag) != 0) refuse_file(origin, "it is encrypted");
        if (found.method != stored && found.method != deflated)
            refuse_file(origin, "it is compressed with ", method_name(found.method),
                        "; weft reads stored and deflated members");
        const std::string header = record_at(found.start, local_header);
        const byte_source packed = bytes_from(
            found.start + header.size() + little_endian_at(header, 26, 2) + little_endian_at(header, 28, 2),
            found.packed_size);
        if (found.method == stored) return {verified(packed, found, origin), widen(found.packed_size)};
        const auto most_bytes = static_cast<std::uint64_t>(most_inflated_bytes(widen(found.packed_size)));
        return {verified(inflated(packed, packing::bare, origin), found, origin),
                widen(smaller(found.size, most_bytes))};
    }

private:
    static std::ifstream open_for_seeking(const std::filesystem::path& path, const std::string& origin) {
        require_zlib(origin);  // for the checksums, even if nothing is deflated
        std::error_code reported_on_opening;
        const auto status = std::filesystem::status(path, reported_on_opening);
        if (exists(status) && !is_regular_file(status))
            refuse_file(origin, "an archive is read from a regular file, and not from a pipe or a folder");
        return open_for_reading(path, origin);
    }

    static byte_source verified(const byte_source& source, const member& expected,
                                const std::string& origin) {
        return [=, checksum = std::uint32_t{0}](std::span<char> room) mutable {
            const std::size_t count = source(room);
            checksum = extend_checksum(checksum, {room.data(), count});
            if (count < room.size() && checksum != expected.checksum)
                refuse_file(origin, "it is damaged: the checksum is wrong");
            return count;
        };
    }

    [[nodiscard]] byte_source bytes_from(std::uint64_t start, std::uint64_t count) const {
        if (start > size_ || count > size_ - start)
            refuse_file(origin_, "the archive is damaged: it points past its end");
        return [this, at = start, left = count](std::span<char> room) mutable {
            const std::scoped_lock lock(mutex_);
            stream_.seekg(static_cast<std::streamoff>(at));
            const std::size_t given =
                source_from(stream_, origin_)(room.first(smaller<std::uint64_t>(room.size(), left)));
            at += given;
            left -= given;
            return given;
        };
    }

    [[nodiscard]] std::string bytes_at(std::uint64_t start, std::size_t count) const {
        std::string bytes = take_bytes(bytes_from(start, count), count);
        if (bytes.size() < count) refuse_file(origin_, "the file shrank while it was read");
        return bytes;
    }

    [[nodiscard]] std::string record_at(std::uint64_t start, const record& kind) const {
        std::string bytes = bytes_at(start, kind.size);
        if (!bytes.starts_with(kind.signature)) refuse_file(origin_, "the archive is damaged at ", kind.name);
        return bytes;
    }

    /// Its start, and its number of entries.
    std::pair<std::uint64_t, std::uint64_t> find_directory() {
        constexpr std::size_t longest_comment = 65535;
        const std::string start = bytes_at(0, smaller<std::uint64_t>(size_, telling_bytes));
        // A compressor or tar may leave an archive's end record as it is.
        if (!start.starts_with("PK")) refuse_if_packed(start, origin_);
        if (start.starts_with("\x93NUMPY")) refuse_file(origin_, "it is a .npy file; see load_npy");
        const auto tail_size = smaller<std::uint64_t>(size_, end64_locator.size + end.size + longest_comment);
        const std::string tail = bytes_at(size_ - tail_size, tail_size);
        const std::size_t at =
            tail.size() < end.size ? std::string::npos : tail.rfind(end.signature, tail.size() - end.size);
        if (at == std::string::npos) refuse_file(origin_, "it is not a zip archive, or its end is cut off");

        if (at < end64_locator.size ||
            !tail.substr(at - end64_locator.size).starts_with(end64_locator.signature))
            return {little_endian_at(tail, at + 16, 4), little_endian_at(tail, at + 10, 2)};
        const std::string wide = record_at(little_endian_at(tail, at - end64_locator.size + 8, 8), end64);
        return {little_endian_at(wide, 48, 8), little_endian_at(wide, 32, 8)};
    }

    /// Returns where the next one starts.
    std::uint64_t read_directory_entry(std::uint64_t start) {
        const std::string entry = record_at(start, directory_entry);
        const auto field = [&](std::size_t at, std::size_t width) {
            return little_endian_at(entry, at, width);
        };
        const std::uint64_t name_start = start + entry.size();
        const std::uint64_t extras_start = name_start + field(28, 2);
        member found{.name = bytes_at(name_start, field(28, 2)),
                     .flags = field(8, 2),
                     .method = field(10, 2),
                     .checksum = static_cast<std::uint32_t>(field(16, 4)),
                     .packed_size = field(20, 4),
                     .size = field(24, 4),
                     .start = field(42, 4)};
        widen_fields(found, bytes_at(extras_start, field(30, 2)));
        if (members_.insert_or_assign(found.name, found).second) names_.push_back(found.name);
        return extras_start + field(30, 2) + field(32, 2);
    }

    void widen_fields(member& found, std::string_view extras) const {
        std::string_view wide;
        while (extras.size() >= 4) {
            const std::string_view content = extras.substr(4, little_endian_at(extras, 2, 2));
            if (little_endian_at(extras, 0, 2) == zip64_extra_id) wide = content;
            extras.remove_prefix(4 + content.size());
        }
        for (std::uint64_t* field : {&found.size, &found.packed_size, &found.start}) {
            if (*field != see_zip64) continue;
            if (wide.size() < 8) refuse_file(origin_, "the archive is damaged at ", directory_entry.name);
            *field = little_endian_at(wide, 0, 8);
            wide.remove_prefix(8);
        }
    }

    std::string origin_;
    mutable std::mutex mutex_;
    mutable std::ifstream stream_;
    std::uint64_t size_;
    std::map<std::string, member> members_;
    std::vector<std::string> names_;
};

}  // namespace weft::detail::zip
