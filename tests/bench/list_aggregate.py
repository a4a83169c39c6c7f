"""Aggregation over a neighbour list's own graph. The peers get the same indices."""

from aggregate import Aggregate
from devices import Device
from graphs import liquid
from library import SET, SUM, Library
from neighbor_list import NeighborList
from problem import Draw, Form
from structures import Structure


class ListAggregate(Aggregate):
    def __init__(self, draw: Draw, device: Device, rows: int, width: int, reserved: bool) -> None:
        fractions, side = liquid(draw, rows)
        atoms = Structure(fractions * side, fractions.new_full((3,), side).diag())
        self._list = NeighborList(device, atoms, reserved, cutoff=1.0)
        super().__init__(draw, self._list.indices(), width)
        self._with_spare = self.weights.new_zeros(self._list.capacity)
        self._with_spare[: len(self.weights)] = self.weights

    def our_arguments(self, library: Library) -> tuple[object, ...]:
        weights, x, out = map(library.wrap, (self._with_spare, self.x, self.out))
        return self._list.graph(), SUM, weights, x, SET, out

    def forms(self) -> list[Form]:
        return []

    def set_up_cost(self, device: Device) -> dict[str, float]:
        return {}
