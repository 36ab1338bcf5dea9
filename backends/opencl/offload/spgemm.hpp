#pragma once

#include <weft/backends/opencl/offload/kernels.hpp>
#include <weft/detail/sparse/spgemm_numeric.hpp>

#include <array>
#include <optional>

// Both phases of a sparse-by-sparse product.

namespace weft::detail::offload {

template <class T>
buffer_use use_of(const device_array<T>& array, bool is_written = false) {
    return {array.op.storage.get(), is_written};
}

template <class T>
device_array<T> on_host(const mapping& memory, device_array<T> array) {
    array.op.storage = shared_buffer(memory.on_host(array.op.storage.get()), nullptr);
    return array;
}

template <class T>
load_node<T, 1> on_host(const mapping& memory, load_node<T, 1> array) {
    array.op.storage = memory.on_host(array.op.storage);
    return array;
}

template <class Index>
csr_pattern<Index> on_host(const mapping& memory, const csr_pattern<Index>& pattern) {
    return {pattern.shape(), pattern.entries, pattern.longest_row, on_host(memory, pattern.offsets),
            on_host(memory, pattern.columns)};
}

template <class Index>
std::vector<buffer_use> uses_of(const csr_pattern<Index>& a, const csr_pattern<Index>& b) {
    return {use_of(a.offsets), use_of(a.columns), use_of(b.offsets), use_of(b.columns)};
}

/// Finds the columns of each row, on `cpu` or else on the device.
template <class B, class Index>
class placed_product_rows {
public:
    placed_product_rows(const csr_pattern<Index>& a, const csr_pattern<Index>& b) : a_(a), b_(b) {
        if (engine<B>::offloads_spgemm_rows(a, b)) {
            counted_.emplace();
        } else {
            on_device_.emplace(a, b);
        }
    }

    void count(const count_array& lengths) const {
        if (on_device_) return on_device_->count(lengths);
        on_cpu({use_of(lengths, true)},
               [&](const auto& rows, const mapping& memory) { rows.count(on_host(memory, lengths)); });
    }

    void write(const count_array& starts, const device_array<Index>& columns) const {
        if (on_device_) return on_device_->write(starts, columns);
        on_cpu({use_of(starts), use_of(columns, true)}, [&](const auto& rows, const mapping& memory) {
            rows.write(on_host(memory, starts), on_host(memory, columns));
        });
    }

private:
    template <class Use>
    void on_cpu(std::initializer_list<buffer_use> results, const Use& use) const {
        std::vector<buffer_use> uses = uses_of(a_, b_);
        uses.insert(uses.end(), results);
        const mapping memory(uses);
        const csr_pattern<Index> a = on_host(memory, a_);
        const csr_pattern<Index> b = on_host(memory, b_);
        use(engine<backend::cpu>::spgemm_rows(a, b), memory);
    }

    const csr_pattern<Index>& a_;
    const csr_pattern<Index>& b_;
    std::optional<counted_offload<B>> counted_;
    std::optional<team_product_rows<B, Index>> on_device_;
};

/// The part of B's engine that replaces the routines for these products.
template <class B>
struct sparse_products {
    template <class Index>
    static bool offloads_spgemm_rows(const csr_pattern<Index>& a, const csr_pattern<Index>& b) {
        return offloads(verdict_on_sparse_product(a.entries + b.entries, uses_of(a, b)));
    }

    template <class Index>
    static placed_product_rows<B, Index> spgemm_rows(const csr_pattern<Index>& a,
                                                     const csr_pattern<Index>& b) {
        return {a, b};
    }

    template <class Semiring, class Matrix>
    static void spgemm_numeric(Semiring semiring, const Matrix& a, const Matrix& b, const Matrix& result,
                               const load_node<bool, 1>* reached) {
        std::vector<buffer_use> uses;
        for (const Matrix* each : {&a, &b, &result}) {
            uses.insert(uses.end(), {use_of(each->pattern.offsets),
                                     use_of(each->pattern.columns),
                                     {each->values.op.storage, each == &result}});
        }
        if (reached != nullptr) uses.push_back({reached->op.storage, true});
        if (!offloads(verdict_on_sparse_product(a.pattern.entries + b.pattern.entries, uses)))
            return team_product_values<B, Semiring>(a, b, result, reached);

        const counted_offload<B> counted;
        const mapping memory(uses);
        const std::array patterns{on_host(memory, a.pattern), on_host(memory, b.pattern),
                                  on_host(memory, result.pattern)};
        const auto marks = reached == nullptr ? load_node<bool, 1>{} : on_host(memory, *reached);
        engine<backend::cpu>::spgemm_numeric(semiring, Matrix{patterns[0], on_host(memory, a.values)},
                                             Matrix{patterns[1], on_host(memory, b.values)},
                                             Matrix{patterns[2], on_host(memory, result.values)},
                                             reached == nullptr ? nullptr : &marks);
    }
};

}  // namespace weft::detail::offload
