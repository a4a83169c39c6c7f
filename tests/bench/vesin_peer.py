"""vesin's neighbour search through its C API, with the structs that its own package declares.

On a GPU it compiles its kernels at the first call, with the NVRTC that PyTorch has loaded.
"""

import ctypes
import importlib
import math
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_size_t, c_void_p
from typing import Any

import torch
from torch import Tensor

from devices import Device, Gpu
from structures import CUTOFF, Structure

BRUTE_FORCE_MOST_ATOMS = 32_768


def as_one_system(structure: Structure) -> Tensor:
    """vesin takes no batch. Its fastest way with open systems is one call with them set apart."""
    positions = structure.positions.double()
    if structure.systems is None:
        return positions
    system = torch.repeat_interleave(structure.systems[:, 2].long())
    side = math.ceil(len(structure.systems) ** (1 / 3))
    place = torch.stack([system // side**2, system // side % side, system % side], dim=1)
    return positions + place.double() * (positions.max() - positions.min() + CUTOFF)


def pointer(tensor: Tensor, element: Any) -> Any:
    return ctypes.cast(tensor.data_ptr(), POINTER(element))


class Vesin:
    """Raises ImportError where vesin is not installed."""

    def __init__(self, device: Device, threads: int) -> None:
        self.version: str = importlib.import_module("vesin").__version__
        self.api = importlib.import_module("vesin._c_api")
        self.native = importlib.import_module("vesin._c_lib").LibraryFinder()()
        self.device = device
        self.threads = threads

    def algorithms(self, structure: Structure) -> list[str]:
        """Its automatic choice is one of these. Brute force exists on a GPU alone."""
        few = len(structure.positions) <= BRUTE_FORCE_MOST_ATOMS
        return ["CellList", "BruteForce"] if few and self.device.kind == "cuda" else ["CellList"]


class VesinList:
    """Full, unsorted, distances only and in f64, its one precision. Updates reuse its buffers."""

    def __init__(self, vesin: Vesin, structure: Structure, algorithm: str) -> None:
        api, device = vesin.api, vesin.device
        self._vesin = vesin
        self._list = api.VesinNeighborList()
        self._error = c_char_p()

        points = as_one_system(structure)
        bounds = (points.amax(0) - points.amin(0) + 2 * CUTOFF).diag()
        box = bounds if structure.cell is None else structure.cell.double()
        periodic = torch.tensor([structure.cell is not None] * 3, device=points.device)
        self._inputs = points, box, periodic

        options = api.VesinOptions(cutoff=CUTOFF, full=True, sorted=False, return_distances=True)
        options.algorithm = getattr(api, f"Vesin{algorithm}")
        options.n_threads = vesin.threads  # Older releases lack the field, and use one thread.
        if isinstance(device, Gpu):
            place, stream = (api.VesinCUDA, points.device.index), device.stream
        else:
            place, stream = (api.VesinCPU, 0), c_void_p()
        takes_stream = c_void_p in vesin.native.vesin_neighbors.argtypes
        self._arguments = (
            pointer(points, c_double),
            c_size_t(len(points)),
            pointer(box, c_double),
            pointer(periodic, c_bool),
            api.VesinDevice(*place),
            *([stream] if takes_stream else []),
            options,
            byref(self._list),
            byref(self._error),
        )
        device.synchronize()  # Older releases work on the default stream.

    def __del__(self) -> None:
        self._vesin.native.vesin_free(byref(self._list))
        self._vesin.device.forget_error()

    def update(self) -> None:
        if self._vesin.native.vesin_neighbors(*self._arguments) != 0:
            raise RuntimeError((self._error.value or b"").decode())

    def distances(self) -> Tensor:
        data = ctypes.cast(self._list.distances, c_void_p)
        return self._vesin.device.view(data, self._list.length, torch.float64)
