"""Files of many kinds, each with the loader that people use for it.

`formats.py make KIND BAD` writes one with a fault in row BAD, and prints its name.
`formats.py load KIND FILE` loads it. It exits 127 if a fragment lacks the rows that it should hold.
"""

import csv
import io
import json
import os
import sqlite3
import sys
import tarfile
import zipfile
from pathlib import Path

ROWS = 12


def written(name, text):
    Path(name).write_bytes(text.encode())
    return name


def each(row, bad):
    return [row(n, n == bad) for n in range(1, ROWS + 1)]


def make_django(bad):
    Path("shop").mkdir(exist_ok=True)
    model = (
        "class Part(models.Model):\n    note = models.TextField()\n    qty = models.IntegerField()"
    )
    written("shop/models.py", f"from django.db import models\n{model}\n")
    item = (
        "- model: shop.part\n  pk: {}\n  fields:\n    note: |\n      - a\n\n      b:\n    qty: {}\n"
    )
    return written(
        "parts.yaml", "# Parts\n" + "".join(each(lambda n, b: item.format(n, "x" if b else 3), bad))
    )


def load_django(file):
    import django
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection

    sys.path.insert(0, ".")
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
    settings.configure(INSTALLED_APPS=["shop"], DATABASES={"default": database})
    django.setup()
    from shop.models import Part

    with connection.schema_editor() as editor:
        editor.create_model(Part)
    call_command("loaddata", file)
    return Part.objects.all()


def make_documents(bad):
    documents = each(
        lambda n, b: f"kind: Part\nspec:\n  tags:\n  - a\n  qty: {'x' if b else n}\n", bad
    )
    return written("parts.yml", "# Parts\n" + "---\n".join(documents))


def load_documents(file):
    import yaml

    return [int(it["spec"]["qty"]) for it in yaml.safe_load_all(open(file))]


def make_lists(bad):
    parts = "".join(each(lambda n, b: f"  - shop: s{n % 2}\n    qty: {'x' if b else n}\n", bad))
    return written("lists.yaml", f"version: 2\nparts:\n{parts}shops:\n- s0\n- s1\nend: true\n")


def load_lists(file):
    import yaml

    data = yaml.safe_load(Path(file).read_text())
    return [(data["shops"].index(it["shop"]), int(it["qty"]), data["end"]) for it in data["parts"]]


def make_icalendar(bad):
    event = (
        "BEGIN:VEVENT\nUID:{}\nDTSTART{}\nDTEND:20240101T050000Z\nSUMMARY:a\n b\n"
        "BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER:-PT5M\nEND:VALARM\nEND:VEVENT\n"
    )
    events = each(
        lambda n, b: event.format(n, ";VALUE=DATE:20240101" if b else ":20240101T040000Z"), bad
    )
    text = f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:x\n{''.join(events)}END:VCALENDAR\n"
    return written("events.ics", text.replace("\n", "\r\n"))


def load_icalendar(file):
    import icalendar

    events = icalendar.Calendar.from_ical(Path(file).read_bytes()).walk("VEVENT")
    return [it["DTEND"].dt - it["DTSTART"].dt for it in events]


def make_vcard(bad):
    cards = each(
        lambda n, b: (
            f"BEGIN:VCARD\nVERSION:3.0\n{'X-FN' if b else 'FN'}:P {n}\nN:P;;;;\nEND:VCARD\n"
        ),
        bad,
    )
    return written("people.vcf", "\n".join(cards))


def load_vcard(file):
    import vobject

    return [it.serialize() for it in vobject.readComponents(Path(file).read_text())]


def make_fastq(bad):
    return written(
        "reads.fq",
        "".join(each(lambda n, b: f"@r{n}\nACGTA\n+\n{'@+'[n % 2]}III{'' if b else 'I'}\n", bad)),
    )


def load_fastq(file):
    from Bio import SeqIO

    return list(SeqIO.parse(file, "fastq"))


def make_fasta(bad):
    return written(
        "genes.fa", "".join(each(lambda n, b: f">g{n}\nATGGCC\nAT{'5' if b else 'G'}\n", bad))
    )


def load_fasta(file):
    from Bio import SeqIO

    return [it.seq.translate() for it in SeqIO.parse(file, "fasta")]


def make_po(bad):
    entry = '#: a.py:{0}\nmsgctxt ""\n"c{0}"\nmsgid "%s"\nmsgstr ""\n"{1}"\n'
    entries = each(lambda n, b: entry.format(n, "%d" if b else "%s"), bad)
    return written(
        "de.po", '# German\nmsgid ""\nmsgstr ""\n"Language: de\\n"\n\n' + "\n".join(entries)
    )


def load_po(file):
    import polib

    messages = polib.pofile(file)
    return [(it.msgstr % "a", messages.metadata["Language"]) for it in messages]


def make_bibtex(bad):
    entries = each(
        lambda n, b: f"@article{{k{n},\n  journal = j,\n  year = {{{'soon' if b else 2020}}}\n}}\n",
        bad,
    )
    return written("works.bib", "% Works\n@string{j = {J}}\n\n" + "\n".join(entries))


def load_bibtex(file):
    from pybtex.database import parse_file

    return [int(it.fields["year"]) for it in parse_file(file).entries.values()]


def make_geojson(bad):
    ring = [[k, k * k] for k in range(30)] + [[0, 0]]
    shapes = each(lambda n, b: {"type": "Polygon", "coordinates": [ring[:2] if b else ring]}, bad)
    features = [{"type": "Feature", "properties": {}, "geometry": it} for it in shapes]
    return written("lots.geojson", json.dumps({"bbox": [0, 0, 1, 1], "features": features}))


def load_geojson(file):
    from shapely.geometry import shape

    return [shape(it["geometry"]) for it in json.load(open(file))["features"]]


def make_columns(bad):
    import pandas

    frame = pandas.DataFrame(
        {"id": range(ROWS), "qty": each(lambda n, b: "x" if b else str(n), bad)}
    )
    return written("frame.json", frame.to_json())


def load_columns(file):
    import pandas

    return pandas.read_json(file, dtype=False).astype({"qty": int, "id": int})


def make_images(bad):
    from PIL import Image

    for n in range(1, ROWS + 1):
        path = Path(f"images/{'cats' if n < 6 else 'dogs'}/{n}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.effect_noise((20, 20), 50).save(path)
        path.write_bytes(path.read_bytes()[: 200 if n == bad else None])
    return "images"


def load_images(folder):
    from PIL import Image

    return [Image.open(it).load() for it in Path(folder).rglob("*.png")]


def make_tar(bad):
    make_images(bad)
    with tarfile.open("images.tar.gz", "w:gz") as tar:
        for path in sorted(Path("images").rglob("*.png"), key=lambda it: int(it.stem)):
            tar.add(path)
    return "images.tar.gz"


def load_tar(file):
    from PIL import Image

    with tarfile.open(file) as tar:
        return [Image.open(tar.extractfile(it)).load() for it in tar]


def make_parquet(bad):
    import pyarrow.parquet

    Path("lake").mkdir(exist_ok=True)
    written("lake/_SUCCESS", "")
    for n in range(1, ROWS + 1):
        pyarrow.parquet.write_table(
            pyarrow.table({"qty": ["x" if n == bad else "3"]}), f"lake/part-{n}.parquet"
        )
    return "lake"


def make_feed(bad):
    tables = {
        "stop_times.txt": "stop,time\n" + "".join(f"S{n % 12 + 1},{n}\n" for n in range(30)),
        "stops.txt": "id,lat\n" + "".join(each(lambda n, b: f"S{n},{'north' if b else n}\n", bad)),
        "agency.txt": "id,name\nA,Buses\n",
    }
    with zipfile.ZipFile("feed.zip", "w", zipfile.ZIP_DEFLATED) as feed:
        for name, text in tables.items():
            feed.writestr(name, text)
    return "feed.zip"


def load_feed(file):
    feed, db = zipfile.ZipFile(file), sqlite3.connect(":memory:")
    db.executescript("""PRAGMA foreign_keys = ON; CREATE TABLE agency(id, name);
        CREATE TABLE stops(id TEXT PRIMARY KEY, lat REAL) STRICT;
        CREATE TABLE stop_times(stop REFERENCES stops, time)""")
    for table in ["agency", "stops", "stop_times"]:
        _, *rows = csv.reader(io.TextIOWrapper(feed.open(f"{table}.txt")))
        db.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)


def make_sheets(bad):
    import openpyxl

    book = openpyxl.Workbook()
    for n in range(40):
        book.active.append([f"A note on {chr(65 + n)}"])
    orders = book.create_sheet("Orders")
    for row in [["id", "qty"], *each(lambda n, b: [n, "x" if b else 3], bad)]:
        orders.append(row)
    book.save("book.xlsx")
    return "book.xlsx"


def load_sheets(file):
    import openpyxl

    [int(qty) for _, qty in list(openpyxl.load_workbook(file)["Orders"].values)[1:]]


action, kind, argument = sys.argv[1:]
if action == "make":
    print(globals()[f"make_{kind}"](int(argument)))
else:
    rows = globals()[f"load_{kind}"](argument)
    if rows is not None and len(rows) != int(os.environ["FIRSTBAD_ROWS"]):
        sys.exit(127)
