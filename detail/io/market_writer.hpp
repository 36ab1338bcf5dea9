#pragma once

#include <weft/coo.hpp>
#include <weft/csr.hpp>
#include <weft/detail/core/strict_math.hpp>
#include <weft/detail/frontend/host_elements.hpp>
#include <weft/detail/io/bytes.hpp>

#include <array>
#include <charconv>
#include <limits>

namespace weft::detail {

/// Lines of numbers, each in the fewest digits that read back exactly, whatever the locale.
class number_lines {
public:
    explicit number_lines(const byte_sink& sink) : sink_(&sink) {}

    template <class... Numbers>
    void line(const Numbers&... numbers) {
        (put(numbers), ...);
        pending_.back() = '\n';
        if (pending_.size() >= flush_bytes) flush();
    }

    void flush() {
        (*sink_)(pending_);
        pending_.clear();
    }

private:
    static constexpr std::size_t flush_bytes = std::size_t{1} << 18;

    template <class T>
    void put(const T& number) {
        if constexpr (is_complex<T>) {
            put(number.real());
            put(number.imag());
        } else {
            std::array<char, 32> digits{};
            pending_.append(
                digits.data(),
                std::to_chars(digits.data(), digits.data() + digits.size(), as_computed<T>{number}).ptr);
            pending_ += ' ';
        }
    }

    [[maybe_unused]] keeping_subnormals scope_;
    const byte_sink* sink_;
    std::basic_string<char, std::char_traits<char>, host_allocator<char>> pending_;
};

template <class Element>
std::string market_banner(std::string_view format, const std::vector<Element>& values) {
    std::string_view field = is_complex<Element>           ? "complex"
                             : std::is_integral_v<Element> ? "integer"
                                                           : "real";
    if constexpr (std::is_unsigned_v<Element> && sizeof(Element) == sizeof(int64_t)) {
        // Other readers take "integer" for 64 signed bits.
        const auto is_huge = [](Element value) { return value > std::numeric_limits<int64_t>::max(); };
        if (std::any_of(values.begin(), values.end(), is_huge)) field = "unsigned-integer";
    }
    return text("%%MatrixMarket matrix ", format, " ", field, " general\n");
}

// These evaluate at once, so that a failure to do so leaves a stream untouched.

template <dense_operand E>
file_content market_content(const E& source) {
    static_assert(rank_of<E> == 1 || rank_of<E> == 2,
                  "A Matrix Market file holds a matrix or a vector: use save_npy for other ranks.");
    const auto shape = source.shape();
    const int64_t rows = shape.front();
    const int64_t cols = rank_of<E> == 2 ? shape.back() : 1;
    return [rows, cols, elements = host_elements(source)](const byte_sink& sink) {
        sink(market_banner("array", elements));
        number_lines out(sink);
        out.line(rows, cols);
        for (int64_t i = 0; i < std::ssize(elements); ++i)
            out.line(elements[static_cast<std::size_t>(i % rows * cols + i / rows)]);
        out.flush();
    };
}

/// `row_of(entry)` is asked for each entry in turn.
template <class Matrix, class Columns, class RowOf>
file_content coordinate_content(const Matrix& matrix, const Columns& column_ids, RowOf row_of) {
    return [rows = matrix.rows(), cols = matrix.cols(), row_of = std::move(row_of),
            columns = host_elements(column_ids),
            values = host_elements(matrix.values())](const byte_sink& sink) mutable {
        sink(market_banner("coordinate", values));
        number_lines out(sink);
        out.line(rows, cols, values.size());
        for (std::size_t entry = 0; entry < values.size(); ++entry)
            out.line(row_of(entry) + 1, int64_t{columns[entry]} + 1, values[entry]);
        out.flush();
    };
}

template <class S>
inline constexpr bool is_csr = false;

template <class T, class B, class Index>
inline constexpr bool is_csr<csr<T, B, Index>> = true;

template <sparse_operand S>
file_content market_content(const S& source) {
    if constexpr (requires { source.row_ids(); }) {  // a coo, whose rows may far outnumber its entries
        return coordinate_content(
            source, source.column_ids(),
            [ids = host_elements(source.row_ids())](std::size_t entry) { return int64_t{ids[entry]}; });
    } else if constexpr (!is_csr<S>) {
        using stored = decltype(eval(source));
        return market_content(
            coo<typename stored::value_type, typename stored::backend_type, typename stored::index_type>(
                source));
    } else {
        return coordinate_content(
            source, source.indices(),
            [offsets = host_elements(source.offsets()), row = std::size_t{0}](std::size_t entry) mutable {
                while (static_cast<std::size_t>(offsets[row + 1]) <= entry) ++row;
                return row;
            });
    }
}

}  // namespace weft::detail
