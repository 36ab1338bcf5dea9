#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/core/integer.hpp>

#include <algorithm>
#include <istream>
#include <string>
#include <string_view>
#include <utility>

namespace weft::detail {

/// Reads a text file a line at a time and a word at a time, and says where it is when something is wrong.
class line_reader {
public:
    /// `origin` starts each error message.
    line_reader(std::istream& in, std::string origin) : in_(in), origin_(std::move(origin)) {}

    /// Moves to the next line that is not blank. False at the end of the file.
    bool next_line() {
        while (std::getline(in_, line_)) {
            rest_ = line_;
            if (++number_ == 1 && rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
            skip_blanks();
            if (!rest_.empty()) return true;
        }
        if (in_.bad()) fail("the file could not be read");
        return false;
    }

    /// What is left of the line.
    [[nodiscard]] std::string_view rest() const { return rest_; }

    [[nodiscard]] bool has_lone_carriage_return() const { return line_.find('\r') < line_.size() - 1; }

    std::string_view word(std::string_view expected) {
        if (rest_.empty()) fail("the line ends before ", expected);
        const std::string_view found = rest_.substr(
            0, static_cast<std::size_t>(std::find_if(rest_.begin(), rest_.end(), is_blank) - rest_.begin()));
        rest_.remove_prefix(found.size());
        skip_blanks();
        return found;
    }

    template <class... Parts>
    [[noreturn]] void fail(const Parts&... cause) const {
        throw format_error(text(origin_, ", line ", std::max<int64_t>(number_, 1), ": ", cause...));
    }

    /// A file's own text, fit for an error message.
    static std::string quoted(std::string_view found) {
        constexpr std::size_t longest = 40;
        std::string shown(found.substr(0, longest));
        std::replace_if(shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
        return text("'", shown, found.size() > longest ? "...'" : "'");
    }

private:
    static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

    void skip_blanks() {
        while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
    }

    std::istream& in_;
    std::string origin_;
    std::string line_;
    std::string_view rest_;
    int64_t number_ = 0;
};

}  // namespace weft::detail
