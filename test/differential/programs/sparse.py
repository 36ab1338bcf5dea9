"""Sparse expressions, and the dense ones that are made from them. The reference is a dense array and a mask."""

from dataclasses import dataclass

import numpy as np

from . import views
from .dense import clamped, converted, exact_product, is_ordered, is_real, rounded, softmax
from .draft import CPP_TYPES, Term, Unusable, require_exact


@dataclass
class SparseTerm(Term):
    entries: np.ndarray

    def __post_init__(self):
        self.value = np.where(self.entries, self.value, np.zeros((), self.value.dtype))
        super().__post_init__()

    def parts(self):
        """As compressed rows."""
        offsets = np.concatenate([[0], self.entries.sum(1).cumsum()]).astype("int64")
        return [np.array(self.entries.shape), offsets, self.entries.nonzero()[1], self.value[self.entries]]


class Sparse:
    def __init__(self, draft, dense, storage):
        self.draft, self.dense, self.storage = draft, dense, storage
        self.index = draft.one_of({"int32": 5, "int64": 1})

    def term(self, shape, kind, depth):
        ways = {
            self.leaf: 6,
            self.mapped: 3,
            self.scaled: 2,
            self.transposed: 3,
            self.selected: 3,
            self.merged: 2,
            self.filtered: 1,
            self.product: 1.5,
        }
        return (self.draft.one_of(ways) if depth > 0 else self.leaf)(shape, kind, depth - 1)

    def random_entries(self, shape):
        """Rows that are even, skewed or banded."""
        data, (rows, cols) = self.draft.data, shape
        if rows * cols > 2_000_000:
            raise Unusable
        if data.random() < 0.15:
            return abs(np.subtract.outer(np.arange(rows), np.arange(cols))) <= data.randint(0, 4)
        density = data.choice([0.02, 0.1, 0.4, 0.9]) if min(shape) > 9 else data.choice([0.3, 0.6, 1])
        skew = self.draft.bulk.choice([0, 1, 1, 50], (rows, 1)) if data.random() < 0.4 else 1
        return self.draft.bulk.random(shape) < density * skew

    def leaf(self, shape, kind, _depth):
        draft = self.draft
        matrix = SparseTerm("", draft.random_values(shape, kind), self.random_entries(shape))
        types = f"{CPP_TYPES[kind]}, B, {CPP_TYPES[self.index]}"
        draft.inputs += matrix.parts()
        text = draft.declare("s", f"next_matrix<weft::csr<{types}>>(t)")
        way = draft.one_of({"csr": 8, "csc": 1, "coo": 1, "frozen": 4, "wrapped": 3 * self.storage.serves(kind)})
        if way == "wrapped":
            values = self.storage.line(int(matrix.entries.sum()), steps=[1])
            matrix.value[matrix.entries] = values.value
            parts = f"{text}.rows(), {text}.cols(), {text}.offsets(), {text}.indices(), {values.text}"
            text = f"weft::csr<{types}>::wrap({parts})"
        elif way != "csr":
            text = draft.declare("s", f"weft::{way}<{types}>({text})")
        return SparseTerm(text, matrix.value, matrix.entries)

    def mapped(self, shape, kind, depth):
        ways = {
            ("(2 * {})", lambda v: 2 * v): 3,
            ("(-{})", np.negative): 1,
            ("conj({})", np.conj): 3 * (not is_ordered(kind)),
            (f"cast<{CPP_TYPES[kind]}>(pattern({{}}))", np.ones_like): 1,
            ("map_values({}, [](auto stored) {{ return stored + 1; }})", lambda v: v + 1): 1,
            ("staged({})", np.positive): 1,
        }
        text, apply = self.draft.one_of(ways)
        a = self.term(shape, kind, depth)
        return SparseTerm(text.format(a.text), apply(a.value), a.entries)

    def scaled(self, shape, kind, depth):
        a = self.term(shape, kind, depth)
        way = self.draft.one_of({"rows": 2, "columns": 1, "scalar": 1, "matrix": 2, "sampled": 1})
        if way in ("rows", "columns"):
            line = self.dense.term((shape[way == "columns"],), kind, depth)
            text, key = ("(all, newaxis)", np.s_[:, None]) if way == "rows" else ("(newaxis, all)", np.s_[None, :])
            factor = Term(line.text + text, line.value[key])
        elif way == "sampled":
            factor = self.dense.dense_product(shape, kind, depth)
        else:
            factor = self.dense.term(shape if way == "matrix" else (), kind, depth)
        require_exact(a.value.astype(complex) * factor.value)
        return SparseTerm(f"({a.text} * {factor.text})", a.value * factor.value, a.entries)

    def transposed(self, shape, kind, depth):
        a = self.term(shape[::-1], kind, depth)
        if is_ordered(kind):
            return SparseTerm(f"transpose({a.text})", a.value.T, a.entries.T)
        return SparseTerm(f"adjoint({a.text})", a.value.T.conj(), a.entries.T)

    def selected(self, shape, kind, depth):
        texts, keys, extents = [], [], []
        for count, share in zip(shape, (0.85, 0.3)):
            text, key, extent = "all", slice(None), count
            if self.draft.chance(share):
                by_slice = self.draft.chance(0.4)
                text, key, extent = views.slice_of(self.draft, count) if by_slice else views.selector(self.draft, count, ())
            texts.append(text), keys.append(np.arange(extent)[key]), extents.append(extent)
        a = self.term(tuple(extents), kind, depth)
        return SparseTerm(f"{a.text}({', '.join(texts)})", a.value[np.ix_(*keys)], a.entries[np.ix_(*keys)])

    def merged(self, shape, kind, depth):
        a, b = self.term(shape, kind, depth), self.term(shape, kind, depth - 1)
        name, apply = self.draft.form.choice([("+", np.add), ("-", np.subtract), ("*", np.multiply)])
        require_exact(apply(a.value.astype(complex), b.value))
        entries = a.entries & b.entries if name == "*" else a.entries | b.entries
        return SparseTerm(f"({a.text} {name} {b.text})", apply(a.value, b.value), entries)

    def filtered(self, shape, kind, depth):
        a = self.term(shape, kind, depth)
        name, offset = self.draft.form.choice(["tril", "triu", "prune"]), self.draft.data.randint(-2, 2)
        if name == "prune":
            return SparseTerm(f"prune({a.text})", a.value, a.value != 0)
        return SparseTerm(f"{name}({a.text}, {self.draft.number(offset)})", a.value, getattr(np, name)(a.entries, offset))

    def inner_extent(self, outer):
        """Sparse matrices may be larger than dense ones, so that products pass their thresholds."""
        return self.draft.extent([max(outer) // 20 + 1])

    def product(self, shape, kind, depth):
        inner = self.inner_extent(shape)
        a, b = self.term((shape[0], inner), kind, depth), self.term((inner, shape[1]), kind, depth - 1)
        entries = a.entries.astype(float) @ b.entries.astype(float) > 0
        return SparseTerm(f"matmul({a.text}, {b.text})", exact_product(a.value, b.value), entries)

    def dense_result(self, shape, kind, depth):
        rank = len(shape)
        ways = {self.times_dense: 8 * (rank > 0), self.summed: rank < 2, self.plus_dense: rank == 2}
        ways[self.attention] = 2 * (rank > 0 and is_real(kind))
        ways[self.with_row_totals] = 3 * (rank > 0)
        return self.draft.one_of(ways)(shape, kind, depth)

    def times_dense(self, shape, kind, depth):
        inner = self.inner_extent(shape)
        if self.draft.chance(0.8):
            a, b = self.term((shape[0], inner), kind, depth), self.dense.term((inner, *shape[1:]), kind, depth)
        else:
            a, b = self.dense.term((*shape[:-1], inner), kind, depth), self.term((inner, shape[-1]), kind, depth)
        return Term(f"matmul({a.text}, {b.text})", exact_product(a.value, b.value))

    def attention(self, shape, kind, depth):
        inner = self.inner_extent(shape)
        scores, b = self.term((shape[0], inner), kind, depth), clamped(self.dense.term((inner, *shape[1:]), kind, depth), 9)
        weights = softmax(scores.value.astype(float), 1, scores.entries)
        return rounded(f"matmul(softmax<1>({scores.text}), {b.text})", weights @ b.value, kind)

    def with_row_totals(self, shape, kind, depth):
        """A product with its own matrix's totals in its values, or after it."""
        inner = self.inner_extent(shape)
        a, b = self.term((shape[0], inner), kind, depth), self.dense.term((inner, *shape[1:]), kind, depth)
        totals = converted(self.dense.total("<1>", 1, a), kind)
        column = Term(f"{totals.text}(all, newaxis)", totals.value[:, None])
        if self.draft.chance(0.5):
            require_exact(a.value.astype(complex) * column.value)
            return Term(f"matmul({a.text} * {column.text}, {b.text})", exact_product(a.value * column.value, b.value))
        after = column if len(shape) == 2 else totals
        return Term(f"(matmul({a.text}, {b.text}) - {after.text})", exact_product(a.value, b.value) - after.value)

    def summed(self, shape, kind, depth):
        if not shape:
            return converted(self.dense.total("", None, self.term(self.draft.shape(2), kind, depth + 1)), kind)
        if self.draft.chance(0.3):
            a = self.term((shape[0], shape[0] + 1), kind, depth)
            return Term(f"diagonal({a.text}, 1)", a.value.diagonal(1))
        axis, other = self.draft.form.randint(0, 1), self.inner_extent(shape)
        a = self.term((other, shape[0]) if axis == 0 else (shape[0], other), kind, depth)
        ordered = is_ordered(kind)
        name = self.draft.one_of({"sum": 4, "min": ordered, "max": ordered, "argmax": 0.5 * ordered})
        if name == "sum":
            return converted(self.dense.total(f"<{axis}>", axis, a), kind)
        if other == 0:
            raise Unusable
        return converted(Term(f"{name}<{axis}>({a.text})", getattr(np, name)(a.value, axis)), kind)

    def plus_dense(self, shape, kind, depth):
        a, b = self.term(shape, kind, depth), self.dense.term(shape, kind, depth)
        return Term(f"({b.text} - {a.text})", b.value - a.value)
