#pragma once

#include <weft/detail/plan/plan.hpp>
#include <weft/detail/schedule/kernel.hpp>
#include <weft/detail/schedule/overlap.hpp>

#include <array>

// The decisions that need sizes and storage. Kernels go to an executor, which provides
//
//     buffer temporary(std::size_t bytes);
//     void run(const Kernel&, reason why);
//
// One executor launches them and another writes them down, so `explain` cannot drift from what runs.

namespace weft::detail {

inline constexpr int64_t least_reads_to_store_gather = int64_t{1} << 16;
inline constexpr int64_t least_reuse_to_store_gather = 4;

/// The rule for adaptive operands: storing costs a launch and a pass, so it needs size and reuse.
inline bool storing_gather_pays(int64_t entries, int64_t columns) {
    return entries >= least_reads_to_store_gather && entries / least_reuse_to_store_gather >= columns;
}

/// Whether a product meets an operand of its own rank, which may have more rows than it has.
template <class Node>
inline constexpr bool may_stretch_product = false;

template <class Op, class T, std::size_t Rank, class... Operands>
    requires(Op::kind != node_kind::product && (has_product<Operands> || ...))
inline constexpr bool may_stretch_product<node<Op, T, Rank, Operands...>> =
    ((has_product<Operands> ? may_stretch_product<Operands> : Operands::rank == Rank) || ...);

template <class Executor>
class scheduler {
public:
    explicit scheduler(Executor& executor) : executor_(executor) {}

    template <class Graph, class Target>
    void run(const Graph& graph, const Target& destination) {
        std::array<buffer, static_cast<std::size_t>(counts_of<Graph>::temporaries)> temporaries;
        const auto plan = detail::make_plan(graph, temporaries.data());
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            (run_into_temporary(hana::at_c<I>(plan)), ...);
            run_last(hana::at_c<sizeof...(I)>(plan).body, destination);
        }(std::make_index_sequence<std::tuple_size_v<decltype(temporaries)>>{});
    }

private:
    template <class T, std::size_t Rank>
    load_node<T, Rank> allocate(buffer& storage, const shape_of_rank<Rank>& shape) {
        storage = executor_.temporary(byte_count(element_count(shape), sizeof(T)));
        return make_load<T>(storage, shape);
    }

    template <class Body>
    auto store_in(buffer& storage, const Body& body, reason why) {
        const auto temporary = allocate<typename Body::value_type>(storage, body.shape);
        run_stage(body, temporary, why);
        return temporary;
    }

    template <class Body>
    void run_into_temporary(const stage<Body>& early) {
        store_in(*early.temporary, early.body, early.why);
    }

    /// Only the last stage writes storage that the graph may read, or a shape larger than its own.
    template <class Body, class Target>
    void run_last(const Body& body, const Target& destination) {
        constexpr bool reduces = node_of<Body, node_kind::reduce>;
        if constexpr ((reduces || has_product<Body>) && Body::rank != Target::rank) {
            run_and_copy(body, destination, reason::broadcast_result);
        } else if constexpr (Target::rank == 0) {
            // One value is written, after everything has been read.
            run_stage(body, destination, reason::result);
        } else if (has_product<Body> && extent_of(body.shape, Body::rank - 1) != destination.shape[0]) {
            run_and_copy(body, destination, reason::broadcast_result);
        } else if (detail::overlaps(body, destination)) {
            run_and_copy(body, destination, reason::overlap);
        } else {
            run_stage(body, destination, reason::result);
        }
    }

    template <class Body, class Target>
    void run_and_copy(const Body& body, const Target& destination, reason why) {
        // The temporary has the destination's type, so that both routes share one compiled kernel.
        buffer storage;
        const auto temporary = allocate<typename Target::value_type>(storage, body.shape);
        run_stage(body, temporary, why);
        run_stage(temporary, destination, reason::result);
    }

    template <class Body, class Target>
    void run_stage(const Body& body, const Target& target, reason why) {
        const auto work = detail::make_kernel(body, target);
        if constexpr (has_product<Body>) {
            if (ran_with_stored_product(body, work, why) || ran_with_stored_operand(body, target, why))
                return;
        }
        executor_.run(work, why);
    }

    /// A matrix of one row may be broadcast over the rows of another operand.
    template <class Body, class Kernel>
    bool ran_with_stored_product(const Body& body, const Kernel& work, reason why) {
        if constexpr (may_stretch_product<Body>) {
            const auto fused = product_in(body);
            if (fused.shape[0] != work.domain[0]) {
                buffer storage;
                run_stage(replace_product(body, store_in(storage, fused, reason::broadcast_result)),
                          work.target, why);
                return true;
            }
        }
        return false;
    }

    template <class Body, class Target>
    bool ran_with_stored_operand(const Body& body, const Target& target, reason why) {
        const auto fused = product_in(body);
        using op = typename decltype(fused)::op_type;
        if constexpr (op::adaptive) {
            const auto& matrix = matrix_of(fused);
            if (storing_gather_pays(entries_of(matrix), matrix.shape[1])) {
                buffer storage;
                const auto plain = make_node<typename decltype(fused)::value_type>(
                    product<typename op::semiring>{}, fused.shape, matrix,
                    store_in(storage, operand_of(fused), reason::reused_gather));
                run_stage(replace_product(body, plain), target, why);
                return true;
            }
        }
        return false;
    }

    template <class Body, class Replacement>
    static auto replace_product(const Body& body, const Replacement& replacement) {
        return detail::rewrite(
            body, [&]<node_of<node_kind::product> Product>(const Product&) { return replacement; });
    }

    Executor& executor_;
};

}  // namespace weft::detail
