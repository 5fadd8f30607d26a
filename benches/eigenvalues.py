"""Times Arb's enclosed eigenvalues and NumPy's unverified ones on the matrix of eigenvalues.rs.

Needs `pip install numpy python-flint`. Set OPENBLAS_NUM_THREADS=1 to compare on one thread.
"""

import time
import timeit

import numpy as np
from flint import acb_mat

SIZE = 200


def entry(i: int, j: int) -> float:
    low, high = min(i, j), max(i, j)
    return (low * low * 7919 + high * high * 104_729 + low * high * 31) % 2039 / 1024 - 1


def main() -> None:
    rows = [[entry(i, j) for j in range(SIZE)] for i in range(SIZE)]
    floats = np.array(rows)
    unverified = min(timeit.repeat(lambda: np.linalg.eigh(floats), number=1, repeat=41))
    start = time.process_time()
    values = acb_mat(rows).eig()
    enclosed = time.process_time() - start
    widest = max(2 * float(value.real.rad()) for value in values)
    print(f"NumPy eigh, unverified {unverified * 1e3:10.2f} ms")
    print(f"Arb acb_mat.eig        {enclosed * 1e3:10.2f} ms  {enclosed / unverified:.0f} x NumPy, widest {widest:.1e}")


if __name__ == "__main__":
    main()
