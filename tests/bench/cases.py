"""What is timed, and the speed that each case aims at."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from aggregate import Aggregate
from backward import Backward
from covariance import Covariance, close, clustered
from devices import Device
from distances import Distances
from expand import Expand
from graphs import power_law_graph, radius_graph, random_graph, read_graph
from list_aggregate import ListAggregate
from problem import Draw, Problem

SETS = ("main", "odd", "extra", "data")
CPU_RATIOS = {"covariance": 2.0, "expand": 2.0, "aggregate": 1.3}
ODD_ALLOWANCE = 0.85
ODD_WIDTHS = ("expand-50", "expand-20-f64", "aggregate-radius-64", "aggregate-power-32")


@dataclass(frozen=True)
class Case:
    name: str
    make: Callable[..., Problem]
    sizes: dict[str, Any] = field(default_factory=dict)
    goal_ratio: float | None = None  # the best peer's time over ours
    goal_share: float | None = None  # the limit's time over ours
    group: str = "main"
    compiled: bool = True  # whether torch.compile is among the peers
    needs_device: bool = False  # to make its inputs with the library

    def problem(self, kind: str, seed: int, device: Device | None = None) -> Problem:
        extra = {"device": device} if self.needs_device else {}
        return self.make(Draw.for_case(self.name, kind, seed), **self.sizes, **extra)


def square(name: str, side: int, dimensions: int, **options: Any) -> Case:
    sizes = {"rows": side, "columns": side, "dimensions": dimensions} | options
    return Case(f"covariance-{name}", Covariance, sizes)


def main_cases(side: int, million: int) -> list[Case]:
    def expand(name: str, rows: int, width: int, share: float) -> Case:
        return Case(f"expand-{name}", Expand, {"rows": rows, "width": width}, goal_share=share)

    def aggregate(name: str, make: object, rows: int, width: int, ratio: float) -> Case:
        sizes = {"make": make, "rows": rows, "width": width}
        return Case(f"aggregate-{name}", Aggregate.generated, sizes, ratio)

    return [
        replace(square("batched", 512, 8, columns=128, batch=16), goal_ratio=2.5),
        replace(square("d3", side, 3), goal_share=0.95),
        replace(square("d8", side, 8), goal_ratio=3.3),
        replace(square("d64", side, 64), goal_ratio=2),
        replace(square("d256", side, 256), goal_ratio=2),
        replace(square("d3-f64", side, 3), goal_share=0.8),
        replace(square("d64-f64", side, 64), goal_ratio=1.7),
        expand("64", 524_288, 64, 0.92),
        expand("20", 5 * million, 20, 0.9),
        expand("50", 5 * million, 50, 0.9),
        expand("20-f64", 5 * million, 20, 0.9),
        aggregate("tiny", random_graph, 768, 96, 1.5),
        *(aggregate(f"radius-{f}", radius_graph, 100_000, f, 2) for f in (16, 64, 128)),
        aggregate("random", random_graph, million, 96, 1.45),
        *(aggregate(f"power-{f}", power_law_graph, 170_000, f, 1.3) for f in (32, 128)),
    ]


def extra_cases(side: int) -> list[Case]:
    return [
        square("one-set-d3", side, 3, columns=None),
        square("per-dimension-d8", side, 8, per_dimension=True),
        square("close-d64", side, 64, spread=close),
        square("clusters-d64", side, 64, spread=clustered),
    ]


def geometry_cases(device: str, side: int) -> list[Case]:
    on_list = partial(Case, compiled=False, needs_device=True)
    ratio = 2 if device == "cuda" else CPU_RATIOS["aggregate"]

    def aggregate(width: int, reserved: bool) -> Case:
        name = f"neighbors-aggregate-{width}" + ("-reserved" if reserved else "")
        sizes = {"rows": 100_000, "width": width, "reserved": reserved}
        return on_list(name, ListAggregate, sizes, ratio)

    return [
        *(aggregate(width, reserved) for width in (16, 64, 128) for reserved in (False, True)),
        on_list("neighbors-backward-f64", Backward, {"side": 32 if device == "cuda" else 16}),
        *(
            Case(f"distances-d{d}", Distances, {"rows": side, "dimensions": d}, compiled=False)
            for d in (3, 64)
        ),
    ]


def graph_file(path: Path, draw: Draw) -> Problem:
    return Aggregate(draw, read_graph(path, draw), 64)


def moved_to_odd(case: Case, seed: int) -> Case:
    source = random.Random(f"{seed} {case.name}")
    moved = {"batch", "rows", "columns"} | ({"width"} if case.name in ODD_WIDTHS else set())
    sizes = {
        name: int(size * source.uniform(0.8, 1.2)) | 1 if name in moved else size
        for name, size in case.sizes.items()
    }
    ratio, share = (goal and goal * ODD_ALLOWANCE for goal in (case.goal_ratio, case.goal_share))
    return Case(case.name, case.make, sizes, ratio, share, "odd")


def all_cases(device: str, seed: int, data: Path | None) -> list[Case]:
    # On the CPU the largest cases shrink, so that no peer takes much over a second a call.
    side, million = (16_384, 1_000_000) if device == "cuda" else (4096, 200_000)
    main = main_cases(side, million)
    if device == "cpu":
        ratios = [CPU_RATIOS[case.name.split("-")[0]] for case in main]
        main = [Case(c.name, c.make, c.sizes, ratio) for c, ratio in zip(main, ratios, strict=True)]
    files = sorted(data.rglob("*.mtx")) if data else []
    return [
        *main,
        *geometry_cases(device, side),
        *(moved_to_odd(case, seed) for case in main),
        *(replace(case, group="extra") for case in extra_cases(side)),
        *(Case(f"aggregate-{f.stem}", partial(graph_file, f), group="data") for f in files),
    ]
