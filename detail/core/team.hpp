#pragma once

namespace weft::detail {

/// The threads that share memory and barriers on a GPU.
inline constexpr int team_size = 256;
inline constexpr int warp_size = 32;

}  // namespace weft::detail
