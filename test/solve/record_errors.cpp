#include <weft/solve.hpp>

#include <cstddef>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "support/backend.hpp"

namespace recording_error_tests {

using weft::record;
using other_backend = std::conditional_t<std::same_as<B, weft::backend::cpu>, void, weft::backend::cpu>;

TEST_CASE("each replay reports a bad index, and its failed update changes nothing") {
    vec<float> x{1, 2, 3};
    vec<float> y{10, 20, 30};
    vec<int> ids{0, 9, 1};
    const weft::csr<float, B> identity(3, 3, ints{0, 1, 2, 3}, ints{0, 1, 2}, floats{1, 1, 1});
    const std::array steps{record<B>([&] { y(ids) += x; }), record<B>([&] { y(ids) *= x; }),
                           record<B>([&] { y = y + matmul(identity, x(ids)); })};
    const std::array<floats, 3> results{floats{13, 23, 30}, {20, 60, 30}, {11, 21, 32}};
    for (std::size_t i = 0; i != 2 * steps.size(); ++i) {
        CAPTURE(i);
        const auto& alone = steps[i / 2];
        const auto step = i % 2 == 0 ? alone : record<B>(alone);
        y = {10, 20, 30};
        ids = {0, 9, 1};
        for (int replay = 0; replay != 2; ++replay) {
            CHECK_REFUSED(weft::index_error, "index 9 is outside [0, 3)", step(), to_host(y));
            CHECK(to_host(y) == floats{10, 20, 30});
        }
        ids = {0, 0, 1};
        step();
        CHECK(to_host(y) == results[i / 2]);
    }
}

TEST_CASE("a replay's bad index reaches whichever thread reads its result") {
    const vec<float> x{1, 2, 3};
    const vec<int> ids{0, 9, 1};
    vec<float> y(3);
    const auto step = record<B>([&] { y = x(ids); });
    std::string thrown;
    std::thread([&] { thrown = message_of<weft::index_error>(step); }).join();
    if constexpr (!std::same_as<B, weft::backend::cpu>)
        thrown = message_of<weft::index_error>([&] { to_host(y); });
    CHECK_CONTAINS(thrown, "index 9");
}

#if defined(WEFT_TEST_ON_cpu)

/// A replay on `cpu` still takes scratch from the pool, as this would.
struct finds_no_room : weft::detail::opaque_operation {
    static constexpr weft::detail::opaque_facts facts{.name = "finds_no_room", .heading = "failure"};

    template <class Backend, class Statement>
    static void run(weft::detail::bound_kernel<Statement>& /*work*/) {
        throw weft::memory_error("no room");
    }
};

TEST_CASE("a replayed fuse that runs out of memory is undone") {
    namespace detail = weft::detail;
    vec<float> x{1, 2};
    vec<float> y(2);
    const auto& graph = detail::access::graph(x);
    const auto failing =
        detail::make_expression<B>(detail::make_node<float>(finds_no_room{}, graph.shape, graph));
    const auto step = record<B>([&] {
        x = x + 1.0F * x;
        fuse(defer(x) = x + 1.0F * x, defer(y) = failing);
    });
    CHECK_REFUSED(weft::memory_error, "no room", step());
    CHECK(to_host(x) == floats{2, 4});
}

#endif

template <class Other>
void check_other_backend() {
    if constexpr (!std::is_void_v<Other>) {
        weft::vector<float, Other> x{1, 2};
        CHECK_REFUSED(weft::error, "another back end", record<B>([&] { x = 3.0F; }));
        CHECK(to_host(x) == floats{1, 2});
    }
}

TEST_CASE("what cannot be replayed is refused, and changes nothing") {
    vec<float> x{1, 2, 3};
    const vec<float> longer(4);
    const vec<bool> mask{true, false, true};
    weft::scalar<float, B> total(4);
    std::ostringstream out;
    const auto after_a_statement = [&](const auto& rest) {
        return record<B>([&] {
            x = x + 1.0F * x;
            static_cast<void>(rest());
        });
    };
    CHECK_REFUSED(weft::error, "host read", after_a_statement([&] { return item(total); }));
    CHECK_REFUSED(weft::error, "host read", after_a_statement([&] { return to_host(x); }));
    CHECK_REFUSED(weft::error, "host read", after_a_statement([&] { return x.at(0); }));
    CHECK_REFUSED(weft::error, "host read", after_a_statement([&] { out << x; }));
    CHECK_REFUSED(weft::error, "wait", after_a_statement(weft::synchronize<B>));
    CHECK_REFUSED(weft::error, "depends on data", after_a_statement([&] { return x(mask); }));
    CHECK_REFUSED(weft::error, "depends on data", after_a_statement([&] { return unique(x); }));
    CHECK_REFUSED(weft::error, "depends on data", after_a_statement([] {
                      return weft::csr<float, B>(1, 1, ints{0, 1}, ints{0}, floats{1});
                  }));
    CHECK_REFUSED(weft::error, "resize", after_a_statement([&] { x = longer; }));
    CHECK_REFUSED(weft::error, "resize", after_a_statement([&] { x = vec<float>(4); }));
    CHECK_REFUSED(std::logic_error, "own", after_a_statement([] { throw std::logic_error("own"); }));
    check_other_backend<other_backend>();
    CHECK(to_host(x) == floats{1, 2, 3});
    after_a_statement([] {})();
    CHECK(to_host(x) == floats{2, 4, 6});
}

}  // namespace recording_error_tests
