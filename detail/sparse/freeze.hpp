#pragma once

#include <weft/detail/sparse/slice_builder.hpp>
#include <weft/detail/sparse/sort.hpp>

namespace weft::detail {

/// A frozen matrix whose values are `parts` Words each. All types of one size share its code.
template <class B, class Index, class Word>
class frozen_words final : public frozen_pattern<Index> {
public:
    /// Nothing else may write `elements`, which start their storage.
    static counted_ptr<frozen_pattern<Index>> of(const shared_pattern<Index>& pattern,
                                                 const shared_buffer& elements, int64_t parts) {
        const auto* made = new frozen_words(pattern, elements, parts);
        return {made, made};
    }

private:
    frozen_words(const shared_pattern<Index>& pattern, const shared_buffer& elements, int64_t parts)
        : frozen_pattern<Index>(pattern, elements,
                                slice_builder<B, Index, Word>(*pattern, elements, parts).build()),
          parts_(parts) {}

    [[nodiscard]] counted_ptr<frozen_pattern<Index>> frozen_transpose() const override {
        const derived_pattern<Index> mirrored = transpose_pattern<B>(*this->plain);
        const auto gathered = [&]<class T>(T /*element*/) {
            return gathered_from<B>(make_leaf<T>(this->values, shape_of_rank<1>{this->entries}),
                                    mirrored.sources)
                .op.storage;
        };
        // Only complex doubles have two parts.
        using pair = std::conditional_t<sizeof(Word) == sizeof(double), std::complex<double>, Word>;
        return of(with_offsets<B>(*mirrored.pattern), parts_ == 2 ? gathered(pair{}) : gathered(Word{}),
                  parts_);
    }

    int64_t parts_;
};

template <class B, class T, class Index>
counted_ptr<frozen_pattern<Index>> make_frozen(const shared_pattern<Index>& pattern,
                                               const device_array<T>& values) {
    using word =
        std::conditional_t<(sizeof(T) > 2), std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>,
                           std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>;
    return frozen_words<B, Index, word>::of(pattern, values.op.storage,
                                            int64_t{sizeof(T)} / int64_t{sizeof(word)});
}

}  // namespace weft::detail
