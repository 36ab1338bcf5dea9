#pragma once

#include <weft/detail/runtime/explain/dry_run.hpp>

#include <string>

#if WEFT_DEFINITIONS
#include <weft/backends/gpu/row_totals_launch.hpp>
#include <weft/backends/opencl/generate.hpp>
#include <weft/backends/opencl/generate_row_totals.hpp>
#include <weft/backends/opencl/generate_slabs.hpp>
#include <weft/detail/runtime/explain/as_dot.hpp>
#include <weft/detail/runtime/explain/as_text.hpp>
#endif

// The texts that `explain`, `to_dot` and `opencl_source` give.

namespace weft::detail {

std::string explanation_of(const dry_run& work);
std::string drawing_of(const dry_run& work);
std::string programs_of(const dry_run& work);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE std::string explanation_of(const dry_run& work) {
    return as_text(trace(work), work.backend);
}

WEFT_OUT_OF_LINE std::string drawing_of(const dry_run& work) { return dot_writer().draw(trace(work)); }

inline std::string program_of_slabs(const dry_kernel& shown) {
    shown.slabs->narrow_records();
    std::vector<term> stages;
    opencl::slab_variant variant;
    for (std::size_t i = 0; i != shown.stages.size(); ++i) {
        stages.push_back(describe(*shown.stages[i].work, shown.types[i]));
        variant.packs.push_back(shown.stages[i].runs ? make_slab_grid(shown.stages[i], true).stage.pack : 0);
    }
    return opencl::slab_generator(stages, variant).program();
}

inline std::string program_of_rows(const dry_kernel& shown) {
    std::vector<term> stages;
    for (std::size_t i = 0; i != shown.stages.size(); ++i) {
        if (shown.stages[i].runs) stages.push_back(describe(*shown.stages[i].work, shown.types[i]));
    }
    return opencl::generate_with_row_totals(stages, prepare_for_teams(*shown.stages.back().work));
}

inline slab_limits limits_of_any_gpu() {
    slab_limits limits = team_slab_limits(false);
    limits.shares_rows = [](std::span<const slab_stage> stages) {
        return teams_share_rows(stages, false, 0);
    };
    return limits;
}

WEFT_OUT_OF_LINE std::string programs_of(const dry_run& work) {
    std::string programs;
    int number = 0;
    const auto start_program = [&] {
        programs += text(programs.empty() ? "" : "\n", "// kernel ", ++number, ": ");
    };
    const auto on_kernel = [&](const dry_kernel& shown) {
        start_program();
        number -= shown.continues ? 1 : 0;
        if (shown.slabs != nullptr) {
            programs += text("reductions along lines, and their users\n", program_of_slabs(shown));
            return;
        }
        if (shown.stages.size() > 1) {
            programs += text("totals along sparse rows, and their product\n", program_of_rows(shown));
            return;
        }
        kernel& record = *shown.stages[0].work;
        const describer of_type = shown.types[0];
        const term planned = describe(record, of_type);
        const term* opaque = find_term(planned, node_kind::opaque);
        const bool is_generated = opaque == nullptr || opaque->opaque->is_generated;
        programs +=
            text(heading(planned), is_generated ? "" : ", with programs that no expression changes", "\n");
        if (!is_generated) return;
        const team_variant variant = prepare_for_teams(record);
        programs += opencl::generate(describe(record, of_type), variant);
    };
    const auto on_step = [&](const matrix_step& step, std::optional<reason> /*separated*/) {
        start_program();
        programs += text(step.what, ", with programs that no expression changes\n");
    };
    dry_executor executor(on_kernel, on_step, limits_of_any_gpu);
    work.run(executor);
    return programs;
}

#endif

}  // namespace weft::detail
