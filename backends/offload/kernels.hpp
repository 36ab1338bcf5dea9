#pragma once

#include <weft/backends/kokkos/cpu_engine.hpp>
#include <weft/backends/offload/policy.hpp>
#include <weft/detail/schedule/describe.hpp>
#include <weft/detail/schedule/faults.hpp>

// This folder is the one bridge between two back ends: it runs work of `opencl` on the kernels of `cpu`.

namespace weft::detail::offload {

/// Counts what runs in its lifetime as one offload of B, and as nothing on `cpu`.
template <class B>
class counted_offload {
public:
    counted_offload() { ++counters<B>().offloads; }
    counted_offload(const counted_offload&) = delete;
    counted_offload& operator=(const counted_offload&) = delete;
    ~counted_offload() { counters<backend::cpu>() = before_; }

private:
    statistics before_ = counters<backend::cpu>();
};

struct point_to_host {
    const mapping& memory;

    template <class Load>
    void operator()(Load& source) const {
        source.op.storage = memory.on_host(source.op.storage);
    }
};

/// Runs the whole fused kernel on `cpu`, if the policy says so.
template <class B, has_product Kernel>
bool ran_on_cpu(const Kernel& work) {
    // Describing the kernel would slow the small ones down.
    const auto fused = product_in(work);
    if (!offloads(verdict_on_size(matrix_of(fused).op.facts->entries + fused.shape[0], work.shape,
                                  sizeof(typename decltype(fused)::value_type))))
        return false;
    const term described = describe(work);
    if (!offloads(verdict_on(described))) return false;

    const counted_offload<B> counted;
    const mapping memory(buffers_of(described));
    Kernel on_host = work;
    visit<node_kind::load>(on_host, point_to_host{memory});
    engine<backend::cpu>::launch(on_host);
    fault_log<B>::of_this_thread().hold(fault_log<backend::cpu>::of_this_thread().take());
    return true;
}

}  // namespace weft::detail::offload
