#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "measure.hpp"

namespace bench {

struct settings {
    std::string backend;
    double scale = 1;        ///< of the standard number of rows
    std::string matrices{};  ///< the folder of row 12a
};

/// A row's input is missing, which is no failure.
struct row_skipped : std::runtime_error {
    using std::runtime_error::runtime_error;
};

using measurements = std::vector<measurement>;

measurements sampled_layer(const settings& chosen);
measurements sampled_layer_against_remap(const settings& chosen);
measurements power_law_layer(const settings& chosen);
measurements layer_in_bfloat16(const settings& chosen);
measurements matrix_vector(const settings& chosen);
measurements gathered_vector(const settings& chosen);
measurements transposed_vector(const settings& chosen);
measurements conjugate_gradients(const settings& chosen);
measurements sparse_product(const settings& chosen);
measurements numeric_phase(const settings& chosen);
measurements streaming(const settings& chosen);

/// Nothing, unless the back end is cpu and its threads can be turned off.
measurements streaming_on_one_thread(const settings& chosen);

measurements transposed(const settings& chosen);
measurements sparse_algebra(const settings& chosen);
measurements small_arrays(const settings& chosen);
measurements narrow_product(const settings& chosen);
measurements real_matrices(const settings& chosen);
measurements frozen_products(const settings& chosen);
measurements freezing(const settings& chosen);
measurements layer_on_new_matrices(const settings& chosen);
measurements layer_at_odd_widths(const settings& chosen);
measurements uneven_rows(const settings& chosen);
measurements sparse_product_with_heavy_row(const settings& chosen);

/// Nothing, unless the back end is cpu.
measurements reading(const settings& chosen);

/// Nothing, unless the back end is opencl; for the second, on a CPU device.
measurements opencl_against_its_peer(const settings& chosen);
measurements offload_choice(const settings& chosen);

}  // namespace bench
