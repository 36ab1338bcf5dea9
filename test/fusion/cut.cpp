#include "check_plan.hpp"

TEST_CASE_METHOD(operands, "staged stores an operand, once") {
    check_plan<2>(matmul(A, staged(x + x)), {42, -6});
    check_plan<2>(x * staged(sum(x)), {11, 110});
}

TEST_CASE_METHOD(operands, "a total is stored before it is used") { check_plan<2>(x * sum(x), {11, 110}); }

TEST_CASE_METHOD(operands, "a costly operand is stored") { check_plan<2>(matmul(A, x / x / 2), {1.5, -1.5}); }

TEST_CASE_METHOD(operands, "a kernel holds one product") {
    check_plan<2>(matmul(A, matmul(A, x)), {15, -63});
    check_plan<2>(matmul(A, x) + matmul(A, x), {42, -6});
    check_plan<2>(matmul(A, inlined(matmul(A, x) + x)), {36, -66});
}

TEST_CASE_METHOD(operands, "a view of a product reads it from a temporary") {
    check_plan<2>(transpose(matmul(A, X)), {21, -3, 42, -6});
    check_plan<2>(X + matmul(A, x), {22, -1, 31, 17});
}
