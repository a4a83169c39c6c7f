"""Adds up the cases in Meson's test log, where a whole doctest suite counts as one test."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from pathlib import Path

OUTCOMES = ("passed", "failed", "skipped")
SUMMARY = re.compile(", ".join(rf"(?P<{name}>\d+) {name}" for name in OUTCOMES) + "$", re.MULTILINE)
SKIPS = re.compile(r"^skipped (\d+): (.*)$", re.MULTILINE)


def count_cases(result: str, output: str) -> Counter[str]:
    outcome = {"OK": "passed", "SKIP": "skipped"}.get(result, "failed")
    summary = SUMMARY.search(output)
    cases = Counter({name: int(summary[name]) if summary else 0 for name in OUTCOMES})
    # A test that prints no summary, or crashes, is one case.
    cases[outcome] = max(cases[outcome], 1)
    return cases


def main(log: Path) -> None:
    cases: Counter[str] = Counter()
    skips: Counter[str] = Counter()
    for line in log.read_text().splitlines():
        test = json.loads(line)
        cases += count_cases(test["result"], test["stdout"])
        for count, reason in SKIPS.findall(test["stdout"]):
            skips[reason] += int(count)
    for reason, count in skips.items():
        print(f"skipped {count}: {reason}")
    print(", ".join(f"{cases[outcome]} {outcome}" for outcome in OUTCOMES))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
