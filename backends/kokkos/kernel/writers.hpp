#pragma once

#include <weft/backends/kokkos/kernel/access.hpp>
#include <weft/backends/kokkos/kernel/add_at.hpp>
#include <weft/backends/kokkos/kernel/apply.hpp>
#include <weft/backends/kokkos/kernel/streaming.hpp>
#include <weft/detail/graph/map.hpp>

// A writer is a statement stripped as a reader is, and opened in the same way:
//
//     writer.open(position, fault).template write<N>(j, fault, totals, scope);
//
// `totals.add<Slot, N>(values)` takes the terms of each whole reduction.

namespace weft::detail::kokkos {

/// Stores packs of T along a target's line. It is compiled once for all the values that go there.
template <class Combine, class T, class Target>
struct target_line {
    using out = typename Target::T;

    Target target;

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION void put(int64_t j, fault_note& fault, [[maybe_unused]] const Scope& scope,
                                  const pack<T, N>& computed) const {
        [[maybe_unused]] const pack<out, N> values = convert_pack<out, T, N>(computed);
        constexpr pack_access how = access_in<Scope>;
        if constexpr (!std::is_void_v<Combine> && !is_addition<Combine>) {
            fold_lanes<N>(j, scope, fault, computed);
        } else if constexpr (how.lane_step > 1 && !how.may_repeat && std::is_void_v<Combine> &&
                             is_strided_line<Target>) {
            WEFT_UNROLL
            for (int lane = 0; lane < N; ++lane)
                store_pack<1>(target.neighbour(j) + lane * how.lane_step, lane_of<out, N>(values, lane));
        } else if constexpr (N > 1 && std::is_void_v<Combine> && how.lane_step == 1 &&
                             is_strided_line<Target>) {
#if !defined(__CUDACC__)
            if constexpr (requires { root_of(scope).streams; }) {
                if (root_of(scope).streams && (!how.may_repeat || target.stride == 1) &&
                    store_past_cache<N>(target.neighbour(j), values))
                    return;
            }
#endif
            if (!how.may_repeat || target.stride == 1) [[likely]] {
                store_pack<N>(target.neighbour(j), values);
            } else {
                put_lanes<N>(j, scope, fault, values);
            }
#if !defined(__CUDACC__)
        } else if constexpr (N > 1 && is_addition<Combine> && how.lane_step == 1 && fits_register<out, N> &&
                             !is_mask<out, N> && is_strided_line<Target>) {
            // No other thread has this line: see cpu/scatters.hpp.
            if (target.stride != 1) return put_lanes<N>(j, scope, fault, values);
            store_pack<N>(target.neighbour(j), load_pack<N>(target.neighbour(j)) + values);
#elif defined(__CUDA_ARCH__)
        } else if constexpr (N == 4 && is_addition<Combine> && how.lane_step == 1 &&
                             is_strided_line<Target> && std::is_same_v<out, float>) {
            if (target.stride != 1 || !added_pack_at(target.neighbour(j), values.values))
                put_lanes<N>(j, scope, fault, values);
#endif
        } else {
            put_lanes<N>(j, scope, fault, values);
        }
    }

    template <class Scope>
    WEFT_KERNEL_FUNCTION out* lane_at(int64_t j, int lane, const Scope& scope, fault_note& fault) const {
        out* address = target.at(j + lane * int64_t{lane_step_in(scope)}, fault);
#if !defined(__CUDA_ARCH__)
        if constexpr (requires { root_of(scope).spare; }) address = root_of(scope).place_for(address);
#endif
        return address;
    }

    /// Only the CPU comes here, where one thread has all of an element's repeats.
    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION void fold_lanes(int64_t j, const Scope& scope, fault_note& fault,
                                         const pack<T, N>& operands) const {
        for (int lane = 0; lane < N; ++lane) {
            out* const address = lane_at(j, lane, scope, fault);
            const T combined = on_packs<Combine, T, 1, T, T>::apply(
                convert_pack<T, out, 1>(load_pack<1>(address)), lane_of<T, N>(operands, lane));
            store_pack<1>(address, convert_pack<out, T, 1>(combined));
        }
    }

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION void put_lanes(int64_t j, const Scope& scope, fault_note& fault,
                                        const pack<out, N>& values) const {
        const auto put_at = [&](out* address, int lane) {
            if constexpr (is_addition<Combine>) {
                add_at(address, lane_of<out, N>(values, lane));
            } else {
                store_pack<1>(address, lane_of<out, N>(values, lane));
            }
        };
#if defined(__CUDA_ARCH__)
        // Before any store, so that the loads of a scatter's indices are in flight together.
        out* addresses[N];
        WEFT_UNROLL
        for (int lane = 0; lane < N; ++lane) addresses[lane] = lane_at(j, lane, scope, fault);
        WEFT_UNROLL
        for (int lane = 0; lane < N; ++lane) put_at(addresses[lane], lane);
#else
        WEFT_UNROLL
        for (int lane = 0; lane < N; ++lane) put_at(lane_at(j, lane, scope, fault), lane);
#endif
    }
};

template <class Combine, class T, class Value, class Target>
struct store_line {
    Value value;
    target_line<Combine, T, Target> target;

    template <int N, class Totals, class Scope>
    WEFT_KERNEL_FUNCTION void write(int64_t j, fault_note& fault, Totals& /*totals*/,
                                    const Scope& scope) const {
        target.template put<N>(j, fault, scope, value.template read<N>(j, fault, scope));
    }

    template <int N, class Totals, class Scope>
    WEFT_KERNEL_FUNCTION void put(int64_t j, fault_note& fault, Totals& /*totals*/, const Scope& scope,
                                  const pack<T, N>& computed) const {
        target.template put<N>(j, fault, scope, computed);
    }
};

template <class Combine, class Value, class Target>
struct store_writer {
    using value_type = void;

    Value value;
    Target target;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        using line = store_line<Combine, typename Value::value_type, line_of<Value, Rank>,
                                decltype(target.open(position, fault))>;
        return line{open_line(value, position, fault), {target.open(position, fault)}};
    }
};

template <std::size_t Slot, class T, class Value>
struct total_line {
    Value value;

    WEFT_HOST_ARGUMENTS
    template <int N, class Totals, class Scope>
    WEFT_KERNEL_FUNCTION void write(int64_t j, fault_note& fault, Totals& totals, const Scope& scope) const {
        if constexpr (requires { totals.template is_beaten<Slot, N>(value, j, fault, scope); }) {
            if (totals.template is_beaten<Slot, N>(value, j, fault, scope)) return;
        }
        totals.template add<Slot, N>(value.template read<N>(j, fault, scope));
    }

    WEFT_HOST_ARGUMENTS
    template <int N, class Totals, class Scope>
    WEFT_KERNEL_FUNCTION void put(int64_t /*j*/, fault_note& /*fault*/, Totals& totals,
                                  const Scope& /*scope*/, const pack<T, N>& computed) const {
        totals.template add<Slot, N>(computed);
    }
};

template <std::size_t Slot, class Value>
struct total_writer {
    using value_type = void;

    Value value;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        return total_line<Slot, typename Value::value_type, line_of<Value, Rank>>{
            open_line(value, position, fault)};
    }
};

/// Computes all its values, and then puts each in its place.
template <class... Lines>
struct together_line {
    bundle<Lines...> parts;

    template <int N, class Totals, class Scope>
    WEFT_KERNEL_FUNCTION void write(int64_t j, fault_note& fault, Totals& totals, const Scope& scope) const {
        write_each<N>(j, fault, totals, scope, std::index_sequence_for<Lines...>{});
    }

private:
    template <int N, class Totals, class Scope, std::size_t... I>
    WEFT_KERNEL_FUNCTION void write_each([[maybe_unused]] int64_t j, [[maybe_unused]] fault_note& fault,
                                         [[maybe_unused]] Totals& totals, [[maybe_unused]] const Scope& scope,
                                         std::index_sequence<I...> /*parts*/) const {
        [[maybe_unused]] const auto values =
            make_bundle(item_of<I>(parts).value.template read<N>(j, fault, scope)...);
        (item_of<I>(parts).template put<N>(j, fault, totals, scope, item_of<I>(values)), ...);
    }
};

template <class... Writers>
struct together_writer {
    using value_type = void;
    bundle<Writers...> parts;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        return parts.unpack([&](const Writers&... each) {
            return together_line<decltype(each.open(position, fault))...>{
                make_bundle(each.open(position, fault)...)};
        });
    }
};

/// A statement of rank 0 loads its operands as it opens, which must be after the statements before it.
template <class Writer>
struct opened_late {
    Writer writer;

    template <int N, class Totals, class Scope>
    WEFT_KERNEL_FUNCTION void write(int64_t j, fault_note& fault, Totals& totals, const Scope& scope) const {
        writer.open(per_axis<0>{}, fault).template write<N>(j, fault, totals, scope);
    }
};

template <class... Lines>
struct sequence_line {
    bundle<Lines...> statements;
    unsigned first;
    unsigned last;

    template <int N, class Totals, class Scope>
    WEFT_KERNEL_FUNCTION void write(int64_t j, fault_note& fault, Totals& totals, const Scope& scope) const {
        statements.unpack([&](const Lines&... each) {
            unsigned number = 0;
            (((first <= number && number < last ? each.template write<N>(j, fault, totals, scope) : void()),
              ++number),
             ...);
        });
    }
};

template <class... Writers>
struct sequence_writer {
    bundle<Writers...> statements;
    unsigned first;
    unsigned last;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open(const per_axis<Rank>& position, fault_note& fault) const {
        return open_each(position, fault, std::index_sequence_for<Writers...>{});
    }

private:
    template <std::size_t Rank, std::size_t... I>
    WEFT_KERNEL_FUNCTION auto open_each(const per_axis<Rank>& position, fault_note& fault,
                                        std::index_sequence<I...> /*statements*/) const {
        return sequence_line<decltype(open_one<I>(position, fault))...>{
            make_bundle(open_one<I>(position, fault)...), first, last};
    }

    /// A statement that does not run may have another shape, so it must load nothing.
    template <std::size_t I, std::size_t Rank>
    WEFT_KERNEL_FUNCTION auto open_one(const per_axis<Rank>& position, fault_note& fault) const {
        const auto& writer = item_of<I>(statements);
        if constexpr (Rank == 0) {
            return opened_late<std::remove_cvref_t<decltype(writer)>>{writer};
        } else {
            const auto number = static_cast<unsigned>(I);
            return first < number + 1 && number < last ? writer.open(position, fault)
                                                       : decltype(writer.open(position, fault)){};
        }
    }
};

}  // namespace weft::detail::kokkos
