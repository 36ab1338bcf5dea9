#pragma once

#include <weft/backends/kokkos/cuda/merge_path.hpp>
#include <weft/backends/kokkos/cuda/softmax.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>

// The fix-up step of merge path SpMV and SpMM: adds the partial sums of each row that is split between tasks,
// and applies the epilogue.

namespace weft::detail::kokkos {

/// The whole team adds a row's pieces, in a fixed order, so results repeat bit for bit.
template <int N, class Team, class Factors, class Output>
WEFT_KERNEL_FUNCTION void finish_split_row(const Team& team, const team_product<Factors>& product,
                                           int64_t row, pack<typename Factors::value_type, N>* shared_sums,
                                           team_writer<Output>& writer) {
    using T = typename Factors::value_type;
    const lane_place place(team, product.grid, N);
    const int64_t last = product.last_task_of(row);
    const auto read_piece = [&](int64_t task) {
        return load_pack<N>((task == last ? product.pieces.closing(task) : product.pieces.open(task)) +
                            place.column);
    };
    auto sum = Factors::template zero<N>();
    const auto add_pieces = [&](const auto& piece_in) {
        auto high = sum;
        for (int64_t task = product.first_task_of(row) + place.group; place.active && task <= last;
             task += place.groups) {
            sum = Factors::template plus<N>(sum, piece_in(task));
            carry<typename Factors::add, T, N>(high, sum);
        }
        sum = Factors::template plus<N>(high, sum);
    };
    if constexpr (Factors::weighs_by_softmax) {
        const auto total_in = [&](int64_t task) {
            return total_of_piece(product, team.number() + (task - place.task) * product.grid.tiles,
                                  task == last);
        };
        const auto whole = join_softmax<Factors>(team, product.first_task_of(row), last,
                                                 reinterpret_cast<T*>(shared_sums), total_in);
        add_pieces([&](int64_t task) {
            return Factors::template times<N>(total_in(task).sum_under(whole.most) / whole.sum,
                                              read_piece(task));
        });
    } else {
        add_pieces(read_piece);
    }
    sum = combine_across<typename Factors::add, T, N>(
        team, shared_sums + place.lane, place.group, place.groups, static_cast<int>(product.grid.lanes), sum);
    if (!place.active || place.group != 0) return;
    if constexpr (Output::rank == 1) {
        writer.template write<1>(per_axis<1>{}, row, sum);
    } else {
        writer.template write<N>(start_of_row(row), place.column, sum);
    }
}

/// The split rows for which this team wrote the last piece, or -1: the one it closes, and the one it leaves
/// open.
struct completed_rows {
    int64_t rows[2];
};

/// Finishes split rows inside the product's own launch. Every thread of a team calls it, after writing its
/// pieces. An epilogue with a reduction uses `team_split_rows` instead, or its rounding would depend on which
/// team came last.
template <int N, class Team, class Factors, class Output>
WEFT_KERNEL_FUNCTION void finish_completed_rows(
    [[maybe_unused]] const Team& team, [[maybe_unused]] const team_product<Factors>& product,
    [[maybe_unused]] completed_rows& completed,
    [[maybe_unused]] pack<typename Factors::value_type, N>* shared_sums,
    [[maybe_unused]] team_writer<Output>& writer) {
    if constexpr (decltype(Output::totals)::size == 0) {
        if (product.pieces.arrivals == nullptr) return;
        const auto tiles = static_cast<int>(product.grid.tiles);
        const int task = static_cast<int>(team.number()) / tiles;
        const int tile = static_cast<int>(team.number()) % tiles;
        const bool closes = product.closes_row(task);
        const bool opens = product.is_inside_row(product.starts[task + 1]);
        if (!closes && !opens) return;

        team.barrier();
        if (const int side = team.thread(); side < 2) {
            const int64_t row = product.starts[task + side].row;
            bool is_last = false;
            if (side == 0 ? closes : opens) {
                const int64_t last = product.last_task_of(row);
                is_last = team.arrives_last(product.pieces.arrivals + last * tiles + tile,
                                            static_cast<int>(last - product.first_task_of(row) + 1));
            }
            completed.rows[side] = is_last ? row : -1;
        }
        WEFT_NO_UNROLL
        for (const int64_t& row : completed.rows) {
            team.barrier();
            if (row >= 0) finish_split_row<N>(team, product, row, shared_sums, writer);
        }
    }
}

/// Finishes the split rows in a separate launch. Each goes to the task where it ends.
template <int N, class Factors, class Output>
struct team_split_rows {
    static constexpr const char* name = "weft::split_rows";
    static constexpr int resident_teams = 4;

    struct shared_memory {
        pack<typename Factors::value_type, N> sums[team_size];
        typename team_output<Output>::shared_memory writer;
    };

    team_product<Factors> product;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const int64_t task = lane_place(team, product.grid, N).task;
        if (product.closes_row(task))
            finish_split_row<N>(team, product, product.starts[task].row, shared.sums, writer);
        writer.finish(team, shared.writer);
    }
};

}  // namespace weft::detail::kokkos
