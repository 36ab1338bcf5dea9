#pragma once

// What the generated programs call. Whatever does not depend on a program's expression is compiled once, in
// trial.cpp.

#include <weft/weft.hpp>
#if defined(WEFT_TEST_ON_opencl)
#include <weft/opencl.hpp>
#endif

#include <functional>
#include <map>

#include "differential/real/values.hpp"

namespace real_programs {

// NOLINTBEGIN(misc-unused-using-decls)
using weft::all, weft::cast;
// NOLINTEND(misc-unused-using-decls)

using B = weft::backend::WEFT_BACKEND;

struct trial_plan {
    int seed;
    std::string_view steps;  ///< in postfix order, with operands by number
    std::int64_t rows;
    std::int64_t cols;
    regime kind;
    bool has_bad_index;
};

/// Hands out a program's operands, and checks its result against the same steps stored one at a time.
template <class T>
class trial {
public:
    using line = weft::vector<T, B>;
    using plane = weft::view<T, 2, B>;
    using indices = weft::vector<int, B>;
    using sparse = weft::csr<T, B>;

    struct step {
        std::size_t arity;
        line (*run)(const line* operands);
    };

    static std::map<std::string, step>& steps();

    explicit trial(const trial_plan& plan);

    [[nodiscard]] bool gave_bad_index() const { return gave_bad_index_; }

    plane strided();
    weft::view<T, 1, B> row();
    plane column();
    T scalar();

    auto gathered_rows() {
        const auto [table, ids] = gather_along(0);
        return table(ids, all);
    }

    auto gathered_columns() {
        const auto [table, ids] = gather_along(1);
        return table(all, ids);
    }

    /// No order of its terms changes a sum.
    auto product() {
        const auto [matrix, dense] = exact_factors();
        return matmul(matrix, dense);
    }

    plane destination();

    void check_elements(const weft::view<const T, 2, B>& actual);
    void check_update(const std::function<void(const plane&)>& update);
    void check_scatter(char symbol, const std::function<void(const plane&, const indices&)>& update);
    void check_product(const std::function<weft::matrix<T, B>(const sparse&)>& multiply);

    /// `axis` is -1 for all of them.
    template <class Array>
    void check_reduction(const std::string& name, int axis, const Array& actual) {
        const auto found = to_host(actual);
        check_totals(name, axis, {found.begin(), found.end()});
    }

private:
    static constexpr format type{sizeof(std::real(T{})) == sizeof(double), !std::is_floating_point_v<T>};

    static std::vector<T> narrowed(const wide_values& values);
    static wide_values read(const weft::view<const T, 2, B>& elements);

    plane laid_out(const wide_values& values, std::int64_t rows, std::int64_t cols);
    std::vector<int> draw_indices(std::int64_t count, std::int64_t extent);
    indices upload_indices(std::vector<int> ids, std::int64_t extent);
    void add_operand(const std::function<wide(std::int64_t, std::int64_t)>& element);
    std::pair<plane, indices> gather_along(int axis);
    std::pair<sparse, plane> exact_factors();
    wide_values stored_result();
    wide_values updated(const plane& target, const std::function<void()>& update);
    void check_totals(const std::string& name, int axis, const wide_values& actual);

    trial_plan plan_;
    value_source source_;
    std::vector<wide_values> operands_;  ///< each in the trial's shape, row by row
    bool gave_bad_index_ = false;
};

struct program {
    int seed;
    std::string_view steps;
    void (*run)(const trial_plan& plan);
};

std::vector<program>& programs();

/// Runs a program, and requires an `index_error` just if it was given a bad index.
template <class T>
void run_trial(const trial_plan& plan, void (*body)(trial<T>&));

template <class T, class Function>
bool add_step(const char* name, std::size_t arity, Function /*function*/) {
    trial<T>::steps()[name] = {arity, [](const weft::vector<T, B>* x) { return Function{}(x); }};
    return true;
}

template <class T, class Body>
bool add_program(int seed, std::string_view steps, Body /*body*/) {
    programs().push_back(
        {seed, steps, [](const trial_plan& plan) { run_trial<T>(plan, [](trial<T>& t) { Body{}(t); }); }});
    return true;
}

}  // namespace real_programs
