"""Times exhaustive checks beside plain Python simulations, and single runs on large hub graphs.

Usage: python3 benches/protocols.py target/debug/lemmacheck
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

THESIS = Path(__file__).parent.parent / "specs" / "thesis"
PYTHON_INPUTS = 50_000

Check = Callable[[Sequence[int]], bool]


def star(inputs: Sequence[int]) -> bool:
    states = list(inputs)
    states = [int(sum(other == own for other in states) > 1) for own in states]
    return states == [int(own in inputs[:v] or own in inputs[v + 1 :]) for v, own in enumerate(inputs)]


def tree(m: int) -> Check:
    edges = [{(v - 1) // m, v} for v in range(1, 1 + m + m * m)]
    near = [[f for f, other in enumerate(edges) if other & edge] for edge in edges]
    incident = [[f for f, edge in enumerate(edges) if v in edge] for v in range(1 + len(edges))]

    def is_right(inputs: Sequence[int]) -> bool:
        states = list(inputs)
        states = [sum(states[f] for f in around) for around in near]
        states = [int(sum(states[f] == own for f in around) > m + 1) for own, around in zip(states, near)]
        outputs = [any(states[f] for f in around) for around in incident]
        sums = [sum(inputs[f] for f in around) for around in near]
        repeats = [sum(sums[f] == sums[u] for f in near[u]) > m + 1 for u in range(m)]
        return outputs == [any(repeats), *repeats, *[False] * (m * m)]

    return is_right


def python_seconds(is_right: Check, symbols: int, edges: int) -> float:
    """For all inputs, scaled up from the first ones."""
    start = time.perf_counter()
    assert all(map(is_right, itertools.islice(itertools.product(range(symbols), repeat=edges), PYTHON_INPUTS)))
    return (time.perf_counter() - start) * symbols**edges / PYTHON_INPUTS


def seconds(objects: str, sweep: list[str], protocol: str, jobs: int) -> float:
    """The least of three runs, from the statement to the checked verdict."""
    check = f"[check.timed]\nsweep = {json.dumps(sweep)}\nclaim = '{protocol}.failures == 0'\nbudget = 1e11\n"
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder) / "spec.toml"
        spec.write_text(objects + check)
        command = [sys.argv[1], "check", str(spec), "--only", "timed", "--format", "json", "--jobs", str(jobs)]
        runs = [subprocess.run(command, capture_output=True, check=True).stdout for _ in range(3)]
    return min(json.loads(run)["results"][0]["seconds"] for run in runs)


def main() -> None:
    cores = os.cpu_count() or 1
    workloads = [
        ("star-duplicates", "n in {9}", "TwoRounds", star, 9, 9),
        ("tree-duplicates", "m in {4}", "Edges", tree(4), 2, 20),
    ]
    for name, sweep, protocol, is_right, symbols, edges in workloads:
        peer = python_seconds(is_right, symbols, edges)
        objects = (THESIS / f"{name}.toml").read_text()
        alone, together = (seconds(objects, [sweep], protocol, jobs) for jobs in (1, cores))
        print(f"{name}, {symbols**edges} inputs: Python {peer:.1f} s; one thread {alone:.3f} s, {peer / alone:.0f}x;")
        print(f"    {cores} threads {together:.3f} s, {peer / together:.0f}x")

    # An alphabet of one symbol for each edge leaves one input.
    symbol = "mod(floor((high(self)^2 + 31*low(self))/7), 4)"
    objects = (THESIS / "map-protocol.toml").read_text().replace('"0..3"', f'"{symbol}..{symbol}"')
    for side in (100, 316):
        taken = seconds(objects, [f"s in {{{side}}}", "zero in {3}"], "Corrected", 1)
        print(f"hub, {side**2 + 1} vertices: {taken:.3f} s, {1e6 * taken / side**2:.1f} microseconds a vertex")


if __name__ == "__main__":
    main()
