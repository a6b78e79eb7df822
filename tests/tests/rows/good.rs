//! `--good`: what differs from a file that loads.

use firstbad_tests::{Sandbox, json};

use crate::{assert_blames_nobody, assert_warns};

/// It needs `id` first, `qty` and `item` in their places, and three more columns by their names.
const LOADER: &str = "import csv, datetime, sys
try:
    head, *rows = csv.reader(open(sys.argv[1], encoding='utf-8', newline=''))
    keys = [row[head.index('id')] for row in rows]
    assert len(set(keys)) == len(keys)
    for row in rows:
        int(row[1]), row[head.index('city')], float(row[head.index('price')])
        datetime.date.fromisoformat(row[head.index('day')])
except Exception:
    if sys.argv[2:]: sys.exit(1)
    raise";

/// 40 columns. Today's has more rows, other values, and differences that do no harm.
fn file(is_today: bool, faults: &[&str]) -> Vec<u8> {
    let (has, mut rng) =
        (|fault| faults.contains(&fault), fastrand::Rng::with_seed(is_today.into()));
    let mut names = Vec::from(["id", "qty", "item", "city", "price", "day"].map(String::from));
    names.extend((7..=40).map(|n| {
        format!("extra_{}", char::from(b'a' + n % 26).to_string().repeat(usize::from(n / 26 + 1)))
    }));
    let mut rows = vec![names];
    for n in 0..if is_today { 90 } else { 60 } {
        let [month, day] = [rng.u8(1..=12), rng.u8(1..=28)].map(|it| format!("{it:02}"));
        let mut row = vec![
            (n + 1000 * usize::from(is_today)).to_string(),
            rng.u8(1..).to_string(),
            format!("part, size {n}"),
            ["Oslo", "Zürich", "Málaga"][n % 3].into(),
            format!("{}{}50", rng.u8(..), if has("comma") { ',' } else { '.' }),
            if has("date") { format!("{day}.{month}.2024") } else { format!("2024-{month}-{day}") },
        ];
        row.extend((7..=40).map(|column| match column {
            9 if is_today => format!("{}%", rng.u8(..)),
            10 if is_today && n % 4 == 0 => String::new(),
            _ => rng.u16(..).to_string(),
        }));
        rows.push(row);
    }
    rows[0][4] = if has("renamed") { "Price (EUR)" } else { "price" }.into();
    rows[0][20] += if is_today { "_new" } else { "" };
    for (place, row) in rows.iter_mut().enumerate() {
        row.extend(is_today.then(|| if place == 0 { "remark" } else { "none" }.to_owned()));
        row.drain(3..3 + usize::from(has("missing")));
        row[1..if has("moved") { 8 } else { 2 }].rotate_left(1);
    }
    let (delimiter, end) =
        (if has("delimiter") { ";" } else { "," }, if is_today { "\r\n" } else { "\n" });
    let cell = |it: &String| if it.contains(delimiter) { format!("\"{it}\"") } else { it.clone() };
    let text = String::from_iter(
        rows.iter().map(|it| Vec::from_iter(it.iter().map(cell)).join(delimiter) + end),
    );
    match (has("latin"), has("bom")) {
        (true, _) => text.chars().map(|it| it as u8).collect(),
        (_, true) => format!("\u{feff}{text}").into(),
        _ => text.into(),
    }
}

fn beside_yesterday(today: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("load.py", LOADER);
    sandbox.write("yesterday.csv", file(false, &[]));
    sandbox.write("today.csv", today);
    sandbox
}

const SEARCH: &str = "row-bisect --csv today.csv --good yesterday.csv -- python3 -IS load.py {}";
const FAULTS: [(&str, [&str; 2]); 8] = [
    ("comma", ["price", "values"]),
    ("date", ["day", "values"]),
    ("renamed", ["Price (EUR)", "name"]),
    ("moved", ["qty", "place"]),
    ("missing", ["city", "missing"]),
    ("delimiter", ["delimiter", "delimiter"]),
    ("bom", ["encoding", "encoding"]),
    ("latin", ["encoding", "encoding"]),
];

fn names_each_alone_and_two_at_once(voice: &str) {
    for (first, one) in FAULTS.iter().enumerate() {
        // Without the cities, all is ASCII.
        for other in FAULTS[first..].iter().filter(|it| [one.0, it.0] != ["missing", "latin"]) {
            let result = beside_yesterday(file(true, &[one.0, other.0]))
                .sh(&format!("{SEARCH} {voice}"))
                .exits(0)
                .json();
            let mut found = Vec::from_iter(
                result["differences"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|it| [&it["name"], &it["aspect"]].map(|it| it.as_str().unwrap())),
            );
            let mut expected = vec![one.1, other.1];
            if [one.0, other.0] == ["comma", "renamed"] {
                expected[0][0] = "Price (EUR)";
            }
            found.sort();
            expected.sort();
            expected.dedup();
            assert_eq!(found, expected, "{result:#}");
            println!("{} and {}: {}", one.0, other.0, result["probe_count"]);
            assert!(result["probe_count"].as_u64() <= Some(15), "{result:#}");
        }
    }
}

#[test]
fn each_difference_is_named_alone_and_with_another_in_15_runs() {
    names_each_alone_and_two_at_once("");
}

#[test]
fn so_it_is_for_a_silent_loader() {
    names_each_alone_and_two_at_once("silent");
}

#[test]
fn stdout_has_the_names_and_the_report_the_values() {
    let sandbox = beside_yesterday(file(true, &["comma", "bom"]));
    let search = "firstbad row today.csv --good yesterday.csv --journal j --out r.json -- python3 load.py {}";
    let said = sandbox.sh(search).exits(0).says(r#"The column "price" breaks the load: ""#);
    assert_eq!(
        said.says("UTF-8 with a BOM here, UTF-8 in yesterday.csv").stdout,
        "encoding\nprice\n"
    );
    assert!(sandbox.ok("firstbad report r.json").contains(",50"));
    sandbox.sh(search).exits(0);
    assert_eq!(sandbox.json("r.json")["reused"], sandbox.json("r.json")["probe_count"]);
}

#[test]
fn a_single_bad_row_is_still_named_as_a_row() {
    let today = String::from_utf8(file(true, &[])).unwrap();
    for (old, new) in [("\n1040,", "\n1040,x"), ("\n1040,", "\n1007,")] {
        let result = beside_yesterday(today.replace(old, new)).sh(SEARCH).exits(0).json();
        assert_eq!(json!([result["bad_row"], result["differences"]]), json!([41, null]));
    }
}

#[test]
fn values_that_look_alike_are_found_and_a_column_that_follows_from_them_is_spared() {
    let sandbox = Sandbox::new();
    let file = |first: usize| {
        String::from_iter((first..first + 30).map(|n| format!("{n},{n},{}\n", 2 * n)))
    };
    sandbox.write("yesterday.csv", "id,qty,total\n".to_owned() + &file(1));
    sandbox.write("today.csv", "id,qty,total\n".to_owned() + &file(101));
    sandbox.write(
        "load.py",
        "import csv, sys\nfor row in csv.DictReader(open(sys.argv[1])):\n  \
        if int(row['qty']) > 99: sys.exit('OverflowError: too many')\n  \
        if int(row['total']) != 2 * int(row['qty']): sys.exit('ValueError: the sum is wrong')",
    );
    let result = sandbox.sh(SEARCH).exits(0).json();
    assert_eq!(
        result["differences"],
        json!([{"name": "qty", "aspect": "values", "here": "101", "good": "1"}])
    );
}

#[test]
fn swapped_days_and_months_are_the_fault_of_the_column_though_some_rows_load() {
    let sandbox = Sandbox::new();
    for (name, date) in [("yesterday.csv", "2024-M-D"), ("today.csv", "2024-D-M")] {
        let rows = (1..=30).map(|n| {
            let [month, day] = [n % 12, n * 5 % 28].map(|it| format!("{:02}", it + 1));
            format!("{n},{}\n", date.replace('M', &month).replace('D', &day))
        });
        sandbox.write(name, "id,date\n".to_owned() + &String::from_iter(rows));
    }
    sandbox.write("load.py", "import csv, datetime, sys\nfor row in csv.DictReader(open(sys.argv[1])): datetime.date.fromisoformat(row['date'])");
    assert_eq!(sandbox.sh(SEARCH).exits(0).json()["differences"][0]["name"], "date");
}

#[test]
fn json_lines_go_by_their_keys() {
    let sandbox = Sandbox::new();
    let file =
        |row: &str| String::from_iter((1..20).map(|n| row.replace('#', &n.to_string()) + "\n"));
    sandbox.write("a.jsonl", file(r#"{"id": #, "user_id": #, "qty": #}"#));
    sandbox.write("b.jsonl", file(r##"{"qty": "#", "id": #, "userId": #, "new": [1]}"##));
    sandbox.write(
        "load.py",
        "import json, sys\nfor it in map(json.loads, open(sys.argv[1])): it['user_id'] + it['qty']",
    );
    assert_eq!(
        sandbox.ok("firstbad row b.jsonl --good a.jsonl -- python3 load.py {}"),
        "userId\nqty"
    );
}

#[test]
fn nothing_is_blamed_where_the_loader_is_at_fault_or_the_files_are_no_tables() {
    let sandbox = beside_yesterday(file(true, &["comma"]));
    let result =
        sandbox.sh("row-bisect --csv today.csv --good yesterday.csv -- false").exits(1).json();
    assert_blames_nobody(&result, "not_a_row", "every fragment");
    assert_warns(&result, "yesterday.csv does not load either");
    sandbox.write("a.json", "[1, 2]");
    for files in ["today.csv --good a.json", "a.json --good today.csv"] {
        sandbox.sh(&format!("row-bisect --csv {files} -- false")).aborts("a.json is no delimited");
    }
}

#[test]
fn what_shifts_the_cells_gets_no_sound_column_blamed() {
    let file = |header: &str, row: &str| {
        header.to_owned() + &String::from_iter((1..20).map(|n| row.replace('#', &n.to_string())))
    };
    let header = "id,price,start,end\n";
    for (today, name) in [
        (file(header, "#,#,50,2024-04-01,2024-04-02\n"), "price"),
        (file(header, "#,#.50,2024-04-01,2024-04-02,\n"), "fields"),
        (file("", "#,#.50,2024-04-01,2024-04-02\n"), "header"),
        (file(header, "#,#.50,2024-04-01,02/04/2024\n"), "end"),
    ] {
        let sandbox = beside_yesterday(today);
        sandbox.write("yesterday.csv", file(header, "#,#.25,2024-03-01,2024-03-02\n"));
        sandbox.write(
            "load.py",
            "import csv, sys\nfor it in csv.DictReader(open(sys.argv[1])):\n  \
            assert None not in it and it['start'] <= it['end'] and float(it['price'])",
        );
        assert_eq!(
            sandbox.ok("firstbad row today.csv --good yesterday.csv -- python3 -IS load.py {}"),
            name
        );
    }
}
