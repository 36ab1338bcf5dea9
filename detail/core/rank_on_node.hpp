#pragma once

#include <optional>

namespace weft::detail {

/// This process's number among those on its node, by which a back end picks its device as it starts. Only
/// <weft/mpi.hpp> sets it.
inline constinit std::optional<int> rank_on_node;

}  // namespace weft::detail
