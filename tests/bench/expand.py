"""Gaussians with the cosine envelope, of distances that are uniform below the cutoff."""

import math
from ctypes import c_double, c_int64
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from library import GAUSSIAN, Library
from problem import Draw, Form, Problem, ReferenceCall, sample, widen

CUTOFF = 5.0
REFERENCE_MOST_FUNCTIONS = 64


def direct(distances: Tensor, centres: Tensor, rate: float, out: Tensor | None = None) -> Tensor:
    d = distances[:, None]
    envelope = 0.5 * (torch.cos(d * (math.pi / CUTOFF)) + 1) * (d < CUTOFF)
    return torch.sub(d, centres, out=out).square_().mul_(rate).exp_().mul_(envelope)


class Expand(Problem):
    operator = "expand"
    promised_error: ClassVar = {torch.float32: 1e-5, torch.float64: 1e-13}

    def __init__(self, draw: Draw, rows: int, width: int) -> None:
        super().__init__(draw, f"{rows} R{width}", (rows, width))
        self.width = width
        self.distances = CUTOFF * draw.uniform(rows)
        self.centres = torch.linspace(0, CUTOFF, width, dtype=draw.dtype, device=draw.device)
        self.rate = -0.5 * ((width - 1) / CUTOFF) ** 2

    def inputs(self) -> list[Tensor]:
        return [self.distances]

    def our_arguments(self, library: Library) -> tuple[object, ...]:
        basis = library.create("basis", GAUSSIAN, c_int64(self.width), c_double(CUTOFF))
        return basis, library.wrap(self.distances), library.wrap(self.out), None

    def forms(self) -> list[Form]:
        return [Form("direct", direct, (self.distances, self.centres, self.rate))]

    def reference_call(self) -> ReferenceCall | None:
        if self.width > REFERENCE_MOST_FUNCTIONS:
            return None
        return ReferenceCall("expansion", (self.distances, self.centres), (CUTOFF, self.rate))

    def sample_error(self, result: Tensor) -> float:
        # The expansion's largest value is 1, so absolute errors are already in its measure.
        rows = sample(len(self.distances), 2000)
        d = widen(self.distances[rows])[:, None] / CUTOFF
        pi = np.arccos(np.longdouble(-1))
        offsets = d * (self.width - 1) - np.arange(self.width)
        exact = np.exp(-(offsets**2) / 2) * (1 + np.cos(pi * d)) / 2
        return float(np.abs(widen(result[rows]) - exact).max())
