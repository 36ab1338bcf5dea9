#pragma once

#include <cstdint>

namespace weft::detail {

/// The most iterations that the host queues before it looks at their totals.
inline constexpr std::int64_t most_steps_unseen = 64;

/// With a matrix of up to this many entries and at most a diagonal preconditioner, an iteration on a device
/// takes about as long as a look, or as starting a replay.
inline constexpr std::int64_t most_entries_of_light_step = std::int64_t{1} << 22;

/// So that many are queued and replayed together.
inline constexpr std::int64_t light_steps_together = 8;

/// Recording some iterations takes about as long as this many replays of them save.
inline constexpr std::int64_t least_replays = 4;

}  // namespace weft::detail
