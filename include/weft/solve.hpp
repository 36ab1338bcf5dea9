#pragma once

#include <weft/weft.hpp>

WEFT_BEGIN_STRICT_MATH

#include <weft/solve/record.hpp>

WEFT_END_STRICT_MATH
