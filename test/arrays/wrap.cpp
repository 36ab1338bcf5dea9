#include <weft/detail/runtime/memory/pool.hpp>

#include "support/backend.hpp"

using reference::tabulate;

namespace {

/// Memory that weft does not own, and views of it.
#if defined(WEFT_TEST_ON_opencl)
class lent_floats {
public:
    explicit lent_floats(floats values)
        : memory_(cl::Context(weft::opencl_context(), true), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                  4 * values.size(), values.data()) {}

    template <class T = float, std::size_t Rank>
    auto at(int64_t offset, const weft::detail::shell::size_argument (&shape)[Rank],
            const weft::detail::shell::size_argument (&strides)[Rank]) {
        return weft::wrap<B, T>(memory_(), offset, shape, strides);
    }

    auto line(int64_t offset, int64_t length) { return weft::wrap<B, float>(memory_(), offset, {length}); }
    cl::Buffer& memory() { return memory_; }

private:
    cl::Buffer memory_;
};
#else
class lent_floats {
public:
    explicit lent_floats(const floats& values) : owner_(values) {}

    template <class T = float, std::size_t Rank>
    auto at(int64_t offset, const weft::detail::shell::size_argument (&shape)[Rank],
            const weft::detail::shell::size_argument (&strides)[Rank]) {
        return weft::wrap<B>(static_cast<T*>(owner_.data() + offset), shape, strides);
    }

    auto line(int64_t offset, int64_t length) { return weft::wrap<B>(owner_.data() + offset, {length}); }
    vec<float>& memory() { return owner_; }

private:
    vec<float> owner_;
};
#endif

}  // namespace

TEST_CASE("wrapped memory is read and written at any offset and with any strides") {
    lent_floats lent(tabulate<float>(40, [](int64_t i) { return i; }));
    CHECK(to_host(lent.at<const float>(5, {2, 3}, {10, -2})) == floats{5, 3, 1, 15, 13, 11});
    CHECK(to_host(lent.at<const float>(1, {2, 2}, {0, 1})) == floats{1, 2, 1, 2});
    lent.line(1, 37) += lent.line(1, 37);
    CHECK(to_host(lent.line(0, 40)) == tabulate<float>(40, [](int64_t i) { return i < 38 ? 2 * i : i; }));
    CHECK(lent.line(3, 0).size() == 0);
}

TEST_CASE("overlap shows through separate wraps of one memory") {
    constexpr int64_t n = 100'000;
    lent_floats lent(tabulate<float>(n, [](int64_t i) { return i; }));
    weft::reset_stats<B>();
    lent.line(0, n / 2) = lent.line(n / 2, n / 2);
    CHECK(weft::stats<B>().cuts == 0);
    lent.line(1, n - 1) = lent.line(0, n - 1);
    CHECK(weft::stats<B>().cuts == 1);
    CHECK_EQUAL_ELEMENTS(to_host(lent.line(1, n - 1)),
                         tabulate<float>(n - 1, [](int64_t i) { return n / 2 + i % (n / 2); }));
}

TEST_CASE("wrap refuses what it cannot use") {
    lent_floats lent{floats(8)};
    CHECK_REFUSED(weft::shape_error,
                  "wrap: shape (2, 2) and strides (1, 1) may put two positions on one element",
                  lent.at(0, {2, 2}, {1, 1}));
    for (const int64_t stride : {0, 1, -1, 2})
        CHECK_REFUSED(weft::shape_error, "two positions on one element", lent.at(2, {2, 3}, {stride, 1}));
    CHECK_REFUSED(weft::shape_error, "two positions on one element", lent.at(0, {4}, {0}));
    CHECK(lent.at(0, {1, 3}, {0, 1}).size() == 3);
    CHECK_REFUSED(weft::shape_error, "negative extent", lent.line(0, -1));
    CHECK_REFUSED(weft::shape_error, "reach beyond any memory", lent.at(0, {3}, {int64_t{1} << 62}));
#if defined(WEFT_TEST_ON_opencl)
    CHECK_REFUSED(weft::shape_error, "reach outside a buffer of 8 elements", lent.line(1, 8));
    CHECK_REFUSED(weft::shape_error, "reach outside", lent.at(1, {3}, {-1}));
    const cl::Buffer foreign(
        cl::Context(cl::CommandQueue(weft::opencl_queue(), true).getInfo<CL_QUEUE_DEVICE>()),
        CL_MEM_READ_WRITE, 32);
    CHECK_REFUSED(weft::backend_error, "another context", weft::wrap<B, float>(foreign(), 0));
#else
    CHECK_REFUSED(weft::error, "is null", weft::wrap<B>(static_cast<float*>(nullptr), {2}));
#endif
}

TEST_CASE("overlap shows between wrapped memory and what it is part of") {
    lent_floats lent(tabulate<float>(4096, [](int64_t i) { return i; }));
#if defined(WEFT_TEST_ON_opencl)
    const cl_buffer_region region{4096, 8192};
    const cl::Buffer part =
        lent.memory().createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    const auto source = weft::wrap<B, const float>(part(), 0, {2048});
#else
    const auto source = lent.memory()(slice(1024, 3072));
#endif
    weft::reset_stats<B>();
    lent.line(2048, 2048) = source;
    CHECK(weft::stats<B>().cuts == 1);
    CHECK(lent.line(0, 4096).at(-1) == 3071);
}

#if defined(WEFT_TEST_ON_opencl)
TEST_CASE("sub-buffers and their parent act as wraps of one buffer") {
    lent_floats lent(tabulate<float>(4096, [](int64_t i) { return i; }));
    const auto part_from = [&](std::size_t first) {
        const cl_buffer_region region{4 * first, 8192};
        return lent.memory().createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    };
    const cl::Buffer middle = part_from(1024);
    const cl::Buffer last = part_from(2048);
    const auto line = [](const cl::Buffer& part, int64_t offset, int64_t length) {
        return weft::wrap<B, float>(part(), offset, {length});
    };
    // A kernel that got both would be undefined, though some drivers forgive it.
    CHECK(weft::detail::access::graph(line(middle, 0, 1)).op.storage->handle() == lent.memory()());

    line(last, 0, 2048) = line(middle, 0, 2048);
    line(middle, 1, 1023) += lent.line(1025, 1023);
    CHECK_EQUAL_ELEMENTS(to_host(lent.line(0, 4096)), tabulate<float>(4096, [](int64_t i) {
                             return i >= 2048 ? i - 1024 : (i > 1024 ? 2 * i : i);
                         }));
    CHECK(line(last, 5, 2).at(1) == 1030);
    CHECK_REFUSED(weft::shape_error, "reach outside a buffer of 2048 elements", line(middle, 1, 2048));
    CHECK_REFUSED(weft::shape_error, "reach outside", line(middle, -1, 2));
}
#endif
