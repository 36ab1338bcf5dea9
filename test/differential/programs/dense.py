"""Dense expressions of a given shape and element type."""

import numpy as np

from . import joins, views
from .draft import CPP_TYPES, Term, Unusable, require_exact

# Types that promote to each, as weft's documented rules have it.
NARROWER = {
    "int32": ["int16", "bool"],
    "int64": ["int32"],
    "float32": ["int32", "bool"],
    "float64": ["float32", "int32"],
    "complex128": ["float64"],
}


def is_real(kind):
    return kind.startswith("float")


def is_ordered(kind):
    return kind != "complex128"


def converted(term, kind):
    if term.value.dtype == kind:
        return term
    return Term(f"cast<{CPP_TYPES[kind]}>({term.text})", term.value.astype(kind))


def exact_product(a, b):
    """In floating point, where NumPy is fast."""
    wide = complex if np.iscomplexobj(a) else float
    require_exact(np.asarray(np.abs(a.astype(wide)) @ np.abs(b.astype(wide))))
    return np.asarray(a.astype(wide) @ b.astype(wide)).astype(a.dtype)


def rounded(text, values, kind):
    """An inexact result as whole numbers, unless an error of a few last bits could change one."""
    shifted = np.asarray(values, float) + 0.2371
    if not np.all(np.abs(shifted % 1 - 0.5) > 1e-4):
        raise Unusable
    return Term(f"round({text} + 0.2371)", np.round(shifted).astype(kind))


def clamped(term, limit):
    return Term(f"clamp({term.text}, -{limit}, {limit})", np.clip(term.value, -limit, limit))


def softmax(scores, axis, where=True):
    with np.errstate(all="ignore"):
        terms = np.exp(scores - scores.max(axis, keepdims=True, where=where, initial=-np.inf))
        return np.where(where, terms / terms.sum(axis, keepdims=True, where=where), 0)


class Dense:
    def __init__(self, draft, storage):
        self.draft, self.storage = draft, storage
        self.sparse = None  # the two grammars call each other

    def term(self, shape, kind, depth):
        rank = len(shape)
        if depth <= 0 or kind == "int16":
            return self.leaf(shape, kind)
        if kind == "bool":
            ways = {self.compared: 4, self.logical: 1, self.viewed: 1, self.any_or_all: rank < 3}
        else:
            ways = {
                self.leaf: 2 * (depth < 3),
                self.binary: 8,
                self.unary: 3,
                self.chosen: 1,
                self.viewed: 8,
                self.joined: 3 * (rank > 0),
                self.binned: 0.5 * (rank == 1 and kind != "complex128"),
                self.shared: 1.5,
                self.hinted: 0.7,
                self.reduced: (12, 4, 2, 0)[rank],
                self.with_its_totals: 4 * (rank > 1),
                self.over_pairs: 1.5 * (rank == 2 and is_real(kind)),
                self.statistic: 1.5 * (rank < 3 and is_real(kind)),
                self.normalized: 1.5 * (rank > 0 and is_real(kind)),
                self.position_of_extreme: 0.7 * (rank < 3),
                self.scanned: 0.7 * (rank > 0),
                self.differences: 0.5 * (rank > 0),
                self.dense_product: 1.5 * (rank < 3),
                self.diagonal: 0.5 * (rank == 1),
                self.sparse.dense_result: (1, 10, 10, 0)[rank],
            }
        return self.draft.one_of(ways)(shape, kind, depth - 1)

    def leaf(self, shape, kind, _depth=0):
        draft = self.draft
        if self.storage.serves(kind) and draft.chance(0.5):
            view = self.storage.view(shape)
            return Term(view.text, view.value.copy())
        if len(shape) == 1 and kind in NARROWER and is_ordered(kind) and draft.chance(0.1):
            counted = Term(f"(iota({draft.number(shape[0])}) % 3)", np.arange(shape[0]) % 3)
            return self.binary_of(converted(counted, kind), draft.array(draft.random_values(shape, kind)), kind)
        return draft.random_array(shape, kind)

    def broadcast(self, shape, kind, depth):
        """An operand with fewer axes, with new ones, or with some that a trial may give the extent 1."""
        draft = self.draft
        if len(shape) == 2 and draft.chance(0.15):
            column = self.term(shape[:1], kind, depth)
            return Term(f"{column.text}(all, newaxis)", column.value[:, None])
        kept = shape[draft.form.randint(1, len(shape)) :] if shape and draft.chance(0.3) else shape
        return self.term(tuple(1 if draft.data.random() < 0.12 else n for n in kept), kind, depth)

    def pair(self, shape, kind, depth, other_kind=None):
        operands = [self.term(shape, kind, depth), self.broadcast(shape, other_kind or kind, depth - 1)]
        return operands[::-1] if self.draft.chance(0.5) else operands

    def binary_of(self, a, b, kind):
        ways = {"+": 4, "-": 3, "*": 3, "minimum": is_ordered(kind), "maximum": is_ordered(kind)}
        name = self.draft.one_of(ways)
        apply = {"+": np.add, "-": np.subtract, "*": np.multiply}.get(name) or getattr(np, name)
        wide = "int64" if kind == "int32" else kind
        text = f"{name}({a.text}, {b.text})" if name.isalpha() else f"({a.text} {name} {b.text})"
        return Term(text, Term(text, apply(a.value.astype(wide), b.value.astype(wide))).value.astype(kind))

    def binary(self, shape, kind, depth):
        other_kind = self.draft.form.choice(NARROWER[kind]) if self.draft.chance(0.2) else kind
        return self.binary_of(*self.pair(shape, kind, depth, other_kind), kind)

    def unary(self, shape, kind, depth):
        real, ordered = is_real(kind), is_ordered(kind)
        # The costly ones are rounded, so that they are exact on every device.
        ways = {
            ("(-{})", np.negative): 1,
            ("(2 * {})", lambda v: 2 * v): 2,
            ("({} - 1)", lambda v: v - 1): 1,
            ("conj({})", np.conj): 3 * (not ordered),
            ("abs({})", np.abs): ordered,
            ("relu({})", lambda v: np.maximum(v, 0)): 2 * ordered,
            ("round(exp(clamp({}, 0, 2)))", lambda v: np.round(np.exp(np.clip(v, 0, 2)))): 2 * real,
            ("round(clamp({}, -99, 99) / 3)", lambda v: np.round(np.clip(v, -99, 99) / 3)): real,
            ("floor_divide({}, -3)", lambda v: v // -3): ordered,
            ("square(clamp({}, -9, 9))", lambda v: np.clip(v, -9, 9) ** 2): ordered,
            ("({} % 5)", lambda v: np.fmod(v, 5)): ordered and not real,
        }
        text, apply = self.draft.one_of(ways)
        operand = self.term(shape, kind, depth)
        return Term(text.format(operand.text), np.asarray(apply(operand.value)).astype(kind))

    def compared(self, shape, _kind, depth):
        name, apply = self.draft.form.choice([("<", np.less), (">=", np.greater_equal), ("!=", np.not_equal)])
        a, b = self.pair(shape, self.draft.form.choice(["float32", "float64", "int32"]), depth)
        return Term(f"({a.text} {name} {b.text})", apply(a.value, b.value))

    def logical(self, shape, kind, depth):
        a, b = self.pair(shape, kind, depth)
        return Term(f"({a.text} && !{b.text})", a.value & ~b.value)

    def any_or_all(self, shape, kind, depth):
        name = self.draft.form.choice(["any", "all"])
        suffix, axis, operand = self.to_reduce(shape, kind, depth)
        return Term(f"{name}_of{suffix}({operand.text})", getattr(np, name)(operand.value, axis))

    def chosen(self, shape, kind, depth):
        condition = self.broadcast(shape, "bool", depth)
        a, b = self.pair(shape, kind, depth)
        return Term(f"where({condition.text}, {a.text}, {b.text})", np.where(condition.value, a.value, b.value))

    def viewed(self, shape, kind, depth):
        return views.any_view(self.draft, shape, lambda own: self.term(own, kind, depth))

    def joined(self, shape, kind, depth):
        return joins.any_join(self.draft, shape, lambda own: self.term(own, kind, depth - 1 + self.draft.chance(0.5)))

    def binned(self, shape, kind, _depth):
        count = self.draft.extent(shape) * (shape[0] > 0)
        ids = self.draft.array(self.draft.bulk.integers(max(shape[0], 1), size=count).astype("int32"))
        weights = self.draft.array(self.draft.random_values((count,), kind))
        text = f"bincount({ids.text}, {self.draft.number(shape[0])}, {weights.text})"
        return converted(Term(text, np.bincount(ids.value, weights.value, shape[0]).astype(float)), kind)

    def diagonal(self, shape, kind, depth):
        offset = self.draft.data.randint(-2, 2)
        operand = self.term((shape[0] + max(0, -offset), shape[0] + max(0, offset)), kind, depth)
        return Term(f"diagonal({operand.text}, {self.draft.number(offset)})", operand.value.diagonal(offset))

    def use_of(self, variable, kind):
        """A let's value in its own place, in another, or as a total."""
        way = self.draft.one_of({"here": 4, "flipped": variable.value.ndim > 0, "total": variable.value.ndim > 0})
        if way == "flipped":
            return views.flipped(self.draft, variable.value.shape, lambda _: variable)
        return converted(self.total("", None, variable), kind) if way == "total" else variable

    def shared(self, shape, kind, depth):
        value = self.term(shape, kind, depth)
        variable = Term(f"v{depth}", value.value)
        inner = self.binary_of(variable, self.broadcast(shape, kind, depth - 1), kind)
        body = self.binary_of(inner, self.use_of(variable, kind), kind)
        return Term(f"let({value.text}, [&](auto {variable.text}) {{ return {body.text}; }})", body.value)

    def hinted(self, shape, kind, depth):
        operand = self.term(shape, kind, depth)
        return Term(f"{self.draft.form.choice(['staged', 'inlined'])}({operand.text})", operand.value)

    def to_reduce(self, shape, kind, depth, least=0):
        """The template argument, the axis and the operand of a reduction to this shape."""
        draft = self.draft
        if not shape and draft.chance(0.85):
            return "", None, self.term(draft.shape(draft.one_of({1: 3, 2: 3, 3: 1}), least), kind, depth)
        if len(shape) == 1 and draft.chance(0.25):
            kept = draft.form.randint(0, 2)
            first = draft.extent(shape, least)
            others = [first, draft.extent((*shape, first), least)]
            axes = tuple(axis for axis in range(3) if axis != kept)
            return "<{}, {}>".format(*axes), axes, self.term((*others[:kept], *shape, *others[kept:]), kind, depth)
        axis = draft.form.randint(0, len(shape))
        longer = (*shape[:axis], draft.extent(shape, least), *shape[axis:])
        return f"<{axis}>", axis, self.term(longer, kind, depth)

    @staticmethod
    def total(suffix, axis, operand):
        require_exact(np.asarray(np.abs(operand.value.astype(complex)).sum(axis)))
        return Term(f"sum{suffix}({operand.text})", operand.value.sum(axis))

    def reduced(self, shape, kind, depth):
        name = self.draft.one_of({"sum": 4, "min": is_ordered(kind), "max": is_ordered(kind), "dot": not shape})
        if name == "dot":
            line = self.draft.shape(1)
            a, b = self.term(line, kind, depth), self.term(line, kind, depth - 1)
            value = exact_product(a.value.conj(), b.value)
            return converted(Term(f"dot({a.text}, {b.text})", value.astype("int64" if kind == "int32" else kind)), kind)
        suffix, axis, operand = self.to_reduce(shape, kind, depth, least=int(name != "sum"))
        if name == "sum":
            return converted(self.total(suffix, axis, operand), kind)
        return Term(f"{name}{suffix}({operand.text})", getattr(np, name)(operand.value, axis))

    def position_of_extreme(self, shape, kind, depth):
        name = self.draft.form.choice(["argmin", "argmax"])
        suffix, axis, operand = self.to_reduce(shape, kind if is_ordered(kind) else "float64", depth, least=1)
        values = operand.value
        if isinstance(axis, tuple):
            values, axis = np.moveaxis(values, axis, (1, 2)).reshape(*shape, values.shape[axis[0]] * values.shape[axis[1]]), 1
        return converted(Term(f"{name}{suffix}({operand.text})", getattr(np, name)(values, axis)), kind)

    def with_its_totals(self, shape, kind, depth):
        """An operand that meets its own totals along an axis, as in a softmax, with or without a let."""
        draft = self.draft
        axis = draft.form.randrange(len(shape))
        operand = self.term(shape, kind, depth)
        result = variable = Term(f"w{depth}", operand.value) if draft.chance(0.4) else operand
        for _ in range(draft.form.randint(1, 2)):
            name = draft.one_of({"sum": 3, "count_nonzero": 1, "argmax": is_ordered(kind), "max": is_ordered(kind)})
            if "max" in name and shape[axis] == 0:
                raise Unusable
            self.total("", axis, result)
            totals = getattr(np, name)(result.value, axis, keepdims=True)
            kept = converted(Term(f"{name}<{axis}>({result.text}, keepdims)", totals), kind)
            result = self.binary_of(variable, kept, kind)
        if variable is operand:
            return result
        return Term(f"let({operand.text}, [&](auto {variable.text}) {{ return {result.text}; }})", result.value)

    def over_pairs(self, shape, kind, _depth):
        """A total for each pair of a row of one matrix and a row of another."""
        width = self.draft.extent(shape, 1)
        a, b = (self.leaf((rows, width), kind) for rows in shape)
        sides = [Term(f"{a.text}(all, newaxis, all)", a.value[:, None]), Term(f"{b.text}(newaxis, all, all)", b.value[None])]
        terms = self.binary_of(*(sides[::-1] if self.draft.chance(0.5) else sides), kind)
        if self.draft.chance(0.5):
            terms = self.binary_of(terms, terms, kind)
        return self.total("<2>", 2, terms) if self.draft.chance(0.7) else Term(f"max<2>({terms.text})", terms.value.max(2))

    def statistic(self, shape, kind, depth):
        name = self.draft.form.choice(["var", "stddev", "logsumexp"])
        suffix, axis, operand = self.to_reduce(shape, kind, depth, least=1)
        operand = clamped(operand, 4)
        apply = {"var": np.var, "stddev": np.std, "logsumexp": lambda v, axis: np.log(np.exp(v).sum(axis))}[name]
        return rounded(f"{name}{suffix}({operand.text})", apply(operand.value.astype(float), axis), kind)

    def normalized(self, shape, kind, depth):
        axis, logarithm = self.draft.form.randrange(len(shape)), self.draft.chance(0.3)
        operand = clamped(self.term(shape, kind, depth), 3)
        weights = softmax(operand.value.astype(float), axis)
        if logarithm:
            return rounded(f"log_softmax<{axis}>({operand.text})", np.log(weights), kind)
        return rounded(f"9 * softmax<{axis}>({operand.text})", 9 * weights, kind)

    def differences(self, shape, kind, depth):
        axis = self.draft.form.randrange(len(shape))
        operand = self.term(tuple(n + (each == axis) for each, n in enumerate(shape)), kind, depth)
        return Term(f"diff<{axis}>({operand.text})", np.diff(operand.value, axis=axis))

    def scanned(self, shape, kind, depth):
        axis = self.draft.form.randrange(len(shape))
        operand = self.term(shape, kind, depth)
        if is_ordered(kind) and self.draft.chance(0.3):
            signs = clamped(operand, 1)
            return converted(Term(f"cumprod<{axis}>({signs.text})", signs.value.cumprod(axis)), kind)
        self.total("", axis, operand)
        return converted(Term(f"cumsum<{axis}>({operand.text})", operand.value.cumsum(axis)), kind)

    def dense_product(self, shape, kind, depth):
        inner = self.draft.extent([max(shape, default=1)])
        split = self.draft.form.randint(0, 1) if len(shape) == 1 else len(shape) // 2
        a = self.term((*shape[:split], inner), kind, depth)
        b = self.term((inner, *shape[split:]), kind, depth - 1)
        return Term(f"matmul({a.text}, {b.text})", exact_product(a.value, b.value))
