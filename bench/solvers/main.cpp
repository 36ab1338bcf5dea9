// Prints a line of JSON for each job of the rows that are named. compare.py adds the peers that need Python.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string_view>

#include "../measure.hpp"
#include "rows.hpp"

namespace bench::solvers {
namespace {

struct row {
    std::string_view name;
    jobs (*measure)(const request&);
};

constexpr std::array all_rows{row{"19", cg_iteration}, row{"19b", with_incomplete_lu},
                              row{"19c", with_multigrid}, row{"19d", breadth_first_search}};

void print(std::string_view row_name, const job& done) {
    std::cout << R"({"row": ")" << row_name << R"(", "method": ")" << done.method << R"(", "work": ")"
              << done.work << R"(", "runs": [)";
    for (const run& each : done.runs) {
        std::cout << (&each == done.runs.data() ? "" : ", ") << R"({"name": ")" << each.name
                  << R"(", "seconds": )" << each.seconds << R"(, "iterations": )" << each.iterations
                  << R"(, "residual": )" << each.residual << '}';
    }
    std::cout << "]}\n" << std::flush;
}

/// A row that fails does not stop the others.
bool run_rows(const std::vector<std::string>& arguments) {
    request asked;
    std::vector<row> chosen;
    for (auto next = arguments.begin(); next != arguments.end(); ++next) {
        const auto* named = std::find_if(all_rows.begin(), all_rows.end(),
                                         [&](const row& each) { return each.name == *next; });
        const bool has_value = next + 1 != arguments.end();
        if (named != all_rows.end()) {
            chosen.push_back(*named);
        } else if (*next == "--once") {
            time_each_call_once();
        } else if (*next == "--save" && has_value) {
            asked.folder = *++next;
        } else if (*next == "--scale" && has_value) {
            asked.scale = std::strtod((++next)->c_str(), nullptr);
        } else {
            throw std::invalid_argument(
                "cannot use '" + *next +
                "'\nusage: weft_solvers [19] [19b] [19c] [19d] [--scale FRACTION] [--save FOLDER] [--once]");
        }
    }
    const bool is_in_range = asked.scale >= 0.01 && asked.scale <= 8;
    if (!is_in_range) throw std::invalid_argument("the scale is from 0.01 to 8");
    if (chosen.empty()) chosen.assign(all_rows.begin(), all_rows.end());

    bool all_passed = true;
    for (const row& each : chosen) {
        try {
            for (const job& done : each.measure(asked)) print(each.name, done);
        } catch (const std::exception& failure) {
            std::cerr << "row " << each.name << " fails: " << failure.what() << '\n';
            all_passed = false;
        }
    }
    return all_passed;
}

}  // namespace
}  // namespace bench::solvers

int main(int argc, char** argv) try {
    return bench::solvers::run_rows({argv + 1, argv + argc}) ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
