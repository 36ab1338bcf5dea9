// Row 20. It runs one job, so that the peak memory is that job's, and prints one line of JSON:
//
//     OMP_NUM_THREADS=1 mpirun -np N weft_over_mpi cg|layer processes [SCALE]
//     OMP_NUM_THREADS=N weft_over_mpi cg|layer threads [SCALE]
//
// The messages, collectives and bytes are the most that any process sends for one iteration, or one layer.

#include <weft/mpi/processes.hpp>

#include <cmath>
#include <iostream>
#include <sstream>
#include <string_view>
#include <utility>

#include "jobs.hpp"

namespace bench::mpi {
namespace {

void print(const measurement& found) {
    std::ostringstream line;
    line.precision(12);
    line << R"({"work": ")" << found.work << R"(", "seconds": )" << found.seconds << R"(, "checksum": )"
         << found.checksum;
    const auto add = [&](std::string_view name, std::int64_t own) {
        line << ", \"" << name << "\": " << greatest_of(static_cast<double>(own));
    };
    add("messages", found.sent.messages);
    add("message_bytes", found.sent.message_bytes);
    add("collectives", found.sent.collectives);
    add("collective_bytes", found.sent.collective_bytes);
    std::string_view before = R"(, "peak_megabytes": [)";
    for (const double each : from_each_process(found.megabytes))
        line << std::exchange(before, ", ") << static_cast<std::int64_t>(each);
    if (weft::process_rank() == 0) std::cout << line.str() << "]}\n";
}

void run(std::vector<std::string> words) {
    if (words.size() == 2) words.emplace_back("1");
    if (words.size() != 3 || (words[0] != "cg" && words[0] != "layer") ||
        (words[1] != "processes" && words[1] != "threads"))
        throw std::runtime_error("usage: weft_over_mpi cg|layer processes|threads [SCALE]");
    const bool is_distributed = words[1] == "processes";
    if (weft::process_count() > 1 && !is_distributed) throw std::runtime_error("threads run without mpirun");
    const double scale = std::stod(words[2]);
    if (std::isnan(scale) || scale <= 0 || scale > 100)
        throw std::runtime_error("the scale is above 0, and at most 100");
    print((words[0] == "cg" ? cg_iteration : sampled_layer)(scale, is_distributed));
}

}  // namespace
}  // namespace bench::mpi

int main(int count, char** words) try {
    bench::mpi::run({words + 1, words + count});
} catch (const std::exception& thrown) {
    std::cerr << thrown.what() << '\n';
    return 1;
}
