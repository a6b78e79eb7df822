"""One repository and one test, for `bisect-run` and `git bisect run` alike."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Parents = list[list[int]]
# The files that a commit writes, besides `n`.
Changes = Callable[[int], list[str]]

# Each commit holds its number in the file `n`. The verdicts are a string of exit codes.
TEST = """#!/bin/sh
read -r n <n
echo "$n" >>"$ARENA/asked"
[ "$PAUSE" = 0 ] || sleep "$PAUSE"
case $(cut -c"$((n + 1))" "$ARENA/verdicts") in g) exit 0 ;; b) exit 1 ;; *) exit 125 ;; esac
"""


def line(commits: int) -> Parents:
    return [[]] + [[number] for number in range(commits - 1)]


def with_merges(commits: int, rng: random.Random) -> Parents:
    """A main line and up to eight topics, which now and then merge the main line back in."""
    parents: Parents = [[]]
    main, topics = 0, list[int]()
    while len(parents) + len(topics) < commits:
        new, dice = len(parents), rng.random()
        if dice < 0.2 and len(topics) < 8:
            parents.append([main])
            topics.append(new)
        elif dice < 0.3 or not topics:
            parents.append([main])
            main = new
        elif dice < 0.5:
            parents.append([main, topics.pop(rng.randrange(len(topics)))])
            main = new
        else:
            topic = rng.randrange(len(topics))
            parents.append([topics[topic], main] if dice < 0.53 else [topics[topic]])
            topics[topic] = new
    for tip in topics:
        parents.append([main, tip])
        main = len(parents) - 1
    return parents


@dataclass
class Outcome:
    seconds: float
    asked: list[int]
    # Ours only.
    candidates: int = 0


class Arena:
    def __init__(self, folder: Path, parents: Parents, changes: Changes) -> None:
        self.folder, self.parents = folder, parents
        self.repository = folder / "repo"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("GIT_")},
            "GIT_CONFIG_GLOBAL": os.devnull,
            "ARENA": str(folder),
            "PAUSE": "0",
        }
        self.test = folder / "test.sh"
        self.test.write_text(TEST)
        self.test.chmod(0o755)
        self.repository.mkdir()
        self.git("init", "-q", "-b", "main")
        self.git("fast-import", "--quiet", stdin="".join(self.commits(changes)))
        self.git("reset", "-q", "--hard")

    def commits(self, changes: Changes) -> Iterator[str]:
        for number, parents in enumerate(self.parents):
            yield f"commit refs/heads/main\nmark :{number + 1}\n"
            yield f"committer bench <bench@example.invalid> {1_600_000_000 + number} +0000\n"
            yield f"data <<END\n{number}\nEND\n"
            for place, parent in enumerate(parents):
                yield f"{'merge' if place else 'from'} :{parent + 1}\n"
            for file in ["n", *changes(number)]:
                yield f"M 644 inline {file}\ndata <<END\n{number}\nEND\n"
        yield "reset refs/tags/good\nfrom :1\n"

    def run(self, command: list[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.repository,
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )

    def git(self, *arguments: str, stdin: str = "") -> None:
        self.run(["git", *arguments], stdin).check_returncode()

    def plant(self, culprit: int, unknown: Iterable[int] = ()) -> None:
        self.culprit = culprit
        verdicts: list[str] = []
        for number, parents in enumerate(self.parents):
            is_bad = number == culprit or any(verdicts[parent] == "b" for parent in parents)
            verdicts.append("b" if is_bad else "g")
        for number in unknown:
            verdicts[number] = "u"
        (self.folder / "verdicts").write_text("".join(verdicts) + "\n")

    def take_asked(self) -> list[int]:
        log = self.folder / "asked"
        asked = [int(number) for number in log.read_text().split()]
        log.unlink()
        return asked

    def search_command(self, *flags: str) -> list[str]:
        program = Path(sys.argv[1]).resolve() / "bisect-run"
        return [str(program), "--git", ".", "--good", "good", *flags, "--"]

    def ours(self, *flags: str) -> Outcome:
        start = time.perf_counter()
        run = self.run([*self.search_command(*flags), str(self.test)])
        seconds = time.perf_counter() - start
        result = json.loads(run.stdout)
        candidates = [result["subjects"].get(commit) for commit in result["candidates"]]
        if None not in candidates and str(self.culprit) not in candidates:
            sys.exit(f"missed the culprit {self.culprit}:\n{run.stderr}")
        return Outcome(seconds, self.take_asked(), len(candidates))

    def gits(self) -> Outcome:
        start = time.perf_counter()
        self.git("bisect", "start", "main", "good")
        self.run(["git", "bisect", "run", str(self.test)])
        seconds = time.perf_counter() - start
        self.git("bisect", "reset")
        return Outcome(seconds, self.take_asked())


@contextmanager
def arena(parents: Parents, changes: Changes = lambda _: []) -> Iterator[Arena]:
    with tempfile.TemporaryDirectory() as folder:
        yield Arena(Path(folder), parents, changes)
