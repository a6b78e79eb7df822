"""Measures set-bisect on lists, pins and many hunks. Usage: sets.py INSTALLED"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from statistics import mean
from typing import Any

PEERS = ["picire==21.8", "pytest==9.*", "detect-test-pollution==1.2.0"]
PICIRE = """import sys, picire
needed, asked = set(map(int, sys.argv[1:])), set()
def test(config, _):
    asked.add(tuple(config))
    return picire.Outcome.FAIL if needed <= set(config) else picire.Outcome.PASS
picire.DD(test)(list(range(1024)))
print(len(asked) - 1)
"""
# Each run of pytest leaves a mark, unless it only lists the tests.
CONFTEST = """def pytest_sessionstart(session):
    if not session.config.option.collectonly:
        open("runs", "a").write("x")
"""
# Flask 3 dropped `before_first_request`, and Werkzeug 3 a name that Flask 2.1 imports.
PINS = """attrs 22.1.0 23.2.0, blinker 1.6.2 1.8.2, certifi 2022.12.7 2024.7.4,
    charset-normalizer 2.1.1 3.3.2, click 8.1.3 8.1.7, colorama 0.4.5 0.4.6, Flask 2.1.3 3.0.3,
    idna 3.4 3.7, itsdangerous 2.1.2 2.2.0, Jinja2 3.1.2 3.1.4, MarkupSafe 2.1.1 2.1.5,
    more-itertools 9.0.0 10.3.0, packaging 22.0 24.1, platformdirs 2.6.0 4.2.2,
    Pygments 2.13.0 2.18.0, pytz 2022.6 2024.1, requests 2.28.1 2.32.3, six 1.15.0 1.16.0,
    tabulate 0.8.10 0.9.0, tomli 2.0.0 2.0.1, urllib3 1.26.13 2.2.2, Werkzeug 2.1.2 3.0.3"""


def search(folder: Path, *arguments: str) -> Any:
    """The result, with the `seconds` and the `megabytes` of the largest process."""
    command = [str(Path(sys.argv[1]).resolve() / "set-bisect"), "-q", "--out", "out", *arguments]
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    usage = os.wait4(child.pid, 0)[2]
    cost = {"seconds": time.perf_counter() - start, "megabytes": usage.ru_maxrss / 1024}
    return json.loads((folder / "out").read_text()) | cost


def names(result: Any) -> list[str]:
    return [culprit["name"] for culprit in result["culprits"]]


def independent(folder: Path, python: str) -> None:
    print(
        "| Needed, of 1,024 | Probes, with the ends (worst) | Picire's, without |\n|" + " --- |" * 3
    )
    (folder / "list").write_text("".join(f"{item}\n" for item in range(1024)))
    for count in (1, 2, 5):
        ours, theirs = [], []
        for seed in range(100):
            needed = list(map(str, sorted(random.Random(seed).sample(range(1024), count))))
            test = f"[ $(grep -cxE '{'|'.join(needed)}' {{}}) != {count} ]"
            result = search(folder, "--items", "list", "--", "sh", "-c", test)
            assert names(result) == needed
            ours.append(result["probe_count"])
            theirs.append(int(subprocess.check_output([python, "-c", PICIRE, *needed])))
        print(f"| {count} | {mean(ours):.1f} ({max(ours)}) | {mean(theirs):.1f} |")


def pollution(folder: Path, python: str) -> None:
    print("\n| The polluter, of 478 | Runs of pytest | detect-test-pollution's |\n|" + " --- |" * 3)
    (folder / "conftest.py").write_text(CONFTEST)
    tests = [f"test_all.py::test_{number}" for number in range(479)]
    (folder / "tests").write_text("\n".join(tests))
    runs, pytest = folder / "runs", [python, "-m", "pytest", "-q"]
    for polluter in (0, 59, 161, 238, 300, 419, 477):
        bodies = {polluter: "os.environ['MODE'] = 'x'", 478: "assert 'MODE' not in os.environ"}
        suite = [f"def test_{at}(): {bodies.get(at, 'pass')}" for at in range(479)]
        (folder / "test_all.py").write_text("\n".join(["import os", *suite]))
        runs.write_text("")
        result = search(folder, "--items", "tests", "--last", tests[-1], "--", *pytest, "{items}")
        ours = len(runs.read_text())
        peer = [str(Path(python).with_name("detect-test-pollution")), "--testids-file", "tests"]
        said = subprocess.check_output([*peer, "--failing-test", tests[-1]], cwd=folder, text=True)
        assert names(result) == [tests[polluter]] == said.split()[-1:]
        print(f"| {polluter + 1} | {ours} | {len(runs.read_text()) - ours} |")


def pins(folder: Path, python: str) -> None:
    rows = [pin.split() for pin in PINS.split(",")]
    for side, name in enumerate(("old", "new"), 1):
        (folder / name).write_text("".join(f"{row[0]}=={row[side]}\n" for row in rows))
    setup = f"{python} -m pip install --target {{tmp}} -r {{}}"
    app = "import flask, requests; flask.Flask('app').before_first_request"
    test = ["env", "PYTHONPATH={tmp}", python, "-c", app]
    result = search(folder, "--old", "old", "--new", "new", "--setup", setup, "--", *test)
    print(f"\nOf {len(rows)} pins, {result['probe_count']} probes name {names(result)}.")


def scale(folder: Path) -> None:
    print("\n| | Probes | Seconds | MB |\n|" + " --- |" * 4)
    lines = "seq {count} >old; sed -i 's/$/=a/' old; sed s/a/x/ old >new"
    commits = "git init -q; {0}; git add .; git {2} commit -qm a; {1}; git {2} commit -qam b"
    who = "-c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0"
    one = commits.format("seq {twice} >f", "sed -i '0~2s/$/=x/' f", who)
    many = commits.format("seq {twice} | split -l 20 -a 4 - f", "sed -i '0~2s/$/=x/' f*", who)
    hunks = ["--git", ".", "--hunks", "HEAD", "--", "sh", "-c", "! cat f* | grep -qx 7778=x"]
    test = ["--", "sh", "-c", "! grep -qx 7778=x {}"]
    for title, prepare, arguments in (
        ("items", lines, ["--items", "new", *test]),
        ("pins", lines, ["--old", "old", "--new", "new", *test]),
        ("hunks in one file", one, hunks),
        ("hunks, ten to a file", many, hunks),
    ):
        for count in (10_000, 100_000):
            with tempfile.TemporaryDirectory(dir=folder) as place:
                script = prepare.format(count=count, twice=2 * count)
                subprocess.run(["sh", "-ec", script], cwd=place, check=True)
                result = search(Path(place), *arguments)
            assert (result["items"], len(result["culprits"])) == (count, 1)
            cost = f"{result['seconds']:.1f} | {result['megabytes']:.0f}"
            print(f"| {count:,} {title} | {result['probe_count']} | {cost} |")


def main() -> None:
    # The suite is written anew within the second by which Python tells a stale cache.
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "venv", with_pip=True)
        python = str(folder / "venv/bin/python")
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS], check=True)
        independent(folder, python)
        pollution(folder, python)
        pins(folder, python)
        scale(folder)


if __name__ == "__main__":
    main()
