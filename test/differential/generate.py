#!/usr/bin/env python3
"""Writes a C++ file of random programs, and for each program a file of trials with NumPy's answers."""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.dont_write_bytecode = True  # the modules are in the source tree

from programs.distributed import DistributedProgram  # noqa: E402
from programs.divided import DividedDraft  # noqa: E402
from programs.draft import Draft, Sizes, Unusable  # noqa: E402
from programs.statements import Program  # noqa: E402

# Empty and single; short; whole packs; past a tile; past a block and a team.
TRIALS = [Sizes(0, 2), Sizes(1, 3), Sizes(2, 9), Sizes(2, 9), Sizes(1, 4, 16), Sizes(9, 70), Sizes(9, 70)]
TRIALS += [Sizes(2, 700, 1, 40_000), Sizes(2, 40_000, 1, 40_000)]

# Fewer rows than processes matter most there, and each trial divides them anew.
DISTRIBUTED_TRIALS = 3 * TRIALS[:4] + 2 * TRIALS[5:7] + TRIALS[7:8]


def trials_of(seed, is_distributed):
    attempts = 6
    program, draft = (DistributedProgram, DividedDraft) if is_distributed else (Program, Draft)
    for number, sizes in enumerate(DISTRIBUTED_TRIALS if is_distributed else TRIALS):
        for data_seed in range(number * attempts, (number + 1) * attempts):
            try:
                yield program(draft(seed, data_seed, sizes)).trial()
                break
            except Unusable:
                continue


def encoded(array):
    """In 32-bit integers: the rank, the extents and the elements, each complex one as two."""
    elements = np.stack([array.real, array.imag], -1) if np.iscomplexobj(array) else array
    return np.concatenate([[array.ndim, *array.shape], elements.ravel()]).astype("int32").tobytes()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("source", type=Path, help="the trials go beside it")
    parser.add_argument("--distributed", action="store_true", help="programs for several MPI processes")
    asked = parser.parse_args()

    header, add = ("distributed", "add_distributed_program") if asked.distributed else ("checks", "add_program")
    text = f'#include "differential/{header}.hpp"\n\nnamespace differential {{\nnamespace {{\n'
    for seed in range(asked.first_seed, asked.first_seed + asked.count):
        trials = list(trials_of(seed, asked.distributed))
        if not trials or any(trial.lines != trials[0].lines for trial in trials):
            sys.exit(f"generate: program {seed} has no trial, or its text depends on its data")
        data = b"".join(encoded(record) for trial in trials for record in trial.records)
        asked.source.with_name(f"{seed}.trials").write_bytes(data)
        body = "".join(f"    {line}\n" for line in trials[0].lines)
        text += f"\nconst bool program_{seed} = {add}({seed}, {trials[0].expressions}, []<class B>(trial<B>& t) {{\n{body}}});\n"
    asked.source.write_text(text + "\n}  // namespace\n}  // namespace differential\n")


if __name__ == "__main__":
    main()
