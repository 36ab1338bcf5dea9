// Solves for the heat on a grid by conjugate gradients, then trains a two-layer graph network on it.
// model_eigen.cpp is the same program, function for function.

#include <weft/weft.hpp>

#include <exception>
#include <iostream>
#include <stdexcept>
#include <vector>

#include "model.hpp"

namespace {

using namespace model;
using weft::all;
using weft::newaxis;
using weft::slice;

struct graph {
    weft::vector<int> from, to;
    weft::vector<double> weight;
};

struct network {
    weft::matrix<float> W1, W2;
    weft::vector<float> b1, b2;
};

struct activations {
    weft::matrix<float> H, P;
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
    return {weft::vector<int>(from), weft::vector<int>(to), weft::vector<double>(weight)};
}

weft::vector<double> degrees(const graph& grid) {
    weft::vector<double> degree(nodes);
    degree(grid.from) += grid.weight;
    return degree;
}

weft::csr<double> adjacency(const graph& grid) {
    return weft::coo<double>(nodes, nodes, grid.from, grid.to, grid.weight);
}

weft::csr<double> diagonal_matrix(const weft::vector<double>& values) {
    return weft::coo<double>(nodes, nodes, weft::iota<int>(nodes), weft::iota<int>(nodes), values);
}

weft::vector<double> solve(const weft::csr<double>& A, const weft::vector<double>& b) {
    const weft::vector<double> inverse_diagonal = 1 / diagonal(A);
    weft::vector<double> x(nodes), r = b, z = inverse_diagonal * r, p = z, q;
    double rz = item(dot(r, z));
    const double goal = tolerance * item(norm(b));
    for (int iteration = 0; iteration < 10 * nodes; ++iteration) {
        q = matmul(A, p);
        const double alpha = rz / item(dot(p, q));
        x += alpha * p;
        r -= alpha * q;
        if (item(norm(r)) <= goal) return x;
        z = inverse_diagonal * r;
        const double next_rz = item(dot(r, z));
        p = z + next_rz / rz * p;
        rz = next_rz;
    }
    throw std::runtime_error("no convergence");
}

/// Each column has mean 0 and variance 1.
weft::matrix<float> make_features(const weft::vector<double>& heat, const weft::vector<double>& degree) {
    const weft::vector<float> position = weft::linspace(0.0F, 9.0F, nodes);
    weft::matrix<float> X(nodes, inputs);
    X(all, 0) = weft::cast<float>(heat);
    X(all, 1) = weft::cast<float>(degree);
    X(all, 2) = sin(position);
    X(all, 3) = cos(position);
    const weft::vector<float> centre = weft::mean<0>(X);
    X -= centre;
    const weft::vector<float> spread = sqrt(weft::mean<0>(X * X));
    return X / spread;
}

weft::matrix<float> initial_weights(int rows, int cols) {
    return 0.5F * sin(reshape(weft::linspace(1.0F, 100.0F, rows * cols), rows, cols));
}

weft::matrix<float> probabilities(const weft::matrix<float>& Z) {
    const weft::vector<float> largest = weft::max<1>(Z);
    const weft::matrix<float> E = exp(Z - largest(all, newaxis));
    const weft::vector<float> total = weft::sum<1>(E);
    return E / total(all, newaxis);
}

activations forward(const network& net, const weft::csr<float>& S, const weft::matrix<float>& X) {
    const weft::matrix<float> H = relu(matmul(S, matmul(X, net.W1)) + net.b1);
    return {H, probabilities(matmul(S, matmul(H, net.W2)) + net.b2)};
}

/// One gradient step on the cross-entropy of the known nodes. Returns the loss before it.
float train(network& net, const weft::csr<float>& S, const weft::matrix<float>& X,
            const weft::matrix<float>& Y, const weft::vector<int>& known) {
    const auto [H, P] = forward(net, S, X);
    const auto count = static_cast<float>(known.size());
    const float loss = -item(sum(Y(known, all) * log(P(known, all)))) / count;

    weft::matrix<float> dZ(nodes, classes);
    dZ(known, all) = (P(known, all) - Y(known, all)) / count;
    const weft::matrix<float> G2 = matmul(transpose(S), dZ);
    const weft::matrix<float> dH = where(H > 0, matmul(G2, transpose(net.W2)), 0);
    const weft::matrix<float> G1 = matmul(transpose(S), dH);

    net.W2 -= rate * matmul(transpose(H), G2);
    net.b2 -= rate * weft::sum<0>(dZ);
    net.W1 -= rate * matmul(transpose(X), G1);
    net.b1 -= rate * weft::sum<0>(dH);
    return loss;
}

double accuracy(const weft::matrix<float>& P, const weft::vector<int>& labels) {
    return static_cast<double>(item(sum(weft::argmax<1>(P) == labels))) / nodes;
}

}  // namespace

int main() try {
    answer found{};
    const graph grid = make_grid();
    const weft::vector<double> degree = degrees(grid);
    const weft::csr<double> W = adjacency(grid);

    // The first row of the grid is heated, and every node loses a little.
    weft::vector<double> source(nodes);
    source(slice(0, side)) = 1;
    const weft::csr<double> A = diagonal_matrix(degree + 0.1) - W;
    const weft::vector<double> heat = solve(A, source);
    found.peak_heat = item(max(heat));
    found.largest_flow = item(max(abs(grid.weight * (heat(grid.from) - heat(grid.to)))));

    // The network learns each node's band of the grid from every fifth node.
    const weft::vector<double> scale = rsqrt(degree);
    const weft::csr<float> S = weft::cast<float>(scale(all, newaxis) * W * scale(newaxis, all));
    const weft::matrix<float> X = make_features(heat, degree);
    const weft::vector<int> labels = weft::iota<int>(nodes) / (nodes / classes);
    const weft::vector<int> known = 5 * weft::iota<int>(nodes / 5);
    const weft::matrix<float> one_hot = weft::eye<float>(classes);
    const weft::matrix<float> Y = one_hot(labels, all);

    network net{initial_weights(inputs, hidden), initial_weights(hidden, classes), weft::zeros<float>(hidden),
                weft::zeros<float>(classes)};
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
