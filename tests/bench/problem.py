"""What each operator gives the benchmark: inputs, our call, the peers' forms and a check."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray

from devices import Device, Run
from library import Library

Exact = NDArray[np.longdouble]


@dataclass(frozen=True)
class Form:
    """The operator in PyTorch. `function` takes the arguments, and optionally `out`."""

    name: str
    function: Callable[..., torch.Tensor]
    arguments: tuple[Any, ...]
    eager_temporary_bytes: int = 0


@dataclass(frozen=True)
class Peer:
    """One way to do the job. The table shows the fastest variant of each column."""

    column: str
    prepare: Callable[[], Run]
    variant: str = ""


@dataclass(frozen=True)
class ReferenceCall:
    """The arguments of a reference kernel's launcher, without its output."""

    file: str
    tensors: tuple[torch.Tensor, ...]
    numbers: tuple[float, ...] = ()


class Draw:
    """Seeded random numbers, made on the device."""

    def __init__(self, device: str, dtype: torch.dtype, seed: int) -> None:
        self.device = device
        self.dtype = dtype
        self._source: dict[str, Any] = {
            "device": device,
            "generator": torch.Generator(device).manual_seed(seed),
        }

    @staticmethod
    def for_case(name: str, device: str, seed: int) -> "Draw":
        return Draw(device, torch.float64 if name.endswith("-f64") else torch.float32, seed)

    def normal(self, *shape: int) -> torch.Tensor:
        return torch.randn(shape, dtype=self.dtype, **self._source)

    def uniform(self, *shape: int) -> torch.Tensor:
        return torch.rand(shape, dtype=self.dtype, **self._source)

    def integers(self, low: int, high: int, count: int) -> torch.Tensor:
        return torch.randint(low, high, (count,), **self._source)

    def permutation(self, count: int) -> torch.Tensor:
        return torch.randperm(count, **self._source)


class Problem(ABC):
    operator: ClassVar[str]
    promised_error: ClassVar[dict[torch.dtype, float]]

    def __init__(self, draw: Draw, shape: str, output_shape: tuple[int, ...]) -> None:
        self.draw = draw
        self.shape = shape
        self._output_shape = output_shape

    @cached_property
    def out(self) -> torch.Tensor:
        return torch.empty(self._output_shape, dtype=self.draw.dtype, device=self.draw.device)

    @abstractmethod
    def inputs(self) -> list[torch.Tensor]:
        """What any implementation must read."""

    @abstractmethod
    def our_arguments(self, library: Library) -> tuple[object, ...]:
        """The arguments of rdl_<operator>."""

    @abstractmethod
    def forms(self) -> list[Form]: ...

    @abstractmethod
    def sample_error(self, result: torch.Tensor) -> float:
        """The largest error in a sample, in the measure that the library's promise uses."""

    def reference_call(self) -> ReferenceCall | None:
        """None without a reference kernel, or outside its own limits."""
        return None

    def sparse_peers(self, device: Device) -> list[Peer]:
        return []

    def set_up_cost(self, device: Device) -> dict[str, float]:
        return {}

    def our_run(self, library: Library, arguments: tuple[object, ...]) -> Run:
        def run() -> torch.Tensor:
            library.call(self.operator, *arguments)
            return self.out

        return run


def sample(extent: int, count: int) -> list[int]:
    """About `count` indices below `extent`, always with both ends, where tails go wrong."""
    inner = np.random.default_rng(extent).integers(0, extent, count)
    return sorted({0, extent - 1, *inner.tolist()})


def widen(tensor: torch.Tensor) -> Exact:
    return tensor.cpu().numpy().astype(np.longdouble)
