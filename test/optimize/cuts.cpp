#include "graphs.hpp"

namespace graphs {

TEST_CASE_METHOD(operands, "end_kernels cuts after each reduction, once") {
    CHECK_GRAPH(end_kernels(borrowed(x + sum(x))), plus<floats, cut<reason::reduction, total<floats>>>);
    CHECK_GRAPH(end_kernels(borrowed(x + staged(sum(x)))),
                plus<floats, cut<reason::requested, total<floats>>>);
}

TEST_CASE_METHOD(operands, "isolate_products leaves each kernel one product") {
    using product = times<floats>;
    CHECK_GRAPH(isolate_products(borrowed(matmul(A, x) + x)), plus<product, floats>);
    CHECK_GRAPH(isolate_products(borrowed(matmul(A, x) + matmul(A, x))),
                plus<cut<reason::second_product, product>, product>);
    CHECK_GRAPH(isolate_products(borrowed(matmul(A, matmul(A, x) + x))),
                times<cut<reason::product_of_product, plus<product, floats>>>);
    CHECK_GRAPH(isolate_products(borrowed(matmul(A, inlined(matmul(A, x) + x)))),
                times<unary<keep_inline, plus<cut<reason::product_of_product, product>, floats>>>);
}

TEST_CASE_METHOD(operands, "isolate_products takes products from under views and new axes") {
    using stored_product = cut<reason::view_of_product, times<floats>>;
    CHECK_GRAPH(isolate_products(borrowed(matmul(A, x)(0))), node<reindex<pinned>, float, 0, stored_product>);
    CHECK_GRAPH(isolate_products(borrowed(X + matmul(A, x))), plus<load_node<float, 2>, stored_product>);
}

TEST_CASE_METHOD(operands,
                 "store_costly_operands cuts before a product, unless the work is cheap or inlined") {
    using costly_work = unary<exp_operation, floats>;
    CHECK_GRAPH(store_costly_operands(borrowed(matmul(A, exp(x)))),
                times<cut<reason::costly_operand, costly_work>>);
    CHECK_GRAPH(store_costly_operands(borrowed(matmul(A, x + x))), times<plus<floats, floats>>);
    CHECK_GRAPH(store_costly_operands(borrowed(matmul(A, inlined(exp(x))))),
                times<unary<keep_inline, costly_work>>);
    CHECK_GRAPH(store_costly_operands(borrowed(matmul(A, staged(exp(x)) + x))),
                times<plus<cut<reason::requested, costly_work>, floats>>);
}

TEST_CASE_METHOD(operands, "split_into_stages orders the kernels, and joins them through temporaries") {
    std::array<buffer, 2> temporaries;
    const std::array places{temporaries.data(), &temporaries[1]};
    buffer* const* next = places.data();
    const auto stages =
        split_into_stages(assignment(borrowed(staged(matmul(A, staged(x + x))) + x), borrowed(x)), next);
    CHECK_GRAPH(
        stages,
        hana::basic_tuple<stage<writing<plus<floats, floats>>, false>, stage<writing<times<floats>>, false>,
                          stage<writing<plus<floats, floats>>, true>>);

    const auto& first = hana::at_c<0>(stages);
    const auto& second = hana::at_c<1>(stages);
    CHECK(first.temporary != second.temporary);
    CHECK(operand_of(source_of(second.work)).op.storage == first.temporary);
    CHECK(child<0>(source_of(hana::at_c<2>(stages).work)).op.storage == second.temporary);
}

}  // namespace graphs
