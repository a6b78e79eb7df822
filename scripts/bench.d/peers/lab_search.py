"""The lab's search in plain Python or, with --boundary, its verifier. A peer for the benchmark."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable

JUDGE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "lab_judge.py")


def search(names: list[str], judge: Callable[[str], str]) -> dict[str, object]:
    low, high = 0, len(names) - 1
    verdicts = {end: judge(names[end]) for end in (low, high)}
    while unasked := [build for build in range(low + 1, high) if build not in verdicts]:
        build = min(unasked, key=lambda build: abs(build - (low + high) // 2))
        verdicts[build] = judge(names[build])
        if verdicts[build] == "good":
            low = build
        elif verdicts[build] == "bad":
            high = build
    return {"first_bad": names[high], "probes": [names[build] for build in verdicts]}


def verify(names: list[str], judge: Callable[[str], str], boundary: str) -> dict[str, object]:
    wrong = [name for name in names if judge(name) == ("bad" if name < boundary else "good")]
    return {"contradictions": wrong, "checked": len(names)}


def main() -> None:
    parser = argparse.ArgumentParser()
    for flag in ("--hist", "--input", "--expect", "--out", "--boundary"):
        parser.add_argument(flag)
    args = parser.parse_args()

    def judge(name: str) -> str:
        command = [sys.executable, JUDGE, "--rev", os.path.join(args.hist, name)]
        command += ["--input", args.input, "--expect", args.expect]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()

    names = sorted(os.listdir(args.hist))
    result = verify(names, judge, args.boundary) if args.boundary else search(names, judge)
    with open(args.out, "w", encoding="utf-8") as out:
        json.dump(result, out)


if __name__ == "__main__":
    main()
