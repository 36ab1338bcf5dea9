#pragma once

#include <weft/detail/runtime/explain/formula.hpp>
#include <weft/detail/runtime/explain/remarks.hpp>

#include <string>
#include <string_view>

namespace weft::detail {

inline std::string as_text(const trace& plan, std::string_view backend) {
    const int64_t count = std::ssize(plan.kernels());
    std::string result =
        text(count_text(count, "kernel", "kernels"), " and ",
             count_text(plan.temporaries(), "temporary", "temporaries"), " on ", backend, "\n");
    int number = 0;
    for (const traced_kernel& kernel : plan.kernels()) {
        result += text("kernel ", ++number, ": ", heading(kernel), "\n");
        for (const term* stage : kernel.stages()) {
            for (const std::string& line : formula(kernel, *stage).statements())
                result += text("    ", line, "\n");
        }
        for (const std::string& line : remarks(kernel)) result += text("    ", line, "\n");
    }
    return result;
}

}  // namespace weft::detail
