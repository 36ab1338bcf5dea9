#pragma once

#include <weft/detail/core/statistics.hpp>
#include <weft/detail/passes/work_counts.hpp>
#include <weft/detail/runtime/memory/keeper.hpp>
#include <weft/detail/schedule/executor.hpp>
#include <weft/detail/schedule/schedule.hpp>
#include <weft/detail/sparse/rows.hpp>

namespace weft::detail {

/// For finding the type of a result, which holds the counts of its work.
struct no_executor {
    static constexpr bool launches = false;

    static buffer temporary(std::size_t /*bytes*/) { return {}; }
    static void separate(reason /*why*/) {}
    static void built(const matrix_step& /*step*/) {}
};

/// An array that is only talked about. Its storage is empty, and tells it from others.
template <class T>
device_array<T> imagined_array(int64_t count) {
    return make_leaf<T>(share_value(buffer{}), shape_of_rank<1>{count});
}

/// What the sparse matrices of some statements are made of, until their kernels have been queued.
template <class Executor>
class workspace {
public:
    Executor& executor;
    /// Whether the rows that were selected from a product proved more work than all of them. What has been
    /// resolved here must then not run.
    bool has_declined_rows = false;

    explicit workspace(Executor& runner) : executor(runner) {}

    /// `make(B{})` if the executor launches on back end B, and otherwise `imagine()`.
    template <class Make, class Imagine>
    auto on_backend([[maybe_unused]] const Make& make, [[maybe_unused]] const Imagine& imagine) const {
        if constexpr (Executor::launches) {
            return make(typename Executor::backend{});
        } else {
            const unrecorded no_work_at_all;
            return imagine();
        }
    }

    template <class T>
    const T& keep(T value) {
        return kept_.add(std::move(value));
    }

    template <class T, std::size_t Rank>
    load_node<T, Rank> temporary(const shape_of_rank<Rank>& shape) {
        return allocate_in<T>(kept_.add(buffer{}), executor, shape);
    }

    template <class Value, class Target>
    void assign(const Value& value, const Target& target, reason why) {
        auto work = detail::assignment(value, target);
        work.op.why = why;
        if constexpr (!std::same_as<Executor, no_executor>) detail::schedule(executor, work);
    }

    template <class Value>
    load_node<typename Value::value_type, Value::rank> store(const Value& value, reason why) {
        const auto stored = temporary<typename Value::value_type>(value.shape);
        assign(value, stored, why);
        return stored;
    }

    /// The same for what a pattern is made from. Like a product's partition, it counts only as launches.
    template <class Value>
    load_node<typename Value::value_type, 1> prepare(const Value& value) {
        if constexpr (Executor::launches) {
            const typename Executor::uncounted scope(executor);
            return store(value, reason::requested);
        } else {
            return borrow(keep(imagined_array<typename Value::value_type>(value.shape[0])));
        }
    }

    template <class Index>
    load_node<Index, 1> row_ids_of(const csr_pattern<Index>& pattern) {
        if (pattern.is_hypersparse()) return borrow(pattern.entry_rows);
        if (expanded_ != &pattern) {
            row_ids_ = keep(on_backend(
                                [&]<class B>(B /*backend*/) {
                                    return row_ids_from<B>(pattern.offsets, pattern.entries);
                                },
                                [&] { return imagined_array<Index>(pattern.entries); }))
                           .op.storage.get();
            expanded_ = &pattern;
        }
        return make_load<Index>(*row_ids_, shape_of_rank<1>{pattern.entries});
    }

    /// A value for each entry, of which the first can be read even if there is none: empty arrays are
    /// replaced with a zero. Temporaries need no such help, since an executor's are never empty.
    template <class Values>
    Values with_first_entry(Values values) {
        if (values.shape[0] > 0) return values;
        const buffer* zeros =
            keep(on_backend([]<class B>(B /*backend*/) { return zero_array<B, int64_t>(2); },
                            [] { return imagined_array<int64_t>(2); }))
                .op.storage.get();
        visit<node_kind::load>(values, [&](auto& source) {
            if (element_count(source.shape) == 0) source.op = {zeros, {}};
        });
        return values;
    }

private:
    keeper kept_;
    const pattern_facts* expanded_ = nullptr;
    const buffer* row_ids_ = nullptr;
};

}  // namespace weft::detail
