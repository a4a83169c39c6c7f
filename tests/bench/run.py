"""Times Radialis against its peers and the hardware's limit, and checks every result.

Exits with 1 if one of our calls fails or is less accurate than promised. A missed speed goal is
shown in the table and does not change the exit status.
"""

import argparse
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

import torch

from cases import SETS, Case, all_cases
from compiled import Compiler, configure_torch
from devices import Cpu, Device, Gpu
from limits import measure_limits
from measure import measure
from measure_search import measure_search
from peers import KINDS, Peers
from reference import Reference
from report import NAME_WIDTH, Report
from search_cases import SearchCase, search_cases
from vesin_peer import Vesin


def some_of(choices: tuple[str, ...]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = {"all": list(choices), "none": []}.get(text, text.split(","))
        if not set(names) <= set(choices):
            raise argparse.ArgumentTypeError(f"give all, none or some of {','.join(choices)}")
        return names

    return parse


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text} is no regular expression: {error}") from error


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=folder, default="build", help="the build folder")
    add("--device", choices=("cuda", "cpu"), help="default: cuda where there is a GPU")
    add("--threads", type=int, default=torch.get_num_threads(), help="for us and the peers alike")
    add("--cases", type=pattern, default="", help="a regular expression to find in a case's name")
    add("--set", type=some_of(SETS), default="all", help=f"some of {','.join(SETS)}")
    add("--peers", type=some_of(KINDS), default="all", help=f"none, or some of {','.join(KINDS)}")
    add("--reference", type=folder, help="the folder of the CUDA kernels to beat")
    add(
        "--data",
        type=folder,
        default=os.environ.get("RADIALIS_TEST_DATA") or None,
        help="a folder with Matrix Market graphs and dhfr_solvated.xyz (default: $RADIALIS_TEST_DATA)",
    )
    add("--autotune", action="store_true", help="torch.compile's max-autotune; takes far longer")
    add("--seed", type=int, default=0, help="of the inputs and the odd sizes")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    add("--list", action="store_true", help="name the chosen cases and stop")
    options = parser.parse_args()
    if options.threads < 1:
        parser.error("--threads must be at least 1")
    options.device = options.device or ("cuda" if torch.cuda.is_available() else "cpu")
    if options.device == "cpu" or not options.reference:
        options.peers = [kind for kind in options.peers if kind != "reference"]
    return options


def open_device(options: argparse.Namespace) -> Device:
    if options.device == "cuda" and not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU; use --device cpu")
    try:
        return (
            Gpu(options.build) if options.device == "cuda" else Cpu(options.build, options.threads)
        )
    except (OSError, RuntimeError) as error:
        sys.exit(f"cannot use the build in {options.build} on {options.device}: {error}")


def open_vesin(device: Device, threads: int) -> Vesin | None:
    try:
        return Vesin(device, threads)
    except (ImportError, OSError, AttributeError) as error:
        print(f"neighbour lists have no peer and no check: {error}", file=sys.stderr)
        return None


def main() -> int:
    options = parse_options()

    def chosen(case: Case | SearchCase) -> bool:
        return case.group in options.set and bool(options.cases.search(case.name))

    searches = [c for c in search_cases(options.device, options.data) if chosen(c)]
    cases = [c for c in all_cases(options.device, options.seed, options.data) if chosen(c)]
    everything: list[Case | SearchCase] = [*searches, *cases]
    if not everything:
        sys.exit("no case matches; --list alone names them all")
    if options.list:
        print("\n".join(f"{case.name:{NAME_WIDTH}}{case.group}" for case in everything))
        return 0

    compiled = [case for case in cases if case.compiled]
    if not compiled:
        options.peers = [kind for kind in options.peers if kind != "compile"]
    configure_torch(options.threads)
    device = open_device(options)
    mode = "max-autotune-no-cudagraphs" if options.autotune else "default"
    compiler = Compiler(options.device, options.threads, options.seed, mode)
    reference = None
    if "reference" in options.peers:
        major, minor = torch.cuda.get_device_capability()
        reference = Reference(options.reference, f"sm_{major}{minor}")
    if "compile" in options.peers:
        print("compiling the peers", file=sys.stderr, flush=True)
        compiler.fill_cache(compiled)
    if reference:
        reference.wait()

    vesin = open_vesin(device, options.threads) if searches and "vesin" in options.peers else None
    limits = measure_limits(device)
    setting = {
        "device": device.library.device_name(),
        "threads": options.threads,
        "torch": torch.__version__,
        "vesin": vesin.version if vesin else None,
        "compile_mode": mode,
        "seed": options.seed,
    }
    report = Report(setting, limits, options.peers, options.json)
    for search in searches:
        report.add_search(measure_search(search, options.seed, device, vesin, report.searches))
    peers = Peers(options.peers, compiler, reference)
    for case in cases:
        report.add(measure(case, options.seed, device, limits, peers))
    report.print_costs()
    searches_failed = any(row.failed() for row in report.searches)
    return int(searches_failed or any(row.ours.failure for row in report.rows))


if __name__ == "__main__":
    sys.exit(main())
