"""Holds the verdicts on random polynomial claims against Z3 (pip install z3-solver).

Python evaluates the text of each claim on Z3's variables, so Z3 sees nothing that lemmacheck has parsed or exported.
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import z3

# Each range, the same as conditions on v, and some points of its closure.
RANGES = [
    ("R", [], ["-1", "0", "1/2", "2"]),
    ("[0, 1]", ["v >= 0", "v <= 1"], ["0", "1/2", "1"]),
    ("(0, 1)", ["v > 0", "v < 1"], ["0", "1/3", "1"]),
    ("[-2, 3/2)", ["v >= -2", "2*v < 3"], ["-2", "0", "1", "3/2"]),
    ("(0, inf)", ["v > 0"], ["0", "1", "2"]),
    ("(-inf, -1]", ["v <= -1"], ["-1", "-2"]),
    ("-3..40", ["v >= -3", "v <= 40"], ["-3", "0", "1", "40"]),
    ("1..", ["v >= 1"], ["1", "2", "3"]),
]


@dataclass
class Statement:
    ranges: dict[str, tuple[str, list[str], list[str]]]
    assume: list[str]
    claim: str

    def keys(self) -> str:
        variables = [f"{name} in {text}" for name, (text, _, _) in self.ranges.items()]
        return f"vars = {variables}\nassume = {self.assume}\nclaim = '{self.claim}'\nbudget = 3000000\n"

    def contradicts(self, verdict: str) -> bool | None:
        """Whether Z3 finds the verdict wrong, or `None` if it cannot tell."""
        names = {name: (z3.Int if ".." in text else z3.Real)(name) for name, (text, _, _) in self.ranges.items()}
        conditions = [bound.replace("v", name) for name, (_, bounds, _) in self.ranges.items() for bound in bounds]
        solver = z3.Solver()
        solver.set(timeout=1000)
        solver.add(*(eval(text, {}, names) for text in conditions + self.assume))
        if verdict != "vacuous":
            solver.add(z3.Not(eval(self.claim, {}, names)))
        answer = solver.check()
        return None if answer == z3.unknown else (answer == z3.sat) != (verdict == "refuted")


def polynomial(dice: random.Random, names: list[str], degree: int) -> str:
    def monomial(least: int) -> str:
        factors = dice.choices(names, k=dice.randint(least, degree))
        return "*".join([str(dice.choice([-3, -2, -1, 1, 1, 2, 5])), *factors])

    return "(" + " + ".join([monomial(1), *(monomial(0) for _ in range(dice.randint(1, 3)))]) + ")"


def statement(dice: random.Random) -> Statement:
    """Compares a polynomial with 0 or with its least value on a grid, give or take a margin down to 1e-30."""
    names = list("xyz"[: dice.choice([1, 1, 2, 2, 3])])
    ranges = {name: dice.choice(RANGES) for name in names}
    p, q, r = (polynomial(dice, names, dice.randint(1, 2)) for _ in range(3))
    left = dice.choice([polynomial(dice, names, 4), f"{p}*{p}", f"{p}*{p} + {q}*{q}", f"{p}*{p} + {q}", f"{p}*{q}*{r}"])
    grid = itertools.product(*(map(Fraction, points) for _, _, points in ranges.values()))
    least = min(eval(left, {}, dict(zip(names, point))) for point in grid)
    bound = dice.choice([least, least, 0]) + dice.choice([-1, 0, 0, 1]) * Fraction(1, 10 ** dice.randint(0, 30))
    relation = dice.choice([">=", ">=", ">=", ">", ">", "!="])
    assume = [
        f"{polynomial(dice, names, 2)} {dice.choice(['>=', '>', '==', '!='])} 0" for _ in range(dice.randint(-1, 2))
    ]
    return Statement(ranges, assume, f"{bound.denominator}*({left}) {relation} {bound.numerator}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--claims", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    dice = random.Random(options.seed)
    statements = [statement(dice) for _ in range(options.claims)]
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "polynomials.toml")
        spec.write_text("".join(f"[check.c{index}]\n{each.keys()}" for index, each in enumerate(statements)))
        command = [options.binary, "check", spec, "--format", "json"]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    if report["errors"]:
        sys.exit(f"FAULT {report['errors']}")
    counts: Counter[str] = Counter()
    for each, result in zip(statements, report["results"], strict=True):
        verdict = result["verdict"]
        wrong = verdict != "undecided" and (verdict == "undefined" or each.contradicts(verdict))
        counts["beyond Z3" if wrong is None else "faults" if wrong else verdict] += 1
        if wrong:
            print(f"FAULT {verdict}:\n{each.keys()}")
    print(f"{len(statements)} claims: {dict(counts)}")
    sys.exit(counts["faults"] > 0 or 10 * min(counts["proved"], counts["refuted"]) < len(statements))


if __name__ == "__main__":
    main()
