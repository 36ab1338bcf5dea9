// The templates that compiled_instances.hpp lists, for the target weft::compiled.

#include <weft/weft.hpp>

WEFT_BEGIN_STRICT_MATH

namespace weft::detail {

WEFT_SPARSE_INSTANCES(, backend::cpu)
#if defined(KOKKOS_ENABLE_CUDA)
WEFT_SPARSE_INSTANCES(, backend::cuda)
#endif

}  // namespace weft::detail

WEFT_END_STRICT_MATH
