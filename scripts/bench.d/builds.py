"""Real regressions in compiled code. Usage: builds.py INSTALLED CLONES CASES

The cases are not in this repository. Each line of CASES is a JSON object with these keys:

    repo               OWNER/NAME, whose clone is OWNER+NAME/repo in CLONES
    good, bad          The ends, as git names them
    test               A shell line that builds and tests; the tools that it calls must be installed
    prepare            Optional: a shell line that configures a new clone
    files              Optional: the text of each untracked file that the test needs, by its path
    unused_submodules  Optional: a list of the names of submodules that are not to be fetched

The tests of jq and Redis configure anew where `make` fails, since git otherwise goes wrong.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import race
from clones import borrow, git, place_of


@dataclass
class Case:
    repo: str
    good: str
    bad: str
    test: str
    prepare: str = ""
    files: dict[str, str] = field(default_factory=dict)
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


def set_up(case: Case, folder: Path) -> race.Race:
    repository = borrow(case.repo, folder, "--no-checkout")
    git(repository, "checkout", "-q", case.bad)
    for name in case.unused_submodules:
        git(repository, "config", f"submodule.{name}.update", "none")
    for name, text in case.files.items():
        (repository / name).write_text(text)
    subprocess.run(["sh", "-c", case.prepare], cwd=repository, capture_output=True, check=True)
    return race.Race(case.repo, repository, case.good, case.test)


def main() -> None:
    cases, ratios = read_cases(Path(sys.argv[3])), []
    race.print_head()
    for case in cases:
        if not place_of(case.repo).exists():
            print(f"| {case.repo} | There is no clone of it. |")
            continue
        with tempfile.TemporaryDirectory() as folder:
            row, ratio = race.run(set_up(case, Path(folder)))
            print(row)
            ratios.append(ratio)
    race.print_mean(ratios)


if __name__ == "__main__":
    main()
