"""PyTorch twins of the models that `torch_baseline.py` lacks. `training.py` checks that the parameter counts agree."""

import math
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# As in our solver: the iterates that Anderson's method combines, and the share of the diagonal that is added.
MEMORY, RIDGE = 5, 1e-4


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
        a, frames = torch.complex(-self.log_real.exp(), self.imaginary), torch.arange(v.shape[1], device=v.device)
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
        x = (torch.arange(u.shape[2], device=u.device) / u.shape[2])[:, None].expand_as(u)
        return self.layers(torch.cat([u, x], dim=3))


class EdgeGcn(nn.Module):
    """On a star. Like ours, it sums through the vertices, and so never forms the dense line graph."""

    def __init__(self, leaves: int, width: int = 32) -> None:
        super().__init__()
        self.ends = nn.Buffer(torch.stack([torch.zeros(leaves, dtype=torch.long), torch.arange(1, leaves + 1)]))
        self.degrees = nn.Buffer(torch.bincount(self.ends.flatten())[:, None, None])
        self.neighbours = nn.Buffer(self.degrees[self.ends[0]] + self.degrees[self.ends[1]] - 2)
        self.encoder, self.decoder = nn.Linear(20, width), nn.Linear(width, 10)
        self.layers = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(5))

    def at_vertices(self, h: Tensor) -> Tensor:
        sums = h.new_zeros(len(self.degrees), *h.shape[1:])
        return sums.index_add_(0, self.ends[0], h).index_add_(0, self.ends[1], h)

    def forward(self, x: Tensor) -> Tensor:
        """The vertices are the first axis, where PyTorch gathers and scatters fastest."""
        h = self.encoder(torch.cat([x.index_select(0, self.ends[k]) for k in (0, 1)], dim=2))
        for layer in self.layers:
            sums = self.at_vertices(h)
            heard = sums.index_select(0, self.ends[0]) + sums.index_select(0, self.ends[1]) - 2 * h
            h = h + layer(heard / self.neighbours).relu()
        return self.decoder(self.at_vertices(h) / self.degrees)


def judge(z: Tensor, image: Tensor, best: Tensor, least: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The residual, and for each sample the iterate of least relative residual so far, with that figure."""
    residual = image - z
    relative = residual.norm(dim=1, keepdim=True) / image.norm(dim=1, keepdim=True)
    return residual, torch.where(relative < least, z, best), torch.minimum(relative, least)


def products(residuals: Tensor, newest: Tensor) -> Tensor:
    return (residuals * newest[:, None]).sum(2)


def combine(gram: Tensor, used: Tensor, images: Tensor) -> Tensor:
    """Anderson's next iterate. The elimination is written out, since `linalg.solve` waits for the device."""
    eye = torch.eye(MEMORY, device=gram.device)
    matrix = gram * (1 + RIDGE * eye) + eye * (1 - used)
    system = torch.cat([matrix, used[:, None].expand(len(gram), -1, 1)], 2)
    for k in range(MEMORY):
        pivot = system[:, k : k + 1] / system[:, k : k + 1, k : k + 1]
        system = system - (system[:, :, k : k + 1] - eye[:, k : k + 1]) * pivot
    solution = system[:, :, MEMORY:]
    return (solution / solution.sum(1, keepdim=True) * images).sum(1)


class FnoDeq(nn.Module):
    """A fixed number of Anderson steps, and a phantom gradient through one damped step.

    It has the layers of the baseline's FNO: three are the block, and the fourth follows the fixed point. The solver's
    pieces are compiled one by one, since the unrolled loop would take minutes.
    """

    def __init__(self, fno: Any, steps: int, compiled: bool) -> None:
        super().__init__()
        self.fno, self.steps = fno, steps
        pieces: list[Callable[..., Any]] = [self.block, judge, products, combine]
        self.pieces = [torch.compile(piece) if compiled else piece for piece in pieces]

    def layer(self, k: int, v: Tensor) -> Tensor:
        return self.fno.mlp[k](self.fno.spectral[k](v)) + self.fno.skip[k](v)

    def block(self, v: Tensor, g: Tensor) -> Tensor:
        for k in range(3):
            v = F.gelu(self.layer(k, v) + g)
        return v

    @torch.compiler.disable
    @torch.no_grad()
    def solve(self, g: Tensor) -> Tensor:
        block, judge, products, combine = self.pieces
        z, best = (g.new_zeros(len(g), g[0].numel()) for _ in range(2))
        images, residuals = (g.new_zeros(len(g), MEMORY, z.shape[1]) for _ in range(2))
        least, gram, used = g.new_full((len(g), 1), math.inf), g.new_zeros(len(g), MEMORY, MEMORY), g.new_zeros(MEMORY)
        for step in range(self.steps):
            k, image = step % MEMORY, block(z.view(g.shape), g).flatten(1)
            residual, best, least = judge(z, image, best, least)
            images[:, k], residuals[:, k] = image, residual
            used[k].fill_(1)
            gram[:, k] = gram[:, :, k] = products(residuals, residual)
            z = combine(gram, used, images)
        return best.view(g.shape)

    def forward(self, a: Tensor) -> Tensor:
        fno = self.fno
        g = F.pad(fno.lift(torch.cat([a, fno.grid.expand(len(a), -1, -1, -1)], 1)), (0, fno.pad, 0, fno.pad))
        v = self.solve(g.detach())
        v = self.layer(3, 0.5 * v + 0.5 * self.block(v, g))
        return fno.head(v[..., : fno.size, : fno.size])


def relative_l2(output: Tensor, target: Tensor) -> Tensor:
    return ((output - target).flatten(2).norm(dim=2) / target.flatten(2).norm(dim=2)).mean()
