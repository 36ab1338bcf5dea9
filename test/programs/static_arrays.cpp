// Arrays that are destroyed after main returns, and after Kokkos has been finalized.

#include <weft/weft.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

namespace {

template <class B>
weft::vector<float, B> made_before_main;  // NOLINT(cert-err58-cpp)

template <class B>
bool works() {
    static const weft::vector<float, B> made_in_main{1, 2};
    made_before_main<B> = made_in_main(weft::vector<int, B>{1, 1}) * 3;
    return item(sum(made_before_main<B>)) == 12;
}

#if defined(WEFT_HAS_OPENCL)
/// It runs after the main thread's own objects are gone.
void evaluate_and_release() {
    const weft::vector<float, weft::backend::opencl> x{1, 2};
    if (item(sum(x(weft::vector<int, weft::backend::opencl>{1, 1}))) != 4) std::_Exit(1);
    weft::release_opencl();
}
#endif

}  // namespace

int main() {
    bool right = works<weft::backend::cpu>() && works<weft::default_backend>();
#if defined(WEFT_HAS_OPENCL)
    right = right && works<weft::backend::opencl>() && std::atexit(evaluate_and_release) == 0;
#endif
    return right ? 0 : 1;
}
