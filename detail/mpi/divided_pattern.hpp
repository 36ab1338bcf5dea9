#pragma once

#include <weft/detail/graph/matrix.hpp>
#include <weft/detail/mpi/row_requests.hpp>
#include <weft/detail/sparse/freeze.hpp>
#include <weft/detail/sparse/rows.hpp>

#include <list>
#include <map>
#include <optional>

// A process's rows of a sparse matrix, and the forms in which its products read them. Each form is planned
// once for a pattern.

namespace weft::detail::mpi {

/// The rows of a block, with their columns numbered for one kind of operand.
template <class Index>
class numbered_rows {
public:
    /// Its rows read the operand where it lies: the process's own block, or a replicated one.
    row_range interior;
    row_range own_columns;

    /// The columns of the other rows, which read an operand of just these.
    row_list listed;

    /// Finds the longest run of rows whose columns are all in `own`. It may be told to have no interior.
    template <class B>
    static numbered_rows of(const shared_pattern<Index>& block, std::optional<row_range> own) {
        numbered_rows made;
        made.block_ = block;
        made.own_columns = own.value_or(row_range{});
        if (own && own->size() == block->cols) {
            made.interior = {0, block->rows};
            return made;
        }
        const auto offsets = read_back<B>(with_offsets<B>(*block)->offsets);
        auto columns = read_back<B>(block->columns);
        const auto start_of = [&](int64_t row) {
            return static_cast<std::size_t>(offsets[static_cast<std::size_t>(row)]);
        };
        for (int64_t row = 0, first = 0; own && row != block->rows; ++row) {
            const std::size_t start = start_of(row), end = start_of(row + 1);
            if (start != end && !own->holds({columns[start], int64_t{columns[end - 1]} + 1})) first = row + 1;
            if (row + 1 - first > made.interior.size()) made.interior = {first, row + 1};
        }
        columns.erase(columns.begin() + static_cast<int64_t>(start_of(made.interior.first)),
                      columns.begin() + static_cast<int64_t>(start_of(made.interior.last)));
        made.listed = list_distinct(std::span(columns));
        columns = std::vector<Index>();
        // Now, since a failure can still be agreed on before any process has written.
        for (const row_range rows : made.natural_parts()) {
            if (!rows.is_empty()) made.template part_for<B>(rows);
        }
        return made;
    }

    /// Some rows, which are all in the interior or all outside it, as a matrix of their own.
    template <class B, bool Frozen, class T>
    auto matrix(row_range rows, const load_node<T, 1>& values) const {
        part& found = part_for<B>(rows);
        const shape_of_rank<2> shape = found.pattern->shape();
        const auto own_values = rows_of<0>(values, {found.first_entry, 1, found.pattern->entries});
        if constexpr (Frozen) {
            if (!found.frozen) {
                const bool is_whole = own_values.shape == values.shape;
                const device_array<T> elements{
                    {values.op.storage->shared(), own_values.op.address}, own_values.shape, {}};
                found.frozen = make_frozen<B>(with_offsets<B>(*found.pattern),
                                              is_whole ? elements : copy_of<B>(elements));
            }
            return make_node<T>(frozen_load<Index>{{}, found.frozen.get()}, shape,
                                make_load<T>(*found.frozen->values, own_values.shape));
        } else {
            return make_node<T>(matrix_load<Index>{{}, found.pattern.get()}, shape, own_values);
        }
    }

    /// The rows before the interior, the interior, and the rows after it.
    [[nodiscard]] std::array<row_range, 3> natural_parts() const {
        return {{{0, interior.first}, interior, {interior.last, block_->rows}}};
    }

private:
    static constexpr std::size_t most_parts = 12;

    struct part {
        shared_pattern<Index> pattern;
        int64_t first_entry = 0;
        counted_ptr<frozen_pattern<Index>> frozen{};
    };

    /// Other operands may cut a statement anywhere. Their parts are not kept for ever.
    void forget_odd_parts() const {
        if (parts_.size() <= most_parts) return;
        const auto kept = natural_parts();
        std::erase_if(
            parts_, [&](const auto& each) { return std::count(kept.begin(), kept.end(), each.first) == 0; });
    }

    template <class B>
    part& part_for(row_range rows) const {
        if (const auto found = parts_.find(rows); found != parts_.end()) return found->second;
        forget_odd_parts();
        if (rows.size() == block_->rows && own_columns.size() == block_->cols && interior.holds(rows))
            return parts_[rows] = {block_};

        auto offsets = read_back<B>(with_offsets<B>(*block_)->offsets, rows.first, rows.size() + 1);
        const Index first = offsets.front();
        auto columns = read_back<B>(block_->columns, first, offsets.back() - first);
        int64_t longest = 0;
        for (std::size_t row = 0; row + 1 != offsets.size(); ++row)
            longest = larger<int64_t>(longest, offsets[row + 1] - offsets[row]);
        for (Index& each : offsets) each -= first;
        const bool is_interior = !rows.is_empty() && interior.holds(rows);
        if (is_interior) {
            for (Index& each : columns) each -= static_cast<Index>(own_columns.first);
        } else {
            // Those of this part are ranked among themselves first, so that one merge finds them in the list.
            row_list places = list_distinct(std::span(columns));
            auto next = listed.begin();
            for (int64_t& each : places) each = (next = std::find(next, listed.end(), each)) - listed.begin();
            for (Index& each : columns) each = static_cast<Index>(places[static_cast<std::size_t>(each)]);
        }
        const auto on_device = [](const std::vector<Index>& given) {
            return upload_leaf<B, Index>(shape_of_rank<1>{std::ssize(given)}, given);
        };
        const shape_of_rank<2> shape{rows.size(), is_interior ? own_columns.size() : std::ssize(listed)};
        part made{make_pattern<Index>(shape, longest, on_device(offsets), on_device(columns)), first};
        return parts_[rows] = std::move(made);
    }

    shared_pattern<Index> block_;
    mutable std::map<row_range, part> parts_;
};

/// What a product with a distributed operand needs.
template <class Index>
struct halo {
    division holders;  ///< of the operand's rows
    numbered_rows<Index> rows;
    row_requests requests;
};

/// The form without an interior, whose listed columns are a distributed vector.
template <class Index>
struct compact_form {
    numbered_rows<Index> rows;
    divided_node<int64_t, 1> columns;
};

/// Who has the compact form's columns, in an array that is divided in one way.
struct listed_owners {
    division holders;
    row_requests requests;
};

/// Matrices of one pattern share it. Every process asks it for the same forms, in the same order.
template <class Index>
class divided_pattern {
public:
    division rows;
    shared_pattern<Index> block;  ///< this process's rows, with global columns; null if the matrix is new
    division entries;

    divided_pattern() = default;
    divided_pattern(division given, shared_pattern<Index> own, division counts)
        : rows(std::move(given)), block(std::move(own)), entries(std::move(counts)) {}

    [[nodiscard]] int64_t cols() const { return block ? block->cols : 0; }

    template <class B>
    [[nodiscard]] shared_pattern<Index> own_block_on() const {
        return block ? block : empty_pattern<B, Index>();
    }

    /// Where the columns' positions go if nothing else says.
    [[nodiscard]] division column_division() const {
        return cols() == rows.extent ? rows : even_division(cols());
    }

    /// For an operand that every process has.
    template <class B>
    const numbered_rows<Index>& global_form() const {
        if (!global_)
            global_ = numbered_rows<Index>::template of<B>(own_block_on<B>(),
                                                           row_range{0, own_block_on<B>()->cols});
        return *global_;
    }

    template <class B>
    const compact_form<Index>& compact() const {
        if (compact_) return *compact_;
        compact_form<Index> made;
        leaf_node<int64_t, 1> listed;
        communicator::shared().on_all([&] {
            made.rows = numbered_rows<Index>::template of<B>(own_block_on<B>(), std::nullopt);
            listed =
                upload_leaf<B, int64_t>(shape_of_rank<1>{std::ssize(made.rows.listed)}, made.rows.listed);
        });
        const division lists = division_of_blocks(listed.shape[0]);
        made.columns = make_divided<int64_t, 0>(listed.op.storage, shape_of_rank<1>{lists.extent}, lists);
        return compact_.emplace(std::move(made));
    }

    // These are shared, since a later call may drop them from their cache.

    template <class B>
    counted_ptr<listed_owners> column_owners(const division& holders) const {
        return cached(column_owners_, holders, [&] {
            return listed_owners{holders, request_rows(device_of<B>(), compact<B>().rows.listed, holders)};
        });
    }

    template <class B>
    counted_ptr<halo<Index>> halo_for(const division& holders) const {
        return cached(halos_, holders, [&] {
            numbered_rows<Index> form;
            communicator::shared().attempt(
                [&] { form = numbered_rows<Index>::template of<B>(own_block_on<B>(), own_block(holders)); });
            row_requests requests = request_rows(device_of<B>(), form.listed, holders);
            return halo<Index>{holders, std::move(form), std::move(requests)};
        });
    }

private:
    static constexpr std::size_t most_plans = 4;

    template <class Plan, class Make>
    static counted_ptr<Plan> cached(std::list<counted_ptr<Plan>>& plans, const division& holders,
                                    const Make& make) {
        for (const auto& each : plans) {
            if (have_same_blocks(each->holders, holders)) return each;
        }
        plans.push_front(share_value(make()));
        if (plans.size() > most_plans) plans.pop_back();
        return plans.front();
    }

    mutable std::optional<numbered_rows<Index>> global_;
    mutable std::optional<compact_form<Index>> compact_;
    mutable std::list<counted_ptr<listed_owners>> column_owners_;
    mutable std::list<counted_ptr<halo<Index>>> halos_;
};

/// Child: this process's values. The pattern of a `Frozen` one belongs to those values.
template <class Index, bool Frozen>
struct divided_matrix : matrix_op {
    static constexpr std::size_t divided_axis = 1;
    static constexpr bool is_frozen = Frozen;
    using index_type = Index;

    counted_ptr<divided_pattern<Index>> pattern;
    const numbered_rows<Index>* form = nullptr;  ///< set when a product is planned
};

template <class T, class Index, bool Frozen = false>
using divided_matrix_node = node<divided_matrix<Index, Frozen>, T, 2, device_array<T>>;

template <bool Frozen = false, class T, class Index>
divided_matrix_node<T, Index, Frozen> make_divided_matrix(const counted_ptr<divided_pattern<Index>>& pattern,
                                                          const device_array<T>& values) {
    return make_node<T>(divided_matrix<Index, Frozen>{{}, pattern},
                        shape_of_rank<2>{pattern->rows.extent, pattern->cols()}, values);
}

/// No rows and no columns. It needs neither MPI nor the back end.
template <class B, class T, class Index, bool Frozen = false>
divided_matrix_node<T, Index, Frozen> no_matrix() noexcept {
    // Never destroyed, since its plans would outlive the back end.
    alignas(divided_pattern<Index>) static std::byte room[sizeof(divided_pattern<Index>)];
    static const auto* const none = new (room) divided_pattern<Index>;
    return make_divided_matrix<Frozen>(counted_ptr<divided_pattern<Index>>{none, nullptr}, device_array<T>{});
}

template <class Node>
concept divided_sparse = node_of<Node, node_kind::sparse> && requires { Node::op_type::divided_axis; };

/// The stored matrix under transposes and functions of its values.
template <class Matrix>
auto& stored_matrix_in(Matrix& matrix) {
    if constexpr (divided_sparse<std::remove_const_t<Matrix>>) {
        return matrix;
    } else {
        return mpi::stored_matrix_in(child<0>(matrix));
    }
}

}  // namespace weft::detail::mpi

namespace weft::detail {

template <bool Frozen, class T, class Values>
inline constexpr bool has_wide_indices<node<mpi::divided_matrix<int64_t, Frozen>, T, 2, Values>> = true;

}  // namespace weft::detail
