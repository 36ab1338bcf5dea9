#pragma once

#include <weft/detail/io/bytes.hpp>

#include <optional>
#include <utility>
#include <vector>

namespace weft::detail {

/// Cuts a text file into runs of whole lines. They start small, so that a small file costs little.
class line_batches {
public:
    /// It is also the limit on a line.
    static constexpr std::size_t largest_batch = std::size_t{8} << 20;

    explicit line_batches(byte_source source) : source_(std::move(source)) {}

    /// It is valid until the next call, and empty at the end. There is none if a line is over the limit.
    std::optional<std::string_view> next() {
        std::copy(buffer_.data() + given_, buffer_.data() + filled_, buffer_.data());
        filled_ -= std::exchange(given_, 0);
        while (!ended_) {
            if (filled_ == largest_batch) return std::nullopt;
            const std::size_t size = std::clamp(4 * buffer_.size(), first_batch, largest_batch);
            reserve_on_host(buffer_, size);
            buffer_.resize(size);
            filled_ += source_(std::span(buffer_).subspan(filled_));
            ended_ = filled_ < buffer_.size();
            const std::size_t last_end = std::string_view(buffer_.data(), filled_).rfind('\n');
            if (!ended_ && last_end != std::string_view::npos) return give(last_end + 1);
        }
        return give(filled_);
    }

    /// Of all the batches so far.
    [[nodiscard]] int64_t bytes_given() const { return bytes_given_; }

private:
    static constexpr std::size_t first_batch = std::size_t{32} << 10;

    std::string_view give(std::size_t count) {
        given_ = count;
        bytes_given_ += widen(count);
        return {buffer_.data(), count};
    }

    byte_source source_;
    std::vector<char> buffer_;
    std::size_t filled_ = 0;
    std::size_t given_ = 0;
    int64_t bytes_given_ = 0;
    bool ended_ = false;
};

}  // namespace weft::detail
