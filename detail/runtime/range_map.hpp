#pragma once

#include <weft/detail/runtime/memory/byte_range.hpp>

#include <cstdint>
#include <iterator>
#include <map>
#include <utility>

namespace weft::detail {

/// Values for ranges of memory that do not overlap.
template <class Value>
class range_map {
public:
    /// Calls `use(range, value)` for each range that overlaps `wanted`.
    template <class Use>
    void for_each_in(byte_range wanted, const Use& use) const {
        for (auto at = first_in(wanted); at != entries_.end() && at->first < wanted.end; ++at)
            use(byte_range{at->first, at->second.end}, at->second.value);
    }

    /// Drops the ranges that it overlaps.
    void put(byte_range range, Value value) {
        entries_.erase(first_in(range), entries_.lower_bound(range.end));
        entries_.emplace(range.first, entry{range.end, std::move(value)});
    }

    template <class Test>
    void erase_if(const Test& test) {
        std::erase_if(entries_, [&](const auto& each) { return test(each.second.value); });
    }

private:
    struct entry {
        std::intptr_t end;
        Value value;
    };

    [[nodiscard]] auto first_in(byte_range wanted) const {
        auto at = entries_.upper_bound(wanted.first);
        if (at != entries_.begin() && std::prev(at)->second.end > wanted.first) --at;
        return at;
    }

    std::map<std::intptr_t, entry> entries_;
};

}  // namespace weft::detail
