"""The square graphs that aggregation is timed on."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from problem import Draw


@dataclass(frozen=True)
class Graph:
    row_ptr: Tensor
    col_idx: Tensor
    row_of_edge: Tensor

    @property
    def rows(self) -> int:
        return len(self.row_ptr) - 1

    @staticmethod
    def from_edges(rows: int, row: Tensor, column: Tensor, merge_repeats: bool = False) -> "Graph":
        """Columns ascend within a row."""
        keys = row * rows + column
        keys = keys.unique() if merge_repeats else keys.sort().values
        row = keys // rows
        row_ptr = torch.searchsorted(row, torch.arange(rows + 1, device=row.device))
        return Graph(row_ptr.int(), (keys % rows).int(), row.int())


def random_graph(draw: Draw, rows: int) -> Graph:
    """16 to 24 edges a row, to anywhere."""
    row = torch.repeat_interleave(draw.integers(16, 25, rows))
    return Graph.from_edges(rows, row, draw.integers(0, rows, len(row)))


def flat_index(cell: Tensor, cells: int) -> Tensor:
    return (cell[:, 0] * cells + cell[:, 1]) * cells + cell[:, 2]


def cell_of(fractions: Tensor, cells: int) -> Tensor:
    return (fractions * cells).long().clamp_(max=cells - 1)


def liquid(draw: Draw, atoms: int) -> tuple[Tensor, float]:
    """Uniform fractions of a periodic cube, sorted by cell, and the side that gives an atom 52
    neighbours within a cutoff of 1."""
    side = (atoms * (4 / 3 * math.pi) / 52) ** (1 / 3)
    fractions = draw.uniform(atoms, 3)
    order = flat_index(cell_of(fractions, int(side)), int(side)).argsort(stable=True)
    return fractions[order], side


def radius_graph(draw: Draw, atoms: int) -> Graph:
    """The pairs of the liquid."""
    fractions, side = liquid(draw, atoms)
    cells = int(side)
    cell = cell_of(fractions, cells)
    cell_of_atom = flat_index(cell, cells)
    starts = torch.searchsorted(cell_of_atom, torch.arange(cells**3 + 1, device=draw.device))

    rows, columns = [], []
    for step in torch.tensor(list(itertools.product((-1, 0, 1), repeat=3)), device=draw.device):
        other = flat_index((cell + step) % cells, cells)
        counts = starts[other + 1] - starts[other]
        row = torch.repeat_interleave(counts)
        column = torch.arange(len(row), device=draw.device)
        column += (starts[other + 1] - counts.cumsum(0))[row]
        apart = fractions[column] - fractions[row]
        near = ((apart - apart.round()).square().sum(-1) < side**-2) & (row != column)
        rows.append(row[near])
        columns.append(column[near])
    return Graph.from_edges(atoms, torch.cat(rows), torch.cat(columns))


def power_law_graph(draw: Draw, rows: int) -> Graph:
    """Like symmetrised citations (Chung and Lu's model), with the hubs anywhere in the order.

    The constants give 170,000 rows 2.3 million edges and a longest row of 19,000.
    """
    exponent, pairs = 0.735, int(6.93 * rows)
    # Summed on the host: a scan on a GPU rounds differently from run to run.
    cumulative = (torch.arange(1, rows + 1, dtype=torch.float64) ** -exponent).cumsum(0)
    cumulative = (cumulative / cumulative[-1]).to(draw.device)
    ranks = torch.searchsorted(cumulative, draw.uniform(2, pairs).double())
    ends = draw.permutation(rows)[ranks]
    return Graph.from_edges(rows, ends.flatten(), ends.flip(0).flatten(), merge_repeats=True)


def read_graph(path: Path, draw: Draw) -> Graph:
    """The pattern of a Matrix Market file."""
    lines = path.read_text().splitlines()
    table = torch.from_numpy(np.loadtxt(lines, np.int64, comments="%", usecols=(0, 1)))
    ends = table[1:].T.to(draw.device) - 1
    if "general" not in lines[0].lower():
        ends = torch.cat([ends, ends.flip(0)], dim=1)
    return Graph.from_edges(int(table[0].max()), ends[0], ends[1], merge_repeats=True)
