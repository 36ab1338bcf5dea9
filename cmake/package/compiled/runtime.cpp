// The functions that are defined WEFT_OUT_OF_LINE, for the target weft::compiled.

#define WEFT_COMPILING
#include <weft/weft.hpp>

// Without CUDA nothing includes this, but a simulated GPU and `opencl` call it.
#include <weft/backends/gpu/line_launch.hpp>
