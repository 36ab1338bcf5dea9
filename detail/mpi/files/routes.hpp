#pragma once

#include <weft/detail/mpi/blocks.hpp>
#include <weft/detail/runtime/memory/host_room.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

// Lists on the host, on their way between a file's order and the owners of their rows.

namespace weft::detail::mpi {

/// Finds the process of each position, where the blocks lie in the processes' order.
class block_finder {
public:
    explicit block_finder(const division& positions) {
        for (int process = 0; process != communicator::shared().size(); ++process)
            ends_.push_back((ends_.empty() ? 0 : ends_.back()) + block_of(positions, process).size());
    }

    std::size_t operator()(int64_t position) const {
        return static_cast<std::size_t>(std::upper_bound(ends_.begin(), ends_.end(), position) -
                                        ends_.begin());
    }

private:
    std::vector<int64_t> ends_;
};

/// Sends each process its count of `packed`, in their order, and appends to `own` what they send. It agrees
/// first.
template <class Item>
void swap_items(std::span<const Item> packed, const std::vector<int64_t>& sent,
                const std::vector<int64_t>& received, std::vector<Item>& own) {
    const auto count = static_cast<std::size_t>(std::reduce(received.begin(), received.end()));
    communicator::shared().on_all([&] {
        make_room_for_more(own, count);
        own.resize(own.size() + count);
    });
    const Item* from = packed.data();
    Item* to = own.data() + (own.size() - count);
    messages posted;
    for (std::size_t peer = 0; peer != sent.size(); from += sent[peer], to += received[peer], ++peer) {
        posted.receive(static_cast<int>(peer), to, received[peer] * int64_t{sizeof(Item)});
        posted.send(static_cast<int>(peer), from, sent[peer] * int64_t{sizeof(Item)});
    }
}

/// Where the items of some parallel lists go. `visit(send)` calls `send(item, process)` for each journey.
/// Items arrive in the order of their senders, and from each in the order of those calls.
template <class Visit>
class routes {
public:
    explicit routes(Visit visit) : visit_(std::move(visit)) {
        visit_([&](std::size_t /*item*/, std::size_t process) { ++sent_[process]; });
        received_ = processes_.swap_counts(sent_);
    }

    /// Frees `given`, and appends what arrives to `own`.
    template <class Item>
    void deliver(std::vector<Item>& given, std::vector<Item>& own) const {
        std::vector<Item> packed;
        processes_.attempt([&] {
            std::vector<int64_t> next = starts_of(sent_);
            packed = zeros_on_host<Item>(static_cast<std::size_t>(next.back() + sent_.back()));
            visit_(
                [&](std::size_t item, std::size_t process) { packed.data()[next[process]++] = given[item]; });
            given = std::vector<Item>();
        });
        mpi::swap_items<Item>(packed, sent_, received_, own);
    }

    /// Of each sender's items, among those that arrive.
    [[nodiscard]] std::vector<int64_t> arrival_starts() const { return starts_of(received_); }

private:
    static std::vector<int64_t> starts_of(std::vector<int64_t> counts) {
        int64_t total = 0;
        for (int64_t& each : counts) each = std::exchange(total, total + each);
        return counts;
    }

    communicator& processes_ = communicator::shared();
    Visit visit_;
    std::vector<int64_t> sent_ = std::vector<int64_t>(static_cast<std::size_t>(processes_.size()));
    std::vector<int64_t> received_;
};

}  // namespace weft::detail::mpi
