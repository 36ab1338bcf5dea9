#!/usr/bin/env python3
"""Runs weft_over_mpi (row 20) with one thread a rank, beside weft on as many threads and PETSc on as many ranks."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "solvers"))
from compare import petsc

ITERATIONS = 50  # as in iteration.cpp


def weft(command, threads):
    ran = subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                         env={**os.environ, "OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1"})
    return json.loads(ran.stdout.splitlines()[-1])


def petsc_iteration(side, ranks):
    import numpy as np
    import scipy.sparse

    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    cube = scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line, format="csr")
    cube.eliminate_zeros()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scipy.sparse.save_npz(folder / "laplacian.npz", cube, compressed=False)
        np.save(folder / "laplacian.npy", np.sin(np.arange(side**3, dtype=float) ** 2))
        found = petsc(folder, "laplacian", "cg", "none", ranks, False, ITERATIONS)
    return found["name"], {"seconds": found["seconds"] / found["iterations"], "checksum": found["residual"]}


def cells(run):
    sent = [f"{run['messages']}; {run['message_bytes']}", f"{run['collectives']}; {run['collective_bytes']}"] if run.get("collectives") else ["", ""]
    return " | ".join([f"{1e3 * run['seconds']:.4g}", ", ".join(map(str, run.get("peak_megabytes", []))), *sent])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("jobs", nargs="*", default=["cg", "layer"])
    parser.add_argument("--ranks", type=int, nargs="+", default=[2])
    parser.add_argument("--scale", default="1")
    parser.add_argument("--mpiexec", default="mpiexec", help="that of the MPI that the program was built with")
    parser.add_argument("--without-petsc", action="store_true")
    asked = parser.parse_intermixed_args()

    print("| Work | By | ms | Peak MB of each process | Messages; bytes | Collectives; bytes | Its time over weft's on ranks |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for job in asked.jobs:
        for count in asked.ranks:
            plural = "s" * (count > 1)
            ours = weft([asked.mpiexec, "-n", str(count), asked.program, job, "processes", asked.scale], 1)
            print(f"| {ours['work']} | weft, {count} rank{plural} | {cells(ours)} | |", flush=True)
            peers = [(f"weft, {count} thread{plural}", weft([asked.program, job, "threads", asked.scale], count))]
            if job == "cg" and not asked.without_petsc:
                peers.append(petsc_iteration(int(re.search(r"\d+", ours["work"])[0]), count))
            for name, run in peers:
                if not math.isclose(run["checksum"], ours["checksum"], rel_tol=1e-6):
                    raise SystemExit(f"{name} gives {run['checksum']}, and weft on ranks {ours['checksum']}")
                print(f"| {ours['work']} | {name} | {cells(run)} | **{run['seconds'] / ours['seconds']:.3g}** |", flush=True)


if __name__ == "__main__":
    main()
