#pragma once

#include <weft/backends/gpu/grids.hpp>
#include <weft/backends/kokkos/runtime.hpp>
#include <weft/backends/opencl/offload/mapping.hpp>
#include <weft/backends/opencl/routines.hpp>
#include <weft/backends/opencl/tuning.hpp>
#include <weft/detail/kernel/description.hpp>
#include <weft/detail/runtime/slab_stage.hpp>
#include <weft/detail/sparse/spgemm_numeric.hpp>

#include <algorithm>
#include <atomic>
#include <optional>
#include <string>

// Whether a sparse product on `opencl` runs on the kernels of `cpu`.

namespace weft {

enum class cpu_offload {
    never,
    always,     ///< on any device that shares memory with the host
    automatic,  ///< on CPU devices, at the sizes where that is faster
};

namespace detail::offload {

class setting {
public:
    static cpu_offload get() {
        if (const std::optional<cpu_offload> called = called_) return *called;
        static const auto variable = opencl::environment_choice("WEFT_OPENCL_CPU_OFFLOAD", {"0", "1"});
        return !variable         ? cpu_offload::automatic
               : variable == "1" ? cpu_offload::always
                                 : cpu_offload::never;
    }

    static void set(cpu_offload mode) { called_ = mode; }

private:
    static inline std::atomic<std::optional<cpu_offload>> called_;
};

enum class verdict {
    not_offered,
    too_small,
    other_functions,
    closed_to_host,
    kokkos_ended,
    asked_for,
    faster
};

inline bool offloads(verdict found) { return found == verdict::asked_for || found == verdict::faster; }

/// What the setting and the device say, whatever the work.
inline verdict general_verdict() {
    const opencl_device& facts = opencl::current_device().facts;
    const cpu_offload mode = setting::get();
    if (!facts.unified_memory || mode == cpu_offload::never ||
        (mode == cpu_offload::automatic && facts.kind != opencl_device_kind::cpu))
        return verdict::not_offered;
    return mode == cpu_offload::always ? verdict::asked_for : verdict::faster;
}

/// Asked last, since it starts Kokkos.
inline verdict if_possible(verdict wanted, std::span<const buffer_use> uses) {
    if (!offloads(wanted)) return wanted;
    return !can_map(uses) ? verdict::closed_to_host : kokkos::is_running() ? wanted : verdict::kokkos_ended;
}

/// The generated kernels for sparse by sparse lean on a GPU's teams. On a CPU they win only the tiniest
/// products, and not every device can run them.
inline verdict verdict_on_sparse_product(int64_t factor_entries, std::span<const buffer_use> uses) {
    // For the widest indices, since `explain` does not know their type.
    constexpr int64_t local_bytes =
        std::max({opencl::local_bytes_of<hash_rows<int64_t>>, opencl::local_bytes_of<mark_rows<int64_t>>,
                  opencl::local_bytes_of<add_terms<int64_t, double, void>>});
    const opencl_device& facts = opencl::current_device().facts;
    const bool runs_teams = facts.atomics_64 && opencl::has_room_for_teams(facts, local_bytes);
    const verdict general = general_verdict();
    if (general == verdict::faster && runs_teams && factor_entries < least_entries_to_offload_spgemm)
        return verdict::too_small;
    return if_possible(general, uses);
}

inline std::vector<buffer_use> buffers_of(const kernel& work) {
    std::vector<buffer_use> uses;
    for (const operand& each : work.operands) {
        if (each.is_load()) uses.push_back({each.storage, each.is(role::target)});
    }
    return uses;
}

inline std::vector<buffer_use> buffers_of(std::span<const slab_stage> stages) {
    std::vector<buffer_use> uses;
    for (const slab_stage& stage : stages) {
        for (const buffer_use& each : buffers_of(*stage.work)) uses.push_back(each);
    }
    return uses;
}

/// Mapping and waiting cost a fixed time, which the faster kernels win back on the generated kernel's loads
/// from the dense operand, except on a row's first. `steps` counts the matrix's entries and rows.
inline verdict verdict_on_size(int64_t steps, any_shape result, std::size_t element_bytes) {
    const verdict general = general_verdict();
    if (general != verdict::faster) return general;

    const auto pack = static_cast<int64_t>(team_pack_bytes / element_bytes);
    const auto width = larger<int64_t>(result.back(), 1);
    const int64_t loads = width % pack == 0 ? width / pack : width;
    const bool pays = result.size() == 1
                          ? steps >= least_loads_to_offload_spmv
                          : loads > 1 && steps >= divide_up(least_loads_to_offload_spmm, loads - 1);
    return pays ? verdict::faster : verdict::too_small;
}

inline verdict verdict_on(const kernel& work) {
    if (!work.is(kernel_kind::sparse_product) || work.positions() == 0) return verdict::not_offered;
    const verdict wanted =
        verdict_on_size(work.matrix->entries + work.matrix->rows, work.domain, work.type->sum_bytes);
    if (!offloads(wanted)) return wanted;
    return work.type->is_approximate ? verdict::other_functions : if_possible(wanted, buffers_of(work));
}

/// For `explain`.
inline std::string remark_on(verdict found) {
    switch (found) {
        case verdict::not_offered:
            return "";
        case verdict::too_small:
            return "not offloaded to cpu: the generated kernel is faster at this size";
        case verdict::other_functions:
            return "not offloaded to cpu: its mathematical functions differ from the device's in the last "
                   "bits";
        case verdict::closed_to_host:
            return "not offloaded to cpu: a wrapped buffer's flags keep the host out";
        case verdict::kokkos_ended:
            return "not offloaded to cpu: Kokkos has been finalized";
        case verdict::asked_for:
            return "offloaded to cpu, over mapped buffers: offload is set to always";
        case verdict::faster:
            return "offloaded to cpu, over mapped buffers: that is faster at this size";
    }
    return {};
}

}  // namespace detail::offload
}  // namespace weft
