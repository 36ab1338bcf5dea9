#pragma once

#include <weft/detail/mpi/divided_pattern.hpp>
#include <weft/detail/mpi/nodes.hpp>

#include <span>
#include <vector>

// A flat list of the arrays in a statement, and the decisions that it is enough for. Each comes out the same
// on every process.

namespace weft::detail::mpi {

struct array_use {
    const buffer* storage;
    const division* rows = nullptr;  ///< null if it is replicated
    byte_range bytes{};              ///< of a replicated one

    /// Position `i` of the statement needs only row `reads.start + reads.step * i`.
    std::optional<window> reads{};
    bool is_early = false;   ///< it is read before the statement's pieces run
    bool is_matrix = false;  ///< a sparse matrix's rows cannot move
    bool is_target = false;

    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): callers have checked `reads`
    [[nodiscard]] division holders() const { return rows->sliced(reads->start, reads->step, reads->count); }
};

using array_uses = std::vector<array_use>;

struct use_context {
    std::optional<window> reads;
    bool is_early = false;
    bool is_target = false;
};

template <class Node>
byte_range bytes_of_load(const Node& source) {
    byte_range reach{source.op.address.offset, source.op.address.offset + 1};
    for (std::size_t axis = 0; axis != Node::rank; ++axis) {
        const int64_t span = (extent_of(source.shape, axis) - 1) * source.op.address.stride(axis);
        (span < 0 ? reach.first : reach.end) += span;
    }
    return {reach.first * element_bytes<Node>, reach.end * element_bytes<Node>};
}

template <int Axis, class Node>
void list_uses(const Node& root, use_context at, array_uses& found);

template <int Axis, std::size_t I, class Node>
void list_uses_under(const Node& root, use_context at, array_uses& found) {
    const auto& below = child<I>(root);
    if constexpr (writes_partial<Node> || (writes_total<Node> && I == 0)) {
        hana::unpack(below.children, [&](const auto& first, const auto&... second) {
            mpi::list_uses<summed_axis<child_type<0, Node>, 0, Axis>>(first, at, found);
            (mpi::list_uses<1>(second, at, found), ...);
        });
    } else if constexpr (node_of<Node, node_kind::reindex>) {
        constexpr int axis = axis_in_child<Node, I, Axis>();
        if constexpr (I == 0 && axis >= 0) {
            if (at.reads) at.reads = at.reads->through(root.op.slice_of(axis));
            at.is_early |= Node::op_type::route_of(axis).kind == route_kind::sliced &&
                           has_kind<node_kind::product, Node>;
        }
        at.is_early |= gathers_across<Node>;
        at.is_target &= I == 0;
        mpi::list_uses<axis>(below, at, found);
    } else {
        at.is_target |= node_of<Node, node_kind::write> && I == 1;
        mpi::list_uses<axis_in_child<Node, I, Axis>()>(below, at, found);
    }
}

template <int Axis, class Node>
void list_uses([[maybe_unused]] const Node& root, [[maybe_unused]] use_context at,
               [[maybe_unused]] array_uses& found) {
    using op = typename Node::op_type;
    constexpr int followed = statement<Node> || axis_of<Node> == Axis ? Axis : replicated;
    if constexpr (followed < 0) {
        at.reads.reset();
    } else if constexpr (!statement<Node>) {
        if (at.reads && extent_of(root.shape, followed) == 1) at.reads = {0, 0, at.reads->count};
    }
    at.is_early |= is_total<Node> || held_by_one<Node> || scans_across<Node>;

    if constexpr (divided_array<Node>) {
        if (requires { root.op.shift; }) at.reads.reset();
        found.push_back(
            {root.op.storage.get(), &root.op.rows, {}, at.reads, at.is_early, false, at.is_target});
    } else if constexpr (node_of<Node, node_kind::load>) {
        found.push_back(
            {.storage = root.op.storage, .bytes = mpi::bytes_of_load(root), .is_target = at.is_target});
    } else if constexpr (has_any_kind<Node, node_kind::leaf, node_kind::load>) {
        if constexpr (op::kind == node_kind::sparse && has_divided_axis<op>)
            found.push_back(
                {child<0>(root).op.storage, &root.op.pattern->rows, {}, at.reads, at.is_early, true});
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            (mpi::list_uses_under<followed, I>(root, at, found), ...);
        }(typename Node::child_numbers{});
    }
}

/// The number of positions along the divided axis of a statement or a value.
template <class Node>
int64_t positions_of(const Node& root) {
    if constexpr (writes_partial<Node>) {
        return extent_of(child<0>(child<0>(root)).shape, summed_axis<child_type<0, Node>, 0, axis_of<Node>>);
    } else if constexpr (axis_of<Node> < 0) {
        return 0;
    } else if constexpr (node_of<Node, node_kind::write> && !writes_total<Node>) {
        // The write of a reduction has the shape of its terms.
        return extent_of(target_of(root).shape, axis_of<Node>);
    } else {
        return extent_of(root.shape, axis_of<Node>);
    }
}

template <class Node>
array_uses uses_in(const Node& root) {
    array_uses found;
    found.reserve(16);
    mpi::list_uses<axis_of<Node>>(root, {window{0, 1, mpi::positions_of(root)}}, found);
    return found;
}

/// Who computes which positions: the owners of a sparse matrix's rows, or else of the target's, or else of
/// the first operand's.
inline division choose_domain(const array_uses& used, int64_t positions) {
    const array_use* best = nullptr;
    const auto weight = [](const array_use* use) {
        return use == nullptr ? 0 : use->is_matrix && !use->is_early ? 3 : use->is_target ? 2 : 1;
    };
    for (const array_use& each : used) {
        if (each.reads && (each.holders().step != 0 || positions == 1) && weight(&each) > weight(best))
            best = &each;
    }
    return best != nullptr ? best->holders() : even_division(positions);
}

inline bool is_in_place(const array_use& use, const division& domain) {
    return use.reads && have_same_blocks(use.holders(), domain);
}

inline void require_matrices_in_place(const array_uses& used, const division& domain) {
    for (const array_use& each : used) {
        if (!each.is_matrix || !each.reads ||
            (each.rows->extent == domain.extent && is_in_place(each, domain)))
            continue;
        throw shape_error(
            "the rows of a sparse product are divided differently from the rest of their statement: assign "
            "that "
            "product to an array first");
    }
}

/// Whether one piece might overwrite what another has still to read.
inline bool reads_other_rows(const array_use& target, const array_use& other) {
    if (other.storage != target.storage || &other == &target) return false;
    if (other.rows == nullptr || other.is_matrix || !other.reads || !target.reads) return true;
    const division a = target.holders(), b = other.holders();
    return a.start != b.start || (a.step != b.step && a.extent > 1);
}

/// Whether statements can share their pieces and their all-reduce: none needs what an earlier one makes on
/// another process.
inline bool can_run_together(std::span<const array_uses> statements, const division& domain) {
    for (std::size_t writer = 0; writer != statements.size(); ++writer) {
        for (const array_use& use : statements[writer]) {
            const bool is_bound =
                use.is_matrix ? use.reads && !use.is_early : use.is_target && use.rows != nullptr;
            if (is_bound && !is_in_place(use, domain)) return false;
            for (std::size_t reader = 0; use.is_target && reader != statements.size(); ++reader) {
                const auto conflicts = [&](const array_use& other) {
                    if (other.storage != use.storage) return false;
                    if (use.rows == nullptr)
                        return reader > writer && other.bytes.first < use.bytes.end &&
                               use.bytes.first < other.bytes.end;
                    return other.is_early ? reader > writer : reads_other_rows(use, other);
                };
                if (std::any_of(statements[reader].begin(), statements[reader].end(), conflicts))
                    return false;
            }
        }
    }
    return true;
}

}  // namespace weft::detail::mpi
