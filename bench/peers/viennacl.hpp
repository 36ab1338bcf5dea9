#pragma once

#include "dense.hpp"
#include "sparse.hpp"

// ViennaCL copies its operands to the device, and ignores the pointers to results.

namespace bench {

/// Gives it a cl_context, a cl_device_id and a cl_command_queue.
void start_viennacl(void* context, void* device, void* queue);

builders viennacl_contenders(const vector_product& work);
builders viennacl_contenders(const linear_system& work);
builders viennacl_contenders(const triad& work);
builders viennacl_contenders(const inner_product& work);
builders viennacl_contenders(const axis_sum& work);

}  // namespace bench
