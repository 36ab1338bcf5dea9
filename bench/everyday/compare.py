#!/usr/bin/env python3
"""Runs weft_everyday (row 14) or weft_breadth (row 17), checks each result, and times the peers on the same operands."""

import argparse
import functools
import json
import math
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

import breadth


def jobs_on(load, on_cpu):
    """For each job, its operands and the ways to do it. The first way is also compiled."""
    numbers = load("numbers")
    mebi = numbers.numel() // 128

    def data(*shape):
        return numbers[: math.prod(shape)].reshape(shape)

    def softmax(x):
        e = (x - x.amax(1, keepdim=True)).exp()
        return e / e.sum(1, keepdim=True)

    def layer_norm(x, gain, bias):
        d = x - x.mean(1, keepdim=True)
        return d * ((d * d).mean(1, keepdim=True) + 1e-5).rsqrt() * gain + bias

    def stencil(u):
        low, mid, high = slice(0, -2), slice(1, -1), slice(2, None)
        return (u[low, mid, mid] + u[high, mid, mid] + u[mid, low, mid] + u[mid, high, mid] + u[mid, mid, low]
                + u[mid, mid, high] - 6 * u[mid, mid, mid])

    def graph():
        return torch.sparse_csr_tensor(load("offsets"), load("columns"), load("values"), (mebi, mebi))

    def attention(a, row, left, right, x, ids, bias):
        scores = F.leaky_relu(left[row] + right[a.col_indices()], 0.2)
        e = (scores - torch.full_like(left, -math.inf).scatter_reduce_(0, row, scores, "amax")[row]).exp()
        weights = e / torch.zeros_like(left).index_add_(0, row, e)[row]
        return (torch.sparse_csr_tensor(a.crow_indices(), a.col_indices(), weights, a.shape) @ x[ids] + bias).relu()

    def attention_operands():
        row = torch.repeat_interleave(load("offsets").diff().long())
        return graph(), row, *data(2, mebi), data(mebi, 64), load("ids"), data(64)

    def rows(length):
        return data(128 * mebi // length, length)

    def zeros(*shape):
        return torch.zeros(shape, device=numbers.device)

    def histogram_operands():
        bins = (32 * numbers + 128).clamp(0, 255).int()
        return zeros(256), bins, torch.ones_like(numbers), bins.float()

    side = 203 if on_cpu else 512
    jobs = {}
    for length in (1024, 32):
        jobs[f"softmax {length}"] = (lambda n=length: (rows(n),), softmax, lambda x: x.softmax(1))
        jobs[f"layer norm {length}"] = (lambda n=length: (rows(n), *data(2, n)), layer_norm,
                                        lambda x, gain, bias: F.layer_norm(x, gain.shape, gain, bias))
    return jobs | {
        "standardize": (lambda: (rows(64),), lambda x: (x - x.mean(0)) / x.std(0, correction=0),
                        lambda x: F.batch_norm(x, None, None, training=True, eps=1e-30)),
        "nearest centre": (lambda: (data(mebi, 32), 0.5 * data(64, 32)),
                           lambda x, c: ((x[:, None] - c[None]) ** 2).sum(2).argmin(1),
                           lambda x, c: torch.cdist(x, c).argmin(1)),
        "stencil": (lambda: (data(side, side, side),), stencil),
        "differences": (lambda: (numbers,), lambda x: x[1:] - x[:-1]),
        "permute": (lambda: (data(mebi // 8192, 64, 128, 128),), lambda x: x.permute(0, 2, 3, 1).contiguous()),
        "gather rows": (lambda: (rows(64), load("picks")), lambda x, ids: x[ids], lambda x, ids: x.index_select(0, ids)),
        "scatter-add rows": (lambda: (zeros(mebi // 8, 64), load("picks").long() // 16, rows(64)),
                             lambda sums, ids, x: sums.index_add_(0, ids, x)),
        "histogram": (histogram_operands, lambda counts, bins, ones, _: counts.index_add_(0, bins, ones),
                      lambda _, bins, *__: bins.bincount(minlength=256), lambda *given: given[3].histc(256, 0, 256)),
        "mask": (lambda: (numbers,), lambda x: x[x > 0]),
        "cumsum": (lambda: (numbers,), lambda x: x.cumsum(0)),
        "dense layer": (lambda: (data(mebi, 64), data(64, 64), data(64)), lambda x, w, b: (x @ w + b).relu(),
                        lambda x, w, b: torch._addmm_activation(b, x, w)),
        "graph layer": (lambda: (graph(), data(mebi, 64), data(64, 64), data(64)),
                        lambda a, x, w, b: torch._addmm_activation(b, a @ x, w)),
        "transposed graph": (lambda: (graph().t().to_sparse_csr(), data(mebi, 64)), lambda a, x: a @ x),
        "graph attention": (attention_operands, attention),
    }


def median_time(run, wait):
    def per_call(calls):
        start = time.perf_counter()
        for _ in range(calls):
            run()
        wait()
        return (time.perf_counter() - start) / calls

    per_call(1)
    once = per_call(1)
    return statistics.median(per_call(max(1, int(0.01 / once))) for _ in range(21 if once < 0.05 else 5))


def check(job, ours, theirs):
    if job == "nearest centre":  # rounding may break a near tie either way
        difference = (ours != theirs).double().mean().item()
    else:
        difference = ((ours.double() - theirs).norm() / theirs.double().norm()).item()
    if ours.shape != theirs.shape or not difference < 1e-4:
        raise SystemExit(f"{job}: weft and PyTorch differ by {difference}")


def everyday_peers(job, load, on_cpu):
    """Checks weft's result, and gives each peer's name and call."""
    make_operands, plain, *calls = jobs_on(load, on_cpu)[job]
    operands = make_operands()
    check(job, load(job), plain(*operands))
    ways = [("PyTorch", plain), *(("PyTorch's own call", call) for call in calls)]
    if operands[0].layout == torch.strided:
        ways.append(("torch.compile", torch.compile(plain, dynamic=False)))
    return [(name, functools.partial(way, *operands)) for name, way in ways]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("jobs", nargs="*")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--row", type=int, choices=(14, 17), default=14)
    asked = parser.parse_intermixed_args()
    on_cpu = asked.backend == "cpu"
    wait = (lambda: None) if on_cpu else torch.cuda.synchronize
    if asked.row == 17:
        breadth.keep_heap_warm()

    with tempfile.TemporaryDirectory() as folder:
        lines = subprocess.run([asked.program, asked.backend, folder, *asked.jobs], check=True, stdout=subprocess.PIPE).stdout

        def load(name):
            return torch.from_numpy(np.load(Path(folder) / f"{name}.npy")).to("cpu" if on_cpu else "cuda")

        checked_peers = breadth.checked_peers if asked.row == 17 else everyday_peers
        print("| Work | Fastest peer | Peer, ms | weft, ms | Ratio |\n|---|---|--:|--:|--:|")
        for line in lines.splitlines():
            times = json.loads(line)
            job, ours = times.pop("job"), times.pop("weft")
            for name, way in checked_peers(job, load, on_cpu):
                times[name] = min(times.get(name, math.inf), median_time(way, wait))
            peer = min(times, key=times.get)
            print(f"| {job} | {peer} | {1e3 * times[peer]:.3g} | {1e3 * ours:.3g} | **{times[peer] / ours:.2f}** |", flush=True)


if __name__ == "__main__":
    main()
