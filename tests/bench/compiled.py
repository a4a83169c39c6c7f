"""The torch.compile peers. Worker processes fill Inductor's cache first, side by side."""

import contextlib
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from cases import Case
from devices import Run
from problem import Form


class CompiledOnlyError(Exception):
    """Stops a worker before its kernels run: tuned on a shared GPU, they would choose badly."""


def stop(*_: object) -> None:
    raise CompiledOnlyError


@dataclass(frozen=True)
class Compiler:
    """Holds all that Inductor's cache key depends on, so workers and the timed run agree."""

    device: str
    threads: int
    seed: int
    mode: str

    def prepare(self, form: Form, runnable: bool = True) -> Run:
        # Imported late: it takes seconds, which a run without these peers should not pay.
        from torch import _dynamo, _inductor

        def backend(graph: Any, inputs: Any) -> Any:
            options = _inductor.list_mode_options(self.mode)
            function = _inductor.compile(graph, inputs, options)
            return function if runnable else stop

        # Forget earlier shapes, which would count towards the limit on recompilations.
        _dynamo.reset()
        function = torch.compile(form.function, backend=backend, dynamic=False, fullgraph=True)
        return partial(function, *form.arguments)

    def fill_cache(self, cases: list[Case]) -> None:
        """A worker's failure only leaves its work to the timed run, which reports it."""
        # Inductor's own pool would be started once by each worker.
        os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
        workers = min(len(cases), len(os.sched_getaffinity(0)) - 1, 16)
        if workers < 2:
            return
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            wait([pool.submit(self._compile, case) for case in cases])

    def _compile(self, case: Case) -> None:
        # The cache key is a pickle, which names some of torch's constants after the first module
        # that holds them. In a worker that is this alias of the script, and no key would match.
        sys.modules.pop("__mp_main__", None)
        configure_torch(self.threads)
        for form in case.problem(self.device, self.seed).forms():
            with contextlib.suppress(CompiledOnlyError):
                self.prepare(form, runnable=False)()
        torch.cuda.empty_cache()


def configure_torch(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_float32_matmul_precision("highest")
