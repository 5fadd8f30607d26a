#!/usr/bin/env python3
"""Times a training step of each model beside PyTorch's best mode. A failure makes the exit status 1, and stops nothing.

Each side has two times: the median with a wait for the device after every step, and the mean of many steps with one
wait at the end. PyTorch's cases are compiled all at once, and then everything is timed alone.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import time
from multiprocessing.connection import Connection
from typing import Any

# For each case: its size if none is given, and the timed steps on a CPU and on a GPU.
CASES = {
    "fno": (0, 5, 40),
    "pinn": (0, 21, 100),
    "s4ffno": (0, 7, 20),
    "edge-gcn": (64, 51, 100),
    "fno-deq": (32, 1, 5),
    "chimera": (196, 5, 20),
}
COMPARED = ["fno", "pinn", "s4ffno", "edge-gcn:64", "edge-gcn:1000", "fno-deq"]
GROWING = [f"{case}:{size * 10**k}" for case, size in [("edge-gcn", 1000), ("chimera", 196)] for k in range(3)]
# "autograd" is the PINN alone, eager, with a reverse pass for each coordinate.
MODES = {"cpu": ["eager", "autograd"], "cuda": ["eager", "graph", "compile", "compile+graph"]}
TIMES = {"median_ms": "waiting", "sustained_ms": "sustained"}


def serve(connection: Connection, settings: tuple[Any, ...]) -> None:
    """Answers once when it is prepared, and then once for each mode. A string is an error."""
    try:
        from peer import Peer

        peer = Peer(*settings)
        peer.prepare()
    except Exception as error:  # noqa: BLE001
        return connection.send(f"{type(error).__name__}: {error}")
    connection.send(None)
    while True:
        request = connection.recv()
        try:
            connection.send(peer.measure(*request))
        except Exception as error:  # noqa: BLE001
            connection.send(f"{type(error).__name__}: {error}")


class Worker:
    """A process for some modes of one case. If it dies or hangs, only those fail."""

    def __init__(self, settings: tuple[Any, ...], modes: list[str]) -> None:
        self.modes, self.error = modes, ""
        self.connection, far_end = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("spawn").Process(target=serve, args=(far_end, settings))
        self.process.start()
        far_end.close()

    def answer(self, seconds: float) -> Any:
        try:
            if self.connection.poll(max(seconds, 0)):
                return self.connection.recv()
            self.error = "no answer within the limit of --patience"
        except (EOFError, OSError):
            self.error = "the process died"
        self.stop()
        return self.error

    def measure(self, mode: str, steps: int, patience: float) -> Any:
        if self.error or not self.process.is_alive():
            return self.error or "the process died"
        self.connection.send((mode, steps))
        return self.answer(patience)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


def parts(name: str) -> tuple[str, int]:
    case, _, size = name.partition(":")
    return case, int(size or CASES[case][0])


def step_count(name: str, arguments: argparse.Namespace) -> int:
    return arguments.steps or CASES[parts(name)[0]][1 if arguments.device == "cpu" else 2]


def show(name: str, side: str, figures: Any) -> None:
    if isinstance(figures, str):
        text = f"FAILED {figures[:400]}"
    else:
        text = "  ".join(f"{figures[key]:10.3f} ms {label}" for key, label in TIMES.items())
    print(f"{name:16}{side:22}{text}", flush=True)


def ours(name: str, steps: int, arguments: argparse.Namespace) -> Any:
    """The bench's figures with its peak resident memory, or else an error."""
    case, size = parts(name)
    command = [arguments.binary, case, arguments.device, str(steps), str(size)]
    environment = {**os.environ, "RAYON_NUM_THREADS": str(arguments.threads)}
    process = subprocess.Popen(command, stdout=subprocess.PIPE, env=environment)
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        return f"exit status {os.waitstatus_to_exitcode(status)}"
    return {**json.loads(output), "peak_mb": usage.ru_maxrss / 1024}


def start_workers(name: str, arguments: argparse.Namespace) -> list[Worker]:
    case, size = parts(name)
    modes = [mode for mode in arguments.modes if case != "chimera" and (mode != "autograd" or case == "pinn")]
    workers = []
    for compiled in (False, True):
        if chosen := [mode for mode in modes if ("compile" in mode) == compiled]:
            settings = (arguments.baseline, arguments.peer_device, arguments.threads, case, size, compiled)
            workers.append(Worker(settings, chosen))
    return workers


def compare(name: str, workers: list[Worker], arguments: argparse.Namespace) -> bool:
    """Prints each figure as it comes, and tells whether nothing failed."""
    steps = step_count(name, arguments)
    own = ours(name, steps, arguments)
    show(name, "lemmacheck", own)
    peers = {}
    for worker in workers:
        for mode in worker.modes:
            figures = worker.measure(mode, steps, arguments.patience)
            if not isinstance(own, str) and not isinstance(figures, str) and figures["params"] != own["params"]:
                figures = f"it has {figures['params']} parameters, and ours has {own['params']}"
            show(name, f"torch {mode}", figures)
            peers[mode] = figures
        worker.stop()
    timed = {mode: figures for mode, figures in peers.items() if not isinstance(figures, str)}
    if isinstance(own, str):
        return False
    summary = [f"{own['params']} parameters in {own['chunks']} chunk(s) on {own['device']}"]
    if timed:
        for key, label in TIMES.items():
            best, mode = min((figures[key], mode) for mode, figures in timed.items())
            summary.append(f"{label} {best / own[key]:.2f} times as fast as {mode}")
        first = next(iter(timed.values()))
        memory = f"host memory {own['peak_mb']:.0f} MB against {first['peak_mb']:.0f} MB"
        summary.append(f"{memory}, of which {first['import_mb']:.0f} MB is `import torch`")
    if len(timed) < len(peers):
        summary.append("PyTorch's best may be among the modes that failed")
    print(f"{name}: {'; '.join(summary)}\n", flush=True)
    return len(timed) == len(peers)


def growth(name: str, arguments: argparse.Namespace) -> bool:
    own = ours(name, arguments.steps or 5, arguments)
    show(name, "lemmacheck", own)
    if not isinstance(own, str):
        print(f"{name}: {1e3 * own['median_ms'] / parts(name)[1]:.1f} us for each vertex\n", flush=True)
    return not isinstance(own, str)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="benches/training.rs, built")
    parser.add_argument("baseline", help="the PyTorch script, torch_baseline.py")
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--peer-device", choices=list(MODES), help="by default, the same kind as ours")
    parser.add_argument("--cases", nargs="+", default=COMPARED, metavar="CASE[:SIZE]", help=", ".join(CASES))
    parser.add_argument("--modes", nargs="*", choices=[*MODES["cuda"], "autograd"], help="with none, only ours is run")
    parser.add_argument("--steps", type=int, help="the timed steps, for every case")
    parser.add_argument("--patience", type=float, help="seconds to wait for the compiler, and then for each mode")
    parser.add_argument("--growth", action="store_true", help="only time our graph models as the graph grows")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    for name in arguments.cases:
        try:
            step_count(name, arguments)
        except (KeyError, ValueError):
            parser.error(f"`{name}` is not a case")
    arguments.peer_device = arguments.peer_device or {"cpu": "cpu", "gpu": "cuda"}[arguments.device]
    arguments.modes = MODES[arguments.peer_device] if arguments.modes is None else arguments.modes
    arguments.patience = arguments.patience or (120 if arguments.peer_device == "cuda" else 3600)
    return arguments


def main() -> int:
    arguments = parse_arguments()
    if arguments.growth:
        return min(1, sum(not growth(name, arguments) for name in GROWING))
    # Otherwise each worker would start a compiler for every core.
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", str(max(1, arguments.threads // len(arguments.cases))))
    start = time.monotonic()
    workers = {name: start_workers(name, arguments) for name in dict.fromkeys(arguments.cases)}
    everyone = [worker for some in workers.values() for worker in some]
    try:
        for worker in everyone:
            worker.error = worker.answer(start + arguments.patience - time.monotonic()) or ""
        print(f"PyTorch on {arguments.peer_device} was prepared in {time.monotonic() - start:.0f} s\n", flush=True)
        return min(1, sum(not compare(name, some, arguments) for name, some in workers.items()))
    finally:
        for worker in everyone:
            worker.stop()


if __name__ == "__main__":
    sys.exit(main())
