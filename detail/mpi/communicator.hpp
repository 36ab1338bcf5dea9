#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/core/integer.hpp>
#include <weft/detail/mpi/node_share.hpp>

// MPI's C++ bindings left the standard, and need a library of their own.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// The processes, and how they come to throw one exception.
//
// Work that can fail on one process goes through `attempt`. A process that has failed skips all such work,
// but still sends and receives whatever the others wait for, until they next agree.

namespace weft::detail::mpi {

/// MPI counts in ints.
inline constexpr int64_t longest_message = int64_t{1} << 30;

class communicator {
public:
    /// The first call starts MPI, unless the program has.
    static communicator& shared() {
        if (started_ == nullptr) start(MPI_COMM_WORLD);
        return *started_;
    }

    static void start(MPI_Comm given) {
        if (started_ != nullptr)
            throw backend_error("use_communicator: call it once, before any other distributed work");
        if (given == MPI_COMM_NULL) throw backend_error("use_communicator: the communicator is null");
        require_unfinalized();
        int is_running = 0, level = 0;
        MPI_Initialized(&is_running);
        if (is_running == 0) {
            MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
            static_cast<void>(std::atexit([] {
                if (!is_finalized()) MPI_Finalize();
            }));
        }
        // Never destroyed: static objects may hold distributed arrays.
        started_ = new communicator(given);
        static_cast<void>(std::atexit([] { started_->print_unthrown(); }));
    }

    static void require_unfinalized() {
        if (is_finalized()) throw backend_error("MPI has been finalized, so nothing more can be distributed");
    }

    [[nodiscard]] MPI_Comm handle() const { return handle_; }
    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }

    void attempt(function_ref<void()> work) {
        if (failure_) return;
        try {
            work();
        } catch (const shape_error& thrown) {
            failure_ = {raise<shape_error>, thrown.what()};
        } catch (const index_error& thrown) {
            failure_ = {raise<index_error>, thrown.what()};
        } catch (const format_error& thrown) {
            failure_ = {raise<format_error>, thrown.what()};
        } catch (const memory_error& thrown) {
            failure_ = {raise<memory_error>, thrown.what()};
        } catch (const backend_error& thrown) {
            failure_ = {raise<backend_error>, thrown.what()};
        } catch (const std::bad_alloc&) {
            failure_ = {raise<memory_error>, "host: out of memory"};
        } catch (const std::exception& thrown) {
            failure_ = {raise<error>, thrown.what()};
        }
    }

    /// Calls a user's function, which may communicate, and so runs even after a failure. Whatever it throws
    /// is this process's exception at the next agreement. The others get one of weft's, with the same
    /// message.
    void call_user(function_ref<void()> function) {
        try {
            function();
        } catch (...) {
            if (failure_) return;
            try {
                attempt([] { throw; });
            } catch (...) {
                failure_ = {raise<error>, text("a function threw an exception on process ", rank_)};
            }
            if (failure_) failure_->original = std::current_exception();
        }
    }

    [[nodiscard]] bool has_failed() const { return failure_.has_value(); }

    /// The least of these, over all processes, goes to `throw_if_failed`.
    [[nodiscard]] int status() const { return failure_ ? rank_ : size_; }

    /// Throws the exception of process `first` on all of them.
    void throw_if_failed(int first) {
        if (first == size_) return;
        failure found = std::exchange(failure_, std::nullopt).value_or(failure{});
        std::array<int, 2> head{0, static_cast<int>(found.message.size())};
        while (first == rank_ && raisers[static_cast<std::size_t>(head[0])] != found.raise) ++head[0];
        MPI_Bcast(head.data(), 2, MPI_INT, first, handle_);
        found.message.resize(static_cast<std::size_t>(head[1]));
        MPI_Bcast(found.message.data(), head[1], MPI_CHAR, first, handle_);
        if (found.original) std::rethrow_exception(found.original);
        raisers[static_cast<std::size_t>(head[0])](found.message);
    }

    void agree() { static_cast<void>(greatest(0)); }

    /// Attempts the work, and agrees.
    void on_all(function_ref<void()> work) {
        attempt(work);
        agree();
    }

    /// It agrees too.
    [[nodiscard]] int64_t greatest(int64_t own) {
        std::array<int64_t, 2> found{own, -status()};
        MPI_Allreduce(MPI_IN_PLACE, found.data(), 2, MPI_INT64_T, MPI_MAX, handle_);
        throw_if_failed(static_cast<int>(-found[1]));
        return found[0];
    }

    /// Each process's value, in their order.
    template <class T>
        requires std::is_trivially_copyable_v<T>
    [[nodiscard]] std::vector<T> from_each(const T& own) const {
        std::vector<T> found(static_cast<std::size_t>(size_));
        MPI_Allgather(&own, sizeof(T), MPI_BYTE, found.data(), sizeof(T), MPI_BYTE, handle_);
        return found;
    }

    /// Gives each process a count, and returns those that they give this one.
    [[nodiscard]] std::vector<int64_t> swap_counts(const std::vector<int64_t>& given) const {
        std::vector<int64_t> found(given.size());
        MPI_Alltoall(given.data(), 1, MPI_INT64_T, found.data(), 1, MPI_INT64_T, handle_);
        return found;
    }

    void broadcast(void* first, int64_t bytes, int from) const {
        for (int64_t done = 0; done < bytes; done += longest_message) {
            MPI_Bcast(static_cast<std::byte*>(first) + done,
                      static_cast<int>(smaller(bytes - done, longest_message)), MPI_BYTE, from, handle_);
        }
    }

private:
    using raiser = void (*)(const std::string&);

    template <class Error>
    static void raise(const std::string& message) {
        throw Error(message);
    }

    static constexpr std::array<raiser, 6> raisers{raise<error>,        raise<shape_error>,
                                                   raise<index_error>,  raise<format_error>,
                                                   raise<memory_error>, raise<backend_error>};

    struct failure {
        raiser raise;
        std::string message;
        std::exception_ptr original{};
    };

    explicit communicator(MPI_Comm given) {
        MPI_Comm_dup(given, &handle_);
        MPI_Comm_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
        MPI_Comm_rank(handle_, &rank_);
        MPI_Comm_size(handle_, &size_);
        meet_neighbours();
    }

    /// The processes that share this one's memory.
    void meet_neighbours() const {
        MPI_Comm node = MPI_COMM_NULL;
        MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
        int place = 0, count = 1;
        MPI_Comm_rank(node, &place);
        MPI_Comm_size(node, &count);
        const core_set own = own_cores();
        std::vector<core_set> cores(static_cast<std::size_t>(count));
        MPI_Allgather(&own, sizeof own, MPI_BYTE, cores.data(), sizeof own, MPI_BYTE, node);
        MPI_Comm_free(&node);
        share_node_with(cores, place);
    }

    static bool is_finalized() {
        int is_over = 0;
        MPI_Finalized(&is_over);
        return is_over != 0;
    }

    void print_unthrown() const {
        if (!failure_) return;
        static_cast<void>(std::fputs(
            text("weft: an error on process ", rank_, " was still pending at exit: ", failure_->message, "\n")
                .c_str(),
            stderr));
    }

    static inline communicator* started_ = nullptr;
    MPI_Comm handle_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 1;
    std::optional<failure> failure_;
};

/// Messages that travel together. Between two processes, sends and receives pair up in the order of their
/// posting.
class messages {
public:
    messages() = default;
    messages(const messages&) = delete;
    messages& operator=(const messages&) = delete;
    ~messages() { wait(); }

    void send(int peer, const void* first, int64_t bytes) {
        for (int64_t done = 0; done < bytes; done += longest_message) {
            MPI_Isend(static_cast<const std::byte*>(first) + done,
                      static_cast<int>(smaller(bytes - done, longest_message)), MPI_BYTE, peer, 0,
                      communicator::shared().handle(), &requests_.emplace_back());
        }
    }

    void receive(int peer, void* first, int64_t bytes) {
        for (int64_t done = 0; done < bytes; done += longest_message) {
            MPI_Irecv(static_cast<std::byte*>(first) + done,
                      static_cast<int>(smaller(bytes - done, longest_message)), MPI_BYTE, peer, 0,
                      communicator::shared().handle(), &requests_.emplace_back());
        }
    }

    void wait() {
        if (requests_.empty()) return;
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
        requests_.clear();
    }

private:
    std::vector<MPI_Request> requests_;
};

}  // namespace weft::detail::mpi
