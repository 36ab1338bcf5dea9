#pragma once

#include <weft/detail/frontend/explanations.hpp>
#include <weft/detail/frontend/sparse_expression.hpp>
#include <weft/detail/mpi/statements.hpp>
#include <weft/ops/scans.hpp>

// Where the public types enter the distributed layer.

namespace weft::detail {
namespace mpi {

template <class Graph>
using with_lets_known = decltype(mpi::with_known_lets(detail::borrow_storage(std::declval<const Graph&>())));

/// The first refusal among some graphs, if there is one.
template <class... Graphs>
inline constexpr int refusal_of = shared_axis(smaller(axis_of<with_lets_known<Graphs>>, replicated)...);

/// The same graph on one process, for its type alone.
template <class Node>
auto on_one_process(const Node& root) {
    using T = typename Node::value_type;
    if constexpr (divided_array<Node>) {
        return load_node<T, Node::rank>{};
    } else if constexpr (divided_sparse<Node>) {
        using index = typename Node::op_type::index_type;
        return node<std::conditional_t<Node::op_type::is_frozen, frozen_load<index>, matrix_load<index>>, T,
                    2, load_node<T, 1>>{};
    } else {
        return hana::unpack(root.children, [&](const auto&... children) {
            return detail::with_children(root, mpi::on_one_process(children)...);
        });
    }
}

}  // namespace mpi

template <class B>
struct distribution<backend::distributed<B>> {
    template <class Graph>
    static constexpr bool is_replicated =
        mpi::has_divided<Graph> && mpi::axis_of<mpi::with_lets_known<Graph>> == mpi::replicated;

    /// Uninitialized. Unless it is empty, each process has some storage, so that arrays differ by that.
    template <class T, std::size_t Rank>
    static divided_node<T, Rank> allocate(const shape_of_rank<Rank>& shape, const division& rows) {
        if (element_count(shape) == 0) return {{{no_storage(), {}}, rows}, shape, {}};
        const mpi::evaluation_on<B> run;
        shared_buffer storage;
        run.processes.on_all([&] {
            const int64_t count =
                element_count(mpi::with_extent<Rank - 1>(shape, mpi::own_block(rows).size()));
            storage = shared_storage<B, T>(larger<int64_t>(count, 1));
        });
        return mpi::make_divided<T, Rank - 1>(std::move(storage), shape, rows);
    }

    template <class T, std::size_t Rank>
    static divided_node<T, Rank> allocate(const shape_of_rank<Rank>& shape) {
        return allocate<T>(shape, mpi::even_division(shape[0]));
    }

    /// This process's rows.
    template <class T, std::size_t Rank>
    static leaf_node<T, Rank> local(const divided_node<T, Rank>& whole) {
        if (whole.shape[0] == 0) return make_leaf<T>(no_storage(), whole.shape);
        const auto own = mpi::own_rows(whole);
        return {{whole.op.storage, own.op.address}, own.shape, {}};
    }

    template <statement... Statements>
    static void execute(const Statements&... statements) {
        if constexpr (!(mpi::has_divided<Statements> || ...)) {
            mpi::device_of<B>();
            detail::execute<B>(statements...);
        } else if constexpr (is_refused<Statements...>()) {
            return;
        } else {
            mpi::evaluation_on<B> run;
            mpi::run_statements(run, mpi::with_known_lets(statements)...);
        }
    }

    /// Gives a new array's leaf, which is divided as the value's operands are.
    template <class Leaf, class Graph>
    static Leaf evaluate(const Graph& graph) {
        using T = typename Leaf::value_type;
        using target = std::conditional_t<divided_array<Leaf>, Leaf, load_node<T, Leaf::rank>>;
        if constexpr (is_refused<decltype(detail::assignment(graph, target{}))>()) {
            return {};
        } else {
            const auto value = mpi::with_known_lets(detail::borrow_storage(graph));
            mpi::evaluation_on<B> run;
            Leaf result;
            if constexpr (divided_array<Leaf>) {
                result = allocate<T>(
                    graph.shape, mpi::for_new_array(mpi::choose_domain(mpi::uses_in(value), graph.shape[0])));
            } else {
                run.risk([&] { result = allocate_leaf<B, T>(graph.shape); });
                result.shape = graph.shape;
            }
            mpi::run_statement(run, detail::assignment(value, detail::borrow_storage(result)), true);
            return result;
        }
    }

    /// All the elements, on every process.
    template <class Graph, class T = typename Graph::value_type>
    static host_vector<T> download(const Graph& graph) {
        host_vector<T> elements;
        if constexpr (!mpi::has_divided<Graph>) {
            elements = detail::download<B>(graph);
        } else if constexpr (!is_refused<Graph>()) {
            mpi::evaluation_on<B> run;
            const auto value =
                mpi::early_work(run).value(mpi::with_known_lets(detail::borrow_storage(graph)));
            const auto whole = [&] {
                if constexpr (mpi::axis_of<std::remove_const_t<decltype(value)>> == mpi::replicated) {
                    run.settle();
                    return value;
                } else {
                    return mpi::replicate(run, mpi::as_array(run, value));
                }
            }();
            const auto read = [&] { elements = detail::download<B>(whole); };
            // A total has just been agreed on, and one element needs no room to speak of.
            if (Graph::rank == 0 && !has_check<Graph> && !run.processes.has_failed()) {
                read();
            } else {
                run.processes.on_all(read);
            }
        }
        return elements;
    }

    /// In row-major order. Each stays on the process that holds its element.
    template <class Mask>
    static divided_node<int64_t, 1> true_positions(const Mask& mask) {
        const array<bool, rank_of<Mask>, backend::distributed<B>> marks = weft::cast<bool>(mask);
        const auto& whole = access::graph(marks);
        vector<int64_t, B> own;
        shared_buffer storage;
        mpi::communicator::shared().on_all([&] {
            const shape_of_rank<1> line{element_count(local(whole).shape)};
            own = access::make<vector<int64_t, B>>(
                positions_in<B>(access::make<vector<bool, B>>(make_leaf<bool>(whole.op.storage, line))));
            own = own - whole.op.address.offset;
            storage = own.size() > 0 ? access::graph(own).op.storage : shared_storage<B, int64_t>(1);
        });
        const division rows = mpi::division_of_blocks(own.size());
        return mpi::make_divided<int64_t, 0>(storage, shape_of_rank<1>{rows.extent}, rows);
    }

    static void synchronize() { mpi::communicator::shared().on_all(mpi::device_of<B>().wait); }

    // For code that compiles without MPI.
    static mpi::communicator& processes() { return mpi::communicator::shared(); }
    static division for_new_array(const division& rows) { return mpi::for_new_array(rows); }
    static bool have_same_blocks(const division& a, const division& b) { return mpi::have_same_blocks(a, b); }

    static bool on_any(bool own) { return mpi::communicator::shared().greatest(own ? 1 : 0) != 0; }

    /// As on one process. Messages, and the arrays that they need, are not counted.
    template <class... Xs>
    static consteval work_counts planned_work() {
        if constexpr ((sparse_operand<Xs> && ...)) {
            return detail::planned_work<sparse_expression<
                seal<decltype(mpi::on_one_process(std::declval<const graph_of<Xs>&>()))>, B>...>();
        } else {
            return decltype(detail::run_statements(
                std::declval<no_executor&>(),
                mpi::on_one_process(std::declval<const statement_of<Xs>&>())...))::total();
        }
    }

    template <class... Xs>
    static std::string describe(std::string (*of_kernels)(const dry_run&), const Xs&... work) {
        mpi::description found{of_kernels, of_kernels == explanation_of};
        if constexpr ((sparse_operand<Xs> && ...)) {
            static_cast<void>(mpi::can_store_matrices<mpi::evaluation_on<B, (!sparse_operand<Xs> && ...)>>());
        } else if constexpr (!is_refused<graph_of<Xs>...>()) {
            mpi::evaluation_on<B, false> run(&found);
            run.note(text("process ", run.processes.rank(), " of ", run.processes.size()));
            mpi::run_statements(run, imagined_statement(run, work)...);
        }
        return found.text;
    }

private:
    /// With one sentence, if it is.
    template <class... Graphs>
    static constexpr bool is_refused() {
        mpi::require_distributable<mpi::refusal_of<Graphs...>>();
        return mpi::is_refusal(mpi::refusal_of<Graphs...>);
    }

    template <class Run, class X>
    static auto imagined_statement(Run& run, const X& work) {
        const auto graph = detail::borrow_storage(access::graph(work));
        const auto array_for = [&]<class Value>(const Value& value, const std::string& name) {
            const buffer& storage = run.keep(buffer{});
            run.dry()->names.push_back({&storage, name});
            const auto known = mpi::with_known_lets(value);
            if constexpr (constexpr int axis = mpi::axis_of<mpi::with_lets_known<Value>>; axis < 0) {
                return make_load<typename Value::value_type>(storage, value.shape);
            } else {
                return mpi::make_divided<typename Value::value_type, axis>(
                    {&storage, nullptr}, value.shape,
                    mpi::choose_domain(mpi::uses_in(known), mpi::positions_of(known)));
            }
        };
        if constexpr (deferred_statement<X>) {
            return mpi::with_known_lets(graph);
        } else {
            static_assert(dense_operand<X>,
                          "explain() shows distributed work that is dense or deferred: write "
                          "explain(defer(outputs(a, b)) = e).");
            return mpi::with_known_lets(detail::assignment(graph, array_for(graph, "result")));
        }
    }
};

}  // namespace weft::detail
