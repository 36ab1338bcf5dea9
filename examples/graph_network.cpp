// Trains a two-layer graph convolutional network (Kipf and Welling, 2017) to name the subject of each paper
// in a citation graph, from 20 labelled papers of each subject. The gradients are written as expressions.

#include <weft/io.hpp>

#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>

#include "common.hpp"

namespace {

using weft::keepdims, weft::newaxis;

constexpr int hidden_width = 16;
constexpr int labelled_of_each_class = 20;
constexpr double learning_rate = 0.01;
constexpr double weight_decay = 5e-4;

template <class B>
weft::csr<float, B> read_csr(const weft::npz_file& file, const std::string& name) {
    const auto shape = file.load<std::int64_t, 1, example::cpu>(name + "_shape");
    return {shape.at(0), shape.at(1), file.load<int, 1, B>(name + "_indptr"),
            file.load<int, 1, B>(name + "_indices"), file.load<float, 1, B>(name + "_data")};
}

/// Links go both ways and from each node to itself, and are scaled by the degrees at their ends.
template <class B>
weft::csr<float, B> normalized(const weft::csr<float, B>& cites) {
    const weft::csr<float, B> links = pattern(cites + transpose(cites) + weft::speye<float, B>(cites.rows()));
    const weft::vector<float, B> scale = rsqrt(sum<1>(links));
    return links * outer(scale, scale);
}

/// A layer's weights, with the two running means that Adam keeps of their gradient.
template <class B>
struct layer {
    weft::matrix<float, B> weights, trend, power;

    layer(std::uint64_t seed, std::int64_t in, std::int64_t out)
        : weights(std::sqrt(6 / double(in + out)) * (2 * weft::uniform<float>(seed, in, out) - 1)),
          trend(in, out),
          power(in, out) {}

    void descend(const weft::matrix<float, B>& gradient, int step) {
        const double rate = learning_rate * std::sqrt(1 - std::pow(0.999, step)) / (1 - std::pow(0.9, step));
        fuse(defer(trend) += 0.1 * (gradient - trend), defer(power) += 0.001 * (square(gradient) - power),
             defer(weights) -= rate * trend / (sqrt(power) + 1e-8));
    }
};

/// Gives the share of the unlabelled nodes that the trained network gets right.
template <class B>
double train(const weft::npz_file& file, int epochs) {
    using matrix = weft::matrix<float, B>;
    const auto graph = normalized(read_csr<B>(file, "adj"));
    auto words = read_csr<B>(file, "attr");
    words /= sum<1>(words, keepdims);
    const auto labels = file.load<int, 1, B>("labels");
    const int classes = item(max(labels)) + 1;

    const weft::matrix<bool, B> truth = labels(weft::all, newaxis) == weft::iota<int>(classes);
    const weft::vector<bool, B> labelled = any_of<1>(truth && cumsum<0>(truth) <= labelled_of_each_class);
    const matrix share = weft::cast<float>(labelled(weft::all, newaxis)) / sum(labelled);  // of the loss

    layer<B> first(1, words.cols(), hidden_width), second(2, hidden_width, classes);
    matrix hidden, scores;
    const auto predict = [&] {
        hidden = relu(matmul(graph, matmul(words, first.weights)));
        scores = matmul(graph, matmul(hidden, second.weights));
    };

    predict();
    for (int epoch = 1; epoch <= epochs; ++epoch) {
        // The loss's gradient at each layer's product with its weights. The graph is its own transpose.
        const matrix at_second = matmul(graph, share * (softmax(scores) - truth));
        const matrix at_first = matmul(graph, (hidden > 0) * matmul(at_second, transpose(second.weights)));
        second.descend(matmul(transpose(hidden), at_second), epoch);
        first.descend(matmul(transpose(words), at_first) + weight_decay * first.weights, epoch);
        predict();
        if (epoch % 50 == 0 || epoch == epochs)
            std::cout << "epoch " << epoch << ": loss " << -sum(share * truth * log_softmax(scores)) << '\n';
    }
    const weft::vector<bool, B> right = argmax<1>(scores) == labels;
    return item(mean(right(!labelled)));
}

}  // namespace

int main(int argc, char** argv) try {
    const example::command_line command(argc, argv, "graph_network FILE.npz [--epochs N]");
    const int epochs = command.number("--epochs", 200, 1, 1'000'000'000);
    const auto& path = command.file();
    if (!path)
        example::fail("graph_network needs a citation graph, such as cora.npz: see examples/README.md");
    const weft::npz_file file(*path);

    return command.on_backends([&]<class B>(B) {
        const double accuracy = train<B>(file, epochs);
        std::cout << "test accuracy: " << 100 * accuracy << "%\n";
        return example::check("share of wrong answers", 1 - accuracy, 0.25);
    });
} catch (const std::exception& failure) {
    return example::report(failure);
}
