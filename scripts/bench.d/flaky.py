"""Searches with a flaky test, beside git_bayesect. Usage: flaky.py INSTALLED_FOLDER

Both tools get the same line of commits, the same culprits and the same seeded draws, one for each
run. Neither is told the rates. git_bayesect has no limit on its runs, so it is stopped at ours.
"""

import random
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from statistics import mean

from contest import Arena, arena, line

PEER = "git_bayesect==1.2"
COMMITS = 128
CONFIDENCE = ["--confidence", "0.95"]
MAX_RUNS = 1000
SEARCHES = 20
# The percentages of failures before the culprit, and from it on.
RATES = [(0, 30), (10, 90)]
TEST = """#!/bin/sh
read -r n <n
echo "$n" >>"$ARENA/asked"
rate=$BEFORE
[ "$n" -lt "$CULPRIT" ] || rate=$AFTER
[ "$(sed -n "$(wc -l <"$ARENA/asked")p" "$ARENA/draws")" -ge "$rate" ]
"""

# The commit that is named, or nothing, and the runs of the test.
Answer = tuple[str, int]


def by_us(field: Arena) -> Answer:
    field.environment["XDG_STATE_HOME"] = str(field.folder / "state")
    program = str(Path(sys.argv[1]).resolve() / "firstbad")
    flags = ["--fresh", "--flaky", *CONFIDENCE, "--max-probes", str(MAX_RUNS)]
    done = field.run([program, "commit", "good..main", *flags, "--", str(field.test)])
    if done.returncode not in (0, 1, 125):
        sys.exit(done.stderr)
    return done.stdout.strip(), len(field.take_asked())


def by_bayesect(field: Arena, program: str) -> Answer:
    field.run([program, "start", "--old", "good", "--new", "main"]).check_returncode()
    command = [program, "run", *CONFIDENCE, str(field.test)]
    environment = {**field.environment, "PYTHONUNBUFFERED": "1", "PYTHONWARNINGS": "ignore"}
    named = ""
    with subprocess.Popen(
        command, cwd=field.repository, env=environment, stdout=subprocess.PIPE, text=True
    ) as peer:
        for said in peer.stdout or ():
            if converged := re.match(r"Bisection converged to (\w+)", said):
                named = converged[1]
            elif f"after {MAX_RUNS} observations" in said:
                peer.terminate()
                break
    runs = min(len(field.take_asked()), MAX_RUNS)
    if not named and runs < MAX_RUNS:
        sys.exit("git_bayesect ended without an answer")
    return named, runs


def contest(before: int, after: int, seed: int, peer: str) -> list[tuple[str, int]]:
    """For each tool, whether its answer is right, wrong or withheld, and its runs."""
    rng = random.Random(f"{before} {after} {seed}")
    culprit = rng.randrange(1, COMMITS)
    with arena(line(COMMITS)) as field:
        field.test.write_text(TEST)
        field.environment |= {"BEFORE": str(before), "AFTER": str(after), "CULPRIT": str(culprit)}
        draws = (f"{rng.randrange(100)}\n" for _ in range(2 * MAX_RUNS))
        (field.folder / "draws").write_text("".join(draws))

        def judge(named: str) -> str:
            if not named:
                return "withheld"
            subject = field.run(["git", "log", "-1", "--format=%s", named]).stdout
            return "right" if int(subject) == culprit else "wrong"

        return [(judge(named), runs) for named, runs in (by_us(field), by_bayesect(field, peer))]


def show(before: int, after: int, peer: str) -> None:
    pairs = [contest(before, after, seed, peer) for seed in range(SEARCHES)]
    for tool, outcomes in zip(("firstbad", "git_bayesect"), zip(*pairs, strict=True), strict=True):
        answers, runs = zip(*outcomes, strict=True)
        counts = " | ".join(str(answers.count(kind)) for kind in ("right", "wrong", "withheld"))
        print(f"| {before}% → {after}% | {tool} | {mean(runs):.1f} ({max(runs)}) | {counts} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        subprocess.run([f"{folder}/bin/pip", "install", "--quiet", PEER], check=True)
        print("| Failure rate | Tool | Mean runs (worst) | Right | Wrong | No culprit named |")
        print("|" + " --- |" * 6)
        for rates in RATES:
            show(*rates, f"{folder}/bin/git-bayesect")


if __name__ == "__main__":
    main()
