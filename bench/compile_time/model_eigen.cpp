// Solves for the heat on a grid by conjugate gradients, then trains a two-layer graph network on it.
// model_weft.cpp is the same program, function for function.

#include <Eigen/Sparse>

#include <exception>
#include <iostream>
#include <stdexcept>
#include <vector>

#include "model.hpp"

namespace {

using namespace model;
using Eigen::all;
using Eigen::MatrixXf;
using Eigen::RowVectorXf;
using Eigen::VectorXd;
using Eigen::VectorXf;
using Eigen::VectorXi;

template <class T>
using sparse = Eigen::SparseMatrix<T, Eigen::RowMajor>;

struct graph {
    VectorXi from, to;
    VectorXd weight;
};

struct network {
    MatrixXf W1, W2;
    RowVectorXf b1, b2;
};

struct activations {
    MatrixXf H, P;
};

graph make_grid() {
    std::vector<int> from, to;
    std::vector<double> weight;
    const auto connect = [&](int a, int b) {
        const double conductance = 1 + (a + b) % 5;
        from.insert(from.end(), {a, b});
        to.insert(to.end(), {b, a});
        weight.insert(weight.end(), {conductance, conductance});
    };
    for (int node = 0; node < nodes; ++node) {
        if ((node + 1) % side != 0) connect(node, node + 1);
        if (node + side < nodes) connect(node, node + side);
    }
    const auto edges = std::ssize(from);
    return {VectorXi::Map(from.data(), edges), VectorXi::Map(to.data(), edges),
            VectorXd::Map(weight.data(), edges)};
}

VectorXd degrees(const graph& grid) {
    VectorXd degree = VectorXd::Zero(nodes);
    for (Eigen::Index edge = 0; edge < grid.from.size(); ++edge) degree(grid.from(edge)) += grid.weight(edge);
    return degree;
}

sparse<double> adjacency(const graph& grid) {
    std::vector<Eigen::Triplet<double>> entries;
    entries.reserve(grid.from.size());
    for (Eigen::Index edge = 0; edge < grid.from.size(); ++edge)
        entries.emplace_back(grid.from(edge), grid.to(edge), grid.weight(edge));
    sparse<double> W(nodes, nodes);
    W.setFromTriplets(entries.begin(), entries.end());
    return W;
}

sparse<double> diagonal_matrix(const VectorXd& values) { return sparse<double>(values.asDiagonal()); }

VectorXd solve(const sparse<double>& A, const VectorXd& b) {
    const VectorXd inverse_diagonal = A.diagonal().cwiseInverse();
    VectorXd x = VectorXd::Zero(nodes), r = b, z = inverse_diagonal.cwiseProduct(r), p = z, q;
    double rz = r.dot(z);
    const double goal = tolerance * b.norm();
    for (int iteration = 0; iteration < 10 * nodes; ++iteration) {
        q = A * p;
        const double alpha = rz / p.dot(q);
        x += alpha * p;
        r -= alpha * q;
        if (r.norm() <= goal) return x;
        z = inverse_diagonal.cwiseProduct(r);
        const double next_rz = r.dot(z);
        p = z + next_rz / rz * p;
        rz = next_rz;
    }
    throw std::runtime_error("no convergence");
}

/// Each column has mean 0 and variance 1.
MatrixXf make_features(const VectorXd& heat, const VectorXd& degree) {
    const VectorXf position = VectorXf::LinSpaced(nodes, 0, 9);
    MatrixXf X(nodes, inputs);
    X.col(0) = heat.cast<float>();
    X.col(1) = degree.cast<float>();
    X.col(2) = position.array().sin();
    X.col(3) = position.array().cos();
    const RowVectorXf centre = X.colwise().mean();
    X.rowwise() -= centre;
    const RowVectorXf spread = X.array().square().colwise().mean().sqrt();
    return X.array().rowwise() / spread.array();
}

MatrixXf initial_weights(int rows, int cols) {
    return 0.5F *
           VectorXf::LinSpaced(rows * cols, 1, 100).reshaped<Eigen::RowMajor>(rows, cols).array().sin();
}

MatrixXf probabilities(const MatrixXf& Z) {
    const VectorXf largest = Z.rowwise().maxCoeff();
    const MatrixXf E = (Z.colwise() - largest).array().exp();
    const VectorXf total = E.rowwise().sum();
    return E.array().colwise() / total.array();
}

activations forward(const network& net, const sparse<float>& S, const MatrixXf& X) {
    const MatrixXf H = ((S * (X * net.W1)).rowwise() + net.b1).cwiseMax(0.0F);
    return {H, probabilities((S * (H * net.W2)).rowwise() + net.b2)};
}

/// One gradient step on the cross-entropy of the known nodes. Returns the loss before it.
float train(network& net, const sparse<float>& S, const MatrixXf& X, const MatrixXf& Y,
            const VectorXi& known) {
    const auto [H, P] = forward(net, S, X);
    const auto count = static_cast<float>(known.size());
    const float loss = -(Y(known, all).array() * P(known, all).array().log()).sum() / count;

    MatrixXf dZ = MatrixXf::Zero(nodes, classes);
    dZ(known, all) = (P(known, all) - Y(known, all)) / count;
    const MatrixXf G2 = S.transpose() * dZ;
    const MatrixXf dH = (H.array() > 0).select(G2 * net.W2.transpose(), 0);
    const MatrixXf G1 = S.transpose() * dH;

    net.W2 -= rate * H.transpose() * G2;
    net.b2 -= rate * dZ.colwise().sum();
    net.W1 -= rate * X.transpose() * G1;
    net.b1 -= rate * dH.colwise().sum();
    return loss;
}

double accuracy(const MatrixXf& P, const VectorXi& labels) {
    int right = 0;
    for (int node = 0; node < nodes; ++node) {
        Eigen::Index guess = 0;
        P.row(node).maxCoeff(&guess);
        if (guess == labels(node)) ++right;
    }
    return static_cast<double>(right) / nodes;
}

}  // namespace

int main() try {
    answer found{};
    const graph grid = make_grid();
    const VectorXd degree = degrees(grid);
    const sparse<double> W = adjacency(grid);

    // The first row of the grid is heated, and every node loses a little.
    VectorXd source = VectorXd::Zero(nodes);
    source.head(side).setOnes();
    const sparse<double> A = diagonal_matrix(degree.array() + 0.1) - W;
    const VectorXd heat = solve(A, source);
    found.peak_heat = heat.maxCoeff();
    found.largest_flow = grid.weight.cwiseProduct(heat(grid.from) - heat(grid.to)).cwiseAbs().maxCoeff();

    // The network learns each node's band of the grid from every fifth node.
    const VectorXd scale = degree.array().rsqrt();
    const sparse<float> S = (scale.asDiagonal() * W * scale.asDiagonal()).cast<float>();
    const MatrixXf X = make_features(heat, degree);
    const VectorXi labels = VectorXi::LinSpaced(nodes, 0, nodes - 1) / (nodes / classes);
    const VectorXi known = 5 * VectorXi::LinSpaced(nodes / 5, 0, nodes / 5 - 1);
    const MatrixXf one_hot = MatrixXf::Identity(classes, classes);
    const MatrixXf Y = one_hot(labels, all);

    network net{initial_weights(inputs, hidden), initial_weights(hidden, classes), RowVectorXf::Zero(hidden),
                RowVectorXf::Zero(classes)};
    for (int epoch = 0; epoch < epochs; ++epoch) {
        found.last_loss = train(net, S, X, Y, known);
        if (epoch == 0) found.first_loss = found.last_loss;
    }
    found.accuracy = accuracy(forward(net, S, X).P, labels);
    return report(found);
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
