#pragma once

#include <array>
#include <complex>
#include <utility>
#include <vector>

#include "backend.hpp"

/// Elements at an offset inside a larger array. The padding spoils any result that reads it, and `contents`
/// fails the test if it was written. With a margin of 16 every line is aligned for packs, and with 1 none is.
template <class T, std::size_t Rank>
class padded {
public:
    using shape_type = std::array<int64_t, Rank>;

    explicit padded(const shape_type& shape, int64_t margin = 16, const std::vector<T>& values = {})
        : shape_(shape), outer_(shape), margin_(margin) {
        for (int64_t& extent : outer_) extent += 2;
        outer_.back() = (shape.back() + margin + 16) / 16 * 16;
        std::vector<T> elements(static_cast<std::size_t>(reference::count_of(outer_)), poison());
        for (std::size_t i = 0; i < values.size(); ++i)
            elements[place_of(static_cast<int64_t>(i))] = values[i];
        storage_ = weft::array<T, Rank, B>(outer_, elements);
    }

    weft::view<T, Rank, B> operator*() {
        return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
            return storage_(slice(start(Axis), start(Axis) + shape_[Axis])...);
        }(std::make_index_sequence<Rank>{});
    }

    [[nodiscard]] std::vector<T> contents() const {
        std::vector<T> elements = to_host(storage_);
        std::vector<T> inside;
        for (int64_t i = 0; i < reference::count_of(shape_); ++i) {
            inside.push_back(elements[place_of(i)]);
            elements[place_of(i)] = poison();
        }
        CHECK_EQUAL_ELEMENTS(elements, std::vector<T>(elements.size(), poison()));
        return inside;
    }

private:
    static T poison() {
        if constexpr (std::is_integral_v<T>) {
            return static_cast<T>(111);
        } else {
            return T(nan_value);
        }
    }

    [[nodiscard]] int64_t start(std::size_t axis) const { return axis + 1 == Rank ? margin_ : 1; }

    [[nodiscard]] std::size_t place_of(int64_t element) const {
        shape_type index = reference::index_of(element, shape_);
        for (std::size_t axis = 0; axis < Rank; ++axis) index[axis] += start(axis);
        return static_cast<std::size_t>(reference::place_of(index, outer_));
    }

    shape_type shape_;
    shape_type outer_;
    int64_t margin_;
    weft::array<T, Rank, B> storage_;
};

template <class T>
padded<T, 1> padded_vector(const std::vector<T>& values, int64_t margin = 16) {
    return padded<T, 1>({std::ssize(values)}, margin, values);
}
