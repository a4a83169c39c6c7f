"""cuSPARSE's three CSR algorithms, preprocessed, from the copy that PyTorch has loaded."""

import ctypes
from ctypes import byref, c_double, c_float, c_int64, c_size_t, c_void_p
from functools import cache, partial

import torch
from torch import Tensor

from graphs import Graph
from library import Handle, address
from problem import Peer

# From cusparse.h and library_types.h.
ALGORITHMS = {"CSR_ALG1": 4, "CSR_ALG2": 6, "CSR_ALG3": 12}
REAL_TYPES = {torch.float32: (0, c_float), torch.float64: (1, c_double)}
INDEX_32I = ORDER_ROW = 2
BASE_ZERO = NON_TRANSPOSE = 0


@cache
def cusparse() -> ctypes.CDLL:
    return ctypes.CDLL("libcusparse.so.12")


def call(name: str, *arguments: object) -> None:
    status = getattr(cusparse(), f"cusparse{name}")(*arguments)
    if status != 0:
        raise RuntimeError(f"cusparse{name} returned {status}")


def create(kind: str, destroyed_as: str, *arguments: object) -> Handle:
    pointer = c_void_p()
    call(f"Create{kind}", byref(pointer), *arguments)
    return Handle(cusparse()[f"cusparseDestroy{destroyed_as}"], pointer)


def dense(matrix: Tensor) -> Handle:
    rows, width = map(c_int64, matrix.shape)
    real, _ = REAL_TYPES[matrix.dtype]
    return create("DnMat", "DnMat", rows, width, width, address(matrix), real, ORDER_ROW)


def sparse(graph: Graph, weights: Tensor) -> Handle:
    sizes = map(c_int64, (graph.rows, graph.rows, len(weights)))
    arrays = map(address, (graph.row_ptr, graph.col_idx, weights))
    real, _ = REAL_TYPES[weights.dtype]
    return create("Csr", "SpMat", *sizes, *arrays, INDEX_32I, INDEX_32I, BASE_ZERO, real)


class Product:
    def __init__(
        self, algorithm: int, stream: c_void_p, graph: Graph, w: Tensor, x: Tensor, out: Tensor
    ) -> None:
        handle = create("", "")
        call("SetStream", handle, stream)
        real, number = REAL_TYPES[x.dtype]
        alpha, beta = byref(number(1)), byref(number(0))
        operands = (alpha, sparse(graph, w), dense(x), beta, dense(out))
        self._arguments = (handle, NON_TRANSPOSE, NON_TRANSPOSE, *operands, real, algorithm)
        size = c_size_t()
        call("SpMM_bufferSize", *self._arguments, byref(size))
        self._workspace = torch.empty(max(size.value, 1), dtype=torch.uint8, device=x.device)
        call("SpMM_preprocess", *self._arguments, address(self._workspace))
        self._out = out

    def __call__(self) -> Tensor:
        call("SpMM", *self._arguments, address(self._workspace))
        return self._out


def cusparse_peers(
    stream: c_void_p, graph: Graph, weights: Tensor, x: Tensor, out: Tensor
) -> list[Peer]:
    return [
        Peer("sparse", partial(Product, algorithm, stream, graph, weights, x, out), name)
        for name, algorithm in ALGORITHMS.items()
    ]
