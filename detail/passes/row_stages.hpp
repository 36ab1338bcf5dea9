#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/statement.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

// Which stages may share a kernel along a sparse matrix's rows: a product, and the row totals that it uses.
// keep_local.hpp then follows their axes.

namespace weft::detail {

/// Each stage adds its arrays to the arguments of one launch.
inline constexpr std::size_t most_row_stages = 8;

template <class Node>
inline constexpr bool cuts_after_rows = false;

template <class Op, class T, std::size_t Rank, class First, class... Rest>
inline constexpr bool cuts_after_rows<node<Op, T, Rank, First, Rest...>> =
    (Op::kind == node_kind::stored && has_row_totals<First>) || cuts_after_rows<First> ||
    (cuts_after_rows<Rest> || ...);

struct row_stage {
    bool takes_totals = false;
    bool is_totals = false;
    std::size_t type = 0;  ///< the first cut that stores a value of its type
};

template <class Part, class Node>
inline constexpr int copies_in = 0;

template <class Part, class Op, class T, std::size_t Rank, class... Children>
inline constexpr int copies_in<Part, node<Op, T, Rank, Children...>> =
    (int{std::same_as<Part, node<Op, T, Rank, Children...>>} + ... + copies_in<Part, Children>);

/// `Values` are what the statement's cuts store. A product that may recur in a stage of another type keeps
/// its kernel to itself, so that it can be computed once: see schedule/repeated_products.hpp.
template <class Statement, class Work, class... Values>
constexpr row_stage row_stage_of([[maybe_unused]] reason why) {
    if constexpr (has_product<Work> && !has_scatter<Work>) {
        constexpr std::array twins{std::same_as<Work, Values>...};
        constexpr int copies = copies_in<product_of<Work>, Statement>;
        const bool is_in_the_way = why == reason::view_of_product || why == reason::second_product;
        return {copies == 1,
                is_in_the_way && has_row_totals<Work> && Work::rank == 1 &&
                    copies == std::count(twins.begin(), twins.end(), true),
                static_cast<std::size_t>(std::find(twins.begin(), twins.end(), true) - twins.begin())};
    } else {
        return {};
    }
}

template <class Statement, class... Cuts>
constexpr auto row_stages_among(std::type_identity<hana::basic_tuple<const Cuts*...>> /*cuts*/) {
    return std::array{
        row_stage_of<Statement, child_type<0, Cuts>, child_type<0, Cuts>...>(Cuts::op_type::why)...,
        row_stage_of<Statement, Statement, child_type<0, Cuts>...>(reason::result)};
}

/// One for each cut, as `collect` lists them, and then one for the statement.
template <class Statement>
constexpr auto row_stages_of() {
    return detail::row_stages_among<Statement>(
        std::type_identity<decltype(collect<node_kind::stored>(std::declval<const Statement&>()))>{});
}

}  // namespace weft::detail
