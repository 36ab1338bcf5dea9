#pragma once

#include <weft/backends/opencl/build.hpp>
#include <weft/backends/opencl/kernel_object.hpp>

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

namespace weft::detail::opencl {

/// A program that all threads share.
class program {
public:
    explicit program(const device& target) : target_(target) {}

    /// Threads that want the same source wait for one build. After a failure, the next tries again.
    void build_once(const program_builder& builder, const std::string& source) {
        const std::scoped_lock lock(mutex_);
        if (program_() == nullptr) program_ = builder.build(source);
    }

    /// `pass_arguments` takes a `kernel_object`.
    template <class Pass>
    void enqueue(std::string_view name, int64_t teams, int64_t threads, const Pass& pass_arguments) {
        // A kernel object holds its arguments until it is enqueued.
        const std::scoped_lock lock(mutex_);
        kernel_object& entry = kernel_named(name);
        entry.start();
        pass_arguments(entry);
        entry.enqueue(teams, threads);
    }

private:
    kernel_object& kernel_named(std::string_view name) {
        const bool is_recorded = active_recorder != nullptr;
        if (const auto found = kernels_.find(name); found != kernels_.end() && !is_recorded)
            return found->second;
        cl_int status = CL_SUCCESS;
        cl::Kernel created(program_, std::string(name).c_str(), &status);
        check(status, "creating a kernel");
        if (is_recorded) return recorded_.emplace(target_, std::move(created));
        return kernels_.try_emplace(std::string(name), target_, std::move(created)).first->second;
    }

    const device& target_;
    cl::Program program_;
    std::mutex mutex_;
    std::map<std::string, kernel_object, std::less<>> kernels_;
    std::optional<kernel_object>
        recorded_;  // each recorded launch has a kernel to itself, with its arguments
};

/// An address for each variant of a program, as `program_cache` wants.
template <class Variant>
class variant_tags {
public:
    const void* of(const Variant& variant) {
        const std::scoped_lock lock(mutex_);
        return &*variants_.insert(variant).first;
    }

private:
    std::mutex mutex_;
    std::set<Variant> variants_;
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
