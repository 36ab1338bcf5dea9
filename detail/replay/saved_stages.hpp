#pragma once

#include <weft/detail/runtime/memory/recorder.hpp>
#include <weft/detail/runtime/slab_stage.hpp>

#include <cstddef>
#include <cstring>
#include <new>
#include <span>
#include <vector>

namespace weft::detail {

/// Copies of the records of a kernel's stages, which outlive their statements. A `bound_kernel` is plain data
/// whose pointers lead into itself, so no code for its type is needed.
class saved_stages {
public:
    saved_stages(std::span<const slab_stage> stages, recorder& taker) {
        std::size_t bytes = stages.size_bytes();
        for (const slab_stage& stage : stages) bytes += stage.work->record_bytes;
        working_.resize(bytes);

        std::memcpy(working_.data(), stages.data(), stages.size_bytes());
        stages_ = {std::launder(reinterpret_cast<slab_stage*>(working_.data())), stages.size()};
        std::byte* room = working_.data() + stages.size_bytes();
        for (slab_stage& stage : stages_) {
            stage.work = copy_to(room, *stage.work, taker);
            room += stage.work->record_bytes;
        }
        original_ = working_;
    }

    saved_stages(saved_stages&&) = default;
    saved_stages& operator=(saved_stages&&) = default;
    ~saved_stages() = default;

    /// The stages as they were saved, whatever the last launch made of them.
    std::span<slab_stage> operator()() const {
        std::memcpy(working_.data(), original_.data(), original_.size());
        return stages_;
    }

private:
    static kernel* copy_to(std::byte* room, const kernel& work, recorder& taker) {
        const auto* const first = reinterpret_cast<const std::byte*>(&work);
        std::memcpy(room, first, work.record_bytes);
        kernel& copy = *std::launder(reinterpret_cast<kernel*>(room));

        const auto move = [&]<class T>(T*& inside) {
            if (inside != nullptr)
                inside = reinterpret_cast<T*>(room + (reinterpret_cast<const std::byte*>(inside) - first));
        };
        const auto move_span = [&]<class T>(std::span<T>& inside) {
            T* start = inside.data();
            move(start);
            inside = {start, inside.size()};
        };
        move_span(copy.domain);
        move_span(copy.all_operands);
        move_span(copy.operands);
        move_span(copy.reductions);
        move(copy.scalars);
        move(copy.product_operands);
        move(copy.product_scalars);
        for (reduction_slot& each : copy.reductions) move(each.target);
        for (operand& each : copy.all_operands) {
            move(each.dimensions);
            if (each.storage != nullptr) each.storage = &taker.lasting(*each.storage);
        }
        return &copy;
    }

    mutable std::vector<std::byte> working_;
    std::vector<std::byte> original_;
    std::span<slab_stage> stages_;
};

}  // namespace weft::detail
