#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

// Rows 19 to 19d, on the default back end.

namespace bench::solvers {

struct request {
    double scale = 1;      ///< of the standard number of unknowns
    std::string folder{};  ///< unless it is empty, where to save what the peers of compare.py need

    [[nodiscard]] int side(int standard, int dimensions) const {
        return static_cast<int>(std::lround(standard * std::pow(scale, 1.0 / dimensions)));
    }
};

struct run {
    std::string name;
    double seconds = 0;
    std::int64_t iterations = 0;  ///< or the levels of a search
    double residual = 0;          ///< the true one, relative
};

struct job {
    std::string method;  ///< which tells compare.py the peers
    std::string work;
    std::vector<run> runs;  ///< weft's is the first
};

using jobs = std::vector<job>;

jobs cg_iteration(const request& asked);
jobs with_incomplete_lu(const request& asked);
jobs with_multigrid(const request& asked);
jobs breadth_first_search(const request& asked);

}  // namespace bench::solvers
