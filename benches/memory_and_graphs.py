#!/usr/bin/env python3
"""Times a training step of S4FFNO and Edge-GCN beside PyTorch in eager mode, and graph models as the graph grows."""

import argparse
import json
import math
import os
import statistics
import subprocess
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

BATCH, WARM_UP = 32, 2


class SpaceLayer(nn.Module):
    def __init__(self, width: int, modes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(width, width, modes, 2) / math.sqrt(2 * width * modes))
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def forward(self, v: Tensor) -> Tensor:
        spectrum = torch.fft.rfft(v, dim=2)[:, :, : self.weight.shape[2]]
        mixed = torch.einsum("btki,iok->btko", spectrum, torch.view_as_complex(self.weight))
        return v + self.mlp(torch.fft.irfft(mixed, n=v.shape[2], dim=2))


class TimeLayer(nn.Module):
    """S4D, with its convolution as a matrix product: at 25 frames that is quicker than an FFT."""

    def __init__(self, width: int, states: int) -> None:
        super().__init__()
        self.log_dt = nn.Parameter(torch.empty(width, 1).uniform_(math.log(0.001), math.log(0.1)))
        self.log_real = nn.Parameter(torch.full((width, states), math.log(0.5)))
        self.imaginary = nn.Parameter(math.pi * torch.arange(states).repeat(width, 1))
        self.c = nn.Parameter(torch.randn(width, states, 2) / math.sqrt(2))
        self.d = nn.Parameter(torch.randn(width))

    def forward(self, v: Tensor) -> Tensor:
        a, frames = torch.complex(-self.log_real.exp(), self.imaginary), torch.arange(v.shape[1])
        step = self.log_dt.exp() * a
        weights = torch.view_as_complex(self.c) * (step.exp() - 1) / a
        kernel = 2 * torch.einsum("cn,cnl->cl", weights, (step[..., None] * frames).exp()).real
        toeplitz = kernel[:, (frames[:, None] - frames).clamp(min=0)].tril()
        return v + torch.einsum("cts,bsxc->btxc", toeplitz, v) + self.d * v


class S4ffno(nn.Module):
    def __init__(self, width: int = 128) -> None:
        super().__init__()
        layers = [SpaceLayer(width, 16) if letter == "S" else TimeLayer(width, 32) for letter in "SSTSS"]
        self.layers = nn.Sequential(nn.Linear(2, width), *layers, nn.Linear(width, 1))

    def forward(self, u: Tensor) -> Tensor:
        x = (torch.arange(u.shape[2]) / u.shape[2])[:, None].expand_as(u)
        return self.layers(torch.cat([u, x], dim=3))


class EdgeGcn(nn.Module):
    """On a star. Like ours, it sums through the vertices, and so never forms the dense line graph."""

    def __init__(self, leaves: int, width: int = 32) -> None:
        super().__init__()
        self.ends = [torch.zeros(leaves, dtype=torch.long), torch.arange(1, leaves + 1)]
        self.degrees = torch.bincount(torch.cat(self.ends))[:, None, None]
        self.neighbours = self.degrees[self.ends[0]] + self.degrees[self.ends[1]] - 2
        self.encoder, self.decoder = nn.Linear(20, width), nn.Linear(width, 10)
        self.layers = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(5))

    def at_vertices(self, h: Tensor) -> Tensor:
        sums = h.new_zeros(len(self.degrees), *h.shape[1:])
        return sums.index_add_(0, self.ends[0], h).index_add_(0, self.ends[1], h)

    def forward(self, x: Tensor) -> Tensor:
        """The vertices are the first axis, where PyTorch gathers and scatters fastest."""
        h = self.encoder(torch.cat([x.index_select(0, end) for end in self.ends], dim=2))
        for layer in self.layers:
            sums = self.at_vertices(h)
            heard = sums.index_select(0, self.ends[0]) + sums.index_select(0, self.ends[1]) - 2 * h
            h = h + layer(heard / self.neighbours).relu()
        return self.decoder(self.at_vertices(h) / self.degrees)


def relative_l2(output: Tensor, target: Tensor) -> Tensor:
    return ((output - target).flatten(2).norm(dim=2) / target.flatten(2).norm(dim=2)).mean()


def peer(model: nn.Module, shape: list[int], loss: Callable[[Tensor, Tensor], Tensor], steps: int) -> float:
    """The median time of a step, in milliseconds."""
    optimiser = torch.optim.Adam(model.parameters(), lr=1e-3, weight_decay=1e-4, fused=True)
    inputs, targets, times = torch.randn(shape), torch.randn(shape), []
    for _ in range(WARM_UP + steps):
        start = time.perf_counter()
        optimiser.zero_grad(set_to_none=True)
        loss(model(inputs), targets).backward()
        optimiser.step()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[WARM_UP:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="benches/training.rs, built")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)

    def ours(case: str, size: int, steps: int) -> dict[str, float]:
        environment = {**os.environ, "RAYON_NUM_THREADS": str(arguments.threads)}
        command = [arguments.binary, case, "cpu", str(steps), str(size)]
        return json.loads(subprocess.check_output(command, env=environment))

    cases = [("s4ffno", 32, S4ffno(), [BATCH, 25, 32, 1], relative_l2, 7)]
    cases += [("edge-gcn", n, EdgeGcn(n), [n + 1, BATCH, 10], nn.functional.mse_loss, 51) for n in (64, 1000)]
    for case, size, model, shape, loss, steps in cases:
        found, theirs = ours(case, size, steps), peer(model, shape, loss, steps)
        assert found["params"] == sum(parameter.numel() for parameter in model.parameters())
        time_ms = found["median_ms"]
        print(f"{case} of size {size}: {time_ms:.2f} ms against {theirs:.2f} ms, {theirs / time_ms:.2f} times as fast")
    for case, sizes in [("edge-gcn", (1000, 10000, 100000)), ("chimera", (196, 1960, 19600))]:
        for size in sizes:
            time_ms = ours(case, size, 5)["median_ms"]
            print(f"{case} of size {size}: {time_ms:.1f} ms, or {1e3 * time_ms / size:.1f} us for each vertex")


if __name__ == "__main__":
    main()
