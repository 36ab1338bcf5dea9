#pragma once

#include <weft/detail/mpi/distribution.hpp>

#include <optional>

// The arguments of a distributed sparse matrix's constructor.

namespace weft::detail::mpi {

/// A distributed vector or a generator gives each process's own elements. Anything else is replicated.
template <class T, class B>
struct listed_part {
    host_vector<T> elements{};
    std::optional<division> blocks{};

    // NOLINTBEGIN(*-explicit-*)
    listed_part() = default;
    listed_part(std::initializer_list<T> list) : elements(list.begin(), list.end()) {}

    template <host_range Range>
    listed_part(const Range& range) {
        require_part_kind<element_of_range<Range>, T>();
        processes_on<B>().on_all([&] { elements = converted_copy<T>(range); });
    }

    template <dense_operand E>
    listed_part(const E& source) {
        using From = backend_of<E>;
        if constexpr (std::same_as<From, shell::any_backend> || distributed_backend<From>) {
            static_assert(rank_of<E> == 1, "Each part of a sparse matrix has rank 1.");
            require_part_kind<value_of<E>, T>();
            using inner = std::conditional_t<distributed_backend<From>, inner_backend<From>, B>;
            using layer = distribution<backend::distributed<inner>>;
            const auto stored = layer::template evaluate<divided_node<T, 1>>(access::graph(source));
            blocks = stored.op.rows;
            processes_on<B>().on_all([&] { elements = download_contiguous<inner>(layer::local(stored)); });
        } else {
            processes_on<B>().on_all([&] { elements = download_contiguous<From>(part_on<From, T>(source)); });
        }
    }
    // NOLINTEND(*-explicit-*)

    [[nodiscard]] int64_t length() const { return blocks ? blocks->extent : std::ssize(elements); }

    /// Throws on all unless the processes give the same elements, where those are replicated.
    void require_agreement(std::string_view format) const {
        const std::string_view bytes(reinterpret_cast<const char*>(elements.data()),
                                     blocks ? 0 : elements.size() * sizeof(host_element<T>));
        require_replicated(format, {length(), static_cast<int64_t>(std::hash<std::string_view>{}(bytes))});
    }

    /// This process's elements, where the part is divided in this way.
    [[nodiscard]] host_vector<T> own_elements(const division& wanted) && {
        if (!blocks) {
            const row_range own = own_block(wanted);
            elements.erase(elements.begin() + own.last, elements.end());
            elements.erase(elements.begin(), elements.begin() + own.first);
        }
        if (!blocks || have_same_blocks(*blocks, wanted)) return std::move(elements);
        const row_range own = own_block(*blocks);
        std::vector<row_range> runs;
        for (int peer = 0; peer != communicator::shared().size(); ++peer) {
            const row_range run = overlap(own, block_of(wanted, peer));
            runs.push_back(run.is_empty() ? run : row_range{run.first - own.first, run.last - own.first});
        }
        return mpi::swap_runs(elements, runs);
    }
};

template <bool IsDistributed>
constexpr bool accepts_whole_part() {
    static_assert(
        !IsDistributed,
        "The parts of a csr cannot be distributed: make each process's rows a csr and call from_local, or "
        "give distributed parts to a coo.");
    return !IsDistributed;
}

/// A part of compressed rows, which is always replicated.
template <class T, class B>
struct whole_part : listed_part<T, B> {
    // NOLINTBEGIN(*-explicit-*)
    whole_part() = default;
    whole_part(std::initializer_list<T> list) : listed_part<T, B>(list) {}

    template <part_source X>
    whole_part(const X& source) {
        if constexpr (accepts_whole_part<distributed_backend<backend_of<X>>>())
            processes_on<B>().on_all([&] { this->elements = download_contiguous<B>(part_on<B, T>(source)); });
    }
    // NOLINTEND(*-explicit-*)
};

template <class Index>
void require_matrix_shape(std::string_view format, const shape_of_rank<2>& shape) {
    require_replicated(format, {shape[0], shape[1]});
    require_valid_shape(format, shape);
    require_index_room<Index>(format, shape);
}

/// Counts indices from 0, and throws on all for the first that is outside the axis. `first` is the position
/// of this process's.
inline void rebase_ids(const format_words& words, std::vector<int64_t>& ids, int64_t first, int64_t extent,
                       int64_t base) {
    communicator::shared().on_all([&] {
        for (int64_t& id : ids) {
            check_id(words, first + (&id - ids.data()), id, extent, base);
            id -= base;
        }
    });
}

template <class B, class Index, class T>
divided_matrix_node<T, Index> from_listed_parts(const shape_of_rank<2>& shape, listed_part<int64_t, B> rows,
                                                listed_part<int64_t, B> columns, listed_part<T, B> values,
                                                index_base first) {
    const format_words words{"coo", "rows", "columns", "column_ids"};
    const format_words row_words{"coo", "columns", "rows", "row_ids"};
    require_matrix_shape<Index>(words.format, shape);
    rows.require_agreement(words.format);
    columns.require_agreement(words.format);
    values.require_agreement(words.format);
    check_lengths(words, row_words.ids, rows.length(), values.length());
    check_lengths(words, words.ids, columns.length(), values.length());

    const division blocks =
        rows.blocks.value_or(columns.blocks.value_or(values.blocks.value_or(even_division(values.length()))));
    entry_lists<T> own{std::move(rows).own_elements(blocks), std::move(columns).own_elements(blocks),
                       std::move(values).own_elements(blocks)};
    const int64_t base = first == index_base::one ? 1 : 0;
    rebase_ids(row_words, own.rows, own_block(blocks).first, shape[0], base);
    rebase_ids(words, own.columns, own_block(blocks).first, shape[1], base);
    return mpi::assemble<B, Index>(std::move(own), even_division(shape[0]), shape[1]);
}

template <class B, class Index, class T>
divided_matrix_node<T, Index> from_compressed_parts(const shape_of_rank<2>& shape,
                                                    const whole_part<int64_t, B>& offsets,
                                                    whole_part<int64_t, B> columns, whole_part<T, B> values,
                                                    index_base first) {
    const format_words words{"csr", "rows", "columns", "columns"};
    const int64_t base = first == index_base::one ? 1 : 0;
    require_matrix_shape<Index>(words.format, shape);
    offsets.require_agreement(words.format);
    columns.require_agreement(words.format);
    values.require_agreement(words.format);
    check_lengths(words, words.ids, columns.length(), values.length());
    check_offset_count(words, offsets.length(), shape[0]);
    check_offsets(words, offsets.elements, values.length(), base);
    rebase_ids(words, columns.elements, 0, shape[1], base);

    entry_lists<T> whole{{}, std::move(columns.elements), std::move(values.elements)};
    communicator::shared().on_all([&] {
        reserve_on_host(whole.rows, whole.columns.size());
        for (std::size_t end = 1; end != offsets.elements.size(); ++end)
            whole.rows.resize(static_cast<std::size_t>(offsets.elements[end] - base),
                              static_cast<int64_t>(end - 1));
    });
    return mpi::from_replicated<B, Index>(std::move(whole), shape);
}

}  // namespace weft::detail::mpi
