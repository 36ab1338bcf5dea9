#pragma once

#include <weft/detail/sparse/pattern.hpp>

#include <string>

// The layouts of a frozen matrix. All are sliced ELLPACK: a slice is a few rows, one to each SIMD lane or GPU
// thread, and each of its slots holds the next entries of some of those rows.

namespace weft::detail {

enum class slice_kind {
    none,       ///< the compressed rows are faster
    stencil,    ///< a slot is part of a diagonal, with one value for all its lanes
    diagonals,  ///< the same, with a value for each lane
    narrow,     ///< each lane has a 16-bit code, which is added to the slot's column
    wide,       ///< the same with 32 bits
};

struct alignas(8) slice_slot {
    std::int32_t column;  ///< lane 0's on a diagonal, and otherwise the least
    std::uint32_t lanes;  ///< a bit for each that has an entry. The others hold code 0 and some entry's value
};

/// Rows are sorted by length within windows of this many, so that those of a slice are alike.
inline constexpr int slice_window = 256;

/// Of diagonals everywhere, and of all slices on a GPU.
inline constexpr int tallest_slice = 32;

/// What a back end needs of a layout. Costs count bytes, and the work on an entry as so many more.
struct slicing_rules {
    bool for_teams = false;
    int64_t coded_height = 0;  ///< 0 if it reads no slices
    int64_t longest_row = 0;   ///< on `cpu` a longer one stays a compressed row; a GPU then takes no slices
    double diagonal_cost = 0;
    double narrow_cost = 0;
    double wide_cost = 0;
    double compressed_cost = 0;
    double row_cost = 0;        ///< of a compressed row
    int64_t widest_factor = 0;  ///< the most columns of a dense matrix that it multiplies by slices
};

struct row_slices {
    slice_kind kind = slice_kind::none;
    bool for_teams = false;
    bool leaves_long_rows = false;
    bool serves_vectors = true;
    int64_t longest_row = 0;
    int64_t widest_factor = 0;
    int64_t height = tallest_slice;
    int64_t run = 1;  ///< the neighbouring columns that a code stands for, as in a dense block
    int64_t bytes = 0;
    shared_buffer starts = no_storage();  ///< each slice's first slot, as int32, and then the end
    shared_buffer slots = no_storage();
    shared_buffer codes = no_storage();
    shared_buffer values = no_storage();        ///< by slot, column of the run, and lane
    shared_buffer order = no_storage();         ///< with codes, a byte for each lane: its row in the window
    const pattern_facts* compressed = nullptr;  ///< the same pattern, without slices
    std::string remark{};                       ///< the layout and the reason

    [[nodiscard]] bool is_coded() const { return kind == slice_kind::narrow || kind == slice_kind::wide; }

    /// Whether a product of this shape reads it.
    [[nodiscard]] bool serves(any_shape product) const {
        return kind != slice_kind::none &&
               (product.size() == 1 ? serves_vectors : product.back() > 0 && product.back() <= widest_factor);
    }
};

/// A frozen matrix shares what is cached with the pattern that it was made from.
inline const pattern_facts& compressed_rows_of(const pattern_facts& matrix) {
    return *(matrix.slices != nullptr ? matrix.slices->compressed : &matrix);
}

/// The pattern that products read a frozen matrix through. It owns the values, and their layout.
template <class Index>
class frozen_pattern : public csr_pattern<Index> {
public:
    const shared_pattern<Index> plain;  ///< for matrices that are made from it, which need none of this
    const shared_buffer values;

    frozen_pattern(shared_pattern<Index> given, shared_buffer elements, row_slices layout)
        : csr_pattern<Index>(given->shape(), given->entries, given->longest_row, given->offsets,
                             given->columns),
          plain(std::move(given)),
          values(std::move(elements)),
          layout_(std::move(layout)) {
        layout_.compressed = plain.get();
        this->slices = &layout_;
    }

    /// It is frozen on first use.
    [[nodiscard]] const frozen_pattern& stored_transpose() const {
        return *this->cached(stored_transpose_, [&] { return frozen_transpose(); });
    }

private:
    [[nodiscard]] virtual counted_ptr<frozen_pattern> frozen_transpose() const = 0;

    row_slices layout_;
    mutable std::optional<counted_ptr<frozen_pattern>> stored_transpose_;
};

}  // namespace weft::detail
