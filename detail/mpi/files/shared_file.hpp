#pragma once

#include <weft/detail/io/gzip_files.hpp>
#include <weft/detail/mpi/communicator.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>

#include <vector>

namespace weft::detail::mpi {

/// One path, as all the processes read it. Each opens a regular file, and only the first opens a pipe.
class shared_file {
public:
    const std::string origin;

    shared_file(const std::filesystem::path& path, std::string call) : origin(std::move(call)) {
        const auto open = [&] {
            stream_ = open_for_reading(path, origin);
            size_ = known_size(path);
            if (size_ == 0) return;
            can_be_cut_ = take_bytes(from_here(), gzip_magic.size()) != gzip_magic;
            seek(0);
        };
        if (processes_.rank() == 0) processes_.attempt(open);
        const bool is_regular = processes_.greatest(size_) > 0;
        if (processes_.rank() != 0 && is_regular) processes_.attempt(open);
        require_same({size_, can_be_cut_ ? 1 : 0});
    }

    [[nodiscard]] bool is_open() const { return stream_.is_open(); }

    /// Whether each process can read a part of its own. Otherwise the first must read all, and hand it out.
    [[nodiscard]] bool can_be_cut() const { return can_be_cut_; }

    [[nodiscard]] int64_t size() const { return size_; }

    std::istream& stream() { return stream_; }

    byte_source from_here() { return source_from(stream_, origin); }

    /// It takes the place of any earlier source.
    byte_source bytes(int64_t first, int64_t last) {
        seek(first);
        return [source = from_here(), left = byte_count(last - first, 1)](std::span<char> room) mutable {
            const std::size_t count = source(room.first(smaller(room.size(), left)));
            left -= count;
            return count;
        };
    }

    /// Takes as many numbers from each process, and gives the first one's. Any other that has the file open
    /// must have found the same. It agrees.
    std::vector<int64_t> require_same(const std::vector<int64_t>& found) {
        std::vector<int64_t> first = found;
        processes_.agree();
        processes_.broadcast(first.data(), std::ssize(first) * int64_t{sizeof(int64_t)}, 0);
        processes_.on_all([&] {
            if (is_open() && found != first)
                refuse_file(origin, "processes 0 and ", processes_.rank(), " find different files there");
        });
        return first;
    }

private:
    void seek(int64_t byte) {
        if (stream_.rdbuf()->pubseekpos(byte) != byte) refuse_with_errno(origin);
    }

    communicator& processes_ = communicator::shared();
    std::ifstream stream_;
    int64_t size_ = 0;
    bool can_be_cut_ = false;
};

}  // namespace weft::detail::mpi
