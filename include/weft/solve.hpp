#pragma once

#include <weft/weft.hpp>

WEFT_BEGIN_STRICT_MATH

#include <weft/solve/amg.hpp>
#include <weft/solve/bicgstab.hpp>
#include <weft/solve/cg.hpp>
#include <weft/solve/gmres.hpp>
#include <weft/solve/ilu0.hpp>
#include <weft/solve/jacobi.hpp>
#include <weft/solve/options.hpp>
#include <weft/solve/record.hpp>
#include <weft/solve/triangular.hpp>

WEFT_END_STRICT_MATH
