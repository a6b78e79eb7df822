//! JSON, XML, SQL dumps, archives and folders, with loaders that really parse them.

use firstbad_tests::{Sandbox, assert_has, json};

use crate::{assert_blames_nobody, assert_warns, marked, search_file as search, table};

const ROWS: usize = 40;

fn each(bad: &[usize], row: impl Fn(usize, &str) -> String) -> Vec<String> {
    (1..=ROWS).map(|n| row(n, if bad.contains(&n) { "BAD" } else { "3" })).collect()
}

fn json_rows(bad: &[usize]) -> String {
    each(bad, |n, qty| format!("{{\"id\": {n},\n \"qty\": \"{qty}\"}}")).join(",\n")
}

/// The loader's `values` are those of a quantity in each row. It says nothing that is a lead.
fn loader(sandbox: &Sandbox, values: &str) {
    let imports = "import json, sqlite3, sys, xml.etree.ElementTree as xml";
    sandbox
        .write("load.py", format!("{imports}\nf = sys.argv[1]\n{values}\nsys.exit('BAD' in v)\n"));
}

/// `file` makes the text, in which row n starts on the line `line(n)`.
fn finds_every_place(
    name: &str,
    values: &str,
    file: fn(&[usize]) -> String,
    line: fn(usize) -> usize,
) {
    let sandbox = Sandbox::new();
    loader(&sandbox, values);
    for row in [1, 17, ROWS] {
        sandbox.write(name, file(&[row]));
        let result = search(&sandbox, &format!("{name} --loader load.py --prove"), 0);
        assert_has(
            &result,
            json!({"bad_row": row, "line": line(row), "rows": ROWS, "proved": true}),
        );
    }
    sandbox.write(name, file(&[1, 17, ROWS]));
    let result =
        search(&sandbox, &format!("{name} --clean ok --rejects bad -- python3 load.py {{}}"), 0);
    assert_has(&result, json!({"bad_rows": [1, 17, ROWS], "complete": true}));
    sandbox.write("load.py", sandbox.read("load.py").replace("sys.exit(", "print(len(v), "));
    assert_eq!(sandbox.ok("python3 load.py ok; python3 load.py bad"), "37 False\n3 True");
}

#[test]
fn a_row_of_json_is_an_element_of_its_longest_array() {
    let values = "v = [row['qty'] for row in json.load(open(f))]";
    finds_every_place("a.json", values, |bad| format!("[{}]", json_rows(bad)), |n| 2 * n - 1);
    let wrapped =
        |bad: &[usize]| format!("{{\"tags\": [1, 2],\n\"data\": [{}], \"n\": 1}}", json_rows(bad));
    finds_every_place("export", &values.replace("(f))", "(f))['data']"), wrapped, |n| 2 * n);
}

#[test]
fn json_that_is_stored_by_columns_has_a_row_for_each_place() {
    let sandbox = Sandbox::new();
    loader(&sandbox, "v = [q for _, q in zip(*json.load(open(f)).values(), strict=True)]");
    let column = |cell: fn(usize, &str) -> String| each(&[17], cell).join(",");
    let (ids, quantities) = (column(|n, _| n.to_string()), column(|_, qty| format!("\"{qty}\"")));
    sandbox.write("a.json", format!("{{\n\"id\": [{ids}], \"qty\": [{quantities}]}}"));
    let result = search(&sandbox, "a.json -- python3 load.py {}", 0);
    assert_has(&result, json!({"bad_row": 17, "text": r#"{"id": 17, "qty": "BAD"}"#}));

    loader(&sandbox, "v = json.load(open(f))['qty']");
    sandbox.write("a.json", format!("{{\n\"id\": [1, 2], \"qty\": [{quantities}]}}"));
    let result = search(&sandbox, "a.json -- python3 load.py {}", 0);
    assert_has(&result, json!({"bad_row": 17, "warnings": []}));
}

#[test]
fn a_row_of_xml_is_an_element_of_the_largest_group() {
    let file = |bad: &[usize]| {
        let rows = each(bad, |n, qty| format!("<part id='{n}'>\n<qty>{qty}</qty></part>\n"));
        format!("<?xml version='1.0'?>\n<shop><name/><parts>{}</parts></shop>", rows.concat())
    };
    let values = "v = [qty.text for qty in xml.parse(f).iter('qty')]";
    finds_every_place("a.xml", values, file, |n| 2 * n);
}

#[test]
fn a_row_of_a_dump_is_a_tuple() {
    let file = |bad: &[usize]| {
        let rows = each(bad, |n, qty| format!("({n},'it''s);','{qty}')"));
        let inserts =
            rows.chunks(8).map(|it| format!("INSERT INTO t VALUES {};\n", it.join(",\n")));
        format!("CREATE TABLE t (id, note, qty);\n{}", String::from_iter(inserts))
    };
    let values = "db = sqlite3.connect(':memory:'); db.executescript(open(f).read())\n\
                  v = [qty for qty, in db.execute('SELECT qty FROM t')]";
    finds_every_place("a.sql", values, file, |n| n + 1);
}

#[test]
fn without_the_proof_a_document_is_read_as_lines_and_a_warning_names_records() {
    let sandbox = marked(0, &[]);
    sandbox.write("a.json", format!("[{}]", json_rows(&[17])));
    let result = search(&sandbox, "a.json --no-prove -- ./load {}", 0);
    assert_eq!(result["rows"], 2 * ROWS - 1);
    assert_warns(&result, "--records json");
    assert_eq!(search(&sandbox, "a.json --no-prove --records json -- ./load {}", 0)["bad_row"], 17);
    for (flags, rows) in [("--lines", 80), ("--records csv", 80), ("--header-rows 1", 79)] {
        assert_eq!(search(&sandbox, &format!("a.json {flags} -- ./load {{}}"), 0)["rows"], rows);
    }
}

#[test]
fn one_object_on_one_line_is_opened_under_the_proof() {
    let sandbox = marked(0, &[]);
    sandbox.write("a.json", format!("{{\"data\": [{}]}}", json_rows(&[17]).replace('\n', "")));
    let result = search(&sandbox, "a.json --no-prove -- ./load {}", 0);
    assert_eq!(result["rows"], 1);
    assert_warns(&result, "--records json");
    assert_eq!(sandbox.ok("firstbad row a.json -- ./load {}"), "17");
}

#[test]
fn a_journal_of_a_document_that_was_read_as_lines_still_opens() {
    let sandbox = marked(0, &[]);
    sandbox.write("a.json", format!("[{}]", json_rows(&[17])));
    let old = search(&sandbox, "a.json --no-prove --journal j -- ./load {}", 0);
    let new = search(&sandbox, "a.json --journal j -- ./load {}", 0);
    assert_has(&new, json!({"bad_row": old["bad_row"], "reused": old["probe_count"]}));
    assert_warns(&new, "as it was for this journal");
}

#[test]
fn a_document_that_does_not_parse_is_named_with_its_line_and_column() {
    let sandbox = marked(0, &[]);
    for (kind, text, place) in [
        ("json", "[1,\n 2,\n \"é\" BAD]", "line 3, column 6"),
        ("xml", "<a>\n<b>1</b>\n<b>BAD</c></a>", "line 3, column 7"),
        ("sql", "INSERT INTO t VALUES\n(1),\n('BAD'B');", "line 3, column 6"),
    ] {
        sandbox.write(&format!("a.{kind}"), text);
        assert_warns(&search(&sandbox, &format!("a.{kind} -- ./load {{}}"), 0), place);
        let result = search(&sandbox, &format!("a.{kind} --records {kind} -- ./load {{}}"), 1);
        assert_blames_nobody(&result, "not_a_row", place);
        assert_eq!(result["probe_count"], 0);
    }
}

#[test]
fn the_array_at_fault_is_found_and_table_picks_one() {
    let sandbox = marked(0, &[]);
    sandbox.write(
        "a.json",
        format!("{{\n\"tags\": [\"a\", \"BAD\"], \"data\": [{}]}}", json_rows(&[])),
    );
    assert_has(&search(&sandbox, "a.json -- ./load {}", 0), json!({"bad_row": 2, "table": "tags"}));
    assert_has(
        &search(&sandbox, "a.json --table tags -- ./load {}", 0),
        json!({"bad_row": 2, "rows": 2}),
    );
    sandbox.write("few.json", "{\n\"note\": \"BAD\", \"data\": [1, 2]}");
    assert_blames_nobody(&search(&sandbox, "few.json -- ./load {}", 1), "not_a_row", "around");
    sandbox.sh("row-bisect --csv a.json --table tag -- ./load {}").aborts("it has data, tags");
    sandbox.sh("row-bisect --csv data.csv --table tag -- ./load {}").aborts("no --table");
}

#[test]
fn fragments_and_written_files_are_packed_as_the_file_is() {
    let sandbox = marked(ROWS, &[17]);
    sandbox.write(
        "codec.py",
        "import bz2, lzma, sys, zipfile
name, action = sys.argv[1:]
if name.endswith('zip'):
    packed = zipfile.ZipFile(name, action).open('in/data.csv', action)
else:
    packed = (bz2 if name.endswith('bz2') else lzma).open(name, action + 'b')
with packed:
    packed.write(sys.stdin.buffer.read()) if action == 'w' else print(packed.read().decode())",
    );
    sandbox.script(
        "unpack",
        "text=$(python3 codec.py \"$1\" r) || exit 127; ! echo \"$text\" | grep BAD",
    );
    for end in ["xz", "bz2", "zip"] {
        sandbox.ok(&format!("python3 codec.py a.{end} w <data.csv"));
        let result = search(&sandbox, &format!("a.{end} --rejects bad.{end} -- ./unpack {{}}"), 0);
        assert_has(&result, json!({"bad_row": 17, "line": 18}));
        assert_eq!(
            sandbox.ok(&format!("python3 codec.py bad.{end} r")),
            "id,item,qty\n17,part 17,BAD"
        );
    }
}

#[test]
fn rows_count_through_the_parts_of_a_folder() {
    let sandbox = Sandbox::new();
    sandbox.script(
        "load",
        "[ \"${1##*/}\" = parts ] && [ -e \"$1/p10.csv\" ] || exit 127; ! grep -rq BAD \"$1\"",
    );
    for (name, bad) in [("p1.csv", 0), ("p2.csv", 0), ("p10.csv", 4), (".p1.csv.crc", 1)] {
        sandbox.write(&format!("parts/{name}"), table(10, &[bad]));
    }
    sandbox.write("parts/_SUCCESS", "done");
    let before = sandbox.snapshot("parts");
    let result = search(&sandbox, "parts --clean ok --rejects bad -- ./load {}", 0);
    assert_has(&result, json!({"bad_row": 24, "rows": 30, "part": "p10.csv", "line": 5}));
    assert_eq!(sandbox.ok("cat bad/*"), "id,item,qty\nid,item,qty\n4,part 4,BAD\nid,item,qty");
    assert_eq!(sandbox.read("ok/p2.csv"), table(10, &[]));
    assert_eq!(
        sandbox.ok("ls -d */_SUCCESS */.*.crc | grep -v parts"),
        "bad/.p1.csv.crc\nok/_SUCCESS"
    );
    sandbox.sh("row-bisect --csv parts --clean ok -- ./load {}").aborts("does not exist yet");
    sandbox.sh("row-bisect --csv parts --clean parts/ok -- ./load {}").aborts("would change");
    sandbox.sh("row-bisect --csv parts -- cat").aborts("write {}");
    assert_eq!(sandbox.snapshot("parts"), before);
}

#[test]
fn a_wrong_header_in_one_part_gets_none_of_its_rows_blamed() {
    let sandbox = Sandbox::new();
    sandbox
        .script("load", "! awk 'FNR == 1 { odd = /pieces/ } FNR > 1 && odd' \"$1\"/* | grep -q .");
    for (odd, rows) in [(1, 5), (2, 5), (3, 2)] {
        (1..=3).for_each(|part| sandbox.write(&format!("parts/{part}.csv"), table(5, &[])));
        sandbox.write(&format!("parts/{odd}.csv"), table(rows, &[]).replace("qty", "pieces"));
        let result = search(&sandbox, "parts --all -- ./load {}", 1);
        assert_blames_nobody(&result, "not_a_row", &format!("file {odd}.csv breaks"));
    }
    sandbox.write("parts/3.csv", table(1, &[]).replace("qty", "pieces"));
    assert_warns(&search(&sandbox, "parts --no-prove -- ./load {}", 0), "may be in the header");
    assert_blames_nobody(&search(&sandbox, "parts -- ./load {}", 1), "not_a_row", "3.csv breaks");
}

#[test]
fn the_root_of_broken_xml_is_not_blamed_for_being_cut_off_and_nan_is_a_rows_fault() {
    let sandbox = Sandbox::new();
    let rows = each(&[17], |_, qty| format!("<qty>{}</qty>\n", qty.replace("BAD", "A < B")));
    sandbox.write("a.xml", format!("<?xml version='1.0'?>\n<shop>\n{}</shop>\n", rows.concat()));
    loader(&sandbox, "v = xml.parse(f).getroot()");
    let result = search(&sandbox, "a.xml -- python3 load.py {}", 1);
    assert_blames_nobody(&result, "not_a_row", "line 19, column 8");

    sandbox.write("a.json", "[1,\n-Infinity, {\"a\": NaN}, 4]");
    assert_eq!(search(&sandbox, "a.json -- sh -c '! grep -q NaN'", 0)["bad_row"], 3);
}
