#pragma once

#include <weft/detail/mpi/scatter.hpp>

#include <array>
#include <functional>

// A user's statements, from their global arrays to each process's kernels.

namespace weft::detail::mpi {

template <class Run, class Statement>
using after_early_work = decltype(std::declval<early_work<Run>&>().template work<axis_of<Statement>>(
    std::declval<const Statement&>()));

/// The statement that a piece of this one runs.
template <class Run, class Statement, int Axis = axis_of<Statement>>
using local_statement = decltype(std::declval<narrower<typename Run::backend>>().template work<Axis>(
    std::declval<fetcher<Run>>().template fetch<Axis>(std::declval<const Statement&>(), window{})));

/// Whether it allocates, and so may fail on one process after another has written.
template <class Run, class Statement>
inline constexpr bool needs_temporaries =
    decltype(detail::run_statements(std::declval<no_executor&>(),
                                    std::declval<const local_statement<Run, Statement>&>()))::total()
        .temporaries > 0;

/// Gives a write a temporary for its target, and leaves the copy from that for later.
template <class Run, class Write>
void redirect(Run& run, Write& store, const array_use& use, const division& domain,
              std::vector<std::function<void()>>& copies) {
    auto& array = mpi::written_array(child<1>(store));
    using type = std::remove_reference_t<decltype(array)>;
    constexpr std::size_t axis = type::op_type::divided_axis;
    const bool stays = is_in_place(use, domain);
    if (!stays && (!use.reads || use.reads->start != 0 || array.op.rows.extent != domain.extent ||
                   (use.reads->step != 1 && domain.extent > 1))) {
        throw shape_error(
            "the rows of a sparse product are divided differently from those that it is scattered to: assign "
            "the "
            "product to an array first");
    }
    const type original = array;
    const division rows = stays ? original.op.rows : domain;
    const type temporary =
        scatters<Write> ? mpi::stored_along<axis>(run, original, rows)
                        : run.template divided_temporary<typename type::value_type, axis>(array.shape, rows);
    array = temporary;
    copies.emplace_back([&run, original, temporary] {
        Run::as_part_of_kernel([&] {
            mpi::run_in_pieces(run, original.op.rows, true, detail::assignment(temporary, original));
        });
        ++counters<typename Run::backend>().cuts;
    });
}

/// A statement writes its targets directly only if no process can fail meanwhile, or if a failure may leave
/// them unspecified.
template <class Run, statement Statement>
void run_divided(Run& run, const Statement& work, bool is_fresh,
                 std::vector<std::function<void()>>& last_steps) {
    const array_uses used = mpi::uses_in(work);
    const division domain = choose_domain(used, mpi::positions_of(work));
    require_matrices_in_place(used, domain);

    const auto is_read = [&](const array_use& target, bool at_other_rows) {
        return std::any_of(used.begin(), used.end(), [&](const array_use& other) {
            return at_other_rows ? reads_other_rows(target, other)
                                 : other.storage == target.storage && &other != &target;
        });
    };
    bool writes_arrays = false;
    Statement directed = work;
    auto next = used.begin();
    visit<node_kind::write>(directed, [&]<class Write>(Write& store) {
        next = std::find_if(next, used.end(), [](const array_use& each) { return each.is_target; });
        const array_use& target = *next++;
        const bool must_stay_intact =
            needs_temporaries<Run, Statement> ||
            (has_check<local_statement<Run, Statement>> && (scatters<Write> || is_read(target, false)));
        if (!is_in_place(target, domain) || is_read(target, true) || (must_stay_intact && !is_fresh)) {
            mpi::redirect(run, store, target, domain, last_steps);
        } else {
            writes_arrays |= !is_fresh;
        }
    });
    mpi::run_in_pieces(run, domain, writes_arrays, directed);
    if (needs_temporaries<Run, Statement> || !last_steps.empty()) run.doubt();
}

/// Nothing else refers to the target of one that `is_fresh`.
template <class Run, statement Statement>
void run_statement(Run& run, const Statement& given, [[maybe_unused]] bool is_fresh = false) {
    if constexpr (scatters_across<Statement>) {
        mpi::scatter_across(run, given);
    } else {
        early_work early(run);
        const auto work = early.template work<axis_of<Statement>>(given);
        if constexpr (axis_of<Statement> >= 0) {
            mpi::run_divided(run, work, is_fresh, early.last_steps);
        } else if constexpr (node_of<Statement, node_kind::write>) {
            mpi::run_everywhere(run,
                                detail::assignment<typename Statement::op_type::operation>(
                                    source_of(work), mpi::as_local(target_of(work))),
                                mpi::holds(target_of(work)));
        } else {
            mpi::run_everywhere(run, work);
        }
        run.settle();
        for (const auto& step : early.last_steps) step();
    }
    run.settle();
}

template <class Run, class Statement>
consteval bool may_share_pieces() {
    if constexpr (axis_of<Statement> < 0 || scatters_across<Statement> || finds_blocks_late<Statement>()) {
        return false;
    } else {
        using work = after_early_work<Run, Statement>;
        return !has_check<Statement> && !needs_temporaries<Run, work>;
    }
}

/// Returns false, with nothing done, if they must run one by one.
template <class Run, statement... Statements>
bool ran_together(Run& run, const Statements&... statements) {
    const std::array used{mpi::uses_in(statements)...};
    const std::array positions{mpi::positions_of(statements)...};
    array_uses all;
    for (const array_uses& each : used) all.insert(all.end(), each.begin(), each.end());
    if (std::count(positions.begin(), positions.end(), positions[0]) != std::ssize(positions)) return false;
    const division domain = choose_domain(all, positions[0]);
    if (!can_run_together(used, domain)) return false;

    early_work early(run);
    const hana::basic_tuple<after_early_work<Run, Statements>...> ready{
        early.template work<axis_of<Statements>>(statements)...};
    hana::unpack(ready, [&](const auto&... each) {
        (require_matrices_in_place(mpi::uses_in(each), domain), ...);
        mpi::run_in_pieces(run, domain, true, each...);
    });
    run.settle();
    for (const auto& step : early.last_steps) step();
    return true;
}

/// Whether a statement only leaves a total, and so needs no memory to speak of.
template <class Run, class Statement>
consteval bool is_light_total() {
    if constexpr (writes_total<Statement>) return may_share_pieces<Run, Statement>();
    return false;
}

/// Saves what this process holds of a statement's targets.
template <class B, statement Statement>
void save_targets(undo_log<B>& undo, const Statement& work) {
    visit<node_kind::write>(work, [&](const auto& store) {
        const auto& array = mpi::written_array(target_of(store));
        if constexpr (axis_of<std::remove_cvref_t<decltype(array)>> >= 0) {
            undo.save(mpi::own_rows(array));
        } else if (mpi::holds(array)) {
            undo.save(mpi::as_local(array));
        }
    });
}

/// As on one process, a bad index stops a `fuse` there, and any other failure leaves it undone.
template <class Run, statement First, statement... Rest>
void run_one_by_one(Run& run, const First& first, const Rest&... rest) {
    if constexpr ((is_light_total<Run, Rest>() && ...)) {
        mpi::run_statement(run, first);
        (mpi::run_statement(run, rest), ...);
    } else {
        undo_log<typename Run::backend> undo;
        run.risk([&] { mpi::save_targets(undo, first); });
        run.settle();
        mpi::run_statement(run, first);
        try {
            mpi::run_one_by_one(run, rest...);
        } catch (const index_error&) {
            throw;
        } catch (...) {
            undo.restore();
            throw;
        }
    }
}

/// Their lets are known.
template <class Run, statement... Statements>
void run_statements(Run& run, const Statements&... statements) {
    if constexpr (sizeof...(Statements) > 1 && (may_share_pieces<Run, Statements>() && ...)) {
        if (mpi::ran_together(run, statements...)) return;
    }
    mpi::run_one_by_one(run, statements...);
}

}  // namespace weft::detail::mpi
