#pragma once

#include <weft/detail/sparse/slice_builder.hpp>
#include <weft/detail/sparse/sort.hpp>

#include <bit>
#include <tuple>

namespace weft::detail {

/// Freezing only moves values, so all types of one size share its code.
template <class T>
using same_size_as =
    std::tuple_element_t<std::bit_width(sizeof(T)) - 1, std::tuple<std::uint8_t, std::uint16_t, std::uint32_t,
                                                                   std::uint64_t, std::complex<double>>>;

template <class B, class Index, class Element>
class frozen_elements final : public frozen_pattern<Index> {
public:
    /// Nothing else may write `elements`, which start their storage.
    static counted_ptr<frozen_pattern<Index>> of(const shared_pattern<Index>& pattern,
                                                 const shared_buffer& elements) {
        const auto* made = new frozen_elements(pattern, elements);
        return {made, made};
    }

private:
    using builder = slice_builder<B, Index, same_size_as<real_part<Element>>>;

    frozen_elements(const shared_pattern<Index>& pattern, const shared_buffer& elements)
        : frozen_pattern<Index>(pattern, elements, builder(*pattern, elements, parts_in<Element>).build()) {}

    [[nodiscard]] counted_ptr<frozen_pattern<Index>> frozen_transpose() const override {
        const derived_pattern<Index> mirrored = transpose_pattern<B>(*this->plain);
        const auto elements = make_leaf<Element>(this->values, shape_of_rank<1>{this->entries});
        return of(with_offsets<B>(*mirrored.pattern),
                  gathered_from<B>(elements, mirrored.sources).op.storage);
    }
};

template <class B, class T, class Index>
counted_ptr<frozen_pattern<Index>> make_frozen(const shared_pattern<Index>& pattern,
                                               const device_array<T>& values) {
    return frozen_elements<B, Index, same_size_as<T>>::of(pattern, values.op.storage);
}

}  // namespace weft::detail
