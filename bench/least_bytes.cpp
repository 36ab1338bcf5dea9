#include "least_bytes.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

namespace bench {
namespace {

std::vector<int> distinct(const std::vector<int>& indices) {
    std::vector<bool> seen;
    std::vector<int> found;
    for (const int index : indices) {
        const auto place = static_cast<std::size_t>(index);
        seen.resize(std::max(seen.size(), place + 1));
        if (!seen[place]) found.push_back(index);
        seen[place] = true;
    }
    return found;
}

}  // namespace

std::int64_t csr_bytes(std::int64_t rows, std::int64_t entries, std::int64_t value_bytes) {
    return (rows + 1) * index_bytes + entries * (index_bytes + value_bytes);
}

std::int64_t csr_bytes(const pattern& a, std::int64_t value_bytes) {
    return csr_bytes(a.rows, std::ssize(a.columns), value_bytes);
}

std::int64_t product_bytes(const pattern& a, std::int64_t value_bytes, int width) {
    return csr_bytes(a, value_bytes) + (std::ssize(distinct(a.columns)) + a.rows) * width * value_bytes;
}

std::int64_t gathered_product_bytes(const pattern& a, std::span<const int> ids, std::int64_t value_bytes,
                                    int width) {
    std::vector<int> used_ids = distinct(a.columns);
    for (int& each : used_ids) each = ids[static_cast<std::size_t>(each)];
    return csr_bytes(a, value_bytes) + std::ssize(used_ids) * index_bytes +
           (std::ssize(distinct(used_ids)) + a.rows) * width * value_bytes;
}

std::int64_t layer_bytes(const pattern& a, std::span<const int> ids, int width, std::int64_t feature_bytes) {
    return gathered_product_bytes(a, ids, feature_bytes, width) +
           (float_bytes - feature_bytes) * std::ssize(a.columns) + width * float_bytes;
}

std::int64_t transposed_product_bytes(const pattern& a) {
    const std::int64_t filled_rows = std::ssize(distinct(a.offsets)) - 1;
    return csr_bytes(a, double_bytes) + (filled_rows + a.cols) * double_bytes;
}

}  // namespace bench
