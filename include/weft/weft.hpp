#pragma once

#include <weft/detail/core/strict_math.hpp>

WEFT_BEGIN_STRICT_MATH

#include <weft/array.hpp>
#include <weft/backend.hpp>
#include <weft/coo.hpp>
#include <weft/csc.hpp>
#include <weft/csr.hpp>
#include <weft/detail/frontend/compiled_instances.hpp>
#include <weft/frozen.hpp>
#include <weft/fuse.hpp>
#include <weft/host.hpp>
#include <weft/let.hpp>
#include <weft/ops/arg_reductions.hpp>
#include <weft/ops/arithmetic.hpp>
#include <weft/ops/bits.hpp>
#include <weft/ops/cast.hpp>
#include <weft/ops/closeness.hpp>
#include <weft/ops/compare.hpp>
#include <weft/ops/compound.hpp>
#include <weft/ops/counting.hpp>
#include <weft/ops/einsum.hpp>
#include <weft/ops/exponential.hpp>
#include <weft/ops/gather.hpp>
#include <weft/ops/generators.hpp>
#include <weft/ops/join.hpp>
#include <weft/ops/limits.hpp>
#include <weft/ops/logic.hpp>
#include <weft/ops/masks.hpp>
#include <weft/ops/matmul.hpp>
#include <weft/ops/multi_dot.hpp>
#include <weft/ops/order.hpp>
#include <weft/ops/parts.hpp>
#include <weft/ops/random.hpp>
#include <weft/ops/rearrange.hpp>
#include <weft/ops/reductions.hpp>
#include <weft/ops/repeat.hpp>
#include <weft/ops/rounding.hpp>
#include <weft/ops/scans.hpp>
#include <weft/ops/slips.hpp>
#include <weft/ops/softmax.hpp>
#include <weft/ops/staging.hpp>
#include <weft/ops/triangles.hpp>
#include <weft/ops/trigonometry.hpp>
#include <weft/ops/unique.hpp>
#include <weft/ops/user_combiners.hpp>
#include <weft/ops/user_functions.hpp>
#include <weft/ops/variance.hpp>
#include <weft/plan.hpp>
#include <weft/print.hpp>
#include <weft/run_on.hpp>
#include <weft/sparse/arithmetic.hpp>
#include <weft/sparse/builders.hpp>
#include <weft/sparse/convert.hpp>
#include <weft/sparse/rearrange.hpp>
#include <weft/sparse/reductions.hpp>
#include <weft/sparse/softmax.hpp>
#include <weft/sparse/symbolic.hpp>
#include <weft/sparse/values.hpp>
#include <weft/view.hpp>
#include <weft/wrap.hpp>

WEFT_END_STRICT_MATH
