#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/runtime/memory/engine.hpp>

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

// A dense product as the column-major `gemm` that cuBLAS, CBLAS and CLBlast all have.

namespace weft::detail {

template <class T>
concept blas_element = one_of<T, float, double, std::complex<float>, std::complex<double>>;

/// The most terms that a library is given for each sum.
inline constexpr int64_t deepest_gemm = 16384;

enum class gemm_op { none, transpose, adjoint };

struct gemm_matrix {
    const buffer* storage = nullptr;
    int64_t offset = 0;
    int leading = 1;
    gemm_op op = gemm_op::none;

    /// For back ends whose handles are addresses.
    template <class T>
    [[nodiscard]] T* first() const {
        return static_cast<T*>(storage->handle()) + offset;
    }

    /// `op` in a library's words.
    template <class Op>
    [[nodiscard]] Op op_among(Op plain, Op transposed, Op adjoint) const {
        return op == gemm_op::none ? plain : op == gemm_op::transpose ? transposed : adjoint;
    }
};

/// c = a * b, with `m` rows, `n` columns and `k` terms.
struct gemm_call {
    int m = 0;
    int n = 0;
    int k = 0;
    gemm_matrix a;
    gemm_matrix b;
    gemm_matrix c;

    [[nodiscard]] double terms() const { return static_cast<double>(m) * n * k; }
};

/// Several such products, whose matrices lie these many elements apart.
struct gemm_batch {
    int count = 0;
    int64_t a_step = 0;
    int64_t b_step = 0;
    int64_t c_step = 0;

    [[nodiscard]] gemm_call nth(gemm_call call, int64_t n) const {
        call.a.offset += n * a_step;
        call.b.offset += n * b_step;
        call.c.offset += n * c_step;
        return call;
    }
};

/// All the products of a kernel: one for each position along its batch axes, of which the longest is first.
struct gemm_batches {
    gemm_call first;
    std::vector<gemm_batch> axes;

    [[nodiscard]] int64_t count() const {
        int64_t product = 1;
        for (const gemm_batch& axis : axes) product *= axis.count;
        return product;
    }

    [[nodiscard]] gemm_call nth(int64_t n) const {
        gemm_call call = first;
        for (const gemm_batch& axis : axes) {
            if (n < axis.count) return axis.nth(call, n);
            call = axis.nth(call, n % axis.count);
            n /= axis.count;
        }
        return call;
    }
};

/// The number of terms in each sum of a dense product.
template <class Statement>
int64_t depth_of(const bound_kernel<Statement>& work) {
    return child<0>(source_of(work.statement)).shape.back();
}

/// False if the strides or the conjugation are beyond BLAS.
bool as_gemm(const kernel& work, int64_t depth, bool conjugates_left, bool conjugates_right,
             gemm_batches& calls);

/// A library gives each sum one accumulator. So a deep product runs as a batch of slices of its terms, whose
/// results are then added up pairwise.
template <class Engine, class Add, class T>
bool ran_in_slices(const gemm_call& whole) {
    using sum = as_computed<T>;
    // The slices' results are then a small part of what is read.
    const auto depth =
        std::clamp<int64_t>(int64_t{16} * smaller(whole.m, whole.n), longest_run, deepest_gemm);
    const shape_of_rank<3> shape{divide_up(whole.k, depth), whole.n, whole.m};
    const buffer results(Engine::memory(), byte_count(element_count(shape), sizeof(sum)));
    const gemm_batch slices{
        static_cast<int>(whole.k / depth), whole.a.op == gemm_op::none ? depth * whole.a.leading : depth,
        whole.b.op == gemm_op::none ? depth : depth * whole.b.leading, shape[1] * shape[2]};
    const gemm_call first{whole.m, whole.n, static_cast<int>(depth),
                          whole.a, whole.b, {&results, 0, whole.m}};
    if constexpr (requires { Engine::template gemm<T>(first, slices); }) {
        if (!Engine::template gemm<T>(first, slices)) return false;
    } else {
        for (int n = 0; n < slices.count; ++n) {
            if (!Engine::template gemm<T>(slices.nth(first, n))) return false;
        }
    }
    gemm_call rest = slices.nth(first, slices.count);
    rest.k = static_cast<int>(whole.k % depth);
    if (rest.k > 0 && !Engine::template gemm<T>(rest)) return false;

    auto target = make_load<sum>(*whole.c.storage, shape_of_rank<2>{whole.n, whole.m});
    target.op.address.offset = whole.c.offset;
    if (whole.n > 1) target.op.address.strides[1] = whole.c.leading;
    launch_on<Engine>(
        make_write(write<>{}, make_axis_reduce<2, Add>(make_load<sum>(results, shape)), target));
    return true;
}

/// A device's library takes one axis of a batch in each launch, if that runs forwards. Where that leaves many
/// short launches, one of the back end's own kernel is faster.
template <class Engine, class T>
bool ran_in_batches(const gemm_batches& calls) {
    if constexpr (requires { Engine::template gemm<T>(calls); }) {
        return Engine::template gemm<T>(calls);
    } else {
        constexpr double terms_worth_a_launch = 1 << 26;
        if constexpr (requires { Engine::least_terms_in_batch; }) {
            if (calls.first.terms() < Engine::least_terms_in_batch) return false;
        }
        gemm_batch each = calls.axes.front();
        if (each.a_step < 0 || each.b_step < 0 || each.c_step < 0) each = {1};
        if (each.count < calls.count() && calls.first.terms() * each.count < terms_worth_a_launch)
            return false;
        for (int64_t n = 0; n < calls.count(); n += each.count) {
            if (!Engine::template gemm<T>(calls.nth(n), each)) return false;
        }
        return true;
    }
}

/// Runs a dense product on the engine's tuned library, if it has one that can. A BLAS knows only the ordinary
/// semiring.
template <class Engine, is_opaque Statement>
bool ran_on_library([[maybe_unused]] const bound_kernel<Statement>& work) {
    using sums = child_type<0, Statement>;
    using T = typename child_type<0, sums>::value_type;  // of the factors
    using semiring = typename sums::op_type::semiring;
    if constexpr ((ordinary_semiring<semiring> || takes_half_factors<semiring>) &&
                  requires(gemm_call call) { Engine::template gemm<T>(call); }) {
        gemm_batches calls;
        if (!as_gemm(work, depth_of(work), is_conjugate<child_type<0, sums>>,
                     is_conjugate<child_type<1, sums>>, calls))
            return false;
        if (calls.first.k > larger(deepest_gemm, longest_plain_sum<as_computed<T>>)) {
            for (int64_t n = 0; n < calls.count(); ++n) {
                if (!ran_in_slices<Engine, typename semiring::add, T>(calls.nth(n))) return false;
            }
            return true;
        }
        if constexpr (Statement::rank > 2) {
            if (!calls.axes.empty()) return ran_in_batches<Engine, T>(calls);
        }
        return Engine::template gemm<T>(calls.first);
    }
    return false;
}

/// GEMM. Children: two matrices that read as the product's type, or batches of them whose outer axes
/// broadcast. Where no library takes it, the back end's own kernel does.
template <class Semiring>
struct dense_product : opaque_operation {
    using semiring = Semiring;
    static constexpr opaque_facts facts{.name = "matmul",
                                        .heading = "dense matrix product",
                                        .positions = {"ik", "kj"},
                                        .reads_conjugates = true,
                                        .is_generated = true};

    template <class B, class Statement>
    static void run(bound_kernel<Statement>& work) {
        if constexpr (empty_is_zero<Semiring>) {
            const auto zero = make_constant(typename child_type<0, Statement>::value_type{});
            if (depth_of(work) == 0)
                return launch_on<engine<B>>(detail::make_write(write<>{}, zero, target_of(work.statement)));
        }
        if (!ran_on_library<engine<B>, Statement>(work)) return engine<B>::launch_gemm(work);
        ++counters<B>().launches;
    }
};

#if WEFT_DEFINITIONS

struct strided_matrix {
    const buffer* storage;
    int64_t offset;
    int64_t rows;
    int64_t cols;
    int64_t row_stride;
    int64_t column_stride;
    bool conjugate = false;

    [[nodiscard]] strided_matrix transposed() const {
        return {storage, offset, cols, rows, column_stride, row_stride, conjugate};
    }

    [[nodiscard]] std::optional<gemm_matrix> as_column_major(gemm_op op) const {
        const int64_t leading = cols == 1 ? rows : column_stride;
        if ((rows > 1 && row_stride != 1) || leading < rows ||
            larger(leading, cols) > std::numeric_limits<int>::max())
            return std::nullopt;
        return gemm_matrix{storage, offset, static_cast<int>(leading), op};
    }

    /// BLAS conjugates only what it also transposes.
    [[nodiscard]] std::optional<gemm_matrix> as_factor() const {
        if (const auto plain = as_column_major(gemm_op::none); plain && !conjugate) return plain;
        return transposed().as_column_major(conjugate ? gemm_op::adjoint : gemm_op::transpose);
    }
};

inline std::optional<gemm_call> column_major_gemm(const strided_matrix& left, const strided_matrix& right,
                                                  const strided_matrix& result) {
    const auto a = left.as_factor();
    const auto b = right.as_factor();
    const auto c = result.as_column_major(gemm_op::none);
    if (!a || !b || !c || left.cols == 0) return std::nullopt;
    return gemm_call{static_cast<int>(result.rows),
                     static_cast<int>(result.cols),
                     static_cast<int>(left.cols),
                     *a,
                     *b,
                     *c};
}

/// Makes a batch axis into more rows of one product, if they all meet one right factor and are evenly spaced.
inline bool joined_rows(const gemm_batch& axis, strided_matrix& left, strided_matrix& result) {
    const auto goes_on = [](const strided_matrix& matrix, int64_t step) {
        return step > 0 && (matrix.rows == 1 || step == matrix.rows * matrix.row_stride);
    };
    if (axis.b_step != 0 || !goes_on(left, axis.a_step) || !goes_on(result, axis.c_step)) return false;
    const auto longer = [&](strided_matrix matrix, int64_t step) {
        matrix.row_stride = step / matrix.rows;
        matrix.rows *= axis.count;
        return matrix;
    };
    if (!longer(left, axis.a_step).as_factor() || !longer(result, axis.c_step).as_factor()) return false;
    left = longer(left, axis.a_step);
    result = longer(result, axis.c_step);
    return true;
}

/// Makes two batch axes one, if the outer goes on where the inner ends.
inline bool joined_axes(const gemm_batch& outer, gemm_batch& inner) {
    const int64_t count = inner.count;
    if (outer.a_step != count * inner.a_step || outer.b_step != count * inner.b_step ||
        outer.c_step != count * inner.c_step || count * outer.count > std::numeric_limits<int>::max())
        return false;
    inner.count *= outer.count;
    return true;
}

WEFT_OUT_OF_LINE bool as_gemm(const kernel& work, int64_t depth, bool conjugates_left, bool conjugates_right,
                              gemm_batches& calls) {
    const auto matrix = [&](std::size_t number, int64_t rows, int64_t cols, bool conjugate) {
        const operand& array = work.operands[number];
        return strided_matrix{array.storage,   array.offset,    rows,     cols,
                              array.stride(1), array.stride(0), conjugate};
    };
    strided_matrix left = matrix(0, work.extent(1), depth, conjugates_left);
    const strided_matrix right = matrix(1, depth, work.extent(0), conjugates_right);
    strided_matrix result = matrix(2, work.extent(1), work.extent(0), false);
    for (std::size_t axis = 2; axis < work.rank(); ++axis) {
        if (work.extent(axis) > std::numeric_limits<int>::max()) return false;
        const gemm_batch batch{static_cast<int>(work.extent(axis)), work.operands[0].stride(axis),
                               work.operands[1].stride(axis), work.operands[2].stride(axis)};
        if (batch.count == 1 || joined_rows(batch, left, result)) continue;
        if (calls.axes.empty() || !joined_axes(batch, calls.axes.back())) calls.axes.push_back(batch);
    }
    for (gemm_batch& each : calls.axes) {
        if (each.count > calls.axes.front().count) std::swap(each, calls.axes.front());
    }

    std::optional<gemm_call> found =
        column_major_gemm(right.transposed(), left.transposed(), result.transposed());
    if (found) {
        for (gemm_batch& each : calls.axes) std::swap(each.a_step, each.b_step);
    } else {
        found = column_major_gemm(left, right, result);
    }
    if (found) calls.first = *found;
    return found.has_value();
}

#endif

}  // namespace weft::detail
