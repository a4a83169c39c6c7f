"""An rdl_neighbors, full and with distances, on one structure."""

import math
from ctypes import byref, c_double, c_int32, c_int64, c_void_p

import torch
from torch import Tensor

from devices import Device
from graphs import Graph
from library import Handle
from structures import CUTOFF, Structure

DISTANCES, VECTORS, _, ROW_STARTS, COLUMNS = map(c_int32, range(5))
# Spare edges are written too, so a capacity that fits exactly would flatter us.
HEADROOM = 1.05


class NeighborList:
    """Holds the results of a first update from the start."""

    def __init__(
        self,
        device: Device,
        structure: Structure,
        reserved: bool,
        cutoff: float = CUTOFF,
        vectors: bool = False,
    ) -> None:
        self._device = device
        self._library = device.library
        self._structure = structure
        self.handle = self._library.create("neighbors", c_double(cutoff))
        inputs = (structure.positions, None, structure.cell, structure.systems)
        self._inputs = [None if t is None else self._library.wrap(t) for t in inputs]
        if vectors:
            self._library.call("neighbors_request", self.handle, VECTORS)
        self.update()
        self.capacity = self.edges()
        if reserved:
            self.capacity = math.ceil(self.capacity * HEADROOM)
            self._library.call("neighbors_reserve", self.handle, c_int64(self.capacity))
            self.update()

    def update(self) -> None:
        self._library.call("neighbors_update", self.handle, *self._inputs)

    def edges(self) -> int:
        count = c_int64()
        self._library.call("neighbors_edge_count", self.handle, byref(count))
        return count.value

    def distances(self) -> Tensor:
        """A view of the list's own memory, without the spare edges."""
        return self._view(DISTANCES, self.edges(), self._structure.positions.dtype)

    def vectors(self) -> Tensor:
        """Likewise."""
        return self._view(VECTORS, 3 * self.edges(), self._structure.positions.dtype).view(-1, 3)

    def graph(self) -> Handle:
        return self._library.open("graph", "neighbors_graph", self.handle)

    def indices(self) -> Graph:
        """A copy, in the list's own order."""
        row_ptr = self._view(ROW_STARTS, len(self._structure.positions) + 1, torch.int64)
        col_idx = self._view(COLUMNS, self.edges(), torch.int32).clone()
        return Graph(row_ptr.int(), col_idx, torch.repeat_interleave(row_ptr.diff()).int())

    def _view(self, field: c_int32, count: int, dtype: torch.dtype) -> Tensor:
        buffer = self._library.open("buffer", "neighbors_field", self.handle, field)
        data = c_void_p()
        self._library.call("buffer_data", buffer, byref(data))
        return self._device.view(data, count, dtype)
