#pragma once

// Short names for the graph types that the passes produce.

#include <weft/weft.hpp>

#include <type_traits>

#include "support/catch.hpp"

namespace graphs {

using namespace weft::detail;
using cpu = weft::backend::cpu;

using floats = load_node<float, 1>;
using indices = load_node<int, 1>;
using matrix = node<matrix_load<int>, float, 2, floats>;

template <class A, class B>
using plus = node<map<add_operation>, float, std::max(A::rank, B::rank), A, B>;

template <class F, class A>
using unary = node<map<F>, float, A::rank, A>;

template <class A>
using total = node<reduce<add_operation, sum_finish, true>, float, 0,
                   node<map<with_headroom_operation>, scaled_total<float, 2>, A::rank, A>>;

template <class Operand, bool Adaptive = false>
using times = node<product<plus_times_semiring, Adaptive>, float, Operand::rank, matrix, Operand>;

template <class A>
using writing = node<weft::detail::write<>, weft::detail::nothing, 1, A, floats>;

template <reason Why, class A>
using cut = node<stored<Why>, float, A::rank, A>;

struct operands {
    weft::csr<float, cpu> A{2, 2, {0, 1, 2}, {0, 1}, {1, 1}};
    weft::vector<float, cpu> x{1, 2};
    weft::matrix<float, cpu> X{{1, 2}, {3, 4}};
    weft::vector<int, cpu> ids{1, 0};

    /// What each pass after the first takes. It borrows from the operands above.
    template <class E>
    static auto borrowed(const E& expression) {
        return borrow_storage(weft::detail::access::graph(expression));
    }
};

}  // namespace graphs

#define CHECK_GRAPH(graph, ...) \
    STATIC_REQUIRE(std::is_same_v<std::remove_cvref_t<decltype(graph)>, __VA_ARGS__>)
