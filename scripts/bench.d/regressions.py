"""Replays real regressions with a stand-in test. Usage: regressions.py INSTALLED CLONES CASES

The cases are not in this repository. Each line of CASES is a JSON object with these keys, and the
parts `guesses` and `convictions` read the same file:

    repo                           OWNER/NAME, whose clone is OWNER+NAME/repo in CLONES
    good, bad, first_bad           The ids of the ends and of the culprit
    test_words, failure_words      The words of the test, and of its output at the bad end
    read_when_good, read_when_bad  The files that it read on each side, with spaces between
    name, commits                  For `convictions` only: a title, and the size of the range

Without the prior, firstbad does not see which files the test reads. The proof then also follows the
later commits that rewrote a culprit's changelog or tests.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from clones import borrow, git, leave_out_submodules

# It has the real test's words, opens the real test's files, and prints the real failure's words.
# Its undo passes.
STAND_IN = """#!/bin/sh
# {words}
side=good
[ -z "$FIRSTBAD_PATCHED" ] && grep -qxF "$FIRSTBAD_NAME" "${{0%/*}}/broken" && side=bad
xargs cat <"${{0%/*}}/$side" >/dev/null 2>&1
[ $side = good ] || ! cat "${{0%/*}}/failure"
"""
WAYS = {"With the prior": [], "With `--prior none`": ["--prior", "none"]}


def prepare(case: dict[str, Any], folder: Path) -> None:
    repository = borrow(case["repo"], folder, "--bare")
    leave_out_submodules(repository, case["bad"])
    later = git(repository, "rev-list", "--ancestry-path", f"{case['first_bad']}..{case['bad']}")
    (folder / "broken").write_text(f"{later}{case['first_bad']}\n")
    (folder / "good").write_text(case["read_when_good"])
    (folder / "bad").write_text(case["read_when_bad"])
    (folder / "failure").write_text(case["failure_words"] + "\n")
    (folder / "test").write_text(STAND_IN.format(words=case["test_words"]))
    (folder / "test").chmod(0o755)


def search(case: dict[str, Any], folder: Path, flags: list[str]) -> tuple[bool, int, int]:
    """Whether the answer is right, the probes between the ends, and all probes."""
    history = ["--git", str(folder / "repo"), "--good", case["good"], "--bad", case["bad"]]
    command = [f"{sys.argv[1]}/bisect-run", "-q", *history, *flags, "--", str(folder / "test")]
    result = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    searching = sum(run["role"] == "search" for run in result["runs"])
    is_right = result["status"] == "found" and result["first_bad"] == case["first_bad"]
    return is_right, searching, result["probe_count"]


def main() -> None:
    cases = [json.loads(line) for line in Path(sys.argv[3]).read_text().splitlines() if line]
    outcomes: dict[str, list[tuple[bool, int, int]]] = {way: [] for way in WAYS}
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            prepare(case, Path(folder))
            for way, flags in WAYS.items():
                outcomes[way].append(search(case, Path(folder), flags))
    print("| | Right | Search probes (worst) | With the ends and the proof |\n|" + " --- |" * 4)
    for way, rows in outcomes.items():
        right, searching, total = zip(*rows, strict=True)
        probes = f"{mean(searching):.2f} ({max(searching)})"
        print(f"| {way} | {sum(right)} of {len(cases)} | {probes} | {mean(total):.2f} |")


if __name__ == "__main__":
    main()
