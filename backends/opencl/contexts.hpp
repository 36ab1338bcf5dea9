#pragma once

#include <weft/backends/opencl/program.hpp>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <utility>

namespace weft::detail::opencl {

struct open_device : device {
    program_cache programs{*this};
    const bool is_adopted;

    open_device(opencl_device chosen, cl::Context owner, cl::CommandQueue queue, bool adopted)
        : device(std::move(chosen), std::move(owner), std::move(queue)), is_adopted(adopted) {}
};

/// The contexts that weft has made or adopted, of which one is in use. The others stay open, so that their
/// arrays work again on a return. Nothing may be evaluated during a change.
class contexts {
public:
    static contexts& all() {
        // Never destroyed: static arrays may outlive any other static object, and the driver too.
        static contexts& instance = *new contexts;
        return instance;
    }

    open_device& current() {
        require_own_driver();
        open_device* found = current_.load(std::memory_order_acquire);
        if (found == nullptr) {
            const std::scoped_lock lock(mutex_);
            if (current_ == nullptr) current_ = &own_context_for(default_device());
            found = current_;
        }
        // A thread's objects are destroyed before any static one, the driver's among them. PoCL crashes if
        // the program ends while it is still compiling a queued kernel.
        thread_local const finish_at_exit guard;
        return *found;
    }

    [[nodiscard]] bool is_open() const { return current_ != nullptr; }

    void use(const opencl_device& chosen) {
        const std::scoped_lock lock(mutex_);
        current_ = &own_context_for(chosen);
    }

    void adopt(cl_command_queue given) {
        if (given == nullptr) throw backend_error("use_opencl_queue: the queue is null");
        start_driver();
        const cl::CommandQueue queue(given, true);
        if ((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
            throw backend_error("use_opencl_queue: the queue runs out of order. Give weft an in-order one");
        const cl::Context context = queue.getInfo<CL_QUEUE_CONTEXT>();
        const cl::Device id = queue.getInfo<CL_QUEUE_DEVICE>();
        const opencl_device facts = describe_device(id);
        require_usable(facts);

        const std::scoped_lock lock(mutex_);
        const auto known = std::find_if(open_.begin(), open_.end(), [&](const open_device& each) {
            return each.context() == context() && each.id() == id();
        });
        if (known != open_.end()) known->replace_queue(queue);
        current_ = known != open_.end() ? &*known : &open_.emplace_back(facts, context, queue, true);
    }

    void release() {
        require_own_driver();
        const std::scoped_lock lock(mutex_);
        current_ = nullptr;
        open_.clear();
    }

private:
    struct finish_at_exit {
        ~finish_at_exit() {
            if (driver_owner.is_an_ancestor()) return;
            const std::scoped_lock lock(all().mutex_);
            if (const open_device* last = all().current_) clFinish(last->turn().queue);
        }
    };

    open_device& own_context_for(const opencl_device& chosen) {
        for (open_device& each : open_) {
            if (each.is_adopted || each.id() != chosen.id) continue;
            each.restore_queue();
            return each;
        }
        require_usable(chosen);
        const cl::Device id(chosen.id, true);
        cl_int status = CL_SUCCESS;
        const cl::Context context(id, nullptr, nullptr, nullptr, &status);
        check(status, "creating a context");
        const cl::CommandQueue queue(context, id, 0, &status);
        check(status, "creating a queue");
        return open_.emplace_back(chosen, context, queue, false);
    }

    std::mutex mutex_;
    std::list<open_device> open_;
    std::atomic<open_device*> current_{nullptr};
};

inline open_device& current_device() { return contexts::all().current(); }

}  // namespace weft::detail::opencl
