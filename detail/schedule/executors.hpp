#pragma once

#include <weft/detail/core/statistics.hpp>
#include <weft/detail/core/strict_math.hpp>
#include <weft/detail/runtime/faults.hpp>
#include <weft/detail/runtime/memory/engine.hpp>
#include <weft/detail/runtime/slabs.hpp>
#include <weft/detail/schedule/executor.hpp>
#include <weft/detail/schedule/half_updates.hpp>
#include <weft/detail/schedule/index_checks.hpp>
#include <weft/detail/schedule/recorded_statement.hpp>
#include <weft/detail/schedule/undo_log.hpp>

// The executors that launch. One lives for one evaluation.

namespace weft::detail {

template <class B>
class launching_executor {
public:
    using backend = B;
    static constexpr bool launches = true;

    /// While it lives, the executor's work counts only as launches.
    class uncounted {
    public:
        explicit uncounted(launching_executor& executor)
            : executor_(executor), counted_(std::exchange(executor.counts_, &ignored_)) {}
        uncounted(const uncounted&) = delete;
        uncounted& operator=(const uncounted&) = delete;
        ~uncounted() { executor_.counts_ = counted_; }

    private:
        launching_executor& executor_;
        statistics ignored_;
        statistics* counted_;
    };

    buffer temporary(std::size_t bytes) {
        buffer storage = allocate_temporary(bytes);
        count_temporary(bytes);
        return storage;
    }

    template <class Statement>
    void run(bound_kernel<Statement>& work) {
        run(work, launch_as<Statement>);
    }

    template <class Statement>
    void run_on_sample(bound_kernel<Statement>& work) {
        run(work);
    }

    /// They check no indices.
    template <class... Statements>
    void run_together(bound_kernel<Statements>&... walks) {
        [[maybe_unused]] const keeping_subnormals scope;
        if (recorder* const taker = recorder_for<B>()) (taker->keep(walks), ...);
        engine<B>::launch_together(walks...);
        if constexpr (!engine<B>::synchronous) (fault_log<B>::of_this_thread().mark_results(walks), ...);
        ++counts_->kernels;
    }

    /// Runs a small kernel without the scheduler's checks, if the back end can tell that it needs none.
    template <class Statement>
        requires requires(bound_kernel<Statement>& work) { engine<B>::ran_at_once(work); }
    bool ran_at_once(bound_kernel<Statement>& work) {
        if (!engine<B>::ran_at_once(work)) return false;
        ++counts_->kernels;
        return true;
    }

    /// Runs an update without first checking its indices, if the back end can leave it undone at a bad one.
    template <class Statement>
        requires(!updates_halves<Statement>) &&
                requires(bound_kernel<Statement>& work) { engine<B>::ran_all_or_nothing(work); }
    bool ran_all_or_nothing(bound_kernel<Statement>& work) {
        if (active_recorder != nullptr || !work.has_work() || overlaps_itself(work)) return false;
        [[maybe_unused]] const keeping_subnormals scope;
        fault_log<B>::of_this_thread().take();  // of a kernel that threw something else
        if (!engine<B>::ran_all_or_nothing(work)) return false;
        fault_log<B>::of_this_thread().throw_if_any();
        ++counts_->kernels;
        counts_->cuts += work.cuts;
        return true;
    }

    /// The next kernel is the rest of the last one, and counts only as launches.
    void resume() { resumes_ = true; }

    /// What `work` runs counts as one kernel, and otherwise only as launches.
    template <class Work>
    void as_one_kernel(const Work& work) {
        ++counts_->kernels;
        const uncounted scope(*this);
        work();
    }

    template <class Work>
    void within_next_kernel(const Work& work) {
        const uncounted scope(*this);
        work();
    }

    static slab_limits limits_of_slabs() { return engine<B>::limits_of_slabs(); }

    /// False if the device cannot take so large a kernel.
    template <class... Statements>
    bool ran_in_slabs(const slab_plan& plan) {
        return ran_in_slabs(plan, engine<B>::template ran_in_slabs<Statements...>);
    }

    /// Runs a dense product and its users as one call of a library, if the back end has one that can.
    template <class... Statements>
        requires requires(const slab_plan& plan) {
            engine<B>::template ran_with_epilogue<Statements...>(plan);
        }
    bool ran_with_epilogue(const slab_plan& plan) {
        return ran_in_slabs(plan, engine<B>::template ran_with_epilogue<Statements...>);
    }

    template <class... Statements>
    void run_by_rows(std::span<const slab_stage> stages) {
        launch_stages(stages, engine<B>::template launch_by_rows<Statements...>);
    }

    void separate(reason /*why*/) { ++counts_->cuts; }

    void built(const matrix_step& step) {
        ++counts_->kernels;
        counts_->temporary_bytes += step.scratch_bytes;
    }

protected:
    void count_temporary(std::size_t bytes) { counts_->temporary_bytes += static_cast<int64_t>(bytes); }

    /// It is never null: the sum of two sparse matrices reads a first entry of each, even of an empty one.
    static buffer allocate_temporary(std::size_t bytes) {
        return allocate<B, std::byte>(larger<int64_t>(static_cast<int64_t>(bytes), 16));
    }

    template <class Statement>
    static void launch_as(kernel& work) {
        auto& record = static_cast<bound_kernel<Statement>&>(work);
        if constexpr (runs_from_statement(kernel_type_of<Statement>)) {
            if (active_recorder != nullptr &&
                detail::took_statement<B>(*active_recorder, record.statement, launch_as<Statement>))
                return;
        }
        if constexpr (is_opaque<Statement>) {
            child_type<0, Statement>::op_type::template run<B>(record);
        } else if constexpr (updates_halves<Statement>) {
            detail::update_halves<B>(record.statement);
        } else {
            engine<B>::launch(record);
        }
    }

    /// A back end that has finished a kernel throws its bad index at once.
    static void launch(kernel& work, void (*start)(kernel&)) {
        if (!work.has_work()) return;
        if (recorder* const taker = recorder_for<B>()) {
            taker->keep(work);
            if (!runs_from_statement(*work.type) && taker->took(work, start)) return;
        }
        [[maybe_unused]] const keeping_subnormals scope;
        if constexpr (engine<B>::synchronous) {
            if (!work.type->checks_indices) return start(work);
            fault_log<B>::of_this_thread().take();  // of a kernel that threw something else
            start(work);
            fault_log<B>::of_this_thread().throw_if_any();
        } else {
            start(work);
            fault_log<B>::of_this_thread().mark_results(work);
        }
    }

private:
    template <class Work, class Start>
    static bool is_recorded(Work& work, Start start) {
        recorder* const taker = recorder_for<B>();
        return taker != nullptr && taker->took(work, start);
    }

    [[gnu::noinline]] void run(kernel& work, void (*start)(kernel&)) {
        launch(work, start);
        if (!std::exchange(resumes_, false)) ++counts_->kernels;
        counts_->cuts += work.cuts;
    }

    [[gnu::noinline]] bool ran_in_slabs(const slab_plan& plan, bool (*start)(const slab_plan&)) {
        return ran_stages(plan.stages(), [&] { return is_recorded(plan, start) || start(plan); });
    }

    void launch_stages(std::span<const slab_stage> stages, void (*start)(std::span<const slab_stage>)) {
        ran_stages(stages, [&] {
            if (!is_recorded(stages, start)) start(stages);
            return true;
        });
    }

    bool ran_stages(std::span<const slab_stage> stages, function_ref<bool()> start) {
        [[maybe_unused]] const keeping_subnormals scope;
        auto& faults = fault_log<B>::of_this_thread();
        if constexpr (engine<B>::synchronous) faults.take();  // of a kernel that threw something else
        if (!start()) return false;
        if constexpr (engine<B>::synchronous) {
            faults.throw_if_any();
        } else {
            for (const slab_stage& stage : stages) {
                if (stage.runs) faults.mark_results(*stage.work);
            }
        }
        ++counts_->kernels;
        counts_->cuts += stages.back().work->cuts;
        return true;
    }

    statistics* counts_ = &counters<B>();
    bool resumes_ = false;
    typename thread_faults<B>::evaluation evaluation_;
};

/// Keeps destinations intact when work fails. If it `Checks`, it can find a stage's bad indices before the
/// stage starts. If it `Fuses`, it can take memory early, and undo statements.
template <class B, bool Checks, bool Fuses>
class protecting_executor : public launching_executor<B> {
    using base = launching_executor<B>;

public:
    static constexpr bool guards_on_device = Checks && !engine<B>::synchronous;
    static constexpr bool fuses = Fuses;

    /// Whether more statements follow those that are being scheduled, and will build patterns first.
    bool patterns_follow = false;

    explicit protecting_executor(bool checks_first) : checks_first_(checks_first) {
        if constexpr (guards_on_device) {
            if (checks_first) fault_log<B>::of_this_thread().record();
        }
    }

    [[nodiscard]] bool checks_first() const { return Checks && checks_first_; }

    /// To be called for each stage, once all before it have been queued.
    template <statement Statement>
    void protect([[maybe_unused]] const Statement& work, [[maybe_unused]] bool may_fail_later) {
        if constexpr (Checks && has_check<Statement>) {
            if (checks_first() && element_count(work.shape) > 0 && (guards_on_device || writes_result(work)))
                detail::for_each_check(work, []<class Check>(const Check& check) {
                    bound_kernel<Check> record(check);
                    base::launch(record, base::template launch_as<Check>);
                });
        }
        if constexpr (Fuses) {
            if (!(may_fail_later || patterns_follow) || !writes_result(work)) return;
            visit<node_kind::write>(work, [&](const auto& store) { undo_.save(target_of(store)); });
        }
    }

    /// Libraries and walks cannot be guarded, so the scheduler gives them only temporaries to write.
    template <class Statement>
    void run(bound_kernel<Statement>& work) {
        if constexpr (guards_on_device && works_by_position<Statement>) {
            const typename thread_faults<B>::guard guard(checks_first());
            base::run(work);
        } else {
            base::run(work);
        }
    }

    template <class... Statements>
    bool ran_in_slabs(const slab_plan& plan) {
        if constexpr (guards_on_device) {
            const typename thread_faults<B>::guard guard(checks_first());
            return base::template ran_in_slabs<Statements...>(plan);
        } else {
            return base::template ran_in_slabs<Statements...>(plan);
        }
    }

    template <class... Statements>
    void run_by_rows(std::span<const slab_stage> stages) {
        if constexpr (guards_on_device) {
            const typename thread_faults<B>::guard guard(checks_first());
            base::template run_by_rows<Statements...>(stages);
        } else {
            base::template run_by_rows<Statements...>(stages);
        }
    }

    /// Takes the memory for a later call of `temporary`.
    void reserve(std::size_t bytes) {
        reserved_ = &kept_.add(reservation{reserved_, bytes, base::allocate_temporary(bytes)});
    }

    buffer temporary(std::size_t bytes) {
        for (reservation* each = reserved_; each != nullptr; each = each->before) {
            if (each->bytes != bytes || each->storage.handle() == nullptr) continue;
            base::count_temporary(bytes);
            return std::move(each->storage);
        }
        return base::temporary(bytes);
    }

    void undo() const { undo_.restore(); }

private:
    template <statement Statement>
    static bool writes_result(const Statement& work) {
        bool found = false;
        visit<node_kind::write>(work, [&](const auto& store) { found |= store.op.why == reason::result; });
        return found;
    }

    struct reservation {
        reservation* before;
        std::size_t bytes;
        buffer storage;  ///< empty once it is taken
    };

    bool checks_first_;
    keeper kept_;
    reservation* reserved_ = nullptr;
    undo_log<B> undo_;
};

}  // namespace weft::detail
