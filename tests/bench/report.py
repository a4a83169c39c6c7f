"""The tables and the JSON file, both written as the rows arrive."""

import json
from dataclasses import asdict
from pathlib import Path

from limits import Limits
from measure import Row, Timing
from measure_search import SearchRow
from peers import COLUMNS

NAME_WIDTH = 34
VERDICTS = {True: " met", False: " MISS", None: ""}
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
    return goal + VERDICTS[row.goal_met()]


def print_line(name: str, group: str, cells: list[str], width: int, end: str = "") -> None:
    line = f"{name:{NAME_WIDTH}}{group:6}" + "".join(cell.rjust(width) for cell in cells)
    print(f"{line}  {end}".rstrip(), flush=True)


def print_titles(titles: list[str], width: int, end: str) -> None:
    words = [title.rpartition(" ") for title in titles]
    print_line("", "", [first for first, _, _ in words], width)
    print_line("case", "set", [last for _, _, last in words], width, end)


def our_cell(timing: Timing) -> str:
    return "FAILED" if timing.failure else number(timing.us)


def print_failures(*timings: Timing) -> None:
    for timing in timings:
        if timing.failure:
            reason = " ".join(timing.failure.split())[:200]
            print(f"    {timing.column} {timing.variant}".rstrip() + f": {reason}", flush=True)


class Report:
    def __init__(
        self, setting: dict[str, object], limits: Limits, kinds: list[str], file: Path | None
    ) -> None:
        self.rows: list[Row] = []
        self.searches: list[SearchRow] = []
        self._head = setting | {"limits": asdict(limits)}
        self._columns = [column for column in COLUMNS if column.split()[0] in kinds]
        self._file = file

        print(", ".join(f"{name} {value}" for name, value in setting.items()))
        rates = (f"{name} {rate / 1e9:.1f}" for name, rate in limits.write_bytes_per_second.items())
        print(f"writes in GB/s: {', '.join(rates)}; launch {limits.launch_seconds * 1e6:.2f} us")

    def add_search(self, row: SearchRow) -> None:
        if not self.searches:
            print("\ntimes in us; ratio = vesin / self-sized; a goal in us is for reserved")
            titles = ["atoms", "pairs", "reserved", "self-sized", "vesin", "ratio", "sums differ"]
            print_titles(titles, 11, f"{'goal':16}vesin's best")
        self.searches.append(row)
        best = row.best()
        cells = [
            str(row.atoms),
            number(row.self_sized.pairs, "d"),
            our_cell(row.reserved),
            our_cell(row.self_sized),
            number(best.us) if best else "failed" if row.peers else "-",
            number(row.ratio(), ".2f"),
            number(row.self_sized.error, ".1e"),
        ]
        goal = f"{row.goal_ratio:.2f}x" if row.goal_ratio else number(row.goal_us)
        end = f"{goal + VERDICTS[row.goal_met()]:16}{best.variant if best else ''}"
        print_line(row.name, row.group, cells, 11, end)
        print_failures(row.reserved, row.self_sized, *row.peers)
        self._write_json()

    def add(self, row: Row) -> None:
        if not self.rows:
            print("\ntimes in us; ratio = best peer / ours; share = limit / ours")
            titles = ["ours", *self._columns, "ratio", "share", "our error", "best's error"]
            print_titles(titles, 10, f"{'goal':12}shape")
        self.rows.append(row)
        best = row.best()
        cells = [
            our_cell(row.ours),
            *(peer_cell(row, column) for column in self._columns),
            number(row.ratio(), ".2f"),
            number(row.share(), ".1%"),
            number(row.ours.error, ".1e"),
            number(best.error if best else None, ".1e"),
        ]
        print_line(row.name, row.group, cells, 10, f"{goal_cell(row):12}{row.shape}")
        print_failures(row.ours, *row.peers)
        self._write_json()

    def _write_json(self) -> None:
        def judged(row: Row | SearchRow) -> dict[str, object]:
            return asdict(row) | {"ratio": row.ratio(), "goal_met": row.goal_met()}

        if self._file:
            tables = {
                "searches": [judged(row) for row in self.searches],
                "cases": [judged(row) | {"share": row.share()} for row in self.rows],
            }
            self._file.write_text(json.dumps(self._head | tables, indent=1) + "\n")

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
