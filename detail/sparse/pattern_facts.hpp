#pragma once

#include <weft/detail/core/integer.hpp>
#include <weft/detail/memory/buffer.hpp>

#include <map>
#include <mutex>
#include <utility>

namespace weft::detail {

/// What is known about a sparse pattern, shared by every matrix that has it. Values are never cached.
class pattern_facts {
public:
    explicit pattern_facts(int64_t longest_row) : longest_row_(longest_row) {}

    [[nodiscard]] int64_t longest_row() const { return longest_row_; }

    /// A task's size, and the length of the longest row that is not split.
    using partition_key = std::pair<int64_t, int64_t>;

    /// A division of the rows into tasks, made by `build()` on first use.
    template <class Build>
    const buffer& partition(partition_key key, const Build& build) const {
        const std::scoped_lock lock(mutex_);
        auto found = partitions_.find(key);
        if (found == partitions_.end()) found = partitions_.emplace(key, build()).first;
        return found->second;
    }

private:
    int64_t longest_row_;
    mutable std::mutex mutex_;
    mutable std::map<partition_key, buffer> partitions_;
};

}  // namespace weft::detail
