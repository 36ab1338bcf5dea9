#include <weft/interop/dlpack.hpp>

#include <array>
#include <complex>

#include "samples.hpp"

#if defined(DLPACK_MAJOR_VERSION)
#define MANAGED_TENSORS DLManagedTensor, DLManagedTensorVersioned
#else
#define MANAGED_TENSORS DLManagedTensor
#endif

namespace {

constexpr DLDeviceType device_type = std::same_as<B, weft::backend::cpu> ? kDLCPU : kDLCUDA;

/// Another library's 2 by 3 tensor, over twelve numbered floats.
template <class Tensor>
struct producer {
    mat<float> memory = numbered(3, 4);
    std::array<int64_t, 2> shape{2, 3};
    std::array<int64_t, 2> strides{};
    int deletions = 0;
    Tensor tensor{};  // NOLINT(*-enum-default-initialization): its device is set before use

    producer() {
        tensor.dl_tensor = {memory.data(), {device_type, 0}, 2, {kDLFloat, 32, 1}, shape.data(), nullptr, 0};
        tensor.manager_ctx = &deletions;
        tensor.deleter = [](Tensor* self) { ++*static_cast<int*>(self->manager_ctx); };
        if constexpr (requires { tensor.version; }) tensor.version = {1, 0};
    }

    template <class T = float>
    weft::view<T, 2, B> wrapped() {
        return weft::wrap<B, T, 2>(&tensor);
    }
};

template <class T>
std::array<int, 3> exported_type() {
    auto* const tensor = weft::as_dlpack<DLManagedTensor>(vec<T>());
    const DLDataType type = tensor->dl_tensor.dtype;
    tensor->deleter(tensor);
    return {type.code, type.bits, type.lanes};
}

}  // namespace

TEMPLATE_TEST_CASE("a DLPack tensor is read and written in place", "", MANAGED_TENSORS) {
    producer<TestType> from;
    DLTensor& described = from.tensor.dl_tensor;

    SECTION("null strides mean row-major") { CHECK(to_host(from.wrapped()) == floats{0, 1, 2, 3, 4, 5}); }
    SECTION("strides count elements, and the offset counts bytes") {
        from.strides = {-1, 4};
        described.strides = from.strides.data();
        described.byte_offset = 2 * sizeof(float);
        CHECK(to_host(from.wrapped()) == floats{2, 6, 10, 1, 5, 9});
    }
    SECTION("an overlapping assignment is right") {
        described.byte_offset = sizeof(float);
        from.wrapped() = from.memory(slice(0, 2), slice(0, 3));
        CHECK(to_host(from.memory) == floats{0, 0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11});
    }
    SECTION("an empty tensor needs no data") {
        from.shape = {0, 3};
        described.data = nullptr;
        CHECK(from.wrapped().cols() == 3);
    }
    SECTION("a scalar needs no shape") {
        described.ndim = 0;
        described.shape = nullptr;
        described.byte_offset = 7 * sizeof(float);
        CHECK(item(weft::wrap<B, float, 0>(&from.tensor)) == 7);
    }
    SECTION("the deleter waits for the last expression") {
        const auto doubled = from.wrapped() * 2.0F;
        CHECK(to_host(doubled) == floats{0, 2, 4, 6, 8, 10});
        CHECK(from.deletions == 0);
    }
    CHECK(from.deletions == 1);
}

TEMPLATE_TEST_CASE("nothing is deleted without a deleter, or through a bare DLTensor", "", MANAGED_TENSORS) {
    producer<TestType> from;
    CHECK(weft::wrap<B, float, 2>(from.tensor.dl_tensor).data() == from.memory.data());
    from.tensor.deleter = nullptr;
    CHECK(from.wrapped().data() == from.memory.data());
    CHECK(from.deletions == 0);
    CHECK_REFUSED(weft::error, "the DLPack tensor is null",
                  weft::wrap<B, float, 2>(static_cast<TestType*>(nullptr)));
}

TEMPLATE_TEST_CASE("a DLPack tensor that is refused is deleted once", "", MANAGED_TENSORS) {
    producer<TestType> from;
    DLTensor& described = from.tensor.dl_tensor;

    SECTION("element type") {
        described.dtype = {kDLInt, 32, 1};
        CHECK_REFUSED(weft::error, "holds int32, not float32", from.wrapped());
    }
    SECTION("element width") {
        described.dtype = {kDLFloat, 16, 1};
        CHECK_REFUSED(weft::error, "holds float16, not float32", from.wrapped());
    }
    SECTION("lanes") {
        described.dtype.lanes = 4;
        CHECK_REFUSED(weft::error, "holds float32x4, not float32", from.wrapped());
    }
    SECTION("an element type of the future") {
        described.dtype = {99, 8, 1};
        CHECK_REFUSED(weft::error, "holds type 99 of 8 bits", from.wrapped());
    }
    SECTION("rank") {
        described.ndim = 1;
        CHECK_REFUSED(weft::shape_error, "has rank 1, not 2", from.wrapped());
    }
    SECTION("another GPU") {
        described.device = {kDLCUDA, 77};
        CHECK_REFUSED(weft::backend_error, "is on CUDA device 77, and backend::", from.wrapped());
    }
    SECTION("another kind of device") {
        described.device = {kDLVulkan, 0};
        CHECK_REFUSED(weft::backend_error, "device 0 of DLPack type 7", from.wrapped());
    }
    SECTION("a negative extent") {
        from.shape = {2, -3};
        CHECK_REFUSED(weft::shape_error, "negative extent", from.wrapped());
    }
    SECTION("no shape") {
        described.shape = nullptr;
        CHECK_REFUSED(weft::shape_error, "shape is null", from.wrapped());
    }
    SECTION("no data") {
        described.data = nullptr;
        described.byte_offset = 8;
        CHECK_REFUSED(weft::error, "pointer to shape (2, 3) is null", from.wrapped());
    }
    SECTION("an offset inside an element") {
        described.byte_offset = 2;
        CHECK_REFUSED(weft::backend_error, "not aligned to 4 bytes", from.wrapped());
    }
    SECTION("an offset that is negative") {
        described.byte_offset = static_cast<std::uint64_t>(-4);
        CHECK_REFUSED(weft::shape_error, "byte offset 18446744073709551612 lies beyond", from.wrapped());
    }
    SECTION("extents whose product overflows") {
        from.shape = {int64_t{1} << 40, int64_t{1} << 40};
        CHECK_REFUSED(weft::error, "(1099511627776, 1099511627776)", from.wrapped());
    }
    SECTION("extents beyond any memory") {
        from.shape = {int64_t{1} << 31, int64_t{1} << 31};
        CHECK_REFUSED(weft::shape_error, "reach beyond any memory", from.wrapped());
    }
    SECTION("a stride beyond any memory") {
        from.strides = {std::numeric_limits<int64_t>::min(), 1};
        described.strides = from.strides.data();
        CHECK_REFUSED(weft::shape_error, "reach beyond any memory", from.wrapped());
    }
    SECTION("writable elements that repeat") {
        from.strides = {0, 1};
        described.strides = from.strides.data();
        CHECK_REFUSED(weft::shape_error, "the elements must be const", from.wrapped());
    }
    CHECK(from.deletions == 1);
}

TEMPLATE_TEST_CASE("an exported tensor describes a view, and keeps its storage alive", "", MANAGED_TENSORS) {
    mat<float> m = numbered(3, 4);
    const auto storage = watch_storage(m);
    auto* const tensor = weft::as_dlpack<TestType>(m(slice(none, none, -2), slice(1, 2)));
    const DLTensor& described = tensor->dl_tensor;
    CHECK(described.data == m.data() + 9);
    m = mat<float>();
    REQUIRE_FALSE(storage.expired());

    CHECK(described.byte_offset == 0);
    CHECK(described.device.device_type == device_type);
    REQUIRE(described.ndim == 2);
    CHECK(std::array{described.shape[0], described.shape[1]} == std::array<int64_t, 2>{2, 1});
    CHECK(std::array{described.strides[0], described.strides[1]} == std::array<int64_t, 2>{-8, 1});
    CHECK(to_host(weft::wrap<B, float, 2>(tensor)) == floats{9, 1});
    CHECK(storage.expired());
}

TEST_CASE("an exported tensor without elements has null data") {
    mat<float> m = numbered(3, 4);
    auto* const tensor = weft::as_dlpack<DLManagedTensor>(m(slice(1, 3), slice(2, 2)));
    CHECK(tensor->dl_tensor.data == nullptr);
    CHECK(weft::wrap<B, float, 2>(tensor).shape() == weft::extents<2>{2, 0});
}

TEST_CASE("each kind of element has DLPack's code") {
    CHECK(exported_type<bool>() == std::array{6, 8, 1});
    CHECK(exported_type<signed char>() == std::array{0, 8, 1});
    CHECK(exported_type<std::uint64_t>() == std::array{1, 64, 1});
    CHECK(exported_type<weft::float16>() == std::array{2, 16, 1});
    CHECK(exported_type<weft::bfloat16>() == std::array{4, 16, 1});
    CHECK(exported_type<double>() == std::array{2, 64, 1});
    CHECK(exported_type<std::complex<double>>() == std::array{5, 128, 1});
}

TEST_CASE("DLPack's two reals of 16 bits are told apart") {
    vec<weft::bfloat16> x{1.5, -3};
    CHECK(weft::wrap<B, weft::bfloat16, 1>(weft::as_dlpack<DLManagedTensor>(x)).at(1) == -3);
    CHECK_REFUSED(weft::error, "bfloat16",
                  weft::wrap<B, weft::float16, 1>(weft::as_dlpack<DLManagedTensor>(x)));
}

#if defined(DLPACK_MAJOR_VERSION)
TEST_CASE("a versioned tensor's flags and version are obeyed") {
    producer<DLManagedTensorVersioned> from;
    from.tensor.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
    CHECK_REFUSED(weft::error, "read-only, so the elements must be const", from.wrapped());
    from.tensor.version.minor = 99;
    CHECK(from.wrapped<const float>().data() == from.memory.data());
    from.tensor.version = {2, 0};
    CHECK_REFUSED(weft::error, "has DLPack version 2.0", from.wrapped<const float>());
    CHECK(from.deletions == 3);
}

TEST_CASE("only a const operand is exported as read-only") {
    mat<float> m = numbered(1, 1);
    DLManagedTensorVersioned* const writable = weft::as_dlpack(m);
    DLManagedTensorVersioned* const read_only = weft::as_dlpack(std::as_const(m));
    CHECK(writable->version.major == 1);
    CHECK(writable->flags == 0);
    CHECK(read_only->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
    writable->deleter(writable);
    read_only->deleter(read_only);
}
#endif
