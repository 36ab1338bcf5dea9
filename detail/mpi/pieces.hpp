#pragma once

#include <weft/detail/mpi/exchange.hpp>

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

// A process runs its block of a statement in pieces. Within one, each operand lies either in the process's
// own rows or in a message. Those that need no message run while the messages travel.

namespace weft::detail::mpi {

/// Where an operand lies for some positions of the domain.
struct segment {
    row_range rows;
    const buffer* storage = &empty_buffer;
    int64_t offset = 0;  ///< at the first of them
    int64_t stride = 0;
    bool is_received = false;  ///< and so packed
};

struct piece {
    row_range rows;
    int64_t number;
};

class piece_plan {
public:
    const division domain;
    const row_range block;
    exchange traffic;

    piece_plan(evaluation& run, division rows)
        : domain(std::move(rows)), block(own_block(domain)), traffic(run), run_(run) {}

    /// No piece will cross an end of these rows.
    void cut(row_range rows, bool needs_messages) {
        if (rows.is_empty()) return;
        for (const int64_t end : {rows.first, rows.last}) {
            if (end != block.first && end != block.last) cuts_.push_back(end);
        }
        if (needs_messages) waiting_.push_back(rows);
    }

    void add_total(open_total& total) { totals_.push_back(&total); }

    /// `purpose` names the messages for `explain`.
    void run(std::string_view purpose, function_ref<void(const piece&)> launch,
             function_ref<void(function_ref<void()>)> uncounted) {
        std::vector<row_range> parts = pieces();
        const auto waits = [&](row_range part) {
            return std::any_of(waiting_.begin(), waiting_.end(),
                               [&](row_range each) { return each.holds(part); });
        };
        const int64_t early = std::partition(parts.begin(), parts.end(), std::not_fn(waits)) - parts.begin();
        const int64_t count = std::ssize(parts);
        buffer parts_of_totals;
        const int64_t bytes = place_totals(parts_of_totals, count);

        const auto run_piece = [&](int64_t number) {
            const piece next{parts[static_cast<std::size_t>(number)], number};
            if (number == 0) return launch(next);
            if (run_.dry() == nullptr) uncounted([&] { launch(next); });
        };
        traffic.start(purpose);
        for (int64_t number = 0; number != early; ++number) run_piece(number);
        traffic.finish();
        for (int64_t number = early; number != count; ++number) run_piece(number);
        if (!waiting_.empty()) run_.note(summary(parts, early));

        std::vector<std::byte> found;
        if (!totals_.empty()) {
            run_.attempt([&] {
                found = zeros_on_host<std::byte>(static_cast<std::size_t>(bytes));
                run_.own.download(found.data(), parts_of_totals, 0, bytes);
            });
        }
        for (const open_total* each : totals_)
            run_.totals().add(run_.processes, *each, found.data(), run_.dry() == nullptr ? count : 0);
    }

private:
    std::vector<row_range> pieces() {
        std::vector<row_range> parts;
        if (block.is_empty()) return parts;
        std::sort(cuts_.begin(), cuts_.end());
        cuts_.push_back(block.last);
        int64_t first = block.first;
        for (const int64_t end : cuts_) {
            if (end != first) parts.push_back({std::exchange(first, end), end});
        }
        return parts;
    }

    /// Returns the bytes that they take.
    int64_t place_totals(buffer& storage, int64_t parts) {
        int64_t bytes = 0;
        for (open_total* each : totals_) {
            const int64_t unit = std::lcm<int64_t>(each->type->bytes, 64);
            bytes = divide_up(bytes, unit) * unit;
            each->parts = &storage;
            each->first_of_parts = bytes / each->type->bytes;
            bytes += parts * each->bytes();
        }
        if (!totals_.empty()) run_.attempt([&] { storage = run_.own.allocate(bytes); });
        return bytes;
    }

    [[nodiscard]] std::string summary(const std::vector<row_range>& parts, int64_t early) const {
        int64_t rows = 0;
        for (int64_t number = 0; number != early; ++number)
            rows += parts[static_cast<std::size_t>(number)].size();
        return text("    ", rows, " of ", block.size(),
                    " rows are computed while the messages travel, and the work has ", parts.size(),
                    parts.size() == 1 ? " piece" : " pieces");
    }

    evaluation& run_;
    std::vector<int64_t> cuts_;
    std::vector<row_range> waiting_;
    std::vector<open_total*> totals_;
};

}  // namespace weft::detail::mpi
