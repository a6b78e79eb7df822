"""Times the shims beside the same recipe in plain Python. Usage: lab.py INSTALLED_FOLDER

The peer is a search and a verifier that start a judge script for each probe, on the default lab.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PEER = Path(__file__).resolve().parent / "peers" / "lab_search.py"
REPEATS = 11
# Both sides get this very interpreter, and not a version manager's slow wrapper.
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def seconds(scripts: list[list[str]]) -> float:
    environment = {**os.environ, "PATH": PATH, "PYTHONDONTWRITEBYTECODE": "1"}
    start = time.perf_counter()
    for script in scripts:
        subprocess.run([sys.executable, *script], env=environment, capture_output=True, check=False)
    return time.perf_counter() - start


def compare(title: str, shim: Path, flags: list[str]) -> None:
    ours = [[str(shim), *flags, "--out", "ours.json"]]
    peer = [[str(PEER), *flags, "--out", "peer.json"]]
    seconds(ours + peer)
    result, expected = (json.loads(Path(f"{side}.json").read_bytes()) for side in ("ours", "peer"))
    if any(result[key] != value for key, value in expected.items()):
        sys.exit(f"{title}: the two disagree")
    bare = [[f"hist/{run['name']}/pipeline.py", "--in", "ref.csv"] for run in result["runs"]]
    rounds = [[seconds(side) for side in (ours, peer, bare)] for _ in range(REPEATS)]
    own, plain, pipelines = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"| {title} | {own:.3f} s | {plain:.3f} s | {own / plain:.2f} | {pipelines:.3f} s |")


def main() -> None:
    installed = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as lab:
        os.chdir(lab)
        expect = subprocess.check_output([installed / "gen-history", "--quiet"], text=True)
        flags = ["--hist", "hist", "--input", "ref.csv", "--expect", expect.strip().split("=")[-1]]
        print(f"| Median of {REPEATS} | Shim | Plain Python | Ratio | The pipelines alone |")
        print("| --- | --- | --- | --- | --- |")
        compare("Search", installed / "bisect_run.py", flags)
        compare("Verify", installed / "verify_bisect.py", [*flags, "--boundary", "r41"])


if __name__ == "__main__":
    main()
