#pragma once

#include <weft/csr.hpp>

#include <vector>

namespace weft {

/// The pattern of a sparse expression, and the work that finding it took. It holds no values, and copies
/// share it.
template <backend_tag B = default_backend, sparse_index Index = std::int32_t>
class sparse_plan {
public:
    template <class Graph>
    sparse_plan(detail::access /*key*/, const Graph& graph) {
        detail::require_closed<Graph>();
        pattern_ = detail::with_executor<B, Graph>([&]<class Executor>(Executor& executor) {
            detail::workspace space(executor);
            const auto found = detail::resolve_dense_values(space, detail::borrow_storage(graph));
            const detail::pattern_log<Index> log{
                &steps_, {}, detail::pattern_takes_values<decltype(found.value)>};
            const auto result = detail::resolver<Executor, Index>(space, log)
                                    .template resolve<detail::use::entries, false>(found.value);
            return detail::owned<B>(*detail::with_offsets<B>(*result.pattern));
        });
    }

    sparse_plan(const sparse_plan&) = default;
    sparse_plan& operator=(const sparse_plan&) = default;
    ~sparse_plan() = default;

    [[nodiscard]] std::int64_t rows() const { return pattern_->rows; }
    [[nodiscard]] std::int64_t cols() const { return pattern_->cols; }
    [[nodiscard]] std::int64_t nnz() const { return pattern_->entries; }
    [[nodiscard]] view<const Index, 1, B> offsets() const { return {detail::access{}, pattern_->offsets}; }
    [[nodiscard]] view<const Index, 1, B> indices() const { return {detail::access{}, pattern_->columns}; }

    /// `result = source`, without finding the pattern again, and in place if `result` already has it.
    /// `source` is the planned expression, over matrices with the planned patterns and any values.
    template <class T, sparse_operand S>
    void numeric(csr<T, B, Index>& result, const S& source) const {
        using graph = detail::graph_of<S>;
        static_assert(
            std::same_as<detail::index_for<graph, Index>, Index>,
            "The operands have wider indices than the plan: make it with symbolic<std::int64_t>(e).");
        detail::require_backend<B, S>();
        detail::require_silent_conversion<detail::value_of<S>, T>();

        const auto& held = detail::access::graph(result);
        const auto accept = [&](const detail::csr_pattern<Index>& found) {
            detail::require_planned<B>("the result's", found, *pattern_);
            return pattern_;
        };
        const auto made = detail::assign_matrix<B, false, Index>(
            detail::stored_matrix<T, Index>{held.op.pattern, detail::child<0>(held)},
            detail::access::graph(source), accept, {nullptr, steps_});
        if (made.pattern == held.op.pattern) return;
        detail::require_replaceable(*detail::child<0>(held).op.storage);
        csr<T, B, Index>(detail::access{}, made).swap(result);
    }

private:
    std::vector<detail::logged_step<Index>> steps_;
    detail::shared_pattern<Index> pattern_;
};

/// The first of two phases: the pattern of any sparse expression. `Index` is the least width of its indices.
template <sparse_index Index = std::int32_t, sparse_operand S>
sparse_plan<typename S::backend_type, detail::index_for<detail::graph_of<S>, Index>> symbolic(
    const S& source) {
    return {detail::access{}, detail::access::graph(source)};
}

}  // namespace weft
