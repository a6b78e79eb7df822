"""Counts what `firstbad commit` runs, and how often it errs. Usage: commit.py INSTALLED_FOLDER

The commits that are run are counted up to the undo, and so without spare time. The bound for a
culprit that is d commits back is 2·log₂ d + 5, where HEAD is 1 back. git cannot look back, so it is
told that the first commit is good.

The searches with chance failures do use spare time, of which a busy machine gets fewer runs. Their
counts therefore depend on the load. Every commit rewrites the one file that the test reads, so the
undo of an innocent commit passes, and only a repeat can clear it.
"""

import random
import sys
from collections import Counter
from math import log2
from pathlib import Path
from statistics import mean

from contest import Arena, arena, line, with_merges

COMMITS = 4096
DISTANCES = [(1, 4), (5, 16), (17, 64), (65, 256), (257, 1024), (1025, 4095)]
SEARCHES = 20
FLAKY_COMMITS, FLAKY_SEARCHES, FLAKY_RATE = 256, 400, 0.1
# Each run takes the next toss from a seeded list, and fails if that is a 1.
TOSS = '[ "$(cut -c"$(wc -l <"$ARENA/asked")" "$ARENA/tosses")" = 0 ] || exit 1\n'


def search(field: Arena, *arguments: str) -> tuple[str, list[int]]:
    """Whether the answer is right, wrong or withheld, and the commits that were run."""
    field.environment["XDG_STATE_HOME"] = str(field.folder / "state")
    program = Path(sys.argv[1]).resolve() / "firstbad"
    found = field.run([str(program), "commit", *arguments, "--", str(field.test)]).stdout.strip()
    if not found:
        return "withheld", field.take_asked()
    subject = field.run(["git", "log", "-1", "--format=%s", found]).stdout
    return "right" if int(subject) == field.culprit else "wrong", field.take_asked()


def commits_run(field: Arena, *arguments: str) -> int:
    answer, asked = search(field, *arguments)
    if answer != "right":
        sys.exit(f"the answer is {answer} for the culprit {field.culprit}")
    # The undo is the first run of a commit that was run before. What follows it is spare.
    repeated = (place for place, commit in enumerate(asked) if commit in asked[:place])
    return next(repeated, len(asked))


def looking_back(rng: random.Random) -> None:
    print(
        "| The culprit is back by | Commits run (worst) | Least margin to the bound | git | Ratio |"
    )
    print("| --- | --- | --- | --- | --- |")
    with arena(line(COMMITS)) as field:
        for nearest, farthest in DISTANCES:
            ours, gits, margins = [], [], []
            for _ in range(SEARCHES):
                distance = rng.randint(nearest, farthest)
                field.plant(COMMITS - distance)
                ours.append(commits_run(field, "--fresh"))
                gits.append(len(field.gits().asked))
                margins.append(2 * log2(distance) + 5 - ours[-1])
            print(
                f"| {nearest:,} to {farthest:,} | {mean(ours):.1f} ({max(ours)}) "
                f"| {min(margins):.1f} | {mean(gits):.1f} | {mean(ours) / mean(gits):.2f} |"
            )


def memory(rng: random.Random) -> None:
    print("\n| Commits run (worst) | Looking back | Then from the first commit |")
    print("| --- | --- | --- |")
    for title, parents in [("A line", line(1024)), ("With merges", with_merges(1024, rng))]:
        first, second = [], []
        with arena(parents) as field:
            for _ in range(5 * SEARCHES):
                field.plant(rng.randrange(1, len(parents)))
                first.append(commits_run(field, "--fresh"))
                second.append(commits_run(field, "good"))
        cells = [f"{mean(counts):.1f} ({max(counts)})" for counts in (first, second)]
        print(f"| {title} | {' | '.join(cells)} |")


def with_chance_failures(arguments: list[str], rng: random.Random) -> Counter[str]:
    answers = Counter[str]()
    with arena(line(FLAKY_COMMITS)) as field:
        field.test.write_text(field.test.read_text().replace("case ", f"{TOSS}case "))
        for _ in range(FLAKY_SEARCHES):
            field.plant(rng.randrange(1, FLAKY_COMMITS))
            tosses = "".join(str(int(rng.random() < FLAKY_RATE)) for _ in range(200))
            (field.folder / "tosses").write_text(tosses + "\n")
            answers[search(field, "--fresh", *arguments)[0]] += 1
    return answers


def repeats(rng: random.Random) -> None:
    print(f"\n| {FLAKY_SEARCHES} searches | Right | Wrong | No culprit named |")
    print("| --- | --- | --- | --- |")
    ways = {
        "From a good commit": ["good"],
        "Looking back": [],
        "`--no-prove`": ["good", "--no-prove"],
    }
    for title, arguments in ways.items():
        answers = with_chance_failures(arguments, random.Random(rng.random()))
        cells = [str(answers[kind]) for kind in ("right", "wrong", "withheld")]
        print(f"| {title} | {' | '.join(cells)} |")


if __name__ == "__main__":
    for part in (looking_back, memory, repeats):
        part(random.Random(1))
