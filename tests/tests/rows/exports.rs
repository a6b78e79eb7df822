//! What real programs export, searched with the loaders that take it back.

use firstbad_tests::{Sandbox, assert_has, json, optional};

use crate::{beside_postgresql, table};

#[test]
fn pg_dump_goes_into_psql_although_its_first_table_refers_to_the_second() {
    if optional("pg_virtualenv", "a dump of PostgreSQL").is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    beside_postgresql(
        &sandbox,
        r#"set -e
        createdb shop
        psql -q shop -c "CREATE TABLE users (id int PRIMARY KEY);
            CREATE TABLE orders (id int, buyer int REFERENCES users, note text, qty int);
            INSERT INTO users SELECT generate_series(1, 50);
            INSERT INTO orders SELECT n, 1 + n % 50, E'it''s;\n\\\\.', 7000 + n
                FROM generate_series(1, 300) n"
        load='psql -X -q -v ON_ERROR_STOP=1 -o /dev/null -c BEGIN -f - -c ROLLBACK'
        for style in --format=p --inserts --rows-per-insert=64; do
            pg_dump $style shop | sed 's/7171/99999999999/' >dump.sql
            row-bisect --csv dump.sql --out ./$style.json --clean ok.sql --rejects bad.sql -- $load
            $load <ok.sql
            sed 's/99999999999/1/' bad.sql | $load 2>&1 | grep -q 'violates foreign key'
        done"#,
    );
    for style in ["--format=p", "--inserts", "--rows-per-insert=64"] {
        let result = sandbox.json(&format!("{style}.json"));
        assert_has(&result, json!({"bad_rows": [171], "rows": 350, "proved": true}));
        // For a number that is too large, `psql` names only the statement.
        let is_named = style != "--rows-per-insert=64";
        assert!(!is_named || result["probe_count"].as_u64() <= Some(6), "{result:#}");
    }
}

#[test]
fn a_dump_of_sqlite_keeps_its_trigger_whole() {
    if optional("sqlite3", "a dump of SQLite").is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", table(300, &[171]));
    sandbox.ok("sqlite3 shop.db '.import --csv data.csv parts' \
        'CREATE TRIGGER t AFTER DELETE ON parts BEGIN SELECT 1; INSERT INTO parts VALUES (1, 2, 3); END' \
        .dump | sed 's/\"qty\" [A-Z]*/qty CHECK (qty = \"3\")/' >dump.sql");
    let search = "row-bisect --csv dump.sql --clean ok.sql --rejects bad.sql -- sqlite3 -bail";
    let result = sandbox.sh(search).exits(0).json();
    assert_has(&result, json!({"bad_rows": [171], "rows": 300, "probe_count": 4}));
    assert_eq!(
        sandbox.ok("sqlite3 -bail :memory: '.read ok.sql' 'SELECT count(*) FROM parts'"),
        "299"
    );
    sandbox.sh("sqlite3 -bail <bad.sql").exits(1).says("CHECK constraint failed");
}

#[test]
fn jq_and_duckdb_take_back_the_json_that_duckdb_wrote() {
    if optional("duckdb", "JSON from DuckDB").and(optional("jq", "JSON in jq")).is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", table(300, &[171]));
    sandbox.ok("duckdb -c \"COPY (FROM 'data.csv') TO 'a.json' (ARRAY); COPY (FROM 'data.csv') TO 'a.jsonl.zst'\"");
    sandbox.script("sum", "duckdb -c \"SELECT sum(qty::int) FROM '$1'\"");
    sandbox.script("add", "jq 'map(.qty | tonumber) | add' \"$1\"");
    for (end, loader) in [("json", "./add"), ("json", "./sum"), ("jsonl.zst", "./sum")] {
        let files = format!("--clean ok.{end} --rejects bad.{end}");
        let search = format!("row-bisect --csv a.{end} --field {files} -- {loader} {{}}");
        let fields = json!([{"column": 3, "name": "qty", "value": "BAD"}]);
        assert_has(
            &sandbox.sh(&search).exits(0).json(),
            json!({"bad_rows": [171], "fields": fields}),
        );
        assert!(sandbox.ok(&format!("{loader} ok.{end}")).contains("897"));
        // Only the cell is refused, so the file itself was read.
        sandbox.sh(&format!("! {loader} bad.{end}")).exits(0).says("BAD");
    }
}

/// `.ci/run` makes this Python, which has both.
fn has_polars_and_openpyxl() -> bool {
    optional("python-with-loaders", "polars and openpyxl").is_some()
}

#[test]
fn polars_gets_its_error_shown_and_not_its_advice() {
    if !has_polars_and_openpyxl() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", table(3000, &[1717]));
    sandbox.script(
        "load",
        "python-with-loaders -c 'import polars, sys; polars.read_csv(sys.argv[1])' $1",
    );
    let search = "row-bisect --csv data.csv --clean ok.csv --rejects bad.csv -- ./load {}";
    let outcome = sandbox.sh(search).exits(0).says("ComputeError: could not parse `BAD`");
    assert!(!outcome.stderr.contains("infer_schema"), "{}", outcome.stderr);
    assert_has(&outcome.json(), json!({"bad_rows": [1717], "probe_count": 4}));
    sandbox.ok("./load ok.csv && ./load bad.csv");
}

/// LibreOffice saved this workbook. Each row has a link and a formula, and row 249 has a comment.
#[test]
fn openpyxl_sees_no_gap_where_rows_of_a_workbook_are_left_out() {
    if !has_polars_and_openpyxl() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("a.xlsx", include_bytes!("exports/libreoffice.xlsx"));
    sandbox.write(
        "load.py",
        "import openpyxl, sys
rows = list(openpyxl.load_workbook(sys.argv[1], data_only=True).active.rows)[1:]
assert all(row[2].hyperlink.target == 'mailto:' + row[2].value for row in rows)
print(len(rows), [row[0].value for row in rows if row[1].comment], flush=True)
sum(int(row[3].value) for row in rows)",
    );
    let load = "python-with-loaders load.py";
    let search =
        format!("row-bisect --csv a.xlsx --clean ok.xlsx --rejects bad.xlsx -- {load} {{}}");
    let result = sandbox.sh(&search).exits(0).json();
    let text = "19,part 19,u19@example.org,n/a,38";
    assert_has(&result, json!({"bad_rows": [19, 171], "line": 20, "text": text, "proved": true}));
    assert_eq!(sandbox.ok(&format!("{load} ok.xlsx")), "297 [249]");
    assert_eq!(sandbox.sh(&format!("{load} bad.xlsx")).exits(1).stdout, "2 []\n");
}
