#pragma once

#include <weft/detail/io/gzip_files.hpp>
#include <weft/detail/mpi/communicator.hpp>

#include <exception>
#include <vector>

// The first process writes a file, and asks each other one in turn for its part, a piece at a time. So the
// processes need share no file system, and a failure on any of them discards the draft.

namespace weft::detail::mpi {

class one_writer {
public:
    /// The file is all the processes' parts, in their order.
    static void save(const std::filesystem::path& path, std::string_view origin, const file_content& part) {
        one_writer writer;
        if (writer.processes_.rank() == 0) {
            writer.write_all(path, origin, part);
        } else {
            writer.offer(part);
        }
        writer.processes_.agree();
    }

private:
    static constexpr std::size_t piece_bytes = std::size_t{1} << 20;

    // The writer asks for the `next` piece. The answer is its size, and then its bytes, unless the part has
    // `ended`. Either side may say `failed` instead, and nothing follows that.
    static constexpr int64_t next = 1;
    static constexpr int64_t ended = 0;
    static constexpr int64_t failed = -1;

    /// Another process has the error that all will throw.
    struct given_up : std::exception {};

    static void tell(int peer, int64_t word) { messages().send(peer, &word, sizeof(word)); }

    static int64_t hear(int peer) {
        int64_t word = 0;
        messages().receive(peer, &word, sizeof(word));
        return word;
    }

    void attempt(function_ref<void()> work) {
        processes_.attempt([&] {
            try {
                work();
            } catch (const given_up&) {  // NOLINT(*-empty-catch): the agreement throws its cause
            }
        });
    }

    void write_all(const std::filesystem::path& path, std::string_view origin, const file_content& own_part) {
        int peer = 1;  // it and those after it wait for a word
        const auto whole = [&](const byte_sink& sink) {
            own_part(sink);
            std::vector<char> piece;
            while (peer != processes_.size()) {
                if (piece.empty()) piece = zeros_on_host<char>(piece_bytes);
                tell(peer, next);
                const int64_t size = hear(peer);
                if (size == ended || size == failed) {
                    ++peer;
                    if (size == failed) throw given_up();
                } else {
                    messages().receive(peer, piece.data(), size);
                    sink({piece.data(), static_cast<std::size_t>(size)});
                }
            }
        };
        attempt([&] { save_file(path, origin, whole); });
        for (; peer != processes_.size(); ++peer) tell(peer, failed);
    }

    void offer(const file_content& part) {
        bool is_wanted = true;
        const auto wait_for_turn = [&] { return is_wanted = is_wanted && hear(0) == next; };
        const auto send = [&](std::string_view bytes) {
            for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
                if (!wait_for_turn()) throw given_up();
                const std::string_view piece = bytes.substr(at, piece_bytes);
                tell(0, std::ssize(piece));
                messages().send(0, piece.data(), std::ssize(piece));
            }
        };
        attempt([&] { part(send); });
        if (wait_for_turn()) tell(0, processes_.has_failed() ? failed : ended);
    }

    communicator& processes_ = communicator::shared();
};

}  // namespace weft::detail::mpi
