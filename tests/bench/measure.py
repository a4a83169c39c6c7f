"""Times and checks one case."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cases import Case
from devices import Device, Gpu, Run
from limits import Limits
from peers import Peers
from problem import Problem

# Peers need not keep our promise, but past this error they have not done the job.
WRONG = 0.05


@dataclass
class Timing:
    column: str
    variant: str = ""
    us: float | None = None
    error: float | None = None
    failure: str | None = None


@dataclass
class Row:
    name: str
    group: str
    shape: str
    limit_us: float
    promised_error: float
    goal_ratio: float | None
    goal_share: float | None
    ours: Timing
    peers: list[Timing]
    costs: dict[str, float] = field(default_factory=dict)

    def best(self, column: str | None = None) -> Timing | None:
        sound = [p for p in self.peers if not p.failure and column in (None, p.column)]
        return min(sound, key=lambda peer: peer.us or 0, default=None)

    def ratio(self) -> float | None:
        best = self.best()
        return best.us / self.ours.us if best and best.us and self.ours.us else None

    def share(self) -> float | None:
        return self.limit_us / self.ours.us if self.ours.us else None

    def goal_met(self) -> bool | None:
        goal = self.goal_ratio or self.goal_share
        reached = self.ratio() if self.goal_ratio else self.share()
        return reached >= goal and not self.ours.failure if goal and reached else None


@contextmanager
def noting_failure(timing: Timing) -> Iterator[None]:
    try:
        yield
    except Exception as failure:  # noqa: BLE001 (one contender's failure must not end the run)
        timing.failure = f"{type(failure).__name__}: {failure}"


def time_and_check(
    timing: Timing, prepare: Callable[[], Run], bound: float, problem: Problem, device: Device
) -> Timing:
    with noting_failure(timing):
        seconds, result = device.time(prepare())
        timing.us = seconds * 1e6
        if not result.sum().isfinite():
            raise ArithmeticError("the output has entries that are unwritten or not finite")
        timing.error = problem.sample_error(result)
        if timing.error > bound:
            raise ArithmeticError(f"an error of {timing.error:.1e} is above {bound:.0e}")
    return timing


def host_cost(problem: Problem, gpu: Gpu) -> dict[str, float]:
    arguments = problem.our_arguments(gpu.library)
    seconds = gpu.host_seconds(problem.operator, arguments)
    kernels = gpu.kernels_launched(problem.our_run(gpu.library, arguments))
    launches = kernels * gpu.host_launch_seconds()
    return {"kernels": kernels, "host_us": seconds * 1e6, "host_launches_us": launches * 1e6}


def measure(case: Case, seed: int, device: Device, limits: Limits, peers: Peers) -> Row:
    problem = case.problem(device.kind, seed, device)
    promised = problem.promised_error[problem.draw.dtype]

    def ours() -> Run:
        return problem.our_run(device.library, problem.our_arguments(device.library))

    row = Row(
        name=case.name,
        group=case.group,
        shape=problem.shape,
        limit_us=limits.seconds(sum(t.nbytes for t in (*problem.inputs(), problem.out))) * 1e6,
        promised_error=promised,
        goal_ratio=case.goal_ratio,
        goal_share=case.goal_share,
        ours=time_and_check(Timing("ours"), ours, promised, problem, device),
        peers=[
            time_and_check(Timing(peer.column, peer.variant), peer.prepare, WRONG, problem, device)
            for peer in peers.of(problem, device, case.compiled)
        ],
    )
    if row.ours.us:
        with noting_failure(row.ours):
            row.costs = problem.set_up_cost(device)
            if isinstance(device, Gpu):
                row.costs |= host_cost(problem, device)
    return row
