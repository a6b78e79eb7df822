"""The lab's judge in plain Python, as a peer for the benchmark."""

import argparse
import os
import re
import subprocess
import sys

CODES = {"good": 0, "bad": 1, "unknown": 125}


def main() -> None:
    parser = argparse.ArgumentParser()
    for flag in ("--rev", "--input", "--expect"):
        parser.add_argument(flag, required=True)
    args = parser.parse_args()
    command = [sys.executable, os.path.join(args.rev, "pipeline.py"), "--in", args.input]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    total = re.search(r"^total=(-?\d+)$", run.stdout, re.MULTILINE)
    if run.returncode != 0 or total is None:
        word = "unknown"
    else:
        word = "good" if int(total[1]) == int(args.expect) else "bad"
    print(word)
    sys.exit(CODES[word])


if __name__ == "__main__":
    main()
