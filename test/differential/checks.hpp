#pragma once

// What the generated programs call.

#include <weft/solve.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

#include <algorithm>
#include <tuple>

#include "differential/records.hpp"
#include "support/reference.hpp"

namespace differential {

// NOLINTBEGIN(misc-unused-using-decls)
using weft::all, weft::cast, weft::iota, weft::keepdims, weft::newaxis, weft::slice;
// NOLINTEND(misc-unused-using-decls)

template <class B>
class trial {
public:
    trial(std::istream& file, bool replays)
        : file_(file), replays_(replays), numbers_(elements_of<std::int64_t>(next<int>())) {}

    [[nodiscard]] std::int64_t number(std::size_t place) const { return numbers_.at(place); }
    [[nodiscard]] bool followed_plan() const { return followed_plan_; }

    template <class T>
    record next() {
        return read_record(file_, reference::complex_value<T>);
    }

    template <class T>
    static std::vector<T> elements_of(const record& given) {
        return reference::tabulate<T>(std::ssize(given.values),
                                      [&](std::int64_t i) { return reference::at(given.values, i); });
    }

    /// Does the work under test, if asked to as a replay. A recording that is refused must have changed
    /// nothing.
    void run(weft::detail::function_ref<void()> work) const {
        weft::reset_stats<B>();
        if (!replays_) return work();
        try {
            weft::record<B>(work)();
            ++replayed_trials;
        } catch (const weft::error& refusal) {
            if (!std::string_view(refusal.what()).starts_with("record: a size that depends on data")) throw;
            weft::reset_stats<B>();
            work();
        }
    }

    /// Of the work since the stats were reset.
    void check_plan(int kernels, int temporaries) {
        const weft::statistics counted = weft::stats<B>();
        followed_plan_ = counted.cuts == 0;
        if (followed_plan_ &&
            (counted.kernels > kernels || (temporaries == 0 && counted.temporary_bytes > 0))) {
            throw mismatch(std::to_string(counted.kernels) + " kernels and " +
                           std::to_string(counted.temporary_bytes) + " temporary bytes, for a plan of " +
                           std::to_string(kernels) + " and " + std::to_string(temporaries) + " temporaries");
        }
    }

    template <class Array>
    void check_next(std::string_view what, const Array& actual) {
        const auto elements = to_host(actual);
        const auto shape = actual.shape();
        record found{{shape.begin(), shape.end()}, {}};
        for (const auto element : elements)
            found.values.push_back(reference::convert<std::complex<double>>(element));
        require_equal(what, found, next<typename Array::value_type>());
    }

private:
    std::istream& file_;
    bool replays_;
    std::vector<std::int64_t> numbers_;
    bool followed_plan_ = false;
};

template <class T, std::size_t Rank, class B>
weft::array<T, Rank, B> next_array(trial<B>& t) {
    const record given = t.template next<T>();
    std::array<std::int64_t, Rank> shape{};
    std::copy(given.shape.begin(), given.shape.end(), shape.begin());
    return {shape, trial<B>::template elements_of<T>(given)};
}

template <class Matrix, class B>
Matrix next_matrix(trial<B>& t) {
    const auto next = [&]<class T>(T /*kind*/) {
        return trial<B>::template elements_of<T>(t.template next<T>());
    };
    const auto shape = next(std::int64_t{});
    const auto offsets = next(std::int64_t{});
    const auto columns = next(std::int64_t{});
    return {shape.at(0), shape.at(1), offsets, columns, next(typename Matrix::value_type{})};
}

template <class T, class B, class E>
void check_array(trial<B>& t, const E& expression) {
    decltype(weft::eval<B>(expression)) result;
    static_assert(std::is_same_v<typename decltype(result)::value_type, T>);
    t.run([&] { weft::eval<B>(expression).swap(result); });
    t.check_plan(weft::plan_of<E>::kernels, weft::plan_of<E>::temporaries);
    t.check_next("the result", result);
}

template <class B, class E>
void check_matrix(trial<B>& t, const E& expression) {
    weft::reset_stats<B>();
    const auto result = weft::eval(expression);
    t.check_plan(weft::plan_of<E>::kernels, weft::plan_of<E>::temporaries);
    const exact_values shape{static_cast<double>(result.rows()), static_cast<double>(result.cols())};
    require_equal("the shape", {{2}, shape}, t.template next<int>());
    t.check_next("the offsets", result.offsets());
    t.check_next("the columns", result.indices());
    t.check_next("the values", result.values());
}

/// Every element of the storage is compared, so a write outside a destination shows too.
template <class... Statements, class B, class Storage, class Action>
void check_storage(trial<B>& t, const Storage& storage, const Action& action) {
    t.run(action);
    t.check_plan(weft::plan_of<Statements...>::kernels, weft::plan_of<Statements...>::temporaries);
    t.check_next("the storage", storage);
}

template <class B, class Storage, class... Statements>
void check_fused(trial<B>& t, const Storage& storage, const Statements&... statements) {
    check_storage<Statements...>(t, storage, [&] { weft::fuse(statements...); });
}

template <class B, class Body>
void add_program_on(int seed, int expressions) {
    programs().push_back({seed, expressions, B::name, [](std::istream& file) {
                              const std::streampos start = file.tellg();
                              trial<B> replayed(file, true);
                              Body{}(replayed);
                              trial<B> t(file.seekg(start), false);
                              Body{}(t);
                              return t.followed_plan();
                          }});
}

/// All back ends are compiled together, since they share the work of the optimizer.
template <class Body>
bool add_program(int seed, int expressions, Body /*body*/) {
    add_program_on<weft::backend::cpu, Body>(seed, expressions);
#if defined(KOKKOS_ENABLE_CUDA)
    add_program_on<weft::backend::cuda, Body>(seed, expressions);
#endif
#if defined(WEFT_HAS_OPENCL)
    add_program_on<weft::backend::opencl, Body>(seed, expressions);
#endif
    return true;
}

}  // namespace differential
