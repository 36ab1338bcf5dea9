"""The project's goal for each case."""

from typing import NamedTuple

CLIFFS = dict.fromkeys(["12a", "12b", "12c", "12d", "12e"], 0.8)
EITHER = {"3b": 0.9, "5b": 1.5, "6": 0.95, **CLIFFS}
LEAST_RATIO = {
    "cuda": {**EITHER, "1": 2.55, "1b": 1.15, "2": 1.25, "3": 0.95, "3c": 1.2, "4": 1.4, "5": 1, "7": 0.97, "8": 1, "16": 1.7,
             "18": 0.97, "18b": 1},
    "cpu": {**EITHER, "1": 3, "1b": 1.2, "2": 1.3, "3": 0.85, "3c": 1, "4": 1.4, "6b": 1, "7": 3, "8": 1.2, "13": 3, "16": 1.4,
            "18": 0.9, "18b": 1},
}
LEAST_MEAN_RATIO = {"cuda": {"3": 1.15, "5": 2, "18": 1.25}, "cpu": {"3": 1, "5": 1.2, "18": 1.2}}
MOST_SECONDS_BEHIND = {"cuda": (1e-6, "1 us"), "cpu": (60e-9, "60 ns")}
MOST_COMPILE_TIME = {"11": 2, "11b": 1.5}  # in times the peer's
MOST_COMPILE_TIME_WITH_LIBRARY = 1
GPU_ROOFLINE_SHARE = 0.9


class Verdict(NamedTuple):
    target: str
    is_met: bool


def _at_least(target, ratio):
    """Judges the ratio as the table prints it."""
    return None if target is None else Verdict(f"{target:g}", round(ratio, 2) >= target)


def of_case(backend, case):
    """None where there is no target."""
    run = case.median
    if case.row == "9" and backend in MOST_SECONDS_BEHIND:
        seconds, text = MOST_SECONDS_BEHIND[backend]
        return Verdict(f"within {text}", run.weft_seconds - run.peer_seconds <= seconds)
    if case.row == "10":
        return _at_least(0.9 if run.peer == "weft, cuda" else 1.2, run.ratio)
    if case.row in MOST_COMPILE_TIME:
        most = MOST_COMPILE_TIME_WITH_LIBRARY if case.work.endswith("weft::compiled") else MOST_COMPILE_TIME[case.row]
        return _at_least(round(1 / most, 2), run.ratio)
    if backend == "cuda" and case.row == "4" and case.work.endswith(" 48^3"):
        return _at_least(3, run.ratio)

    verdict = _at_least(LEAST_RATIO.get(backend, {}).get(case.row), run.ratio)
    at_roofline = backend == "cuda" and run.ratio > 1 and (run.roofline_share or 0) >= GPU_ROOFLINE_SHARE
    if verdict and not verdict.is_met and at_roofline:
        return Verdict(f"{verdict.target}, met by the roofline", True)
    return verdict


def of_mean(backend, row, ratio):
    return _at_least(LEAST_MEAN_RATIO.get(backend, {}).get(row), ratio)
