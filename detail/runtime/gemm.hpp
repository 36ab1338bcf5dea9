#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/runtime/memory/engine.hpp>

#include <algorithm>
#include <limits>
#include <optional>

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

/// The number of terms in each sum of a dense product.
template <class Statement>
int64_t depth_of(const bound_kernel<Statement>& work) {
    return child<0>(source_of(work.statement)).shape[1];
}

/// False if the strides or the conjugation are beyond BLAS.
bool as_gemm(const kernel& work, int64_t depth, bool conjugates_left, bool conjugates_right, gemm_call& call);

/// A library gives each sum one accumulator. So a deep product runs as a batch of slices of its terms, whose
/// results are then added up pairwise.
template <class Engine, class Add, class T>
bool ran_in_slices(const gemm_call& whole) {
    // The slices' results are then a small part of what is read.
    const auto depth =
        std::clamp<int64_t>(int64_t{16} * smaller(whole.m, whole.n), longest_run, deepest_gemm);
    const shape_of_rank<3> shape{divide_up(whole.k, depth), whole.n, whole.m};
    const buffer results(Engine::memory(), byte_count(element_count(shape), sizeof(T)));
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

    auto target = make_load<T>(*whole.c.storage, shape_of_rank<2>{whole.n, whole.m});
    target.op.address.offset = whole.c.offset;
    if (whole.n > 1) target.op.address.strides[1] = whole.c.leading;
    launch_on<Engine>(make_write(write<>{}, make_axis_reduce<2, Add>(make_load<T>(results, shape)), target));
    return true;
}

/// Runs a dense product on the engine's tuned library, if it has one that can. A BLAS knows only the ordinary
/// semiring.
template <class Engine, is_opaque Statement>
bool ran_on_library([[maybe_unused]] const bound_kernel<Statement>& work) {
    using sums = child_type<0, Statement>;
    using T = typename sums::value_type;
    using semiring = typename sums::op_type::semiring;
    if constexpr (ordinary_semiring<semiring> &&
                  requires(gemm_call call) { Engine::template gemm<T>(call); }) {
        if (gemm_call call; as_gemm(work, depth_of(work), is_conjugate<child_type<0, sums>>,
                                    is_conjugate<child_type<1, sums>>, call)) {
            return call.k > larger(deepest_gemm, longest_plain_sum<T>)
                       ? ran_in_slices<Engine, typename semiring::add, T>(call)
                       : Engine::template gemm<T>(call);
        }
    }
    return false;
}

/// GEMM. Children: two matrices of the product's own type. Where no library takes it, the back end's own
/// kernel does.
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

WEFT_OUT_OF_LINE bool as_gemm(const kernel& work, int64_t depth, bool conjugates_left, bool conjugates_right,
                              gemm_call& call) {
    const auto matrix = [&](std::size_t number, int64_t rows, int64_t cols, bool conjugate) {
        const operand& array = work.operands[number];
        return strided_matrix{array.storage,   array.offset,    rows,     cols,
                              array.stride(1), array.stride(0), conjugate};
    };
    const strided_matrix left = matrix(0, work.domain[0], depth, conjugates_left);
    const strided_matrix right = matrix(1, depth, work.domain[1], conjugates_right);
    const strided_matrix result = matrix(2, work.domain[0], work.domain[1], false);
    std::optional<gemm_call> found =
        column_major_gemm(right.transposed(), left.transposed(), result.transposed());
    if (!found) found = column_major_gemm(left, right, result);
    if (found) call = *found;
    return found.has_value();
}

#endif

}  // namespace weft::detail
