"""Gradients by distance to gradients by position and by strain, with the vectors kept."""

from functools import cached_property
from typing import ClassVar

import torch
from torch import Tensor

from devices import Device
from library import SET, Library
from neighbor_list import NeighborList
from problem import Draw, Form, Problem
from structures import perturbed


def direct(
    row: Tensor, column: Tensor, vectors: Tensor, distances: Tensor, gradients: Tensor, out: Tensor
) -> Tensor:
    by_vector = vectors * (gradients / distances)[:, None]
    out[:-3].zero_().index_add_(0, column, by_vector).index_add_(0, row, by_vector, alpha=-1)
    torch.mm(vectors.T, by_vector, out=out[-3:])
    return out


class Backward(Problem):
    """The output has a row for each atom, then the three of the strain."""

    operator = "neighbors_backward"
    promised_error: ClassVar = {torch.float32: 1e-4, torch.float64: 1e-11}

    def __init__(self, draw: Draw, device: Device, side: int) -> None:
        atoms = perturbed(draw, (side, side, side))
        self._list = NeighborList(device, atoms, reserved=False, vectors=True)
        graph, edges = self._list.indices(), self._list.edges()
        super().__init__(draw, f"{graph.rows} E{edges}", (graph.rows + 3, 3))
        self.gradients = draw.normal(edges)
        self.vectors = self._list.vectors()
        self.graph = graph
        ends = graph.row_of_edge, graph.col_idx
        self._arguments = (*ends, self.vectors, self._list.distances(), self.gradients)

    def inputs(self) -> list[Tensor]:
        return [self.graph.row_ptr, self.graph.col_idx, self.vectors, self.gradients]

    def our_arguments(self, library: Library) -> tuple[object, ...]:
        by_distance, by_position, by_strain = map(
            library.wrap, (self.gradients, self.out[:-3], self.out[-3:])
        )
        return self._list.handle, by_distance, None, SET, by_position, None, by_strain

    def forms(self) -> list[Form]:
        return [Form("direct", direct, self._arguments)]

    def sample_error(self, result: Tensor) -> float:
        """Against PyTorch, relative to the largest entry of each of the two gradients."""
        errors = (result - self._expected).abs()
        parts = slice(None, -3), slice(-3, None)
        return max(float(errors[part].max() / self._expected[part].abs().max()) for part in parts)

    @cached_property
    def _expected(self) -> Tensor:
        return direct(*self._arguments, out=torch.empty_like(self.out))
