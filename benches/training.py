#!/usr/bin/env python3
"""Times a training step beside PyTorch, and compares the peak memory of the two processes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# PyTorch's cases for each of ours. The PINN is compared with its faster eager form, and the FNO with every mode.
PEERS = {"fno": ["fno"], "pinn": ["pinn-autograd", "pinn-forward"]}


def run(command: list[str], threads: int) -> tuple[str, float]:
    """The command's output, and its peak resident memory in MB."""
    process = subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, "RAYON_NUM_THREADS": str(threads)})
    assert process.stdout
    output = process.stdout.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed:\n{output}")
    return output, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="benches/training.rs, built")
    parser.add_argument("baseline", help="the PyTorch script, torch_baseline.py")
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    on_gpu = arguments.device == "gpu"
    steps = "100" if on_gpu else "5"
    peer = [sys.executable, arguments.baseline, "--threads", str(arguments.threads), "--iters", steps]
    peer += ["--device", "cuda", "--compile", "--cuda-graphs"] if on_gpu else ["--device", "cpu"]
    _, idle = run([sys.executable, "-c", "import torch"], arguments.threads)
    for case, names in PEERS.items():
        output, memory = run([arguments.binary, case, arguments.device, steps], arguments.threads)
        ours = json.loads(output)
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "torch.json")
            _, peer_memory = run([*peer, "--only", case, "--json", str(report)], arguments.threads)
            rows = [row for row in json.loads(report.read_text())["rows"] if row["case"] in names]
        rows = [row for row in rows if row["task"] == "train" and (case == "fno" or row["mode"] == "eager")]
        best = min(rows, key=lambda row: row["median_ms"])
        assert best["params"] == ours["params"]
        print(
            f"{case} on {ours['device']}: {ours['median_ms']:.2f} ms against {best['median_ms']:.2f} ms "
            f"({best['case']}, {best['mode']}), {best['median_ms'] / ours['median_ms']:.2f} times as fast; "
            f"host memory {memory:.0f} MB against {peer_memory:.0f} MB, of which {idle:.0f} MB is `import torch`"
        )


if __name__ == "__main__":
    main()
