#include "viennacl.hpp"

#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/linalg/sum.hpp>
#include <viennacl/matrix.hpp>
#include <viennacl/vector.hpp>
#include <viennacl/version.hpp>

#include <memory>

namespace bench {
namespace {

std::string name() {
    return "ViennaCL " + std::to_string(VIENNACL_MAJOR_VERSION) + "." +
           std::to_string(VIENNACL_MINOR_VERSION);
}

template <class T>
auto vector_of(std::int64_t count, const T* values = nullptr) {
    auto result = std::make_shared<viennacl::vector<T>>(static_cast<std::size_t>(count));
    if (values != nullptr) viennacl::fast_copy(values, values + count, result->begin());
    return result;
}

auto matrix_of(const csr_pointers<double>& a) {
    auto result = std::make_shared<viennacl::compressed_matrix<double>>();
    result->set(a.offsets, a.columns, a.values, static_cast<std::size_t>(a.rows),
                static_cast<std::size_t>(a.cols), static_cast<std::size_t>(a.entries));
    return result;
}

template <class T>
builder writing(const std::shared_ptr<viennacl::vector<T>>& result, const std::function<void()>& run,
                const std::string& how = "") {
    return {name() + how, run, [result] {
                std::vector<T> values(result->size());
                viennacl::fast_copy(*result, values);
                return outcome{{}, {}, {values.begin(), values.end()}};
            }};
}

}  // namespace

void start_viennacl(void* context, void* device, void* queue) {
    viennacl::ocl::setup_context(0, static_cast<cl_context>(context), static_cast<cl_device_id>(device),
                                 static_cast<cl_command_queue>(queue));
}

builders viennacl_contenders(const vector_product& work) {
    const auto y = vector_of<double>(work.a.rows);
    return {writing(y, [y, a = matrix_of(work.a), x = vector_of(work.a.cols, work.x)] {
        *y = viennacl::linalg::prod(*a, *x);
    })};
}

builders viennacl_contenders(const linear_system& work) {
    const auto x = vector_of<double>(work.a.rows);
    return {writing(x, [x, a = matrix_of(work.a), b = vector_of(work.a.rows, work.b)] {
        *x = viennacl::linalg::solve(*a, *b, viennacl::linalg::cg_tag(0, linear_system::iterations));
    })};
}

builders viennacl_contenders(const triad& work) {
    const auto a = vector_of<float>(work.count);
    return {writing(a, [a, scale = work.scale, b = vector_of(work.count, work.b),
                        c = vector_of(work.count, work.c)] { *a = *b + scale * *c; })};
}

builders viennacl_contenders(const inner_product& work) {
    const auto total = std::make_shared<viennacl::scalar<float>>(0.0F);
    const auto run = [total, x = vector_of(work.count, work.x), y = vector_of(work.count, work.y)] {
        *total = viennacl::linalg::inner_prod(*x, *y);
    };
    return {{name(), run, [total] { return outcome{{}, {}, {static_cast<float>(*total)}}; }}};
}

builders viennacl_contenders(const axis_sum& work) {
    const auto rows = static_cast<std::size_t>(work.rows);
    const auto cols = static_cast<std::size_t>(work.cols);
    const auto m = std::make_shared<viennacl::matrix<float>>(rows, cols);
    std::vector<float> padded(m->internal_size());
    for (std::size_t row = 0; row < rows; ++row)
        std::copy_n(work.matrix + row * cols, cols, padded.data() + row * m->internal_size2());
    viennacl::fast_copy(padded.data(), padded.data() + padded.size(), *m);

    const auto sums = vector_of<float>(work.axis == 0 ? work.cols : work.rows);
    if (work.axis == 0) return {writing(sums, [m, sums] { *sums = viennacl::linalg::column_sum(*m); })};
    return {writing(sums, [m, sums] { *sums = viennacl::linalg::row_sum(*m); })};
}

}  // namespace bench
