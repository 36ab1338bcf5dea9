"""One rank of PETSc, for compare.py: FOLDER SYSTEM METHOD PRECONDITIONER ITERATIONS [--once]

Assembly is outside the clock, and the preconditioner's set-up inside it. PETSc's ILU(0) does not span ranks, so it is
block Jacobi with ILU(0) on each rank's block, which is its default. With 0 ITERATIONS, it runs to the tolerance.
"""

import json
import sys
from pathlib import Path

import numpy as np
from petsc4py import PETSc

from compare import TOLERANCE, load, median_time

folder, system, method, preconditioner, fixed_iterations, *once = sys.argv[1:]
folder = Path(folder)
world = PETSc.COMM_WORLD
whole, right_side = load(folder, system)
n = len(right_side)
own = slice(n * world.rank // world.size, n * (world.rank + 1) // world.size)
rows = whole[own]
sizes = (rows.shape[0], n)
a = PETSc.Mat().createAIJ((sizes, sizes), csr=(rows.indptr.astype(PETSc.IntType), rows.indices.astype(PETSc.IntType), rows.data))
if method == "cg":
    a.setOption(PETSc.Mat.Option.SPD, True)
x, b = a.createVecs()
b.array[:] = right_side[own]


def solve():
    solver = PETSc.KSP().create()
    solver.setOperators(a)
    solver.setType({"bicgstab": "bcgs"}.get(method, method))
    solver.getPC().setType(preconditioner)
    # So that it stops by the true residual. Without a preconditioner, the natural norm is that, and costs no pass.
    norms = PETSc.KSP.NormType
    solver.setNormType(norms.NATURAL if preconditioner == "none" else norms.UNPRECONDITIONED)
    if int(fixed_iterations):
        solver.setTolerances(rtol=0, max_it=int(fixed_iterations))
    else:
        solver.setTolerances(rtol=TOLERANCE)
    solver.solve(b, x)
    iterations = solver.getIterationNumber()
    solver.destroy()
    world.barrier()
    return iterations


def slowest(seconds):
    """So that all ranks take equally many samples."""
    each = PETSc.Vec().createMPI((1, world.size))
    each.array[:] = seconds
    return each.max()[1]


world.barrier()
seconds, iterations = median_time(solve, bool(once), slowest)
np.save(folder / f"petsc{world.rank}.npy", x.array)
if world.rank == 0:
    name = "PETSc {}.{}, {}".format(*PETSc.Sys.getVersion()[:2], preconditioner)
    (folder / "petsc.json").write_text(json.dumps({"name": name, "seconds": seconds, "iterations": iterations}))
