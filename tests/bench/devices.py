"""How a call is timed on each kind of device. Ours and a peer's go through the same method."""

import ctypes
import math
import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from ctypes import c_int32, c_int64, c_void_p
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from library import Library, Probe, address

# Does the work once and returns the tensor that it wrote.
Run = Callable[[], torch.Tensor]
Result = TypeVar("Result")


class ForeignArray:
    """Describes a vector that another library owns, to NumPy or to PyTorch."""

    def __init__(self, data: c_void_p, count: int, dtype: torch.dtype) -> None:
        self.__array_interface__ = self.__cuda_array_interface__ = {
            "data": (data.value, False),
            "shape": (count,),
            "typestr": torch.empty(0, dtype=dtype).numpy().dtype.str,
            "version": 2,
        }


class Device(ABC):
    # The largest temporary that an eager peer may make.
    temporary_bytes: int
    SAMPLE_SECONDS = 2e-3
    TOTAL_SECONDS: float

    def __init__(self, build: Path, kind: str) -> None:
        self.kind = kind
        self.library = Library(build, kind)

    @abstractmethod
    def time(self, run: Run) -> tuple[float, torch.Tensor]:
        """The median seconds for one run, and what the timed runs wrote over NaN."""

    @abstractmethod
    def memset(self, tensor: torch.Tensor) -> torch.Tensor: ...

    @abstractmethod
    def view(self, data: c_void_p, count: int, dtype: torch.dtype) -> torch.Tensor:
        """A vector in this device's memory, with no copy."""

    def synchronize(self) -> None:
        self.library.call("context_synchronize", self.library.context)

    def forget_error(self) -> None:
        """Keeps a peer's failed call from being blamed on the next one."""
        return

    def launch_floor(self) -> float:
        """The seconds that a call with no work takes."""
        return 0.0

    def wall_seconds(self, work: Callable[[], object]) -> float:
        self.synchronize()
        start = time.perf_counter()
        result = work()
        self.synchronize()
        seconds = time.perf_counter() - start
        del result  # Freeing it is not part of the work.
        return seconds

    def wall_time(self, run: Callable[[], Result]) -> tuple[float, Result]:
        """The median seconds for one of many runs by the host's clock, waits included."""
        estimate = self.wall_seconds(run)
        calls = repeats(self.SAMPLE_SECONDS, estimate, 1, 200)
        samples = []
        for _ in range(repeats(self.TOTAL_SECONDS, calls * estimate, 3, 25)):
            start = time.perf_counter()
            result = back_to_back(run, calls)
            self.synchronize()
            samples.append((time.perf_counter() - start) / calls)
        return statistics.median_low(samples), result


def repeats(budget: float, seconds: float, least: int, most: int) -> int:
    return max(least, min(most, int(budget / seconds)))


class Cpu(Device):
    temporary_bytes = 2**30
    TOTAL_SECONDS = 0.25

    def __init__(self, build: Path, threads: int) -> None:
        super().__init__(build, "cpu")
        self.library.call("context_set_threads", self.library.context, c_int32(threads))
        # Keep freed memory, or page faults would be most of the time of a peer that allocates.
        m_trim_threshold, m_mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(m_trim_threshold, -1)
        libc.mallopt(m_mmap_max, 0)

    def time(self, run: Run) -> tuple[float, torch.Tensor]:
        run().fill_(math.nan)
        return self.wall_time(run)

    def view(self, data: c_void_p, count: int, dtype: torch.dtype) -> torch.Tensor:
        return torch.from_numpy(np.asarray(ForeignArray(data, count, dtype)))

    def memset(self, tensor: torch.Tensor) -> torch.Tensor:
        ctypes.memset(tensor.data_ptr(), 1, tensor.nbytes)
        return tensor


class Gpu(Device):
    GRAPH_SECONDS = 4e-3
    TOTAL_SECONDS = 30e-3

    def __init__(self, build: Path) -> None:
        # The default stream cannot be captured, so all work goes on this one.
        self._stream = torch.cuda.Stream()
        torch.cuda.set_stream(self._stream)
        super().__init__(build, "cuda")
        self.stream = c_void_p(self._stream.cuda_stream)
        self.library.call("context_set_stream", self.library.context, self.stream)
        self.temporary_bytes = torch.cuda.mem_get_info()[1] // 6
        self._probe = Probe(build, "cuda_probe")
        self._host_cost = Probe(build, "host_cost")

    def time(self, run: Run) -> tuple[float, torch.Tensor]:
        run()
        estimate = self.wall_seconds(run)
        calls = repeats(
            self.GRAPH_SECONDS, estimate, 3 if estimate < self.GRAPH_SECONDS else 1, 400
        )
        replays = repeats(self.TOTAL_SECONDS, calls * estimate, 2, 9)
        graph, result = self._capture(run, calls)
        graph.instantiate()
        result.fill_(math.nan)
        marks = [torch.cuda.Event(enable_timing=True) for _ in range(replays + 1)]
        marks[0].record()
        for mark in marks[1:]:
            graph.replay()
            mark.record()
        torch.cuda.synchronize()
        milliseconds = statistics.median_low(a.elapsed_time(b) for a, b in pairwise(marks))
        return milliseconds / 1e3 / calls, result

    def memset(self, tensor: torch.Tensor) -> torch.Tensor:
        self._probe.call("probe_memset", address(tensor), c_int64(tensor.nbytes), self.stream)
        return tensor

    def view(self, data: c_void_p, count: int, dtype: torch.dtype) -> torch.Tensor:
        return torch.as_tensor(ForeignArray(data, count, dtype), device="cuda")

    def synchronize(self) -> None:
        torch.cuda.synchronize()  # A peer may use another stream.

    def forget_error(self) -> None:
        ctypes.CDLL(f"libcudart.so.{torch.version.cuda.split('.')[0]}").cudaGetLastError()

    def launch_floor(self) -> float:
        nothing = torch.empty(1, device="cuda")

        def launch() -> torch.Tensor:
            self._probe.call("probe_launch_empty", c_int64(1), self.stream)
            return nothing

        return self.time(launch)[0]

    def kernels_launched(self, run: Run) -> int:
        graph, _ = self._capture(run, 1)
        return int(self._probe.call("probe_kernel_nodes", c_void_p(graph.raw_cuda_graph())))

    def host_seconds(self, operator: str, arguments: tuple[object, ...]) -> float:
        """What one call of rdl_<operator> costs the host."""
        return self._host_median(self._host_cost, f"host_cost_{operator}", *arguments)

    def host_launch_seconds(self) -> float:
        return self._host_median(self._probe, "probe_launch_empty", self.stream)

    def _host_median(self, probe: Probe, function: str, *arguments: object) -> float:
        samples = []
        for _ in range(15):
            # Short bursts into an empty queue, so that no launch waits for room in it.
            torch.cuda.synchronize()
            # The first call after a long wait finds the processor cold.
            probe.call(function, c_int64(1), *arguments)
            samples.append(probe.call(function, c_int64(16), *arguments))
        torch.cuda.synchronize()
        return statistics.median(samples)

    def _capture(self, run: Run, calls: int) -> tuple[torch.cuda.CUDAGraph, torch.Tensor]:
        graph = torch.cuda.CUDAGraph(keep_graph=True)
        with torch.cuda.graph(graph, stream=self._stream):
            result = back_to_back(run, calls)
        return graph, result


def back_to_back(run: Callable[[], Result], calls: int) -> Result:
    for _ in range(calls - 1):
        run()
    return run()
