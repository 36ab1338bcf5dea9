#include "graphs.hpp"

namespace graphs {

TEST_CASE_METHOD(operands, "leaves become loads of the same storage, and nothing is left to destroy") {
    const auto graph = borrowed(matmul(A, x) + x(weft::slice(weft::none, weft::none, -1)));
    CHECK_GRAPH(graph, plus<times<floats>, floats>);
    STATIC_REQUIRE(std::is_trivially_destructible_v<decltype(graph)>);

    const auto& reversed = child<1>(graph).op;
    CHECK(reversed.storage->handle() == x.data());
    CHECK(reversed.address.offset == 1);
    CHECK(reversed.address.strides[0] == -1);
}

}  // namespace graphs
