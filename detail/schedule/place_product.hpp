#pragma once

#include <weft/detail/schedule/executor.hpp>

// Whether a kernel's sparse product, and its operand, stay fused at these sizes.

namespace weft::detail {

inline constexpr int64_t least_reads_to_store_gather = int64_t{1} << 16;
inline constexpr int64_t least_reuse_to_store_gather = 4;

/// The rule for adaptive operands: storing costs a launch and a pass, so it needs size and reuse.
inline bool storing_gather_pays(int64_t entries, int64_t columns) {
    return entries >= least_reads_to_store_gather && entries / least_reuse_to_store_gather >= columns;
}

template <node_of<node_kind::product> Product>
bool stores_gather(const Product& fused) {
    const auto& matrix = matrix_of(fused);
    return Product::op_type::adaptive && storing_gather_pays(matrix.op.facts->entries, matrix.shape[1]);
}

/// Whether a product meets an operand of its own rank, which may have more rows than it has.
template <class Node>
inline constexpr bool may_stretch_product = false;

template <class Op, class T, std::size_t Rank, class... Operands>
    requires(Op::kind != node_kind::product && (has_product<Operands> || ...))
inline constexpr bool may_stretch_product<node<Op, T, Rank, Operands...>> =
    Op::kind == node_kind::together ||
    ((has_product<Operands>
          ? may_stretch_product<Operands>
          : Op::kind != node_kind::write && Op::kind != node_kind::sequence && Operands::rank == Rank) ||
     ...);

template <class Executor, statement Statement>
void run_bound(Executor& executor, bound_kernel<Statement>& record);

template <class Executor, statement Statement>
void run_kernel(Executor& executor, const Statement& work) {
    bound_kernel<Statement> record(work);
    detail::run_bound(executor, record);
}

template <class Executor, class Value>
auto store_now(buffer& storage, Executor& executor, const Value& value, reason why) {
    const auto temporary = allocate_in<typename Value::value_type>(storage, executor, value.shape);
    detail::run_kernel(executor, detail::make_write(write<>{why}, value, temporary));
    return temporary;
}

template <class Statement, class Replacement>
auto replace_product(const Statement& work, const Replacement& replacement) {
    return rewrite<node_kind::product>(
        work, [&]<node_of<node_kind::product> Product>(const Product&) { return replacement; });
}

template <class Executor, statement Statement>
void run_bound(Executor& executor, bound_kernel<Statement>& record) {
    [[maybe_unused]] const Statement& work = record.statement;
    if constexpr (has_product<Statement>) {
        const auto& fused = product_in(work);
        using op = typename product_of<Statement>::op_type;
        if constexpr (may_stretch_product<Statement>) {
            if (fused.shape[0] != work.shape[0]) {
                buffer storage;
                const auto row = store_now(storage, executor, fused, reason::broadcast_result);
                return detail::run_kernel(executor, replace_product(work, row));
            }
        }
        if constexpr (op::adaptive) {
            if (stores_gather(fused)) {
                buffer storage;
                const auto plain = make_node<typename product_of<Statement>::value_type>(
                    product<typename op::semiring>{}, fused.shape, matrix_of(fused),
                    store_now(storage, executor, operand_of(fused), reason::reused_gather));
                return detail::run_kernel(executor, replace_product(work, plain));
            }
        }
    }
    executor.run(record);
}

}  // namespace weft::detail
