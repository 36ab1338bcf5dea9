#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/error.hpp>
#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/runtime/memory/blocks.hpp>
#include <weft/detail/runtime/memory/keeper.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

// What evaluation needs to know of `record`. The rest is in detail/replay/, which only <weft/solve.hpp>
// includes.

namespace weft::detail {

class buffer;
struct kernel;
struct slab_stage;
class slab_plan;
class launch_capture;

/// Takes a thread's work in place of its back end. `cpu` hands over kernels' records, and a GPU's back end
/// its finished launches.
class recorder {
public:
    const std::string_view backend;
    keeper& kept;                       ///< it lives as long as the recording
    launch_capture* capture = nullptr;  ///< on `cuda`
    bool has_half_a_fuse = false;       ///< one threw after some of its statements were taken

    recorder(std::string_view name, keeper& values) : backend(name), kept(values) {}
    recorder(const recorder&) = delete;
    recorder& operator=(const recorder&) = delete;

    /// Each replay will call `step()`.
    template <class Step>
    void add(Step step) {
        add_step(kept.add(std::move(step)));
    }

    // Each keeps what the kernel touches. If it returns false, the caller starts the kernel, and the back end
    // records the launches.
    virtual bool took(kernel& work, void (*start)(kernel&)) = 0;
    virtual bool took(const slab_plan& plan, bool (*start)(const slab_plan&)) = 0;
    virtual bool took(std::span<const slab_stage> stages, void (*start)(std::span<const slab_stage>)) = 0;

    /// Keeps arrays and patterns alive, and lets a replay's errors spoil those that it writes.
    virtual void keep(const kernel& work) = 0;
    virtual void keep(const buffer& storage, bool is_written) = 0;

    // Copies that last as long as the recording. Launches change records, so stages come as a function that
    // gives them afresh.
    virtual const buffer& lasting(const buffer& storage) = 0;
    virtual const kernel& lasting(const kernel& work) = 0;
    virtual function_ref<std::span<slab_stage>()> lasting(std::span<const slab_stage> stages) = 0;

    virtual void clear(const buffer& storage, std::size_t bytes) = 0;
    virtual void upload(const buffer& to, const void* from, std::size_t bytes, std::size_t first_byte) = 0;

    /// What `launch` records runs only if a later step fails, before `end_undo`: see `undo_log`.
    virtual void add_undo(function_ref<void()> launch) = 0;
    virtual void end_undo() noexcept = 0;

    /// One `index_fault`, where a replay's kernels leave their first bad index.
    virtual const buffer& faults() = 0;

    // Blocks that are freed stay with the recording, and serve its later work.
    virtual pool_block take(pool& from, std::size_t bytes) = 0;
    virtual bool took_back(const pool_block& freed) noexcept = 0;
    virtual void add_new_array(const buffer& storage) = 0;

    /// Throws if an array from before the recording would lose these elements.
    virtual void require_replaceable(const buffer& storage) const = 0;

    /// Exchanges the thread's stats for those of the work that really runs, or back.
    virtual void switch_counts() noexcept = 0;

protected:
    ~recorder() = default;

    virtual void add_step(function_ref<void()> step) = 0;
};

inline constinit thread_local recorder* active_recorder = nullptr;

/// While it lives, the thread's work really runs. It is for what is built once and cached, from data that no
/// statement changes.
class unrecorded {
public:
    unrecorded() : paused_(std::exchange(active_recorder, nullptr)) {
        if (paused_ != nullptr) paused_->switch_counts();
    }
    unrecorded(const unrecorded&) = delete;
    unrecorded& operator=(const unrecorded&) = delete;
    ~unrecorded() {
        if (paused_ != nullptr) paused_->switch_counts();
        active_recorder = paused_;
    }

private:
    recorder* paused_;
};

enum class unrecordable { host_read, wait, size_from_data, resize, distributed_work, other_backend };

[[noreturn]] void refuse_to_record(unrecordable cause);

inline void require_no_recording(unrecordable cause) {
    if (active_recorder != nullptr) refuse_to_record(cause);
}

/// Null unless the thread is recording. It throws if that is for another back end.
template <class B>
recorder* recorder_for() {
    recorder* const found = active_recorder;
    if (found != nullptr && found->backend != B::name) refuse_to_record(unrecordable::other_backend);
    return found;
}

/// For an assignment that gives an array new storage.
inline void require_replaceable(const buffer& storage) {
    if (active_recorder != nullptr) active_recorder->require_replaceable(storage);
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void refuse_to_record(unrecordable cause) {
    switch (cause) {
        case unrecordable::host_read:
            throw error(
                "record: a host read (item, to_host, at, printing, saving or a copy to another back end) "
                "cannot be recorded. Store the value in an array, and read that after a replay");
        case unrecordable::wait:
            throw error("record: a wait for the back end cannot be recorded. Synchronize after a replay");
        case unrecordable::size_from_data:
            throw error(
                "record: a size that depends on data (a mask, unique or a new sparse pattern) cannot be "
                "recorded. Make that array or matrix before the recording");
        case unrecordable::resize:
            throw error(
                "record: an assignment would resize an array, or change a matrix's pattern, which a replay "
                "cannot repeat. Give it that shape before the recording");
        case unrecordable::distributed_work:
            throw error("record: work on distributed arrays cannot be recorded. Record work on local(x)");
        default:
            throw error(text("record: work on another back end cannot be part of a recording on ",
                             active_recorder->backend));
    }
}

#endif

}  // namespace weft::detail
