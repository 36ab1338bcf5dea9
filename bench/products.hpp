#pragma once

#include <functional>
#include <string>
#include <vector>

#include "matrices.hpp"
#include "rows.hpp"

// The products of rows 1, 3 and 5 on any matrix. Other rows call these, and so compile no kernels again.

namespace bench {

enum class peer_method { gather_rows, remap_columns, either };

/// Whether the matrix lasts, or each call wraps a new one around arrays that are on the device.
enum class matrix_source { kept, wrapped, wrapped_unchecked };

struct layer_case {
    int width = 128;
    peer_method method = peer_method::either;
    matrix_source source = matrix_source::kept;
    double epsilons = usual_epsilons;  ///< by which a peer's result may differ
};

measurement measure_layer(const settings& chosen, const pattern& graph, const layer_case& layer);

measurement measure_matrix_vector(const settings& chosen, const pattern& shape,
                                  const std::vector<double>& values, double epsilons = usual_epsilons);

/// Measures each real sparse matrix in the folder of row 12a, if there is one.
measurements on_real_matrices(
    const std::string& work, const settings& chosen,
    const std::function<measurement(const pattern&, const std::vector<double>&)>& measure);

/// Row 10c on frozen matrices.
measurements frozen_narrow_product(const settings& chosen);

/// Every row of `right` is taken to be used.
measurement measure_sparse_product(const settings& chosen, const pattern& left, const pattern& right);

}  // namespace bench
