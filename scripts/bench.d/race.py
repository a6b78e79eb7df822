"""firstbad and `git bisect run`, each from the same built tree and with the same command."""

import json
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from clones import git


@dataclass
class Race:
    """`repository` is at the bad end, and `test` is a shell line that builds and tests."""

    name: str
    repository: Path
    good: str
    test: str


def timed(command: list[str], place: Path) -> tuple[str, float]:
    environment = {**os.environ, "XDG_STATE_HOME": str(place.with_name("state"))}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=place, env=environment, capture_output=True, check=False)
    return done.stdout.decode(errors="replace"), time.perf_counter() - start


def run(race: Race) -> tuple[str, float]:
    """A row of the table, and the ratio of the times."""
    place, program = race.repository, str(Path(sys.argv[1], "firstbad").resolve())
    timed(["sh", "-c", race.test], place)
    search = [program, "commit", race.good, "--fresh", "--out", "-", "--", "sh", "-c", race.test]
    output, ours = timed(search, place)
    result = json.loads(output)

    # Git takes a failure above 127 for an abort.
    probe = f"echo >>../asked; {{ {race.test}; }} || exit 1"
    _, start = timed(["git", "bisect", "start", "HEAD", race.good], place)
    _, gits = timed(["git", "bisect", "run", "sh", "-c", probe], place)
    culprit = git(place, "rev-parse", "refs/bisect/bad").strip()
    if result["status"] != "found" or result["first_bad"] != culprit:
        sys.exit(f"in {race.name}, git names {culprit}, and firstbad does not")
    commits = git(place, "rev-list", "--count", f"{race.good}..{result['history']['newer']}")
    asked, gits = len(place.with_name("asked").read_text()), gits + start
    cells = [race.name, commits.strip(), result["probe_count"], asked]
    cells += [f"{ours:.1f} s", f"{gits:.1f} s", f"{ours / gits:.2f}"]
    return "| " + " | ".join(map(str, cells)) + " |", ours / gits


def print_head() -> None:
    print("| | Commits | Probes | git's | Time | git's | Ratio |")
    print("|" + " --- |" * 7)


def print_mean(ratios: list[float]) -> None:
    mean = math.prod(ratios) ** (1 / max(len(ratios), 1))
    print(f"| Geometric mean | | | | | | {mean:.2f} |")
