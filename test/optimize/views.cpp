#include "graphs.hpp"

namespace graphs {
namespace {

template <std::size_t Rank, axis_set Along>
using checked_ids = node<bound<check_index>, int64_t, Rank, node<load<Along>, int, Rank>>;

using gathered_elements = node<load<0, 1>, float, 1, checked_ids<1, 0b1>>;
using gathered_rows = node<load<0b01, 1>, float, 2, checked_ids<2, 0b10>>;

}  // namespace

TEST_CASE_METHOD(operands, "sink_views composes slices into the loads") {
    const auto graph = sink_views(borrowed((X + x)(weft::slice(weft::none, weft::none, -1), 1)));
    CHECK_GRAPH(graph, plus<floats, node<load<0>, float, 1>>);
    CHECK(child<0>(graph).op.address.offset == 3);
    CHECK(child<0>(graph).op.address.strides[0] == -2);
    CHECK(child<1>(graph).op.address.offset == 1);
}

TEST_CASE_METHOD(operands, "sink_views gives a gather only to the loads that vary along its axis") {
    CHECK_GRAPH(sink_views(borrowed((X + x)(ids, weft::all))),
                plus<gathered_rows, node<load<0b01>, float, 2>>);
    CHECK_GRAPH(sink_views(borrowed(matmul(A, X(ids, weft::all)))), times<gathered_rows>);
}

TEST_CASE_METHOD(operands, "mark_adaptive marks gathers of elements, and not of rows or inlined ones") {
    CHECK_GRAPH(mark_adaptive(sink_views(borrowed(matmul(A, x(ids))))), times<gathered_elements, true>);
    CHECK_GRAPH(mark_adaptive(sink_views(borrowed(matmul(A, X(ids, weft::all))))), times<gathered_rows>);
    CHECK_GRAPH(mark_adaptive(sink_views(borrowed(matmul(A, inlined(x(ids)))))),
                times<unary<keep_inline, gathered_elements>>);
}

}  // namespace graphs
