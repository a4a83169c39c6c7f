"""Which peers a problem is timed against."""

from dataclasses import dataclass
from functools import partial

from compiled import Compiler
from devices import Device, Gpu, Run
from problem import Form, Peer, Problem
from reference import Reference

KINDS = ("reference", "eager", "compile", "sparse", "vesin")
COLUMNS = (
    "reference",
    "eager direct",
    "eager product",
    "compile direct",
    "compile product",
    "sparse",
)


@dataclass(frozen=True)
class Peers:
    kinds: list[str]
    compiler: Compiler
    reference: Reference | None

    def of(self, problem: Problem, device: Device, compiled: bool) -> list[Peer]:
        def eager(form: Form) -> Run:
            return partial(form.function, *form.arguments, out=problem.out)

        peers = problem.sparse_peers(device)
        call = problem.reference_call()
        if (
            self.reference
            and isinstance(device, Gpu)
            and call
            and Reference.accepts(call, problem.out)
        ):
            prepare = partial(self.reference.prepare, call, problem.out, device.stream)
            peers.append(Peer("reference", prepare))
        for form in problem.forms():
            if form.eager_temporary_bytes <= device.temporary_bytes:
                peers.append(Peer(f"eager {form.name}", partial(eager, form)))
            if compiled:
                peers.append(Peer(f"compile {form.name}", partial(self.compiler.prepare, form)))
        return [peer for peer in peers if peer.column.split()[0] in self.kinds]
