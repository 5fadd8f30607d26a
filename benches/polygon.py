"""Times six enclosed eigenvalues of the L-shape beside SciPy's unverified `eigsh` with as many unknowns.

Usage: OPENBLAS_NUM_THREADS=1 python3 benches/polygon.py target/debug/lemmacheck. Needs `pip install numpy scipy`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

ROUNDS = 7
# The published eigenvalues of the L-shape.
VALUES = [9.639724, 15.197252, 19.739209, 29.521481, 31.912636, 41.474510]
CLAIM = " and ".join(f"abs(L.eig[{k}]/{value} - 1) < 0.002" for k, value in enumerate(VALUES, 1))
SPEC = f"""[object.L]
kind = "elliptic"
polygon = [[-1, -1], [0, -1], [0, 0], [1, 0], [1, 1], [-1, 1]]
[check.six]
claim = "{CLAIM}"
"""


def crouzeix_raviart(cells: int) -> tuple[sparse.csc_array, sparse.csc_array]:
    """The stiffness and mass matrices on a uniform mesh with this many cells along a unit side."""
    i, j = np.mgrid[-cells:cells, -cells:cells].reshape(2, -1)
    i, j = i[(i < 0) | (j >= 0)], j[(i < 0) | (j >= 0)]

    def midpoint(across: int, up: int) -> np.ndarray:
        return (2 * i + across) * (4 * cells + 1) + 2 * j + up

    # Each triangle's hypotenuse, and then its two legs.
    halves = [[midpoint(1, 1), midpoint(1, side), midpoint(side, 1)] for side in (0, 2)]
    _, edges, sharers = np.unique(np.hstack(halves).ravel(), return_inverse=True, return_counts=True)
    edges = edges.reshape(3, -1)
    local = np.array([[4.0, -2.0, -2.0], [-2.0, 2.0, 0.0], [-2.0, 0.0, 2.0]])
    rows, columns = np.nonzero(local)
    entries = np.repeat(local[rows, columns], edges.shape[1])
    stiffness = sparse.csc_array((entries, (edges[rows].ravel(), edges[columns].ravel())))
    inner = np.flatnonzero(sharers == 2)
    return stiffness[inner][:, inner], sparse.eye_array(len(inner), format="csc") / (3 * cells**2)


def run(*command: str | Path) -> tuple[float, float]:
    """The processor time in seconds, and the peak memory in MB."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    binary = sys.argv[1]
    with tempfile.TemporaryDirectory() as folder:
        spec, out = Path(folder, "shape.toml"), Path(folder, "certificates")
        spec.write_text(SPEC)
        # A child starts with its parent's peak, so memory is read before the matrices are built.
        _, memory = run(binary, "check", spec, "-j1", "--out", out)
        certificate = json.loads(next(out.rglob("six.json")).read_text())
        polygon = certificate["argument"]["objects"][0]["evidence"]["eig"]["polygon"]
        stiffness, mass = crouzeix_raviart(round((polygon["unknowns"] / 9) ** 0.5))
        unverified, checked, replayed = [], [], []
        for _ in range(ROUNDS):
            start = time.process_time()
            values = eigsh(stiffness, k=6, M=mass, sigma=0)[0]
            unverified.append(time.process_time() - start)
            checked.append(run(binary, "check", spec, "-j1")[0])
            replayed.append(run(binary, "verify", out, "-j1")[0])
    peer = min(unverified)
    print(f"SciPy eigsh  {peer:5.2f} s         {stiffness.shape[0]} unknowns, first {values[0]:.6f}")
    print(f"check        {min(checked):5.2f} s  {min(checked) / peer:.1f} x  {polygon['unknowns']} unknowns, {memory:.0f} MB")
    print(f"verify       {min(replayed):5.2f} s  {min(replayed) / peer:.1f} x  {polygon['bounds']}")


if __name__ == "__main__":
    main()
