"""Counts probes beside `git bisect run`, on generated histories. Usage: probes.py INSTALLED_FOLDER

Both tools get the same generated histories and the same seeded culprits, which lie outside the
stretches of unknown commits. Our two end checks are left out, since git makes none.
"""

import random
from statistics import mean

from contest import Arena, arena, line, with_merges

COMMITS = 1024
SEARCHES = 50
END_CHECKS = 2
SHAPES = {
    "A line, no unknowns": (0.0, 0, 0),
    "10% scattered": (0.1, 0, 0),
    "One stretch of 256": (0.0, 1, 256),
    "Three of 64, and 5% scattered": (0.05, 3, 64),
}


# Ours, ours without the proof, and git's.
Counts = tuple[int, int, int]


def count(field: Arena) -> Counts:
    proved, trusting = (len(field.ours(it).asked) - END_CHECKS for it in ("--prove", "--no-prove"))
    return proved, trusting, len(field.gits().asked)


def show(title: str, counts: list[Counts]) -> None:
    ours, trusting, gits = zip(*counts, strict=True)
    cells = " | ".join(f"{mean(side):.2f} ({max(side)})" for side in (ours, trusting, gits))
    print(f"| {title} | {cells} | {mean(ours) / mean(gits):.3f} |")


def around_unknowns(field: Arena, scatter: float, stretches: int, length: int) -> Counts:
    starts = [random.randrange(1, COMMITS - length) for _ in range(stretches)]
    unknown = {number for start in starts for number in range(start, start + length)}
    outside = [number for number in range(1, COMMITS) if not unknown & {number - 1, number}]
    unknown |= {number for number in range(1, COMMITS - 1) if random.random() < scatter}
    field.plant(random.choice(outside), unknown)
    return count(field)


def on_graphs() -> list[Counts]:
    counts = []
    for seed in range(10):
        with arena(with_merges(COMMITS, random.Random(seed))) as field:
            for _ in range(SEARCHES // 5):
                field.plant(random.randrange(1, len(field.parents)))
                counts.append(count(field))
    return counts


def inside_a_stretch(field: Arena) -> None:
    random.seed(1)
    final, gits = 0, []
    for _ in range(10):
        start = random.randrange(1, COMMITS - 256)
        field.plant(start + random.randrange(256), range(start, start + 256))
        final += field.ours("--max-probes", "40").candidates == 257
        asked = field.gits().asked
        edges = {start - 1, start + 256} - {0, COMMITS - 1}
        gits.append(max(asked.index(edge) for edge in edges) + 1)
    print(
        f"\nCulprit inside the stretch of 256: `--max-probes 40` gave the final range in {final} "
        f"of 10 searches. git had that range after {mean(gits):.0f} probes on average."
    )


def main() -> None:
    random.seed(1)
    print(
        f"| Mean search probes (worst), {COMMITS} commits | firstbad | `--no-prove` | git | Ratio |"
    )
    print("| --- | --- | --- | --- | --- |")
    show("Random graphs with merges, no unknowns", on_graphs())
    with arena(line(COMMITS)) as field:
        for title, shape in SHAPES.items():
            random.seed(title)
            show(title, [around_unknowns(field, *shape) for _ in range(SEARCHES)])
        inside_a_stretch(field)


if __name__ == "__main__":
    main()
