"""Counts how often real failures are told apart wrongly. Usage: failures.py INSTALLED_FOLDER

Real tools run the small, model-written projects of projects.py in several versions, whose line
numbers, values and folders differ. Each fault of a version is compared with each of a later one.
The rules were tuned on these projects, so expect some mistakes on others.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import combinations, product
from pathlib import Path

from projects import FAULTS, RUNNERS, Runner

VERSIONS = range(4)


def record(runner: Runner, version: int, fault: str, folder: Path) -> str:
    """Runs the real tool, each time in another directory, and gives the name of its output."""
    with tempfile.TemporaryDirectory() as project:
        for path, text in runner.files(version, fault).items():
            Path(project, path).parent.mkdir(exist_ok=True)
            Path(project, path).write_text(text)
        run = subprocess.run(
            ["sh", "-c", runner.command],
            cwd=project,
            env={name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    if (run.returncode == 0) != (fault == "none"):
        sys.exit(f"`{runner.command}` with {fault}:\n{run.stdout.decode()}")
    name = f"{version}{FAULTS.index(fault) if fault in FAULTS else 9}"
    (folder / name).write_bytes(run.stdout)
    code = run.returncode if run.returncode >= 0 else 128 - run.returncode
    (folder / f"{name}.code").write_text(str(code))
    return name


def is_same(good: str, first: str, last: str, folder: Path) -> bool:
    """What the proof makes of a history of three builds that print and exit as was recorded."""
    program = Path(sys.argv[1]).resolve() / "bisect-run"
    run = subprocess.run(
        [program, "--list", "-", "--", "sh", "-c", "cat {}; exit $(cat {}.code)"],
        cwd=folder,
        input=f"{good}\n{first}\n{last}\n",
        capture_output=True,
        text=True,
        check=False,
    )
    return bool(json.loads(run.stdout)["proved"])


def measure(runner: Runner, folder: Path) -> Counter[tuple[bool, bool]]:
    """By whether two runs had the same fault, and whether that was seen rightly."""
    cases = product(VERSIONS, ["none", *FAULTS])
    names = {case: record(runner, *case, folder) for case in cases}
    counts: Counter[tuple[bool, bool]] = Counter()
    for (older, newer), first, last in product(combinations(VERSIONS[1:], 2), FAULTS, FAULTS):
        trio = names[older - 1, "none"], names[older, first], names[newer, last]
        is_right = is_same(*trio, folder) == (first == last)
        counts[first == last, is_right] += 1
        if not is_right:
            print(f"`{runner.command}`: {first} in {older}, {last} in {newer}", file=sys.stderr)
    return counts


def show(title: str, counts: Counter[tuple[bool, bool]]) -> None:
    cells = [
        f"{counts[it, False]} of {counts[it, False] + counts[it, True]}" for it in (True, False)
    ]
    print(f"| {title} | {' | '.join(cells)} |")


def main() -> None:
    print("| Command | One failure taken for two | Two taken for one |\n| --- | --- | --- |")
    total: Counter[tuple[bool, bool]] = Counter()
    for runner in RUNNERS:
        if shutil.which(runner.tool) is None:
            print(f"| `{runner.command}` | {runner.tool} is missing | |")
            continue
        with tempfile.TemporaryDirectory() as folder:
            counts = measure(runner, Path(folder))
        show(f"`{runner.command}`", counts)
        total += counts
    show("All", total)


if __name__ == "__main__":
    main()
