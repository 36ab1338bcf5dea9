#include <algorithm>
#include <cctype>

#include "settings.hpp"

namespace {

struct own_queue {
    cl::Device device{weft::current_opencl_device().id, true};
    cl::Context context{device};
    cl::CommandQueue queue{context, device};
};

/// It checks indices, so it also uses what the back end keeps for each thread.
floats gathered_twice() { return to_host(2 * vec<float>{1, 2, 3}(vec<int>{2, 0})); }

}  // namespace

TEST_CASE("each listed device can be chosen by its index and by part of its name") {
    const std::vector<weft::opencl_device> devices = weft::opencl_devices();
    REQUIRE_FALSE(devices.empty());
    for (std::size_t i = 0; i < devices.size(); ++i) {
        weft::use_opencl_device(static_cast<int>(i));
        CHECK(weft::current_opencl_device().id == devices[i].id);
        CHECK(gathered_twice() == floats{6, 2});

        std::string part = devices[i].name.substr(1);
        std::ranges::transform(part, part.begin(), [](unsigned char c) { return std::toupper(c); });
        weft::use_opencl_device(part);
        CHECK(weft::opencl_device_name() == devices[i].name);

        const with_variable index("WEFT_OPENCL_DEVICE", std::to_string(i));
        CHECK(weft::current_opencl_device().id == devices[i].id);
        const with_variable name("WEFT_OPENCL_DEVICE", part);
        CHECK(weft::opencl_device_name() == devices[i].name);
    }

    const with_variable unset("WEFT_OPENCL_DEVICE", "");
    const auto gpu = std::ranges::find(devices, weft::opencl_device_kind::gpu, &weft::opencl_device::kind);
    CHECK(weft::current_opencl_device().id == (gpu == devices.end() ? devices.front() : *gpu).id);
}

TEST_CASE("an unknown device is refused with a list, and changes nothing") {
    const std::string listed = "0: " + weft::opencl_devices().front().name;
    {
        const vec<float> x{1, 2};
        CHECK_REFUSED(weft::backend_error, listed, weft::use_opencl_device("abacus"));
        CHECK_REFUSED(weft::backend_error, "asks for device -1", weft::use_opencl_device(-1));
        CHECK(to_host(x + 1) == floats{2, 3});
    }
    const with_variable name("WEFT_OPENCL_DEVICE", "abacus");
    CHECK_REFUSED(weft::backend_error, "WEFT_OPENCL_DEVICE asks for 'abacus'", vec<float>(1));
    const with_variable index("WEFT_OPENCL_DEVICE", "99");
    CHECK_REFUSED(weft::backend_error, "asks for device 99", vec<float>(1));
}

TEST_CASE("a fuse that meets another context's array changes nothing") {
    const mat<float> old{{1, 2}};
    const own_queue mine;
    weft::use_opencl_queue(mine.queue());
    {
        vec<float> x{1, 2};
        mat<float> copy(1, 2);
        CHECK_REFUSED(weft::backend_error, "another context", fuse(defer(x) += 1, defer(copy) = old));
        CHECK(to_host(x) == floats{1, 2});
    }
    weft::release_opencl();
}

TEST_CASE("a context is released, and another made") {
    for (int round = 0; round < 3; ++round) {
        CHECK(gathered_twice() == floats{6, 2});
        weft::release_opencl();
    }
    for (int round = 0; round < 3; ++round) {
        const own_queue mine;
        const cl_uint references = mine.context.getInfo<CL_CONTEXT_REFERENCE_COUNT>();
        weft::use_opencl_queue(mine.queue());
        CHECK(gathered_twice() == floats{6, 2});
        if (round == 0) CHECK(to_host(matmul(mat<float>{{1, 2}}, mat<float>{{3}, {4}})) == floats{11});
        CHECK_REFUSED(weft::index_error, "index 3", to_host(vec<float>(3)(vec<int>{3})));
        weft::release_opencl();
        // A driver may let go of a finished command's objects a little later.
        const auto is_released = [&] {
            return mine.context.getInfo<CL_CONTEXT_REFERENCE_COUNT>() == references;
        };
        for (int wait = 0; wait < 1000 && !is_released(); ++wait) usleep(1000);
        CHECK(is_released());
    }
}

TEST_CASE("work on an adopted queue is in order with its owner's") {
    own_queue mine;
    weft::use_opencl_queue(mine.queue());
    CHECK(weft::opencl_context() == mine.context());
    CHECK(weft::opencl_queue() == mine.queue());

    const cl::Buffer memory(mine.context, CL_MEM_READ_WRITE, 16);
    mine.queue.enqueueFillBuffer(memory, 2.0F, 0, 16);
    weft::wrap<B, float>(memory(), 1, {2}) *= 3;
    floats seen(4);
    mine.queue.enqueueReadBuffer(memory, CL_TRUE, 0, 16, seen.data());
    CHECK(seen == floats{2, 6, 6, 2});

    const vec<float> x{1, 2};
    const cl::CommandQueue second(mine.context, mine.device);
    weft::use_opencl_queue(second());
    CHECK(weft::opencl_queue() == second());
    CHECK(to_host(x * 3) == floats{3, 6});

    const cl::CommandQueue unordered(mine.context, mine.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    CHECK_REFUSED(weft::backend_error, "out of order", weft::use_opencl_queue(unordered()));
    CHECK_REFUSED(weft::backend_error, "is null", weft::use_opencl_queue(nullptr));
    weft::release_opencl();
}

TEST_CASE("a wrapped buffer is read back, whatever its flags say of the host") {
    const auto closed = GENERATE(as<cl_mem_flags>{}, CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY);
    floats numbers{1, 2, 3};
    const cl::Buffer memory(cl::Context(weft::opencl_context(), true), CL_MEM_COPY_HOST_PTR | closed,
                            3 * sizeof(float), numbers.data());
    const auto wrapped = weft::wrap<B, float>(memory(), 1, {2});
    CHECK(to_host(wrapped) == floats{2, 3});
    CHECK(wrapped.at(1) == 3);
}

TEST_CASE("a scatter-add of narrow integers never reaches past a wrapped buffer") {
    using shorts = std::vector<std::int16_t>;
    const auto added_to = [](shorts numbers) {
        const cl::Buffer memory(cl::Context(weft::opencl_context(), true), CL_MEM_COPY_HOST_PTR,
                                numbers.size() * sizeof numbers[0], numbers.data());
        auto wrapped = weft::wrap<B, std::int16_t>(memory(), 0, {3});
        wrapped(vec<int>{2, 2}) += vec<std::int16_t>{1, 2};
        return to_host(wrapped);
    };
    CHECK(added_to({0, 0, 5, 0}) == shorts{0, 0, 8});
    CHECK_REFUSED(weft::backend_error, "a multiple of 4 bytes", added_to({0, 0, 5}));
}

TEST_CASE("weft's own queue outlives the adoption of another in its context") {
    weft::use_opencl_device(0);
    auto* const original = weft::opencl_queue();
    const cl::CommandQueue other(cl::Context(weft::opencl_context(), true));
    weft::use_opencl_queue(other());
    weft::use_opencl_queue(original);
    CHECK(gathered_twice() == floats{6, 2});
    weft::use_opencl_queue(other());
    weft::use_opencl_device(0);
    CHECK(weft::opencl_queue() == original);
    weft::release_opencl();
}

TEST_CASE("an array is refused under another context, and works again under its own") {
    weft::use_opencl_device(0);
    vec<float> x{1, 2};
    auto dropped = std::make_optional<vec<float>>(2);
    const own_queue mine;
    weft::use_opencl_queue(mine.queue());
    CHECK_REFUSED(weft::backend_error, "belongs to another context", x += 1);
    CHECK_REFUSED(weft::backend_error, "belongs to another context", x.at(0));
    dropped.reset();
    CHECK(gathered_twice() == floats{6, 2});

    weft::use_opencl_device(0);
    CHECK(to_host(x * 3) == floats{3, 6});
    weft::release_opencl();
}

TEST_CASE("a change of context first reports a bad index") {
    const vec<float> y = vec<float>(3)(vec<int>{3});
    CHECK_REFUSED(weft::index_error, "index 3", weft::release_opencl());
    CHECK(y.size() == std::ssize(to_host(y)));
}
