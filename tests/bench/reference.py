"""The CUDA kernels of a reference folder, built with nvcc against the stand-in for PyTorch.

Each file is a Python module that hands a CUDA source to `load_inline`. It is parsed, never run.
"""

import ast
import ctypes
import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from ctypes import c_double, c_int64, c_void_p
from pathlib import Path

import torch

from devices import Run
from problem import ReferenceCall

FILES = ("covariance", "expansion", "aggregation")
ENTRY = """
extern "C" int launch_reference(const torch::Tensor* tensors, int64_t count, const double* numbers,
                                cudaStream_t stream) {
  return standin::launch(LAUNCHER, {tensors, numbers, tensors[count - 1], stream});
}
"""


class TensorView(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("shape", ctypes.POINTER(c_int64)), ("rank", c_int64))


def source_and_flags(path: Path) -> tuple[str, list[str]]:
    source, flags = "", []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Constant) and "__global__" in str(node.value):
            source = str(node.value)
        if isinstance(node, ast.keyword) and node.arg == "extra_cuda_cflags":
            flags = ast.literal_eval(node.value)
    launcher = re.search(r"(\w+)\(\s*torch::Tensor", source)
    if launcher is None:
        raise RuntimeError(f"{path} has no CUDA source with a function that takes tensors")
    # A launch on the default stream cannot be captured, so it is given the benchmark's.
    on_our_stream = r"<<<\1, 0, at::cuda::getCurrentCUDAStream()>>>"
    source = re.sub(r"<<<([^,<>]+,[^,<>]+)>>>", on_our_stream, source)
    return source + ENTRY.replace("LAUNCHER", launcher[1]), flags


def build(path: Path, architecture: str) -> ctypes.CDLL:
    source, flags = source_and_flags(path)
    nvcc = shutil.which("nvcc") or f"{os.environ.get('CUDA_HOME', '/usr/local/cuda')}/bin/nvcc"
    standin = Path(__file__).parent / "standin"
    with tempfile.TemporaryDirectory() as folder:
        unit, module = Path(folder, "kernel.cu"), Path(folder, f"{path.stem}.so")
        unit.write_text(source, encoding="utf-8")
        command = [nvcc, "-std=c++17", f"-arch={architecture}", "-shared", "-Xcompiler=-fPIC"]
        command += [*flags, f"-I{standin}", str(unit), "-o", str(module)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise RuntimeError(f"nvcc failed on {path}: {result.stderr}")
        return ctypes.CDLL(str(module))


class Reference:
    """Builds in the background from the start; `wait` before timing anything."""

    def __init__(self, folder: Path, architecture: str) -> None:
        self._pool = ThreadPoolExecutor(len(FILES))
        self._modules: dict[str, Future[ctypes.CDLL]] = {
            name: self._pool.submit(build, folder / f"{name}.txt", architecture) for name in FILES
        }

    def wait(self) -> None:
        self._pool.shutdown()

    @staticmethod
    def accepts(call: ReferenceCall, out: torch.Tensor) -> bool:
        """Every reference kernel works in f32 with 32-bit offsets."""
        return out.dtype == torch.float32 and all(t.numel() < 2**31 for t in (*call.tensors, out))

    def prepare(self, call: ReferenceCall, out: torch.Tensor, stream: c_void_p) -> Run:
        launch = self._modules[call.file].result().launch_reference
        tensors = (*call.tensors, out)
        views = (TensorView * len(tensors))(
            *(TensorView(t.data_ptr(), (c_int64 * t.dim())(*t.shape), t.dim()) for t in tensors)
        )
        numbers = (c_double * len(call.numbers))(*call.numbers)

        def run() -> torch.Tensor:
            status = launch(views, c_int64(len(tensors)), numbers, stream)
            if status != 0:
                raise RuntimeError(f"the reference kernel's launch gave CUDA error {status}")
            return out

        return run
