"""PyTorch's side of `training.py`. One process holds one case, so that what it compiles is still there to be timed."""

import argparse
import functools
import importlib.util
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import twins
from torch import Tensor, nn

BATCH = 32

# As the baseline has a case: the model, its loss, its output and its weight decay.
Built = tuple[nn.Module, Callable[[], Tensor], Callable[[], Tensor], float]


def peak_memory() -> float:
    """Of this process, in MB."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


class Peer:
    def __init__(self, baseline: str, device: str, threads: int, case: str, size: int, compiled: bool) -> None:
        self.import_mb = peak_memory()
        spec = importlib.util.spec_from_file_location("torch_baseline", baseline)
        assert spec and spec.loader
        self.baseline: Any = importlib.util.module_from_spec(spec)
        # The compiler finds a function's module by its name.
        sys.modules[spec.name] = self.baseline
        spec.loader.exec_module(self.baseline)
        self.device, self.case, self.size, self.compiled = torch.device(device), case, size, compiled
        torch.set_num_threads(threads)
        # PyTorch's default leaves TF32 on for convolutions, which is not fp32.
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
        self.built = functools.cache(self.build)

    def build(self, laplacian: str) -> Built:
        torch.manual_seed(0)
        full_size = argparse.Namespace(tiny=False, pad=9, classic=False)
        if self.case == "fno":
            return self.baseline.fno_case(full_size, self.device)
        if self.case == "pinn":
            return self.baseline.pinn_case(full_size, self.device, laplacian)
        model: nn.Module
        loss: Callable[[Tensor, Tensor], Tensor] = twins.relative_l2
        if self.case == "s4ffno":
            model, shape = twins.S4ffno(), [BATCH, 25, 32, 1]
        elif self.case == "edge-gcn":
            model, shape, loss = twins.EdgeGcn(self.size), [self.size + 1, BATCH, 10], nn.functional.mse_loss
        else:
            fno = self.baseline.FNO(width=32, modes=12, size=85, pad=9, layer_mlp=True)
            model, shape = twins.FnoDeq(fno, self.size, self.compiled), [BATCH, 1, 85, 85]
        model.to(self.device)
        inputs, targets = (torch.randn(shape, device=self.device) for _ in range(2))
        return model, lambda: loss(model(inputs), targets), lambda: model(inputs), 1e-4

    def wait(self) -> None:
        if self.device.type == "cuda":
            torch.cuda.synchronize()

    def prepare(self) -> None:
        """Compiles, with a single step, so that the processes that do this together seldom meet on the card."""
        if self.compiled:
            torch.compile(self.built("forward")[1])().backward()
        self.wait()

    def measure(self, mode: str, steps: int) -> dict[str, float]:
        built = self.built("autograd" if mode == "autograd" else "forward")
        counts = argparse.Namespace(warmup=max(2, steps // 5), iters=steps)
        figures = self.baseline.measure(lambda: built, "train", mode, counts, self.device)
        figures["sustained_ms"] = self.sustained(built, mode, steps)
        return {**figures, "peak_mb": peak_memory(), "import_mb": self.import_mb}

    def sustained(self, built: Built, mode: str, steps: int) -> float:
        """The baseline's step, in milliseconds, with one wait after them all."""
        model, loss, _, decay = built
        loss = torch.compile(loss) if "compile" in mode else loss
        optimiser = torch.optim.Adam(model.parameters(), weight_decay=decay, fused=True, capturable="graph" in mode)

        def step() -> None:
            optimiser.zero_grad(set_to_none=True)
            loss().backward()
            optimiser.step()

        call = self.baseline.capture(step) if "graph" in mode else step
        call()
        self.wait()
        start = time.perf_counter()
        for _ in range(steps):
            call()
        self.wait()
        return 1e3 * (time.perf_counter() - start) / steps
