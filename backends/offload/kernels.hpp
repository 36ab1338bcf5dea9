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

template <class Kernel>
index_fault run_mapped(Kernel work, const term& described) {
    const mapping memory(buffers_of(described));
    visit<node_kind::load>(work, point_to_host{memory});
    engine<backend::cpu>::launch(work);
    return fault_log<backend::cpu>::of_this_thread().take();
}

/// Runs the whole fused kernel on `cpu`, if the policy says so.
template <class B, has_product Kernel>
bool ran_on_cpu(const Kernel& work) {
    // A kernel that only checks indices must leave what it finds on the device.
    if (!has_kind<node_kind::write, Kernel>) return false;
    // Describing the kernel would slow the small ones down.
    const auto fused = product_in(work);
    if (!offloads(verdict_on_size(matrix_of(fused).op.facts->entries + fused.shape[0], work.shape,
                                  sizeof(typename decltype(fused)::value_type))))
        return false;
    const term described = describe(work);
    if (!offloads(verdict_on(described))) return false;

    if (fault_log<B>::of_this_thread().is_stopped()) return true;
    const counted_offload<B> counted;
    fault_log<B>::of_this_thread().hold(run_mapped(work, described));
    return true;
}

}  // namespace weft::detail::offload
