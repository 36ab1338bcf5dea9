"""Whole programs for several processes."""

import numpy as np

from .dense import exact_product
from .divided import Divided
from .draft import CPP_TYPES, Term, Unusable, require_exact
from .statements import OPERATORS, Statement, Trial


class DividedStorage:
    """The one array that a program's statements write. Views of it, of the program's shape, may be operands too."""

    def __init__(self, draft, shape, kind):
        """With no `kind`, the program has none."""
        self.draft, self.shape, self.kind = draft, shape, kind
        self.is_exact = draft.chance(0.3)
        room = [n * draft.data.choice([1, 1, 2, 3]) + draft.data.choice([0, 0, 1, 3]) for n in shape]
        if kind:
            initial = draft.array(draft.random_values(shape if self.is_exact else room, kind))
            draft.declarations.append(f"auto w = divided({initial.text}, {draft.layout()});")
            self.values = initial.value.copy()

    def serves_shape(self, shape, kind):
        """By identity, since the text may not depend on extents that happen to be equal."""
        return kind == self.kind and shape is self.shape

    def part(self, axis):
        data, count, extent = self.draft.data, self.shape[axis], self.values.shape[axis]
        step = data.choice([step for step in (1, 1, 1, -1, 2, -2, 3) if count * abs(step) <= extent])
        before = data.choice([0, data.randint(0, extent - count * abs(step))])
        start = before if step > 0 else extent - 1 - before
        start, stop = (end - extent if end < 0 else end for end in (start, start + count * step))
        return f"slice({self.draft.listed([start, stop, step])})", slice(start, stop, step)

    def subscripted(self, parts):
        texts, keys = zip(*parts)
        return Term(f"w({', '.join(texts)})", self.values[keys])

    def view(self):
        """Its value is NumPy's view."""
        if self.is_exact:
            return Term("w", self.values)
        return self.subscripted([self.part(axis) for axis in range(len(self.shape))])

    def all_rows(self, least):
        if len(self.values) < least:
            raise Unusable
        if self.is_exact or len(self.shape) == 1:
            return Term("w", self.values)
        return self.subscripted([("all", slice(None)), self.part(1)])


class DistributedProgram:
    def __init__(self, draft):
        """Compiling allows few programs, so neighbouring seeds take the purposes and the outermost operations in turn."""
        self.draft = draft
        self.kind = draft.one_of({"float64": 10, "float32": 1, "int32": 1, "complex128": 1})
        purposes = [self.new_array, self.assignment, self.scatter, self.fused, self.total, self.outputs, self.assignment]
        self.purpose = purposes[draft.seed % len(purposes)]
        self.shape = draft.shape(draft.form.randint(1, 2))
        writes = self.purpose not in (self.new_array, self.total)
        self.storage = DividedStorage(draft, self.shape, self.kind if writes else None)
        self.rows = Divided(draft, self.storage)
        self.lines, self.expected, self.expressions = [], [], 0

    def trial(self):
        self.purpose()
        if self.storage.kind:
            self.check("w", self.storage.values)
        records = [np.array(self.draft.numbers, "int64"), *self.draft.inputs, *self.expected]
        return Trial([*self.draft.declarations, *self.lines], records, self.expressions)

    def check(self, text, value):
        self.lines.append(f"check_on_all(t, {text});")
        self.expected.append(np.asarray(value))

    def source(self, depth=2):
        rows = self.rows
        ways = [rows.sparse_product, rows.sliced, rows.shifted, rows.gathered, rows.binary, rows.joined, rows.sparse_product]
        ways += [rows.with_its_totals, rows.shared, rows.transposed, rows.dense_product]
        way = ways[(self.draft.seed + 5 * self.expressions) % len(ways)]
        self.expressions += 1
        return way(self.shape, self.kind, depth - 1)

    def new_array(self):
        term = self.source()
        self.check(f"weft::array<{CPP_TYPES[self.kind]}, {len(self.shape)}, on_all<B>>({term.text})", term.value)

    def total(self):
        """Sevenths have sums that depend on their order."""
        self.kind = "float64"
        term = self.source()
        require_exact(np.abs(term.value).sum())
        suffix, axis = self.draft.form.choice([("", None), ("<0>", 0)])
        text, value = f"sum{suffix}({term.text} / 7)", term.value.sum(axis)
        if self.draft.chance(0.4):
            other = self.rows.leaf((self.shape[0], 2), self.kind)
            text, value = f"matmul(transpose({other.text}), {term.text} / 7)", exact_product(other.value.T, term.value)
        self.lines.append(f"check_sevenths(t, {text});")
        self.expected.append(np.asarray(value))

    def to_view(self, depth):
        """Also runs it on the reference."""
        operator = self.draft.one_of({"=": 6, "+=": 2, "-=": 1, "*=": 0.5})
        source, view = self.source(depth), self.storage.view()
        require_exact(np.asarray(OPERATORS[operator](view.value.astype(complex), source.value)))
        view.value[...] = OPERATORS[operator](view.value, source.value)
        return Statement(view.text, operator, source.text)

    def assignment(self):
        made = self.to_view(2)
        self.lines.append(f"{made.destination} {made.operator} {made.source};")

    def scatter(self):
        """Only updates repeat an index, since of the values that are assigned to one, any may be kept."""
        draft, count = self.draft, self.shape[0]
        operator = draft.form.choice(["=", "+=", "-=", "maximum" if self.kind != "complex128" else "+="])
        source, view = self.source(draft.form.randint(1, 2)), self.storage.all_rows(0)
        if operator == "=":
            with draft.dividing(draft.chance(0.7)):
                ids = draft.array(draft.bulk.permutation(len(view.value))[:count].astype("int32"))
            view.value[ids.value] = source.value
        else:
            ids = self.rows.indices(count, len(view.value))
            require_exact(np.abs(source.value.astype(complex)).sum(0) + np.abs(view.value).max(initial=0))
            OPERATORS.get(operator, np.maximum).at(view.value, ids.value, source.value)
        target = f"{view.text}({ids.text}{', all' * (len(self.shape) - 1)})"
        combine = "[](auto a, auto b) { return maximum(a, b); }"
        self.lines.append(
            f"{target} {operator} {source.text};" if operator in OPERATORS else f"scatter_reduce({target}, {source.text}, {combine});"
        )

    def scalar(self):
        name = f"r{len(self.draft.declarations)}"
        self.draft.declarations.append(f"weft::scalar<{CPP_TYPES[self.kind]}, on_all<B>> {name};")
        return name

    def fused(self):
        statements = [self.to_view(1) for _ in range(self.draft.form.randint(1, 2))]
        total, name = self.rows.total("", None, self.rows.leaf(self.shape, self.kind)), self.scalar()
        statements.append(Statement(name, "=", total.text))
        self.expressions += 1
        self.lines.append(f"weft::fuse({', '.join(each.deferred() for each in statements)});")
        self.check(name, total.value)

    def outputs(self):
        value = self.source(self.draft.form.randint(1, 2))
        variable = Term("both", value.value)
        first = self.rows.binary_of(variable, self.rows.broadcast(self.shape, self.kind, 0), self.kind)
        if self.draft.chance(0.5):
            second, name = self.rows.total("", None, variable), self.scalar()
        else:
            zeros = self.draft.array(np.zeros(self.shape, self.kind))
            second, name = variable, "second"
            self.draft.declarations.append(f"auto second = divided({zeros.text}, {self.draft.layout()});")
        view = self.storage.view()
        view.value[...] = first.value
        body = f"[&](auto both) {{ return std::tuple{{{first.text}, {second.text}}}; }}"
        self.lines.append(f"weft::outputs({view.text}, {name}) = let({value.text}, {body});")
        self.check(name, second.value)
