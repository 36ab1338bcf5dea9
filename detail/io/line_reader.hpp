#pragma once

#include <weft/detail/io/line_batches.hpp>

#include <algorithm>
#include <string_view>
#include <utility>

namespace weft::detail {

/// Reads text a line at a time and a word at a time, and says where it is when something is wrong.
class line_reader {
public:
    line_reader(line_batches& file, std::string_view origin) : file_(&file), origin_(origin) {}

    /// A reader of `lines` alone, which counts as if they came next.
    [[nodiscard]] line_reader over(std::string_view lines) const {
        line_reader part = *this;
        part.file_ = nullptr;
        part.unread_ = lines;
        return part;
    }

    /// Moves to the next line that is not blank. False at the end.
    bool next_line() {
        while (has_lines()) {
            line_ = unread_.substr(0, unread_.find('\n'));
            unread_.remove_prefix(smaller(line_.size() + 1, unread_.size()));
            rest_ = line_;
            if (++number_ == 1 && rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
            skip_blanks();
            if (!rest_.empty()) return true;
        }
        return false;
    }

    /// Some of the next lines, or none at the end. The caller reads them, and then calls `count_lines`.
    std::string_view take_lines() { return has_lines() ? std::exchange(unread_, {}) : std::string_view(); }

    void count_lines(int64_t count) { number_ += count; }

    [[nodiscard]] int64_t line_number() const { return number_; }

    /// Where the next line starts in the file.
    [[nodiscard]] int64_t next_byte() const { return file_->bytes_given() - std::ssize(unread_); }

    /// What is left of the line.
    [[nodiscard]] std::string_view rest() const { return rest_; }

    [[nodiscard]] bool has_lone_carriage_return() const { return line_.find('\r') < line_.size() - 1; }

    std::string_view word(std::string_view expected) {
        if (rest_.empty()) fail("the line ends before ", expected);
        std::size_t length = 1;
        while (length < rest_.size() && !is_blank(rest_[length])) ++length;
        const std::string_view found = rest_.substr(0, length);
        rest_.remove_prefix(length);
        skip_blanks();
        return found;
    }

    /// What starts an error message about this line.
    [[nodiscard]] std::string place() const { return text(origin_, ", line ", larger<int64_t>(number_, 1)); }

    template <class... Parts>
    [[noreturn, gnu::always_inline]] void fail(const Parts&... cause) const {
        refuse_line({text_part(cause)...});
    }

private:
    [[noreturn, gnu::noinline]] void refuse_line(text_parts cause) const { refuse_file(place(), cause); }

    static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

    void skip_blanks() {
        while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
    }

    bool has_lines() {
        if (unread_.empty() && file_ != nullptr) unread_ = next_batch();
        return !unread_.empty();
    }

    [[gnu::noinline]] std::string_view next_batch() {
        if (const auto batch = file_->next()) return *batch;
        ++number_;
        fail("the line is longer than ", line_batches::largest_batch >> 20,
             " MiB; lines end with LF or CRLF");
    }

    line_batches* file_;
    std::string_view origin_;
    std::string_view unread_;
    std::string_view line_;
    std::string_view rest_;
    int64_t number_ = 0;
};

}  // namespace weft::detail
