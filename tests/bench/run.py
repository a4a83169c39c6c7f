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

from cases import SETS, all_cases
from compiled import Compiler, configure_torch
from devices import Cpu, Device, Gpu
from limits import measure_limits
from measure import measure
from peers import KINDS, Peers
from reference import Reference
from report import Report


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
    add("--threads", type=int, default=torch.get_num_threads(), help="for us and PyTorch alike")
    add("--cases", type=pattern, default="", help="a regular expression to find in a case's name")
    add("--set", type=some_of(SETS), default="all", help=f"some of {','.join(SETS)}")
    add("--peers", type=some_of(KINDS), default="all", help=f"none, or some of {','.join(KINDS)}")
    add("--reference", type=folder, help="the folder of the CUDA kernels to beat")
    add(
        "--data",
        type=folder,
        default=os.environ.get("RADIALIS_TEST_DATA") or None,
        help="a folder with Matrix Market graphs (default: $RADIALIS_TEST_DATA)",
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


def main() -> int:
    options = parse_options()
    cases = all_cases(options.device, options.seed, options.data)
    cases = [c for c in cases if c.group in options.set and options.cases.search(c.name)]
    if not cases:
        sys.exit("no case matches; --list alone names them all")
    if options.list:
        print("\n".join(f"{case.name:28}{case.group}" for case in cases))
        return 0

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
        compiler.fill_cache(cases)
    if reference:
        reference.wait()

    limits = measure_limits(device)
    setting = {
        "device": device.library.device_name(),
        "threads": options.threads,
        "torch": torch.__version__,
        "compile_mode": mode,
        "seed": options.seed,
    }
    report = Report(setting, limits, options.peers, options.json)
    peers = Peers(options.peers, compiler, reference)
    for case in cases:
        report.add(measure(case, options.seed, device, limits, peers))
    report.print_costs()
    return int(any(row.ours.failure for row in report.rows))


if __name__ == "__main__":
    sys.exit(main())
