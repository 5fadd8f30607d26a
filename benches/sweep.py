"""Times a sweep of a closed-form bound against a python-flint loop over the same cells.

Needs `pip install python-flint` and GNU time. Usage: sweep.py [LEMMACHECK], by default target/release/lemmacheck.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from flint import arb

# Whether the Chernoff bound on a binomial tail, at a threshold of p + 1/10, is below 1%.
SPEC = """
let = ["q = p + 1/10", "divergence = q*ln(q/p) + (1 - q)*ln((1 - q)/(1 - p))"]

[check.chernoff]
sweep  = ["n in 1..{rows}", "p in linspace(0.01, 0.8, {columns})"]
claim  = "exp(-n*divergence) <= 1/100"
expect = ["proved", "refuted"]
"""
COLUMNS = 1000
REPEATS = 5


def peer(rows: int) -> tuple[float, int]:
    """The seconds taken, and the cells proved. The balls have 53 bits, and the constants are made once."""
    start = time.perf_counter()
    first, last, tenth, level, one = arb("0.01"), arb("0.8"), arb("0.1"), arb("0.01"), arb(1)
    values = [first + (last - first) * k / (COLUMNS - 1) for k in range(COLUMNS)]
    proved = 0
    for n in range(1, rows + 1):
        for p in values:
            q = p + tenth
            rest = one - q
            bound = (-n * (q * (q / p).log() + rest * (rest / (one - p)).log())).exp()
            if bound <= level:
                proved += 1
            elif not bound > level:
                raise ArithmeticError(f"undecided at n = {n}, p = {p}")
    return time.perf_counter() - start, proved


def ours(command: list[str], folder: Path) -> tuple[float, float]:
    """The seconds that the whole process takes, and its peak memory in MB."""
    with open(folder / "output", "w") as output:
        start = time.perf_counter()
        subprocess.run(["time", "-f", "%M", "-o", str(folder / "memory"), *command], stdout=output, check=True)
        seconds = time.perf_counter() - start
    return seconds, int((folder / "memory").read_text()) / 1000


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "target/release/lemmacheck"
    print("| Cells | Run | Time | Peak memory | As fast as python-flint |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in (100, 1000):
            cells, repeats = rows * COLUMNS, REPEATS if rows == 100 else 1
            (folder / "spec.toml").write_text(SPEC.format(rows=rows, columns=COLUMNS))
            reference, proved = min(peer(rows) for _ in range(repeats))
            print(f"| {cells:,} | python-flint | {reference:.3f} s | | |")
            for options in (["--jobs", "1"], [], ["--format", "csv"]):
                command = [program, "check", str(folder / "spec.toml"), *options]
                seconds, memory = min(ours(command, folder) for _ in range(repeats))
                text = (folder / "output").read_text()
                counted = re.search(r"verdicts: (\d+) proved", text)
                if (int(counted[1]) if counted else text.count(",proved,")) != proved:
                    raise AssertionError("the verdicts differ from python-flint's")
                run = " ".join(["check", *options])
                print(f"| {cells:,} | `{run}` | {seconds:.3f} s | {memory:.0f} MB | {reference / seconds:.1f} times |")


if __name__ == "__main__":
    main()
