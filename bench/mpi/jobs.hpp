#pragma once

#include <string>

#include "processes.hpp"

namespace bench::mpi {

/// Of one iteration, or one layer.
struct measurement {
    std::string work;
    double seconds = 0;
    traffic sent{};
    double megabytes = 0;  ///< this process's peak, before the results are checked

    /// It depends on the whole result, and not on how that was divided.
    double checksum = 0;
};

// Unless `is_distributed`, there is one process, which runs on `cpu` itself. Each throws if its result is
// wrong.
measurement cg_iteration(double scale, bool is_distributed);
measurement sampled_layer(double scale, bool is_distributed);

}  // namespace bench::mpi
