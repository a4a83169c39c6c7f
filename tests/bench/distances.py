"""The dense matrix of Euclidean distances between two sets of standard normal points."""

from functools import partial
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from library import Library
from problem import Draw, Form, Problem, sample, widen

MODES = {"direct": "donot_use_mm_for_euclid_dist", "product": "use_mm_for_euclid_dist"}


def cdist(mode: str, x1: Tensor, x2: Tensor, out: Tensor | None = None) -> Tensor:
    """torch.cdist cannot write to `out`, and is not charged for a copy."""
    return torch.cdist(x1, x2, compute_mode=mode)


class Distances(Problem):
    operator = "distances"
    promised_error: ClassVar = {torch.float32: 2e-6, torch.float64: 1e-13}

    def __init__(self, draw: Draw, rows: int, dimensions: int) -> None:
        super().__init__(draw, f"{rows}x{rows} D{dimensions}", (rows, rows))
        self.x1 = draw.normal(rows, dimensions)
        self.x2 = draw.normal(rows, dimensions)

    def inputs(self) -> list[Tensor]:
        return [self.x1, self.x2]

    def our_arguments(self, library: Library) -> tuple[object, ...]:
        return tuple(map(library.wrap, (self.x1, self.x2, self.out)))

    def forms(self) -> list[Form]:
        return [Form(name, partial(cdist, m), (self.x1, self.x2)) for name, m in MODES.items()]

    def sample_error(self, result: Tensor) -> float:
        rows = sample(len(result), 160)
        differences = widen(self.x1[rows])[:, None] - widen(self.x2[rows])
        exact = np.sqrt((differences**2).sum(-1))
        return float(np.abs(widen(result[rows][:, rows]) / exact - 1).max())
