#!/usr/bin/env python3
"""Measures row-bisect on large files, beside plain Python. Usage: rows.py FOLDER_OF_EXECUTABLES

There is one bad row, and the loader only scans for a marker. Our figures include the proof. One
peer parses and rewrites with the `csv` module, and the other splits on lines. The memory is an
upper bound, since it includes the process that starts the search.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SIZES = (500_000, 5_000_000)
PEER = Path(__file__).resolve().parent / "peers" / "row_search.py"
HEADER = b"order,day,item,quantity,price,state\n"
SOUND, MARKER = b"shipped", b"SPOILED"
LOADER = ["sh", "-c", f'! LC_ALL=C grep -qF {MARKER.decode()} "$1"', "loader"]
REPEATS = 3
PLACES = 8


@dataclass
class Run:
    seconds: float
    megabytes: float
    result: dict[str, Any]


def measure(command: list[str], bad_row: int) -> Run:
    """The peak is that of the largest process, and at least that of this script."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(command, stdout=out, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        result = json.load(out) if child.returncode == 0 else {}
        if result.get("bad_row") != bad_row:
            sys.exit(f"{command} did not find row {bad_row}: {errors.read().decode()}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(seconds, usage.ru_maxrss * unit / 1e6, result)


def median_of(command: list[str], bad_row: int) -> Run:
    runs = [measure(command, bad_row) for _ in range(REPEATS)]
    return sorted(runs, key=lambda run: run.seconds)[REPEATS // 2]


def row(number: int) -> bytes:
    """Every row has the same length, so that any one can be spoiled in place."""
    cells = (number, number % 28 + 1, number % 9973, number % 9 + 1, number % 90 + 10)
    return b"%07d,2024-03-%02d,part %04d,%d,%d.50,%s\n" % (*cells, SOUND)


def write_table(path: Path, rows: int) -> None:
    with path.open("wb") as file:
        file.write(HEADER)
        file.writelines(map(row, range(1, rows + 1)))


@contextmanager
def changed(path: Path, number: int, old: bytes, new: bytes) -> Iterator[None]:
    def put(line: bytes) -> None:
        with path.open("r+b") as file:
            file.seek(len(HEADER) + (number - 1) * len(line))
            file.write(line)

    put(row(number).replace(old, new))
    yield
    put(row(number))


def search(folder: Path, path: Path, *flags: str) -> list[str]:
    return [str(folder / "row-bisect"), "--csv", str(path), *flags, "--", *LOADER, "{}"]


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"### {title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def cost(run: Run) -> list[str]:
    return [f"{run.seconds:.2f} s", f"{run.megabytes:.0f} MB"]


def beside_python(folder: Path, path: Path, rows: int) -> None:
    bad = rows * 4 // 7
    with changed(path, bad, SOUND, MARKER):
        ours = median_of(search(folder, path), bad)
        windows = median_of(search(folder, path, "--fragments", "window"), bad)
        peer = [sys.executable, str(PEER)]
        parsing = measure([*peer, "csv", str(path), *LOADER], bad)
        splitting = measure([*peer, "lines", str(path), *LOADER], bad)
        with changed(path, 2, b"part", b'"art'):
            unclosed = median_of(search(folder, path), bad)
    runs = {
        "row-bisect": ours,
        "row-bisect, windows": windows,
        "row-bisect, an unclosed quote in row 2": unclosed,
        "Python, csv module": parsing,
        "Python, split on lines": splitting,
    }
    print_table(
        f"One bad row of {rows:,} ({path.stat().st_size / 1e6:.0f} MB)",
        [
            "Search",
            "Time",
            "Memory, at most",
            "Time ÷ csv module",
            "Time ÷ split on lines",
        ],
        [
            [
                name,
                *cost(run),
                *(f"{run.seconds / p.seconds:.2f}" for p in (parsing, splitting)),
            ]
            for name, run in runs.items()
        ],
    )


def bytes_fed(folder: Path, path: Path, rows: int) -> None:
    table = []
    for fragments in ("prefix", "window"):
        times = []
        for place in range(PLACES):
            bad = rows * (2 * place + 1) // (2 * PLACES) + 1234
            with changed(path, bad, SOUND, MARKER):
                result = measure(search(folder, path, "--fragments", fragments), bad).result
            times.append(sum(run["bytes"] for run in result["runs"]) / path.stat().st_size)
        table.append([fragments, f"{statistics.mean(times):.1f}", f"{max(times):.1f}"])
    title = f"Times the file that the loader is fed: {rows:,} rows, {PLACES} places of the culprit"
    print_table(title, ["Fragments", "Mean", "Most"], table)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "orders.csv")
        for rows in SIZES:
            write_table(path, rows)
            beside_python(folder, path, rows)
            bytes_fed(folder, path, rows)


if __name__ == "__main__":
    main()
