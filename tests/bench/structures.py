"""The atoms that neighbour lists are timed on. Lengths are in angstrom."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from problem import Draw

CUTOFF = 5.0
LATTICE_CONSTANT = 4.0


@dataclass(frozen=True)
class Structure:
    positions: Tensor
    cell: Tensor | None = None  # periodic along all three vectors, or open
    systems: Tensor | None = None  # as rdl_neighbors_update takes them


def grid(draw: Draw, *counts: int) -> Tensor:
    axes = (torch.arange(count, dtype=draw.dtype, device=draw.device) for count in counts)
    return torch.cartesian_prod(*axes)


def fcc(draw: Draw, repeats: tuple[int, int, int]) -> Structure:
    """42 neighbours an atom, none of them near the cutoff."""
    corners = grid(draw, *repeats)
    basis = corners.new_tensor([[0, 0, 0], [0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]])
    positions = (corners[:, None] + basis).reshape(-1, 3)
    cell = corners.new_tensor(repeats).diag()
    return Structure(positions * LATTICE_CONSTANT, cell * LATTICE_CONSTANT)


def perturbed(draw: Draw, repeats: tuple[int, int, int]) -> Structure:
    """As warm as a solid near melting, so that rows differ in length."""
    crystal = fcc(draw, repeats)
    noise = 0.2 * draw.normal(*crystal.positions.shape)
    return replace(crystal, positions=crystal.positions + noise)


def shuffled(draw: Draw, repeats: tuple[int, int, int]) -> Structure:
    warm = perturbed(draw, repeats)
    return replace(warm, positions=warm.positions[draw.permutation(len(warm.positions))])


def droplet(draw: Draw, radius: float, box: float) -> Structure:
    """A ball of atoms in the middle of an otherwise empty periodic cube."""
    across = math.ceil(2 * radius / LATTICE_CONSTANT)
    points = perturbed(draw, (across, across, across)).positions - radius
    ball = points[points.square().sum(-1) < radius**2]
    return Structure(ball + box / 2, ball.new_full((3,), box).diag())


def molecules(draw: Draw, count: int) -> Structure:
    """Open systems of 20 atoms on average, in pairs of 20 - k and 20 + k, all in the same place."""
    spread = draw.integers(0, 9, count // 2)
    sizes = torch.stack([20 - spread, 20 + spread], dim=1).flatten()
    systems = torch.stack([sizes.cumsum(0) - sizes, sizes, sizes], dim=1)
    return Structure(6 * draw.uniform(int(sizes.sum()), 3), systems=systems.int())


def read_xyz(draw: Draw, path: Path) -> Structure:
    lines = path.read_text().splitlines()
    table = np.loadtxt(lines[2 : 2 + int(lines[0])], usecols=(1, 2, 3))
    positions = torch.tensor(table, dtype=draw.dtype, device=draw.device)
    lattice = re.search(r'Lattice="([^"]*)"', lines[1])
    if lattice is None:
        return Structure(positions)
    cell = positions.new_tensor([float(word) for word in lattice[1].split()])
    return Structure(positions, cell.reshape(3, 3))
