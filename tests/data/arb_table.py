"""Writes arb_table.txt: values of the language's functions, computed with Arb (pip install python-flint).

A row is `function arguments top head bits:tail ...`. An argument `MpE` is M * 2^E. The value v is below 2^top in size,
head is floor(v * 2^(48 - top)), and each tail is the last 64 bits of floor(v * 2^(bits + 32 - top)). So a row pins
down both ends of a value of thousands of digits.
"""

from collections.abc import Callable
from pathlib import Path

from flint import acb, arb, ctx

Dyadic = tuple[int, int]

PRECISIONS = [64, 128, 521, 2000]
# For the first row of each function, but those that need thousands of Bernoulli numbers or terms at this precision.
HIGHEST = 20000
COSTLY = {"Gamma", "Lgamma", "Polygamma(0)", "Polygamma(1)", "Polygamma(2)", "Polygamma(7)", "Binom", "GammaQ"}


def polygamma(order: int) -> Callable[[arb], arb]:
    return lambda x: acb(x).polygamma(order).real


def lgamma(x: arb) -> arb:
    return x.lgamma() if x > 0 else abs(x.gamma()).log()


SMALL: list[Dyadic] = [(5, -3), (-7, -5), (3, -200), (2**50 - 1, -50)]
MODERATE: list[Dyadic] = [*SMALL, (11, -2), (-45, -2), (1001, -3)]
POLES: list[Dyadic] = [*MODERATE, (-(3 * 2**40) + 1, -40), (2**50 + 1, -49)]
NEAR_PI: Dyadic = (884279719003555, -48)

UNARY: dict[str, tuple[Callable[[arb], arb], list[Dyadic]]] = {
    "Sqrt": (arb.sqrt, [(2, 0), (3, -2001), (5, 2**70 + 2)]),
    "Exp": (arb.exp, [*MODERATE, (3, 140), (-5, 1000)]),
    "Ln": (arb.log, [(5, -3), (2**50 + 1, -50), (2**50 - 1, -50), (3, -1), (3, 2**70), (7, -1075)]),
    "Sin": (arb.sin, [*MODERATE, NEAR_PI, (1, 1000)]),
    "Cos": (arb.cos, [*MODERATE, (NEAR_PI[0], -49), (1, 1000)]),
    "Tan": (arb.tan, [*MODERATE, (NEAR_PI[0], -49)]),
    "Asin": (arb.asin, [*SMALL, (-1, 0)]),
    "Acos": (arb.acos, [*SMALL, (-1, 0), (1 - 2**50, -50)]),
    "Atan": (arb.atan, [*MODERATE, (1, 1000)]),
    "Sinh": (arb.sinh, MODERATE),
    "Cosh": (arb.cosh, MODERATE),
    "Tanh": (arb.tanh, MODERATE),
    "Sigmoid": (lambda x: 1 / (1 + (-x).exp()), [*MODERATE, (-1, 40)]),
    "Erf": (arb.erf, MODERATE),
    "Erfc": (arb.erfc, [*MODERATE, (7, 0), (15, 0), (3, 60)]),
    "NormalTail": (lambda x: (x / arb(2).sqrt()).erfc() / 2, [(1000, 0), *MODERATE]),
    "Gamma": (arb.gamma, [*POLES, (100, 0), (1000, 0), (1, 100)]),
    "Lgamma": (lgamma, [*POLES, (5**20, 50)]),
    "Polygamma(0)": (arb.digamma, [*POLES, (6582605983432255, -52)]),
    "Polygamma(1)": (polygamma(1), [(5, -3), (-45, -2), (1, 70)]),
    "Polygamma(2)": (polygamma(2), [(5, -3), (-21, -1)]),
    "Polygamma(7)": (polygamma(7), [(3, -200), (1001, -3)]),
}

BINARY: dict[str, tuple[Callable[[arb, arb], arb], list[tuple[Dyadic, Dyadic]]]] = {
    "Div": (lambda x, y: x / y, [((1, 0), (3, 0)), ((-5, 2**70), (7, -9))]),
    "Pow": (
        lambda x, y: x**y,
        [((3, 0), (5, -3)), ((3, 0), (1, 1000)), ((2**50 + 1, -50), (-3, 50)), ((-3, -1), (1001, 0))],
    ),
    "Log": (lambda x, y: x.log() / y.log(), [((10, 0), (2, 0)), ((3, -1000), (2**50 + 1, -50))]),
    "Xlogy": (lambda x, y: x * y.log(), [((3, -2), (5, -3))]),
    "Binom": (
        lambda x, y: (x + 1).gamma() / (y + 1).gamma() / (x - y + 1).gamma(),
        [((21, -1), (13, -2)), ((10**6, 0), (400000, 0)), ((1, 100), (15, -1))],
    ),
    "GammaQ": (
        lambda s, x: x.gamma_upper(s, regularized=1),
        [
            ((5, -1), (3, -1)),
            ((3, 0), (50, 0)),
            ((13, -2), (40, 0)),
            ((1, -100), (1, -1)),
            ((1000, 0), (1001, 0)),
            ((500000, 0), (600000, 0)),
            ((7, -3), (1, 80)),
        ],
    ),
}


def scaled_floor(value: arb, shift: int) -> int:
    mantissa, exponent = value.mid().man_exp()
    total = int(exponent) + shift
    return int(mantissa) << total if total >= 0 else int(mantissa) >> -total


def row(name: str, function: Callable[..., arb], arguments: list[Dyadic], first: bool) -> str:
    precisions = [*PRECISIONS, HIGHEST] if first and name not in COSTLY else PRECISIONS
    ctx.prec = precisions[-1] + 1200
    while (value := function(*(arb(argument) for argument in arguments))).rel_accuracy_bits() < precisions[-1] + 100:
        ctx.prec *= 2
        if ctx.prec > 10**6:
            raise ArithmeticError(f"Arb has no accurate value of {name} at {arguments}")
    mantissa, exponent = value.mid().man_exp()
    top = int(exponent) + abs(int(mantissa)).bit_length()
    tails = (f"{bits}:{scaled_floor(value, bits + 32 - top) % 2**64:x}" for bits in precisions)
    written = ",".join(f"{mantissa}p{exponent}" for mantissa, exponent in arguments)
    return f"{name} {written} {top} {scaled_floor(value, 48 - top):x} {' '.join(tails)}\n"


def main() -> None:
    rows = [row(name, f, [x], x == points[0]) for name, (f, points) in UNARY.items() for x in points]
    rows += [row(name, f, list(xy), xy == points[0]) for name, (f, points) in BINARY.items() for xy in points]
    Path(__file__).with_suffix(".txt").write_text("".join(rows))


if __name__ == "__main__":
    main()
