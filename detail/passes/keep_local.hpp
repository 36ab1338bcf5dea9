#pragma once

#include <weft/detail/graph/entry_values.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/reindex.hpp>
#include <weft/detail/graph/statement.hpp>
#include <weft/detail/passes/row_stages.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail {

// Fuses a reduction along an axis with what uses it. If each line's total is used only along that line, the
// stages can run one after another on a slab of whole lines, while it is in the cache. The temporaries
// between them are then local: they exist for one slab only. A dense product's rows are such lines too,
// and so are those of a sparse matrix, for its row totals and the product that uses them.

inline constexpr std::size_t most_slab_stages = 32;

/// A dense product that a slab's own loops can compute.
template <class Node>
concept slab_gemm = is_gemm<Node> && ordinary_semiring<typename Node::op_type::semiring> &&
                    std::floating_point<typename Node::value_type>;

struct count_of_locals {
    template <class Node>
    static constexpr int of = local_load<Node> ? 1 : 0;
};

/// For each axis of a stage's domain, the axis of some node that moves with it one for one.
struct axis_map {
    static constexpr std::size_t none = most_slab_rank;
    std::array<std::size_t, most_slab_rank> to{none, none, none, none, none, none, none, none};

    static constexpr axis_map identity(std::size_t rank) {
        axis_map same;
        for (std::size_t axis = 0; axis != rank && rank <= most_slab_rank; ++axis) same.to[axis] = axis;
        return same;
    }

    template <class Next>
    [[nodiscard]] constexpr axis_map then(const Next& next) const {
        axis_map result;
        for (std::size_t axis = 0; axis != most_slab_rank; ++axis)
            result.to[axis] = to[axis] == none ? none : smaller(none, next(to[axis]));
        return result;
    }

    [[nodiscard]] constexpr axis_set axes() const {
        axis_set mapped = 0;
        for (std::size_t axis = 0; axis != most_slab_rank; ++axis)
            mapped |= to[axis] == none ? 0 : 1U << axis;
        return mapped;
    }
};

template <class View>
constexpr axis_map through_view(const axis_map& at) {
    axis_map source;
    for (std::size_t axis = 0; axis != View::source_rank; ++axis) {
        const auto [kind, from] = View::route_of(axis);
        if (kind != route_kind::follows || from >= most_slab_rank || source.to[from] != axis_map::none)
            return {};
        source.to[from] = axis;
    }
    return at.then([&](std::size_t axis) { return source.to[axis]; });
}

template <node_kind Kind, class Node>
inline constexpr std::size_t nodes_in = 0;

template <node_kind Kind, class Op, class T, std::size_t Rank, class... Children>
inline constexpr std::size_t nodes_in<Kind, node<Op, T, Rank, Children...>> =
    (std::size_t{Op::kind == Kind} + ... + nodes_in<Kind, Children>);

template <class Node>
inline constexpr std::size_t cuts_in = nodes_in<node_kind::stored, Node>;

/// Which temporaries are local, and an order of the cuts that puts those just before their kernel's last
/// stage.
template <std::size_t Cuts>
struct local_cuts {
    std::uint64_t mask = 0;
    std::array<std::size_t, Cuts> order{};
};

/// Which stage reads which, along which axes. Stages are numbered as `collect` lists the cuts, and the
/// statement itself is last.
template <std::size_t Cuts, std::size_t Uses, std::size_t Names>
class stage_graph {
public:
    template <class Statement>
    constexpr explicit stage_graph(std::type_identity<Statement> /*whole*/) {
        stored_as names{};
        names.fill(unstored);
        stages_.fill(stage{});  // GCC 12 would start from what an earlier graph of this size left
        add_stage<Statement>(Cuts, names);
    }

    constexpr stage_graph& with_rows(const std::array<row_stage, Cuts + 1>& rows) {
        for (std::size_t own = 0; own <= Cuts; ++own) {
            stages_[own].rows = rows[own];
            stages_[own].may_be_local |= rows[own].is_totals;
        }
        return *this;
    }

    /// Each stage joins the kernel of its readers if some axis can still be cut into slabs.
    [[nodiscard]] constexpr local_cuts<Cuts> locals() {
        // Products that may be one value stay whole if their kernels differ, so as to be computed once.
        stage_graph trial = *this;
        trial.join_all();
        for (std::size_t a = 0; a != Cuts; ++a) {
            for (std::size_t b = 0; b != Cuts; ++b) {
                if (stages_[a].may_equal(stages_[b]) && trial.stages_[a].last != trial.stages_[b].last)
                    stages_[a].may_be_local = false;
            }
        }
        local_cuts<Cuts> found{join_all()};
        for (std::size_t last = 0, place = 0; last <= Cuts; ++last) {
            for (std::size_t own = 0; own != Cuts; ++own) {
                if (stages_[own].last == last) found.order[place++] = own;
            }
        }
        return found;
    }

private:
    static constexpr std::size_t unstored = Cuts + 1;
    using stored_as = std::array<std::size_t, Names>;  ///< the stage of each let's variable

    struct stage {
        std::size_t last = 0;                 ///< the stage that ends its kernel
        std::size_t walked = axis_map::none;  ///< the axis that it reduces
        axis_map from_last;                   ///< the axes of that stage's domain, in this one's
        axis_set free = 0;                    ///< those that may be cut into slabs
        std::size_t members = 1;
        bool may_be_local = false;
        bool reduces = false;
        bool is_gemm = false;
        std::size_t cuts = 0;  ///< under it
        std::size_t rank = 0;
        row_stage rows;

        [[nodiscard]] constexpr bool may_equal(const stage& other) const {
            return (is_gemm && other.is_gemm && cuts == other.cuts) ||
                   (rows.is_totals && other.rows.is_totals && rows.type == other.rows.type);
        }
    };

    struct use {
        std::size_t reader = 0;
        std::size_t source = unstored;
        axis_map axes;
    };

    constexpr std::uint64_t join_all() {
        std::uint64_t joined = 0;
        for (std::size_t own = Cuts; own-- != 0;) {
            if (own < 64 && stages_[own].may_be_local && joined_readers(own))
                joined |= std::uint64_t{1} << own;
        }
        return joined;
    }

    /// Without a reduction, slabs would only get in the way of a let's own best order.
    static constexpr bool takes_lines(const stage& kernel, const stage& joining, const axis_map& axes) {
        return (kernel.free & axes.axes()) != 0 && kernel.members != most_slab_stages &&
               (kernel.members > 1 || joining.reduces || joining.is_gemm);
    }

    /// Each row must read only its own total.
    static constexpr bool takes_totals(const stage& kernel, const axis_map& axes) {
        return kernel.rows.takes_totals && kernel.members != most_row_stages && axes.to[kernel.rank - 1] == 0;
    }

    constexpr bool joined_readers(std::size_t own) {
        stage& joining = stages_[own];
        std::size_t last = unstored;
        axis_map agreed;
        for (const use& each : uses_) {
            if (each.source != own) continue;
            const stage& reader = stages_[each.reader];
            if (last != unstored && last != reader.last) return false;
            const axis_map axes = reader.from_last.then([&](std::size_t axis) {
                return each.axes.to[axis] + (each.axes.to[axis] >= joining.walked ? 1 : 0);
            });
            for (std::size_t axis = 0; axis != most_slab_rank; ++axis)
                agreed.to[axis] =
                    last == unstored || agreed.to[axis] == axes.to[axis] ? axes.to[axis] : axis_map::none;
            last = reader.last;
        }
        if (last == unstored) return false;
        if (joining.is_gemm)
            agreed = agreed.then([](std::size_t axis) { return axis == 1 ? axis : axis_map::none; });
        stage& kernel = stages_[last];
        if (joining.rows.is_totals ? !takes_totals(kernel, agreed) : !takes_lines(kernel, joining, agreed))
            return false;
        kernel.free &= agreed.axes();
        ++kernel.members;
        joining.last = last;
        joining.from_last = agreed;
        return true;
    }

    /// `Work` is a statement, or what a cut stores.
    template <class Work>
    constexpr void add_stage(std::size_t own, const stored_as& names) {
        stages_[own].last = own;
        stages_[own].from_last = axis_map::identity(most_slab_rank);
        constexpr bool takes_slabs = !has_product<Work> && !computes<Work, node_kind::scan> &&
                                     !computes<Work, node_kind::opaque> && !has_scatter<Work>;
        stages_[own].free = takes_slabs ? all_axes(most_slab_rank) : 0;
        stages_[own].rank = Work::rank;
        if constexpr (whole_reduction<Work>) stages_[own].rank = child_type<0, Work>::rank;
        add_uses<Work>(own, takes_slabs || has_product<Work> ? axis_map::identity(Work::rank) : axis_map{},
                       names, typename Work::child_numbers{});
    }

    template <class Node, std::size_t... I>
    constexpr void add_uses(std::size_t own, [[maybe_unused]] axis_map at, [[maybe_unused]] stored_as names,
                            std::index_sequence<I...> /*children*/) {
        using op = typename Node::op_type;
        at = at.then([](std::size_t axis) { return axis + 1 <= Node::rank ? axis : axis_map::none; });
        if constexpr (node_of<Node, node_kind::stored>) {
            uses_[use_count_++] = {own, add_cut<Node>(names), at};
        } else if constexpr (node_of<Node, node_kind::variable>) {
            uses_[use_count_++] = {own, names[op::name::value], at};
        } else if constexpr (node_of<Node, node_kind::let>) {
            std::size_t definition = unstored;
            if constexpr (node_of<child_type<0, Node>, node_kind::stored>) {
                definition = add_cut<child_type<0, Node>>(names);
            } else {
                add_uses_in<child_type<0, Node>>(own, at, names);
            }
            names[op::name::value] = definition;
            add_uses_in<child_type<1, Node>>(own, at, names);
        } else if constexpr (node_of<Node, node_kind::reduce>) {
            if constexpr (child_type<0, Node>::rank > most_slab_rank) {
                stages_[own].free = 0;
            } else if constexpr (!op::whole) {
                stages_[own].walked = op::along;
                stages_[own].free &= ~(1U << op::along);
            }
            add_uses_in<child_type<0, Node>>(own, axis_map::identity(child_type<0, Node>::rank), names);
        } else if constexpr (node_of<Node, node_kind::reindex>) {
            (add_uses_in<child_type<I, Node>>(own, I == 0 ? through_view<op>(at) : at, names), ...);
        } else if constexpr (node_of<Node, node_kind::product>) {
            at = at.then([](std::size_t axis) { return axis + 1 == Node::rank ? 1 : axis_map::none; });
            (add_uses_in<child_type<I, Node>>(own, I == 0 ? at : axis_map{}, names), ...);
        } else if constexpr (node_of<Node, node_kind::csr>) {
            (add_uses_in<child_type<I, Node>>(own, I == csr_part::values ? at : axis_map{}, names), ...);
        } else {
            (add_uses_in<child_type<I, Node>>(own, at, names), ...);
        }
    }

    template <class Node>
    constexpr void add_uses_in([[maybe_unused]] std::size_t own, [[maybe_unused]] const axis_map& at,
                               [[maybe_unused]] const stored_as& names) {
        if constexpr (has_any_kind<Node, node_kind::stored, node_kind::variable, node_kind::reduce>)
            add_uses<Node>(own, at, names, typename Node::child_numbers{});
    }

    template <class Cut>
    constexpr std::size_t add_cut(const stored_as& names) {
        using value = child_type<0, Cut>;
        const std::size_t own = next_ + cuts_in<value>;
        add_stage<value>(own, names);
        next_ = own + 1;
        constexpr reason why = Cut::op_type::why;
        stages_[own].is_gemm = slab_gemm<value> && why == reason::opaque_result;
        stages_[own].cuts = cuts_in<value>;
        stages_[own].may_be_local =
            stages_[own].is_gemm || ((why == reason::reduction || why == reason::shared_value) &&
                                     stages_[own].free != 0 && !whole_reduction<value>);
        stages_[own].reduces = has_kind<node_kind::reduce, value>;
        return own;
    }

    std::array<stage, Cuts + 1> stages_{};
    std::array<use, Uses> uses_{};
    std::size_t use_count_ = 0;
    std::size_t next_ = 0;
};

template <class Node>
inline constexpr bool cuts_after_lines = false;

template <class Op, class T, std::size_t Rank, class First, class... Rest>
inline constexpr bool cuts_after_lines<node<Op, T, Rank, First, Rest...>> =
    ((Op::kind == node_kind::stored && (axis_reduction<First> || slab_gemm<First>)) ||
     cuts_after_lines<First>) ||
    (cuts_after_lines<Rest> || ...);

template <class Statement>
using stage_graph_of =
    stage_graph<cuts_in<Statement>, cuts_in<Statement> + nodes_in<node_kind::variable, Statement>,
                static_cast<std::size_t>(highest_let<Statement>) + 1>;

template <class Statement, bool AlongRows>
inline constexpr local_cuts<cuts_in<Statement>> locals_of =
    stage_graph_of<Statement>(std::type_identity<Statement>{}).locals();

template <class Statement>
inline constexpr local_cuts<cuts_in<Statement>> locals_of<Statement, true> =
    stage_graph_of<Statement>(std::type_identity<Statement>{}).with_rows(row_stages_of<Statement>()).locals();

template <class Node, std::size_t... I>
constexpr std::size_t cuts_before(std::size_t child, std::index_sequence<I...> /*children*/) {
    return (std::size_t{0} + ... + (I < child ? cuts_in<child_type<I, Node>> : 0));
}

/// The bits of `Mask` that belong to `count` cuts, from the `first` on.
constexpr std::uint64_t part_of_mask(std::uint64_t mask, std::size_t first, std::size_t count) {
    const std::uint64_t rest = first < 64 ? mask >> first : 0;
    return count < 64 ? rest & ((std::uint64_t{1} << count) - 1) : rest;
}

/// Marks as local the cuts that have a bit in `Mask`.
template <std::uint64_t Mask, class Node, std::size_t... I>
auto keep_local(const Node& root, std::index_sequence<I...> /*children*/) {
    if constexpr (Mask == 0) {
        return root;
    } else if constexpr (node_of<Node, node_kind::stored> && part_of_mask(Mask, cuts_in<Node> - 1, 1) != 0) {
        return make_node<typename Node::value_type>(
            stored<Node::op_type::why, true>{}, root.shape,
            detail::keep_local<part_of_mask(Mask, 0, cuts_in<Node> - 1)>(child<0>(root),
                                                                         numbers_under<0, Node>{}));
    } else {
        return detail::with_children(
            root, detail::keep_local<part_of_mask(Mask, cuts_before<Node>(I, std::index_sequence<I...>{}),
                                                  cuts_in<child_type<I, Node>>)>(
                      child<I>(root), numbers_under<I, Node>{})...);
    }
}

}  // namespace weft::detail
