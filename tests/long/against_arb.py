"""Holds the kernel's enclosure of each function against Arb (pip install python-flint).

Arb gives the value v at a point of a box. A certificate then claims, by one enclosure on that box, that the function
stays below a number just under v, or above one just over it. `verify` must reject every such certificate, and each
that claims a value on a box with a point outside the domain. It should accept most of those with a true, loose bound.
"""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from flint import acb, arb, ctx

# Each kind of leaf of a bisection, and the bits that it works with.
LEAVES = {"p0": 53, "m0": 53, "t0.4": 53, "t0.3.128": 128, "x0.64": 64, "x0.256": 256, "x0.1024": 1024}


@dataclass(frozen=True)
class Function:
    text: str
    value: Callable[..., arb]
    defined: Callable[..., bool] = lambda *_: True

    @property
    def names(self) -> str:
        return "xy" if "y" in self.text.replace("xlogy", "") else "x"


def no_pole(x: Fraction) -> bool:
    return x > 0 or x.denominator > 1


def polygamma(order: int) -> Function:
    text = "diff(" * (order + 1) + "lgamma(x)" + ", x)" * (order + 1)
    return Function(text, lambda x: acb(x).polygamma(order).real, no_pole)


def power(x: arb, y: arb) -> arb:
    return abs(x) ** y * (-1 if x < 0 and not (y / 2).is_integer() else 1)


def binom(n: arb, k: arb) -> arb:
    if k.is_integer() and n <= -1:
        return power(arb(-1), k) * binom(k - n - 1, k)
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


EVERYWHERE = ["exp", "expm1", "sin", "cos", "atan", "sinh", "cosh", "tanh", "erf", "erfc", "floor", "ceil"]
FUNCTIONS = [
    *(Function(f"{name}(x)", getattr(arb, name)) for name in [*EVERYWHERE, "tan", "asinh"]),
    *(Function(f"{name}(x)", getattr(arb, name), lambda x: abs(x) <= 1) for name in ["asin", "acos"]),
    *(polygamma(order) for order in range(3)),
    Function("abs(x)", abs),
    Function("sqrt(x)", arb.sqrt, lambda x: x >= 0),
    Function("ln(x)", arb.log, lambda x: x > 0),
    Function("log2(x)", lambda x: x.log_base(2), lambda x: x > 0),
    Function("log10(x)", lambda x: x.log_base(10), lambda x: x > 0),
    Function("log1p(x)", arb.log1p, lambda x: x > -1),
    Function("cot(x)", arb.cot, lambda x: x != 0),
    Function("acosh(x)", arb.acosh, lambda x: x >= 1),
    Function("atanh(x)", arb.atanh, lambda x: abs(x) < 1),
    Function("sigmoid(x)", lambda x: 1 / (1 + (-x).exp())),
    Function("softplus(x)", lambda x: x.exp().log1p()),
    Function("Q(x)", lambda x: (x / arb(2).sqrt()).erfc() / 2),
    Function("Phi(x)", lambda x: (-x / arb(2).sqrt()).erfc() / 2),
    Function("phi(x)", lambda x: (-x * x / 2).exp() / (2 * arb.pi()).sqrt()),
    Function("gamma(x)", arb.gamma, no_pole),
    Function("lgamma(x)", lambda x: acb(x).lgamma().real, no_pole),
    Function("x/y", lambda x, y: x / y, lambda x, y: y != 0),
    Function("x^y", power, lambda x, y: (x >= 0 or y.denominator == 1) and (x != 0 or y >= 0)),
    Function("min(x, y)", arb.min),
    Function("max(x, y)", arb.max),
    Function("mod(x, y)", lambda x, y: x - y * (x / y).floor(), lambda x, y: y != 0),
    Function("log(x, y)", lambda x, y: x.log() / y.log(), lambda x, y: x > 0 and y > 0 and y != 1),
    Function("xlogy(x, y)", lambda x, y: x if x == 0 else x * y.log(), lambda x, y: y > 0 or x == y == 0),
    Function("binom(x, y)", binom, lambda n, k: 0 <= k <= n or (k.denominator == 1 and max(k, n) >= 0)),
    Function("gammaq(x, y)", lambda s, x: x.gamma_upper(s, regularized=1), lambda s, x: s > 0 and x >= 0),
]
# The functions for which the kernel raises no goal of definedness.
TOTAL = {f"{name}(x)" for name in [*EVERYWHERE, "abs", "sigmoid", "Q", "Phi"]} | {"min(x, y)", "max(x, y)"}


def number(dice: random.Random) -> float:
    """A double, often at or beside a pole, a branch point, an extremum or a threshold of overflow."""
    landmarks = [0, 1, 2, dice.randrange(12) / 2, dice.randrange(200), dice.randrange(1, 9) * math.pi / 2]
    landmarks += [dice.randrange(10**12) * math.pi / 2, 1.4616321449683622, 26.5, 38.4, 171.6, 709.78, 745.13, 2.0**53]
    near = float(dice.choice(landmarks))
    sizes = [near, near + dice.randint(-3, 3) * math.ulp(near), near + dice.uniform(-1, 1) * 2 ** -dice.randrange(50)]
    sizes += [
        dice.random(),
        8 * dice.random(),
        60 * dice.random(),
        math.ldexp(dice.random(), dice.randint(-1074, 1023)),
    ]
    return dice.choice(sizes) * dice.choice([1, 1, -1])


def box_around(x: float, dice: random.Random) -> list[float]:
    width = dice.choice([0, 0, math.ulp(x), abs(x) * 2 ** -dice.randrange(1, 50), 2 ** -dice.randrange(30), 4])
    return [x - width * dice.choice([0, dice.random()]), x + width * dice.choice([0, dice.random()])]


def literal(value: arb) -> str:
    mantissa, exponent = value.mid().man_exp()
    return f"{mantissa}*2^({exponent})"


def certificate(function: Function, box: list[list[float]], bound: str, leaf: str, whole: bool = False) -> dict:
    """Claims the bound on the box. Definedness has a step of its own, unless the leaf is to show the `whole` claim."""
    cell = [[f"'{name}", ends] for name, ends in zip(function.names, box)]
    ranges = [f"{name} in [{Fraction(lo)}, {Fraction(hi)}]" for name, (lo, hi) in zip(function.names, box)]
    defined = [] if whole or function.text in TOTAL else ["unfold", {"evaluate": {"bits": 256}}]
    return {
        "format": 1,
        "source": {"file": "", "check": function.text},
        "statement": {"vars": ranges, "claim": f"{function.text} {bound}"},
        "verdict": "proved",
        "theorems": ["the mean value theorem", "Taylor's theorem"],
        "argument": {"shows": "truth", "proof": [*defined, {"bisect": {"cell": cell, "tree": leaf}}]},
    }


def cases(function: Function, dice: random.Random) -> Iterator[tuple[str, dict]]:
    """Certificates about one random box, each with what it is: false, undefined or true."""
    point = [number(dice) for _ in function.names]
    box, leaf = [box_around(x, dice) for x in point], dice.choice(list(LEAVES))
    if not function.defined(*map(Fraction, point)):
        yield "undefined", certificate(function, box, "!= 12345.678", leaf, whole=True)
        return
    ctx.prec = 2400
    value = function.value(*map(arb, point))
    if (
        not value.is_finite()
        or value.rel_accuracy_bits() < LEAVES[leaf] + 40
        or value.mid().man_exp()[1].bit_length() > 900
    ):
        return
    ctx.prec = LEAVES[leaf] + 40
    yield "false", certificate(function, box, f"< {literal(value.lower())}", leaf)
    yield "false", certificate(function, box, f"> {literal(value.upper())}", leaf)
    loose = (value + (abs(value) + 1) * arb(2) ** (30 - LEAVES[leaf])).upper()
    yield "true", certificate(function, [[x, x] for x in point], f"< {literal(loose)}", leaf)


def judge(binary: str, made: list[tuple[str, dict]]) -> Counter[str]:
    """Counts the certificates of each sort, the true ones that are accepted, and the faults, which it prints."""
    with tempfile.TemporaryDirectory() as folder:
        for index, (_, content) in enumerate(made):
            Path(folder, f"{index}.json").write_text(json.dumps(content))
        command = [binary, "verify", folder, "--format", "json", "--timeout", "2"]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    unsettled = [error["file"] for error in report["errors"] if "does not settle" in error["message"]]
    counts = Counter(f"{made[int(Path(file).stem)][0]} rejected by the leaf" for file in unsettled)
    counts.update(sort for sort, _ in made)
    accepted = [made[int(Path(result["certificate"]).stem)] for result in report["results"]]
    faults = [content for sort, content in accepted if sort != "true"]
    faults += [
        error for error in report["errors"] if "step" not in error["message"] and "budget" not in error["message"]
    ]
    for fault in faults:
        print("FAULT", json.dumps(fault))
    return counts + Counter(accepted=sum(sort == "true" for sort, _ in accepted), faults=len(faults))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--boxes", type=int, default=500, help="for each function")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for function in FUNCTIONS:
        dice = random.Random(f"{options.seed} {function.text}")
        counts = judge(options.binary, [case for _ in range(options.boxes) for case in cases(function, dice)])
        if 2 * counts["accepted"] <= counts["true"]:
            print(f"FAULT only {counts['accepted']} of {counts['true']} true bounds of {function.text} are accepted")
            counts["faults"] += 1
        total += counts
    print(f"{len(FUNCTIONS)} functions: {dict(total)}")
    sys.exit(total["faults"] > 0)


if __name__ == "__main__":
    main()
