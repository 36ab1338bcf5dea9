// A million evaluations whose shapes keep changing, after which the heap is no larger than early on.

#include <weft/weft.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

#include <malloc.h>

#include <iostream>

namespace {

std::size_t heap_bytes() {
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

template <class B>
bool is_steady(std::int64_t evaluations) {
    constexpr std::int64_t sizes = 1000;
    const weft::vector<float, B> x = weft::iota<float>(sizes);
    const weft::csr<float, B> identity(sizes, sizes, weft::iota(sizes + 1), weft::iota(sizes),
                                       weft::ones<float>(sizes));
    weft::vector<float, B> y;
    const auto go_through_sizes = [&] {
        for (std::int64_t size = 1; size <= sizes; ++size) {
            const auto part = weft::slice(0, size);
            if (size % 50 == 0) {
                y = matmul(identity(part), x);
            } else {
                y = staged(x(part) + 1) - 1;
            }
        }
        return y.at(sizes - 1) == sizes - 1;
    };

    bool is_right = go_through_sizes() && go_through_sizes();
    const std::size_t early = heap_bytes();
    for (std::int64_t done = 0; done < evaluations; done += sizes) is_right = go_through_sizes() && is_right;
    const std::size_t late = heap_bytes();
    const bool has_grown = late > early + static_cast<std::size_t>(evaluations);  // by a byte each
    if (has_grown) std::cerr << B::name << ": the heap grew from " << early << " to " << late << " bytes\n";
    return is_right && !has_grown;
}

}  // namespace

int main() {
    constexpr std::int64_t evaluations = 1'000'000;
    bool steady = is_steady<weft::default_backend>(evaluations);
#if defined(WEFT_HAS_OPENCL)
    steady = is_steady<weft::backend::opencl>(evaluations) && steady;
#endif
    return steady ? 0 : 1;
}
