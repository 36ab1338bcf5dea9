#pragma once

#include <weft/backends/opencl/contexts.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <vector>

namespace weft::detail::offload {

struct buffer_use {
    const buffer* storage;
    bool is_written;

    [[nodiscard]] cl_mem memory() const { return static_cast<cl_mem>(storage->handle()); }
};

inline bool can_map(std::span<const buffer_use> uses) {
    return std::all_of(uses.begin(), uses.end(), [](const buffer_use& use) {
        return use.memory() == nullptr || opencl::is_open_to_host(use.memory(), use.is_written);
    });
}

/// OpenCL buffers as host memory. It starts once the work queued before it is done, and work queued after it
/// sees what the host wrote.
class mapping {
public:
    explicit mapping(std::span<const buffer_use> uses) : mapped_{opencl::current_device().sole_turn(), {}} {
        // Regions that are mapped for writing may not overlap, so one spans all that is used of a buffer.
        for (const buffer_use& use : uses) {
            if (opencl::current_device().own(use.memory()) == nullptr) continue;
            region& place = mapped_.regions[use.memory()];
            const borrowed_place& lent = use.storage->place();
            place.flags |= use.is_written ? CL_MAP_WRITE : 0;
            place.start = std::min(place.start, static_cast<std::size_t>(lent.first_byte));
            place.end = std::max(place.end, use.storage->is_pooled()
                                                ? opencl::memory_info<std::size_t>(use.memory(), CL_MEM_SIZE)
                                                : static_cast<std::size_t>(lent.end_byte));
        }
        for (auto& [memory, place] : mapped_.regions) {
            cl_int status = CL_SUCCESS;
            place.first = clEnqueueMapBuffer(mapped_.turn.queue, memory, CL_FALSE, place.flags, place.start,
                                             place.end - place.start, 0, nullptr, nullptr, &status);
            opencl::check(status, "mapping a buffer");
        }
        opencl::check(clFinish(mapped_.turn.queue), "waiting for the device");

        for (const buffer_use& use : uses) {
            if (use.memory() == nullptr) continue;
            const region& place = mapped_.regions.at(use.memory());
            // A load's offset counts from the start of the whole buffer.
            on_host_[use.storage] = borrow_address(static_cast<std::byte*>(place.first) - place.start);
        }
    }

    [[nodiscard]] const buffer* on_host(const buffer* storage) const {
        return storage->handle() == nullptr ? storage : &on_host_.at(storage);
    }

private:
    struct region {
        cl_map_flags flags = CL_MAP_READ;
        std::size_t start = std::numeric_limits<std::size_t>::max();
        std::size_t end = 0;
        void* first = nullptr;
    };

    /// A member, so that a constructor that fails half way still unmaps.
    struct mapped_regions {
        opencl::queue_turn<std::unique_lock<std::shared_mutex>> turn;
        std::map<cl_mem, region> regions;

        ~mapped_regions() {
            for (const auto& [memory, place] : regions) {
                if (place.first != nullptr)
                    clEnqueueUnmapMemObject(turn.queue, memory, place.first, 0, nullptr, nullptr);
            }
        }
    };

    mapped_regions mapped_;
    std::map<const buffer*, buffer> on_host_;
};

}  // namespace weft::detail::offload
