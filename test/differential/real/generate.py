#!/usr/bin/env python3
"""Writes random programs over real values as C++, or with --steps the stored steps that they are compared with."""

import argparse
import random
from dataclasses import dataclass
from pathlib import Path

TYPES = ["float"] * 4 + ["double"] * 3 + ["std::complex<float>", "std::complex<double>"]

# Each step's C++. `keep` stores a value in the stored steps, and does nothing in the fused expression.
ARITHMETIC = {"+": "({0} + {1})", "-": "({0} - {1})", "*": "({0} * {1})"}
FUNCTIONS = "exp expm1 log log2 log10 log1p sqrt sigmoid sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh sign".split()
FOR_ALL = {
    **{name: name + "({0})" for name in FUNCTIONS},
    "/": "({0} / {1})",
    "negate": "(-{0})",
    "abs": "cast<T>(abs({0}))",
    "pow": "pow({0}, {1})",
    "fma": "fma({0}, {1}, {2})",
}
FOR_REALS = {
    **{name: name + "({0})" for name in "erf erfc cbrt floor trunc round relu".split()},
    **{name: name + "({0}, {1})" for name in "atan2 hypot nextafter minimum maximum".split()},
    "%": "({0} % {1})",
    "where": "where({0} < {1}, {2}, {0})",
    "wide*+": "cast<T>(keep(keep(cast<double>({0}) * cast<double>({1})) + cast<double>({2})))",
    "narrow*-": "(cast<T>(keep(cast<float>({0}) * cast<float>({1}))) - {2})",
    "narrow": "cast<T>(keep(cast<float>({0})))",
    "-max": "({0} - keep(max({0}) + 0))",
}
STEPS = {**ARITHMETIC, **FOR_ALL, **FOR_REALS}

OPERANDS = ["strided"] * 5 + ["row", "column", "scalar", "scalar", "gathered_rows", "gathered_columns", "product"]


@dataclass
class Value:
    text: str
    steps: list  # in postfix order, with operands by number


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.type = self.random.choice(TYPES)
        self.is_real = "complex" not in self.type
        self.lines = []
        self.values = []  # to be used again, and so computed twice
        self.operands = 0
        self.rare = {"product", "-max"}  # once each, since they may add a kernel
        self.result = self.value(self.random.randint(2, 8), whole=True)
        self.end()

    def operand(self, kind):
        self.lines.append(f"const auto a{self.operands} = t.{kind}();")
        self.operands += 1
        return Value(f"a{self.operands - 1}", [str(self.operands - 1)])

    def pick(self, choices):
        choice = self.random.choice([each for each in choices if each in self.rare or each not in ("product", "-max")])
        self.rare.discard(choice)
        return choice

    def value(self, steps, whole):
        """It has the trial's shape if `whole`, and otherwise may be broadcast."""
        if steps == 0:
            if self.values and self.random.random() < 0.3:
                return self.random.choice(self.values)
            kinds = [kind for kind in OPERANDS if not whole or kind not in ("row", "column", "scalar")]
            return self.operand(self.pick(kinds))
        others = [*FOR_ALL, *(FOR_REALS if self.is_real else [])] + ["-max", "/"] * self.is_real
        name = self.pick(ARITHMETIC if self.random.random() < 0.55 else others)
        arity = sum(f"{{{place}}}" in STEPS[name] for place in range(3))
        shares = [0] * arity
        for _ in range(steps - 1):
            shares[self.random.randrange(arity)] += 1
        main = self.random.randrange(arity)
        parts = [self.value(share, place == main or "cast" in STEPS[name]) for place, share in enumerate(shares)]
        text = STEPS[name].replace("keep(", "(").format(*(part.text for part in parts))
        if arity == 1 and name != "-max" and self.random.random() < 0.15:
            text = f"let({parts[0].text}, [&](auto v) {{ return {STEPS[name].replace('keep(', '(').format('v')}; }})"
        made = Value(f"e{len(self.lines)}", [step for part in parts for step in part.steps] + [name])
        self.lines.append(f"const auto {made.text} = {text};")
        if len(made.steps) <= 5 and "-max" not in made.steps:
            self.values.append(made)
        return made

    def end(self):
        e = self.result.text
        kind = self.random.choice(["array"] * 4 + ["view", "update", "update", "reduce", "reduce", "scatter", "matmul"])
        if kind == "array":
            self.lines.append(f"t.check_elements(eval({e}));")
        elif kind == "view":
            self.lines.append(f"t.check_elements(t.destination() = {e});")
        elif kind == "update":
            symbol = self.random.choice("+-*")
            self.lines.append(f"t.check_update([&](const auto& d) {{ d {symbol}= {e}; }});")
            self.result = Value(e, [str(self.operands), *self.result.steps, symbol])
        elif kind == "scatter":
            symbol = self.random.choice("+-*")
            self.lines.append(
                f"t.check_scatter('{symbol}', [&](const auto& d, const auto& ids) {{ d(ids, all) {symbol}= {e}; }});"
            )
        elif kind == "matmul":
            self.lines.append(f"t.check_product([&](const auto& A) {{ return eval(matmul(A, {e})); }});")
        else:
            name = self.random.choice(["sum", "mean", "norm", "prod", "cumsum"] + ["max"] * self.is_real)
            axis = self.random.choice([0, 1] if name == "cumsum" else [-1, 0, 1])
            call = f"{name}{'' if axis < 0 else f'<{axis}>'}({e})"
            self.lines.append(f't.check_reduction("{name}", {axis}, eval({call}));')


def program_source(seed, program):
    body = "".join(f"    {line}\n" for line in program.lines)
    head = f'add_program<{program.type}>({seed}, "{" ".join(program.result.steps)}"'
    return f"const bool program_{seed} = {head}, []<class T>(trial<T>& t) {{\n{body}}});\n"


def step_source(number, element, name):
    text = STEPS[name].replace("keep(", "eval(").format("x[0]", "x[1]", "x[2]")
    arity = sum(f"x[{place}]" in text for place in range(3))
    function = f"[]<class T>(const weft::vector<T, B>* x) {{ return weft::vector<T, B>({text}); }}"
    return f'const bool step_{number} = add_step<{element}>("{name}", {arity}, {function});\n'


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("source", type=Path)
    parser.add_argument("--steps", action="store_true")
    asked = parser.parse_args()

    programs = {seed: Program(seed) for seed in range(asked.first_seed, asked.first_seed + asked.count)}
    if asked.steps:
        used = sorted({(each.type, step) for each in programs.values() for step in each.result.steps if step in STEPS})
        parts = [step_source(number, *step) for number, step in enumerate(used)]
    else:
        parts = [program_source(*each) for each in programs.items()]
    head = '#include "differential/real/trial.hpp"\n\nnamespace real_programs {\nnamespace {\n\n'
    asked.source.write_text(head + "\n".join(parts) + "\n}  // namespace\n}  // namespace real_programs\n")


if __name__ == "__main__":
    main()
