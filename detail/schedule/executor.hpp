#pragma once

#include <weft/detail/kernel/bind.hpp>

#include <optional>

// The scheduler hands its decisions to an executor, which provides
//
//     buffer temporary(std::size_t bytes);
//     void run(bound_kernel<Statement>&);
//     void run_on_sample(bound_kernel<Statement>&);    the same, for a record that is narrowed to one
//     void run_together(bound_kernel<Statements>&...);    reductions that may share a pass
//     slab_limits limits_of_slabs();
//     bool ran_in_slabs<Statements...>(const slab_plan&);
//     void run_by_rows<Statements...>(std::span<const slab_stage>);    row totals, and their product
//     void within_next_kernel(work);    what `work` runs is the first part of the next kernel
//     void separate(reason why);    the next kernel was planned as part of the one before it
//     void built(const matrix_step&);
//     static constexpr bool launches;    and if it does, the type `backend`
//
// One executor launches them and another writes them down, so `explain` cannot drift from what runs.

namespace weft::detail {

/// One that also keeps destinations intact when work fails: see `protecting_executor`.
template <class Executor>
concept protects = requires { Executor::guards_on_device; };

/// A kernel that works on a sparse pattern. Nothing is fused into it.
struct matrix_step {
    std::string_view what;
    shape_of_rank<2> shape;
    int64_t entries;                          ///< at most
    int temporaries = 1;                      ///< the arrays that it leaves for later kernels
    int64_t scratch_bytes = 0;                ///< of those, if the executor did not allocate them
    std::optional<int64_t> factor_entries{};  ///< of both, if it is a phase of a sparse-by-sparse product
};

template <class T, class Executor, std::size_t Rank>
load_node<T, Rank> allocate_in(buffer& storage, Executor& executor, const shape_of_rank<Rank>& shape) {
    storage = executor.temporary(byte_count(element_count(shape), sizeof(T)));
    return make_load<T>(storage, shape);
}

}  // namespace weft::detail
