"""Times `find` on the worst case of a fixed number of steps, beside PEPit.

    python3 benches/estimation.py --bin target/release/lemmacheck --baseline ../shared/baselines/pepit_baseline.py

Needs `pip install PEPit clarabel`. Our time is for reading the statement, the search and the kernel's check of both ends
of the bracket, in a new process. PEPit's is for building and solving the same problem with Clarabel, after its imports
and a warm-up. It gives an estimate in floating point, where lemmacheck gives a proof and a witness.
"""

import argparse
import runpy
import tempfile
import time
import warnings
from pathlib import Path

from peers import Outcome, run_ours

LIMIT = 60
REPEATS = 5
FUNCTION = ["d in 1..", "f: R^d -> R", "start, best in R^d"]
SMOOTH = ["convex(f)", "smooth(f, 1)", "minimizes(best, f)"]


def spec(variables: list[str], assume: list[str], step: str, error: str) -> str:
    definitions = ["x[0] = start", f"x[k+1] = {step}"]
    claim = f"{error} <= C*norm(start - best)^2"
    return f"[check.rate]\nvars = {variables}\nassume = {assume}\nlet = {definitions}\nclaim = {claim!r}\nfind = 'min C'\n"


def descent(count: int, size: str = "1") -> str:
    return spec(FUNCTION, SMOOTH, f"x[k] - {size}*grad(f, x[k])", f"f(x[{count}]) - f(best)")


# By the names that the baseline gives them.
PROBLEMS = {
    "five_steps": descent(5),
    "twenty_steps": descent(20),
    "silver_steps": descent(3, "if(k == 1, 2, sqrt(2))"),
    "proximal_point": spec(FUNCTION, ["convex(f)", "minimizes(best, f)"], "prox(f, 3, x[k])", "f(x[4]) - f(best)"),
    "halpern": spec(
        ["d in 1..", "T: R^d -> R^d", "start, best in R^d"],
        ["lipschitz(T, 1)", "T(best) == best"],
        "(start + (k + 1)*T(x[k]))/(k + 2)",
        "norm(x[25] - T(x[25]))^2",
    ),
    "forty_steps": descent(40),
}


def ours(binary: str, text: str) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rate.toml"
        path.write_text(text)
        return min((run_ours(binary, str(path), "rate", LIMIT) for _ in range(REPEATS)), key=lambda run: run.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--baseline", required=True)
    arguments = parser.parse_args()
    # Before the peer is loaded, since the memory of a child is never reported below that of its parent.
    print(f"100 steps: {ours(arguments.bin, descent(100))}")

    warnings.simplefilter("ignore")
    for name, pose, _ in runpy.run_path(arguments.baseline)["PROBLEMS"]:
        times = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            pose().solve(wrapper="cvxpy", solver="CLARABEL", verbose=0)
            times.append(time.perf_counter() - start)
        own = ours(arguments.bin, PROBLEMS[name])
        print(f"{name}: {own}; PEPit {min(times) * 1e3:.1f} ms; ratio {min(times) / own.seconds:.2f}")


if __name__ == "__main__":
    main()
