#pragma once

#include <weft/backends/opencl/build.hpp>

#include <cstddef>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace weft::detail::opencl {

/// Either bytes that are passed by value, or else a buffer.
struct argument {
    std::span<const std::byte> bytes;
    void* memory = nullptr;
};

template <class T>
argument argument_of(const T& value) {
    return {std::as_bytes(std::span(&value, 1))};
}

inline argument argument_of(void* memory) { return {{}, memory}; }

/// A program that all threads share.
class program {
public:
    explicit program(const device& target) : target_(target) {}

    /// Threads that want the same source wait for one build. After a failure, the next tries again.
    void build_once(const program_builder& builder, const std::string& source) {
        const std::scoped_lock lock(mutex_);
        if (program_() == nullptr) program_ = builder.build(source);
    }

    void enqueue(std::string_view name, std::span<const argument> arguments, std::int64_t teams,
                 std::int64_t threads) {
        // A kernel object holds its arguments until it is enqueued.
        const std::scoped_lock lock(mutex_);
        cl::Kernel& entry = kernel_named(name);
        for (cl_uint i = 0; i < arguments.size(); ++i) {
            auto* const memory = target_.own(arguments[i].memory);
            const auto bytes =
                arguments[i].bytes.empty() ? std::as_bytes(std::span(&memory, 1)) : arguments[i].bytes;
            check(entry.setArg(i, bytes.size(), bytes.data()), "setting a kernel's arguments");
        }
        const auto local = static_cast<std::size_t>(threads);
        const std::size_t global = static_cast<std::size_t>(teams) * local;
        check(clEnqueueNDRangeKernel(target_.turn().queue, entry(), 1, nullptr, &global, &local, 0, nullptr,
                                     nullptr),
              "launching a kernel");
    }

private:
    cl::Kernel& kernel_named(std::string_view name) {
        if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second;
        cl_int status = CL_SUCCESS;
        cl::Kernel created(program_, std::string(name).c_str(), &status);
        check(status, "creating a kernel");
        return kernels_.emplace(name, std::move(created)).first->second;
    }

    const device& target_;
    cl::Program program_;
    std::mutex mutex_;
    std::map<std::string, cl::Kernel, std::less<>> kernels_;
};

/// One device's programs. A build holds up only the threads that need it.
class program_cache {
public:
    explicit program_cache(const device& target) : target_(target), builder_(target) {}

    /// The address `tag` stands for what `write_source()` returns, which is therefore called once.
    template <class Write>
    program& find(const void* tag, const Write& write_source) {
        program* known = tagged(tag);
        return known != nullptr ? *known : add(tag, write_source());
    }

private:
    program* tagged(const void* tag) {
        const std::scoped_lock lock(mutex_);
        const auto found = by_tag_.find(tag);
        return found == by_tag_.end() ? nullptr : found->second;
    }

    program& add(const void* tag, const std::string& source) {
        std::unique_lock lock(mutex_);
        program& entry = by_source_.try_emplace(source, target_).first->second;
        lock.unlock();
        entry.build_once(builder_, source);
        lock.lock();
        by_tag_.emplace(tag, &entry);
        return entry;
    }

    const device& target_;
    program_builder builder_;
    std::mutex mutex_;
    std::unordered_map<std::string, program> by_source_;
    std::unordered_map<const void*, program*> by_tag_;
};

}  // namespace weft::detail::opencl
