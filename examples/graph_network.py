#!/usr/bin/env python3
"""graph_network.py PROGRAM FILE.npz EPOCHS [OPTION...]: checks graph_network against the same training in NumPy."""

import re
import subprocess
import sys

import numpy as np
from scipy import sparse, special


def split_mix(state, positions):
    bits = state + (positions + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


def first_weights(seed, rows, cols):
    """From the numbers of weft::uniform<float>, so that both trainings start alike."""
    state = split_mix(np.uint64(seed), np.zeros(1, np.uint64))
    uniform = (split_mix(state, np.arange(rows * cols, dtype=np.uint64)) >> np.uint64(40)) / 2**24
    return np.sqrt(6 / (rows + cols)) * (2 * uniform.reshape(rows, cols) - 1)


def train(file, epochs):
    """Gives the last loss, and the test accuracy in per cent."""
    cites, words = (sparse.csr_matrix((file[f"{name}_data"], file[f"{name}_indices"], file[f"{name}_indptr"]),
                                      file[f"{name}_shape"], float) for name in ("adj", "attr"))
    links = (cites + cites.T + sparse.identity(cites.shape[0])).sign()
    scale = sparse.diags(links.sum(1).A1**-0.5)
    graph = scale @ links @ scale
    words = sparse.diags(1 / words.sum(1).A1) @ words
    labels = file["labels"]
    truth = np.eye(labels.max() + 1)[labels]
    labelled = (truth * (truth.cumsum(0) <= 20)).any(1)
    share = labelled[:, None] / labelled.sum()

    weights = [first_weights(1, words.shape[1], 16), first_weights(2, 16, truth.shape[1])]
    trend, power = [0, 0], [0, 0]

    def predict():
        hidden = np.maximum(graph @ (words @ weights[0]), 0)
        return hidden, graph @ (hidden @ weights[1])

    for step in range(1, epochs + 1):
        hidden, scores = predict()
        at_second = graph.T @ (share * (special.softmax(scores, 1) - truth))
        at_first = graph.T @ ((hidden > 0) * (at_second @ weights[1].T))
        for i, gradient in enumerate([words.T @ at_first + 5e-4 * weights[0], hidden.T @ at_second]):
            trend[i] = 0.9 * trend[i] + 0.1 * gradient
            power[i] = 0.999 * power[i] + 0.001 * gradient**2
            weights[i] -= 0.01 * np.sqrt(1 - 0.999**step) / (1 - 0.9**step) * trend[i] / (np.sqrt(power[i]) + 1e-8)
    _, scores = predict()
    return -(share * truth * special.log_softmax(scores, 1)).sum(), 100 * (scores.argmax(1) == labels)[~labelled].mean()


def main(program, path, epochs, *options):
    printed = subprocess.run([program, path, "--epochs", epochs, *options], check=True, stdout=subprocess.PIPE, text=True).stdout
    runs = re.findall(r"loss (\S+)\ntest accuracy: (\S+)%", printed)
    loss, accuracy = train(np.load(path), int(epochs))
    print(f"{printed}\n== NumPy\nloss {loss:.3g}, test accuracy: {accuracy:.3g}%")
    if not runs or not all(abs(float(ours) / loss - 1) < 0.02 and abs(float(share) - accuracy) < 2 for ours, share in runs):
        raise SystemExit("weft and NumPy differ")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        raise SystemExit(__doc__)
    main(*sys.argv[1:])
