"""Weighted sums of rows over a graph."""

import statistics
from collections.abc import Callable
from ctypes import c_int32, c_int64
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from devices import Device, Gpu
from graphs import Graph
from library import SET, SUM, Handle, Library
from problem import Draw, Exact, Form, Peer, Problem, ReferenceCall, sample, widen
from sparse_cpu import torch_sparse_peers
from sparse_gpu import cusparse_peers


def direct(row: Tensor, column: Tensor, w: Tensor, x: Tensor, out: Tensor | None = None) -> Tensor:
    total = torch.zeros_like(x) if out is None else out.zero_()
    return total.index_add_(0, row, x.index_select(0, column).mul_(w[:, None]))


class Aggregate(Problem):
    operator = "aggregate"
    promised_error: ClassVar = {torch.float32: 4e-6, torch.float64: 1e-13}

    def __init__(self, draw: Draw, graph: Graph, width: int) -> None:
        edges = len(graph.col_idx)
        super().__init__(draw, f"{graph.rows} E{edges} F{width}", (graph.rows, width))
        self.graph = graph
        self.weights = draw.normal(edges)
        self.x = draw.normal(graph.rows, width)
        self._degrees = graph.row_ptr.diff()
        self._rows = sorted({*sample(graph.rows, 200), int(self._degrees.argmax())})

    @staticmethod
    def generated(
        draw: Draw, make: Callable[[Draw, int], Graph], rows: int, width: int
    ) -> "Aggregate":
        return Aggregate(draw, make(draw, rows), width)

    def inputs(self) -> list[Tensor]:
        return [self.graph.row_ptr, self.graph.col_idx, self.weights, self.x]

    def our_arguments(self, library: Library) -> tuple[object, ...]:
        weights, x, out = map(library.wrap, (self.weights, self.x, self.out))
        return self._graph_maker(library)(), SUM, weights, x, SET, out

    def forms(self) -> list[Form]:
        arguments = (self.graph.row_of_edge, self.graph.col_idx, self.weights, self.x)
        return [Form("direct", direct, arguments, self.weights.nbytes * self.x.shape[1])]

    def sparse_peers(self, device: Device) -> list[Peer]:
        if isinstance(device, Gpu):
            return cusparse_peers(device.stream, self.graph, self.weights, self.x, self.out)
        return torch_sparse_peers(self.graph, self.weights, self.x, self.out)

    def reference_call(self) -> ReferenceCall | None:
        # Its kernel for 96 features stages a row in 32 slots.
        if self.x.shape[1] == 96 and int(self._degrees.max()) > 32:
            return None
        return ReferenceCall("aggregation", tuple(self.inputs()))

    def set_up_cost(self, device: Device) -> dict[str, float]:
        make = self._graph_maker(device.library)
        creation = statistics.median(device.wall_seconds(make) for _ in range(3))
        unit = Aggregate(self.draw, self.graph, 64)
        product, _ = device.time(unit.our_run(device.library, unit.our_arguments(device.library)))
        return {"graph_create_us": creation * 1e6, "graph_create_products": creation / product}

    def sample_error(self, result: Tensor) -> float:
        sums, magnitudes = self._exact
        errors = np.abs(widen(result[self._rows]) - sums)
        return float((errors / np.maximum(magnitudes, 1e-100)).max())

    @cached_property
    def _exact(self) -> tuple[Exact, Exact]:
        row_ptr = self.graph.row_ptr.cpu()
        spans = [torch.arange(int(row_ptr[i]), int(row_ptr[i + 1])) for i in self._rows]
        edges = torch.cat(spans).to(self.draw.device)
        terms = widen(self.x[self.graph.col_idx[edges]]) * widen(self.weights[edges])[:, None]
        rows = np.split(terms, np.cumsum([len(span) for span in spans[:-1]]))
        return np.array([r.sum(0) for r in rows]), np.array([np.abs(r).sum(0) for r in rows])

    def _graph_maker(self, library: Library) -> Callable[[], Handle]:
        indices = map(library.wrap, (self.graph.row_ptr, self.graph.col_idx))
        return partial(library.create, "graph", *indices, c_int64(self.graph.rows), c_int32(0))
