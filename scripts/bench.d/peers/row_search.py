"""The row search in plain Python, to measure against.

Usage: row_search.py csv|lines FILE COMMAND...

`csv` parses the file and writes each fragment anew. `lines` only splits it, which is quicker but
wrong where a quoted cell holds a line break. COMMAND gets the fragment as its last argument.
"""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

Writer = Callable[[Path, int], None]


def parsed(source: Path) -> tuple[int, Writer]:
    with source.open(newline="", encoding="utf-8") as file:
        records = list(csv.reader(file))

    def write(fragment: Path, rows: int) -> None:
        with fragment.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(records[: rows + 1])

    return len(records) - 1, write


def split(source: Path) -> tuple[int, Writer]:
    with source.open(encoding="utf-8") as file:
        lines = file.readlines()

    def write(fragment: Path, rows: int) -> None:
        with fragment.open("w", encoding="utf-8") as file:
            file.writelines(lines[: rows + 1])

    return len(lines) - 1, write


def main() -> None:
    method, source, *command = sys.argv[1:]
    bad, write = {"csv": parsed, "lines": split}[method](Path(source))
    good = 0
    with tempfile.TemporaryDirectory() as folder:
        fragment = Path(folder, "fragment.csv")
        while bad - good > 1:
            middle = (good + bad) // 2
            write(fragment, middle)
            if subprocess.run([*command, fragment], check=False).returncode == 0:
                good = middle
            else:
                bad = middle
    print(f'{{"bad_row": {bad}}}')


if __name__ == "__main__":
    main()
