#pragma once

#include <weft/detail/replay/saved_stages.hpp>
#include <weft/detail/replay/tape.hpp>
#include <weft/detail/runtime/slabs.hpp>

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace weft::detail {

/// Writes the calling thread's work to a tape.
template <class B>
class tape_recorder final : public recorder {
public:
    static counted_ptr<tape<B>> run(function_ref<void()> function) {
        const unrecorded outside;  // a recording within another is one of its own
        auto* const written = new tape<B>;
        counted_ptr<tape<B>> owner(written, written);
        tape_recorder(*written).write(function);
        return owner;
    }

    bool took(kernel& work, void (*start)(kernel&)) override {
        keep(work);
        if (!saves_records) return false;
        const slab_stage only{&work, true};
        add([stages = lasting({&only, 1}), start] { start(*stages().front().work); });
        return true;
    }

    bool took(const slab_plan& plan, bool (*start)(const slab_plan&)) override {
        for (const slab_stage& stage : plan.stages()) keep(*stage.work);
        if (saves_records)
            add([stages = lasting(plan.stages()), plan, start] { start(plan.over(stages())); });
        return saves_records;
    }

    bool took(std::span<const slab_stage> given, void (*start)(std::span<const slab_stage>)) override {
        for (const slab_stage& stage : given) keep(*stage.work);
        if (saves_records) add([stages = lasting(given), start] { start(stages()); });
        return saves_records;
    }

    void keep(const kernel& work) override {
        if (work.matrix != nullptr) kept.add(counted_ptr<pattern_facts>(work.matrix, work.matrix));
        for (const operand& each : work.operands) {
            if (each.storage != nullptr) keep(*each.storage, each.is(role::target));
        }
    }

    void keep(const buffer& storage, bool is_written) override {
        if (!is_earlier_array(storage)) return;
        const auto [found, is_new] = places_.try_emplace(&storage, tape_.arrays_.size());
        if (is_new) add_array(storage);
        if (is_written) tape_.arrays_[found->second].type = &written_array;
    }

    const buffer& lasting(const buffer& storage) override {
        if (is_earlier_array(storage)) {
            keep(storage, false);
            return storage;
        }
        // Launches tell operands apart by their buffers' addresses, so equal ones must stay equal.
        const buffer*& known = aliases_[&storage];
        if (known == nullptr || known->handle() != storage.handle()) known = &kept.add(storage.alias());
        return *known;
    }

    const kernel& lasting(const kernel& work) override {
        keep(work);
        const slab_stage only{const_cast<kernel*>(&work), true};  // it is only copied
        return *lasting({&only, 1})().front().work;
    }

    function_ref<std::span<slab_stage>()> lasting(std::span<const slab_stage> stages) override {
        return kept.add(saved_stages(stages, *this));
    }

    void clear(const buffer& storage, std::size_t bytes) override {
        require_own(storage);
        keep(storage, true);
        if constexpr (device_graph<B>::exists) {
            // A graph passes from one kernel to the next sooner than to or from a memset.
            const std::size_t words = storage.misalignment() == 0 ? bytes / sizeof(int64_t) : 0;
            fill_with_zeros<int64_t>(storage, 0, words);
            fill_with_zeros<std::uint8_t>(storage, words * sizeof(int64_t), bytes);
        } else {
            add([&cleared = lasting(storage), bytes] { engine<B>::clear(cleared, bytes); });
        }
    }

    /// The elements are fixed, like a C++ scalar. Later statements may change the array, so each replay
    /// copies them into it.
    void upload(const buffer& to, const void* from, std::size_t bytes, std::size_t first_byte) override {
        require_own(to);
        keep(to, true);
        const buffer& elements = [&]() -> const buffer& {
            const unrecorded now;
            const buffer& copy = kept.add(buffer(engine<B>::memory(), bytes));
            engine<B>::upload(copy, from, bytes);
            return copy;
        }();
        engine<B>::template run<copy_array<std::int32_t, std::uint8_t>>(
            static_cast<int64_t>(bytes), part_of<std::uint8_t>(elements, 0, bytes),
            part_of<std::uint8_t>(to, first_byte, first_byte + bytes));
    }

    void add_undo(function_ref<void()> launch) override {
        auto& steps = tape_.steps_;
        const auto first = std::ssize(steps);
        const statistics counts = counters<B>();
        launch();
        counters<B>().launches = counts.launches;
        for (auto each = steps.begin() + first; each != steps.end(); ++each)
            tape_.undo_.push_back({*each, static_cast<std::size_t>(first), 0});
        steps.erase(steps.begin() + first, steps.end());
    }

    void end_undo() noexcept override {
        for (; ended_undo_ != tape_.undo_.size(); ++ended_undo_)
            tape_.undo_[ended_undo_].end = tape_.steps_.size();
    }

    const buffer& faults() override {
        if (tape_.faults_.handle() == nullptr) {
            const unrecorded now;
            buffer zeros = allocate<B, index_fault>(1);
            engine<B>::clear(zeros, sizeof(index_fault));
            tape_.faults_ = std::move(zeros);
        }
        return tape_.faults_;
    }

    pool_block take(pool& from, std::size_t bytes) override {
        if (&from != &tape_.memory_.source()) refuse_to_record(unrecordable::other_backend);
        // Most die young, and looking at all each time would take time in the square of their number.
        constexpr std::size_t young = 64;
        free_dead_arrays(new_arrays_.size() > 2 * survivors_ ? new_arrays_.size() : young);
        return tape_.memory_.take(bytes);
    }

    bool took_back(const pool_block& freed) noexcept override { return tape_.memory_.took_back(freed); }

    void add_new_array(const buffer& storage) override { new_arrays_.push_back(storage.shared()); }

    void require_replaceable(const buffer& storage) const override {
        if (is_earlier_array(storage)) refuse_to_record(unrecordable::resize);
    }

    void switch_counts() noexcept override { std::swap(counters<B>(), tape_.counts_); }

private:
    static constexpr bool saves_records = engine<B>::synchronous;

    static constexpr operand_type array_as(unsigned roles) {
        return {{}, 0, 0, 0, 0, roles, true, false, false};
    }
    static constexpr operand_type read_array = array_as(0);
    static constexpr operand_type written_array = array_as(role::target);

    explicit tape_recorder(tape<B>& written) : recorder(B::name, written.kept_), tape_(written) {
        if constexpr (device_graph<B>::exists) capture = &written.graph_;
        if constexpr (requires { engine<B>::context_check(); }) add(engine<B>::context_check());
    }

    ~tape_recorder() = default;

    void write(function_ref<void()> function) {
        switch_counts();
        active_recorder = this;
        try {
            function();
        } catch (...) {
            stop();
            throw;
        }
        stop();
        if (has_half_a_fuse) throw error("record: a fuse threw after some of its statements were recorded");
        for (const shared_buffer& each : new_arrays_) add_array(*each).type = &written_array;
        if constexpr (device_graph<B>::exists) tape_.graph_.finish();
    }

    void stop() {
        free_dead_arrays(new_arrays_.size());
        active_recorder = nullptr;
        switch_counts();
        counters<B>().compiles += tape_.counts_.compiles;
        // Nothing has run yet that would fill the arrays that outlive the function.
        for (const shared_buffer& each : new_arrays_) engine<B>::clear(*each, each->block().bytes);
    }

    void add_step(function_ref<void()> step) override { tape_.steps_.push_back(step); }

    /// The function's own arrays are held from the start, so that their blocks come back here, wherever their
    /// other owners end.
    void free_dead_arrays(std::size_t newest) {
        const bool sees_all = newest >= new_arrays_.size();
        const auto first = sees_all ? new_arrays_.begin() : new_arrays_.end() - static_cast<int64_t>(newest);
        const auto is_dead = [](const shared_buffer& each) { return !each.has_other_owners(); };
        new_arrays_.erase(std::remove_if(first, new_arrays_.end(), is_dead), new_arrays_.end());
        if (sees_all) survivors_ = new_arrays_.size();
    }

    [[nodiscard]] bool is_earlier_array(const buffer& storage) const {
        return storage.is_shared() && storage.handle() != nullptr && !tape_.memory_.has_lent(storage.block());
    }

    operand& add_array(const buffer& storage) {
        kept.add(storage.shared());
        return tape_.arrays_.emplace_back(operand{&read_array, &storage, 0, nullptr, reason::result});
    }

    void require_own(const buffer& storage) const {
        if (storage.is_pooled() && !storage.is_from(tape_.memory_.source()))
            refuse_to_record(unrecordable::other_backend);
    }

    template <class T>
    static load_node<T, 1> part_of(const buffer& storage, std::size_t first, std::size_t last) {
        auto part = make_load<T>(storage, shape_of_rank<1>{static_cast<int64_t>(last - first)});
        part.op.address.offset = static_cast<int64_t>(first);
        return part;
    }

    template <class T>
    static void fill_with_zeros(const buffer& storage, std::size_t first, std::size_t last) {
        if (first == last) return;
        const auto part = part_of<T>(storage, first, last);
        engine<B>::template run<fill_array<std::int32_t, T>>(part.shape[0], scalar_argument<T>{0}, part);
    }

    tape<B>& tape_;
    std::vector<shared_buffer> new_arrays_;
    std::size_t survivors_ = 0;  // when all of those were last looked at
    std::size_t ended_undo_ = 0;
    std::unordered_map<const buffer*, std::size_t> places_;  // in the tape's arrays
    std::unordered_map<const buffer*, const buffer*> aliases_;
};

}  // namespace weft::detail
