"""Usage: tidy.py BUILD [SOURCE...]. Runs clang-tidy over the sources that the build compiles.

Clang does not know all the options of GCC and nvcc, so it gets only those that affect parsing.
"""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PARSING_OPTIONS = ("-I", "-D", "-U", "-std=", "--std=", "-isystem", "-fopenmp", "-m")


def parsing_options(command: list[str]) -> list[str]:
    return [
        word.replace("-isystem=", "-isystem")
        for previous, word in zip(["", *command], command, strict=False)
        if word.startswith(PARSING_OPTIONS) or previous == "-isystem"
    ]


def cuda_options(nvcc: str) -> list[str]:
    toolkit = Path(shutil.which(nvcc) or nvcc).resolve().parents[1]
    return [
        "-xcuda",
        "--cuda-host-only",
        f"--cuda-path={toolkit}",
        f"-isystem{toolkit}/include",
        f"-isystem{toolkit}/include/cccl",
        "-Wno-unknown-cuda-version",
        f"--include={Path(__file__).resolve().with_name('cuda_stores.cuh')}",
    ]


def openmp_options(compiler: str) -> list[str]:
    """clang-tidy comes without omp.h, so it borrows the compiler's."""
    folder = subprocess.check_output([compiler, "-print-file-name=include"], text=True)
    return ["-idirafter", folder.strip()]


def is_clean(build: Path, source: Path, command: list[str]) -> bool:
    options = parsing_options(command)
    if source.suffix == ".cu":
        options += cuda_options(command[0])
    elif "-fopenmp" in options:
        options += openmp_options(command[0])
    run = subprocess.run(
        ["clang-tidy", "--quiet", source, "--", *options],
        cwd=build,
        capture_output=True,
        text=True,
        check=False,
    )
    if run.returncode != 0:
        print(run.stdout or run.stderr, end="", flush=True)
    return run.returncode == 0


def main(build: Path, chosen: set[Path]) -> int:
    commands = [
        ((build / entry["file"]).resolve(), shlex.split(entry["command"]))
        for entry in json.loads((build / "compile_commands.json").read_text())
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [
            pool.submit(is_clean, build, source, command)
            for source, command in commands
            if not chosen or source in chosen
        ]
    return 0 if runs and all(run.result() for run in runs) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), {Path(name).resolve() for name in sys.argv[2:]}))
