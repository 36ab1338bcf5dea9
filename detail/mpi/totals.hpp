#pragma once

#include <weft/backends/kokkos/kernel/composed.hpp>
#include <weft/detail/core/strict_math.hpp>
#include <weft/detail/graph/reduce.hpp>
#include <weft/detail/mpi/device.hpp>

#include <cstring>
#include <map>
#include <span>
#include <string>
#include <vector>

// Reductions along the divided axis. Each process's kernels leave unfinished totals, and one all-reduce
// combines those of a whole batch by the reductions' own operations. MPI gives every process the same bits.

namespace weft::detail::mpi {

/// The operations of a reduction, on runs of unfinished totals in the host's memory.
struct total_type {
    int64_t bytes;
    int64_t result_bytes;
    void (*start)(std::byte* totals, int64_t count);
    void (*combine)(const std::byte* earlier, std::byte* later, int64_t count);
    void (*finish)(const std::byte* totals, int64_t terms, std::byte* results, int64_t count);
};

template <class T>
T element_at(const std::byte* run, int64_t i) {
    T value;
    std::memcpy(static_cast<void*>(&value), run + i * int64_t{sizeof(T)}, sizeof(T));
    return value;
}

template <class T>
void put_element(std::byte* run, int64_t i, const T& value) {
    std::memcpy(run + i * int64_t{sizeof(T)}, &value, sizeof(T));
}

template <class Combine, class Finish, class T, class Result>
inline constexpr total_type total_type_of{
    sizeof(T), sizeof(Result),
    [](std::byte* totals, int64_t count) {
        for (int64_t i = 0; i != count; ++i) put_element<T>(totals, i, kokkos::identity_of<Combine, T>());
    },
    [](const std::byte* earlier, std::byte* later, int64_t count) {
        for (int64_t i = 0; i != count; ++i)
            put_element<T>(
                later, i, kokkos::combine<Combine, T, 1>(element_at<T>(earlier, i), element_at<T>(later, i)));
    },
    [](const std::byte* totals, int64_t terms, std::byte* results, int64_t count) {
        for (int64_t i = 0; i != count; ++i) {
            put_element<Result>(
                results, i,
                kokkos::on_packs<Finish, Result, 1, T, int64_t>::apply(element_at<T>(totals, i), terms));
        }
    }};

/// The totals of one reduction.
struct open_total {
    const total_type* type;
    int64_t count;
    int64_t terms;  ///< what its `Finish` is given
    const buffer* result;
    int64_t first_of_result;  ///< in elements

    // Where the kernels leave their parts, one run after another.
    const buffer* parts = nullptr;
    int64_t first_of_parts = 0;  ///< in elements
    int64_t place = 0;           ///< in the batch's record

    [[nodiscard]] int64_t bytes() const { return count * type->bytes; }
};

class total_batch {
public:
    [[nodiscard]] bool is_empty() const { return open_.empty(); }

    /// Whether reading this storage must wait for the all-reduce.
    [[nodiscard]] bool will_write(const buffer* storage) const {
        return std::any_of(open_.begin(), open_.end(),
                           [&](const open_total& each) { return each.result == storage; });
    }

    /// Adds this process's `parts` runs of a total, which lie in `found` as they did on the device.
    void add(communicator& processes, open_total total, const std::byte* found, int64_t parts) {
        total.place = bytes_;
        bytes_ += total.bytes();
        if (bytes_ > longest_message)
            throw memory_error(text("totals of ", bytes_, " bytes are too large to give every process"));
        open_.push_back(total);
        processes.attempt([&] {
            [[maybe_unused]] const keeping_subnormals scope;
            record_.resize(static_cast<std::size_t>(bytes_));
            std::byte* const own = record_.data() + total.place;
            total.type->start(own, total.count);
            for (int64_t part = parts; part-- != 0;)
                total.type->combine(found + total.first_of_parts * total.type->bytes + part * total.bytes(),
                                    own, total.count);
        });
    }

    /// Stores the finished totals, or throws on all if one process has failed.
    void all_reduce(communicator& processes, const device& own) {
        [[maybe_unused]] const keeping_subnormals scope;
        std::vector<std::byte> results;
        if (bytes_ > most_bytes_taken_for_granted)
            processes.on_all([&] { results = zeros_on_host<std::byte>(record_.size()); });
        record_.resize(static_cast<std::size_t>(bytes_));
        put_element<int64_t>(record_.data(), 0, processes.status());
        reducing_ = this;
        MPI_Allreduce(MPI_IN_PLACE, record_.data(), 1, record_type(), operation(), processes.handle());
        processes.throw_if_failed(static_cast<int>(element_at<int64_t>(record_.data(), 0)));
        processes.attempt([&] {
            for (const open_total& each : open_) {
                const int64_t size = each.type->result_bytes;
                results.resize(larger(results.size(), static_cast<std::size_t>(each.count * size)));
                each.type->finish(record_.data() + each.place, each.terms, results.data(), each.count);
                own.upload(*each.result, results.data(), each.first_of_result * size, each.count * size);
            }
        });
    }

    /// The unfinished totals of the processes before this one. It is null on the first.
    const std::byte* of_earlier_processes(communicator& processes) {
        [[maybe_unused]] const keeping_subnormals scope;
        processes.agree();
        reducing_ = this;
        MPI_Exscan(MPI_IN_PLACE, record_.data(), 1, record_type(), operation(), processes.handle());
        return processes.rank() == 0 ? nullptr : record_.data() + status_bytes;
    }

    [[nodiscard]] std::string summary() const {
        return text("all-reduce: ", open_.size(), open_.size() == 1 ? " reduction, " : " reductions, ",
                    bytes_, " bytes");
    }

    void clear() {
        open_.clear();
        bytes_ = status_bytes;
    }

private:
    static constexpr int64_t status_bytes = sizeof(int64_t);
    static constexpr int64_t most_bytes_taken_for_granted = 1 << 16;

    /// A record is one element to MPI, so that it is never cut.
    [[nodiscard]] MPI_Datatype record_type() const {
        static auto& types = *new std::map<int64_t, MPI_Datatype>;
        if (types.size() > 64) {
            for (auto& [bytes, type] : types) MPI_Type_free(&type);
            types.clear();
        }
        const auto [found, is_new] = types.try_emplace(bytes_);
        if (is_new) {
            MPI_Type_contiguous(static_cast<int>(bytes_), MPI_BYTE, &found->second);
            MPI_Type_commit(&found->second);
        }
        return found->second;
    }

    /// It is declared not to commute, so that MPI keeps the processes' order.
    static MPI_Op operation() {
        static const auto made = [] {
            MPI_Op result = MPI_OP_NULL;
            MPI_Op_create(combine_records, 0, &result);
            return result;
        }();
        return made;
    }

    static void combine_records(void* from, void* into, int* /*records*/, MPI_Datatype* /*type*/) {
        const auto* const earlier = static_cast<const std::byte*>(from);
        auto* const later = static_cast<std::byte*>(into);
        put_element(later, 0, smaller(element_at<int64_t>(earlier, 0), element_at<int64_t>(later, 0)));
        for (const open_total& each : reducing_->open_)
            each.type->combine(earlier + each.place, later + each.place, each.count);
    }

    static inline const total_batch* reducing_ = nullptr;
    std::vector<open_total> open_;
    std::vector<std::byte> record_;  // the least rank that has failed, and then the totals
    int64_t bytes_ = status_bytes;
};

}  // namespace weft::detail::mpi
