#pragma once

#include <weft/detail/core/numbers.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/runtime/memory/engine.hpp>
#include <weft/detail/runtime/memory/host_room.hpp>
#include <weft/detail/runtime/memory/thread_faults.hpp>
#include <weft/detail/sparse/pattern.hpp>
#include <weft/detail/sparse/routine.hpp>

#include <limits>
#include <vector>

// Running routines, and the arrays that they work on.

namespace weft::detail {

template <class B, class T>
[[gnu::noinline]] device_array<T> new_array(int64_t count) {
    return make_leaf<T>(shared_storage<B, T>(count), shape_of_rank<1>{count});
}

template <class B, class T>
device_array<T> zero_array(int64_t count) {
    const device_array<T> zeros = new_array<B, T>(count);
    if (count > 0) engine<B>::clear(*zeros.op.storage, byte_count(count, sizeof(T)));
    return zeros;
}

/// The reals in one number.
template <class T>
inline constexpr int64_t parts_in = is_complex<T> ? 2 : 1;

/// The same memory, as reals.
template <class T>
device_array<real_part<T>> as_parts(const device_array<T>& values) {
    auto reals = make_leaf<real_part<T>>(values.op.storage, shape_of_rank<1>{parts_in<T> * values.shape[0]});
    reals.op.address.offset = parts_in<T> * values.op.address.offset;
    return reals;
}

/// Waits for the back end.
template <class B, class T>
std::vector<T> read_back(const device_array<T>& array, int64_t first, int64_t count) {
    std::vector<T> elements = zeros_on_host<T>(static_cast<std::size_t>(count));
    if (count > 0) {
        engine<B>::download(elements.data(), *array.op.storage,
                            byte_count(array.op.address.offset + first, sizeof(T)),
                            byte_count(count, sizeof(T)));
    }
    return elements;
}

template <class B, class T>
std::vector<T> read_back(const device_array<T>& array) {
    return read_back<B>(array, 0, array.shape[0]);
}

template <class B, class Routine>
int64_t shares_of(int64_t items) {
    return divide_up(items, engine<B>::template grain<Routine>);
}

/// For work that also has a form without teams.
template <class B, runs_in_teams Routine>
bool prefers_teams_for() {
    if constexpr (requires { engine<B>::template has_room_for<Routine>(); }) {
        if (!engine<B>::template has_room_for<Routine>()) return false;
    }
    return engine<B>::works_in_teams();
}

/// Throws the pending index_error of any kernel that wrote one of these arrays. Routines trust what they
/// read, and do not propagate such errors.
template <class B>
void require_unspoiled_storage(const buffer& storage) {
    // A replay cannot wait, so it passes such errors on to all that it writes.
    if (recorder* const taker = recorder_for<B>()) return taker->keep(storage, true);
    thread_faults<B>::of_this_thread().throw_if_spoiled(storage);
}

template <class B, class... Arguments>
void require_unspoiled(const Arguments&... arguments) {
    const auto require = []([[maybe_unused]] const auto& each) {
        if constexpr (requires { each.op.storage; }) require_unspoiled_storage<B>(*each.op.storage);
    };
    (require(arguments), ...);
}

/// `items` counts teams if the routine runs in teams.
template <class B, class Routine, class... Arguments>
void run_routine(int64_t items, const Arguments&... arguments) {
    if (items == 0) return;
    require_unspoiled<B>(arguments...);
    engine<B>::template run<Routine>(items, arguments...);
    ++counters<B>().launches;
}

template <class Index>
void require_index_room(std::string_view operation, std::string_view what, int64_t count) {
    if (count <= std::numeric_limits<Index>::max()) return;
    throw format_error(text(operation, ": ", count, " ", what, " are too many for ", 8 * sizeof(Index),
                            "-bit indices; use std::int64_t indices"));
}

template <class Index>
void require_index_room(std::string_view operation, const shape_of_rank<2>& shape) {
    require_index_room<Index>(operation, "rows", shape[0]);
    require_index_room<Index>(operation, "columns", shape[1]);
}

/// The length of the CSR offsets for so many rows, checked for overflow.
inline int64_t offset_count(int64_t rows) {
    if (rows < std::numeric_limits<int64_t>::max()) return rows + 1;
    throw memory_error(text("cannot allocate the offsets of ", rows, " rows"));
}

/// The operation that makes a matrix, and the size of its values.
struct purpose {
    std::string_view operation;
    int64_t value_bytes;
};

/// Checks the total up front: a system that overcommits memory would grant each array, and kill the program
/// when they are filled.
template <class B, class Index>
void require_room(const purpose& result, int64_t entries) {
    require_index_room<Index>(result.operation, "entries", entries);
    const int64_t capacity = engine<B>::capacity();
    if (entries <= capacity / (result.value_bytes + int64_t{sizeof(Index)})) return;
    throw memory_error(
        text(result.operation, ": ", entries, " entries do not fit the ", capacity, " bytes of ", B::name));
}

// clang-format off
template <class Index, class T>
struct fill_array : routine {
    WEFT_ROUTINE(fill_array,
    WEFT_SHARED void run(share own, T value, WEFT_OUT(T) filled) {
        for (int64_t i = own.first; i < own.last; ++i) filled[i] = value;
    })
};

template <class Index, class T>
struct convert_array : routine {
    WEFT_ROUTINE(convert_array,
    WEFT_SHARED void run(share own, WEFT_IN(Index) given, WEFT_OUT(T) converted) {
        for (int64_t i = own.first; i < own.last; ++i) converted[i] = (T)given[i];
    })
};

template <class Index, class T>
struct copy_array : routine {
    WEFT_ROUTINE(copy_array,
    WEFT_SHARED void run(share own, WEFT_IN(T) given, WEFT_OUT(T) copy) {
        for (int64_t i = own.first; i < own.last; ++i) copy[i] = given[i];
    })
};

template <class Index, class T>
struct gather_array : routine {
    WEFT_ROUTINE(gather_array,
    WEFT_SHARED void run(share own, WEFT_IN(T) given, WEFT_IN(Index) places, WEFT_OUT(T) gathered) {
        for (int64_t i = own.first; i < own.last; ++i) gathered[i] = given[places[i]];
    })
};
// clang-format on

template <class B, class T>
device_array<T> copy_of(const device_array<T>& given) {
    const auto copy = new_array<B, T>(given.shape[0]);
    run_routine<B, copy_array<std::int32_t, in_kernel<T>>>(given.shape[0], given, copy);
    return copy;
}

template <class B, class T, class Index>
device_array<T> converted_to(const device_array<Index>& given) {
    const auto converted = new_array<B, T>(given.shape[0]);
    run_routine<B, convert_array<Index, T>>(given.shape[0], given, converted);
    return converted;
}

template <class B, class Op, class T, class Index>
device_array<T> gathered_from(const node<Op, T, 1>& given, const device_array<Index>& places) {
    const auto gathered = new_array<B, T>(places.shape[0]);
    run_routine<B, gather_array<Index, in_kernel<T>>>(places.shape[0], given, places, gathered);
    return gathered;
}

}  // namespace weft::detail
