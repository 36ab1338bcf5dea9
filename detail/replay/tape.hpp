#pragma once

#include <weft/backends/kokkos/cuda/graph.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/core/strict_math.hpp>
#include <weft/detail/replay/arena.hpp>
#include <weft/detail/runtime/faults.hpp>
#include <weft/detail/runtime/memory/recorder.hpp>
#include <weft/detail/sparse/arrays.hpp>

#include <vector>

// A finished recording, and its replay.

namespace weft::detail {

// clang-format off
/// Moves an `index_fault` to a record that has none.
template <class Index>
struct move_fault : routine {
    static_assert(sizeof(index_fault) == 3 * sizeof(Index));

    WEFT_ROUTINE(move_fault,
    WEFT_SHARED void run(share own, WEFT_OUT(Index) from, WEFT_OUT(Index) to) {
        const bool is_first = own.number == 0 && to[0] == 0;
        for (int word = 0; word < 3; ++word) {
            if (is_first) to[word] = from[word];
            from[word] = 0;
        }
    })
};
// clang-format on

/// Where a back end keeps launches in a form of its own, and not as steps.
template <class B>
struct device_graph {
    static constexpr bool exists = false;
};

#if defined(KOKKOS_ENABLE_CUDA)
template <>
struct device_graph<backend::cuda> : kokkos::cuda_graph {
    static constexpr bool exists = true;
};
#endif

template <class B>
class tape_recorder;

template <class B>
class tape : public ref_counted {
public:
    /// Runs the work, or hands it to the thread's recorder.
    void replay() const {
        recorder* const outer = recorder_for<B>();
        if (outer != nullptr) {
            outer->kept.add(counted_ptr<tape>(this, this));
            for (const operand& each : arrays_) outer->keep(*each.storage, each.is(role::target));
        }
        if constexpr (engine<B>::synchronous) {
            start(outer);
        } else {
            const typename thread_faults<B>::evaluation scope;
            auto& log = thread_faults<B>::of_this_thread();
            const bool checks = faults_.handle() != nullptr;
            const fault_record slot = checks ? log.record() : fault_record{};
            start(outer);
            if (checks) move_fault_to(slot);
            log.mark_results(arrays_, checks);
        }
        statistics& counts = counters<B>();
        counts.kernels += counts_.kernels;
        counts.launches += counts_.launches;
        counts.temporary_bytes += counts_.temporary_bytes;
        counts.cuts += counts_.cuts;
    }

private:
    friend tape_recorder<B>;

    /// It restores a destination of a `fuse`, if one of the steps [first, end) fails.
    struct undo_step {
        function_ref<void()> restore;
        std::size_t first;
        std::size_t end;
    };

    void start([[maybe_unused]] recorder* outer) const {
        if constexpr (device_graph<B>::exists) {
            graph_.launch();
        } else if (outer != nullptr) {
            outer->add([this] { run_steps(); });
        } else {
            run_steps();
        }
    }

    void run_steps() const {
        [[maybe_unused]] const keeping_subnormals scope;
        [[maybe_unused]] auto& log = thread_faults<B>::of_this_thread();
        if constexpr (engine<B>::synchronous) log.take();  // of a kernel that threw something else
        std::size_t next = 0;
        try {
            for (; next != steps_.size(); ++next) {
                steps_[next]();
                if constexpr (engine<B>::synchronous) log.throw_if_any();
            }
        } catch (const index_error&) {
            throw;  // it stops a `fuse`, and the statements before it stand
        } catch (...) {
            for (auto each = undo_.rbegin(); each != undo_.rend(); ++each) {
                if (each->first <= next && next < each->end) each->restore();
            }
            throw;
        }
    }

    /// The launches have their record's address built in, and each replay has another slot in the journal.
    void move_fault_to(const fault_record& slot) const {
        const shape_of_rank<1> words{3};
        const buffer page(slot.page, borrowed_place{});
        auto to = make_load<int64_t>(page, words);
        to.op.address.offset = slot.slot * words[0];
        engine<B>::template run<move_fault<int64_t>>(1, make_load<int64_t>(faults_, words), to);
        ++counters<B>().launches;
    }

    arena memory_{engine<B>::memory()};
    keeper kept_;
    std::vector<operand> arrays_;  // those that can be seen from outside; only their storage and role are set
    buffer faults_;                // empty unless indices are checked behind the host
    std::vector<function_ref<void()>> steps_;
    std::vector<undo_step> undo_;
    device_graph<B> graph_;
    statistics counts_;  // those that the steps do not count as they run
};

}  // namespace weft::detail
