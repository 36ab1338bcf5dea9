"""Row 17's peers, for compare.py. Each job checks weft's result, and gives PyTorch's calls and NumPy's."""

import ctypes

import numpy as np
import torch


def keep_heap_warm():
    """Otherwise glibc unmaps each large result, and the peers pay for page faults that weft's pool spares it."""
    trim_threshold, mmap_max = -1, -4
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(trim_threshold, 2**31 - 1)
    mallopt(mmap_max, 0)


def require(job, ours, theirs, tolerance=0):
    if ours.shape != theirs.shape or not (ours - theirs).double().norm() <= tolerance * theirs.double().norm():
        raise SystemExit(f"{job}: weft and PyTorch differ")


def checked_peers(job, load, on_cpu):
    numbers, ours = load("numbers"), load(job)
    mebi = numbers.numel() // 128
    x, y = numbers.reshape(2, -1)

    def peers(operands, in_torch, in_numpy):
        ways = [("PyTorch", lambda call=call: call(*operands)) for call in in_torch]
        arrays = [each.numpy() for each in operands] if on_cpu else None
        return ways + [("NumPy", lambda call=call: call(*arrays)) for call in in_numpy if on_cpu]

    if job == "sort":
        require(job, ours, x.sort().values)
        return peers([x], [torch.sort], [np.sort])
    if job == "argsort":  # weft's is stable, and the peers' need not be
        require(job, ours, x.argsort(stable=True))
        return peers([x], [torch.argsort, lambda v: v.argsort(stable=True)], [np.argsort])
    if job == "top_k":
        rows = numbers.reshape(-1, 32768)
        require(job, ours, rows.argsort(dim=1, descending=True, stable=True)[:, :10])
        require(job, load("top_k values"), rows.topk(10).values)
        return peers([rows], [lambda m: m.topk(10)], [lambda m: np.argpartition(m, -10)[:, -10:]])
    if job.startswith("unique"):
        given = x if job == "unique reals" else load(job.split()[-1])
        require(job, ours, given.unique())
        return peers([given], [torch.unique], [np.unique, unique_by_sorting])
    if job.startswith("bincount"):
        ids, bins = load(job.split()[-1]), 4096 if job.endswith("few") else mebi
        require(job, ours, ids.bincount(minlength=bins))
        return peers([ids], [lambda v: v.bincount(minlength=bins)], [lambda v: np.bincount(v, minlength=bins)])
    if job.startswith("join and sum"):
        require(job, ours, numbers.double().sum(), 1e-4)
        if job.endswith("compiled peer"):  # it fuses the join too, so the target is not set against it
            compiled = torch.compile(lambda a, b: torch.cat((a, b)).sum(), dynamic=False)
            return [("torch.compile", lambda: compiled(x, y))]
        return peers([x, y], [lambda a, b: torch.cat((a, b)).sum()], [lambda a, b: np.concatenate((a, b)).sum()])
    if job == "batched products":
        a, b = numbers[: 32 * mebi].reshape(2, -1, 64, 64)
        require(job, ours, a.double() @ b.double(), 1e-5)
        return peers([a, b, torch.empty_like(a)], [lambda a, b, c: torch.bmm(a, b, out=c)], [np.matmul])
    raise SystemExit(f"row 17 has no job '{job}'")


def unique_by_sorting(values):
    """np.unique hashes integers, which can be slower."""
    ordered = np.sort(values)
    return ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))]
