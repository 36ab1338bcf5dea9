#pragma once

#include <weft/mpi/sparse.hpp>
#include <weft/sparse/builders.hpp>
#include <weft/sparse/convert.hpp>

#include <vector>

// Distributed matrices that are made from diagonals, from dense arrays or from other matrices.

namespace weft {
namespace detail {

template <class B>
struct matrix_distribution<backend::distributed<B>> {
    /// `make(first, last)` gives those rows on the inner back end. They are divided evenly.
    template <class T, class Index>
    static csr<T, backend::distributed<B>, Index> from_rows(
        std::string_view operation, const shape_of_rank<2>& shape,
        function_ref<csr<T, B, Index>(int64_t, int64_t)> make) {
        mpi::require_matrix_shape<Index>(operation, shape);
        const division rows = mpi::even_division(shape[0]);
        const mpi::row_range own = mpi::own_block(rows);
        return {access{}, mpi::from_blocks<B, T, Index>(rows, [&] {
                    return mpi::parts_of<B>(access::graph(make(own.first, own.last)));
                })};
    }

    template <class Index, class T>
    static csr<T, backend::distributed<B>, Index> from_dense(
        const matrix<T, backend::distributed<B>>& source) {
        require_index_room<Index>("to_csr", access::graph(source).shape);
        return {access{}, mpi::from_blocks<B, T, Index>(access::graph(source).op.rows, [&] {
                    return mpi::parts_of<B>(access::graph(weft::to_csr<Index>(weft::local(source))));
                })};
    }

    /// On a back end that is not distributed, every process gets all the rows.
    template <class Result, class S>
    static Result copied(const S& source) {
        using To = typename Result::backend_type;
        using Index = typename S::index_type;
        const auto& matrix = access::graph(source);
        auto entries = mpi::own_entries<B>(matrix);
        if constexpr (distributed_backend<To>) {
            return {access{}, mpi::from_own_entries<inner_backend<To>, Index>(
                                  std::move(entries), matrix.op.pattern->rows, source.cols())};
        } else {
            const mpi::row_range rows{0, source.rows()};
            entries = mpi::wanted_rows(entries, rows);
            Result whole;
            mpi::processes_on<B>().on_all([&] {
                whole = Result(coo<value_of<S>, To, Index>(
                    access{}, mpi::block_of_entries<To, Index>(std::move(entries), rows, source.cols())));
            });
            return whole;
        }
    }
};

namespace mpi {

/// A process's rows of a Kronecker product end one row of blocks, fill some, and start another. It fetches
/// the rows of each factor that these three parts need, and no others.
template <class B, class T, class Index>
csr<T, backend::distributed<B>, Index> kronecker_product(const divided_matrix_node<T, Index>& left,
                                                         const divided_matrix_node<T, Index>& right) {
    const auto times = [](int64_t m, int64_t n) { return static_cast<double>(m) * static_cast<double>(n); };
    require_countable<Index>("kron",
                             {times(left.shape[0], right.shape[0]), times(left.shape[1], right.shape[1])});
    const shape_of_rank<2> shape{left.shape[0] * right.shape[0], left.shape[1] * right.shape[1]};
    const row_range own = own_block(even_division(shape[0]));
    const auto height = larger<int64_t>(right.shape[0], 1);
    const int64_t filled = smaller(own.last, divide_up(own.first, height) * height);
    const int64_t started = larger(filled, own.last / height * height);

    const std::array held{mpi::own_entries<B>(left), mpi::own_entries<B>(right)};
    std::vector<coo<T, B, Index>> factors(6);
    auto next = factors.begin();
    const auto fetch = [&](const entry_lists<T>& from, const shape_of_rank<2>& whole, row_range rows) {
        auto found = mpi::wanted_rows(from, rows);
        communicator::shared().on_all([&] {
            *next++ = {access{}, mpi::block_of_entries<B, Index>(std::move(found), {0, whole[0]}, whole[1])};
        });
    };
    for (const row_range part : {row_range{own.first, filled}, {filled, started}, {started, own.last}}) {
        const int64_t within = part.first % height;
        fetch(held[0], left.shape,
              {part.first / height, part.first / height + divide_up(part.size(), height)});
        fetch(held[1], right.shape, {within, within + smaller(part.size(), height)});
    }
    return matrix_distribution<backend::distributed<B>>::template from_rows<T, Index>(
        "kron", shape, [&](int64_t first, int64_t last) {
            double count = 0;
            for (std::size_t i = 0; i != factors.size(); i += 2)
                count += times(factors[i].nnz(), factors[i + 1].nnz());
            require_countable<Index>("kron", {count});
            entry_list<T, B, Index> entries(static_cast<int64_t>(count));
            for (std::size_t i = 0; i != factors.size(); i += 2)
                entries.add_blocks(factors[i], factors[i + 1], first);
            return entries.assembled(last - first, shape[1]);
        });
}

}  // namespace mpi
}  // namespace detail

template <sparse_operand S, sparse_operand T>
    requires distributed_backend<detail::backend_of<S, T>>
auto kron(const S& left, const T& right) {
    using parts = detail::parts_of_matrix<S, T>;
    using B = inner_backend<typename parts::backend_type>;
    const auto evaluated = [](const auto& factor) {
        return detail::mpi::evaluated_matrix<B, typename parts::value_type, typename parts::index_type>(
            detail::access::graph(factor));
    };
    const auto first = evaluated(left);
    return detail::mpi::kronecker_product<B>(first, evaluated(right));
}

}  // namespace weft
