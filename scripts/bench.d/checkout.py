"""Times a probe in a large tree beside `git bisect run`. Usage: checkout.py INSTALLED_FOLDER"""

import random
import time
from itertools import pairwise
from statistics import mean

from contest import Arena, arena, line

FILES = 30_000
COMMITS = 1024
SEARCHES = 10
# The test notes when it starts, so each gap is one probe, and the first checkout is in none.
TIMED = '#!/bin/sh\ndate +%s.%N >>"$ARENA/starts"\n'


def changes(commit: int) -> list[str]:
    """The first commit has every file, 20 to a folder, and the others change only `n`."""
    numbers = range(FILES if commit == 0 else 0)
    return [f"d{number // 1000}/e{number // 20 % 50}/file{number}.c" for number in numbers]


def take_gaps(field: Arena) -> list[float]:
    log = field.folder / "starts"
    starts = [float(start) for start in log.read_text().split()]
    log.unlink()
    return [later - earlier for earlier, later in pairwise(starts)]


def main() -> None:
    random.seed(1)
    gaps: dict[str, list[float]] = {"git": [], "": [], "--incremental": []}
    with arena(line(COMMITS), changes) as field:
        field.test.write_text(TIMED + field.test.read_text())
        for _ in range(SEARCHES):
            field.plant(random.randrange(1, COMMITS))
            for flag, seconds in gaps.items():
                # A user's tree has been at rest, so git need not read its files again.
                time.sleep(1)
                field.git("status")
                field.gits() if flag == "git" else field.ours(*flag.split())
                seconds += take_gaps(field)
    gits = mean(gaps.pop("git"))
    print(f"| A probe among {FILES:,} files | firstbad | git | Ratio |\n| --- | --- | --- | --- |")
    for flag, seconds in gaps.items():
        title, ours = f"`{flag}`" if flag else "A clean checkout", mean(seconds)
        print(f"| {title} | {ours * 1e3:.0f} ms | {gits * 1e3:.0f} ms | {ours / gits:.2f} |")


if __name__ == "__main__":
    main()
