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

/// The lines after the size line, or some of them.
struct market_lines {
    int64_t count = 0;
    bool needs_unsigned = false;  ///< other readers take "integer" for 64 signed bits
    file_content content;
};

template <class Element>
bool has_huge_value([[maybe_unused]] const std::vector<Element>& values) {
    if constexpr (std::is_unsigned_v<Element> && sizeof(Element) == sizeof(int64_t)) {
        const auto is_huge = [](Element value) { return value > std::numeric_limits<int64_t>::max(); };
        return std::any_of(values.begin(), values.end(), is_huge);
    } else {
        return false;
    }
}

/// The banner, the size line, and then the lines.
template <class T>
file_content with_market_header(bool is_array, int64_t rows, int64_t cols, market_lines lines) {
    const std::string_view field = is_complex<T>           ? "complex"
                                   : lines.needs_unsigned  ? "unsigned-integer"
                                   : std::is_integral_v<T> ? "integer"
                                                           : "real";
    return [header = text("%%MatrixMarket matrix ", is_array ? "array " : "coordinate ", field, " general\n",
                          rows, " ", cols, is_array ? "" : text(" ", lines.count), "\n"),
            body = std::move(lines.content)](const byte_sink& sink) {
        sink(header);
        body(sink);
    };
}

/// Lists a row-major matrix by columns.
template <class Element>
market_lines array_lines(std::vector<Element> by_rows, int64_t rows, int64_t cols) {
    const bool needs_unsigned = has_huge_value(by_rows);
    return {rows * cols, needs_unsigned, [rows, cols, elements = std::move(by_rows)](const byte_sink& sink) {
                number_lines out(sink);
                for (int64_t i = 0; i < std::ssize(elements); ++i)
                    out.line(elements[static_cast<std::size_t>(i % rows * cols + i / rows)]);
                out.flush();
            }};
}

/// A vector is one column.
template <dense_operand E>
shape_of_rank<2> market_shape(const E& source) {
    static_assert(rank_of<E> == 1 || rank_of<E> == 2,
                  "A Matrix Market file holds a matrix or a vector: use save_npy for other ranks.");
    const auto shape = source.shape();
    return {shape.front(), rank_of<E> == 2 ? shape.back() : 1};
}

/// `row_of(entry)` is asked for each entry in turn.
template <class Matrix, class Columns, class RowOf>
market_lines lines_of_entries(const Matrix& matrix, const Columns& column_ids, int64_t first_row,
                              RowOf row_of) {
    auto elements = host_elements(matrix.values());
    market_lines lines{std::ssize(elements), has_huge_value(elements), {}};
    lines.content = [first_row, row_of = std::move(row_of), columns = host_elements(column_ids),
                     values = std::move(elements)](const byte_sink& sink) mutable {
        number_lines out(sink);
        for (std::size_t entry = 0; entry < values.size(); ++entry)
            out.line(first_row + row_of(entry) + 1, int64_t{columns[entry]} + 1, values[entry]);
        out.flush();
    };
    return lines;
}

template <class S>
inline constexpr bool is_csr = false;

template <class T, class B, class Index>
inline constexpr bool is_csr<csr<T, B, Index>> = true;

/// `first_row` is the place of the source's rows in the file's matrix.
template <sparse_operand S>
market_lines coordinate_lines(const S& source, int64_t first_row) {
    if constexpr (requires { source.row_ids(); }) {  // a coo, whose rows may far outnumber its entries
        return lines_of_entries(
            source, source.column_ids(), first_row,
            [ids = host_elements(source.row_ids())](std::size_t entry) { return int64_t{ids[entry]}; });
    } else if constexpr (!is_csr<S>) {
        using stored = decltype(eval(source));
        return coordinate_lines(
            coo<typename stored::value_type, typename stored::backend_type, typename stored::index_type>(
                source),
            first_row);
    } else {
        return lines_of_entries(
            source, source.indices(), first_row,
            [offsets = host_elements(source.offsets()), row = std::size_t{0}](std::size_t entry) mutable {
                while (static_cast<std::size_t>(offsets[row + 1]) <= entry) ++row;
                return widen(row);
            });
    }
}

// These evaluate at once, so that a failure to do so leaves a stream untouched.

template <dense_operand E>
file_content market_content(const E& source) {
    const auto [rows, cols] = market_shape(source);
    return with_market_header<value_of<E>>(true, rows, cols, array_lines(host_elements(source), rows, cols));
}

template <sparse_operand S>
file_content market_content(const S& source) {
    const auto [rows, cols] = access::graph(source).shape;
    return with_market_header<value_of<S>>(false, rows, cols, coordinate_lines(source, 0));
}

}  // namespace weft::detail
