"""Real regressions in C, built for each probe. Usage: builds.py INSTALLED CLONES"""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from clones import borrow, git, place_of


@dataclass
class Case:
    repository: str
    good: str
    bad: str
    build: str
    test: str


# Each test checks what the project's own later fix is about.
CASES = [
    Case(
        "lua/lua",
        "v5.3.6",
        "v5.4.0",
        "cc -O0 -DLUA_USE_POSIX -o lua $(ls l*.c | grep -v ltests) -lm",
        r"""./lua -e 'assert(not pcall(function() for _ in utf8.codes("a\x80") do end end))'""",
    ),
    Case(
        "jqlang/jq",
        "jq-1.7.1",
        "jq-1.8.0",
        "autoreconf -i && ./configure --without-oniguruma --disable-docs --disable-shared "
        "CFLAGS=-O0 && make -j2",
        "timeout 3 ./jq -n 'reduce range(100000) as $n ([]; . + [$n]) | length'",
    ),
    Case(
        "redis/redis",
        "7.0.0",
        "d7b4c9175e89c68aadd8e4a0e1cfb8530e473533~",
        "make -j2 -C src MALLOC=libc OPTIMIZATION=-O0 redis-server redis-cli",
        """src/redis-server --port 0 --unixsocket socket --save '' >/dev/null &
trap "kill $!" EXIT
until src/redis-cli -s socket ping >/dev/null 2>&1; do sleep 0.1; done
src/redis-cli -s socket geoadd points -122.407107 37.7943 near
src/redis-cli -s socket georadius points -122.407107 37.7943 1 mi withdist | grep -ax 0.0001""",
    ),
]


def timed(command: list[str], place: Path) -> tuple[str, float]:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=place, capture_output=True, check=True)
    return done.stdout.decode(errors="replace"), time.perf_counter() - start


def compare(case: Case, folder: Path) -> str:
    repository, test = borrow(case.repository, folder), folder / "test.sh"
    for name in ("modules/oniguruma", "vendor/oniguruma"):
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
        sys.exit(f"in {case.repository}, the two tools name different commits")
    asked, gits = len((folder / "asked").read_text()), gits + start
    return (
        f"| {case.repository} | `{result['first_bad'][:8]}` | {result['prior']['commits']} "
        f"| {searching} | {result['probe_count']} | {asked} "
        f"| {ours:.0f} s | {gits:.0f} s | {ours / gits:.2f} |"
    )


def main() -> None:
    print("| | Culprit | Commits | Search probes | All probes | git's | Time | git's | Ratio |")
    print("|" + " --- |" * 9)
    for case in CASES:
        if not place_of(case.repository).exists():
            print(f"| {case.repository} | There is no clone of it. |")
            continue
        with tempfile.TemporaryDirectory() as folder:
            print(compare(case, Path(folder)))


if __name__ == "__main__":
    main()
