"""PyTorch's products of a CSR matrix on the CPU."""

import warnings
from functools import partial

import torch
from torch import Tensor

from devices import Run
from graphs import Graph
from problem import Peer


def torch_sparse_peers(graph: Graph, weights: Tensor, x: Tensor, out: Tensor) -> list[Peer]:
    warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks)")

    def matrix(index: torch.dtype) -> Tensor:
        indices = graph.row_ptr.to(index), graph.col_idx.to(index)
        size = (graph.rows, graph.rows)
        return torch.sparse_csr_tensor(*indices, weights, size, check_invariants=False)

    def addmm(index: torch.dtype) -> Run:
        return partial(torch.addmm, out, matrix(index), x, beta=0, out=out)

    def reduce(index: torch.dtype) -> Run:
        return partial(torch.sparse.mm, matrix(index), x, "sum")

    def embedding_bag(index: torch.dtype) -> Run:
        bags = graph.col_idx.to(index), x, graph.row_ptr[:-1].to(index)
        function = torch.nn.functional.embedding_bag
        return partial(function, *bags, mode="sum", per_sample_weights=weights)

    ways = [("sparse", addmm), ("sparse", reduce), ("eager product", embedding_bag)]
    return [
        Peer(column, partial(way, index), f"{way.__name__} i{index.itemsize * 8}")
        for column, way in ways
        for index in (torch.int32, torch.int64)
    ]
