#pragma once

#include <weft/detail/io/distributed_files.hpp>
#include <weft/detail/io/npy_writer.hpp>
#include <weft/detail/mpi/files/market_owners.hpp>
#include <weft/detail/mpi/files/market_parts.hpp>
#include <weft/detail/mpi/files/npy_blocks.hpp>
#include <weft/mpi/sparse.hpp>
#include <weft/ops/rearrange.hpp>

// Where the calls of <weft/io.hpp> enter the distributed layer. A program gets it with that header and
// <weft/mpi.hpp> together.

namespace weft::detail {

template <class B>
struct distributed_files<backend::distributed<B>> {
    using D = backend::distributed<B>;

    template <class T, class Index>
    static csr<T, D, Index> read_sparse_market(const std::filesystem::path& path, const std::string& origin,
                                               declared_size rule) {
        const mpi::evaluation_on<B> run;
        mpi::market_shares file(path, origin, rule,
                                [](const market_file& start) { start.require_sparse<T, Index>(); });
        const market_header& header = file.header();
        auto entries = mpi::own_market_entries<T, Index>(file, origin);
        const int64_t count =
            header.is_array ? header.rows * header.cols : mpi::sum_of_all(std::ssize(entries.values));
        const auto own_block = [&] {
            require_file_fits<Index>(origin, count);
            const auto block = sparse_market_rows<B>(std::move(entries), header, own_rows(header), origin);
            return mpi::parts_of<B>(access::graph(block));
        };
        return {access{}, mpi::from_blocks<B, T, Index>(mpi::even_division(header.rows), own_block)};
    }

    template <class T>
    static matrix<T, D> read_dense_market(const std::filesystem::path& path, const std::string& origin,
                                          declared_size rule) {
        const mpi::evaluation_on<B> run;
        mpi::market_shares file(path, origin, rule,
                                [](const market_file& start) { start.require_dense<T>(); });
        const market_header& header = file.header();
        host_vector<T> elements;
        {
            const auto entries = mpi::own_market_entries<T, int64_t>(file, origin);
            run.attempt([&] { elements = dense_market_rows(entries, header, own_rows(header), origin); });
        }
        run.processes.agree();
        auto result = distribution<D>::template allocate<T>(shape_of_rank<2>{header.rows, header.cols});
        run.processes.on_all([&] {
            run.own.upload(*result.op.storage, elements.data(), 0, widen(std::span(elements).size_bytes()));
        });
        return {access{}, std::move(result)};
    }

    template <class T, std::size_t Rank>
    static array<T, Rank, D> read_npy(const std::filesystem::path& path, const std::string& origin) {
        const mpi::evaluation_on<B> run;
        mpi::shared_npy_file<T> file(path, origin, Rank);
        if constexpr (Rank == 0) {
            return {access{}, file.template read_scalar<B>()};
        } else {
            return {access{}, file.template read_rows<B, Rank>()};
        }
    }

    template <sparse_operand S>
    static void write_market(const std::filesystem::path& path, const std::string& origin, const S& source) {
        using matrix_type = coo<value_of<S>, D, index_for<graph_of<S>>>;
        if constexpr (is_csr<S> || std::same_as<S, matrix_type>) {
            const mpi::evaluation_on<B> run;
            mpi::save_market_parts<value_of<S>>(path, origin, false, access::graph(source).shape, [&] {
                return coordinate_lines(weft::local(source), weft::first_local_row(source));
            });
        } else {
            write_market(path, origin, matrix_type(source));
        }
    }

    template <dense_operand E>
    static void write_market(const std::filesystem::path& path, const std::string& origin, const E& source) {
        const mpi::evaluation_on<B> run;
        const shape_of_rank<2> shape = market_shape(source);
        const auto value = stored(source);
        if constexpr (divided_array<std::remove_const_t<decltype(value)>>) {
            auto elements = own_elements(value, is_divided_by_columns<E> ? 1 : shape[1]);
            mpi::save_market_parts<value_of<E>>(path, origin, true, shape, [&] {
                const int64_t count = std::ssize(elements);
                return array_lines(std::move(elements), count, 1);
            });
        } else {
            save_from_first(path, origin, [&] {
                return with_market_header<value_of<E>>(
                    true, shape[0], shape[1], array_lines(download_contiguous<B>(value), shape[0], shape[1]));
            });
        }
    }

    template <dense_operand E>
    static void write_npy(const std::filesystem::path& path, const std::string& origin, const E& source) {
        const mpi::evaluation_on<B> run;
        const auto value = stored(source);
        const auto header = [&] {
            if (run.processes.rank() != 0) return std::string();
            return npy_header_bytes(npy_type_of<value_of<E>>(), access::graph(source).shape);
        };
        if constexpr (is_divided_by_columns<E>) {
            const auto elements = own_elements(value, value.shape[1]);
            mpi::one_writer::save(path, origin, [&](const byte_sink& sink) {
                sink(header());
                sink({reinterpret_cast<const char*>(elements.data()), std::span(elements).size_bytes()});
            });
        } else if constexpr (divided_array<std::remove_const_t<decltype(value)>>) {
            const auto block = distribution<D>::local(value);
            // So that an evaluation's error on any process leaves a pipe untouched.
            run.processes.on_all([&] { download_range<B>(nullptr, block, 0, 0); });
            mpi::one_writer::save(
                path, origin, [&](const byte_sink& sink) { npy_elements_after<B>(header(), block)(sink); });
        } else {
            save_from_first(path, origin, [&] { return npy_content_of_leaf<B>(value); });
        }
    }

private:
    /// As a transpose is.
    template <class E>
    static constexpr bool is_divided_by_columns =
        rank_of<E> == 2 && mpi::axis_of<mpi::with_lets_known<graph_of<E>>> == 0;

    static market_rows own_rows(const market_header& header) {
        const mpi::row_range own = mpi::own_block(mpi::even_division(header.rows));
        return {own.first, own.size()};
    }

    /// The leaf of an array with this value, or with its transpose if that has the divided rows. It is not
    /// divided if every process has all of it, as of a total.
    template <class E>
    static auto stored(const E& source) {
        if constexpr (is_array<E>) {
            return access::graph(source);
        } else if constexpr (is_divided_by_columns<E>) {
            return stored(weft::transpose(source));
        } else {
            const auto value = weft::eval(source);
            return access::graph(value);
        }
    }

    /// This process's share of the elements, when they are listed by `cols` columns.
    template <class T, std::size_t Rank>
    static host_vector<T> own_elements(const divided_node<T, Rank>& value, int64_t cols) {
        host_vector<T> block;
        mpi::communicator::shared().on_all(
            [&] { block = download_contiguous<B>(distribution<D>::local(value)); });
        return mpi::share_by_columns(std::move(block), value.op.rows, cols);
    }

    static void save_from_first(const std::filesystem::path& path, std::string_view origin,
                                function_ref<file_content()> make) {
        mpi::communicator& processes = mpi::communicator::shared();
        processes.agree();
        processes.on_all([&] {
            if (processes.rank() == 0) save_file(path, origin, make());
        });
    }
};

}  // namespace weft::detail
