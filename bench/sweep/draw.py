#!/usr/bin/env python3
"""Row 15: writes memory-bound dense statements, one for each seed, as the C++ files of a program.

    draw.py FOLDER FIRST-SEED COUNT FILES

Each statement comes with its least bytes, and with plain C++ that computes any one element of its result.
"""

import math
import random
import sys
from dataclasses import dataclass
from pathlib import Path

BYTES = {"std::int8_t": 1, "std::int16_t": 2, "int": 4, "float": 4, "double": 8, "std::complex<double>": 16}
SECTOR = 32
STATEMENT_BYTES = 1 << 28  # of its largest operand, far beyond any cache


@dataclass
class Operand:
    name: str
    element: str  # at the position `i`
    bytes: int


def in_sectors(count, run, step, size):
    """The bytes of the sectors under `count` elements that lie in runs, `step` apart."""
    return count // run * math.ceil(run * min(SECTOR, step * size) / SECTOR) * SECTOR


class Statement:
    def __init__(self, seed):
        self.seed, self.random, self.lines = seed, random.Random(seed), []
        self.kind = self.random.choice([*BYTES, "float", "float", "float"])
        self.size = BYTES[self.kind]
        self.rank = self.random.randint(1, 4)
        self.axis = self.random.randrange(self.rank)
        self.shape = self.drawn_shape()
        self.count = math.prod(self.shape)

    def drawn_shape(self):
        left, shape = min(STATEMENT_BYTES // self.size, 1 << 24 if self.rank == 1 else 1 << 27), []
        for later in reversed(range(self.rank)):
            low, high = max(2, left / 2 ** (24 * later)), max(2, min(1 << 24, left / 2**later))
            extent = high if later == 0 else 2 ** self.random.uniform(math.log2(low), math.log2(high))
            shape.append(int(extent) | 1 if self.random.random() < 0.5 else 2 ** round(math.log2(extent)))
            left /= shape[-1]
        self.random.shuffle(shape)
        return shape

    def operand(self, may_broadcast=False):
        """A view of an array of its own, with offsets, steps or permuted axes."""
        chance, number = self.random.random, len(self.lines)
        shape = [1 if may_broadcast and chance() < 0.3 else n for n in self.shape]
        order = list(range(self.rank))  # the axis of the view that each of the array's is
        if chance() < 0.25:
            self.random.shuffle(order)
        stepped = self.random.randrange(self.rank) if chance() < 0.2 else None
        cuts = [(self.random.randint(1, 3) if chance() < 0.2 and shape[axis] > 8 else 0, 1 + (axis == stepped)) for axis in order]
        whole = [start + step * shape[axis] for axis, (start, step) in zip(order, cuts)]
        slices = ", ".join(f"slice({start}, none, {step})" for start, step in cuts)
        axes = ", ".join(str(order.index(axis)) for axis in range(self.rank))
        self.lines.append(f"const auto a{number} = permute<{axes}>(filled<T>({number}, {listed(whole)})({slices}));")

        place, run = "0", 1
        for axis, (start, step), extent in zip(order, cuts, whole):
            place = f"({place}) * {extent} + {start} + {step * (shape[axis] > 1)} * i[{axis}]"
        for axis, (start, step) in reversed(list(zip(order, cuts))):
            if step > 1 and run > 1:
                break
            run *= shape[axis]
            if start > 0:
                break
        return Operand(f"a{number}", f"element<T>({number}, {place})", in_sectors(math.prod(shape), run, cuts[-1][1], self.size))

    def along(self, term, end=None):
        return f"sum_along(i, {self.axis}, {end or self.shape[self.axis]}, [](position k) {{ return {term.replace('i[', 'k[')}; }})"

    def total_bytes(self):
        return 8 if "int" in self.kind else self.size

    def elementwise(self):
        a, b, c = self.operand(), self.operand(True), self.operand(True)
        least = a.bytes + b.bytes + c.bytes + self.count * self.size
        return f"{a.name} + {b.name} * {c.name}", f"{a.element} + {b.element} * {c.element}", least

    def copy(self):
        a = self.operand()
        return f"-{a.name}", f"-{a.element}", a.bytes + self.count * self.size

    def reduction(self):
        a, b = self.operand(), self.operand(True)
        least = a.bytes + b.bytes + self.count // self.shape[self.axis] * self.total_bytes()
        return f"sum<{self.axis}>({a.name} * {b.name}, keepdims)", self.along(f"{a.element} * {b.element}"), least

    def user(self):
        a = self.operand()
        least = a.bytes + self.count * self.total_bytes()
        return f"{a.name} - sum<{self.axis}>({a.name}, keepdims)", f"{a.element} - {self.along(a.element)}", least

    def scan(self):
        a = self.operand()
        least = a.bytes + self.count * self.total_bytes()
        return f"cumsum<{self.axis}>({a.name})", self.along(a.element, f"i[{self.axis}] + 1"), least

    def shuffled(self):
        """A permutation of the axis, and the bytes that it and the elements it selects take."""
        extent = self.shape[self.axis]
        factor = next(n for n in range(int(0.618 * extent) | 1, 2 * extent + 2) if math.gcd(n, extent) == 1)
        self.lines.append(f"const weft::vector<int> ids = cast<int>(iota({extent}) * {factor} % {extent});")
        run = math.prod(self.shape[self.axis + 1 :])
        # A line that the cache can hold is read once, in whatever order.
        is_scattered = extent * run * self.size > 1 << 20
        return factor, 4 * extent + in_sectors(self.count, run if is_scattered else self.count, 1, self.size)

    def plain(self):
        self.lines.append(f"const auto a = filled<T>(0, {listed(self.shape)});")
        return f"element<T>(0, place_of(i, {{{listed(self.shape)}}}))"

    def gather(self):
        element, (factor, least) = self.plain(), self.shuffled()
        moved = f"(i[{self.axis}] = i[{self.axis}] * {factor} % {self.shape[self.axis]}, {element})"
        return f"take<{self.axis}>(a, ids)", moved, least + self.count * self.size

    def scatter(self):
        element, (factor, least) = self.plain(), self.shuffled()
        extent = self.shape[self.axis]
        moved = f"(i[{self.axis}] = i[{self.axis}] * {pow(factor, -1, extent)} % {extent}, {element})"
        return "a", moved, least + self.count * self.size

    def source(self):
        weights = {self.elementwise: 3, self.copy: 1, self.reduction: 2, self.user: 2, self.scan: 1, self.gather: 1, self.scatter: 1}
        form = self.random.choices(list(weights), list(weights.values()))[0]
        value, element, least = form()
        target = f"take<{self.axis}>(out, ids)" if form == self.scatter else "out"
        label = f"{self.seed}: {form.__name__} of {self.kind}, ({listed(self.shape)}), axis {self.axis}"
        body = [f"using T = {self.kind};", *self.lines, f"auto out = eval({value});",
                f'return measured("{label}", {least}, out, [&] {{ {target} = {value}; }}, [](position i) {{ return {element}; }});']
        return f"const bool seed_{self.seed} = add_statement({self.seed}, [] {{\n    " + "\n    ".join(body) + "\n});\n"


def listed(numbers):
    return ", ".join(map(str, numbers))


if __name__ == "__main__":
    folder, (first, count, files) = Path(sys.argv[1]), map(int, sys.argv[2:])
    for number in range(files):
        statements = "\n".join(Statement(seed).source() for seed in range(first + number, first + count, files))
        text = f'#include "sweep.hpp"\n\nnamespace bench::sweep {{\n\n{statements}\n}}\n'
        (folder / f"statements_{number}.cpp").write_text(text)
