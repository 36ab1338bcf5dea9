"""Whole programs: the text of a C++ function, and what a trial of it reads and must find."""

from dataclasses import dataclass

import numpy as np

from . import views
from .dense import Dense
from .draft import CPP_TYPES, Term, require_exact
from .sparse import Sparse
from .storage import Storage

OPERATORS = {"=": lambda _, new: new, "+=": np.add, "-=": np.subtract, "*=": np.multiply}


@dataclass
class Trial:
    lines: list
    records: list
    expressions: int


@dataclass
class Statement:
    destination: str
    operator: str
    source: str

    def deferred(self):
        return f"weft::defer({self.destination}) {self.operator} {self.source}"


class Program:
    def __init__(self, draft):
        self.draft = draft
        self.kind = draft.one_of({"float32": 5, "float64": 3, "int32": 1.5, "complex128": 1})
        self.purpose = draft.one_of({self.new_array: 3, self.new_matrix: 1, self.assignment: 3, self.fused: 3})
        self.storage = Storage(draft, self.kind if self.purpose in (self.assignment, self.fused) else None)
        self.dense = Dense(draft, self.storage)
        self.dense.sparse = Sparse(draft, self.dense, self.storage)

    def trial(self):
        last_line, expected, expressions = self.purpose()
        lines, inputs = [*self.draft.declarations, last_line], self.draft.inputs
        if self.storage.kind:
            lines.insert(0, f"auto w = next_array<{CPP_TYPES[self.kind]}, 1>(t);")
            inputs = [self.storage.initial[: self.storage.used + 3], *inputs]
        return Trial(lines, [np.array(self.draft.numbers, "int64"), *inputs, *expected], expressions)

    def random_shape(self):
        return self.draft.shape(self.draft.one_of({0: 1, 1: 4, 2: 4, 3: 1}))

    def new_array(self):
        term = self.dense.term(self.random_shape(), self.kind, self.draft.form.randint(3, 4))
        return f"check_array<{CPP_TYPES[self.kind]}>(t, {term.text});", [term.value], 1

    def new_matrix(self):
        term = self.dense.sparse.term(self.draft.shape(2), self.kind, self.draft.form.randint(2, 3))
        return f"check_matrix(t, (1 * {term.text}));", term.parts(), 1

    def assignment(self):
        made = self.statement(self.random_shape(), self.draft.form.randint(2, 3))
        action = f"[&] {{ {made.destination} {made.operator} {made.source}; }}"
        return f"check_storage<decltype({made.deferred()})>(t, w, {action});", self.stored(), 1

    def fused(self):
        shape, names = self.random_shape(), []
        for _ in range(self.draft.form.randint(2, 3)):
            own = self.draft.one_of({"same": 6, "total": 2, "other": 1})
            own = shape if own == "same" else () if own == "total" else self.random_shape()
            made = self.statement(own, self.draft.form.randint(1, 2))
            names.append(self.draft.declare("d", f"({made.deferred()})"))
        return f"check_fused(t, w, {', '.join(names)});", self.stored(), len(names)

    def stored(self):
        return [self.storage.values[: self.storage.used + 3]]

    def statement(self, shape, depth):
        """Also runs it on the reference."""
        ways = {self.to_view: 6, self.scatter: 1.5 * bool(shape), self.outputs: bool(shape)}
        return self.draft.one_of(ways)(shape, depth)

    def named(self, term):
        return self.draft.declare("e", term.text)

    def to_view(self, shape, depth):
        operator = self.draft.one_of({"=": 6, "+=": 2, "-=": 1, "*=": 0.5})
        source = (self.dense.broadcast if self.draft.chance(0.3) else self.dense.term)(shape, self.kind, depth)
        view = self.storage.view(shape)
        require_exact(np.asarray(OPERATORS[operator](view.value.astype(complex), source.value)))
        view.value[...] = OPERATORS[operator](view.value, source.value)
        return Statement(view.text, operator, self.named(source))

    def scatter(self, shape, depth):
        """Only sums repeat an index, since of the values that are assigned to one, any may be kept."""
        draft, axis = self.draft, self.draft.form.randrange(len(shape))
        operator = draft.form.choice(["=", "+=", "-="])
        source = self.dense.term(shape, self.kind, depth)
        if operator == "=":
            extent = shape[axis] + draft.data.randint(1, 3)
            ids = draft.array(draft.bulk.permutation(extent)[: shape[axis]].astype("int32"))
        else:
            extent = draft.extent(views.replaced(shape, axis), least=1)
            ids = views.indices(draft, (shape[axis],), extent)
        view = self.storage.view(views.replaced(shape, axis, extent))
        key = (slice(None),) * axis + (ids.value,)
        if operator == "=":
            view.value[key] = source.value
        else:
            require_exact(np.abs(source.value.astype(complex)).sum(axis) + np.abs(view.value).max(initial=0))
            OPERATORS[operator].at(view.value, key, source.value)
        named_ids = self.named(ids)  # a mask runs a kernel as it is applied, which is no part of the plan
        return Statement(f"{view.text}({'all, ' * axis}{named_ids})", operator, self.named(source))

    def outputs(self, shape, depth):
        value = self.dense.term(shape, self.kind, depth)
        variable = Term("both", value.value)
        first = self.dense.binary_of(variable, self.dense.broadcast(shape, self.kind, 0), self.kind)
        is_total = self.kind != "int32" and self.draft.chance(0.5)
        second = self.dense.total("", None, variable) if is_total else variable
        targets = [self.storage.view(shape)]
        self.storage.starts = [self.storage.used]  # the two must not overlap each other
        targets.append(self.storage.view(second.value.shape))
        for target, term in zip(targets, (first, second)):
            target.value[...] = term.value
        body = f"[&](auto both) {{ return std::tuple{{{first.text}, {second.text}}}; }}"
        source = self.draft.declare("e", f"let({value.text}, {body})")
        return Statement(f"weft::outputs({targets[0].text}, {targets[1].text})", "=", source)
