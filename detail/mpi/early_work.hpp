#pragma once

#include <weft/detail/mpi/fetch.hpp>
#include <weft/detail/mpi/products.hpp>
#include <weft/detail/mpi/scans.hpp>
#include <weft/ops/gather.hpp>

#include <functional>

// What must be complete before a statement's pieces can run: the totals within it, single rows that every
// process reads, and the values that other processes gather from. Each is done, and becomes an array.

namespace weft::detail::mpi {

/// Whether this process has the elements of a target that is not divided.
template <class Target>
bool holds([[maybe_unused]] const Target& target) {
    if constexpr (held_by_one<Target>) {
        return !own_block(target.op.rows).is_empty();
    } else {
        return true;
    }
}

template <class Target>
auto as_local(const Target& target) {
    if constexpr (held_by_one<Target>) {
        return load_node<typename Target::value_type, Target::rank>{
            {target.op.storage.get(), target.op.address}, target.shape, {}};
    } else {
        return target;
    }
}

/// Runs a statement that has nothing divided left in it.
template <class Run, statement Statement>
void run_everywhere(Run& run, const Statement& work, bool is_held = true) {
    run.settle();
    if (is_held) run.run_here([&] { return hana::make_basic_tuple(work); });
    if constexpr (has_check<Statement>) run.risk(run.own.wait);
}

template <class Node>
inline constexpr shift_rule rule_of_index = shift_rule::none;

template <class Rule, std::size_t Rank, std::size_t Axis>
inline constexpr shift_rule rule_of_index<node<
    bound<Rule>, int64_t, Rank, node<reindex<follows<Axis>>, int64_t, Rank, node<position<1>, int64_t, 1>>>> =
    std::same_as<Rule, wrap_index>    ? shift_rule::wraps
    : std::same_as<Rule, clamp_index> ? shift_rule::clamps
                                      : shift_rule::none;

template <class Run>
class early_work {
public:
    explicit early_work(Run& run) : run_(run) {}

    /// What is left to do once the totals are in.
    std::vector<std::function<void()>> last_steps;

    /// `Axis` is that of the whole statement.
    template <int Axis, bool Alone = true, statement Statement>
    auto work(const Statement& whole) {
        if constexpr (writes_total<Statement> && Axis >= 0) {
            return total_for_target<Axis>(children(source_of(whole)), target_of(whole));
        } else if constexpr (node_of<Statement, node_kind::write>) {
            const auto source = value(source_of(whole));
            return detail::assignment<typename Statement::op_type::operation, Alone>(
                source, target(target_of(whole)));
        } else if constexpr (node_of<Statement, node_kind::let>) {
            const auto definition = value(child<0>(whole));
            return detail::with_children(whole, definition, work<Axis, Alone>(child<1>(whole)));
        } else {
            return hana::unpack(whole.children, [&](const auto&... writes) {
                return mpi::in_order(whole, in_turn{this->template work<Axis, false>(writes)...});
            });
        }
    }

    template <class Node>
    auto value(const Node& root) {
        if constexpr (!has_divided<Node> || divided_sparse<Node>) {
            return root;
        } else if constexpr (held_by_one<Node>) {
            return from_holder(root);
        } else if constexpr (Node::arity == 0) {
            return root;
        } else {
            return done(children(root));
        }
    }

    /// Only a target's indices are read.
    template <class Target>
    auto target(const Target& whole) {
        if constexpr (Target::arity == 0) {
            return whole;
        } else {
            return hana::unpack(whole.children, [&](const auto& array, const auto&... indices) {
                return mpi::in_order(whole, in_turn{this->target(array), this->value(indices)...});
            });
        }
    }

private:
    template <class Op, class T, std::size_t Rank, class... Children>
    auto children(const node<Op, T, Rank, Children...>& parent) {
        return hana::unpack(parent.children, [&](const Children&... each) {
            return mpi::in_order(parent, in_turn{this->value(each)...});
        });
    }

    /// A node whose children have no early work left.
    template <class Node>
    auto done(const Node& root) {
        if constexpr (is_total<Node>) {
            const auto result = run_.template replicated_temporary<typename Node::value_type>(root.shape);
            const auto partial =
                partial_of<is_gemm<typename Node::op_type> ? 0 : axis_under<0, Node>>(root, result);
            const array_uses used = mpi::uses_in(partial);
            const division domain = choose_domain(used, mpi::positions_of(partial));
            require_matrices_in_place(used, domain);
            mpi::run_in_pieces(run_, domain, false, partial);
            return result;
        } else if constexpr (scans_across<Node>) {
            return mpi::scanned_across(run_, root);
        } else if constexpr (node_of<Node, node_kind::stored> && child_type<0, Node>::arity == 0) {
            return child<0>(root);
        } else if constexpr (node_of<Node, node_kind::reindex> && axis_under<0, Node> >= 0) {
            return view(root);
        } else if constexpr (node_of<Node, node_kind::product> && axis_under<0, Node> >= 0) {
            return mpi::planned_product(run_, root,
                                        [this](const auto& operand) { return this->value(operand); });
        } else if constexpr (node_of<Node, node_kind::from_sparse> && axis_under<0, Node> >= 0) {
            return mpi::dense_values(run_, root.op, root);
        } else if constexpr (makes_pattern<Node>) {
            return mpi::made_matrix(run_, root);
        } else {
            return root;
        }
    }

    template <int Axis, class Total, class Result>
    auto partial_of(const Total& total, const Result& result) {
        using op = typename Total::op_type;
        using T = in_kernel<typename Total::value_type>;
        open_total open{nullptr, element_count(total.shape), 0, result.op.storage, result.op.address.offset};
        if constexpr (is_gemm<op>) {
            open.type = &total_type_of<typename op::semiring::add, finish_of<typename op::semiring>, T, T>;
            open.terms = extent_of(child<0>(total).shape, 0);
        } else {
            using terms = in_kernel<typename child_type<0, Total>::value_type>;
            open.type = &total_type_of<typename op::operation, typename op::finish, terms, T>;
            open.terms = total.op.count;
        }
        return make_node<nothing>(partial_write<Axis>{&run_.keep(open)}, child<0>(total).shape, total);
    }

    /// A total that is a statement's result stays in its kernel.
    template <int Axis, class Total, class Target>
    auto total_for_target(const Total& total, const Target& destination) {
        using T = typename Total::value_type;
        if constexpr (std::same_as<Target, load_node<T, 0>>) {
            return partial_of<Axis>(total, destination);
        } else {
            buffer& storage = run_.keep(buffer{});
            run_.attempt([&] { storage = run_.own.allocate(sizeof(T)); });
            const auto result = make_load<T>(storage, shape_of_rank<0>{});
            last_steps.emplace_back([&run = run_, result, destination] {
                if (mpi::holds(destination)) run.move(result, mpi::as_local(destination));
            });
            return partial_of<Axis>(total, result);
        }
    }

    template <class T, std::size_t Rank>
    load_node<T, Rank> from_holder(const divided_node<T, Rank, Rank>& source) {
        divided_node<T, Rank + 1> row{
            {{source.op.storage, {source.op.address.offset}}, source.op.rows}, {1}, {}};
        std::copy(source.shape.begin(), source.shape.end(), row.shape.begin() + 1);
        std::copy_n(source.op.address.strides.begin(), Rank, row.op.address.strides.begin());
        const auto found = mpi::replicate(run_, row);
        auto result = make_load<T>(*found.op.storage, source.shape);
        result.op.address.offset = found.op.address.offset;
        return result;
    }

    template <class View, class Op, class Source>
    static auto over(const View& view, const Op& op, const Source& source) {
        return hana::unpack(view.children, [&](const auto& /*source*/, const auto&... indices) {
            return make_node<typename View::value_type>(op, view.shape, source, indices...);
        });
    }

    /// A view of a divided value.
    template <class View>
    auto view(const View& root) {
        constexpr route way = divided_route<View>;
        constexpr auto axis = static_cast<std::size_t>(axis_under<0, View>);
        const auto& source = child<0>(root);
        if constexpr (way.kind == route_kind::sliced && has_kind<node_kind::product, child_type<0, View>>) {
            return over(root, root.op, mpi::as_array(run_, source));
        } else if constexpr (way.is_strided()) {
            return root;
        } else if constexpr (way.kind == route_kind::pinned) {
            auto op = root.op;
            const int64_t row = std::exchange(op.slices[op.source_rank - 1 - axis].start, 0);
            const auto only = mpi::as_array(run_, view(mpi::sliced_along<axis>(source, {row, 0, 1})));
            return over(root, op, mpi::replicate(run_, only));
        } else if constexpr (way.kind == route_kind::spread) {
            auto numbers = make_position(root.shape);
            numbers.op.address = {root.op.slices[0].start, root.op.spread_steps, {}};
            const auto index = make_node<int64_t>(bound<trust_index>{source.shape[0]}, root.shape, numbers);
            return view(
                make_node<typename View::value_type>(reindex<gathered<0>>{}, root.shape, source, index));
        } else {
            return gather(over(root, root.op, mpi::as_array(run_, source)));
        }
    }

    template <class View>
    auto gather(const View& root) {
        if constexpr (axis_of<View> == replicated) {
            constexpr std::size_t row_index = 1 + divided_route<View>.from;
            const auto indices = mpi::without_repeats<replicated>(child<row_index>(root));
            const auto places = run_.template replicated_temporary<int64_t>(indices.shape);
            mpi::run_everywhere(run_, detail::assignment(indices, places));
            const auto rows =
                mpi::gathered_rows(run_, child<0>(root), *places.op.storage, element_count(places.shape));
            return [&]<std::size_t... I>(std::index_sequence<0, I...>) {
                const auto index = [&]<std::size_t K>(std::integral_constant<std::size_t, K>) {
                    if constexpr (K == row_index) {
                        return mpi::as_index(places, root.shape, extent_of(rows.shape, axis_under<0, View>));
                    } else {
                        return child<K>(root);
                    }
                };
                return detail::with_children(root, rows, index(std::integral_constant<std::size_t, I>{})...);
            }(typename View::child_numbers{});
        } else if constexpr (View::arity == 2 && rule_of_index<child_type<1, View>> != shift_rule::none) {
            return shifted(root);
        } else {
            return root;
        }
    }

    /// A shift that goes round its source many times is gathered instead.
    template <class View>
    auto shifted(const View& root) {
        constexpr auto axis = static_cast<std::size_t>(axis_of<View>);
        constexpr int64_t most_laps = 4;
        using result = node<shifted_leaf<View::rank, axis>, typename View::value_type, View::rank>;
        const auto rows = mpi::rows_behind(root);
        const auto& numbers = child<0>(child<0>(child<1>(root))).op.address;
        if (rule_of_index<child_type<1, View>> == shift_rule::wraps && rows.op.rows.extent > 0 &&
            extent_of(root.shape, axis) / most_laps > rows.op.rows.extent)
            return result{{mpi::as_array(run_, root).op}, root.shape, {}};
        return result{{rows.op, numbers.offset, rule_of_index<child_type<1, View>>}, root.shape, {}};
    }

    Run& run_;
};

}  // namespace weft::detail::mpi
