"""The squared exponential of variance 1. Unit lengthscales cost the peers nothing."""

import math
from collections.abc import Callable
from ctypes import c_double, c_int64
from functools import cached_property
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from library import SET, SQUARED_EXPONENTIAL, Library
from problem import Draw, Exact, Form, Problem, ReferenceCall, sample, widen

# Places standard normal points of D dimensions, measured in lengthscales.
Spread = Callable[[Tensor, Draw], Tensor]


def scattered(points: Tensor, _: Draw) -> Tensor:
    """No further apart than in 8 dimensions, or every entry would underflow."""
    return points * min(1.0, math.sqrt(8 / points.shape[-1]))


def close(points: Tensor, _: Draw) -> Tensor:
    """About one lengthscale from each other."""
    return points / math.sqrt(2 * points.shape[-1])


def clustered(points: Tensor, draw: Draw) -> Tensor:
    """Close within 32 distant clusters, which defeats centring."""
    centres = 3 * draw.normal(32, points.shape[-1])
    return close(points, draw) + centres[draw.integers(0, 32, points.shape[-2])]


def scale(x1: Tensor, x2: Tensor, lengthscales: Tensor | None) -> tuple[Tensor, Tensor]:
    return (x1, x2) if lengthscales is None else (x1 / lengthscales, x2 / lengthscales)


def direct(
    x1: Tensor, x2: Tensor, lengthscales: Tensor | None, out: Tensor | None = None
) -> Tensor:
    x1, x2 = scale(x1, x2, lengthscales)
    differences = x1[:, :, None] - x2[:, None]
    return torch.sum(differences.square_(), -1, out=out).mul_(-0.5).exp_()


def product(
    x1: Tensor, x2: Tensor, lengthscales: Tensor | None, out: Tensor | None = None
) -> Tensor:
    x1, x2 = scale(x1, x2, lengthscales)
    exponent = torch.bmm(x1, x2.mT, out=out)
    exponent.sub_(x1.square().sum(-1)[:, :, None], alpha=0.5)
    exponent.sub_(x2.square().sum(-1)[:, None], alpha=0.5)
    return exponent.clamp_(max=0).exp_()


class Covariance(Problem):
    operator = "covariance"
    promised_error: ClassVar = {torch.float32: 2e-6, torch.float64: 1e-13}

    def __init__(
        self,
        draw: Draw,
        rows: int,
        dimensions: int,
        columns: int | None = None,
        batch: int = 1,
        spread: Spread = scattered,
        per_dimension: bool = False,
    ) -> None:
        """Without `columns` it is one set with itself."""
        shape = f"{batch}x{rows}x{columns or rows} D{dimensions}".removeprefix("1x")
        super().__init__(draw, shape, (batch, rows, columns or rows))
        points = spread(draw.normal(batch, rows + (columns or 0), dimensions), draw)
        self.one_set = columns is None
        self.x1 = points[:, :rows].clone(memory_format=torch.contiguous_format)
        self.x2 = (
            self.x1
            if self.one_set
            else points[:, rows:].clone(memory_format=torch.contiguous_format)
        )
        self.lengthscales = 0.7 + 0.7 * draw.uniform(dimensions) if per_dimension else None
        self._lengthscale_list = [1.0] if self.lengthscales is None else self.lengthscales.tolist()
        self._batches = sample(batch, 1)
        self._rows = sample(rows, 160)
        self._columns = sample(columns or rows, 160)

    def inputs(self) -> list[Tensor]:
        return [self.x1] if self.one_set else [self.x1, self.x2]

    def our_arguments(self, library: Library) -> tuple[object, ...]:
        variance, noise = 1.0, 0.0
        values = [variance, noise, *self._lengthscale_list]
        parameters = (c_double * len(values))(*values)
        kernel = library.create(
            "kernel", SQUARED_EXPONENTIAL, parameters, c_int64(1), c_int64(len(values))
        )
        x2 = None if self.one_set else library.wrap(self.x2)
        return kernel, library.wrap(self.x1), x2, SET, library.wrap(self.out)

    def forms(self) -> list[Form]:
        arguments = (self.x1, self.x2, self.lengthscales)
        return [
            Form("direct", direct, arguments, self.x1.nbytes * self.x2.shape[1]),
            Form("product", product, arguments),
        ]

    def reference_call(self) -> ReferenceCall | None:
        if self.lengthscales is not None:
            return None
        log_lengthscale = log_variance = 0.0
        return ReferenceCall("covariance", (self.x1, self.x2), (log_lengthscale, log_variance))

    def sample_error(self, result: Tensor) -> float:
        entries = torch.stack([result[b][self._rows][:, self._columns] for b in self._batches])
        return float(np.abs(widen(entries) - self._exact).max())

    @cached_property
    def _exact(self) -> Exact:
        x1 = widen(self.x1[self._batches][:, self._rows])
        x2 = widen(self.x2[self._batches][:, self._columns])
        squares = (x1[:, :, None] - x2[:, None]) ** 2
        weights = np.array(self._lengthscale_list, np.longdouble) ** -2
        exact: Exact = np.exp(-(squares * weights).sum(-1) / 2)
        return exact
