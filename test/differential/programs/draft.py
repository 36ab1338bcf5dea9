"""A program as it is being written, together with one trial of it.

Compiling is the slow part, so a program's text holds no sizes: it is drafted once for each trial, and must come
out the same. `form` decides whatever the text shows, and `data` all the rest.
"""

import math
import random
from dataclasses import dataclass

import numpy as np

CPP_TYPES = {
    "bool": "bool",
    "int16": "std::int16_t",
    "int32": "std::int32_t",
    "int64": "std::int64_t",
    "uint32": "std::uint32_t",
    "float32": "float",
    "float64": "double",
    "complex128": "std::complex<double>",
}


class Unusable(Exception):
    """This trial's numbers have grown too large to be exact, or to hold."""


@dataclass(frozen=True)
class Sizes:
    least: int
    most: int
    multiple: int = 1
    most_elements: int = 6_000


@dataclass
class Term:
    """C++ text, and NumPy's value of it."""

    text: str
    value: np.ndarray

    def __post_init__(self):
        self.value = np.asarray(self.value)
        require_exact(self.value)


def require_exact(values):
    """Whole numbers this small have the same sums in any order, even in a float."""
    if values.size > 2_000_000 or (values.size and np.abs(values.astype(complex)).max() >= 2**24):
        raise Unusable


class Draft:
    def __init__(self, seed, data_seed, sizes):
        self.form = random.Random(seed)
        self.data = random.Random(f"{seed} {data_seed}")
        self.bulk = np.random.default_rng([seed, data_seed])
        self.widths = random.Random(f"{seed} widths")
        self.sizes = sizes
        self.numbers = []
        self.declarations = []
        self.inputs = []

    def one_of(self, weights):
        return self.form.choices(list(weights), list(weights.values()))[0]

    def chance(self, share):
        return self.form.random() < share

    def number(self, value):
        self.numbers.append(int(value))
        return f"t.number({len(self.numbers) - 1})"

    def listed(self, values):
        return ", ".join(self.number(value) for value in values)

    def extent(self, beside=(), least=0):
        """For a new axis beside those extents."""
        room = self.sizes.most_elements // max(1, math.prod(beside))
        most = max(self.sizes.least, min(self.sizes.most, room // self.sizes.multiple))
        chosen = self.data.randint(self.sizes.least, most)
        if self.data.random() < 0.3:
            chosen = max(self.sizes.least, math.isqrt(chosen))
        return max(least, chosen * self.sizes.multiple)

    def shape(self, rank, least=0):
        extents = []
        for _ in range(rank):
            extents.insert(self.data.randint(0, len(extents)), self.extent(extents, least))
        return tuple(extents)

    def random_values(self, shape, kind, lowest=-3, highest=3):
        if math.prod(shape) > 2_000_000:
            raise Unusable
        if kind == "bool":
            return self.bulk.integers(0, 2, shape).astype(bool)
        values = self.bulk.integers(lowest, highest + 1, shape).astype(kind)
        return values + 1j * self.bulk.integers(-2, 3, shape) if kind == "complex128" else values

    def declare(self, prefix, text):
        name = f"{prefix}{len(self.declarations)}"
        self.declarations.append(f"const auto {name} = {text};")
        return name

    def array(self, values, element=None):
        values = np.asarray(values)
        self.inputs.append(values)
        element = element or CPP_TYPES[values.dtype.name]
        return Term(self.declare("a", f"next_array<{element}, {values.ndim}>(t)"), values)

    def random_array(self, shape, kind):
        """Some floats are stored in 16 bits, which hold such small numbers exactly."""
        values = self.random_values(shape, kind)
        if kind != "float32" or self.widths.random() < 0.6:
            return self.array(values)
        stored = self.array(values, self.widths.choice(["weft::float16", "weft::bfloat16"]))
        return Term(f"cast<float>({stored.text})", values)
