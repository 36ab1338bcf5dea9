"""Reads the ratios out of the tables of docs/performance.md."""

import re
from typing import NamedTuple

DEVICES = ("GPU", "CPU")


class Figure(NamedTuple):
    row: str
    work: str
    device: str
    ratio: float


def _sections(page):
    """Each heading, with the text under it."""
    parts = re.split(r"^#+ (.*)\n", page, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2]))


def _tables(text):
    for table in re.findall(r"(?:^\|.*\n)+", text, flags=re.MULTILINE):
        columns, _, *lines = ([cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in table.splitlines())
        yield columns, lines


def _devices(heading, cells, ratio_count):
    """A line has a ratio for each device, or names its own, or stands under its heading."""
    if ratio_count == len(DEVICES):
        return DEVICES
    if "On" in cells:
        return ["CPU" if cells["On"] == "CPU" else "GPU"]
    return [heading] if heading in DEVICES else []


def figures(page, rows):
    found = []
    for heading, text in _sections(page).items():
        for columns, lines in _tables(text):
            for line in lines:
                cells = dict(zip(columns, line))
                row = cells.get("Row", "").split(",")[0]
                if row not in rows or cells.get("Work") == "geometric mean":
                    continue
                ratios = [cell for column, cell in zip(columns, line) if column == "Ratio"]
                for device, ratio in zip(_devices(heading, cells, len(ratios)), ratios):
                    found.append(Figure(row, re.sub(r"[`\\]", "", cells["Work"]), device, float(ratio.split("**")[1])))
    if missing := set(rows) - {figure.row for figure in found}:
        raise ValueError(f"no table has a ratio for row {', '.join(sorted(missing))}")
    return found


def hardware(page):
    """Each device's section starts by naming it."""
    sections = _sections(page)
    return {device: re.match(r"[^,(]+", sections[device])[0].strip() for device in DEVICES}
