"""Real regressions, built for each probe. Usage: builds.py INSTALLED CLONES CASES

Each line of CASES is a JSON object with the fields of `Case`; docs/performance.md describes them.
"""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from clones import borrow, git, place_of


@dataclass
class Case:
    repo: str
    good: str
    bad: str
    build: str
    test: str
    unused_submodules: list[str] = field(default_factory=list)


def read_cases(path: Path) -> list[Case]:
    cases = []
    for number, line in enumerate(path.read_text().split("\n"), 1):
        try:
            if line.strip():
                cases.append(Case(**json.loads(line)))
        except (ValueError, TypeError) as why:
            sys.exit(f"line {number} of {path} is no case: {why}")
    return cases


def timed(command: list[str], place: Path) -> tuple[str, float]:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=place, capture_output=True, check=True)
    return done.stdout.decode(errors="replace"), time.perf_counter() - start


def compare(case: Case, folder: Path) -> str:
    repository, test = borrow(case.repo, folder), folder / "test.sh"
    for name in case.unused_submodules:
        git(repository, "config", f"submodule.{name}.update", "none")
    test.write_text(f"#!/bin/sh\n{case.test}\n")
    test.chmod(0o755)

    program = str(Path(sys.argv[1], "bisect-run").resolve())
    ends = ["--git", ".", "--good", case.good, "--bad", case.bad]
    output, ours = timed([program, *ends, "--setup", case.build, "--", str(test)], repository)
    result = json.loads(output)
    searching = sum(run["role"] == "search" for run in result["runs"])

    # Git gets a clean build for each probe too.
    probe = f"echo >>../asked; git clean -qfdx; ({case.build}) >/dev/null 2>&1 || exit 125; {test}"
    _, start = timed(["git", "bisect", "start", case.bad, case.good], repository)
    _, gits = timed(["git", "bisect", "run", "sh", "-c", probe], repository)
    if git(repository, "rev-parse", "refs/bisect/bad").strip() != result["first_bad"]:
        sys.exit(f"in {case.repo}, the two tools name different commits")
    asked, gits = len((folder / "asked").read_text()), gits + start
    return (
        f"| {case.repo} | `{result['first_bad'][:8]}` | {result['prior']['commits']} "
        f"| {searching} | {result['probe_count']} | {asked} "
        f"| {ours:.0f} s | {gits:.0f} s | {ours / gits:.2f} |"
    )


def main() -> None:
    cases = read_cases(Path(sys.argv[3]))
    print("| | Culprit | Commits | Search probes | All probes | git's | Time | git's | Ratio |")
    print("|" + " --- |" * 9)
    for case in cases:
        if not place_of(case.repo).exists():
            print(f"| {case.repo} | There is no clone of it. |")
            continue
        with tempfile.TemporaryDirectory() as folder:
            print(compare(case, Path(folder)))


if __name__ == "__main__":
    main()
