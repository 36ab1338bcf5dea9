#pragma once

#include "support/backend.hpp"
#include "support/sparse_reference.hpp"

using reference::exact_value;
using reference::random_table;
using reference::table;

template <class T = float, class Index = std::int32_t>
using csr_of = weft::csr<T, B, Index>;

template <class T = float, class Index = std::int32_t>
csr_of<T, Index> from_table(const table& given) {
    const reference::compressed parts(given);
    return {given.rows, given.cols, parts.offsets, parts.columns, parts.values_as<T>()};
}

/// What differs between a matrix and a table, or nothing.
template <class T, class Index>
std::string difference(const csr_of<T, Index>& actual, const table& expected) {
    const reference::compressed parts(expected);
    if (actual.rows() != expected.rows || actual.cols() != expected.cols) return "the shape";
    for (const auto& [part, place] :
         {std::pair{"offset ", reference::first_difference(to_host(actual.offsets()), parts.offsets)},
          {"column ", reference::first_difference(to_host(actual.indices()), parts.columns)},
          {"value ", reference::first_difference(to_host(actual.values()), parts.values)}}) {
        if (place >= 0) return part + std::to_string(place);
    }
    return "nothing";
}

/// Evaluates a sparse expression, and compares its pattern and values with a table's.
#define CHECK_MATRIX(actual, ...) CHECK(difference(weft::eval(actual), __VA_ARGS__) == "nothing")
