#pragma once

#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/sparse/arrays.hpp>

namespace weft::detail {

/// A value at each position of a domain, in row-major order, for routines to work on.
template <class B, class T, class Value, std::size_t Rank>
device_array<T> listed_over(const shape_of_rank<Rank>& domain, const Value& value) {
    const auto list = new_array<B, T>(element_count(domain));
    launch_on<engine<B>>(make_write(write<>{}, value, make_load<T>(*list.op.storage, domain)));
    return list;
}

}  // namespace weft::detail
