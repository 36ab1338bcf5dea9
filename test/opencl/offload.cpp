#include <thread>

#include "pretend.hpp"
#include "support/sparse.hpp"

namespace {

using weft::cpu_offload;

/// Mapping is right on any device, if not free, so these tests run on all.
struct unified_device {
    pretend unified{CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool{CL_TRUE}};
    with_offload always{cpu_offload::always};
    csr_of<> a{2, 2, {0, 2, 3}, {0, 1, 0}, {1, 2, -3}};
    vec<float> x{1, 10};
};

/// Evaluates, and checks that `explain` foretold the count.
template <class E>
int64_t offloads_of(const E& expression) {
    const std::string plan = explain(expression);
    weft::reset_stats<B>();
    eval(expression);
    int64_t named = 0;
    for (auto at = plan.find("  offloaded"); at != std::string::npos; at = plan.find("  offloaded", at + 1))
        ++named;
    CHECK(named == weft::stats<B>().offloads);
    return named;
}

/// Of a small product, a large one, and one of two sparse matrices.
ints offloads_on(cl_device_type kind, cl_bool is_unified, cpu_offload mode) {
    const pretend type(CL_DEVICE_TYPE, kind);
    const pretend unified(CL_DEVICE_HOST_UNIFIED_MEMORY, is_unified);
    const with_offload chosen(mode);
    const auto a = from_table(random_table(200, 200, 8000, 1));
    return reference::as<int>(std::vector{offloads_of(matmul(a, mat<float>(200, 4))),
                                          offloads_of(matmul(a, mat<float>(200, 4096))),
                                          offloads_of(matmul(a, a))});
}

}  // namespace

TEST_CASE("the setting, the device and the size decide on offload") {
    CHECK(offloads_on(CL_DEVICE_TYPE_CPU, CL_TRUE, cpu_offload::never) == ints{0, 0, 0});
    CHECK(offloads_on(CL_DEVICE_TYPE_CPU, CL_TRUE, cpu_offload::always) == ints{1, 1, 2});
    CHECK(offloads_on(CL_DEVICE_TYPE_CPU, CL_TRUE, cpu_offload::automatic) == ints{0, 1, 2});
    CHECK(offloads_on(CL_DEVICE_TYPE_GPU, CL_TRUE, cpu_offload::always) == ints{1, 1, 2});
    CHECK(offloads_on(CL_DEVICE_TYPE_GPU, CL_TRUE, cpu_offload::automatic) == ints{0, 0, 0});
    CHECK(offloads_on(CL_DEVICE_TYPE_GPU, CL_FALSE, cpu_offload::always) == ints{0, 0, 0});
}

TEST_CASE_METHOD(unified_device, "a kernel with a mathematical function stays on the device") {
    CHECK(offloads_of(exp(matmul(a, x))) == 0);
    CHECK_CONTAINS(explain(exp(matmul(a, x))), "differ from the device's in the last bits");
}

TEST_CASE_METHOD(unified_device, "a tiny sparse-by-sparse product is offloaded only if the device needs it") {
    const auto offloads_with_groups_of = [&](std::size_t threads) {
        const pretend type(CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_CPU});
        const pretend groups(CL_DEVICE_MAX_WORK_GROUP_SIZE, threads);
        const with_offload chosen(cpu_offload::automatic);
        const csr_of<> tiny{2, 2, {0, 2, 3}, {0, 1, 0}, {1, 2, -3}};
        CHECK(to_host(to_dense(matmul(tiny, tiny))) == floats{-5, 2, -3, -6});
        return offloads_of(matmul(tiny, tiny));
    };
    CHECK(offloads_with_groups_of(256) == 0);
    CHECK(offloads_with_groups_of(64) == 2);
}

TEST_CASE_METHOD(unified_device, "the whole fused stage is offloaded, and counts on opencl alone") {
    const vec<int> ids{1, 0};
    weft::reset_stats<B>();
    weft::reset_stats<weft::backend::cpu>();
    CHECK(item(sum(relu(matmul(a, x(ids)) + x))) == 13);
    const weft::statistics counted = weft::stats<B>();
    CHECK((counted.kernels == 1 && counted.offloads == 1 && counted.launches == 0 && counted.compiles == 0));
    CHECK(weft::stats<weft::backend::cpu>().launches == 0);
    CHECK(offloads_of(x + x) == 0);
    CHECK(offloads_of(matmul(a, matmul(a, x))(slice(1, none))) == 2);
}

TEST_CASE_METHOD(unified_device, "a bad index in offloaded work is thrown by the next wait") {
    const vec<float> y = matmul(a, x(vec<int>{0, 2}));
    CHECK_NOTHROW(weft::synchronize<weft::backend::cpu>());
    CHECK_REFUSED(weft::index_error, "index 2 is outside [0, 2)", weft::synchronize<B>());
    CHECK_NOTHROW(weft::synchronize<B>());
}

TEST_CASE_METHOD(unified_device,
                 "offloaded work and queued kernels keep their order, in each of several threads") {
    constexpr int n = 300'000;
    constexpr int rounds = 10;
    const csr_of<> reversal(n, n, weft::iota(n + 1), n - 1 - weft::iota(n), weft::ones<float>(n));
    std::array<floats, 3> results;
    {
        std::vector<std::jthread> threads;
        threads.reserve(results.size());
        for (floats& result : results) {
            threads.emplace_back([&] {
                vec<float> u = weft::iota<float>(n);
                vec<float> v(n);
                for (int round = 0; round < rounds; ++round) {
                    u += 1;
                    v = matmul(reversal, u);
                    u = v + 1;
                }
                result = to_host(u);
            });
        }
    }
    const floats expected = reference::tabulate<float>(n, [](int64_t i) { return i + 2 * rounds; });
    for (const floats& result : results) CHECK(reference::first_difference(result, expected) == -1);
}

TEST_CASE("a tiny sparse-by-sparse product is offloaded just where the routines would be refused") {
    constexpr auto needed = cl_ulong{weft::detail::opencl::local_bytes_of<weft::detail::hash_rows<int64_t>>};
    const cl_ulong bytes = GENERATE_COPY(needed - 1, needed);
    CAPTURE(bytes, needed);
    const pretend type(CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_CPU});
    const pretend unified(CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool{CL_TRUE});
    const pretend local(CL_DEVICE_LOCAL_MEM_SIZE, bytes);
    const with_offload chosen(cpu_offload::automatic);
    const weft::csr<float, B, int64_t> tiny{2, 2, {0, 2, 3}, {0, 1, 0}, {1, 2, -3}};
    weft::reset_stats<B>();
    CHECK(to_host(to_dense(matmul(tiny, tiny))) == floats{-5, 2, -3, -6});
    CHECK((weft::stats<B>().offloads > 0) == (bytes < needed));

    const auto product = eval(matmul(tiny, tiny));
    CHECK(to_host(product.offsets()) == std::vector<int64_t>{0, 2, 4});
    CHECK(to_host(product.indices()) == std::vector<int64_t>{0, 1, 0, 1});
    CHECK(to_host(product.values()) == floats{-5, 2, -3, -6});
}

TEST_CASE_METHOD(unified_device, "threads that keep the queue busy do not hold an offload up") {
    constexpr int most_rounds = 20'000;
    x = matmul(a, x);  // building its programs takes as long as thousands of rounds
    std::atomic<int> rounds{0};
    std::array<std::jthread, 8> threads;
    for (std::jthread& each : threads) {
        each = std::jthread([&](const std::stop_token& stop) {
            vec<float> busy(100'000);
            for (; !stop.stop_requested() && rounds < most_rounds; ++rounds)
                static_cast<void>((busy += 1).at(0));
        });
    }
    while (rounds < 100) std::this_thread::yield();
    for (int turn = 0; turn < 20; ++turn) x = matmul(a, x);
    CHECK(rounds < most_rounds);
}

TEST_CASE_METHOD(unified_device, "wrapped buffers are offloaded unless their flags keep the host out") {
    const cl::Context context(weft::opencl_context(), true);
    cl::Buffer whole(context, CL_MEM_READ_WRITE, 8192);
    const cl_buffer_region second_half{4096, 4096};
    const cl::Buffer part =
        whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &second_half);
    auto source = weft::wrap<B, float>(whole(), 3, {2});
    source = x;
    weft::reset_stats<B>();
    weft::wrap<B, float>(part(), 1, {2}) = matmul(a, source);
    CHECK(weft::stats<B>().offloads == 1);
    CHECK(to_host(weft::wrap<B, float>(whole(), 1025, {2})) == floats{21, -3});

    const cl::Buffer closed(context, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, 8);
    auto hidden = weft::wrap<B, float>(closed(), 0, {2});
    hidden = x;
    CHECK(offloads_of(matmul(a, hidden)) == 0);
    CHECK_CONTAINS(explain(matmul(a, hidden)), "flags keep the host out");
    CHECK(to_host(matmul(a, hidden)) == floats{21, -3});
}
