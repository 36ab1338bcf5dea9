"""Views and gathers. Each has a given shape, and calls `source(shape)` once for its operand."""

import math

import numpy as np

from .draft import CPP_TYPES, Term


def replaced(shape, axis, *extents):
    return (*shape[:axis], *extents, *shape[axis + 1 :])


def slice_of(draft, count):
    """The text, the Python slice and the extent of an axis of which it takes `count` positions."""
    step = draft.data.choice([1, 1, 1, -1, 2, -2, 3] if count < 3000 else [1, 1, -1])
    before, after = (draft.data.choice([0, 0, 1, 3]) * draft.sizes.multiple for _ in range(2))
    extent = before + count * abs(step) + after
    start = before if step > 0 else extent - 1 - after
    stop = start + count * step
    start, stop = (end - extent if end < 0 else end for end in (start, stop))
    return f"slice({draft.listed([start, stop, step])})", slice(start, stop, step), extent


def indices(draft, shape, bound):
    """In [0, bound), and often a view or a gather themselves."""
    kind = draft.one_of({"int32": 6, "int64": 2, "uint32": 1})
    stored = lambda own: draft.array(draft.random_values(own, kind, 0, bound - 1))
    way = draft.one_of({"stored": 4, "viewed": 4, "gathered": 1, "counted": len(shape) == 1})
    if way == "counted":
        step, first = draft.data.randint(0, 3), draft.data.randint(0, 5)
        text = f"((iota({draft.number(shape[0])}) * {draft.number(step)} + {draft.number(first)}) % {draft.number(bound)})"
        return Term(text, (np.arange(shape[0]) * step + first) % bound)
    return stored(shape) if way == "stored" else (strided if way == "viewed" else gathered)(draft, shape, stored)


def subscripted(draft, shape, source):
    """Slices, whole axes and a dropped one, in any mix."""
    texts, keys, extents = [], [], []
    dropped = draft.form.randint(0, len(shape)) if len(shape) < 3 and (not shape or draft.chance(0.25)) else None
    for axis in range(len(shape) + 1):
        if axis == dropped:
            extents.append(draft.data.randint(1, 3))
            keys.append(draft.data.randrange(-extents[-1], extents[-1]))
            texts.append(draft.number(keys[-1]))
        if axis < len(shape):
            text, key, extent = slice_of(draft, shape[axis]) if draft.chance(0.65) else ("all", slice(None), shape[axis])
            texts.append(text), keys.append(key), extents.append(extent)
    operand = source(tuple(extents))
    return Term(f"{operand.text}({', '.join(texts)})", operand.value[(*keys, ...)])


def permuted(draft, shape, source):
    axes = draft.form.sample(range(len(shape)), len(shape)) if len(shape) == 3 else [1, 0]
    operand = source(tuple(shape[axes.index(axis)] for axis in range(len(shape))))
    name = "transpose" if axes == sorted(axes, reverse=True) else f"permute<{', '.join(map(str, axes))}>"
    return Term(f"{name}({operand.text})", operand.value.transpose(axes))


def flipped(draft, shape, source):
    axis = draft.form.randrange(-len(shape), len(shape))
    operand = source(shape)
    return Term(f"flip<{axis}>({operand.text})", np.flip(operand.value, axis))


def strided(draft, shape, source):
    rank = len(shape)
    return draft.one_of({subscripted: 5, permuted: 3 * (rank > 1), flipped: rank > 0})(draft, shape, source)


def rolled(draft, shape, source):
    axis, shift = draft.form.randrange(len(shape)), draft.data.choice([0, 1, -1, 7, -100])
    operand = source(shape)
    return Term(f"roll<{axis}>({operand.text}, {draft.number(shift)})", np.roll(operand.value, shift, axis))


def reshaped(draft, shape, source):
    count = math.prod(shape)
    first = math.gcd(count, draft.data.choice([2, 3, 12, 35]))
    operand = source((count,) if draft.chance(0.5) else (first, count // first))
    return Term(f"reshape({operand.text}, {draft.listed(shape)})", operand.value.reshape(shape))


def selector(draft, count, beside):
    """The text, the positions and the extent of an axis from which an index array or a mask picks `count`."""
    if draft.chance(0.15):
        mask = draft.bulk.permutation(count + draft.data.randint(0, 5)) < count
        return draft.array(mask).text, np.flatnonzero(mask), len(mask)
    extent = draft.extent(beside, least=1)
    ids = indices(draft, (count,), extent)
    return ids.text, ids.value, extent


def gathered(draft, shape, source):
    """Several index arrays select their outer product."""
    first = draft.form.randrange(len(shape))
    texts, keys, extents = [], [], list(shape)
    for axis, count in enumerate(shape):
        text, key = "all", np.arange(count)
        if axis == first or draft.chance(0.2):
            text, key, extents[axis] = selector(draft, count, replaced(extents, axis))
        texts.append(text), keys.append(key)
    operand = source(tuple(extents))
    return Term(f"{operand.text}({', '.join(texts)})", operand.value[np.ix_(*keys)])


def taken(draft, shape, source):
    """With index arrays of any rank, which may leave the axis."""
    axis = draft.form.randrange(len(shape))
    end = draft.form.randint(axis + 1, len(shape))
    rule = draft.one_of({"clamp": 1, "wrap": 1, "fill": 1, "lookup": end == axis + 1})
    n = draft.extent(shape[:axis] + shape[end:], least=1)
    ids = draft.array(draft.random_values(shape[axis:end], "int32", -n - 1, 2 * n + 1))
    operand = source((*shape[:axis], n, *shape[end:]))
    i = ids.value
    if rule == "lookup":
        mirrored = np.where(i < 0, (-i - 1) % n, np.where(i >= n, n - 1 - i % n, i))
        return Term(f"lookup<{axis}>({operand.text}, {ids.text})", operand.value.take(mirrored, axis))
    value = operand.value.take(i % n if rule == "wrap" else np.clip(i, 0, n - 1), axis)
    if rule == "fill":
        outside = ((i < 0) | (i >= n)).reshape(i.shape + (1,) * (len(shape) - end))
        value = np.where(outside, np.ones((), value.dtype), value)
        rule = f"fill({CPP_TYPES[value.dtype.name]}(1))"
    return Term(f"take<{axis}>({operand.text}, {ids.text}, weft::bounds::{rule})", value)


def any_view(draft, shape, source):
    if not shape:
        return subscripted(draft, shape, source)
    ways = {strided: 6, gathered: 5, taken: 2, rolled: 1, reshaped: 1}
    return draft.one_of(ways)(draft, shape, source)
