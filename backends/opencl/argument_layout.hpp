#pragma once

#include <weft/backends/opencl/kernel_object.hpp>
#include <weft/backends/opencl/parameters.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace weft::detail::opencl {

/// Where each argument lies in the graphs of one type. A graph is one object with its children inside, so
/// what the description of one shows holds for all, and a launch needs none.
class argument_layout {
public:
    argument_layout(const term& described, const void* graph) {
        std::size_t alignment = 1;
        for (const parameter& each : parameters_of(described)) {
            place found{std::nullopt, each.value};
            if (each.origin != nullptr) found.offset = bytes_at(each.origin) - bytes_at(graph);
            if (!each.is_array) {
                found.in_values = aligned(value_bytes_, each.value.size);
                value_bytes_ = found.in_values + each.value.size;
                alignment = std::max(alignment, each.value.size);
            }
            (each.is_array ? arrays_ : values_).push_back(found);
        }
        value_bytes_ = aligned(value_bytes_, alignment);
    }

    /// With room for the struct's alignment.
    [[nodiscard]] std::size_t bytes(bool values_in_buffer) const {
        return (arrays_.size() + 1) * sizeof(cl_mem) + (values_in_buffer ? 0 : value_bytes_);
    }

    void pass_arrays(const void* graph, kernel_object& entry) const {
        for (const place& each : arrays_)
            entry.pass_array(**reinterpret_cast<const buffer* const*>(each.in(graph).data()));
    }

    /// The struct of all else. Drivers take time over each argument, on every launch.
    [[nodiscard]] std::vector<std::byte> values(const void* graph) const {
        std::vector<std::byte> bytes(value_bytes_);
        for (const place& each : values_) {
            const std::span<const std::byte> value = each.in(graph);
            std::copy(value.begin(), value.end(), bytes.data() + each.in_values);
        }
        return bytes;
    }

private:
    static const std::byte* bytes_at(const void* address) { return static_cast<const std::byte*>(address); }

    static std::size_t aligned(std::size_t bytes, std::size_t to) { return (bytes + to - 1) / to * to; }

    struct place {
        std::optional<std::ptrdiff_t> offset;  ///< without one, the argument is `value`
        scalar_value value;
        std::size_t in_values = 0;

        [[nodiscard]] std::span<const std::byte> in(const void* graph) const {
            return {offset ? bytes_at(graph) + *offset : value.bytes.data(), value.size};
        }
    };

    std::vector<place> arrays_;
    std::vector<place> values_;
    std::size_t value_bytes_ = 0;
};

}  // namespace weft::detail::opencl
