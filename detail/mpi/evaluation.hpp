#pragma once

#include <weft/detail/frontend/imagined_results.hpp>
#include <weft/detail/mpi/blocks.hpp>
#include <weft/detail/mpi/device.hpp>
#include <weft/detail/mpi/totals.hpp>

#include <string>

// One statement or `fuse` on one process: its memory, its open totals, and whether the others must hear from
// it. Every process makes the same calls here, whatever its rows.

namespace weft::detail::mpi {

/// Part of some message memory.
struct message_room {
    const message_memory* memory;
    int64_t first_byte;

    /// The same bytes as packed rows.
    template <class T, std::size_t Axis, std::size_t Rank>
    [[nodiscard]] load_node<T, Rank> as_rows(const shape_of_rank<Rank>& shape, int64_t first_row = 0) const {
        const int64_t offset = first_byte / int64_t{sizeof(T)} + first_row * row_elements<Axis>(shape);
        return {{&memory->storage, packed<Axis>(shape, offset)}, shape, {}};
    }
};

/// What `explain` gathers in place of a run.
struct description {
    std::string (*of_kernels)(const dry_run&);
    bool shows_messages;
    std::string text{};
    std::vector<named_result> names{};
};

class evaluation {
public:
    communicator& processes = communicator::shared();
    device& own;

    explicit evaluation(device& given, description* dry = nullptr)
        : own(given), dry_(dry), arena_found_(given.arena_used) {
        require_no_recording(unrecordable::distributed_work);
        communicator::require_unfinalized();
    }

    evaluation(const evaluation&) = delete;
    evaluation& operator=(const evaluation&) = delete;
    ~evaluation() { own.arena_used = arena_found_; }

    /// Null unless nothing is to run.
    [[nodiscard]] description* dry() const { return dry_; }

    void note(const std::string& line) const {
        if (dry_ != nullptr && dry_->shows_messages) dry_->text += line + "\n";
    }

    void attempt(function_ref<void()> work) const {
        if (dry_ == nullptr) processes.attempt(work);
    }

    /// For work that is likely to fail on one process alone.
    void risk(function_ref<void()> work) {
        attempt(work);
        doubt();
    }

    /// For such work that has been attempted already.
    void doubt() { is_in_doubt_ = true; }

    /// Throws on all if one has failed. It sends nothing unless there was a `risk`, or totals are open.
    void settle() {
        if (!totals_.is_empty()) {
            if (dry_ == nullptr) totals_.all_reduce(processes, own);
            note(totals_.summary());
            totals_.clear();
        } else if (is_in_doubt_ && dry_ == nullptr) {
            processes.agree();
        }
        is_in_doubt_ = may_lack_room_ = false;
    }

    /// Before any message is sent.
    void settle_rooms() {
        if (may_lack_room_) settle();
    }

    total_batch& totals() { return totals_; }

    template <class T>
    T& keep(T value) {
        return kept_.add(std::move(value));
    }

    /// It is empty if this process has failed.
    const buffer& temporary(int64_t count, int64_t element_bytes) {
        buffer& storage = keep(buffer{});
        risk([&] { storage = own.allocate(bytes_in(count, element_bytes)); });
        return storage;
    }

    /// `most` is the same on all processes, and no less than any one's `bytes`. Unless that fits the arena,
    /// they must `settle_rooms` before they send.
    message_room room(int64_t bytes, int64_t most) {
        if (most <= device::arena_bytes - own.arena_used) {
            if (dry_ == nullptr && !own.arena.storage.is_pooled()) {
                message_memory made;
                processes.on_all([&] { made = own.new_memory(device::arena_bytes); });
                own.arena = std::move(made);
            }
            // This process alone may have changed its device. If it fails, the old staging still serves MPI.
            if (own.arena.storage.is_outdated())
                attempt([&] { own.arena = own.new_memory(device::arena_bytes); });
            return {&own.arena,
                    std::exchange(own.arena_used, own.arena_used + divide_up(most, alignment) * alignment)};
        }
        return own_room(bytes);
    }

    message_room own_room(int64_t bytes) {
        message_memory& memory = keep(message_memory{});
        risk([&] { memory = own.new_memory(bytes); });
        may_lack_room_ = true;
        return {&memory, 0};
    }

    /// It stops at a size that no memory has.
    static int64_t bytes_in(int64_t count, int64_t each) {
        int64_t bytes = 0;
        return __builtin_mul_overflow(count, each, &bytes) ? int64_t{1} << 62 : bytes;
    }

private:
    static constexpr int64_t alignment = 256;

    description* dry_;
    int64_t arena_found_;
    bool is_in_doubt_ = false;
    bool may_lack_room_ = false;
    keeper kept_;
    total_batch totals_;
};

/// An evaluation that can run kernels on B. Unless it `Launches`, it describes them.
template <class B, bool Launches = true>
class evaluation_on : public evaluation {
public:
    using backend = B;

    explicit evaluation_on(description* dry_text = nullptr) : evaluation(device_of<B>(), dry_text) {}

    /// Runs the statements that `make()` gives, in a tuple, on this process alone.
    template <class Make>
    void run_here(const Make& make) {
        if constexpr (Launches) {
            attempt([&] { hana::unpack(make(), [](const auto&... work) { detail::execute<B>(work...); }); });
        } else {
            const auto statements = make();
            const auto run = [&](dry_executor& executor) {
                hana::unpack(statements,
                             [&](const auto&... work) { detail::run_statements(executor, work...); });
            };
            dry()->text += dry()->of_kernels(dry_run_on<B>(dry()->names, run));
        }
    }

    /// A statement that only moves data, and counts only as launches.
    template <class Combine = void, class Value, class Target>
    void move([[maybe_unused]] const Value& value, [[maybe_unused]] const Target& target) {
        if constexpr (Launches) {
            if (element_count(target.shape) == 0) return;
            as_part_of_kernel([&] {
                attempt([&] { detail::execute<B>(detail::make_write(write<Combine>{}, value, target)); });
            });
        }
    }

    static void as_part_of_kernel(function_ref<void()> work) {
        statistics& counts = counters<B>();
        const statistics before = counts;
        work();
        counts.kernels = before.kernels;
        counts.cuts = before.cuts;
    }

    template <class T, std::size_t Axis, std::size_t Rank>
    divided_node<T, Rank, Axis> divided_temporary(const shape_of_rank<Rank>& shape, const division& rows) {
        const buffer& storage =
            temporary(own_block(rows).size(), bytes_in(row_elements<Axis>(shape), sizeof(T)));
        return make_divided<T, Axis>({&storage, nullptr}, shape, rows);
    }

    template <class T, std::size_t Rank>
    load_node<T, Rank> replicated_temporary(const shape_of_rank<Rank>& shape) {
        return make_load<T>(temporary(element_count(shape), sizeof(T)), shape);
    }
};

}  // namespace weft::detail::mpi
