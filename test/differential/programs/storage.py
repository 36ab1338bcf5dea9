"""The one array that a program's statements write, and whose views its operands may also be."""

import math

from . import views
from .draft import Term, Unusable


class Storage:
    def __init__(self, draft, kind):
        """With no `kind`, the program has none."""
        self.draft, self.kind = draft, kind
        self.initial = draft.random_values((20 * draft.sizes.most_elements if kind else 0,), kind or "bool")
        self.values = self.initial.copy()
        self.used = 0
        self.starts = [0]

    def serves(self, kind):
        return kind == self.kind

    def line(self, count, steps=(1, 1, 1, 1, 2)):
        """It starts where another does, just past that, or clear of them all. Its value is NumPy's view."""
        data = self.draft.data
        start = data.choice([data.choice(self.starts), data.choice(self.starts) + 1, self.used])
        step = data.choice(steps)
        stop = start + count * step
        if stop > len(self.values):
            raise Unusable
        self.starts.append(start)
        self.used = max(self.used, stop)
        return Term(f"w(slice({self.draft.listed([start, stop, step])}))", self.values[start:stop:step])

    def whole(self, shape):
        line = self.line(math.prod(shape))
        if not shape:
            return Term(f"{line.text}(0)", line.value[0, ...])
        if len(shape) == 1:
            return line
        return Term(f"reshape({line.text}, {self.draft.listed(shape)})", line.value.reshape(shape))

    def view(self, shape):
        return views.strided(self.draft, shape, self.whole) if shape and self.draft.chance(0.35) else self.whole(shape)
