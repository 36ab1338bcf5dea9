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
#include "bandwidth.hpp"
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
                              row{"10c", narrow_product},
                              row{"12a", real_matrices},
                              row{"12b", layer_on_new_matrices},
                              row{"12c", layer_at_odd_widths},
                              row{"12d", uneven_rows},
                              row{"12e", sparse_product_with_heavy_row},
                              row{"13", reading},
                              row{"16", layer_in_bfloat16},
                              row{"18", frozen_products},
                              row{"18b", freezing}};

std::string default_matrices() {
    const char* named = std::getenv("WEFT_MATRICES");
    return named != nullptr ? named : WEFT_BENCH_MATRICES;
}

struct request {
    settings chosen{.backend = std::string(weft::default_backend::name), .matrices = default_matrices()};
    std::vector<row> rows;
    std::string json_path = "bench.json";
};

[[noreturn]] void refuse(const std::string& argument) {
    std::string names;
    for (const row& each : all_rows) names.append(" ").append(each.name);
    throw std::invalid_argument("cannot use '" + argument +
                                "'\nusage: weft_bench [ROW...] [--backend cpu|cuda|opencl] "
                                "[--scale 0.001 to 2] [--matrices FOLDER] [--json FILE] [--once]\nrows:" +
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
        if (argument == "--once") {
            time_each_call_once();
            continue;
        }
        if (++next == arguments.end()) refuse(argument);
        if (argument == "--backend") {
            parsed.chosen.backend = *next;
        } else if (argument == "--json") {
            parsed.json_path = *next;
        } else if (argument == "--matrices") {
            parsed.chosen.matrices = *next;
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

void require_bounded_workspace(const measurements& results) {
    for (const measurement& each : results) {
        if (each.workspace && each.workspace->bytes > each.workspace->bound)
            throw std::runtime_error("the workspace of " + each.work + " is over its bound");
    }
}

void save(const request& asked, const machine& used, const measurements& results) {
    std::ofstream json(asked.json_path);
    write_json(json, asked.chosen, used, results);
    if (!json.flush()) throw std::runtime_error("cannot write " + asked.json_path);
}

/// A row that fails does not stop the others, and the file is written after each, so no figure is lost.
void run(const request& asked) {
    const machine used{in_arena(asked.chosen, []<class Arena>(Arena) { return Arena::peers().hardware; }),
                       copy_bandwidth(asked.chosen)};
    print_heading(std::cout, asked.chosen, used);
    measurements results;
    std::string failures;
    for (const row& each : asked.rows) {
        try {
            measurements measured = each.measure(asked.chosen);
            for (measurement& result : measured) result.row = each.name;
            print_row(std::cout, used, measured);
            results.insert(results.end(), measured.begin(), measured.end());
            require_bounded_workspace(measured);
        } catch (const row_skipped& reason) {
            print_remark(std::cout, each.name, std::string("skipped: ") + reason.what());
        } catch (const std::exception& failure) {
            print_remark(std::cout, each.name, "failed");
            failures.append("\nrow ").append(each.name).append(" fails: ").append(failure.what());
        }
        save(asked, used, results);
    }
    std::cout << "\nEvery peer's time is in " << asked.json_path << '\n';
    if (!failures.empty()) throw std::runtime_error(failures);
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
