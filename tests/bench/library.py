"""The C API through ctypes, over PyTorch's tensors."""

import ctypes
from ctypes import c_double, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any

import torch

BACKENDS = {"cpu": 1, "cuda": 2}
DTYPES = {torch.float32: 1, torch.float64: 2, torch.int32: 3, torch.int64: 4}
SET = SUM = GAUSSIAN = SQUARED_EXPONENTIAL = c_int32(0)


class Handle:
    """Owns one rdl_<kind>, and can be passed to ctypes in its place."""

    def __init__(self, destroy: Any, pointer: c_void_p) -> None:
        self._destroy = destroy
        self._as_parameter_ = pointer
        self.memory: torch.Tensor | None = None

    def __del__(self) -> None:
        self._destroy(self._as_parameter_)


class Library:
    """libradialis with one context. Callers give every number its C type."""

    def __init__(self, build: Path, backend: str) -> None:
        self._native = ctypes.CDLL(str(build / "libradialis.so"))
        self._native.rdl_last_error.restype = ctypes.c_char_p
        self.context = self.open(
            "context", "context_create", c_int32(BACKENDS[backend]), c_int32(-1)
        )

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self._native, f"rdl_{name}")(*arguments) != 0:
            raise RuntimeError(self._native.rdl_last_error().decode())

    def create(self, kind: str, *arguments: object) -> Handle:
        return self.open(kind, f"{kind}_create", self.context, *arguments)

    def wrap(self, tensor: torch.Tensor) -> Handle:
        extents = c_int64 * tensor.dim()
        buffer = self.open(
            "buffer",
            "buffer_wrap",
            self.context,
            c_int32(DTYPES[tensor.dtype]),
            c_int32(tensor.dim()),
            extents(*tensor.shape),
            extents(*tensor.stride()),
            address(tensor),
        )
        buffer.memory = tensor
        return buffer

    def device_name(self) -> str:
        name = ctypes.c_char_p()
        self.call("context_device_name", self.context, ctypes.byref(name))
        return (name.value or b"").decode()

    def open(self, kind: str, name: str, *arguments: object) -> Handle:
        """The new handle that rdl_<name> writes to its last argument."""
        pointer = c_void_p()
        self.call(name, *arguments, ctypes.byref(pointer))
        return Handle(self._native[f"rdl_{kind}_destroy"], pointer)


class Probe:
    """One of the benchmark's compiled helpers, whose functions each return a measurement."""

    def __init__(self, build: Path, name: str) -> None:
        self._native = ctypes.CDLL(str(build / "tests" / "bench" / f"lib{name}.so"))

    def call(self, name: str, *arguments: object) -> float:
        function = getattr(self._native, name)
        function.restype = c_double
        result: float = function(*arguments)
        if result < 0:
            raise RuntimeError(f"{name} failed")
        return result


def address(tensor: torch.Tensor) -> c_void_p:
    return c_void_p(tensor.data_ptr())
