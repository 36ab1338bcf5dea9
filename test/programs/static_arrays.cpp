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

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
    bool right = works<weft::backend::cpu>() && works<weft::default_backend>();
#if defined(WEFT_HAS_OPENCL)
    right = right && works<weft::backend::opencl>();
#endif
    return right ? 0 : 1;
}
