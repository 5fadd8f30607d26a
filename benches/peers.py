"""Times Z3 and CoqInterval beside lemmacheck on the checks of a spec, which reach them through `lemmacheck export`.

Needs `pip install z3-solver`, and `coqc` with CoqInterval (Debian: coq, libcoq-interval).

Each solver runs alone, on one thread, in a process of its own. A time is the wall time without start-up:
  lemmacheck   parsing the statement, the search and the kernel's check
  Z3           reading and solving the exported file, after a trivial problem has warmed it up
  CoqInterval  only the tactic calls that succeed, after a warm-up: neither the options that were tried before nor the
               second check at `Qed` count. It cannot refute, so it is not run on a claim that lemmacheck refutes
Peak memory is that of the whole process, start-up included, and is never reported below this script's own.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import tomllib
from dataclasses import dataclass
from pathlib import Path

SETTLED = ("proved", "refuted")
START_UP_ALLOWANCE = 30

Z3_DRIVER = """
import pathlib, sys, time, z3
def solve(text):
    return z3.Z3_eval_smtlib2_string(z3.main_ctx().ref(), text).strip()
solve("(set-logic QF_NRA) (declare-const x Real) (assert (< (* x x) 0.0)) (check-sat) (reset)")
z3.set_param("timeout", int(1000 * float(sys.argv[2])))
text, start = pathlib.Path(sys.argv[1]).read_text(), time.perf_counter()
try:
    answer = solve(text)
except z3.Z3Exception:
    answer = "unsupported"
print(answer, time.perf_counter() - start)
"""

COQ_WARM_UP = """
Goal forall x, 0 <= x <= 1 -> x * (1 - x) <= exp 0 / 3.
Proof. intros. interval with (i_bisect x, i_taylor x). Qed.
Goal forall x, 0 <= x <= 1 -> x * (1 - x) <= exp 0 / 3.
Proof. intros. interval with (i_bisect x, i_taylor x, i_prec 100). Qed.
"""


@dataclass
class Outcome:
    verdict: str
    seconds: float = 0.0
    megabytes: float = 0.0

    def __str__(self) -> str:
        if self.verdict not in SETTLED:
            return self.verdict
        return f"{self.verdict}, {self.seconds * 1e3:,.2f} ms, {self.megabytes:.0f} MB"


def measure(command: list[str], limit: float) -> tuple[int, str, float]:
    """The exit status, which is negative after a kill, the output and the peak memory in MB."""
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        timer = threading.Timer(limit + START_UP_ALLOWANCE, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return process.returncode, output.read(), usage.ru_maxrss / 1024


def run_ours(binary: str, spec: str, name: str, limit: float) -> Outcome:
    command = [binary, "check", spec, "--only", name, "--jobs", "1", "--timeout", str(limit), "--format", "json"]
    status, output, megabytes = measure(command, limit)
    if status < 0:
        return Outcome("timeout")
    results = json.JSONDecoder().raw_decode(output)[0]["results"]
    if len(results) != 1:
        return Outcome("not one statement")
    return Outcome(results[0]["verdict"], results[0]["seconds"], megabytes)


def export(binary: str, spec: str, name: str, target: str, limit: float) -> str | None:
    command = [binary, "export", spec, "--only", name, "--to", target, "--timeout", str(limit)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout if done.returncode == 0 else None


def run_z3(text: str, folder: Path, limit: float) -> Outcome:
    if "need dReal" in text:
        return Outcome("not algebraic")
    (folder / "claim.smt2").write_text(text)
    status, output, megabytes = measure(
        [sys.executable, "-c", Z3_DRIVER, str(folder / "claim.smt2"), str(limit)], limit
    )
    if status > 0:
        sys.exit(f"Z3 failed:\n{output}")
    answer, seconds = output.split()[-2:] if status == 0 else ("unknown", str(limit))
    if float(seconds) >= limit:
        return Outcome("timeout")
    return Outcome({"unsat": "proved", "sat": "refuted"}.get(answer, answer), float(seconds), megabytes)


def run_coq(text: str, folder: Path, limit: float) -> Outcome:
    text = re.sub(r"(?m)^( +\|? )((?:interval|integral|one_side|timeout)\b.*|lra)$", r"\1time (\2)", text)
    # The script's short turns come on top of the limit.
    total = round(limit) + sum(int(seconds) for seconds in re.findall(r"\(timeout (\d+) ", text))
    text = re.sub(r"(?m)^  by_cases ", f"  Timeout {total} by_cases ", text)
    (folder / "claim.v").write_text(text.replace("\nTheorem ", f"{COQ_WARM_UP}\nTheorem "))
    status, output, megabytes = measure(["coqc", "-q", str(folder / "claim.v")], 2 * total)
    if status < 0 or "Timeout!" in output:
        return Outcome("timeout")
    if status > 0:
        if not re.search(r"\(failure\)", output):
            sys.exit(f"Coq failed before it tried the claim:\n{output}")
        return Outcome("undecided")
    # Coq reports whole milliseconds.
    times = [max(float(seconds), 5e-4) for seconds in re.findall(r"ran for ([\d.]+) secs .*\(success\)", output)]
    return Outcome("proved", sum(times) or 5e-4, megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("spec")
    parser.add_argument("--bin", default="target/release/lemmacheck")
    parser.add_argument("--only", action="append", metavar="NAME", help="only this check; may be repeated")
    parser.add_argument("--limit", type=float, default=20, help="seconds for each solver on each check")
    arguments = parser.parse_args()
    binary, spec, limit = arguments.bin, arguments.spec, arguments.limit

    ratios: list[float] = []
    missed: list[str] = []
    conflicts: list[str] = []
    settled: dict[str, list[Outcome]] = {"lemmacheck": [], "Z3": [], "CoqInterval": []}
    names = arguments.only or list(tomllib.loads(Path(spec).read_text(encoding="utf-8-sig"))["check"])
    print("| Check | lemmacheck | Z3 | CoqInterval | Faster peer / lemmacheck |\n|---|---|---|---|---|")
    for name in names:
        ours = run_ours(binary, spec, name, limit)
        with tempfile.TemporaryDirectory() as folder:
            smtlib, coq = (export(binary, spec, name, target, limit) for target in ("smtlib", "coq"))
            z3 = run_z3(smtlib, Path(folder), limit) if smtlib else Outcome("not exported")
            if ours.verdict in ("refuted", "undefined"):
                interval = Outcome("cannot refute")
            else:
                interval = run_coq(coq, Path(folder), limit) if coq else Outcome("not exported")
        # To a peer, a claim without a value is false, and one with contradictory hypotheses is true.
        ours.verdict = {"undefined": "refuted", "vacuous": "proved"}.get(ours.verdict, ours.verdict)
        for outcomes, outcome in zip(settled.values(), (ours, z3, interval), strict=True):
            outcomes.extend([outcome] if outcome.verdict in SETTLED else [])
        if {ours.verdict, z3.verdict, interval.verdict} >= set(SETTLED):
            conflicts.append(name)
        peers = [peer.seconds for peer in (z3, interval) if peer.verdict in SETTLED]
        if peers:
            ratios.append(min(peers) / (ours.seconds if ours.verdict in SETTLED else limit))
            missed.extend([] if ours.verdict in SETTLED else [name])
        print(f"| {name} | {ours} | {z3} | {interval} | {f'{ratios[-1]:,.3g}' if peers else ''} |", flush=True)

    print()
    for solver, outcomes in settled.items():
        slowest = max((outcome.seconds for outcome in outcomes), default=0)
        largest = max((outcome.megabytes for outcome in outcomes), default=0)
        print(f"{solver} settles {len(outcomes)} of {len(names)}, in at most {slowest:.3g} s and {largest:.0f} MB.")
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"Faster peer / lemmacheck, geometric mean over the {len(ratios)} that a peer settles: {mean:.3g}.")
    if missed:
        print(f"lemmacheck does not settle these, and is charged the limit for each: {', '.join(missed)}.")
    if conflicts:
        sys.exit(f"The solvers contradict each other on {', '.join(conflicts)}.")


if __name__ == "__main__":
    main()
