"""Times one neighbour search, ours both ways and the peer's, and compares what they found."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from devices import Device
from measure import Timing, noting_failure
from neighbor_list import NeighborList
from problem import Draw
from search_cases import SearchCase
from structures import Structure
from vesin_peer import Vesin, VesinList

SUM_TOLERANCE = {torch.float32: 1e-6, torch.float64: 1e-11}


@dataclass
class SearchTiming(Timing):
    pairs: int | None = None
    sum_of_distances: float = 0.0

    def record(self, seconds: float, distances: Tensor) -> None:
        self.us = seconds * 1e6
        total = float(distances.sum(dtype=torch.float64))
        if not math.isfinite(total):
            raise ArithmeticError("some distances are unwritten or not finite")
        self.pairs, self.sum_of_distances = len(distances), total

    def compare(self, others: list["SearchTiming"], tolerance: float) -> None:
        """Fails unless one of those that gave a result agrees."""
        others = [other for other in others if other.pairs is not None]
        if self.pairs is None or not others:
            return
        sums = (other.sum_of_distances for other in others if other.pairs == self.pairs)
        self.error = min((abs(s / self.sum_of_distances - 1) for s in sums), default=None)
        if self.error is None or self.error > tolerance:
            self.failure = f"{self._found()}, but {others[0].column} has {others[0]._found()}"

    def _found(self) -> str:
        return f"{self.pairs} pairs whose distances sum to {self.sum_of_distances:.14g}"


@dataclass
class SearchRow:
    name: str
    group: str
    atoms: int
    goal_us: float | None
    goal_ratio: float | None
    reserved: SearchTiming
    self_sized: SearchTiming
    peers: list[SearchTiming]

    def best(self) -> SearchTiming | None:
        return min((p for p in self.peers if not p.failure), key=lambda p: p.us or 0, default=None)

    def failed(self) -> bool:
        return bool(self.reserved.failure or self.self_sized.failure)

    def ratio(self) -> float | None:
        best, ours = self.best(), self.self_sized.us
        return best.us / ours if best and best.us and ours else None

    def goal_met(self) -> bool | None:
        if self.goal_us and self.reserved.us:
            return self.reserved.us <= self.goal_us and not self.failed()
        ratio = self.ratio()
        return ratio >= self.goal_ratio and not self.failed() if self.goal_ratio and ratio else None


def time_reserved(device: Device, structure: Structure) -> SearchTiming:
    timing = SearchTiming("reserved")
    with noting_failure(timing):
        ours = NeighborList(device, structure, reserved=True)
        distances = ours.distances()

        def run() -> Tensor:
            ours.update()
            return distances

        timing.record(device.time(run)[0], ours.distances())
    return timing


def time_self_sized(device: Device, structure: Structure) -> SearchTiming:
    timing = SearchTiming("self-sized")
    with noting_failure(timing):
        ours = NeighborList(device, structure, reserved=False)
        timing.record(device.wall_time(ours.update)[0], ours.distances())
    return timing


def time_vesin(vesin: Vesin, structure: Structure, algorithm: str) -> SearchTiming:
    timing = SearchTiming("vesin", algorithm)
    with noting_failure(timing):
        theirs = VesinList(vesin, structure, algorithm)
        theirs.update()
        timing.record(vesin.device.wall_time(theirs.update)[0], theirs.distances())
    return timing


def measure_search(
    case: SearchCase, seed: int, device: Device, vesin: Vesin | None, earlier: list[SearchRow]
) -> SearchRow:
    draw = Draw.for_case(case.name, device.kind, seed)
    structure = case.make(draw)
    self_sized, reserved = time_self_sized(device, structure), time_reserved(device, structure)
    peers = [time_vesin(vesin, structure, a) for a in vesin.algorithms(structure)] if vesin else []

    tolerance = SUM_TOLERANCE[draw.dtype]
    self_sized.compare(peers, tolerance)
    reserved.compare([self_sized], tolerance)
    if not self_sized.failure:
        for peer in peers:
            peer.compare([self_sized], tolerance)

    baseline = next((row.reserved.us for row in earlier if row.name == case.goal_twice), None)
    goal_us = 2 * baseline if baseline else case.goal_us
    atoms = len(structure.positions)
    return SearchRow(
        case.name, case.group, atoms, goal_us, case.goal_ratio, reserved, self_sized, peers
    )
