#pragma once

#include <weft/weft.hpp>

WEFT_BEGIN_STRICT_MATH

#include <weft/solve/ilu0.hpp>
#include <weft/solve/record.hpp>
#include <weft/solve/triangular.hpp>

WEFT_END_STRICT_MATH
