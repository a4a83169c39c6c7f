"""What the hardware allows, measured in the same run as the operators."""

from ctypes import c_double
from dataclasses import dataclass

import torch

from devices import Device

FILL_BYTES = 2**30


@dataclass(frozen=True)
class Limits:
    write_bytes_per_second: dict[str, float]
    launch_seconds: float

    def seconds(self, bytes_moved: int) -> float:
        return max(self.launch_seconds, bytes_moved / max(self.write_bytes_per_second.values()))


def measure_limits(device: Device) -> Limits:
    memory = torch.empty(FILL_BYTES // 4, dtype=torch.float32, device=device.kind)
    buffer = device.library.wrap(memory)

    def our_fill() -> torch.Tensor:
        device.library.call("buffer_fill", buffer, c_double(1.5))
        return memory

    fills = {
        "memset": lambda: device.memset(memory),
        "torch fill": lambda: memory.fill_(1.5),
        "rdl_buffer_fill": our_fill,
    }
    rates = {name: FILL_BYTES / device.time(fill)[0] for name, fill in fills.items()}
    return Limits(rates, device.launch_floor())
