#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/traits.hpp>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/binned_scatter.hpp>
#include <weft/backends/kokkos/cpu/result_stream.hpp>
#include <weft/backends/kokkos/cpu/run_moves.hpp>

#include <algorithm>
#include <atomic>
#include <limits>
#endif

// A gather or a scatter that computes nothing only moves runs of bytes. Where those are short, a kernel's
// loops would spend their time on opening lines. So the indices are read once, into a table that serves every
// row.

namespace weft::detail::kokkos {

template <class Node>
concept plain_array = node_of<Node, node_kind::load> && Node::arity == 0;

template <class Node>
concept indexed_array = gathered_array<Node> && plain_array<child_type<0, child_type<0, Node>>> &&
                        one_of<typename child_type<0, Node>::op_type, bound<check_index>, bound<trust_index>>;

template <class Statement>
concept copies_by_index =
    node_of<Statement, node_kind::write> && (Statement::rank > 1) &&
    ((indexed_array<child_type<0, Statement>> && plain_array<child_type<1, Statement>>) ||
     (plain_array<child_type<0, Statement>> && indexed_array<child_type<1, Statement>>)) &&
    std::is_void_v<typename Statement::op_type::operation> &&
    std::is_same_v<typename child_type<0, Statement>::value_type,
                   typename child_type<1, Statement>::value_type>;

/// For such a statement. False, with nothing written, if its own loops should take it, as they do a bad
/// index.
bool copied_by_index(const kernel& work);

#if WEFT_DEFINITIONS

/// A row is a choice of all positions outside the indexed axis, and a run is all those inside it. Sizes are
/// in bytes.
class indexed_copy {
public:
    explicit indexed_copy(const kernel& work)
        : work_(work),
          scatters_(work.type->scatters),
          index_(work.operands[scatters_ ? 2 : 1]),
          indexed_(side_of(work.operands[scatters_ ? 1 : 0])),
          plain_(side_of(work.operands[scatters_ ? 0 : 2])),
          extent_(work.scalars[0]),
          run_(work.operands[0].element_bytes()) {}

    bool ran() {
        if (!has_rows_of_runs() || extent_ > std::numeric_limits<place>::max()) return false;
        // A gather's own loops are as quick on long lines, unless those are of narrow elements.
        const int64_t size = work_.operands[0].element_bytes();
        const int64_t line_bytes = run_ == size ? count_ * run_ : run_;
        if (!scatters_ && line_bytes >= (run_ == size ? result_stream::longest_piece : least_unjoined_line) &&
            run_ >= 4)
            return false;
        if (extent_ * step_ <= widest_near_row)
            return rows_ * run_ >= least_bytes_for_entry && moved_within_rows();
        if (!scatters_ || step_ != run_ || run_ == size ||
            static_cast<std::size_t>(rows_ * extent_ * run_) <= caches().last_cache_bytes)
            return false;
        return run_ <= cache_line ? moved_through_bins() : moved_by_inverse();
    }

private:
    using place = element_bins::place;

    struct side {
        const operand& array;
        std::byte* first;
        int64_t pitch = 0;  ///< from one row to the next
    };

    static side side_of(const operand& array) {
        return {array,
                static_cast<std::byte*>(array.storage->handle()) + array.offset * array.element_bytes()};
    }

    /// Finds the sizes. False unless the plain side's runs follow one another, and both sides' rows are
    /// evenly spaced.
    bool has_rows_of_runs() {
        const int64_t size = run_;
        std::size_t axis = 0;
        const auto stride_in = [&](const side& own) { return own.array.stride(axis) * size; };
        for (; axis != work_.rank() && index_.stride(axis) == 0; run_ *= work_.extent(axis++)) {
            if (work_.extent(axis) > 1 && (stride_in(indexed_) != run_ || stride_in(plain_) != run_))
                return false;
        }
        if (axis == work_.rank() || stride_in(indexed_) != 0 || stride_in(plain_) != run_) return false;
        count_ = work_.extent(axis);
        index_stride_ = index_.stride(axis);
        step_ = indexed_.array.gathers()[0].stride * size;
        while (++axis != work_.rank()) {
            if (work_.extent(axis) == 1) continue;
            for (side* each : {&indexed_, &plain_}) {
                if (rows_ == 1) each->pitch = stride_in(*each);
                if (each->pitch <= 0 || stride_in(*each) != rows_ * each->pitch) return false;
            }
            if (index_.stride(axis) != 0) return false;
            rows_ *= work_.extent(axis);
        }
        return step_ > 0 && run_ <= result_stream::longest_piece &&
               (rows_ == 1 || !scatters_ || indexed_.pitch >= extent_ * step_);
    }

    [[nodiscard]] std::string_view label() const { return scatters_ ? "weft::scatter" : "weft::elements"; }

    /// Calls `use(first, last)` for blocks that cover `count`, and tells whether all calls returned true.
    bool for_blocks(int64_t count, int64_t block, function_ref<bool(int64_t, int64_t)> use) const {
        std::atomic<bool> all = true;
        ++counters<backend::cpu>().launches;
        run_blocks(label(), divide_up(count, block), [&](int64_t number) {
            if (all && !use(number * block, smaller(count, (number + 1) * block))) all = false;
        });
        return all;
    }

    /// The same for the indices, which are often too few for a launch.
    bool for_indices(function_ref<bool(int64_t, int64_t)> use) const {
        return count_ <= block_size ? use(0, count_) : for_blocks(count_, block_size, use);
    }

    template <class Index>
    bool read_indices(int64_t first, int64_t last) const {
        // A negative index is higher, taken as unsigned.
        const auto highest = static_cast<Index>(smaller<std::uint64_t>(
            static_cast<std::uint64_t>(extent_ - 1),
            std::numeric_limits<Index>::max() >> (index_.type->element.is_signed ? 1U : 0U)));
        const auto* const indices = static_cast<const std::byte*>(index_.storage->handle());
        bool are_good = true;
        for (int64_t j = first; j != last; ++j) {
            Index own = 0;
            std::memcpy(&own, indices + (index_.offset + j * index_stride_) * int64_t{sizeof own},
                        sizeof own);
            are_good &= own <= highest;
            table_[j] = static_cast<place>(own);
        }
        return are_good;
    }

    /// Starts a table of so many entries with the indices. False if one is bad, or without room.
    bool made_table(int64_t entries) {
        try {
            room_ = buffer(host_memory::memory(), byte_count(entries, sizeof(place)));
        } catch (const memory_error&) {
            return false;  // a `fuse` counts on a copy's needing no memory
        }
        table_ = static_cast<place*>(room_.handle());
        const int64_t size = index_.element_bytes();
        const auto read = size == 1   ? &indexed_copy::read_indices<std::uint8_t>
                          : size == 2 ? &indexed_copy::read_indices<std::uint16_t>
                          : size == 4 ? &indexed_copy::read_indices<std::uint32_t>
                                      : &indexed_copy::read_indices<std::uint64_t>;
        return extent_ > 0 &&
               for_indices([&](int64_t first, int64_t last) { return (this->*read)(first, last); });
    }

    /// A scatter through a permutation is a gather through its inverse, which fills the target in order. This
    /// turns it into one, in a table that has room for both. False for any other indices.
    bool inverted() {
        if (count_ != extent_ || step_ != run_) return false;
        place* const inverse = table_ + count_;
        for_indices([&](int64_t first, int64_t last) {
            for (int64_t j = first; j != last; ++j)
                std::atomic_ref(inverse[table_[j]]).store(static_cast<place>(j), std::memory_order_relaxed);
            return true;
        });
        if (!for_indices([&](int64_t first, int64_t last) {
                while (first != last && inverse[table_[first]] == static_cast<place>(first)) ++first;
                return first == last;
            }))
            return false;
        table_ = inverse;
        return true;
    }

    /// The cache holds a row of the indexed side. Short rows are taken in groups, each as one long row.
    bool moved_within_rows() {
        const int64_t row_bytes = count_ * run_;
        const int64_t piece = result_stream::longest_piece / run_;
        const bool joins = plain_.pitch == row_bytes && indexed_.pitch <= widest_near_row;
        const int64_t group = joins ? std::clamp<int64_t>(piece / count_, 1, rows_) : 1;
        if (!made_table((group + (scatters_ ? 1 : 0)) * count_)) return false;
        const bool gathers = !scatters_ || inverted();
        const side& chosen = gathers == scatters_ ? plain_ : indexed_;
        const side& in_order = gathers == scatters_ ? indexed_ : plain_;
        const int64_t together = in_order.pitch == row_bytes ? group : 1;
        for (int64_t j = 0; j != count_; ++j) table_[j] *= static_cast<place>(step_);
        for (int64_t j = count_; j != together * count_; ++j)
            table_[j] = table_[j - count_] + static_cast<place>(chosen.pitch);

        // One thread has all of a scattered row, so that the last of its repeats stays.
        const int64_t pieces = divide_up(together * count_, piece);
        const int64_t unit = gathers ? 1 : pieces;
        const int64_t block = divide_up(indexed_block_pieces, unit) * unit;
        const int64_t all_pieces = divide_up(rows_, together) * pieces;
        if (!gathers && rows_ < worker_count()) return false;

        const run_moves moves({table_, static_cast<std::size_t>(count_)}, run_, chosen.pitch, together,
                              gathers);
        const bool streams = gathers && is_streamed(in_order);
        // The hardware cannot foresee a row that is taken out of order, so each piece asks for its share of
        // one.
        const int64_t span = together > 1 ? together * chosen.pitch : extent_ * step_;
        const bool asks_ahead = rows_ > 1 && span <= 2 * together * row_bytes &&
                                static_cast<std::size_t>(rows_ * span) > caches().last_cache_bytes;
        const int64_t ahead = divide_up(prefetched_bytes / 2, span) * together * chosen.pitch;
        const int64_t share = divide_up(span, pieces);
        return for_blocks(all_pieces, block, [&](int64_t first, int64_t last) {
            result_stream stream;
            for (int64_t row = first / pieces * together, own = first % pieces; first != last; ++first) {
                std::byte* const places = chosen.first + row * chosen.pitch;
                for (int64_t byte = 0; asks_ahead && byte < share; byte += cache_line)
                    prefetch_cache_line(places, static_cast<std::size_t>(ahead + own * share + byte));
                const int64_t j = own * piece;
                const int64_t count = smaller(piece, smaller(together, rows_ - row) * count_ - j);
                std::byte* const runs = in_order.first + row * in_order.pitch + j * run_;
                moves.run(streams ? stream.place_for(runs, count * run_) : runs, places, j, count);
                if (++own != pieces) continue;
                own = 0;
                row += together;
            }
            stream.finish();
            return true;
        });
    }

    [[nodiscard]] bool is_streamed(const side& target) const {
        return can_stream && rows_ * count_ * run_ >= caches().least_streamed_bytes &&
               (target.pitch == count_ * run_ || count_ * run_ >= least_streamed_run);
    }

    /// Calls `use(row, j)` for the runs from `first` up to `last`.
    template <class Use>
    void for_runs(int64_t first, int64_t last, const Use& use) const {
        for (int64_t row = first / count_, j = first % count_; first != last; ++row, j = 0) {
            const int64_t end = smaller(count_, j + last - first);
            for (first += end - j; j != end; ++j) use(row, j);
        }
    }

    bool moved_through_bins() {
        if ((rows_ > 1 && indexed_.pitch != extent_ * run_) || !made_table(count_)) return false;
        const auto deal = [&](element_bins& bins, int64_t first, int64_t count) {
            // No store can change these copies, so they stay in registers.
            for_runs(
                first, first + count,
                [&bins, from = plain_, table = table_, extent = extent_, run = run_](int64_t row, int64_t j) {
                    bins.add(static_cast<place>(row * extent + table[j]), run, [&](std::byte* value) {
                        move_short_run(value, from.first + row * from.pitch + j * run, run);
                    });
                });
        };
        const auto put = [&](const std::byte* entries, int64_t count) {
            put_each(indexed_.first, entries, count, run_,
                     [run = run_](std::byte* to, const std::byte* value) { move_short_run(to, value, run); });
        };
        return binned_scatter{indexed_.first, rows_ * extent_, run_, rows_ * count_, deal, put}.ran();
    }

    /// Scattered runs that end inside cache lines would have those read, and then written twice.
    bool moved_by_inverse() {
        if (count_ != extent_ || !is_streamed(indexed_) || !made_table(2 * count_) || !inverted())
            return false;
        const int64_t ahead = divide_up(prefetched_bytes / 2, run_);
        const int64_t block = indexed_block_pieces * result_stream::longest_piece / run_;
        return for_blocks(rows_ * count_, block, [&](int64_t first, int64_t last) {
            result_stream stream;
            for_runs(first, last, [&](int64_t row, int64_t j) {
                const std::byte* const from = plain_.first + row * plain_.pitch;
                const std::byte* const later = from + table_[smaller(j + ahead, count_ - 1)] * run_;
                for (int64_t byte = 0; byte < run_; byte += cache_line) prefetch_cache_line(later + byte);
                prefetch_cache_line(later + run_ - 1);
                std::memcpy(stream.place_for(indexed_.first + row * indexed_.pitch + j * run_, run_),
                            from + table_[j] * run_, static_cast<std::size_t>(run_));
            });
            stream.finish();
            return true;
        });
    }

    const kernel& work_;
    bool scatters_;
    const operand& index_;
    side indexed_;
    side plain_;
    int64_t extent_;  ///< of the axis that the indices choose from
    int64_t run_;
    int64_t step_ = 0;   ///< along that axis
    int64_t count_ = 0;  ///< of the indices
    int64_t index_stride_ = 0;
    int64_t rows_ = 1;
    buffer room_;
    place* table_ = nullptr;
};

WEFT_OUT_OF_LINE bool copied_by_index(const kernel& work) {
    return work.positions() >= least_indexed_copy && indexed_copy(work).ran();
}

#endif

}  // namespace weft::detail::kokkos
