//! Files of several tables, and files that can be read in several ways.

use firstbad_tests::{Sandbox, assert_has, json};

use crate::{assert_blames_nobody, marked, search, search_file, table};

/// Loads `stops` and then the `times` that refer to them. With a second argument, it says nothing.
const FEED: &str = "import csv, sys
try:
    rows = lambda name: list(csv.reader(open(f'{sys.argv[1]}/{name}.csv')))[1:]
    stops = {name: float(lat) for name, lat in rows('stops')}
    [(stop and stops[stop], int(time)) for stop, time in rows('times')]
except Exception:
    if sys.argv[2:]: sys.exit(1)
    raise";

fn feed(bad_stop: usize, bad_time: usize) -> Sandbox {
    let (sandbox, value) = (Sandbox::new(), |n, bad| if n == bad { "x" } else { "3" });
    let stops = (1..=9).map(|n| format!("S{n},{}\n", value(n, bad_stop)));
    let times = (1..=20).map(|n| format!("S{},{}\n", n % 9 + 1, value(n, bad_time)));
    sandbox.write("in/stops.csv", "stop,lat\n".to_owned() + &String::from_iter(stops));
    sandbox.write("in/times.csv", "stop,time\n".to_owned() + &String::from_iter(times));
    sandbox.write("load.py", FEED);
    sandbox
}

#[test]
fn a_row_is_named_within_its_table_and_never_one_that_refers_to_it() {
    for voice in ["", "silent"] {
        for (stop, time, part, row) in
            [(4, 0, "stops.csv", 4), (0, 17, "times.csv", 17), (9, 2, "stops.csv", 9)]
        {
            let result = search_file(
                &feed(stop, time),
                &format!("in -- python3 -IS load.py {{}} {voice}"),
                0,
            );
            assert_has(
                &result,
                json!({"bad_row": row, "part": part, "table": part, "proved": true}),
            );
        }
    }
}

#[test]
fn all_goes_through_every_table_and_splits_each_row_off_once() {
    let sandbox = feed(4, 17);
    let result = search_file(&sandbox, "in --clean ok --rejects bad -- python3 -IS load.py {}", 0);
    assert_has(&result, json!({"bad_rows": [4], "table": "stops.csv", "complete": true}));
    let later = &result["other_tables"][0];
    assert_eq!(
        json!([later["table"], later["culprits"][0]["row"], later["dependants"]]),
        json!(["times.csv", 17, [3, 12]])
    );
    let all = |folders| sandbox.ok(&format!("grep -rhv ^stop {folders} | sort"));
    assert_eq!(all("ok bad"), all("in"));
    sandbox.ok("python3 load.py ok");
    assert_eq!(sandbox.ok("firstbad row in --all -- python3 -IS load.py {}"), "4\n17");
}

#[test]
fn a_repro_has_only_the_rows_of_other_tables_that_it_needs() {
    for (bad, rows) in [([4, 0], "S4,x"), ([0, 17], "S9,3\nS9,x")] {
        let sandbox = feed(bad[0], bad[1]);
        sandbox.write("in/people.csv", "stop,name\nS1,Ann\n");
        search_file(&sandbox, "in --repro least -- python3 -IS load.py {}", 0);
        assert_eq!(sandbox.ok("grep -rhv ^stop least | sort"), rows);
        sandbox.sh("python3 load.py least").exits(1).says("ValueError");
    }
}

#[test]
fn table_picks_a_file_and_a_journal_keeps_the_search_of_tables() {
    let sandbox = feed(0, 17);
    let result = search_file(&sandbox, "in --table times -- python3 -IS load.py {}", 0);
    assert_has(&result, json!({"bad_row": 17, "rows": 20}));
    sandbox.sh("row-bisect --csv in --table trips -- true {}").aborts("no table called trips");
    let (sandbox, search) = (feed(4, 0), "in --journal j -- python3 -IS load.py {}");
    let first = search_file(&sandbox, search, 0);
    assert_has(
        &search_file(&sandbox, search, 0),
        json!({"bad_row": 4, "reused": first["probe_count"]}),
    );
}

#[test]
fn a_file_among_tables_that_fails_as_a_whole_is_named_and_no_row() {
    for (name, bytes) in
        [("._b.csv", &b"\0\x05\x16\x07BAD"[..]), ("c.csv.gz", b"\x1f\x8bBAD"), (".notes", b"BAD")]
    {
        let sandbox = Sandbox::new();
        ["in/a.csv", "in/b.csv"].iter().for_each(|it| sandbox.write(it, table(5, &[])));
        sandbox.write(&format!("in/{name}"), bytes);
        let result = search_file(&sandbox, "in -- sh -c '! grep -rqa BAD $0' {}", 1);
        assert_blames_nobody(&result, "not_a_row", &format!("the file {name} breaks"));
        assert_eq!(result["part"], name);
    }
}

#[test]
fn bad_documents_are_split_off_a_folder_a_zip_and_a_tar() {
    let sandbox = Sandbox::new();
    for n in 1..=9 {
        sandbox.write(
            &format!("in/{n}.json"),
            format!("{{\"tags\": [1, 2], \"qty\": \"{}\"}}", if n % 4 == 0 { "BAD" } else { "3" }),
        );
    }
    sandbox.ok("cd in; python3 -m zipfile -c ../in.zip *; tar cf ../in.tar *");
    sandbox.script("list", "case $1 in *.zip) python3 -ISm zipfile -e $1 $2;; *.tar) tar xf $1 -C $2;; *) cp -r $1/. $2;; esac; ls $2");
    for end in ["", ".zip", ".tar"] {
        let loader = "sh -c './list $0 $1 >/dev/null || exit 127; ! grep -rq BAD $1' {} {tmp}";
        let result = search_file(
            &sandbox,
            &format!("in{end} --clean ok{end} --rejects bad{end} -- {loader}"),
            0,
        );
        assert_has(&result, json!({"bad_rows": [4, 8], "part": "4.json", "rows_are_files": true}));
        let list =
            |name| sandbox.ok(&format!("./list {name}{end} $(mktemp -d -p .) | tr -d '.json\\n'"));
        assert_eq!([list("ok"), list("bad")], ["1235679", "48"]);
    }
}

#[test]
fn the_loader_says_where_the_header_ends_and_what_quotes_mean() {
    let rows = |bad: usize, row: &str| {
        String::from_iter((1..=9).map(|n| {
            row.replace('#', &n.to_string()).replace('?', if n == bad { "x" } else { "3" })
        }))
    };
    for (header, row, skipped, dialect) in [
        ("", "#,part,?\n", 0, ""),
        ("", "a,b,?\n", 0, ""),
        ("", "a,a@b.org,?\n", 0, ""),
        ("2021,name,2023\n", "#,part,?\n", 1, ""),
        ("id,item,qty\nno.,name,pieces\n", "#,part,?\n", 2, ""),
        ("Account,12345\nFrom,May\n\nid,item,qty\n", "#,part,?\n", 4, ""),
        (
            "id,item,qty\n",
            "#,\"9\\\", steel\nshelf\",?\n",
            1,
            "escapechar='\\\\', doublequote=False, strict=True",
        ),
        (
            "\"Source\",\"WDI\",\n\n\"Updated\",\"2024-01-01\",\n\nland,2019,2020\n",
            "C#,4,?\n",
            5,
            "",
        ),
        ("id~item~qty\n", "#~\"a\nb\"~?\n", 1, "delimiter='~'"),
    ] {
        for bad in [1, 6, 9] {
            let sandbox = Sandbox::new();
            sandbox.write("data.csv", header.to_owned() + &rows(bad, row));
            sandbox.write("load.py", format!("import csv, sys\nfor row in list(csv.reader(open(sys.argv[1]), {dialect}))[{skipped}:]: int(row[2])"));
            let result = search(&sandbox, "-- python3 -IS load.py {}", 0);
            assert_has(&result, json!({"bad_row": bad, "rows": 9, "warnings": []}));
        }
    }
}

#[test]
fn rows_that_a_stray_quote_joins_are_lines_to_a_loader_that_reads_lines() {
    for bad in [2, 5, 11] {
        let sandbox = marked(0, &[]);
        sandbox
            .write("data.csv", table(12, &[bad]).replace("part 3", "\"x").replace("part 8", "y\""));
        assert_has(&search(&sandbox, "-- ./load {}", 0), json!({"bad_row": bad, "line": bad + 1}));
    }
}

#[test]
fn a_header_is_not_blamed_because_the_loader_knows_no_columns_without_it() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", "name,city\n".to_owned() + &"Ann,Oslo\n".repeat(9));
    sandbox.write(
        "load.py",
        "import csv, sys\nsys.exit(any('city' in it for it in csv.DictReader(open(sys.argv[1]))))",
    );
    assert_eq!(sandbox.sh("firstbad row data.csv -- python3 -IS load.py {}").stdout, "");
}

#[test]
fn record_takes_a_pattern_for_the_first_line() {
    let sandbox = marked(0, &[]);
    let entry = |n| format!("Größe {n}\n  at one\n  {}\n", if n == 5 { "BAD" } else { "two" });
    sandbox.write("data.csv", "Log\n".to_owned() + &String::from_iter((1..=9).map(entry)));
    let result = search(&sandbox, "--record '^Größe \\d+$' --rejects bad -- ./load {}", 0);
    assert_has(&result, json!({"bad_row": 5, "rows": 9, "line": 14}));
    assert_eq!(sandbox.read("bad"), "Log\n".to_owned() + &entry(5));
    sandbox.sh("row-bisect --csv data.csv --record ^none -- true").aborts("no line that --record");
    sandbox.sh("row-bisect --csv data.csv --record '(' -- true").aborts("regular expression");
}

#[test]
fn a_nested_cell_is_named_by_its_path_and_a_record_is_shown_on_its_lines() {
    let sandbox = marked(0, &[]);
    let order = |n: usize| json!({"id": n, "lines": [{"qty": n}, {"to": {"n": n, "zip": if n == 7 { "BAD" } else { "1" }}}]});
    sandbox
        .write("a.json", format!("{:#}", json!({"orders": Vec::from_iter((1..=12).map(order))})));
    let said = sandbox.sh("firstbad row a.json -- ./load {}").exits(0);
    said.says("column 2 (lines[1].to.zip) is \"BAD\"").says("    | {\n    |   \"id\": 7,\n");
}

#[test]
fn columns_of_json_that_differ_in_length_get_no_row_blamed() {
    for short in [39, 41] {
        let (sandbox, column) = (Sandbox::new(), |count| Vec::from_iter(0..count));
        sandbox.write(
            "a.json",
            json!({"id": column(40), "n": column(40), "qty": column(short)}).to_string(),
        );
        sandbox.write("load.py", "import json, sys\nassert len({len(it) for it in json.load(open(sys.argv[1])).values()}) == 1");
        assert_eq!(
            sandbox
                .sh("firstbad row a.json -- python3 -IS load.py {}")
                .says("differ in length")
                .stdout,
            ""
        );
    }
}

#[test]
fn written_documents_keep_the_names_of_their_columns_and_no_other_document() {
    let sandbox = marked(0, &[]);
    let data = r#"[[1, "a", "3"], [2, "b", "3"], [3, "c", "BAD"]]"#;
    sandbox.write(
        "a.json",
        format!(r#"{{"columns": ["id", "item", "qty"], "index": [0, 1, 2], "data": {data}}}"#),
    );
    search_file(&sandbox, "a.json --rejects bad.json -- ./load {}", 0);
    assert_eq!(
        sandbox.json("bad.json"),
        json!({"columns": ["id", "item", "qty"], "index": [2], "data": [[3, "c", "BAD"]]})
    );

    for n in 1..=3 {
        let lines = Vec::from_iter(
            (1..=5).map(|line| json!({"qty": if [n, line] == [2, 4] { "BAD" } else { "3" }})),
        );
        sandbox.write(&format!("in/{n}.json"), json!({"customer": n, "lines": lines}).to_string());
    }
    search_file(&sandbox, "in --rejects bad --repro least -- sh -c '! grep -rq BAD $0' {}", 0);
    assert_eq!(sandbox.ok("echo bad/* least/*"), "bad/2.json least/2.json");
}

#[test]
fn the_first_line_of_a_part_without_a_header_can_be_blamed_and_letters_are_not_cut() {
    let sandbox = Sandbox::new();
    for (n, first) in [(1, "3"), (2, "BAD"), (3, "3")] {
        sandbox.write(&format!("parts/{n}.csv"), format!("1,a,{first}\n2,b,3\n3,c,3\n"));
        sandbox.write(&format!("letters/{n}.txt"), format!("Dear customer,\nthanks\n{first}\n"));
    }
    let loader = "-- sh -c '! grep -rq BAD $0' {}";
    assert_has(
        &search_file(&sandbox, &format!("parts {loader}"), 0),
        json!({"bad_row": 4, "rows": 9}),
    );
    assert_has(
        &search_file(&sandbox, &format!("letters {loader}"), 0),
        json!({"bad_row": 2, "rows": 3}),
    );
    sandbox.write("a.csv", "BAD,\n".to_owned() + &"bob,2024-01-02\n".repeat(6));
    assert_has(
        &search_file(&sandbox, &format!("a.csv {loader}"), 0),
        json!({"bad_row": 1, "rows": 7}),
    );
}

#[test]
fn count_is_of_the_longest_table_of_a_file_and_of_all_the_tables_of_a_folder() {
    let sandbox = feed(4, 0);
    sandbox.write("a.json", r#"{"tags": ["a", "b"], "data": [1, 2, 3, 4, null, 6]}"#);
    sandbox.write(
        "count.py",
        "import json, sys\nprint('loaded', sum(map(bool, json.load(open(sys.argv[1]))['data'])))",
    );
    let count = r"--count 'loaded (\d+)' --";
    assert_eq!(
        search_file(&sandbox, &format!("a.json {count} python3 -IS count.py {{}}"), 0)["bad_row"],
        5
    );
    let loader = "sh -c 'echo loaded $(cat $0/* | grep -c ,3)' {}";
    assert_has(
        &search_file(&sandbox, &format!("in {count} {loader}"), 0),
        json!({"bad_row": 4, "part": "stops.csv"}),
    );
}

#[test]
fn a_header_of_years_stays_one_for_a_loader_that_drops_the_total() {
    let sandbox = Sandbox::new();
    let rows = (1..=12).map(|n| format!("C{n},{},7\n", if n == 6 { "n/a" } else { "3" }));
    sandbox.write("data.csv", format!("land,2019,2020\n{}Total,33,84\n", String::from_iter(rows)));
    sandbox.write(
        "load.py",
        "import csv, sys\nfor row in list(csv.reader(open(sys.argv[1])))[1:-1]: float(row[1])",
    );
    assert_eq!(search(&sandbox, "--rejects bad -- python3 -IS load.py {}", 0)["bad_row"], 6);
    assert!(sandbox.read("bad").starts_with("land,2019,2020\nC6,"));
}

#[test]
fn an_element_at_another_depth_than_its_like_is_a_row() {
    let (sandbox, mark) = (marked(0, &[]), |value: &str| format!("<Mark><v>{value}</v></Mark>\n"));
    let (sound, bad) = (mark("3").repeat(10), mark("BAD"));
    sandbox
        .write("a.kml", format!("<kml><Folder>\n{sound}<Folder>\n{bad}</Folder></Folder></kml>\n"));
    assert_eq!(search_file(&sandbox, "a.kml -- ./load {}", 0)["line"], 13);
}
