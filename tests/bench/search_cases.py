"""The structures that the neighbour search is timed on, and the speed that each aims at."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from problem import Draw
from structures import Structure, droplet, fcc, molecules, perturbed, read_xyz, shuffled

CPU_RATIO = 2.0


@dataclass(frozen=True)
class SearchCase:
    name: str
    make: Callable[[Draw], Structure]
    goal_us: float | None = None  # with a reserved capacity
    goal_twice: str | None = None  # at most twice the time of this earlier case
    goal_ratio: float | None = None  # the peer's time over ours, self-sized
    group: str = "main"


def crystal(side: int, goal_us: float | None = None, suffix: str = "-f64") -> SearchCase:
    make = partial(fcc, repeats=(side, side, side))
    return SearchCase(f"neighbors-fcc-{4 * side**3}{suffix}", make, goal_us)


def search_cases(device: str, data: Path | None) -> list[SearchCase]:
    side = 32 if device == "cuda" else 16
    single = SearchCase("neighbors-batch-of-1-f64", partial(fcc, repeats=(10, 20, 25)))
    proteins = sorted(data.rglob("dhfr_solvated.xyz"))[:1] if data else []
    cases = [
        crystal(4, 20),
        crystal(16, 60),
        crystal(32, 250),
        *([crystal(64, 1700)] if device == "cuda" else []),
        crystal(side, suffix="-f32"),
        SearchCase("neighbors-perturbed-f64", partial(perturbed, repeats=(side, side, side))),
        SearchCase("neighbors-shuffled-f64", partial(shuffled, repeats=(side, side, side))),
        *(
            SearchCase("neighbors-dhfr-f64", partial(read_xyz, path=path), group="data")
            for path in proteins
        ),
        single,
        SearchCase(
            "neighbors-batch-of-1000-f64", partial(molecules, count=1000), goal_twice=single.name
        ),
        SearchCase("neighbors-droplet-f64", partial(droplet, radius=40, box=1000)),
    ]
    if device == "cuda":
        return cases
    return [c if c.goal_twice else replace(c, goal_us=None, goal_ratio=CPU_RATIO) for c in cases]
