#include "support/backend.hpp"

// An opaque operation takes one header. This is all of one, as docs/architecture.md describes it.

namespace weft::detail {

// clang-format off
template <class Index, class T>
struct insert_by_rank : routine {
    WEFT_ROUTINE(insert_by_rank,
    WEFT_SHARED void run(share own, WEFT_IN(T) given, int64_t stride, int64_t count, WEFT_OUT(T) sorted, int64_t step) {
        for (int64_t i = own.first; i < own.last; ++i) {
            int64_t rank = 0;
            for (int64_t j = 0; j < count; ++j)
                rank += given[j * stride] < given[i * stride] || (given[j * stride] == given[i * stride] && j < i);
            sorted[rank * step] = given[i * stride];
        }
    })
};
// clang-format on

struct rank_sort : opaque_operation {
    static constexpr opaque_facts facts{.name = "rank_sort", .heading = "sort"};

    template <class B, class Statement>
    static void run(bound_kernel<Statement>& work) {
        const auto& given = child<0>(source_of(work.statement));
        const auto& target = target_of(work.statement);
        using T = typename child_type<1, Statement>::value_type;
        run_routine<B, insert_by_rank<int, T>>(work.positions(), given, given.op.address.stride(0),
                                               work.positions(), target, target.op.address.stride(0));
    }
};

}  // namespace weft::detail

namespace opaque_test {

template <weft::dense_operand E>
auto rank_sort(const E& operand) {
    namespace detail = weft::detail;
    const auto& graph = detail::access::graph(operand);
    return detail::make_expression<detail::backend_of<E>>(
        detail::make_node<detail::value_of<E>>(detail::rank_sort{}, graph.shape, graph));
}

TEST_CASE("an opaque operation is planned, explained and run like a built-in one") {
    vec<float> x{3, 9, 1, 9, 2, 9};
    const auto plain = rank_sort(x(slice(0, 6, 2)));
    static_assert(weft::plan_of<decltype(plain)>::kernels == 1);
    CHECK(to_host(plain) == floats{1, 2, 3});

    const auto between = 2 * rank_sort(-x);
    static_assert(weft::plan_of<decltype(between)>::kernels == 3 &&
                  weft::plan_of<decltype(between)>::temporaries == 2);
    CHECK(to_host(between) == floats{-18, -18, -18, -6, -4, -2});
    CHECK_CONTAINS(explain(between), "kernel 2: sort over (6,), float\n    t1[i] = rank_sort(t0[i])");
    CHECK_CONTAINS(opencl_source(plain), "with programs that no expression changes");

    x = rank_sort(x);
    CHECK(to_host(x) == floats{1, 2, 3, 9, 9, 9});
}

}  // namespace opaque_test
