#pragma once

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
        std::size_t alignment = 1;
        for (parameter each : parameters_of(described)) {
            each.owner = nullptr;  // the term does not last
            if (each.is_array()) {
                arrays_.push_back(each.slot);
                continue;
            }
            values_.push_back({each, aligned(value_bytes_, each.value.size)});
            value_bytes_ = values_.back().place + each.value.size;
            alignment = std::max(alignment, each.value.size);
        }
        value_bytes_ = aligned(value_bytes_, alignment);
    }

    /// With room for the struct's alignment.
    [[nodiscard]] std::size_t bytes(bool values_in_buffer) const {
        return (arrays_.size() + 1) * sizeof(cl_mem) + (values_in_buffer ? 0 : value_bytes_);
    }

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
};

}  // namespace weft::detail::opencl
