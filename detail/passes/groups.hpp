#pragma once

#include <weft/detail/graph/product.hpp>
#include <weft/detail/passes/stages.hpp>

#include <array>
#include <cstddef>

// Which neighbouring stages share a kernel, as far as their types can tell.

namespace weft::detail {

/// Whether a statement does all its work at each position of its domain, in any order.
template <class Statement>
concept works_by_position = !node_of<Statement, node_kind::write> || writes_total<Statement> ||
                            !ends_kernel<child_type<0, Statement>>;

struct stage_facts {
    std::size_t rank;
    bool last;
    bool by_position;
    bool product;
    bool scatter;
    bool is_local;
};

template <class Stage, class Statement = typename Stage::statement_type>
inline constexpr stage_facts facts_of{
    Statement::rank,        Stage::last,    works_by_position<Statement>, has_product<Statement>,
    has_scatter<Statement>, Stage::is_local};

/// Kernel k holds the stages from `starts[k]` up to `starts[k + 1]`.
template <std::size_t Stages>
struct stage_groups {
    std::size_t count = 0;
    std::array<std::size_t, Stages + 1> starts{};
};

template <std::size_t Stages>
constexpr stage_groups<Stages> group_stages(const std::array<stage_facts, Stages>& stages) {
    stage_groups<Stages> groups;
    stage_facts open{};
    for (std::size_t i = 0; i != Stages; ++i) {
        const stage_facts& next = stages[i];
        // A stage that fills a temporary ends its kernel, since the stages after it read that anywhere.
        const bool joins = open.last && open.by_position && next.by_position && open.rank == next.rank &&
                           !(open.product && (next.product || next.scatter)) &&
                           !(open.scatter && next.product);
        if (open.is_local) {
            // A kernel that runs in slabs ends with the first stage that is not local.
            open = next;
            open.by_position = false;
        } else if (joins && !next.is_local) {
            open = {next.rank, next.last, true, open.product || next.product, open.scatter || next.scatter,
                    false};
        } else {
            open = next;
            groups.starts[groups.count++] = i;
        }
    }
    groups.starts[groups.count] = Stages;
    return groups;
}

}  // namespace weft::detail
