#pragma once

#include <weft/backends/kokkos/cuda/spmv.hpp>
#include <weft/detail/runtime/slab_stage.hpp>

namespace weft::detail::kokkos {

/// A team finds the totals of its task's rows, and then runs `Rest` on that task. It reads back only totals
/// that it wrote itself, so a barrier orders them.
template <class Totals, class Rest>
struct team_row_totals {
    static constexpr const char* name = "weft::row_totals";
    static constexpr int resident_teams = Rest::resident_teams;

    union shared_memory {
        typename Totals::shared_memory totals;
        typename Rest::shared_memory rest;
    };

    Totals totals;
    Rest rest;
    bool runs;  ///< false if the totals repeat earlier ones

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        if (runs) {
            totals(team, shared.totals);
            team.barrier();
        }
        rest(team, shared.rest);
    }
};

template <class Statement>
auto team_product_of(const kernel& work, const merge_path_grid& grid, const team_step& step) {
    using factors = factors_for<product_of<Statement>>;
    return team_product<factors>{grid,
                                 factors_of<product_of<Statement>>(work),
                                 static_cast<const task_start*>(step.task_starts),
                                 {static_cast<typename factors::value_type*>(step.row_pieces), grid.width,
                                  static_cast<unsigned*>(step.row_arrivals)}};
}

template <class Statement>
auto team_spmv_of(const kernel& work, const merge_path_grid& grid, const team_step& step) {
    return team_spmv<factors_for<product_of<Statement>>, output_for<Statement>>{
        team_product_of<Statement>(work, grid, step), static_cast<const int*>(step.pages),
        static_cast<const column_code*>(step.codes), team_output_of<Statement>(work, step)};
}

/// `product` is the skeleton of the last stage.
template <class First, class... Later, class Product>
auto after_totals([[maybe_unused]] const slab_stage* stages, [[maybe_unused]] const merge_path_grid& grid,
                  [[maybe_unused]] const team_step& step, const Product& product) {
    if constexpr (sizeof...(Later) == 0) {
        return product;
    } else {
        auto totals = team_spmv_of<First>(*stages->work, grid, step);
        auto rest = kokkos::after_totals<Later...>(stages + 1, grid, step, product);
        return team_row_totals<decltype(totals), decltype(rest)>{totals, rest, stages->runs};
    }
}

}  // namespace weft::detail::kokkos
