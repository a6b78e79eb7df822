"""Finds the hunks at fault in real culprits, beside picire. Usage: hunks.py INSTALLED CLONES

Each test in culprits/ passes at the parent of the commit that it names, and fails at that commit.
The peer is picire's delta debugging, with its defaults and its cache, on the same hunks. For it, a
subset fails if the test ends with the same code and the same last line as with all the hunks. Our
patch must apply to the parent, and fail in that way too.
"""

import json
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clones import borrow, git, place_of

HERE = Path(__file__).resolve().parent
# The oldest Jinja here needs a name that MarkupSafe 2.1 dropped.
PACKAGES = ["picire==21.8", "markupsafe==2.0.1"]


def parent_of(repository: str, commit: str, folder: Path) -> Path:
    folder.mkdir()
    checkout = borrow(repository, folder, "--no-checkout")
    git(checkout, "checkout", "-q", "--detach", f"{commit}^")
    # No test needs a submodule, and none is fetched.
    for line in git(checkout, "log", "-p", "--format=", commit, "--", ".gitmodules").splitlines():
        if line.startswith('+[submodule "'):
            git(checkout, "config", "submodule." + line.split('"')[1] + ".update", "none")
    return checkout


def by_picire(checkout: Path, commit: str, python: str, test: str) -> Any:
    peer = str(HERE / "peers/hunk_search.py")
    return json.loads(subprocess.check_output([python, peer, checkout, commit, python, test]))


def by_us(checkout: Path, commit: str, patch: Path, python: str, test: str) -> Any:
    flags = ["-q", "--git", str(checkout), "--hunks", commit, "--repro", str(patch)]
    command = [f"{sys.argv[1]}/set-bisect", *flags, "--", python, test]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def faults(ours: Any, theirs: Any, fresh: Path, patch: Path, *command: str) -> Iterator[str]:
    hunks = ours["items"] + ours["source"].get("test_hunks", 0)
    if hunks != theirs["hunks"]:
        yield f"set-bisect counts {hunks} hunks, not {theirs['hunks']}"
    if ours["status"] != "found":
        yield f"there is no answer (the status is {ours['status']})"
    elif subprocess.run(["git", "apply", patch], cwd=fresh, check=False).returncode != 0:
        yield "the patch does not apply"
    else:
        done = subprocess.run(command, cwd=fresh, capture_output=True, text=True, check=False)
        ending = [done.returncode, (done.stdout + done.stderr).rstrip().rpartition("\n")[2]]
        if ending != theirs["failure"]:
            yield f"the patch gives {ending}, not {theirs['failure']}"


def compare(repository: str, commit: str, python: str, test: str) -> tuple[list[int], list[str]]:
    """The figures of one row, and what is wrong with our answer."""
    with tempfile.TemporaryDirectory() as folder:
        peers, own, fresh = (parent_of(repository, commit, Path(folder, name)) for name in "abc")
        patch = Path(folder, "culprits.patch")
        theirs = by_picire(peers, commit, python, test)
        ours = by_us(own, commit, patch, python, test)
        kept = len(ours["culprits"]), len(theirs["kept"])
        figures = [theirs["hunks"], *kept, ours["probe_count"], theirs["probes"]]
        return figures, list(faults(ours, theirs, fresh, patch, python, test))


def show(title: str, figures: list[int]) -> None:
    ours, theirs = figures[-2:]
    print(f"| {title} | {' | '.join(map(str, figures))} | {ours / theirs:.2f} |")


def main() -> None:
    rows, wrong = [], []
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = f"{folder}/bin/python"
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
        print("| | Hunks | Kept | Picire's | Probes, with the ends | Picire's, without | Ratio |")
        print("|" + " --- |" * 7)
        for test in sorted(HERE.glob("culprits/*.py")):
            repository, commit = test.read_text().splitlines()[0].strip('"').split()
            if not place_of(repository).exists():
                print(f"| `{test.stem}` | There is no clone of {repository}. |")
                continue
            figures, found = compare(repository, commit, python, str(test))
            show(f"`{test.stem}`", figures)
            rows.append(figures)
            wrong += [f"{test.stem}: {fault}" for fault in found]
    if rows:
        show(f"All {len(rows)}", [sum(column) for column in zip(*rows, strict=True)])
    sys.exit("\n".join(wrong) or 0)


if __name__ == "__main__":
    main()
