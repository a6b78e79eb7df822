"""Picire's ddmin over the hunks of a commit, to measure against.

Usage: hunk_search.py CHECKOUT COMMIT COMMAND...

CHECKOUT is at the commit's first parent, and is overwritten. The diff is read and applied here,
so that nothing is shared with set-bisect.
"""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from importlib.util import cache_from_source
from io import BytesIO
from pathlib import Path

from picire import DD, Outcome  # type: ignore[import-not-found]

HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
ABSENT, PLAIN, EXECUTABLE, SUBMODULE = "000000", "100644", "100755", "160000"


@dataclass
class Hunk:
    path: str
    old: slice
    new: slice


@dataclass
class Whole:
    """A change that cannot be split: what its paths hold without it, and with it."""

    path: str
    old: dict[str, bytes | None]
    new: dict[str, bytes | None]


def git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", sys.argv[1], *arguments])


def span(start: bytes, count: bytes) -> slice:
    length = int(count or 1)
    # An empty side is numbered by the line before it.
    first = int(start) - (length > 0)
    return slice(first, first + length)


def content(mode: str, blob: str) -> bytes | None:
    return None if mode in (ABSENT, SUBMODULE) else git("cat-file", "blob", blob)


class Commit:
    def __init__(self, name: str) -> None:
        self.items: list[Hunk | Whole] = []
        self.lines: dict[str, tuple[list[bytes], list[bytes]]] = {}
        self.written: dict[str, bytes | None] = {}
        raw = git("diff-tree", "-r", "-M", "-z", f"{name}^", name)
        fields = iter(raw.decode().split("\0")[:-1])
        for record in fields:
            old_mode, new_mode, old_blob, new_blob, status = record[1:].split()
            source = next(fields)
            path = next(fields) if status.startswith("R") else source
            old, new = content(old_mode, old_blob), content(new_mode, new_blob)
            if {old_mode, new_mode} == {PLAIN, EXECUTABLE} and status == "M":
                # It counts, but no import depends on it.
                self.items.append(Whole(path, {}, {}))
                if old == new:
                    continue
            headers = []
            if status == "M" and old is not None and new is not None:
                self.lines[path] = BytesIO(old).readlines(), BytesIO(new).readlines()
                headers = HEADER.findall(git("diff", "-U0", "--no-color", old_blob, new_blob))
                self.items += [Hunk(path, span(a, b), span(c, d)) for a, b, c, d in headers]
            if not headers:
                whole = Whole(path, {path: None} | {source: old}, {source: None} | {path: new})
                self.items.append(whole)

    def files(self, chosen: set[int]) -> dict[str, bytes | None]:
        lines = {path: old.copy() for path, (old, _) in self.lines.items()}
        wholes: dict[str, bytes | None] = {}
        # From the bottom up, so that the positions above stay true.
        for index, item in reversed(list(enumerate(self.items))):
            if isinstance(item, Whole):
                wholes |= item.new if index in chosen else item.old
            elif index in chosen:
                lines[item.path][item.old] = self.lines[item.path][1][item.new]
        return {path: b"".join(text) for path, text in lines.items()} | wholes

    def apply(self, chosen: set[int]) -> None:
        files = self.files(chosen)
        for path, text in files.items() - self.written.items():
            file = Path(sys.argv[1], path)
            if file.suffix == ".py":
                # Python misses an edit that keeps the size and the second.
                Path(cache_from_source(str(file))).unlink(missing_ok=True)
            if text is not None:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text)
            elif file.is_file():
                file.unlink()
        self.written = files


def name_of(item: Hunk | Whole) -> str:
    return f"{item.path}:{item.new.start + 1}" if isinstance(item, Hunk) else item.path


def main() -> None:
    checkout, name, *command = sys.argv[1:]
    commit = Commit(name)

    # Picire repeats its current set in each round, as an assertion. That is not held against it.
    @cache
    def ending(chosen: tuple[int, ...]) -> tuple[int, str]:
        commit.apply(set(chosen))
        try:
            done = subprocess.run(
                command, cwd=checkout, capture_output=True, text=True, timeout=30, check=False
            )
        except subprocess.TimeoutExpired:
            print(f"a subset of {name} timed out", file=sys.stderr)
            return -1, ""
        last = (done.stdout + done.stderr).rstrip().rpartition("\n")[2]
        return done.returncode, re.sub(r"0x[0-9a-f]+", "0x", last.replace(checkout, ""))

    everything = tuple(range(len(commit.items)))
    passing, failure = ending(()), ending(everything)
    if passing[0] != 0 or failure[0] == 0:
        sys.exit(f"the ends of {name} give {passing} and {failure}")
    search = DD(
        lambda chosen, _: Outcome.FAIL if ending(tuple(chosen)) == failure else Outcome.PASS
    )
    kept = [name_of(commit.items[index]) for index in search(list(everything))]
    probes = ending.cache_info().misses - 2
    print(
        json.dumps({"hunks": len(everything), "probes": probes, "kept": kept, "failure": failure})
    )


if __name__ == "__main__":
    main()
