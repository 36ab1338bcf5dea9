#pragma once

#include <weft/detail/frontend/assign.hpp>
#include <weft/detail/frontend/borrowed.hpp>

#include <string_view>
#include <utility>

// The matrices that a BLAS-style call finds in a vector, as views of rank 3: batch, line and element. A line
// is a row or a column, whichever the layout keeps together, so the layout shows nowhere else.

namespace weft::detail {

/// How the caller describes one operand.
struct blas_operand {
    std::string_view name;
    int64_t leading = 0;
    int64_t batch_stride = 0;
    int64_t step = 1;  ///< between the elements of a line
};

class blas_call {
public:
    /// The result has `rows` by `cols` elements.
    blas_call(std::string_view name, bool row_major, int64_t rows, int64_t cols, int64_t batch)
        : name_(name), shape_{batch, row_major ? rows : cols, row_major ? cols : rows} {
        if (rows < 0 || cols < 0 || batch < 0) refuse("the sizes and the batch size cannot be negative");
    }

    /// The operand in the result's shape. If it is `transposed`, its own lines run the other way.
    template <class T, class B, class Leaf>
    view<T, 3, B> matrices(const Leaf& vector, const blas_operand& given, bool transposed) const {
        static_assert(Leaf::rank == 1,
                      "BLAS-style calls take rank-1 arrays or views: reshape(m, -1) makes one of an array.");
        auto shape = shape_;
        if (transposed) std::swap(shape[1], shape[2]);
        require_room(given, shape, vector.shape[0], !std::is_const_v<T>);

        shape_of_rank<3> steps{given.batch_stride, given.leading, given.step};
        if (transposed) std::swap(steps[1], steps[2]);
        leaf<3> op{vector.op.storage, row_major(shape_)};
        op.address.offset = vector.op.address.offset;
        for (std::size_t axis = 0; axis != 3; ++axis) {
            int64_t& stride = op.address.strides[axis];
            if (stride != 0) stride = extent_of(steps, axis) * vector.op.address.strides[0];
        }
        return access::make<view<T, 3, B>>(make_node<std::remove_const_t<T>>(std::move(op), shape_));
    }

private:
    [[noreturn]] void refuse(const std::string& problem) const {
        throw shape_error(text(name_, ": ", problem));
    }

    /// The elements that `count` parts of `size` span when they are `stride` apart.
    static int64_t span_of(int64_t count, int64_t stride, int64_t size) {
        int64_t span = 0;
        const bool overflows =
            __builtin_mul_overflow(count - 1, stride, &span) || __builtin_add_overflow(span, size, &span);
        return count == 0 || size == 0 ? 0 : overflows ? std::numeric_limits<int64_t>::max() : span;
    }

    void require_room(const blas_operand& given, const shape_of_rank<3>& shape, int64_t size,
                      bool is_written) const {
        const auto [batch, lines, length] = shape;
        if (given.step < 1)
            refuse(text("stride", given.name, " is ", given.step, ", and must be at least 1"));
        const int64_t line = span_of(length, given.step, 1);
        if (given.leading < line)
            refuse(text("ld", given.name, " is ", given.leading, ", but a line of ", given.name, " spans ",
                        line, " elements"));
        const int64_t matrix = span_of(lines, given.leading, line);
        if (given.batch_stride < (is_written && batch > 1 ? matrix : 0))
            refuse(text("the batch stride of ", given.name, " is ", given.batch_stride,
                        ", but a matrix spans ", matrix, " elements"));
        if (const int64_t needed = span_of(batch, given.batch_stride, matrix); size < needed) {
            refuse(text(given.name, " has ", size, " elements, but shape ",
                        shape_text(any_shape(shape).subspan(batch == 1 ? 1 : 0)), " with leading dimension ",
                        given.leading, " needs ", needed));
        }
    }

    std::string_view name_;
    shape_of_rank<3> shape_;
};

}  // namespace weft::detail
