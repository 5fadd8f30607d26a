"""Times the exact product of two trigonometric polynomials: in fourier.rs, and with dictionaries and Fraction.

A key is a frequency. It stands for a cosine if its first non-zero entry is positive, and otherwise for a sine.
"""

import math
import subprocess
import time
from fractions import Fraction
from operator import add, neg, sub

DIMENSION, MODES, ACTIVE_AXES = 20, 2000, 3
ZERO = (0,) * DIMENSION

Frequency = tuple[int, ...]
Polynomial = dict[Frequency, Fraction]


def polynomial(state: int) -> Polynomial:
    def below(limit: int) -> int:
        nonlocal state
        state = state * 48_271 % 2_147_483_647
        return state % limit

    terms: Polynomial = {}
    while len(terms) < MODES:
        letters = {below(DIMENSION): [-4, -2, 2, 4][below(4)] for _ in range(ACTIVE_AXES)}
        for sign in (1, -1):
            key = tuple(sign * letters.get(axis, 0) for axis in range(DIMENSION))
            terms[key] = Fraction(1 + below(99), 1 + below(99))
    return terms


def waves(terms: Polynomial) -> list[tuple[Frequency, bool, Fraction]]:
    return [(tuple(map(neg, key)) if key < ZERO else key, key < ZERO, value) for key, value in terms.items()]


def product(f: Polynomial, g: Polynomial) -> Polynomial:
    result: Polynomial = {}
    others = waves(g)
    for a, a_is_sine, left in waves(f):
        left /= 2
        for b, b_is_sine, right in others:
            size, is_sine = left * right, a_is_sine != b_is_sine
            for join, negated in ((add, a_is_sine and b_is_sine), (sub, is_sine and b_is_sine)):
                key = tuple(map(join, a, b))
                if is_sine and key == ZERO:
                    continue
                is_positive = key > ZERO
                if is_sine == is_positive:
                    key = tuple(map(neg, key))
                term = -size if negated != (is_sine and not is_positive) else size
                known = result.get(key)
                result[key] = term if known is None else known + term
    return {key: value for key, value in result.items() if value}


def main() -> None:
    command = ["cargo", "bench", "--quiet", "--profile", "dev", "--bench", "fourier"]
    ours, modes, total = map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())
    f, g, start = polynomial(1), polynomial(2), time.perf_counter()
    result = product(f, g)
    theirs = time.perf_counter() - start
    if len(result) != modes or not math.isclose(math.fsum(result.values()), total, rel_tol=1e-9):
        raise ArithmeticError("the two products differ")
    print(f"{len(result)} modes: lemmacheck {ours:.2f} s, Python {theirs:.1f} s, ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    main()
