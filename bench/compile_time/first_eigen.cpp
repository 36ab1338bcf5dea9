// The README's first program, in Eigen.

#include <Eigen/Sparse>

#include <iostream>
#include <vector>

int main() {
    const std::vector<Eigen::Triplet<float>> entries{{0, 0, 1}, {0, 2, 1}, {1, 1, 2}};
    Eigen::SparseMatrix<float, Eigen::RowMajor> A(2, 3);
    A.setFromTriplets(entries.begin(), entries.end());
    Eigen::MatrixXf features{{1, 2}, {3, 4}, {5, 6}, {7, 8}};
    Eigen::VectorXi batch{{3, 0, 2}};
    Eigen::RowVectorXf bias{{-8, 1}};

    Eigen::MatrixXf hidden = ((A * features(batch, Eigen::all)).rowwise() + bias).cwiseMax(0.0F);
    std::cout << hidden << '\n';
}
