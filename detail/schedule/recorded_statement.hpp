#pragma once

#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/runtime/memory/engine.hpp>
#include <weft/detail/runtime/memory/recorder.hpp>

#include <type_traits>

// Recording the few kernels that their record does not describe in full.

namespace weft::detail {

/// Opaque operations, and updates of 16-bit reals, run from their statement.
constexpr bool runs_from_statement(const kernel_type& type) {
    return type.kind == kernel_kind::opaque || (type.scatters && type.uses_halves);
}

/// Whether it may go to a library whose launches cannot be recorded.
template <class B, class Statement>
concept calls_library_anew = is_opaque<Statement> && requires {
    typename child_type<0, Statement>::op_type::semiring;
    requires engine<B>::hides_gemm_launches;
};

/// As `recorder::took`.
template <class B, class Statement>
bool took_statement(recorder& taker, Statement work, [[maybe_unused]] void (*start)(kernel&)) {
    if constexpr (engine<B>::synchronous || calls_library_anew<B, Statement>) {
        visit<node_kind::load>(work, [&](auto& each) { each.op.storage = &taker.lasting(*each.op.storage); });
        taker.add([work, start] {
            bound_kernel<Statement> record(work);
            start(record);
        });
        return true;
    } else {
        // An operation may own memory that its launches read.
        if constexpr (!std::is_trivially_destructible_v<Statement>) taker.kept.add(std::move(work));
        return false;
    }
}

}  // namespace weft::detail
