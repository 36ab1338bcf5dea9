#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "arena.hpp"
#include "report.hpp"

namespace bench {
namespace {

struct row {
    std::string_view name;
    measurements (*measure)(const settings&);
};

constexpr std::array all_rows{row{"1", sampled_layer},
                              row{"1b", sampled_layer_against_remap},
                              row{"2", power_law_layer},
                              row{"3", matrix_vector},
                              row{"3b", gathered_vector},
                              row{"3c", transposed_vector},
                              row{"4", conjugate_gradients},
                              row{"5", sparse_product},
                              row{"5b", numeric_phase},
                              row{"6", streaming},
                              row{"6b", streaming_on_one_thread},
                              row{"7", transposed},
                              row{"8", sparse_algebra},
                              row{"9", small_arrays},
                              row{"10", opencl_against_its_peer},
                              row{"10b", offload_choice},
                              row{"10c", narrow_product}};

struct request {
    settings chosen{std::string(weft::default_backend::name)};
    std::vector<row> rows;
    std::string json_path = "bench.json";
};

[[noreturn]] void refuse(const std::string& argument) {
    std::string names;
    for (const row& each : all_rows) names.append(" ").append(each.name);
    throw std::invalid_argument("cannot use '" + argument +
                                "'\nusage: weft_bench [ROW...] [--backend cpu|cuda|opencl] "
                                "[--scale 0.001 to 2] [--json FILE]\nrows:" +
                                names);
}

request parse(const std::vector<std::string>& arguments) {
    request parsed;
    for (auto next = arguments.begin(); next != arguments.end(); ++next) {
        const std::string& argument = *next;
        const auto* named = std::find_if(all_rows.begin(), all_rows.end(),
                                         [&](const row& each) { return each.name == argument; });
        if (named != all_rows.end()) {
            parsed.rows.push_back(*named);
            continue;
        }
        if (++next == arguments.end()) refuse(argument);
        if (argument == "--backend") {
            parsed.chosen.backend = *next;
        } else if (argument == "--json") {
            parsed.json_path = *next;
        } else if (argument == "--scale") {
            char* end = nullptr;
            parsed.chosen.scale = std::strtod(next->c_str(), &end);
            if (*end != '\0' || !(parsed.chosen.scale >= 0.001) || parsed.chosen.scale > 2) refuse(*next);
        } else {
            refuse(argument);
        }
    }
    if (parsed.rows.empty()) parsed.rows.assign(all_rows.begin(), all_rows.end());
    return parsed;
}

void run(const request& asked) {
    const std::string hardware =
        in_arena(asked.chosen, []<class Arena>(Arena) { return Arena::peers().hardware; });
    print_heading(std::cout, asked.chosen, hardware);
    measurements results;
    for (const row& each : asked.rows) {
        measurements measured = each.measure(asked.chosen);
        for (measurement& result : measured) result.row = each.name;
        print_row(std::cout, measured);
        results.insert(results.end(), measured.begin(), measured.end());
    }
    std::ofstream json(asked.json_path);
    write_json(json, asked.chosen, hardware, results);
    if (!json.flush()) throw std::runtime_error("cannot write " + asked.json_path);
    std::cout << "\nEvery peer's time is in " << asked.json_path << '\n';

    // Last, so that the figures are there to look at.
    for (const measurement& each : results) {
        if (each.workspace && each.workspace->bytes > each.workspace->bound)
            throw std::runtime_error("row " + each.row + " fails: the workspace of " + each.work +
                                     " is over its bound");
    }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    bench::run(bench::parse({argv + 1, argv + argc}));
    return 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
