"""Times searches beside `git bisect run`. Usage: speed.py INSTALLED_FOLDER

The times include the checkouts, our end checks and proof, and `git bisect start`. The prior is on,
and has nothing to go on. The peak memory leaves out the `git` that `bisect-run` calls.
"""

import random
from statistics import mean

from contest import Arena, arena, line, with_merges

SEARCHES = 5


def show(title: str, ours: list[float], gits: list[float]) -> None:
    print(f"| {title} | {mean(ours):.2f} s | {mean(gits):.2f} s | {mean(ours) / mean(gits):.2f} |")


def in_parallel() -> None:
    times: dict[str, list[float]] = {"git": [], "1": [], "3": [], "7": []}
    with arena(line(1024)) as field:
        field.environment["PAUSE"] = "1"
        for _ in range(SEARCHES):
            field.plant(random.randrange(1, 1024))
            for jobs, seconds in times.items():
                seconds.append((field.gits() if jobs == "git" else field.ours("-j", jobs)).seconds)
    for jobs in ("1", "3", "7"):
        show(f"1,024 commits, a test of 1 s, `-j {jobs}`", times[jobs], times["git"])


def with_a_free_test(title: str, field: Arena, skips: bool) -> None:
    ours, gits = [], []
    for _ in range(SEARCHES):
        culprit = random.randrange(1, len(field.parents))
        field.plant(culprit)
        # Each tool meets one skip: at the first commit that it chooses to ask.
        our_skip = field.ours("--max-probes", "3").asked[2:] if skips else []
        gits_skip = field.gits().asked[:1] if skips else []
        field.plant(culprit, our_skip)
        ours.append(field.ours().seconds)
        field.plant(culprit, gits_skip)
        gits.append(field.gits().seconds)
    show(title, ours, gits)


def peak_megabytes(field: Arena) -> float:
    """Of `bisect-run` alone, as Linux tells its last probe."""
    field.plant(len(field.parents) // 3)
    note_peak = 'grep VmHWM /proc/$PPID/status >"$ARENA/peak"; exec "$ARENA/test.sh"'
    field.run([*field.search_command(), "sh", "-c", note_peak]).check_returncode()
    field.take_asked()
    return int((field.folder / "peak").read_text().split()[1]) * 1024 / 1e6


def main() -> None:
    random.seed(1)
    print(f"| Wall time, mean of {SEARCHES} | firstbad | git | Ratio |\n| --- | --- | --- | --- |")
    in_parallel()
    with arena(with_merges(20_000, random.Random(1))) as field:
        with_a_free_test("20,000 commits with merges and one skip, a free test", field, skips=True)
    with arena(line(10_000)) as small, arena(line(100_000)) as large:
        with_a_free_test("100,000 commits in a line, a free test", large, skips=False)
        peaks = peak_megabytes(small), peak_megabytes(large)
    print(f"\nPeak memory: {peaks[0]:.1f} MB at 10,000 commits, {peaks[1]:.1f} MB at 100,000.")


if __name__ == "__main__":
    main()
