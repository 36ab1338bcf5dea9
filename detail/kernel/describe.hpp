#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/graph/axes.hpp>
#include <weft/detail/kernel/description.hpp>
#include <weft/detail/sparse/row_slices.hpp>

#include <cstring>
#include <utility>

namespace weft::detail {

template <class T>
std::string print_scalar(const scalar_value& stored) {
    T typed{};
    std::memcpy(static_cast<void*>(&typed), stored.bytes.data(), sizeof typed);
    if constexpr (is_complex<T>) {
        return text("(", typed.x, ",", typed.y, ")");
    } else if constexpr (is_scaled<T>) {
        return text(typed.x);
    } else if constexpr (is_ranked<T>) {
        return text(+typed.value, " at ", typed.index);
    } else {
        return text(+typed);
    }
}

/// `T` is a type that kernels compute with.
template <class T>
scalar_value describe_scalar(T value) {
    scalar_value result{type_of<T>, sizeof(T), {}, print_scalar<T>};
    std::memcpy(result.bytes.data(), &value, sizeof value);
    return result;
}

template <class F, class T>
concept has_real_quick_terms = std::floating_point<T> && requires { F::quick::apply(T{}); };

template <class F, class T>
std::string form_of() {
    return F::template opencl<T>();
}

template <class F, class T>
std::string body_of([[maybe_unused]] function_namer name) {
    if constexpr (composed_operation<F>) {
        return "return " + spelled(typename F::steps{}, name) + ";";
    } else {
        return form_of<F, T>();
    }
}

template <class F, class T>
operation_description describe_operation() {
    operation_description result;
    result.name = F::name;
    result.is_approximate = approximate<F, T>;
    result.is_composed = composed_operation<F>;
    result.is_from_user = requires { F::is_from_user; };
    if constexpr (elementwise_operation<F, T>) result.opencl = body_of<F, T>;
    if constexpr (requires { F::symbol; }) result.symbol = F::symbol;
    if constexpr (has_real_quick_terms<F, T>) {
        using Q = decltype(F::quick::apply(T{}));
        result.quick = {body_of<typename F::quick, T>, form_of<typename F::quick::completed, Q>,
                        form_of<typename F::quick::range, T>, type_of<Q>};
    }
    return result;
}

template <class F, class T>
operation_description describe_combination() {
    operation_description result = describe_operation<F, T>();
    result.identity = describe_scalar<in_kernel<T>>(F::template identity<in_kernel<T>>);
    return result;
}

void start_term(term& result, node_kind kind, element_type type, std::size_t rank, std::size_t arity);

/// What the operation of a node with children adds. `First` is its first child's element type.
template <class First, class T, class Op>
void describe_work(term& result) {
    if constexpr (Op::kind == node_kind::opaque) result.opaque = &Op::facts;
    if constexpr (Op::kind == node_kind::map) {
        result.operation = describe_operation<typename Op::operation, First>();
    } else if constexpr (Op::kind == node_kind::bound) {
        result.operation = describe_operation<typename Op::rule, First>();
    } else if constexpr (requires { typename Op::semiring; }) {
        result.operation = describe_combination<typename Op::semiring::add, T>();
        result.second = describe_operation<typename Op::semiring::multiply, T>();
        result.takes_softmax = takes_softmax<typename Op::semiring>;
        if constexpr (Op::kind == node_kind::product) result.adaptive = Op::adaptive;
    } else if constexpr (Op::kind == node_kind::reduce || Op::kind == node_kind::scan) {
        result.operation = describe_combination<typename Op::operation, First>();
        result.second = describe_operation<typename Op::finish, First>();
        if constexpr (Op::kind == node_kind::reduce) result.whole = Op::whole;
    } else if constexpr (Op::kind == node_kind::write) {
        result.adds = Op::adds;
        if constexpr (requires { Op::operation::symbol; }) {
            result.operation.symbol = Op::operation::symbol;
        } else if constexpr (!std::is_void_v<typename Op::operation>) {
            result.operation.symbol = Op::operation::name;
        }
    }
}

template <class Op, class T, std::size_t Rank, class... Children>
void describe_node(const node<Op, T, Rank, Children...>* /*type*/, term& result) {
    start_term(result, Op::kind, type_of<T>, Rank, sizeof...(Children));
    [[maybe_unused]] term* next = result.children.data();
    (detail::describe_node(static_cast<const Children*>(nullptr), *next++), ...);

    if constexpr (requires { Op::holds_callable; }) {
        result.value.print = [](const scalar_value& /*bytes*/) { return std::string("f"); };
    } else if constexpr (Op::kind == node_kind::constant) {
        static_assert(sizeof(in_kernel<T>) == sizeof(T), "A kernel takes its bytes as they are.");
        result.value = describe_scalar(in_kernel<T>{});
    } else if constexpr (Op::kind == node_kind::let || Op::kind == node_kind::variable) {
        result.name = Op::name::value;
    } else if constexpr (sizeof...(Children) > 0) {
        describe_work<typename child_type<0, node<Op, T, Rank, Children...>>::value_type, T, Op>(result);
    }
}

/// Puts what a statement's type says into an empty term.
using describer = void (*)(term&);

template <class Statement>
void describe_type(term& result) {
    detail::describe_node(static_cast<const Statement*>(nullptr), result);
}

term describe(const kernel& work, describer of_type);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void start_term(term& result, node_kind kind, element_type type, std::size_t rank,
                                 std::size_t arity) {
    result.kind = kind;
    result.type = type;
    result.shape.resize(rank);
    result.children.resize(arity);
}

inline void fill_operand(term& result, const operand& slot) {
    result.storage = slot.storage;
    result.axes = slot.type->axes;
    result.offset = slot.offset;
    result.gathers_elements = slot.type->gathers_elements;
    result.is_local = slot.is(role::local);
    result.shape.clear();
    for (const dimension& along : slot.axes()) {
        result.shape.insert(result.shape.begin(), along.extent);
        result.strides.push_back(along.stride);
    }
    for (const dimension& along : slot.gathers()) result.gather_strides.push_back(along.stride);
}

/// Adds what the record holds for a term and those under it, which take the `next` slots.
inline void fill_term(term& result, const kernel& work, slot_counts& next) {
    const slot_counts own = result.slots = next;
    next = next + own_slots(result.kind, result.type.bytes);
    for (term& operand : result.children) fill_term(operand, work, next);

    const int64_t* scalars = work.scalars + own.scalars;
    switch (result.kind) {
        case node_kind::load:
        case node_kind::position:
            return fill_operand(result, work.all_operands[own.operands]);
        case node_kind::constant:
            std::memcpy(result.value.bytes.data(), scalars, result.value.size);
            break;
        case node_kind::bound:
            result.extent = scalars[0];
            break;
        case node_kind::csr:
            result.extent = work.matrix->entries;
            result.shape = {work.matrix->rows, work.matrix->cols};
            break;
        case node_kind::product:
            result.shape[0] = work.matrix->rows;
            break;
        case node_kind::reduce:
        case node_kind::scan:
            result.axis = work.axis;
            break;
        case node_kind::write:
            result.why = work.all_operands[result.target().slots.operands].why;
            break;
        case node_kind::sequence:
            for (int64_t number = 0; term& statement : result.children) {
                statement.runs = scalars[0] <= number && number < scalars[1];
                ++number;
            }
            break;
        default:
            break;
    }
}

WEFT_OUT_OF_LINE term describe(const kernel& work, describer of_type) {
    term result;
    of_type(result);
    slot_counts next;
    fill_term(result, work, next);
    result.shape.assign(work.domain.begin(), work.domain.end());
    return result;
}

#endif

}  // namespace weft::detail
