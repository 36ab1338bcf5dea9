#include <future>

#include "support/backend.hpp"

namespace pending_errors {

vec<float> gathered(int index) { return vec<float>{1, 2, 3}(vec<int>{0, index}); }

template <class Work>
auto on_another_thread(const Work& work) {
    return std::async(std::launch::async, work).get();
}

#if defined(WEFT_TEST_ON_cpu)
TEST_CASE("cpu throws a bad index at once, so none is ever pending") {
    CHECK_REFUSED(weft::index_error, "index 7", on_another_thread([] { return gathered(7); }));
    CHECK_NOTHROW(weft::synchronize<B>());
}
#else
TEST_CASE("whoever reads a spoiled result, or one made from it, gets the error once") {
    const auto [first, good, second] =
        on_another_thread([] { return std::array{gathered(7), gathered(2), gathered(8)}; });
    const vec<float> derived = second + 1;
    CHECK(to_host(good) == floats{1, 3});
    CHECK_NOTHROW(weft::synchronize<B>());
    CHECK_REFUSED(weft::index_error, "index 8", to_host(derived));
    CHECK_NOTHROW(to_host(second));
    CHECK_REFUSED(weft::index_error, "index 7", first.at(0));
    CHECK_NOTHROW(to_host(first));
}

TEST_CASE("an error that another thread was given is not thrown again") {
    const vec<float> spoiled = gathered(7);
    CHECK_CONTAINS(
        on_another_thread([&] { return message_of<weft::index_error>([&] { to_host(spoiled); }); }),
        "index 7");
    CHECK_NOTHROW(weft::synchronize<B>());
}

#if !defined(WEFT_TEST_ON_opencl)
TEST_CASE("the error follows the elements, through whichever wrap they are written and read") {
    vec<float> x(8);
    float* const first = x.data();
    const auto wrapped = [&](int64_t offset, int64_t length) {
        return weft::wrap<B>(first + offset, {length});
    };
    const auto spoil = [](auto target) { on_another_thread([&] { target(weft::all) = gathered(7); }); };

    spoil(x(slice(2, 4)));
    CHECK_REFUSED(weft::index_error, "index 7", to_host(wrapped(3, 1)));
    spoil(wrapped(2, 2));
    CHECK_REFUSED(weft::index_error, "index 7", to_host(x));
    spoil(wrapped(2, 2));
    CHECK_NOTHROW(to_host(wrapped(4, 4)));
    CHECK_NOTHROW(to_host(wrapped(0, 2)));
    CHECK_REFUSED(weft::index_error, "index 7", to_host(weft::wrap<B>(first + 7, {5}, {-1})));
}
#endif

TEST_CASE("a matrix is not made from spoiled indices") {
    const vec<int> ids = on_another_thread([] { return vec<int>(vec<int>{0, 1}(vec<int>{7})); });
    CHECK_REFUSED(weft::index_error, "index 7", weft::coo<float, B>(2, 2, ids, ids, vec<float>{1}));
}

TEST_CASE("a pending error stops no later update, and outlasts any number of them") {
    const vec<float> spoiled = on_another_thread([] { return gathered(7); });
    vec<float> x{0, 0};
    const vec<float> one{1, 1};
    const vec<int> ids{1, 1};
    x(vec<int>{0, 8}) += one;
    constexpr int updates = weft::detail::slots_per_page + 10;
    for (int i = 0; i < updates; ++i) x(ids) += one;
    x(vec<int>{0, 9}) += one;
    CHECK_REFUSED(weft::index_error, "index 8 is outside [0, 2); 2 evaluations met", weft::synchronize<B>());
    CHECK(to_host(x) == floats{0, 2 * updates});
    CHECK_REFUSED(weft::index_error, "index 7", to_host(spoiled));
}
#endif

}  // namespace pending_errors
