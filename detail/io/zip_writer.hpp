#pragma once

#include <weft/detail/io/compression.hpp>
#include <weft/detail/io/little_endian.hpp>
#include <weft/detail/io/replace_file.hpp>
#include <weft/detail/io/zip_records.hpp>

#include <algorithm>
#include <initializer_list>
#include <vector>

namespace weft::detail::zip {

/// Writes an archive in one pass. It always uses 64-bit sizes, so small and huge files take the same path.
class writer {
public:
    explicit writer(const byte_sink& sink) : sink_(&sink) {}

    /// The name is UTF-8, and the method `stored` or `deflated`.
    void add(const std::string& name, const file_content& content, std::uint64_t method = deflated) {
        const bool is_ascii =
            std::none_of(name.begin(), name.end(), [](char each) { return (each & 0x80) != 0; });
        member added{.name = name,
                     .flags = descriptor_flag | (is_ascii ? 0 : utf8_flag),
                     .method = method,
                     .start = written_};
        put(text(local_header.signature, description(added, 2), name, extras({0, 0})));
        const std::uint64_t data_start = written_;
        const byte_sink to_file = [&](std::string_view bytes) { put(bytes); };
        const file_content measured = [&](const byte_sink& sink) {
            content([&](std::string_view bytes) {
                added.checksum = extend_checksum(added.checksum, bytes);
                added.size += bytes.size();
                sink(bytes);
            });
        };
        if (method == stored) {
            measured(to_file);
        } else {
            write_deflated(to_file, packing::bare, measured);
        }
        added.packed_size = written_ - data_start;
        put(text(descriptor.signature, fields(4, {added.checksum}),
                 fields(8, {added.packed_size, added.size})));
        members_.push_back(added);
    }

    void finish() {
        const std::uint64_t start = written_;
        for (const member& each : members_) {
            // Between the two come a comment's length, a disk's number and attributes.
            put(text(directory_entry.signature, fields(2, {zip64_version}), description(each, 3),
                     fields(2, {0, 0, 0}), fields(4, {0, see_zip64}), each.name,
                     extras({each.size, each.packed_size, each.start})));
        }
        const std::uint64_t stop = written_;
        const std::uint64_t count = members_.size();
        // NumPy knows an empty archive only by the plain end record at its start.
        if (count > 0) {
            put(text(end64.signature, fields(8, {end64.size - 12}), fields(2, {zip64_version, zip64_version}),
                     fields(4, {0, 0}), fields(8, {count, count, stop - start, start})));
            put(text(end64_locator.signature, fields(4, {0}), fields(8, {stop}), fields(4, {1})));
        }
        const auto short_count = smaller<std::uint64_t>(count, 0xFFFF);
        put(text(end.signature, fields(2, {0, 0, short_count, short_count}),
                 fields(4, {stop - start, smaller(start, see_zip64)}), fields(2, {0})));
    }

private:
    static constexpr std::uint64_t zip64_version = 45;

    static std::string fields(std::size_t width, std::initializer_list<std::uint64_t> values) {
        std::string bytes;
        for (const std::uint64_t value : values) bytes += little_endian(value, width);
        return bytes;
    }

    static std::string extras(std::initializer_list<std::uint64_t> wide_fields) {
        return fields(2, {zip64_extra_id, 8 * wide_fields.size()}) + fields(8, wide_fields);
    }

    /// What a member's header and its directory entry share. The date is fixed, so equal matrices give equal
    /// files.
    static std::string description(const member& of, std::uint64_t wide_fields) {
        constexpr std::uint64_t midnight = 0;
        constexpr std::uint64_t first_day_of_1980 = 0x21;
        return fields(2, {zip64_version, of.flags, of.method, midnight, first_day_of_1980}) +
               fields(4, {of.checksum, see_zip64, see_zip64}) +
               fields(2, {of.name.size(), 4 + 8 * wide_fields});
    }

    void put(std::string_view bytes) {
        (*sink_)(bytes);
        written_ += bytes.size();
    }

    const byte_sink* sink_;
    std::uint64_t written_ = 0;
    std::vector<member> members_;
};

/// Replaces a file with an archive of what `add_members(writer)` adds.
template <class AddMembers>
void save(const std::filesystem::path& path, const std::string& origin, const AddMembers& add_members) {
    require_zlib(origin);  // for the checksums, even if nothing is deflated
    replace_file(path, origin, [&](const byte_sink& sink) {
        writer archive(sink);
        add_members(archive);
        archive.finish();
    });
}

}  // namespace weft::detail::zip
