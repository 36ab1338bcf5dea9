#pragma once

#include <weft/detail/kernel/record.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

namespace weft::detail {

/// A copy of a kernel's record that is to cover part of its domain, in memory that the caller provides.
class kernel_part : public kernel {
public:
    static std::size_t bytes_for(const kernel& whole) {
        std::size_t bytes = whole.domain.size_bytes();
        for (const operand& each : whole.all_operands)
            bytes += sizeof(operand) + (each.type->rank + each.type->gathers) * sizeof(dimension);
        return bytes;
    }

    kernel_part(const kernel& whole, void* room) : kernel(whole), next_(static_cast<std::byte*>(room)) {
        domain = copy_of(whole.domain);
        all_operands = copy_of(whole.all_operands);
        operands = {all_operands.data() + (whole.operands.data() - whole.all_operands.data()),
                    whole.operands.size()};
        for (operand& each : operands)
            each.dimensions =
                copy_of(std::span(each.dimensions, each.type->rank + each.type->gathers)).data();
    }

private:
    template <class T>
    std::span<T> copy_of(std::span<T> items) {
        T* first = reinterpret_cast<T*>(std::exchange(next_, next_ + items.size_bytes()));
        return {first, std::uninitialized_copy(items.begin(), items.end(), first)};
    }

    std::byte* next_;
};

}  // namespace weft::detail
