#pragma once

#include <weft/csr.hpp>
#include <weft/detail/passes/sparse/traits.hpp>
#include <weft/detail/solve/placement.hpp>
#include <weft/detail/solve/tuning.hpp>
#include <weft/host.hpp>
#include <weft/ops/compound.hpp>
#include <weft/ops/matmul.hpp>
#include <weft/plan.hpp>

#include <optional>
#include <string_view>

// A solver's matrix and its preconditioner, as one kind of thing: a function from a vector to an expression.

namespace weft {
namespace detail::shell {

struct no_preconditioner {};

}  // namespace detail::shell

/// The `x` of a solver: a vector of real or complex numbers that can be assigned to.
template <class X>
concept solution_vector =
    dense_operand<X> && detail::is_writable<X> && detail::rank_of<X> == 1 &&
    detail::one_of<detail::value_of<X>, float, double, std::complex<float>, std::complex<double>>;

/// A sparse or dense matrix, or a function from a vector like `X` to an expression.
template <class A, class X>
concept linear_operator =
    (array_operand<A> && detail::rank_of<A> == 2) ||
    (!array_operand<A> && requires(A& function, const vector<detail::value_of<X>, detail::backend_of<X>>& v) {
        { function(v) } -> dense_operand;
    });

/// A `linear_operator` that is near the inverse of the matrix, or its absence.
template <class M, class X>
concept preconditioner_for = std::same_as<M, detail::shell::no_preconditioner> || linear_operator<M, X>;

namespace detail {

using shell::no_preconditioner;

inline void require_square(std::string_view call, int64_t rows, int64_t cols) {
    if (rows != cols)
        throw shape_error(text(call, ": the matrix is ", rows, " by ", cols, ", and not square"));
}

inline void require_length(std::string_view call, std::string_view what, int64_t length, int64_t unknowns) {
    if (length != unknowns)
        throw shape_error(text(call, ": ", what, " has ", length, " rows, for ", unknowns, " unknowns"));
}

/// What a solver may assume of an operator, unless that says otherwise.
struct operator_traits {
    static constexpr bool is_identity = false;

    /// Each element of its result comes from the same one of its operand.
    static constexpr bool is_elementwise = false;

    /// It makes the same statements at each call, and reads nothing on the host.
    static constexpr bool replays = false;

    /// Whether it costs no more than waiting for a device does.
    bool is_light = false;
};

struct identity_operator : operator_traits {
    static constexpr bool is_identity = true;
    static constexpr bool is_elementwise = true;
    static constexpr bool replays = true;

    template <class V>
    const V& operator()(const V& v) const {
        return v;  // NOLINT(bugprone-return-const-ref-from-parameter)
    }
};

template <class Matrix>
struct matrix_operator : operator_traits {
    static constexpr bool replays = true;

    Matrix A;

    template <class V>
    auto operator()(const V& v) const {
        return weft::matmul(A, v);
    }
};

template <class Function, class T, class B>
struct function_operator : operator_traits {
    static constexpr bool replays = requires { requires Function::replays; };
    static constexpr bool is_elementwise = requires { requires Function::is_elementwise; };

    Function& function;
    std::string_view call;
    std::string_view what;

    /// weft's own preconditioners take views. Other functions are promised a vector.
    template <class V>
    auto operator()(const V& v) const {
        if constexpr (replays) {
            return result_for(v);
        } else if constexpr (distributed_backend<B>) {
            // A solver's views are contiguous, and a distributed array may start anywhere in its storage.
            return agreed_result_for(access::make<vector<T, B>>(access::graph(v)));
        } else {
            return result_for<vector<T, B>>(v);
        }
    }

private:
    template <class V>
    auto result_for(const V& v) const {
        const auto& result = function(v);
        static_assert(rank_of<decltype(result)> == 1, "The function of a solver returns a vector.");
        require_backend<B, decltype(result)>();
        require_length(call, what, result.size(), v.size());
        return make_expression<B>(access::graph(result));
    }

    /// A process that has no result cannot know which messages the others will wait for.
    auto agreed_result_for(const vector<T, B>& v) const {
        if constexpr (noexcept(function(v))) {
            return result_for(v);
        } else {
            std::optional<decltype(result_for(v))> result;
            distribution<B>::processes().call_user([&] { static_cast<void>(result.emplace(result_for(v))); });
            distribution<B>::processes().agree();
            return *std::move(result);  // NOLINT(bugprone-unchecked-optional-access): else it threw
        }
    }
};

/// Whether evaluating it would not speed up its products.
template <class Matrix, class B>
constexpr bool multiplies_as_it_is() {
    using graph = graph_of<Matrix>;
    if constexpr (distributed_backend<B>) {
        return requires { graph::op_type::divided_axis; };
    } else if constexpr (is_frozen_view<graph>()) {
        using product =
            decltype(weft::matmul(std::declval<Matrix>(), std::declval<vector<value_of<Matrix>, B>>()));
        return !costly<graph> && plan_of<product>::kernels == 1;
    } else {
        return requires(const Matrix& A) { A.offsets(); } && !is_column_major<graph>();
    }
}

/// An operand that shares an array's storage, or else holds its value: a solver would compute an expression,
/// or gather a transposed matrix's values, at every iteration.
template <class B, array_operand Matrix>
auto as_stored(const Matrix& A) {
    if constexpr (requires { A.strides(); }) {
        return make_expression<B>(access::graph(A));
    } else if constexpr (dense_operand<Matrix>) {
        return detail::as_stored<B>(weft::eval<B>(A));
    } else if constexpr (multiplies_as_it_is<Matrix, B>()) {
        return make_sparse_expression<B>(access::graph(A));
    } else {
        return detail::as_stored<B>(weft::eval(A));
    }
}

/// Of a graph from `as_stored`, whose first leaf holds its values.
template <class Graph>
int64_t entries_of(const Graph& graph) {
    if constexpr (node_of<Graph, node_kind::leaf>) {
        return element_count(graph.shape);
    } else {
        return detail::entries_of(child<0>(graph));
    }
}

/// Checks the size of `given` against the number of unknowns, as far as it can before the first call.
template <class T, class B, class Given>
auto as_operator(Given& given, [[maybe_unused]] std::string_view call, [[maybe_unused]] std::string_view what,
                 [[maybe_unused]] int64_t unknowns) {
    if constexpr (std::same_as<Given, no_preconditioner>) {
        return identity_operator{{.is_light = true}};
    } else if constexpr (array_operand<Given>) {
        require_backend<B, Given>();
        static_assert(is_complex<T> || !is_complex<value_of<Given>>, "A complex matrix needs a complex x.");
        require_square(call, given.rows(), given.cols());
        require_length(call, what, given.rows(), unknowns);
        const auto A = detail::as_stored<B>(given);
        return matrix_operator<decltype(A)>{
            {detail::entries_of(access::graph(A)) <= most_entries_of_light_step}, A};
    } else {
        if constexpr (requires { given.rows(); })
            require_length(call, what, static_cast<int64_t>(given.rows()), unknowns);
        // weft's own preconditioners then have one type, whether or not they are const.
        using function = std::conditional_t<requires { requires Given::replays; }, const Given, Given>;
        using result = function_operator<function, T, B>;
        return result{{result::is_elementwise}, given, call, what};
    }
}

/// `z = M(v)`. A preconditioner whose result is no expression may write it there directly.
template <class Preconditioner, class Vector, class V>
void precondition(const Preconditioner& M, Vector& z, const V& v) {
    if constexpr (requires { M.function.write(access{}, z, v); }) {
        M.function.write(access{}, z, v);
    } else {
        z = M(v);
    }
}

/// Runs statements that make `v`, and then `z = M(v)`, in their kernel if it can. Without a preconditioner,
/// `z` is `v`.
template <class Preconditioner, class Vector, class... Statements>
void fuse_and_precondition([[maybe_unused]] const Preconditioner& M, [[maybe_unused]] Vector& z,
                           [[maybe_unused]] const Vector& v, const Statements&... statements) {
    if constexpr (Preconditioner::is_elementwise && !Preconditioner::is_identity) {
        fuse(statements..., defer(z) = M(v));
    } else {
        fuse(statements...);
        if constexpr (!Preconditioner::is_identity) detail::precondition(M, z, v);
    }
}

}  // namespace detail
}  // namespace weft
