#include <weft/interop/thrust.hpp>

#include <thrust/copy.h>
#include <thrust/reduce.h>
#include <thrust/reverse.h>

#include <complex>

#include "samples.hpp"

TEST_CASE("a device vector is read and written in place") {
    thrust::device_vector<float> source(floats{0, 1, 2, 3});
    const auto whole = weft::wrap(source);
    STATIC_REQUIRE(std::same_as<decltype(whole), const weft::view<float, 1, B>>);
    STATIC_REQUIRE(std::same_as<decltype(weft::wrap(std::as_const(source))), weft::view<const float, 1, B>>);
    CHECK(whole.data() == thrust::raw_pointer_cast(source.data()));

    whole(weft::all) = weft::flip<0>(weft::wrap(source));
    weft::synchronize<B>();
    floats found(4);
    thrust::copy(source.begin(), source.end(), found.begin());
    CHECK(found == floats{3, 2, 1, 0});

    thrust::device_vector<float> empty;
    CHECK(weft::wrap(empty).size() == 0);
}

TEST_CASE("Thrust's algorithms run on arrays and contiguous views") {
    mat<float> m = numbered(3, 2);
    const auto rows = weft::as_thrust(m(slice(1, 3)));
    STATIC_REQUIRE(std::same_as<decltype(rows.begin()), thrust::device_ptr<float>>);
    STATIC_REQUIRE(
        std::same_as<decltype(weft::as_thrust(std::as_const(m)).begin()), thrust::device_ptr<const float>>);
    CHECK(rows.size() == 4);
    thrust::reverse(rows.begin(), rows.end());
    CHECK(to_host(m) == floats{0, 1, 5, 4, 3, 2});

    CHECK(weft::as_thrust(mat<float>(0, 3)).size() == 0);
    CHECK(weft::as_thrust(m(slice(1, 2), 1)).size() == 1);
    CHECK_REFUSED(weft::shape_error, "as_thrust: shape (3,) and strides (2,) are not contiguous",
                  weft::as_thrust(m(weft::all, 0)));
    CHECK_REFUSED(weft::shape_error, "not contiguous", weft::as_thrust(transpose(m)));
}

TEST_CASE("a Thrust range keeps weft's storage alive") {
    mat<float> m = numbered(2, 2);
    const auto storage = watch_storage(m);
    {
        const auto range = weft::as_thrust(m);
        m = mat<float>();
        REQUIRE_FALSE(storage.expired());
        CHECK(thrust::reduce(range.begin(), range.end()) == 6);
    }
    CHECK(storage.expired());
}

TEST_CASE("thrust::complex stands for std::complex") {
    const vec<std::complex<float>> z{{1, 2}, {3, 4}};
    const auto range = weft::as_thrust(z);
    const thrust::device_vector<thrust::complex<float>> copy(range.begin(), range.end());
    CHECK(to_host(weft::wrap(copy)) == to_host(z));

    weft::vector<float, weft::backend::cpu> parts(3);
    const auto shifted =
        weft::wrap<weft::backend::cpu>(reinterpret_cast<std::complex<float>*>(parts.data() + 1), {1});
    CHECK_REFUSED(weft::backend_error, "as_thrust: these elements are not aligned to 8 bytes",
                  weft::as_thrust(shifted));
}
