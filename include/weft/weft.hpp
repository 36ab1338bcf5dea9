#pragma once

#include <weft/array.hpp>
#include <weft/backend.hpp>
#include <weft/csr.hpp>
#include <weft/host.hpp>
#include <weft/ops/arithmetic.hpp>
#include <weft/ops/cast.hpp>
#include <weft/ops/exp.hpp>
#include <weft/ops/matmul.hpp>
#include <weft/ops/relu.hpp>
#include <weft/ops/staging.hpp>
#include <weft/ops/sum.hpp>
#include <weft/plan.hpp>
#include <weft/view.hpp>
