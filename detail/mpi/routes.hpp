#pragma once

#include <weft/detail/mpi/blocks.hpp>
#include <weft/detail/runtime/memory/host_room.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

// Lists on the host, on their way to other processes.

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

    [[nodiscard]] int64_t end_of(std::size_t process) const { return ends_[process]; }

private:
    std::vector<int64_t> ends_;
};

/// Sends each process its run of `own`, and joins those that arrive, in the processes' order.
template <class Element>
std::vector<Element> swap_runs(const std::vector<Element>& own, const std::vector<row_range>& runs) {
    communicator& processes = communicator::shared();
    std::vector<int64_t> counts(runs.size());
    std::transform(runs.begin(), runs.end(), counts.begin(), [](row_range run) { return run.size(); });
    counts = processes.swap_counts(counts);
    std::vector<Element> found;
    processes.on_all([&] {
        found = zeros_on_host<Element>(static_cast<std::size_t>(std::reduce(counts.begin(), counts.end())));
    });
    constexpr int64_t bytes = sizeof(Element);
    messages posted;
    Element* next = found.data();
    for (std::size_t peer = 0; peer != runs.size(); next += counts[peer++]) {
        posted.receive(static_cast<int>(peer), next, counts[peer] * bytes);
        posted.send(static_cast<int>(peer), own.data() + runs[peer].first, runs[peer].size() * bytes);
    }
    posted.wait();
    return found;
}

/// Runs of these sizes, one after another.
inline std::vector<row_range> runs_of(const std::vector<int64_t>& counts) {
    std::vector<row_range> runs(counts.size());
    int64_t next = 0;
    for (std::size_t i = 0; i != counts.size(); next += counts[i++]) runs[i] = {next, next + counts[i]};
    return runs;
}

/// Where the items of some parallel lists go. `visit(send)` calls `send(item, process)` for each journey.
/// Items arrive in the order of their senders, and from each in the order of those calls.
template <class Visit>
class routes {
public:
    explicit routes(Visit visit) : visit_(std::move(visit)) {
        processes_.attempt(
            [&] { visit_([&](std::size_t /*item*/, std::size_t process) { ++sent_[process]; }); });
    }

    /// Frees `given`, and appends what arrives to `own`. It throws on all if one has failed.
    template <class Item>
    void deliver(std::vector<Item>& given, std::vector<Item>& own) const {
        const std::vector<row_range> runs = runs_of(sent_);
        std::vector<Item> items;
        processes_.attempt([&] {
            items = zeros_on_host<Item>(static_cast<std::size_t>(runs.back().last));
            std::vector<row_range> left = runs;
            visit_([&](std::size_t item, std::size_t process) {
                items.data()[left[process].first++] = given[item];
            });
            given = std::vector<Item>();
        });
        items = mpi::swap_runs(items, runs);
        processes_.on_all([&] {
            if (own.empty()) return own.swap(items);
            make_room_for_more(own, items.size());
            own.insert(own.end(), items.begin(), items.end());
        });
    }

    /// Each sender's run, among the items that arrive.
    [[nodiscard]] std::vector<row_range> arrivals() const { return runs_of(processes_.swap_counts(sent_)); }

private:
    communicator& processes_ = communicator::shared();
    Visit visit_;
    std::vector<int64_t> sent_ = std::vector<int64_t>(static_cast<std::size_t>(processes_.size()));
};

}  // namespace weft::detail::mpi
