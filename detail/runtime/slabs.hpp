#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/record.hpp>
#include <weft/detail/passes/keep_local.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/layout.hpp>
#include <weft/detail/runtime/loop_order.hpp>
#include <weft/detail/runtime/slab_stage.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace weft::detail {

// Cutting a kernel of several stages into slabs of whole lines: see passes/keep_local.hpp.
// Each stage takes its own launch instead, over the whole domain, if
//
// - the lines are long, and too few to fill the device;
// - they lie across memory, and are too long for the cache or, on a GPU, too few side by side;
// - a large destination and an operand are laid out differently;
// - the destination overlaps other lines' operands;
// - an update checks indices.

/// What a back end asks of slabs. Sizes count the elements of the largest stage.
struct slab_limits {
    int64_t bytes = 0;            ///< that a slab should have
    int64_t least_run_bytes = 0;  ///< of neighbouring elements, where lines lie across memory
    int64_t roomy_bytes = 0;      ///< what it may grow to, for longer runs or more reuse
    int64_t local_bytes = 0;      ///< the room for its temporaries
    int64_t least_slabs = 0;      ///< to keep the device busy, unless the work is small
    int64_t most_positions = 0;
    int64_t longest_column = 0;  ///< the most terms of a total that is taken across memory

    // Where totals are taken across memory, launches of their own are faster than a slab that is larger than
    // the first, or whose lines are shorter than the second.
    int64_t most_column_bytes = std::numeric_limits<int64_t>::max();
    int64_t least_columns = 0;

    /// The same does not hold up to this many bytes in each column, which then stays in registers.
    int64_t longest_kept_column_bytes = 0;

    // For `explain`: which other loops the back end has.
    int64_t longest_line_bytes = 0;       ///< see whole_lines.hpp
    bool takes_pairs = false;             ///< see backends/kokkos/kernel/pairs.hpp
    std::string_view epilogue_library{};  ///< see gemm_epilogue.hpp

    // Of a dense product. Beyond these a tuned library is faster, even with a pass for its users.
    int64_t factor_bytes = 0;  ///< of the right factor, which each slab reads whole
    int64_t deepest_product = 0;
    int64_t product_terms = 0;  ///< that a slab should not exceed
    int64_t pack_bytes =
        0;  ///< if not 0, a large product needs aligned packs of this size along both factors' rows

    /// Whether it can run a sparse product and its row totals in one launch: see row_totals.hpp.
    bool (*shares_rows)(std::span<const slab_stage>) = nullptr;
};

/// The operands of a stage that is a dense product. Slabs cut only its rows.
struct slab_product {
    const operand& left;
    const operand& right;
    const operand& result;
    int64_t depth;
    int64_t columns;

    explicit slab_product(const kernel& work)
        : left(work.operands[0]),
          right(work.operands[1]),
          result(work.operands[2]),
          depth(left.dimensions[0].extent),
          columns(work.extent(0)),
          work_(work) {}

    [[nodiscard]] bool has_packs_of(int length) const {
        return depth % length == 0 && columns % length == 0 && left.stride(0) == 1 && right.stride(0) == 1 &&
               allows_packs(work_, length);
    }

private:
    const kernel& work_;
};

class slab_plan {
public:
    /// Decides, and leaves the records as they are.
    slab_plan(std::span<slab_stage> stages, const slab_limits& limits);

    /// The same decisions, for copies of the stages.
    [[nodiscard]] slab_plan over(std::span<slab_stage> copies) const {
        slab_plan same = *this;
        same.stages_ = copies;
        return same;
    }

    [[nodiscard]] std::span<slab_stage> stages() const { return stages_; }
    [[nodiscard]] kernel& last() const { return *stages_.back().work; }

    [[nodiscard]] slab_stage& writer_of(const operand& local) const;

    /// 0 if the stages must run one after another, each over its whole domain.
    [[nodiscard]] int64_t slabs() const { return slabs_; }

    /// Whether the temporaries hold only a value for each line, and so cost little to store whole.
    [[nodiscard]] bool has_small_temporaries() const { return has_small_temporaries_; }

    /// Gives each record the domain of one slab, in its best order. A local operand's offset then counts from
    /// the start of the slab's room, whose size this returns.
    int64_t narrow_records() const;

    /// For `explain`: the shape of the last stage's slab.
    [[nodiscard]] std::string shape() const;

private:
    void follow_temporaries();
    void choose_steps(const slab_limits& limits);
    [[nodiscard]] bool suits(const slab_limits& limits) const;
    [[nodiscard]] static bool suits_product(const kernel& work, const slab_limits& limits);
    [[nodiscard]] bool may_overwrite_other_slabs() const;
    [[nodiscard]] const slab_stage& largest_stage() const;
    int64_t lay_out(const slab_stage& writer, int64_t first_byte) const;

    std::span<slab_stage> stages_;
    axis_set free_ = 0;  ///< the axes of the last stage that may be cut
    int64_t slabs_ = 0;
    bool has_small_temporaries_ = true;
};

#if WEFT_DEFINITIONS

/// Each temporary starts on a multiple of the largest element's size.
inline constexpr int64_t local_alignment = 32;

inline int64_t bytes_of_domain(const kernel& work) {
    return work.positions() * static_cast<int64_t>(work.type->widest_element);
}

/// Whether two of its largest arrays have their neighbours in memory along different axes.
inline bool transposes(const kernel& work) {
    std::size_t known = work.rank();
    for (const operand& each : work.operands) {
        if (bytes_in_memory(each) < work.positions() * each.element_bytes() || each.type->gathers > 0)
            continue;
        const auto distance = [&](std::size_t axis) {
            return static_cast<std::uint64_t>(std::abs(each.stride(axis)) - 1);
        };
        std::size_t nearest = 0;
        for (std::size_t axis = 1; axis < work.rank(); ++axis)
            nearest = distance(axis) < distance(nearest) ? axis : nearest;
        if (known != work.rank() && known != nearest) return true;
        known = nearest;
    }
    return false;
}

WEFT_OUT_OF_LINE slab_plan::slab_plan(std::span<slab_stage> stages, const slab_limits& limits)
    : stages_(stages) {
    for (slab_stage& stage : stages_) {
        if (stage.work->positions() == 0) return;
        for (std::size_t axis = 0; axis != stage.work->rank(); ++axis)
            stage.axes[axis].extent = stage.axes[axis].step = stage.work->extent(axis);
    }
    follow_temporaries();
    choose_steps(limits);
    if (slabs_ > 0 && (!suits(limits) || may_overwrite_other_slabs())) slabs_ = 0;
}

WEFT_OUT_OF_LINE slab_stage& slab_plan::writer_of(const operand& local) const {
    return *std::find_if(stages_.begin(), stages_.end(), [&](const slab_stage& stage) {
        return stage.runs && stage.work->operands.back().storage == local.storage;
    });
}

WEFT_OUT_OF_LINE const slab_stage& slab_plan::largest_stage() const {
    return *std::max_element(stages_.begin(), stages_.end(), [](const slab_stage& a, const slab_stage& b) {
        return bytes_of_domain(*a.work) < bytes_of_domain(*b.work);
    });
}

/// The types promise that a temporary's axes are read whole. Its strides say which is which, and whether it
/// is broadcast.
WEFT_OUT_OF_LINE void slab_plan::follow_temporaries() {
    stages_.back().from_last = axis_map::identity(last().rank());
    for (std::size_t axis = 0; axis != last().rank(); ++axis)
        free_ |= last().extent(axis) > 1 && (!last().walks_axis() || axis != last().axis) ? 1U << axis : 0;

    for (std::size_t number = stages_.size(); number-- != 0;) {
        const slab_stage* reader = &stages_[number];
        for (const operand& each : reader->work->operands) {
            if (!reader->runs || !each.is(role::local) || each.is(role::target)) continue;
            slab_stage& writer = writer_of(each);
            const operand& written = writer.work->operands.back();
            for (std::size_t axis = 0; axis != last().rank(); ++axis) {
                if (!contains(free_, axis)) continue;
                const int64_t stride = each.stride(reader->from_last.to[axis]);
                std::size_t own = 0;
                while (own != written.type->rank && (stride == 0 || written.stride(own) != stride)) ++own;
                const std::size_t known = std::exchange(writer.from_last.to[axis], own);
                if (own == written.type->rank || (own == 0 && writer.work->is(kernel_kind::opaque)) ||
                    (known != axis_map::none && known != own))
                    free_ &= ~(1U << axis);
            }
        }
    }
}

/// A slab takes the axes that lie closest in memory first.
WEFT_OUT_OF_LINE void slab_plan::choose_steps(const slab_limits& limits) {
    const slab_stage& largest = largest_stage();
    const operand& lead = largest.largest_operand();
    const auto distance = [&](std::size_t axis) {
        const int64_t bytes = std::abs(lead.stride(largest.from_last.to[axis])) * lead.element_bytes();
        return bytes == 0 ? std::numeric_limits<int64_t>::max() : bytes;
    };
    std::array<std::size_t, most_slab_rank> order{};
    std::size_t count = 0;
    int64_t lines = 1;
    for (std::size_t axis = 0; axis != last().rank(); ++axis) {
        if (!contains(free_, axis)) continue;
        lines *= last().extent(axis);
        order[count] = axis;
        for (std::size_t at = count++; at != 0 && distance(order[at]) < distance(order[at - 1]); --at)
            std::swap(order[at], order[at - 1]);
    }

    int64_t local_bytes = 0;  // for each line
    for (const slab_stage& stage : stages_.first(stages_.size() - 1)) {
        const operand& written = stage.work->operands.back();
        local_bytes += stage.runs ? written.elements() / lines * written.element_bytes() : 0;
        has_small_temporaries_ &= !stage.runs || written.elements() == lines;
    }
    auto wanted = larger<int64_t>(1, limits.bytes / (bytes_of_domain(*largest.work) / lines));
    // Operands that are broadcast against one another take less of the cache than their domain would.
    constexpr int64_t most_reuse = 8;
    const int64_t reuse = bytes_of_domain(*largest.work) / larger<int64_t>(1, bytes_in_memory(lead));
    const int64_t most_lines = limits.most_positions / (largest.work->positions() / lines);
    if (reuse >= most_reuse)
        wanted *= std::clamp<int64_t>(smaller(lines / (4 * limits.least_slabs), most_lines) / wanted, 1,
                                      most_reuse * larger<int64_t>(1, limits.roomy_bytes / limits.bytes / 2));
    if (count > 0) {
        const int64_t least = limits.least_run_bytes / distance(order[0]);
        const int64_t fitting = limits.roomy_bytes / (bytes_of_domain(*largest.work) / lines);
        wanted = larger(wanted, std::clamp(smaller(fitting, lines / limits.least_slabs), least, 4 * least));
    }
    for (const slab_stage& stage : stages_) {
        if (!stage.work->is(kernel_kind::opaque)) continue;
        const int64_t terms = slab_product(*stage.work).right.elements();
        wanted = smaller(wanted, larger<int64_t>(1, limits.product_terms / larger<int64_t>(1, terms)));
    }
    wanted = smaller(wanted, (limits.local_bytes - local_alignment * std::ssize(stages_)) / local_bytes);
    if (wanted <= 0) return;

    slabs_ = 1;
    for (const std::size_t axis : std::span(order).first(count)) {
        constexpr int64_t longest_pack = 16;
        const int64_t extent = last().extent(axis);
        const int64_t unit = wanted >= longest_pack ? longest_pack : 1;
        const int64_t pieces = wanted >= extent ? 1 : divide_up(extent, wanted / unit * unit);
        const int64_t step = pieces == 1 ? extent : divide_up(divide_up(extent, pieces), unit) * unit;
        for (slab_stage& stage : stages_) {
            if (stage.runs) stage.axes[stage.from_last.to[axis]] = {extent, step, pieces, slabs_};
        }
        slabs_ *= pieces;
        wanted = pieces == 1 ? wanted / extent : 1;
    }
}

WEFT_OUT_OF_LINE bool slab_plan::suits(const slab_limits& limits) const {
    constexpr int64_t slabs_in_small_work = 4;  // which one thread or team ends sooner than several launches
    const bool may_yield = has_small_temporaries_ && slabs_ >= limits.least_slabs;
    for (const slab_stage& stage : stages_) {
        const kernel& work = *stage.work;
        if (!stage.runs) continue;
        // Slabs follow one layout, and a kernel's own tiles follow both.
        if (may_yield && !work.is(kernel_kind::opaque) && transposes(work)) return false;
        int64_t positions = 1;
        for (const slab_axis& axis : stage.axes) positions *= axis.step;
        if (positions > limits.most_positions) return false;
        if (work.is(kernel_kind::opaque) && !suits_product(work, limits)) return false;
        for (const operand& each : work.operands) {
            int64_t span = 0;
            for (std::size_t axis = 0; axis != work.rank(); ++axis)
                span += (stage.axes[axis].step - 1) * std::abs(each.stride(axis));
            if (!each.is(role::local) && span > std::numeric_limits<int>::max()) return false;
        }
        const int64_t bytes = positions * static_cast<int64_t>(work.type->widest_element);
        if (slabs_ < limits.least_slabs && bytes > slabs_in_small_work * limits.bytes) return false;
        const bool lies_along = work.axis == 0 && std::abs(stage.largest_operand().stride(0)) == 1;
        if (!work.walks_axis() || lies_along) continue;
        if (work.extent(work.axis) > limits.longest_column) return false;
        const bool has_short_lines = work.axis != 0 && std::abs(stage.largest_operand().stride(0)) == 1 &&
                                     work.extent(0) < limits.least_columns;
        const bool is_kept =
            work.axis != 0 && work.extent(work.axis) * static_cast<int64_t>(work.type->widest_element) <=
                                  limits.longest_kept_column_bytes;
        if (may_yield && !is_kept && (has_short_lines || bytes > limits.most_column_bytes)) return false;
    }
    return slabs_ < std::numeric_limits<int>::max();
}

WEFT_OUT_OF_LINE bool slab_plan::suits_product(const kernel& work, const slab_limits& limits) {
    constexpr int64_t terms_of_small_work = int64_t{1} << 24;
    const slab_product product(work);
    const int64_t bytes = product.right.element_bytes();
    if (product.depth > limits.deepest_product || product.right.elements() > limits.factor_bytes / bytes)
        return false;
    return limits.pack_bytes == 0 ||
           work.positions() <= terms_of_small_work / larger<int64_t>(1, product.depth) ||
           product.has_packs_of(static_cast<int>(limits.pack_bytes / bytes));
}

/// A slab may overwrite what its own stages have read, as in `X = softmax(X)`, and nothing else.
WEFT_OUT_OF_LINE bool slab_plan::may_overwrite_other_slabs() const {
    for (const operand& target : last().operands) {
        if (!target.is(role::target) || target.is(role::total)) continue;
        for (const slab_stage& stage : stages_.first(stages_.size() - 1)) {
            if (!stage.runs) continue;
            bool is_aligned = std::equal(stage.work->domain.begin(), stage.work->domain.end(),
                                         last().domain.begin(), last().domain.end());
            for (std::size_t axis = 0; axis != last().rank(); ++axis)
                is_aligned &= !contains(free_, axis) || stage.from_last.to[axis] == axis;
            for (const operand& each : stage.work->operands) {
                const bool is_read_whole =
                    stage.work->is(kernel_kind::opaque) && &each == &stage.work->operands[1];
                if (is_read(each) && !each.is(role::local) &&
                    collide(each, target, is_aligned && !is_read_whole))
                    return true;
            }
        }
    }
    return false;
}

/// Packs one slab of a temporary, in the order of what it is made from. Returns the byte where it ends.
WEFT_OUT_OF_LINE int64_t slab_plan::lay_out(const slab_stage& writer, int64_t first_byte) const {
    const operand& written = writer.work->operands.back();
    const operand& lead = writer.work->is(kernel_kind::opaque) ? written : writer.largest_operand();
    const auto place = [&](std::size_t axis) {
        return std::pair(
            lead.stride(axis) == 0 ? std::numeric_limits<int64_t>::max() : std::abs(lead.stride(axis)), axis);
    };
    const std::size_t rank = written.type->rank;
    std::array<int64_t, most_slab_rank> whole{};
    std::array<int64_t, most_slab_rank> packed{};
    int64_t elements = 1;
    for (std::size_t axis = 0; axis != rank; ++axis) {
        whole[axis] = written.stride(axis);
        if (whole[axis] == 0) continue;
        elements *= writer.axes[axis].step;
        packed[axis] = 1;
        for (std::size_t other = 0; other != rank; ++other)
            packed[axis] *=
                written.stride(other) != 0 && place(other) < place(axis) ? writer.axes[other].step : 1;
    }
    for (const slab_stage& stage : stages_) {
        for (operand& each : stage.work->operands) {
            if (!stage.runs || each.storage != written.storage) continue;
            each.offset = first_byte / each.element_bytes();
            for (dimension& along : each.axes()) {
                if (along.stride != 0)
                    along.stride = packed[static_cast<std::size_t>(
                        std::find(whole.begin(), whole.end(), along.stride) - whole.begin())];
            }
        }
    }
    return first_byte + divide_up(elements * written.element_bytes(), local_alignment) * local_alignment;
}

WEFT_OUT_OF_LINE int64_t slab_plan::narrow_records() const {
    int64_t bytes = 0;
    for (const slab_stage& stage : stages_.first(stages_.size() - 1))
        bytes = stage.runs ? lay_out(stage, bytes) : bytes;

    for (slab_stage& stage : stages_) {
        kernel& work = *stage.work;
        if (!stage.runs) continue;
        const auto cut = stage.axes;
        axis_set cut_axes = 0;
        for (std::size_t axis = 0; axis != work.rank(); ++axis) {
            work.extent_to_change(axis) = cut[axis].step;
            cut_axes |= cut[axis].pieces > 1 ? 1U << axis : 0;
        }
        std::array<std::size_t, most_slab_rank> places = axis_map::identity(most_slab_rank).to;
        if (!work.is(kernel_kind::opaque))
            order_loops(work, cut_axes, [&](std::size_t from, std::size_t to) { places[from] = to; });
        for (std::size_t axis = 0; axis != work.rank(); ++axis)
            stage.axes[axis] = {work.extent(axis), work.extent(axis)};
        for (std::size_t axis = 0; axis != work.rank(); ++axis) {
            if (contains(cut_axes, axis)) stage.axes[places[axis]] = cut[axis];
        }
    }
    return bytes;
}

WEFT_OUT_OF_LINE std::string slab_plan::shape() const {
    std::array<int64_t, most_slab_rank> steps{};
    const std::size_t rank = last().rank();
    for (std::size_t axis = 0; axis != rank; ++axis) steps[rank - 1 - axis] = stages_.back().axes[axis].step;
    return shape_text(std::span(steps).first(rank));
}

#endif

}  // namespace weft::detail
