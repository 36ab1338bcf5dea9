#include "support/backend.hpp"

// Each BLAS's header defines these in its own way. They would clash with any that weft included.
enum CBLAS_ORDER : std::uint8_t { CblasRowMajor = 101, CblasColMajor };
enum CBLAS_TRANSPOSE : std::uint8_t { CblasNoTrans = 111, CblasTrans };
extern "C" void cblas_sgemm(CBLAS_ORDER, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, int, int, int, float, const float*,
                            int, const float*, int, float, float*, int);

TEST_CASE("a program may declare the CBLAS for itself") {
    const mat<float> a{{1, 2}, {3, 4}};
    CHECK(to_host(matmul(a, a)) == floats{7, 10, 15, 22});
}
