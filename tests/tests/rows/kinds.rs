//! Each kind of file with a real parser, and the culprit first, in between and last.

use std::io::Write;

use firstbad_tests::{Sandbox, Value, json};
use flate2::{Compression, write::GzEncoder};

use crate::{assert_blames_nobody, assert_warns, search, table};

const ROWS: usize = 12;
const PLACES: [usize; 3] = [1, 8, ROWS];

/// A Python loader that has the fragment open as `f`.
fn opening(how: &str, body: &str) -> String {
    format!("import csv, gzip, json, sqlite3, sys\nf = {how}\n{body}\n")
}

fn reading(body: &str) -> String {
    opening("open(sys.argv[1], newline='', encoding='utf-8')", body)
}

fn quantities(dialect: &str) -> String {
    format!("for row in csv.DictReader(f, {dialect}): int(row['qty'])")
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

struct Kind<'a> {
    header: &'a str,
    /// `#` stands for the row's number.
    good: &'a str,
    bad: &'a str,
    footer: &'a str,
    save: fn(&str) -> Vec<u8>,
    loader: String,
    flags: &'a str,
}

fn plain() -> Kind<'static> {
    Kind {
        header: "id,item,qty\n",
        good: "#,part #,3\n",
        bad: "#,part #,many\n",
        footer: "",
        save: |text| text.into(),
        loader: reading(&quantities("strict=True")),
        flags: "",
    }
}

impl Kind<'_> {
    /// The sandbox, and the text above the culprit.
    fn with_culprit(&self, place: usize) -> (Sandbox, String) {
        let row =
            |n: usize| if n == place { self.bad } else { self.good }.replace('#', &n.to_string());
        let up_to = |last| self.header.to_owned() + &String::from_iter((1..=last).map(row));
        let sandbox = Sandbox::new();
        sandbox.write("data.csv", (self.save)(&(up_to(ROWS) + self.footer)));
        sandbox.write("loader.py", &self.loader);
        (sandbox, up_to(place - 1))
    }

    /// Checks the row and its line at each place, and gives the result for the middle one.
    #[track_caller]
    fn check(&self) -> Value {
        let [_, middle, _] = PLACES.map(|place| {
            let (sandbox, above) = self.with_culprit(place);
            let result = search(&sandbox, &format!("--loader loader.py {}", self.flags), 0);
            let found = [&result["bad_row"], &result["line"], &result["rows"]];
            assert_eq!(json!(found), json!([place, above.lines().count() + 1, ROWS]));
            result
        });
        middle
    }

    fn without_flags(&self, code: i32) -> Value {
        search(&self.with_culprit(8).0, "--loader loader.py", code)
    }
}

#[test]
fn a_plain_file_gives_the_row_its_place_its_text_and_the_error() {
    let result = plain().check();
    assert_eq!(result["text"], "8,part 8,many");
    assert_eq!(result["offset"], table(7, &[]).len());
    assert!(result["error"].as_str().unwrap().ends_with("'many'"));
    assert_eq!(result["warnings"], json!([]));
}

#[test]
fn quoted_line_breaks() {
    Kind { good: "#,\"part \"\"#\"\",\n\nshelf\",3\n", bad: "#,\"a\nb\",x\n", ..plain() }.check();
}

#[test]
fn backslash_quotes() {
    for good in ["#,\"9\\\", steel\nshelf\",3\n", "#,\"9\\\" tray\",3\n"] {
        let loader = reading(&quantities("escapechar='\\\\', doublequote=False, strict=True"));
        let kind = Kind { good, loader, flags: "--escape '\\'", ..plain() };
        assert_eq!(kind.check()["warnings"], json!([]));
        assert_warns(&kind.without_flags(0), "--escape");
    }
}

#[test]
fn an_unclosed_quote() {
    assert_warns(&Kind { bad: "#,\"part #,3\n", ..plain() }.check(), "never closes");
}

#[test]
fn faults_that_rewriting_would_repair() {
    let refusing = |what: &str| reading(&format!("assert {what} not in f.read()"));
    Kind { bad: "#,9\" tray,3\n", loader: refusing("'\"'"), ..plain() }.check();
    Kind { bad: "#,part\0,3\n", loader: refusing("'\\0'"), ..plain() }.check();
    Kind { bad: "#,part,3\r\n", loader: refusing("'\\r'"), ..plain() }.check();
    let latin1 = |text: &str| text.chars().map(|c| c as u8).collect();
    Kind { bad: "#,crème,3\n", save: latin1, ..plain() }.check();
}

#[test]
fn innocent_blank_lines() {
    Kind { good: "#,part #,3\n\n\r\n", ..plain() }.check();
}

#[test]
fn a_blank_line_as_the_culprit() {
    // The second loader forgives blank lines at the very end.
    for (lines, places) in
        [("f", &[1, 8, ROWS, ROWS + 1][..]), ("f.read().strip().split('\\n')", &PLACES)]
    {
        let loader = reading(&format!("for row in csv.reader({lines}): row[2]"));
        for &place in places {
            let footer = if place > ROWS { "\n" } else { "" };
            let kind = Kind { bad: "\n#,part,3\n", footer, loader: loader.clone(), ..plain() };
            let result = search(&kind.with_culprit(place).0, "--loader loader.py", 0);
            let found = [&result["bad_row"], &result["line"], &result["text"]];
            assert_eq!(json!(found), json!([place, place + 1, ""]));
        }
    }
}

#[test]
fn a_fatal_blank_line_comes_before_the_bad_row_after_it() {
    let loader = reading("next(f)\nfor row in csv.reader(f): int(row[2])");
    let kind = Kind { bad: "\n#,part,many\n", loader, ..plain() };
    let result = search(&kind.with_culprit(8).0, "--loader loader.py --all", 0);
    assert_eq!([&result["culprits"][0]["line"], &result["culprits"][1]["line"]], [9, 10]);
    assert_eq!(result["bad_rows"], json!([8]));
}

#[test]
fn titles() {
    let loader = reading(&format!("for _ in range(3): next(f)\n{}", quantities("")));
    let kind =
        Kind { header: "Stock,,\nWeek 12\n\nid,item,qty\n", loader: loader.clone(), ..plain() };
    kind.check();
    kind.with_culprit(8)
        .0
        .sh("row-bisect --csv data.csv --loader loader.py")
        .says("title of 3 lines");

    let header = "Account,12345\nFrom,May\n\nid,item,qty\n";
    let kind = Kind { header, loader, flags: "--header-rows 4", ..plain() };
    kind.check();
    assert_warns(&kind.without_flags(0), "--header-rows 4");
}

#[test]
fn no_header() {
    let loader = reading("for row in csv.reader(f): int(row[2])");
    let kind = Kind { header: "", loader, flags: "--header-rows 0", ..plain() };
    kind.check();
    assert_warns(&kind.without_flags(0), "--header-rows 0");
}

#[test]
fn a_rare_delimiter() {
    let loader = reading(&quantities("delimiter='~'"));
    let (header, good, bad) = ("id~item~qty\n", "#~\"a\nb\"~3\n", "#~a~x\n");
    let kind = Kind { header, good, bad, loader, flags: "--delimiter '~'", ..plain() };
    kind.check();
    let (sandbox, _) = kind.with_culprit(8);
    sandbox.sh("row-bisect --csv data.csv --loader loader.py").says("--delimiter");
}

#[test]
fn quotes_that_mean_nothing() {
    let loader = reading(&quantities("quoting=csv.QUOTE_NONE"));
    Kind { good: "#,\",3\n", loader, flags: "--lines", ..plain() }.check();
}

#[test]
fn totals_rows() {
    let unended = |text: &str| text.trim_end().into();
    Kind { bad: "Total,,\n", save: unended, ..plain() }.check();

    let body = "*rows, last = csv.DictReader(f)\nassert last['id'] == 'Total'\n\
                [int(row['qty']) for row in rows]";
    let kind =
        Kind { footer: "\nTotal,,36", loader: reading(body), flags: "--footer-rows 1", ..plain() };
    kind.check();
    assert_blames_nobody(&kind.without_flags(1), "not_a_row", "--footer-rows");
}

#[test]
fn json_lines() {
    let (good, bad) = ("{\"id\": #, \"item\": \"9\\\" tray\"}\n", "{\"id\": #,\"item\n");
    let loader = reading("for line in f: json.loads(line)");
    let result = Kind { header: "", good, bad, loader, ..plain() }.check();
    assert_eq!(result["warnings"], json!([]));
}

#[test]
fn gzip_and_utf16() {
    let loader = opening("gzip.open(sys.argv[1], 'rt', newline='')", &quantities(""));
    let in_two_members = |text: &str| [gzip(&text[..20]), gzip(&text[20..])].concat();
    Kind { save: in_two_members, loader, ..plain() }.check();

    let open = "open(sys.argv[1], newline='', encoding='utf-16')";
    let loader = opening(open, &quantities("delimiter='\\t'"));
    let (header, good, bad) = ("id\titem\tqty\r\n", "#\t上≢ਊ\t3\r\n", "#\t上\tx\r\n");
    let kind = Kind { header, good, bad, loader, ..plain() };
    let kind = Kind { save: |text| utf16(text, u16::to_le_bytes), ..kind };
    assert_eq!(kind.check()["text"], "8\t上\tx");
    Kind { save: |text| utf16(text, u16::to_be_bytes), ..kind }.check();
}

#[test]
fn a_bom_that_spoils_the_header_is_no_rows_fault() {
    let loader = reading("for row in csv.DictReader(f): row['id']");
    let result = Kind { header: "\u{feff}id,item,qty\n", loader, ..plain() }.without_flags(1);
    assert_blames_nobody(&result, "not_a_row", "the encoding");
    assert!(result["error"].as_str().unwrap().contains("KeyError"));
}

fn sqlite(database: &str, columns: &str) -> String {
    reading(&format!(
        "db = sqlite3.connect('{database}')\ndb.execute('PRAGMA foreign_keys = ON')\n\
         db.execute('CREATE TABLE IF NOT EXISTS t ({columns}, qty INTEGER) STRICT')\n\
         with db: db.executemany('INSERT INTO t VALUES (:id, :item, :qty)', csv.DictReader(f))"
    ))
}

#[test]
fn a_duplicate_key() {
    let loader = sqlite(":memory:", "id INTEGER, item TEXT UNIQUE");
    for (place, twin) in [(2, 1), (8, 3), (ROWS, ROWS - 1)] {
        let bad = format!("#,part {twin},3\n");
        let (sandbox, _) =
            Kind { bad: &bad, loader: loader.clone(), ..plain() }.with_culprit(place);
        let result = search(&sandbox, "--loader loader.py --minimize", 0);
        assert_eq!(json!([result["bad_row"], result["together_with"]]), json!([place, [twin]]));
    }
}

#[test]
fn a_reference_to_a_later_row() {
    let columns = "id INTEGER PRIMARY KEY, item INTEGER REFERENCES t DEFERRABLE INITIALLY DEFERRED";
    let (good, bad, flags) = ("#,12,3\n", "#,12,many\n", "--match 'cannot store TEXT'");
    let kind = Kind { good, bad, flags, loader: sqlite(":memory:", columns), ..plain() };
    assert_warns(&kind.check(), "FOREIGN KEY");
    assert_blames_nobody(&kind.without_flags(1), "not_a_row", "--match");
}

#[test]
fn a_loader_that_remembers() {
    let loader = sqlite("state.db", "id INTEGER, item TEXT UNIQUE");
    let kind = Kind { loader, flags: "--setup 'rm -f state.db'", ..plain() };
    kind.check();
    assert_blames_nobody(&kind.without_flags(1), "unstable", "--setup");
}
