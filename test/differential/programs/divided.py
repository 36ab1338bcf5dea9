"""Expressions over arrays whose rows are divided among processes. Each is divided along axis 0, or replicated."""

import math
from contextlib import contextmanager

import numpy as np

from . import joins, views
from .dense import Dense, converted, exact_product, is_ordered, is_real
from .draft import CPP_TYPES, Draft, Term
from .sparse import Sparse, SparseTerm


class DividedDraft(Draft):
    """Its arrays are replicated, unless they are made under `dividing`."""

    def __init__(self, seed, data_seed, sizes):
        super().__init__(seed, data_seed, sizes)
        self.seed = seed
        self.divides = False
        self.usual_layout = self.any_layout()
        self.mixes_layouts = self.data.random() < 0.6

    def any_layout(self):
        """0 stands for even blocks, and any other number seeds their sizes."""
        return self.data.choice([0, self.data.randint(1, 999), self.data.randint(1, 999)])

    def layout(self):
        return self.number(self.any_layout() if self.mixes_layouts else self.usual_layout)

    @contextmanager
    def dividing(self, divides=True):
        before, self.divides = self.divides, divides
        yield
        self.divides = before

    def array(self, values, element=None):
        whole = super().array(values, element)
        return Term(self.declare("d", f"divided({whole.text}, {self.layout()})"), whole.value) if self.divides else whole


class Divided(Dense):
    def __init__(self, draft, storage):
        super().__init__(draft, storage)
        self.whole = Replicated(draft, self)
        self.sparse = Sparse(draft, self, storage)

    def ways(self, rank, kind):
        if kind == "bool":
            return {self.compared: 4, self.logical: 1, self.any_or_all: rank == 1}
        return {
            self.binary: 6,
            self.unary: 1,
            self.chosen: 0.5,
            self.sliced: 4,
            self.shifted: 3,
            self.joined: 2,
            self.gathered: 4,
            self.transposed: 1,
            self.shared: 1.5,
            self.scanned: 0.5,
            self.differences: 0.5,
            self.reduced: 2 * (rank == 1),
            self.position_of_extreme: 0.5 * (rank == 1),
            self.statistic: 0.5 * (rank == 1 and is_real(kind)),
            self.normalized: 0.5 * is_real(kind),
            self.with_its_totals: 1.5,
            self.dense_product: 1,
            self.sparse_product: 4,
        }

    def term(self, shape, kind, depth):
        if depth <= 0 or kind == "int16":
            return self.leaf(shape, kind)
        return self.draft.one_of(self.ways(len(shape), kind))(shape, kind, depth - 1)

    def leaf(self, shape, kind, _depth=0):
        if self.storage.serves_shape(shape, kind) and self.draft.chance(0.6):
            view = self.storage.view()
            return Term(view.text, view.value.copy())
        with self.draft.dividing():
            return self.draft.random_array(shape, kind)

    def with_any_rows(self, shape, kind, depth, least=0):
        if self.storage.serves_shape(shape, kind) and self.draft.chance(0.4):
            view = self.storage.all_rows(least)
            return Term(view.text, view.value.copy())
        return self.term((self.draft.extent(shape[1:], least), *shape[1:]), kind, depth)

    def broadcast(self, shape, kind, depth):
        way = self.draft.one_of({"same": 3, "stretched": 2, "column": len(shape) == 2, "replicated": 4})
        if way == "replicated":
            return self.whole.term(shape[self.draft.form.randint(0, len(shape)) :], kind, depth + 1)
        if way == "column":
            column = self.term(shape[:1], kind, depth)
            return Term(f"{column.text}(all, newaxis)", column.value[:, None])
        own = shape if way == "same" else tuple(1 if self.draft.data.random() < 0.4 else n for n in shape)
        return self.term(own, kind, depth)

    def sliced(self, shape, kind, depth):
        draft = self.draft
        if draft.chance(0.2):
            return views.flipped(draft, shape, lambda own: self.term(own, kind, depth))
        texts, keys, extents = zip(*(views.slice_of(draft, n) for n in shape))
        if len(shape) == 1 and draft.chance(0.3):
            column = draft.data.randrange(-3, 3)
            texts, keys, extents = (*texts, draft.number(column)), (*keys, column), (*extents, 3)
        operand = self.term(extents, kind, depth)
        return Term(f"{operand.text}({', '.join(texts)})", operand.value[keys])

    def shifted(self, shape, kind, depth):
        way = self.draft.form.choice([views.rolled, joins.padded])
        return way(self.draft, shape, lambda own: self.term(own, kind, depth))

    def joined(self, shape, kind, depth):
        way = self.draft.one_of({joins.concatenated: 3, joins.tiled: 1})
        return way(self.draft, shape, lambda own: self.term(own, kind, depth - 1 + self.draft.chance(0.3)))

    def gathered(self, shape, kind, depth):
        draft = self.draft
        way = draft.one_of({"rows": 6, "from replicated": 1, "taken": 2})
        if way == "taken":
            return views.taken(draft, shape, lambda own: self.term(own, kind, depth))
        if way == "rows":
            source = self.with_any_rows(shape, kind, depth, least=1)
            ids = self.indices(shape[0], len(source.value))
        else:
            source = self.whole.term((draft.extent(shape[1:], 1), *shape[1:]), kind, depth)
            with draft.dividing():
                ids = draft.array(draft.random_values(shape[:1], "int32", 0, len(source.value) - 1))
        return Term(f"{source.text}({ids.text}{', all' * (len(shape) - 1)})", source.value[ids.value])

    def indices(self, count, bound):
        with self.draft.dividing(self.draft.chance(0.7)):
            return views.indices(self.draft, (count,), max(bound, 1))

    def transposed(self, shape, kind, depth):
        """Work while the divided axis is the inner one."""
        rows = self.term(shape if len(shape) == 2 else (shape[0], self.draft.extent(shape)), kind, depth)
        columns = Term(f"transpose({rows.text})", rows.value.T)
        if len(shape) == 1:
            return converted(self.total("<0>", 0, columns), kind)
        both = self.binary_of(columns, self.term(shape[:1], kind, depth - 1), kind)
        return Term(f"transpose({both.text})", both.value.T)

    def to_reduce(self, shape, kind, depth, least=0):
        return "<1>", 1, self.term((*shape, self.draft.extent(shape, least)), kind, depth)

    def dense_product(self, shape, kind, depth):
        inner = self.draft.extent([max(shape)])
        a, b = self.term((shape[0], inner), kind, depth), self.whole.term((inner, *shape[1:]), kind, depth)
        return Term(f"matmul({a.text}, {b.text})", exact_product(a.value, b.value))

    def matrix(self, shape, kind):
        """A statement's matrices must be divided alike."""
        draft = self.draft
        made = SparseTerm("", draft.random_values(shape, kind), self.sparse.random_entries(shape))
        draft.inputs += made.parts()
        whole = f"next_matrix<weft::csr<{CPP_TYPES[kind]}, B, {CPP_TYPES[self.sparse.index]}>>(t)"
        text = draft.declare("s", f"divided_matrix({whole}, {draft.number(draft.usual_layout)})")
        if draft.chance(0.2):
            text = draft.declare("s", f"freeze({text})")
        return Term(f"(2 * {text})", 2 * made.value) if draft.chance(0.2) else Term(text, made.value)

    def sparse_product(self, shape, kind, depth):
        way = self.draft.one_of({"plain": 3, "transposed": 3, "gathered": 2, "replicated": 1})
        if way in ("plain", "transposed"):
            b = self.with_any_rows(shape, kind, depth)
        else:
            source = self.gathered if way == "gathered" else self.whole.term
            b = source((self.draft.extent(shape[1:]), *shape[1:]), kind, depth)
        if way == "transposed":
            stored = self.matrix((len(b.value), shape[0]), kind)
            a = Term(f"transpose({stored.text})", stored.value.T)
        else:
            a = self.matrix((shape[0], len(b.value)), kind)
        return Term(f"matmul({a.text}, {b.text})", exact_product(a.value, b.value))


class Replicated(Dense):
    """What every process holds: arrays on the inner back end, totals and single rows."""

    def __init__(self, draft, rows):
        super().__init__(draft, rows.storage)
        self.rows = rows

    def ways(self, rank, kind):
        if kind == "bool":
            return {self.leaf: 1, self.any_or_all: rank < 2}
        return {
            self.leaf: 4,
            self.single_row: 3 * (rank < 2),
            self.reduced: 3 * (rank < 2),
            self.counted: 1 * (rank < 2),
            self.position_of_extreme: 1 * (rank < 2),
            self.statistic: 1 * (rank < 2 and is_real(kind)),
            self.tall_product: 2,
        }

    def term(self, shape, kind, depth):
        if depth <= 0 or kind == "int16":
            return self.leaf(shape, kind)
        return self.draft.one_of(self.ways(len(shape), kind))(shape, kind, depth - 1)

    def leaf(self, shape, kind, _depth=0):
        with self.draft.dividing(False):
            return self.draft.random_array(shape, kind)

    def single_row(self, shape, kind, depth):
        count = self.draft.extent(shape, 1)
        operand, row = self.rows.term((count, *shape), kind, depth), self.draft.data.randrange(-count, count)
        return Term(f"{operand.text}({self.draft.number(row)})", operand.value[row])

    def to_reduce(self, shape, kind, depth, least=0):
        if not shape:
            return "", None, self.rows.term(self.draft.shape(self.draft.form.randint(1, 2), least), kind, depth)
        return "<0>", 0, self.rows.term((self.draft.extent(shape, least), *shape), kind, depth)

    def reduced(self, shape, kind, depth):
        name = self.draft.one_of({"sum": 2, "min": is_ordered(kind), "max": is_ordered(kind)})
        suffix, axis, operand = self.to_reduce(shape, kind, depth, least=int(name != "sum"))
        if name == "sum":
            return converted(self.total(suffix, axis, operand), kind)
        return Term(f"{name}{suffix}({operand.text})", getattr(np, name)(operand.value, axis))

    def counted(self, shape, kind, depth):
        """How many terms are not 0, or the product of their signs."""
        suffix, axis, operand = self.to_reduce(shape, kind, depth)
        if not is_ordered(kind) or self.draft.chance(0.5):
            return converted(Term(f"count_nonzero{suffix}({operand.text})", np.count_nonzero(operand.value, axis)), kind)
        signs = np.where(operand.value < 0, -1, 1)
        return converted(Term(f"prod{suffix}(where({operand.text} < 0, -1, 1))", signs.prod(axis)), kind)

    def tall_product(self, shape, kind, depth):
        count = self.draft.extent([math.prod(shape)])
        split = self.draft.form.randint(0, 1) if len(shape) == 1 else len(shape) // 2
        a, b = self.rows.term((count, *shape[:split]), kind, depth), self.rows.term((count, *shape[split:]), kind, depth - 1)
        if not shape:
            value = exact_product(a.value.conj(), b.value)
            return converted(Term(f"dot({a.text}, {b.text})", value.astype("int64" if kind == "int32" else kind)), kind)
        return Term(f"matmul({f'transpose({a.text})' if split else a.text}, {b.text})", exact_product(a.value.T, b.value))
