#pragma once

#include <weft/detail/io/npy_conversion.hpp>
#include <weft/detail/io/read_ahead.hpp>

#include <utility>

// The elements of a .npy file, read in pieces into their final place.

namespace weft::detail {

/// Small enough to stay in the cache between its reading and its use.
inline constexpr std::size_t npy_piece_bytes = std::size_t{1} << 20;

/// Copies the column-major elements from `first` on to their places in a row-major array. Those that differ
/// only in their last index are written together.
template <class Element>
void place_by_rows(std::span<const Element> piece, int64_t first, std::span<const int64_t> shape,
                   std::span<Element> by_rows) {
    const std::size_t last_axis = shape.size() - 1;
    const int64_t slab = std::ssize(by_rows) / shape[last_axis];
    std::vector<int64_t> index(shape.size());
    std::vector<int64_t> strides(shape.size());
    int64_t place = 0;
    for (std::size_t axis = 0; axis <= last_axis; first /= shape[axis++]) {
        strides[axis] = (axis == 0 ? std::ssize(by_rows) : strides[axis - 1]) / shape[axis];
        index[axis] = first % shape[axis];
        place += index[axis] * strides[axis];
    }
    for (int64_t start = 0; start < smaller(slab, std::ssize(piece)); ++start) {
        Element* to = by_rows.data() + place;
        for (int64_t from = start; from < std::ssize(piece); from += slab) *to++ = piece.data()[from];
        for (std::size_t axis = 0; axis <= last_axis; ++axis) {
            place += strides[axis];
            if (++index[axis] < shape[axis]) break;
            place -= std::exchange(index[axis], 0) * strides[axis];
        }
    }
}

template <class T>
class npy_reader {
public:
    using element = host_element<T>;

    /// It reads only the header, whose shape the file may be too small for.
    npy_reader(byte_source source, std::size_t rank, std::string_view origin)
        : source_(std::move(source)), origin_(origin), header_(read_npy_header(source_, origin)) {
        if (header_.shape.size() != rank) {
            refuse_file(origin, "its shape ", tuple_text(header_.shape), " has rank ", header_.shape.size(),
                        ", not ", rank);
        }
        type_ = parse_npy_type(header_.type, origin);
        if (type_.element.kind > kind_of<T>)
            refuse_file(origin, "its ", excerpt(header_.type), " elements cannot be read as ",
                        name_of(type_of<T>));
    }

    /// Afterwards the shape may be believed: the file is large enough to hold it.
    npy_reader(sized_source file, std::size_t rank, std::string_view origin)
        : npy_reader(std::move(file.read), rank, origin) {
        const std::size_t bytes = count() * stored_bytes();
        if (std::cmp_less_equal(bytes, file.most_bytes)) return;
        sized_source held = read_ahead(std::move(source_), bytes);
        if (std::cmp_less(held.most_bytes, bytes)) refuse_end(static_cast<std::size_t>(held.most_bytes));
        source_ = std::move(held.read);
    }

    [[nodiscard]] const std::vector<int64_t>& shape() const { return header_.shape; }
    [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(header_.count); }

    /// Of one element in the file.
    [[nodiscard]] std::size_t stored_bytes() const { return type_.element.bytes; }

    /// Whether the file's order is the row-major one.
    [[nodiscard]] bool is_in_order() const {
        return !header_.is_column_major || header_.count == 0 ||
               header_.count == (shape().empty() ? 1 : *std::max_element(shape().begin(), shape().end()));
    }

    /// All the elements, in row-major order.
    void read_all(element* out) {
        if (is_in_order()) {
            read({out, count()});
            return require_end();
        }
        // Each piece takes a pass over the whole array, so they are few.
        constexpr std::size_t most_passes = 16;
        for_each_piece(larger(piece_length, count() / most_passes + 1), [&](auto piece, std::size_t first) {
            place_by_rows<element>(piece, widen(first), shape(), {out, count()});
        });
    }

    /// Calls `use(elements, first)` for all the elements, in the file's order.
    template <class Use>
    void for_each_piece(std::size_t length, const Use& use) {
        for_each_piece_before(count(), length, use);
        require_end();
    }

    /// The same for those that are left before element `last`.
    template <class Use>
    void for_each_piece_before(std::size_t last, std::size_t length, const Use& use) {
        auto room = zeros_on_host<element>(smaller(length, last - done_));
        while (done_ < last) {
            const std::size_t first = done_;
            const auto piece = std::span(room).first(smaller(length, last - first));
            read(piece);
            use(piece, first);
        }
    }

    /// Goes on at element `first`, where `source` starts.
    void resume_at(std::size_t first, byte_source source) {
        done_ = first;
        source_ = std::move(source);
    }

    static constexpr std::size_t piece_length = npy_piece_bytes / sizeof(T);

    /// The next elements, in the file's order.
    void read(std::span<element> out) {
        const element_type stored = type_.element;
        const bool is_in_place = stored == type_of<T>;
        while (!out.empty()) {
            const auto piece = out.first(smaller(out.size(), npy_piece_bytes / stored.bytes));
            if (!is_in_place) unconverted_.resize(piece.size() * stored.bytes);
            const std::span bytes(is_in_place ? reinterpret_cast<char*>(piece.data()) : unconverted_.data(),
                                  piece.size() * stored.bytes);
            if (const std::size_t given = source_(bytes); given < bytes.size()) refuse_end(given);
            if (type_.is_swapped) swap_byte_order(bytes, component_of(stored).bytes);
            if (!is_in_place || stored.kind == element_kind::boolean)
                convert_npy_elements<T>(bytes.data(), stored, piece, origin_);
            done_ += piece.size();
            out = out.subspan(piece.size());
        }
    }

    [[noreturn]] void refuse_end(std::size_t more_bytes) const {
        refuse_file(origin_, "it ends after ", done_ + more_bytes / type_.element.bytes, " of its ", count(),
                    " elements");
    }

    void require_end() const {
        if (!take_bytes(source_, 1).empty())
            refuse_file(origin_, "there is more after its ", count(), " elements");
    }

private:
    byte_source source_;
    std::string origin_;
    npy_header header_;
    npy_type type_;
    scratch_vector<char> unconverted_;
    std::size_t done_ = 0;
};

}  // namespace weft::detail
