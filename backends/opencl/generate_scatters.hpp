#pragma once

#include <weft/backends/gpu/scatter_grid.hpp>
#include <weft/backends/opencl/program_head.hpp>
#include <weft/backends/opencl/reader_source.hpp>

// A scatter through the inverse of its indices: see backends/kokkos/cuda/scatters.hpp.

namespace weft::detail::opencl {

inline constexpr std::string_view inverse_kernels = R"(
typedef struct { uint items, windows; divisor pieces, bases[MOST_RANK]; uint rounds; long first, window; } scatter_grid;
#define INVERSE ((global uint*)totals)
#define FOR_ITEMS _Pragma("unroll") for (uint i = 0; i < ITEMS; ++i)
#define FOR_ROUNDS for (uint turn = get_group_id(0) * grid.rounds; turn < (get_group_id(0) + 1) * grid.rounds; ++turn)
#define OWN_ITEM ((turn * ITEMS + i) * TEAM_SIZE + (uint)get_local_id(0))

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void invert(PARAMETERS, STEP_PARAMETERS, scatter_grid grid) {
    START_WRITING;
    FOR_ROUNDS FOR_ITEMS if (OWN_ITEM < grid.items) INVERSE[place_of(ARGUMENTS, 0, OWN_ITEM, &fault)] = OWN_ITEM + 1;
    FINISH_WRITING;
}

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void write_places(PARAMETERS, STEP_PARAMETERS, scatter_grid grid) {
    START_WRITING;
    uint lines[ITEMS], places[ITEMS], columns[ITEMS];
    stored_type values[ITEMS];
    FOR_ROUNDS {
        FOR_ITEMS {
            lines[i] = min(OWN_ITEM, grid.items - 1);
            places[i] = take_digit(grid.bases[0], &lines[i]);
            columns[i] = INVERSE[places[i]];
            values[i] = value_at(ARGUMENTS, lines[i], max(columns[i], 1U) - 1, &fault);
        }
        FOR_ITEMS if (columns[i] > 0 && OWN_ITEM < grid.items) *address_of(ARGUMENTS, lines[i], places[i], &fault) = values[i];
    }
    FINISH_WRITING;
}
)";

inline std::string inverse_source(const term& store, const names& identifiers, function_table& functions) {
    const term& target = store.target();
    const term& index = target.children[0];
    const auto function = [&](std::string_view head, const auto& result_in) {
        reader_source body(identifiers, functions, {.is_narrow = true});
        const std::string result = result_in(body);
        return text("\nINLINE ", head, "(PARAMETERS, uint line, uint j, index_fault* fault) {\n",
                    position_of_line(store.shape.size(), false, "uint"), body.statements(), "    return ",
                    result, ";\n}\n");
    };
    const auto value = [&](reader_source& body) {
        return functions.converted(body.read(store.source(), 1), store.source().type, target.type);
    };
    const auto address = [&](reader_source& body) {
        body.substitute(index, "((long)j)");
        return body.address(target, "");
    };
    return text(define("MOST_RANK", most_slab_rank), define("ITEMS", elements_side_by_side), "typedef ",
                functions.type(target.type), " stored_type;\n",
                function("long place_of", [&](reader_source& body) { return body.read(index, 1); }),
                function("stored_type value_at", value), function("global stored_type* address_of", address),
                inverse_kernels);
}

}  // namespace weft::detail::opencl
