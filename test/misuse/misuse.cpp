#include <weft/weft.hpp>

#include <optional>
#include <utility>
#include <vector>

using namespace weft;

void misuse([[maybe_unused]] vector<float>& x, [[maybe_unused]] matrix<float>& m,
            [[maybe_unused]] vector<int>& ids, [[maybe_unused]] const csr<float>& a) {
#if defined(shape_in_braces)  // Braces hold elements
    matrix<float> wrong{2, 3};
#elif defined(write_to_expression)      // An expression cannot be written to
    x + x = x;
#elif defined(write_to_const_view)      // This view is read-only
    a.indices() = 0;
#elif defined(lower_kind)               // Assigning to a lower kind
    ids = x;
#elif defined(lower_kind_of_scalar)     // Assigning to a lower kind
    scalar<int> wrong(2.7);
#elif defined(bytes_as_bools)           // values may not be of a higher kind
    csr<bool> wrong(1, 1, {0, 1}, {0}, vector<unsigned char>{2});
#elif defined(wrong_rank)               // The ranks differ
    x = m + x;
#elif defined(shape_of_wrong_rank)      // The shape has another rank
    vector<float> wrong(m.shape());
#elif defined(too_many_indices)         // more indices than axes
    x(0, 1);
#elif defined(real_indices)             // An index array is a rank-1 expression of integers
    (void)m(x, all);
#elif defined(mixed_backends)           // One expression uses one back end
    (void)(x + *static_cast<view<float, 1, backend::cuda>*>(nullptr));
#elif defined(missing_opencl_header)    // to use backend::opencl
    vector<float, backend::opencl> wrong(3);
#elif defined(missing_mpi_header)       // to use backend::distributed
    vector<float, backend::distributed<backend::cpu>> wrong(3);
#elif defined(swap_views)               // Views cannot be swapped
    auto first = m(0);
    auto second = m(1);
    std::swap(first, second);
#elif defined(swap_unnamed_views)       // Views cannot be swapped
    std::ranges::swap(m(0), m(1));
#elif defined(erase_view)               // write v.all. = w
    std::vector<view<float, 1>> rows{m(0), m(1)};
    rows.erase(rows.begin());
#elif defined(assign_named_selection)   // write v.all. = w
    std::optional chosen = x(ids);
    chosen = x(ids);
#elif defined(write_to_gathered_const)  // An expression cannot be written to
    std::as_const(x)(ids) += 1;
#elif defined(defer_to_expression)      // An expression cannot be written to
    (void)defer(x + x);
#elif defined(complex_to_real)          // Assigning to a lower kind
    x = x * std::complex<float>(0, 1);
#elif defined(too_many_axes)            // The value has more axes than its destination
    x(all) = m;
#elif defined(missing_axis)             // The operand has no such axis
    (void)sum<2>(m);
#elif defined(repeated_axis)            // names each axis once
    (void)permute<0, 0>(m);
#elif defined(complex_order)            // Complex numbers have no order
    (void)max(vector<std::complex<float>>(1));
#elif defined(bits_of_reals)            // not defined for this kind of element
    (void)(x & x);
#elif defined(fuse_mixed_backends)      // One expression uses one back end
    fuse(defer(x) = 1, defer(*static_cast<view<float, 1, backend::cuda>*>(nullptr)) = 1);
#elif defined(outputs_count)            // one destination for each value
    outputs(x) = std::tuple{x + 1, x + 2};
#elif defined(outputs_as_values)        // give the values as a std::tuple
    outputs(x) = outputs(x);
#elif defined(outputs_ranks)            // they have one rank
    outputs(x, m) = std::tuple{x + 1, m + 2};
#elif defined(evaluate_inside_let)      // evaluate it outside
    (void)let(x + x, [](auto v) { return v + eval(v); });
#elif defined(let_of_numbers)           // declare its parameter auto
    (void)let(x + x, [](float v) { return v * v; });
#elif defined(values_as_numbers)        // declare its parameter auto
    (void)map_values(a, [](float v) { return v * v; });
#elif defined(sparse_times_vector)      // write matmul.S, x. for the product, or S . d.all, newaxis.
    vector<float> wrong = a * x;
#elif defined(sparse_plus_scalar)       // Adding a scalar would fill a sparse matrix
    (void)(a + 1);
#elif defined(sparse_row_number)        // A sparse matrix keeps both axes
    (void)a(0, all);
#elif defined(write_to_sparse_rows)     // A sparse expression cannot be written to
    a(ids, all) = a;
#elif defined(sparse_to_lower_kind)     // Assigning to a lower kind
    csr<int> wrong = a;
#elif defined(values_across_entries)    // works on one value at a time
    (void)map_values(a, [](auto v) { return v / sum(v); });
#elif defined(value_in_other_matrix)    // works on one value at a time
    (void)map_values(a, [&](auto v) { return sum(a * v); });
#elif defined(joined_ranks)             // Joined operands have one rank
    (void)concatenate(m, x);
#elif defined(sort_complex)             // Complex numbers have no order
    (void)sort(cast<std::complex<float>>(x));
#elif defined(search_matrix)            // searches a vector
    (void)searchsorted(m, x);
#elif defined(matrix_subscript)         // is for vectors on cpu
    m[0][1] = 1;
#elif defined(callable_on_opencl)       // define the function with WEFT_FUNCTION
    (void)elementwise([](float v) { return v; }, *static_cast<view<float, 1, backend::opencl>*>(nullptr));
#elif defined(callable_of_two)          // takes one element of each operand
    (void)elementwise([](float v, float w) { return v + w; }, x);
#elif defined(reduce_numbers)           // declare its parameters auto
    (void)reduce(x, 0, [](float v, float w) { return v + w; });
#elif defined(reduce_with_capture)      // must be known at compile time
    (void)reduce(x, 0, [shift = x.size()](auto v, auto w) { return v + w + shift; });
#elif defined(batch_times_sparse)       // A sparse matrix multiplies a vector or a matrix
    (void)matmul(a, m(newaxis));
#elif defined(einsum_rank)              // one subscript for each axis
    (void)einsum<"ij,jk">(m, x);
#elif defined(einsum_result)            // occurs there once, and also in an operand
    (void)einsum<"ij->ik">(m);
#elif defined(array_as_condition)       // An array is not one value
    if (x > 0 && x < 1) x = 0;
#elif defined(scalar_as_condition)      // read it with item
    while (norm(x) > 1) x /= 2;
#elif defined(view_subscript)           // take parentheses
    m(0)[1] = 2;
#elif defined(real_step)                // start, stop and step are integers
    (void)x(slice(0, 4, 1.5));
#elif defined(missing_sort_axis)        // The operand has no such axis
    (void)top_k<2>(m, 1);
#elif defined(missing_join_axis)        // The operand has no such axis
    (void)concatenate<2>(m, m);
#elif defined(real_index)               // An index is an integer
    m(0, 1.5) = 1;
#elif defined(mask_in_brackets)         // takes an integer
    x[x > 0] = 0;
#elif defined(too_few_indices)          // give one index for each axis
    m.at(1) = 2;
#elif defined(star_as_product)          // was meant as a product
    x = m * x;
#elif defined(axis_as_argument)         // An axis is a template argument: write sum<1>
    x = sum(m, 1);
#elif defined(ddof_as_number)           // or with an option var<1>.e, ddof
    x = var<0>(m, 1);
#elif defined(max_of_two)               // or maximum.a, b.
    x = max(x, 0);
#elif defined(join_in_braces)           // takes its axis first, and no braces
    m = concatenate({m, m}, 1);
#elif defined(pad_without_axis)         // An axis is a template argument: write pad<0>
    x = pad(x, 1, 1);
#elif defined(extents_in_braces)        // Extents take no braces
    m = zeros<float>({2, 3});
#elif defined(random_halves)            // Random values have 32 bits or more
    (void)uniform<float16>(1, 3);
#elif defined(unused_deferred)          // nodiscard
#pragma GCC diagnostic error "-Wunused-result"
    defer(x) += 1;
#endif
}
