#include "check_plan.hpp"

TEST_CASE_METHOD(operands, "elementwise work, views and a reduction are one kernel") {
    check_plan<1>((X + x)(swapped, slice(none, none, -1)) * 2, {60, 22, 24, 4});
    check_plan<1>(dot(x(swapped), x + 1), {31});
}

TEST_CASE_METHOD(operands, "slices, row gathers and cheap arithmetic go into a product") {
    check_plan<1>(matmul(A, 2 * x(slice(none, none, -1)) + x), {45, -63});
    check_plan<1>(matmul(A, (X / 2)(swapped(slice(0, 2)), weft::all)), {6, 12, -15, -30});
}

TEST_CASE_METHOD(operands, "elementwise work and reductions come out of a product") {
    check_plan<1>(relu(matmul(A, X(swapped, weft::all)) + x), {13, 34, 0, 0});
    check_plan<1>(x(swapped) - matmul(A, x), {-11, 4});
    check_plan<1>(dot(x, matmul(A, x)), {-9});
    check_plan<1>(sum(relu(matmul(A, X))), {63});
}

TEST_CASE_METHOD(operands, "a product of one column broadcasts across a matrix in its own kernel") {
    check_plan<1>(matmul(A, x(weft::all, newaxis)) + X, {22, 23, 7, 17});
}

TEST_CASE_METHOD(operands, "inlined keeps a costly operand in the product") {
    check_plan<1>(matmul(A, inlined(x / x / 2)), {1.5, -1.5});
}

TEST_CASE_METHOD(operands, "staging the result costs nothing") {
    check_plan<1>(staged(staged(sum(x))), {11});
}
