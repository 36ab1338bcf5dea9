#pragma once

#include <weft/backends/gpu/step.hpp>
#include <weft/backends/opencl/kernel_object.hpp>
#include <weft/backends/opencl/parameters.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

namespace weft::detail::opencl {

/// How the records of one type of kernel become its arguments.
class argument_layout {
public:
    explicit argument_layout(const term& described) {
        for (parameter each : parameters_of(described)) {
            each.owner = nullptr;  // the term does not last
            if (each.is_array()) {
                arrays_.push_back(each.slot);
                continue;
            }
            values_.push_back({each, aligned(value_bytes_, each.value.size)});
            value_bytes_ = values_.back().place + each.value.size;
            alignment_ = std::max(alignment_, each.value.size);
        }
        value_bytes_ = aligned(value_bytes_, alignment_);
    }

    /// With room for the struct's alignment.
    [[nodiscard]] std::size_t bytes(bool values_in_buffer) const {
        return (arrays_.size() + 1) * sizeof(cl_mem) + (values_in_buffer ? 0 : value_bytes_);
    }

    [[nodiscard]] std::size_t alignment() const { return alignment_; }

    [[nodiscard]] const std::vector<std::size_t>& arrays() const { return arrays_; }

    void pass_arrays(const kernel& work, kernel_object& entry) const {
        for (const std::size_t slot : arrays_) entry.pass_array(*work.all_operands[slot].storage);
    }

    /// The struct of all else. Drivers take time over each argument, on every launch.
    [[nodiscard]] std::vector<std::byte> values(const kernel& work) const {
        std::vector<std::byte> bytes(value_bytes_);
        for (const auto& [each, place] : values_)
            std::memcpy(bytes.data() + place, value_of(each, work), each.value.size);
        return bytes;
    }

private:
    static std::size_t aligned(std::size_t bytes, std::size_t to) { return (bytes + to - 1) / to * to; }

    static const void* value_of(const parameter& each, const kernel& work) {
        switch (each.source) {
            case source_in_record::offset:
                return &work.all_operands[each.slot].offset;
            case source_in_record::stride:
                return &work.all_operands[each.slot].dimensions[each.dimension].stride;
            case source_in_record::scalars:
                return work.scalars + each.slot;
            case source_in_record::count:
                return &work.reductions[each.slot].count;
            case source_in_record::wanted:
                return &work.reductions[each.slot].wanted;
            case source_in_record::extent:
                return &work.domain[work.rank() - 1 - each.slot];
            default:
                return each.value.bytes.data();
        }
    }

    struct member {
        parameter source;
        std::size_t place;  ///< in the struct
    };

    std::vector<std::size_t> arrays_;
    std::vector<member> values_;
    std::size_t value_bytes_ = 0;
    std::size_t alignment_ = 1;
};

/// Made from host memory, since a write through the queue would have to wait for it.
inline cl::Buffer buffer_of(const device& target, std::vector<std::byte>& values) {
    cl_int status = CL_SUCCESS;
    cl::Buffer made(target.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.size(), values.data(),
                    &status);
    check_allocation(status, "packing a kernel's arguments");
    return made;
}

/// The arguments that `STEP_PARAMETERS` declares.
inline void pass_step(const team_step& step, kernel_object& entry) {
    entry.pass_pooled(step.faults.page);
    entry.pass(static_cast<cl_int>(step.faults.slot));
    entry.pass_pooled(step.totals);
    entry.pass(step.section);
    entry.pass(step.first_total);
    entry.pass(cl_int{step.stores});
}

}  // namespace weft::detail::opencl
