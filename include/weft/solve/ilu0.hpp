#pragma once

#include <weft/coo.hpp>
#include <weft/csr.hpp>
#include <weft/detail/graph/opaque.hpp>
#include <weft/detail/solve/pivots.hpp>
#include <weft/detail/solve/placement.hpp>
#include <weft/detail/solve/sweeps.hpp>
#include <weft/detail/sparse/filter.hpp>
#include <weft/ops/arithmetic.hpp>
#include <weft/ops/compare.hpp>
#include <weft/ops/logic.hpp>
#include <weft/ops/parts.hpp>

#include <complex>

namespace weft {
namespace detail {

// clang-format off
/// Divides what `elimination` leaves by the pivots: by columns below the diagonal, and by rows above it.
template <class Index, class T>
struct divide_by_pivots : arithmetic_routine {
    static constexpr int64_t grain = 4;

    WEFT_ROUTINE(divide_by_pivots,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, int64_t rows, WEFT_IN(Index) columns, WEFT_IN(T) pivots,
                         WEFT_OUT(T) values) {
        int64_t row = row_holding(offsets, rows, own.first);
        for (int64_t entry = own.first; entry < own.last; ++entry) {
            row = row_from(offsets, rows, row, entry);
            values[entry] = divide(values[entry], pivots[columns[entry] < row ? columns[entry] : row]);
        }
    })
};

template <class Index, class T>
struct invert_pivots : arithmetic_routine {
    WEFT_ROUTINE(invert_pivots,
    WEFT_SHARED void run(share own, T unit, WEFT_OUT(T) pivots) {
        for (int64_t row = own.first; row < own.last; ++row) pivots[row] = divide(unit, pivots[row]);
    })
};
// clang-format on

/// L D U, where L and U have unit diagonals.
template <class T, class B, class Index>
struct ldu_factors {
    struct factor {
        counted_ptr<triangle_analysis<B, Index>> analysis;
        typename sweeps_on<B, Index>::template packed<T> values;
    };

    factor lower;
    device_array<T> inverse_pivots;
    factor upper;

    /// It overwrites `values`. An exception counts rows from `first_row`.
    static ldu_factors of(const csr_pattern<Index>& given, const device_array<T>& values, int64_t first_row) {
        if (given.is_hypersparse() && given.entries < given.rows)
            refuse_missing_pivot<B>("ilu0", given, first_row);
        require_unspoiled<B>(values);
        const shared_pattern<Index> whole = with_offsets<B>(given);
        const auto below = cached_analysis<B>(*whole, false);
        below->sweeps.factor(*whole, below->diagonal, values);
        // A bad pivot spoils only later rows, so the first that is found is the first that arose.
        const auto pivots = checked_pivots<B, T>("ilu0", below->diagonal, values, first_row);
        using U = in_kernel<T>;
        run_routine<B, divide_by_pivots<Index, U>>(whole->entries, whole->offsets, whole->rows,
                                                   whole->columns, pivots, values);
        run_routine<B, invert_pivots<Index, U>>(whole->rows, scalar_argument<U>{one<U>}, pivots);
        const auto above = cached_analysis<B>(*whole, true);
        return {{below, below->sweeps.pack(values)}, pivots, {above, above->sweeps.pack(values)}};
    }
};

/// Child: the right-hand side.
template <class Factors>
struct ldu_solve : opaque_operation {
    static constexpr opaque_facts facts{.name = "ilu0", .heading = "two triangular solves"};

    counted_ptr<Factors> factors;

    template <class B, class Statement>
    static void run(bound_kernel<Statement>& work) {
        const auto& [lower, inverse_pivots, upper] = *source_of(work.statement).op.factors;
        auto job = sweep_job_of(work.statement, pivot_use::none, inverse_pivots);
        lower.analysis->sweeps.solve(lower.values, job);
        job.b = job.x;
        job.use = pivot_use::scales;
        upper.analysis->sweeps.solve(upper.values, job);
    }
};

/// The square that starts at column `first`. Unlike a slice of columns, it takes no time for the others.
template <class T, class B, class Index>
csr<T, B, Index> diagonal_block(const csr<T, B, Index>& own, int64_t first) {
    const auto low = static_cast<Index>(first), high = static_cast<Index>(first + own.rows());
    const vector<bool, B> is_inside = own.indices() >= low && own.indices() < high;
    const auto& rows = access::graph(own);
    const derived_pattern<Index> kept = filter_pattern<B>(*rows.op.pattern, access::graph(is_inside));
    const vector<Index, B> columns = make_expression<B>(kept.pattern->columns) - low;
    const auto square = make_pattern<Index>({own.rows(), own.rows()}, kept.pattern->longest_row,
                                            kept.pattern->offsets, access::graph(columns));
    return {access{}, {square, gathered_from<B>(child<0>(rows), kept.sources)}};
}

}  // namespace detail

/// An element type that a matrix can be factored in.
template <class T>
concept factor_element = std::floating_point<detail::real_part<T>> && array_element<T>;

/// What `ilu0` gives: the LU factors of a matrix, without the entries that its pattern lacks. They never
/// change, and copies share them.
template <factor_element T, backend_tag B = default_backend, sparse_index Index = std::int32_t>
class incomplete_lu {
public:
    /// Applying it reads nothing on the host, so it can be recorded.
    static constexpr bool replays = true;

    template <sparse_operand S>
    explicit incomplete_lu(const S& matrix) : incomplete_lu(detail::access{}, matrix, 0) {}

    /// Of the diagonal block that starts at `first_row` of some matrix.
    template <sparse_operand S>
    incomplete_lu(detail::access /*key*/, const S& matrix, std::int64_t first_row) : rows_(matrix.rows()) {
        detail::require_square("ilu0", matrix.rows(), matrix.cols());
        detail::require_no_recording(detail::unrecordable::host_read);
        // Unlike a csr, a coo takes no room for rows that are empty.
        const coo<T, B, Index> copy(matrix);  // NOLINT(performance-unnecessary-copy-*): it is overwritten
        const auto& stored = detail::access::graph(copy);
        if (rows_ > 0)
            factors_ =
                detail::share_value(factors::of(*stored.op.pattern, detail::child<0>(stored), first_row));
    }

    // It has no moves, which would leave an object without factors.
    incomplete_lu(const incomplete_lu&) = default;
    incomplete_lu& operator=(const incomplete_lu&) = default;
    ~incomplete_lu() = default;

    [[nodiscard]] std::int64_t rows() const { return rows_; }

    /// The z for which L U z is `r`, a vector or a matrix. It is lazy, and has the precision of the factors.
    template <dense_operand E>
    auto operator()(const E& r) const {
        detail::require_backend<B, E>();
        if constexpr (detail::is_complex<detail::value_of<E>> && !detail::is_complex<T>) {
            return (*this)(weft::real(r)) + (*this)(weft::imag(r)) * std::complex<T>(0, 1);
        } else {
            const auto& graph = detail::access::graph(r);
            detail::require_right_hand_side("ilu0", graph.shape, rows_);
            return detail::make_expression<B>(detail::make_node<T>(
                detail::ldu_solve<factors>{{}, factors_}, graph.shape, detail::convert_node<T>(graph)));
        }
    }

private:
    using factors = detail::ldu_factors<T, B, Index>;

    std::int64_t rows_;
    detail::counted_ptr<factors> factors_;
};

/// Each process factors its diagonal block, and ignores the entries in other processes' columns.
template <factor_element T, backend_tag B, sparse_index Index>
class incomplete_lu<T, backend::distributed<B>, Index> {
    using D = backend::distributed<B>;

public:
    static constexpr bool replays = true;

    template <sparse_operand S>
    explicit incomplete_lu(const S& matrix) : incomplete_lu(detail::access{}, csr<T, D, Index>(matrix)) {}

    // It has no moves, which would leave an object without factors.
    incomplete_lu(const incomplete_lu&) = default;
    incomplete_lu& operator=(const incomplete_lu&) = default;
    ~incomplete_lu() = default;

    [[nodiscard]] std::int64_t rows() const { return rows_.extent; }

    /// It is evaluated at once, into an array that is divided as the matrix is.
    template <dense_operand E>
    auto operator()(const E& r) const {
        const auto shape = detail::access::graph(r).shape;
        detail::require_right_hand_side("ilu0", shape, rows());
        using V = std::conditional_t<detail::is_complex<detail::value_of<E>>,
                                     std::complex<detail::real_part<T>>, T>;
        auto z = detail::access::make<array<V, E::rank, D>>(
            detail::distribution<D>::template allocate<V>(shape, rows_));
        z = r;
        detail::distribution<D>::processes().on_all([&] { local(z) = block_(local(z)); });
        return z;
    }

    /// For a solver, whose vectors are all divided alike, and whose next total tells of any failure.
    template <class Z, class R>
    void write(detail::access /*key*/, Z& z, const R& r) const {
        if (detail::distribution<D>::have_same_blocks(detail::access::graph(z).op.rows, rows_)) {
            detail::on_each_process<D>([&] { local(z) = block_(local(r)); });
        } else {
            z(all) = (*this)(r);
        }
    }

private:
    incomplete_lu(detail::access key, const csr<T, D, Index>& matrix)
        : rows_(detail::access::graph(matrix).op.pattern->rows), block_(detail::made_on_each_process<D>([&] {
              detail::require_square("ilu0", matrix.rows(), matrix.cols());
              const std::int64_t first = first_local_row(matrix);
              return incomplete_lu<T, B, Index>(key, detail::diagonal_block(local(matrix), first), first);
          })) {}

    detail::division rows_;
    incomplete_lu<T, B, Index> block_;
};

/// The incomplete LU factorization without fill, as a preconditioner. Rows are not exchanged: it throws an
/// `error` with the first row whose pivot is missing, or is or becomes zero. Later changes to the matrix do
/// not reach it. Of a distributed matrix, it factors each process's diagonal block.
template <sparse_operand S>
auto ilu0(const S& matrix) {
    return incomplete_lu<detail::as_floating<detail::value_of<S>>, typename S::backend_type,
                         detail::index_for<detail::graph_of<S>>>(matrix);
}

}  // namespace weft
