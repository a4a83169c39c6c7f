"""The tables and the JSON file, both written as the rows arrive."""

import json
from dataclasses import asdict
from pathlib import Path

from limits import Limits
from measure import Row
from peers import COLUMNS

COSTS = {
    "kernels": "kernels",
    "host_us": "host call",
    "host_launches_us": "as many empty",
    "graph_create_us": "graph create",
    "graph_create_products": "in F64 products",
}


def number(value: float | None, style: str | None = None) -> str:
    if value is None:
        return "-"
    return format(value, style or (".2f" if value < 10 else ".1f" if value < 1000 else ".0f"))


def peer_cell(row: Row, column: str) -> str:
    if best := row.best(column):
        return number(best.us)
    return "failed" if any(peer.column == column for peer in row.peers) else "-"


def goal_cell(row: Row) -> str:
    goal = f"{row.goal_ratio:.2f}x" if row.goal_ratio else number(row.goal_share, ".0%")
    return goal + {True: " met", False: " MISS", None: ""}[row.goal_met()]


def print_line(name: str, group: str, cells: list[str], width: int, end: str = "") -> None:
    line = f"{name:28}{group:6}" + "".join(cell.rjust(width) for cell in cells)
    print(f"{line}  {end}".rstrip(), flush=True)


class Report:
    def __init__(
        self, setting: dict[str, object], limits: Limits, kinds: list[str], file: Path | None
    ) -> None:
        self.rows: list[Row] = []
        self._head = setting | {"limits": asdict(limits)}
        self._columns = [column for column in COLUMNS if column.split()[0] in kinds]
        self._file = file

        print(", ".join(f"{name} {value}" for name, value in setting.items()))
        rates = (f"{name} {rate / 1e9:.1f}" for name, rate in limits.write_bytes_per_second.items())
        print(f"writes in GB/s: {', '.join(rates)}; launch {limits.launch_seconds * 1e6:.2f} us")
        print("times in us; ratio = best peer / ours; share = limit / ours\n")
        titles = ["ours", *self._columns, "ratio", "share", "our error", "best's error"]
        words = [title.rpartition(" ") for title in titles]
        print_line("", "", [first for first, _, _ in words], 10)
        print_line("case", "set", [last for _, _, last in words], 10, f"{'goal':12}shape")

    def add(self, row: Row) -> None:
        self.rows.append(row)
        best = row.best()
        cells = [
            "FAILED" if row.ours.failure else number(row.ours.us),
            *(peer_cell(row, column) for column in self._columns),
            number(row.ratio(), ".2f"),
            number(row.share(), ".1%"),
            number(row.ours.error, ".1e"),
            number(best.error if best else None, ".1e"),
        ]
        print_line(row.name, row.group, cells, 10, f"{goal_cell(row):12}{row.shape}")
        for timing in (row.ours, *row.peers):
            if timing.failure:
                reason = " ".join(timing.failure.split())[:200]
                print(f"    {timing.column} {timing.variant}".rstrip() + f": {reason}", flush=True)
        if self._file:
            rows = [
                asdict(r) | {"ratio": r.ratio(), "share": r.share(), "goal_met": r.goal_met()}
                for r in self.rows
            ]
            self._file.write_text(json.dumps(self._head | {"cases": rows}, indent=1) + "\n")

    def print_costs(self) -> None:
        shown = [key for key in COSTS if any(key in row.costs for row in self.rows)]
        if not shown:
            return
        print()
        print_line("costs apart, in us", "set", [COSTS[key] for key in shown], 16)
        for row in self.rows:
            cells = [number(row.costs.get(k), ".0f" if k == "kernels" else None) for k in shown]
            if row.costs:
                print_line(row.name, row.group, cells, 16)
