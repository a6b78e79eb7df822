#!/usr/bin/env python3
"""Measures row-bisect on documents and on many bad rows. Usage: records.py FOLDER_OF_EXECUTABLES

Our time for a document is that of the whole search, with windows and the proof. The peer only reads
the file once, with `json`, `xml.sax` or `sqlite3`; for FASTQ and YAML it merely counts the lines.
"""

import random
import sys
import tempfile
from pathlib import Path

from rows import HEADER, MARKER, SOUND, measure, median_of, print_table, row, search

DOCUMENT_BYTES = 500_000_000
# What comes before the rows, one row, what parts two, what comes after, and Python's own parse.
DOCUMENTS = {
    "json": (
        '{\n"orders": [\n',
        '{{"order": {0}, "item": "part {0}", "tags": [1, 2], "state": "{1}"}}',
        ",\n",
        "]}\n",
        "import json; json.load(open(sys.argv[1]))",
    ),
    "xml": (
        "<orders>\n",
        '<order id="{0}"><item>part {0}</item><state>{1}</state></order>',
        "\n",
        "</orders>\n",
        "import xml.sax; xml.sax.parse(sys.argv[1], xml.sax.ContentHandler())",
    ),
    "sql": (
        "CREATE TABLE orders (id, item, state);\nBEGIN;\n",
        "INSERT INTO orders VALUES ({0}, 'part {0}', '{1}');",
        "\n",
        "COMMIT;\n",
        "import sqlite3; sqlite3.connect(':memory:').executescript(open(sys.argv[1]).read())",
    ),
    "fastq": (
        "",
        "@{0} {1}\n" + "ACGT" * 25 + "\n+\n" + "@III" * 25,
        "\n",
        "\n",
        "sum(1 for _ in open(sys.argv[1]))",
    ),
    "yaml": (
        "orders:\n",
        "- order: {0}\n  item: part {0}\n  tags:\n  - 1\n  - 2\n  state: {1}",
        "\n",
        "\n",
        "sum(1 for _ in open(sys.argv[1]))",
    ),
}
FAULTS = (b"no number", b"too many fields", b"no date")
SILENT = '! LC_ALL=C grep -qF SPOILED "$1"'
TELLING = (
    r'! LC_ALL=C grep -nF -m1 SPOILED "$1" | sed "s/\([0-9]*\).*SPOILED/error: line \1:/" | grep .'
)


def documents(folder: Path, scratch: Path) -> None:
    table = []
    for kind, (head, record, joint, tail, parse) in DOCUMENTS.items():
        path = scratch / f"orders.{kind}"
        rows = DOCUMENT_BYTES // len(record.format(1_000_000, SOUND.decode()) + joint)
        bad = rows * 4 // 7
        with path.open("w") as file:
            for n in range(1, rows + 1):
                state = (MARKER if n == bad else SOUND).decode()
                file.write((joint if n > 1 else head) + record.format(n, state))
            file.write(tail)
        ours = measure(search(folder, path, "--fragments", "window"), bad)
        answer = f"print('{{\"bad_row\": {bad}}}')"
        peer = measure([sys.executable, "-c", f"import sys; {parse}; {answer}", str(path)], bad)
        size = f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB"
        cost = [f"{ours.seconds:.1f} s", f"{ours.megabytes:.0f} MB"]
        table.append([kind.upper(), size, *cost, f"{ours.seconds / peer.seconds:.2f}"])
        path.unlink()
    header = ["Kind", "File", "Time", "Memory, at most", "Time ÷ one parse in Python"]
    print_table("One bad row of a document, with windows", header, table)


def dumps(folder: Path, scratch: Path) -> None:
    table, path = [], scratch / "tables.sql"
    for tables in (20_000, 200_000):
        bad = tables * 4 // 7
        with path.open("w") as file:
            for n in range(1, tables + 1):
                state = (MARKER if n == bad else SOUND).decode()
                file.write(
                    f"CREATE TABLE t{n} (id, state);\nINSERT INTO t{n} VALUES (1, '{state}');\n"
                )
        run = median_of(search(folder, path), bad)
        table.append([f"{tables:,}", f"{run.seconds:.2f} s", str(run.result["probe_count"])])
    print_table("A dump with one row in each table", ["Tables", "Time", "Runs"], table)


def many(folder: Path, scratch: Path) -> None:
    table = []
    path = scratch / "orders.csv"
    for rows, fragments in ((20_000, "prefix"), (20_000, "window"), (200_000, "window")):
        bad = set(random.Random(1).sample(range(1, rows + 1), rows * 3 // 200))
        spoiled = {n: row(n).replace(SOUND, MARKER + b" " + FAULTS[n % 3]) for n in bad}
        path.write_bytes(HEADER + b"".join(spoiled.get(n, row(n)) for n in range(1, rows + 1)))
        for name, loader in (("says nothing", SILENT), ("gives the line", TELLING)):
            command = [str(folder / "row-bisect"), "--csv", str(path), "--fragments", fragments]
            command += ["--all", "--max-bad", "10000", "--", "sh", "-c", loader, "loader", "{}"]
            result = measure(command, min(bad)).result
            if result["bad_rows"] != sorted(bad):
                sys.exit(f"{command} did not find the bad rows")
            each = f"{result['probe_count'] / len(bad):.2f}"
            fed = f"{sum(run['bytes'] for run in result['runs']) / 1e6:.0f} MB"
            kinds = str(len(result["kinds"]))
            table.append([f"{len(bad):,} of {rows:,}", fragments, name, each, fed, kinds])
    header = ["Bad rows", "Fragments", "The loader", "Runs for each", "Fed", "Kinds"]
    print_table("Many bad rows, at random places", header, table)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        documents(Path(sys.argv[1]).resolve(), Path(scratch))
        dumps(Path(sys.argv[1]).resolve(), Path(scratch))
        many(Path(sys.argv[1]).resolve(), Path(scratch))


if __name__ == "__main__":
    main()
