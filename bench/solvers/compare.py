#!/usr/bin/env python3
"""Runs weft_solvers (rows 19 to 19d), and times PETSc, PyAMG and SciPy on the systems that it saves."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOLERANCE = 1e-8


def median_time(run, once, agreed=float):
    """The first call only warms up, unless it is too slow to throw away. Also returns the last result."""

    def timed():
        start = time.perf_counter()
        result = run()
        return time.perf_counter() - start, result

    samples = [timed()]
    first = agreed(samples[0][0])
    if first < 1:
        samples.clear()
    while len(samples) < (1 if once else 21 if first < 0.05 else 5 if first < 1 else 3):
        samples.append(timed())
    return statistics.median(seconds for seconds, _ in samples), samples[-1][1]


def load(folder, name):
    import numpy as np
    import scipy.sparse

    return scipy.sparse.load_npz(folder / f"{name}.npz"), np.load(folder / f"{name}.npy")


def checked(name, seconds, iterations, a, b, x, bound=TOLERANCE):
    import numpy as np

    residual = np.linalg.norm(b - a @ x) / np.linalg.norm(b)
    if not residual <= 1.001 * bound:
        raise SystemExit(f"{name} leaves a residual of {residual} after {iterations} iterations")
    return {"name": name, "seconds": seconds, "iterations": iterations, "residual": residual}


def petsc(folder, system, method, preconditioner, ranks, once, iterations=0):
    """With a number of `iterations`, it does not run to the tolerance."""
    import numpy as np

    command = [sys.executable, "-B", Path(__file__).with_name("petsc_peer.py"), folder, system, method, preconditioner,
               str(iterations)]
    if ranks > 1:
        # The launcher must be that of petsc4py's MPI, which a conda environment has beside its Python.
        launcher = shutil.which("mpiexec", path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
        command = [launcher or "mpiexec", "-n", str(ranks), *command]
    subprocess.run([*command, *["--once"] * once], check=True, stdin=subprocess.DEVNULL,
                   env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    found = json.loads((folder / "petsc.json").read_text())
    x = np.concatenate([np.load(folder / f"petsc{rank}.npy") for rank in range(ranks)])
    name = f"{found['name']}, {ranks} rank{'s' * (ranks > 1)}"
    return checked(name, found["seconds"], found["iterations"], *load(folder, system), x, 1 if iterations else TOLERANCE)


def pyamg_run(folder, once):
    import pyamg

    a, b = load(folder, "laplacian")

    def solve():
        residuals = []
        x = pyamg.smoothed_aggregation_solver(a).solve(b, tol=TOLERANCE, accel="cg", residuals=residuals)
        return x, len(residuals) - 1

    seconds, (x, iterations) = median_time(solve, once)
    return checked(f"PyAMG {pyamg.__version__}", seconds, iterations, a, b, x)


def scipy_search(folder, once):
    """Its fastest way, which lists the nodes in order and gives no levels."""
    import numpy as np
    import scipy
    from scipy.sparse.csgraph import breadth_first_order

    graph, levels = load(folder, "grid")
    graph = graph.astype(float)  # or each call converts it
    seconds, order = median_time(lambda: breadth_first_order(graph, 0, return_predecessors=False), once)
    if not np.array_equal(np.sort(order), np.arange(len(levels))) or np.any(np.diff(levels[order]) < 0):
        raise SystemExit("SciPy's order does not follow weft's levels")
    return {"name": f"SciPy {scipy.__version__}", "seconds": seconds, "iterations": int(levels[order[-1]]) + 1, "residual": 0}


def python_peers(method, folder, ranks, once):
    if method == "amg":
        return [petsc(folder, "laplacian", "cg", "gamg", ranks, once), pyamg_run(folder, once)]
    if method == "search":
        return [scipy_search(folder, once)]
    return [petsc(folder, "convection", method, "bjacobi", ranks, once)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("rows", nargs="*")
    parser.add_argument("--scale", default="1")
    parser.add_argument("--ranks", type=int, default=2, help="PETSc's")
    parser.add_argument("--once", action="store_true", help="time one call of each")
    asked = parser.parse_intermixed_args()

    with tempfile.TemporaryDirectory() as name:
        ran = subprocess.run([asked.program, *asked.rows, "--scale", asked.scale, "--save", name, *["--once"] * asked.once],
                             stdout=subprocess.PIPE)
        print("| Row | Work | By | ms | Iterations | Residual | Ratio |\n|---|---|---|--:|--:|--:|--:|")
        for job in map(json.loads, ran.stdout.splitlines()):
            ours, *peers = job["runs"]
            peers = sorted(peers or python_peers(job["method"], Path(name), asked.ranks, asked.once), key=lambda run: run["seconds"])
            for run in (ours, *peers):
                ratio = f"**{peers[0]['seconds'] / ours['seconds']:.3g}**" if run is ours else ""
                print(f"| {job['row']} | {job['work']} | {run['name']} | {1e3 * run['seconds']:.4g} | {run['iterations']} "
                      f"| {run['residual']:.2g} | {ratio} |", flush=True)
    sys.exit(ran.returncode)


if __name__ == "__main__":
    main()
