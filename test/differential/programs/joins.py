"""Joins, pads and repeats. Each has a given shape, and calls `source(shape)` for its operands."""

import math

import numpy as np

from .draft import CPP_TYPES, Term
from .views import replaced


def cuts(draft, extent, count):
    """That many lengths with this sum, of which any may be 0."""
    ends = sorted(draft.data.choice([0, extent, *(draft.data.randint(0, extent) for _ in range(4))]) for _ in range(count - 1))
    return np.diff([0, *ends, extent])


def concatenated(draft, shape, source):
    axis = draft.form.randrange(len(shape))
    parts = [source(replaced(shape, axis, int(n))) for n in cuts(draft, shape[axis], draft.form.randint(2, 3))]
    text = f"concatenate<{axis}>({', '.join(part.text for part in parts)})"
    return Term(text, np.concatenate([part.value for part in parts], axis))


def stacked(draft, shape, source):
    """The new axis is then indexed, since the text cannot follow an extent."""
    axis, chosen = draft.form.randint(0, len(shape)), draft.data.randrange(2)
    a, b = source(shape), source(shape)
    text = f"stack<{axis}>({a.text}, {b.text})({'all, ' * axis}slice({draft.listed([chosen, chosen + 1])}))"
    return Term(f"squeeze<{axis}>({text})", (a, b)[chosen].value)


def padded(draft, shape, source):
    axis, mode = draft.form.randrange(len(shape)), draft.form.choice(["constant", "edge", "wrap"])
    least = int(mode != "constant" and shape[axis] > 0)
    before, inner, after = map(int, cuts(draft, shape[axis] - least, 3))
    operand = source(replaced(shape, axis, inner + least))
    rule = {"constant": f"fill({CPP_TYPES[operand.value.dtype.name]}(1))", "edge": "clamp", "wrap": "wrap"}[mode]
    widths = replaced([(0, 0)] * len(shape), axis, (before, after))
    value = np.pad(operand.value, widths, mode, **({"constant_values": 1} if mode == "constant" else {}))
    return Term(f"pad<{axis}>({operand.text}, {draft.listed([before, after])}, weft::bounds::{rule})", value)


def divisor_of(draft, extent):
    return math.gcd(extent, draft.data.choice([2, 3, 12, 35]))


def tiled(draft, shape, source):
    times = [divisor_of(draft, n) for n in shape[draft.form.randrange(len(shape)) :]]
    kept = len(shape) - len(times)
    operand = source((*shape[:kept], *(n // k for n, k in zip(shape[kept:], times))))
    return Term(f"tile({operand.text}, {draft.listed(times)})", np.tile(operand.value, times))


def repeated(draft, shape, source):
    axis = draft.form.randrange(len(shape))
    if draft.chance(0.5):
        counts = divisor_of(draft, shape[axis])
        text, extent = draft.number(counts), shape[axis] // counts
    else:
        extent = draft.extent(replaced(shape, axis), least=1)
        counts = np.bincount(draft.bulk.integers(extent, size=shape[axis]), minlength=extent).astype("int32")
        text = draft.array(counts).text
    operand = source(replaced(shape, axis, extent))
    return Term(f"repeat<{axis}>({operand.text}, {text})", operand.value.repeat(counts, axis))


def broadcast(draft, shape, source):
    kept = shape[draft.form.randint(0, len(shape)) :]
    operand = source(tuple(1 if draft.data.random() < 0.4 else n for n in kept))
    return Term(f"broadcast_to({operand.text}, {draft.listed(shape)})", np.broadcast_to(operand.value, shape))


def triangle(draft, shape, source):
    name, offset, operand = draft.form.choice(["tril", "triu"]), draft.data.randint(-3, 3), source(shape)
    return Term(f"{name}({operand.text}, {draft.number(offset)})", getattr(np, name)(operand.value, offset))


def along_axis(draft, shape, source):
    axis = draft.form.randrange(len(shape))
    extent = draft.extent(replaced(shape, axis), least=1)
    ids = draft.array(draft.random_values(shape, "int32", 0, extent - 1))
    operand = source(replaced(shape, axis, extent))
    return Term(f"take_along_axis<{axis}>({operand.text}, {ids.text})", np.take_along_axis(operand.value, ids.value, axis))


def masked(draft, shape, source):
    """A mask over two axes."""
    rows = draft.data.randint(1, 4)
    cols = -(-shape[0] // rows) + draft.data.randint(0, 2)
    mask = draft.array((draft.bulk.permutation(rows * cols) < shape[0]).reshape(rows, cols))
    operand = source((rows, cols, *shape[1:]))
    return Term(f"{operand.text}({mask.text})", operand.value[mask.value])


def any_join(draft, shape, source):
    rank = len(shape)
    ways = {concatenated: 3, stacked: rank < 3, padded: 2, tiled: 1, repeated: 1, broadcast: 1, triangle: rank > 1, along_axis: 2, masked: rank < 3}
    return draft.one_of(ways)(draft, shape, source)
