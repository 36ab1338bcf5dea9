#include "differential/real/trial.hpp"

#include <sstream>

namespace real_programs {
namespace {

using std::int64_t;
using weft::slice;

template <class Values>
auto& at(Values& values, int64_t place) {
    return values.at(static_cast<std::size_t>(place));
}

template <class T>
wide_values widened(const std::vector<T>& values) {
    return {values.begin(), values.end()};
}

}  // namespace

template <class T>
auto trial<T>::steps() -> std::map<std::string, step>& {
    static std::map<std::string, step> known;
    return known;
}

template <class T>
trial<T>::trial(const trial_plan& plan) : plan_(plan), source_(type, plan.kind, plan.seed) {}

template <class T>
std::vector<T> trial<T>::narrowed(const wide_values& values) {
    std::vector<T> elements;
    elements.reserve(values.size());
    for (const wide value : values) {
        if constexpr (type.is_complex) {
            elements.emplace_back(value);
        } else {
            elements.push_back(static_cast<T>(value.real()));
        }
    }
    return elements;
}

template <class T>
wide_values trial<T>::read(const weft::view<const T, 2, B>& elements) {
    return widened(to_host(elements));
}

/// Mostly contiguous, and otherwise at an offset, in steps, or transposed.
template <class T>
auto trial<T>::laid_out(const wide_values& values, int64_t rows, int64_t cols) -> plane {
    const int64_t layout = source_.below(6);
    const int64_t lead = layout == 0 ? 1 : 0;
    const int64_t stride = layout == 1 ? 2 : 1;
    const bool flips = layout == 2;
    const int64_t width = lead + stride * cols;
    wide_values padded(static_cast<std::size_t>(rows * width));
    for (int64_t i = 0; i < rows; ++i) {
        for (int64_t j = 0; j < cols; ++j)
            at(padded, flips ? j * rows + i : i * width + lead + j * stride) = at(values, i * cols + j);
    }
    weft::matrix<T, B> whole(flips ? cols : rows, flips ? rows : width, narrowed(padded));
    if (flips) return transpose(whole);
    return whole(all, slice(lead, weft::none, stride));
}

template <class T>
std::vector<int> trial<T>::draw_indices(int64_t count, int64_t extent) {
    std::vector<int> ids(static_cast<std::size_t>(count));
    for (int& id : ids) id = static_cast<int>(source_.below(extent));
    return ids;
}

template <class T>
auto trial<T>::upload_indices(std::vector<int> ids, int64_t extent) -> indices {
    if (plan_.has_bad_index && !std::exchange(gave_bad_index_, true))
        at(ids, source_.below(std::ssize(ids))) = source_.below(2) == 0 ? -1 : static_cast<int>(extent);
    return indices(ids);
}

template <class T>
void trial<T>::add_operand(const std::function<wide(int64_t, int64_t)>& element) {
    wide_values& values = operands_.emplace_back();
    for (int64_t i = 0; i < plan_.rows; ++i) {
        for (int64_t j = 0; j < plan_.cols; ++j) values.push_back(element(i, j));
    }
}

template <class T>
auto trial<T>::strided() -> plane {
    return laid_out(operands_.emplace_back(source_.draw(plan_.rows * plan_.cols)), plan_.rows, plan_.cols);
}

template <class T>
weft::view<T, 1, B> trial<T>::row() {
    const wide_values values = source_.draw(plan_.cols);
    add_operand([&](int64_t /*i*/, int64_t j) { return at(values, j); });
    return laid_out(values, 1, plan_.cols)(0);
}

template <class T>
auto trial<T>::column() -> plane {
    const wide_values values = source_.draw(plan_.rows);
    add_operand([&](int64_t i, int64_t /*j*/) { return at(values, i); });
    return laid_out(values, plan_.rows, 1);
}

template <class T>
T trial<T>::scalar() {
    const wide_values value = source_.draw(1);
    add_operand([&](int64_t /*i*/, int64_t /*j*/) { return value[0]; });
    return narrowed(value)[0];
}

template <class T>
auto trial<T>::gather_along(int axis) -> std::pair<plane, indices> {
    const int64_t extent = 1 + source_.below(9);
    const int64_t rows = axis == 0 ? extent : plan_.rows;
    const int64_t cols = axis == 1 ? extent : plan_.cols;
    const wide_values table = source_.draw(rows * cols);
    const std::vector<int> ids = draw_indices(axis == 0 ? plan_.rows : plan_.cols, extent);
    add_operand([&](int64_t i, int64_t j) {
        return at(table, axis == 0 ? at(ids, i) * cols + j : i * cols + at(ids, j));
    });
    return {laid_out(table, rows, cols), upload_indices(ids, extent)};
}

template <class T>
auto trial<T>::exact_factors() -> std::pair<sparse, plane> {
    constexpr int inner = 4;
    std::vector<int> offsets{0};
    std::vector<int> columns;
    std::vector<T> values;
    for (int64_t i = 0; i < plan_.rows; ++i) {
        for (const int half : {0, inner / 2}) {
            if (source_.below(4) == 0) continue;
            columns.push_back(half + static_cast<int>(source_.below(inner / 2)));
            values.emplace_back(source_.below(2) == 0 ? 1.0F : -1.0F);
        }
        offsets.push_back(static_cast<int>(columns.size()));
    }
    std::pair<sparse, plane> factors{sparse(plan_.rows, inner, offsets, columns, values),
                                     laid_out(source_.draw(inner * plan_.cols), inner, plan_.cols)};
    operands_.push_back(read(eval(matmul(factors.first, factors.second))));
    return factors;
}

template <class T>
auto trial<T>::destination() -> plane {
    return laid_out(source_.draw(plan_.rows * plan_.cols), plan_.rows, plan_.cols);
}

template <class T>
wide_values trial<T>::stored_result() {
    std::vector<wide_values> stack;
    std::istringstream words{std::string(plan_.steps)};
    for (std::string word; words >> word;) {
        if (word[0] >= '0' && word[0] <= '9') {
            stack.push_back(operands_.at(std::stoul(word)));
            continue;
        }
        const step& next = steps().at(word);
        const auto given = std::span(stack).last(next.arity);
        std::vector<line> arrays;
        for (const wide_values& each : given) arrays.emplace_back(narrowed(each));
        wide_values result = widened(to_host(next.run(arrays.data())));
        require_step(type, word, given, result);
        stack.resize(stack.size() - next.arity);
        stack.push_back(std::move(result));
    }
    return stack.at(0);
}

template <class T>
void trial<T>::check_elements(const weft::view<const T, 2, B>& actual) {
    const wide_values found = read(actual);
    require_same("the fused expression", found, stored_result());
}

template <class T>
wide_values trial<T>::updated(const plane& target, const std::function<void()>& update) {
    const wide_values before = read(target);
    try {
        update();
        return read(target);
    } catch (const weft::index_error&) {
        require_same("an update that failed", read(target), before);
        throw;
    }
}

template <class T>
void trial<T>::check_update(const std::function<void(const plane&)>& update) {
    const plane target = strided();
    const wide_values found = updated(target, [&] { update(target); });
    require_same("the fused update", found, stored_result());
}

template <class T>
void trial<T>::check_scatter(char symbol, const std::function<void(const plane&, const indices&)>& update) {
    const int64_t extent = 1 + plan_.rows / 2;
    const wide_values before = source_.draw(extent * plan_.cols);
    const std::vector<int> ids = draw_indices(plan_.rows, extent);
    const plane target = laid_out(before, extent, plan_.cols);
    const wide_values found = updated(target, [&] { update(target, upload_indices(ids, extent)); });

    std::vector<wide_values> terms;
    for (const wide value : before) terms.push_back({value});
    const wide_values values = stored_result();
    for (int64_t place = 0; place < std::ssize(values); ++place) {
        at(terms, at(ids, place / plan_.cols) * plan_.cols + place % plan_.cols)
            .push_back(symbol == '-' ? -at(values, place) : at(values, place));
    }
    for (std::size_t i = 0; i < terms.size(); ++i)
        require_total(type, symbol == '*' ? "prod" : "sum", terms[i], found[i], true);
}

template <class T>
void trial<T>::check_product(const std::function<weft::matrix<T, B>(const sparse&)>& multiply) {
    // The first row is full, so that every index is read.
    std::vector<int> offsets{0};
    std::vector<int> columns;
    for (const int64_t rarity : {1, 2, 16}) {
        for (int column = 0; column < plan_.rows; ++column) {
            if (source_.below(rarity) == 0) columns.push_back(column);
        }
        offsets.push_back(static_cast<int>(columns.size()));
    }
    const wide_values factors = source_.draw(std::ssize(columns));
    const wide_values found = read(multiply(sparse(3, plan_.rows, offsets, columns, narrowed(factors))));
    const wide_values values = stored_result();
    for (int64_t place = 0; place < std::ssize(found); ++place) {
        wide_values terms;
        bool is_agreed = true;
        for (int entry = at(offsets, place / plan_.cols); entry < at(offsets, place / plan_.cols + 1);
             ++entry) {
            const wide a = at(factors, entry);
            const wide b = at(values, at(columns, entry) * plan_.cols + place % plan_.cols);
            terms.push_back(type.is_complex ? a * b : a.real() * b.real());
            is_agreed &= !type.is_complex || std::isfinite(std::abs(a) + std::abs(b));
        }
        if (is_agreed) require_total(type, "sum", terms, at(found, place));
    }
}

template <class T>
void trial<T>::check_totals(const std::string& name, int axis, const wide_values& actual) {
    const wide_values values = stored_result();
    if (axis < 0) return require_total(type, name, values, actual.at(0));
    for (int64_t kept = 0; kept < (axis == 0 ? plan_.cols : plan_.rows); ++kept) {
        const auto along = [&](const wide_values& whole) {
            wide_values taken;
            for (int64_t k = 0; k < (axis == 0 ? plan_.rows : plan_.cols); ++k)
                taken.push_back(at(whole, axis == 0 ? k * plan_.cols + kept : kept * plan_.cols + k));
            return taken;
        };
        name == "cumsum" ? require_running_sums(type, along(values), along(actual))
                         : require_total(type, name, along(values), at(actual, kept));
    }
}

template <class T>
void run_trial(const trial_plan& plan, void (*body)(trial<T>&)) {
    trial<T> t(plan);
    try {
        body(t);
    } catch (const weft::index_error&) {
        if (t.gave_bad_index()) return;
        throw;
    }
    if (t.gave_bad_index()) throw mismatch("a bad index went unreported");
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_TYPE(T)          \
    template class trial<T>; \
    template void run_trial(const trial_plan&, void (*)(trial<T>&))
// NOLINTEND(bugprone-macro-parentheses)

FOR_TYPE(float);
FOR_TYPE(double);
FOR_TYPE(std::complex<float>);
FOR_TYPE(std::complex<double>);

}  // namespace real_programs
