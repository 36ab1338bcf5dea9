#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::detail {

/// A few names, by address, number or word. Each kind of std::map would add a tenth of a second to the
/// compile time of every source file.
class name_table {
public:
    struct key {
        std::intptr_t number = 0;
        std::string word;

        // NOLINTBEGIN(*-explicit-*)
        key(const void* address) : number(reinterpret_cast<std::intptr_t>(address)) {}
        key(int given) : number(given) {}
        key(std::string given) : word(std::move(given)) {}
        // NOLINTEND(*-explicit-*)
    };

    [[nodiscard]] bool contains(const key& wanted) const { return place_of(wanted) != entries_.size(); }
    [[nodiscard]] const std::string& at(const key& wanted) const {
        return entries_.at(place_of(wanted)).name;
    }

    /// A new name is empty.
    std::string& operator[](const key& wanted) {
        const std::size_t place = place_of(wanted);
        if (place == entries_.size()) entries_.push_back({wanted, {}});
        return entries_[place].name;
    }

private:
    struct entry {
        key of;
        std::string name;
    };

    [[nodiscard]] std::size_t place_of(const key& wanted) const {
        std::size_t place = 0;
        for (const entry& each : entries_) {
            if (each.of.number == wanted.number && each.of.word == wanted.word) break;
            ++place;
        }
        return place;
    }

    std::vector<entry> entries_;
};

}  // namespace weft::detail
