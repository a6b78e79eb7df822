"""Searches for real culprits with their real tests. Usage: convictions.py INSTALLED CLONES CASES

regressions.py describes CASES. Each test is in culprits/, and its docstring names its culprit.

The simulated histories of docs/performance.md mix mended and relanded bugs, broken stretches, two
causes and late tests, at any -j. To repeat them, run:

    FIRSTBAD_SEARCHES=20000 cargo test -p firstbad-search --test proof patches -- --nocapture
"""

import json
import subprocess
import sys
import tempfile
import venv
from collections import Counter
from pathlib import Path
from typing import Any

from clones import borrow, leave_out_submodules

HERE = Path(__file__).resolve().parent
# The oldest Jinja here needs a name that MarkupSafe 2.1 dropped.
PACKAGES = ["markupsafe==2.0.1"]
UNDOS = {
    "held": "passed",
    "failed": "failed as before",
    "open": "broke in another way",
    None: "was not made",
}


def search(case: dict[str, Any], python: str, test: Path) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        repository = borrow(case["repo"], Path(folder), "--bare")
        leave_out_submodules(repository, case["bad"])
        history = ["--git", str(repository), "--good", case["good"], "--bad", case["bad"]]
        command = [f"{sys.argv[1]}/bisect-run", "-q", *history, "--", python, str(test)]
        return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def main() -> None:
    cases = [json.loads(line) for line in Path(sys.argv[3]).read_text().splitlines() if line]
    tests = {it.read_text().split('"""')[1].split()[1]: it for it in HERE.glob("culprits/*.py")}
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = f"{folder}/bin/python"
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
        print("| | Commits | Answer | The undo | Probes |\n|" + " --- |" * 5)
        for case in (case for case in cases if case["first_bad"] in tests):
            result = search(case, python, tests[case["first_bad"]])
            answer = result["status"]
            if answer == "found":
                answer = "right" if result["first_bad"] == case["first_bad"] else "WRONG"
            # A bug that was mended and made again has two cases. The later one breaks the bad end.
            others = [it["first_bad"] for it in cases if it["bad"] == case["bad"]]
            if answer == "WRONG" and result["first_bad"] in others:
                answer = "another case's culprit"
            undo = UNDOS[result.get("checks", {}).get("undo")]
            print(f"| {case['name']} | {case['commits']} | {answer} | {undo} |", end=" ")
            print(f"{result['probe_count']} |")
            tally.update([answer, f"the undo {undo}"])
    print("\n" + ", ".join(f"{what}: {times}" for what, times in sorted(tally.items())))
    sys.exit(int(tally["WRONG"] > 0))


if __name__ == "__main__":
    main()
