//! Real loaders whose habits make a sound row look guilty.

use firstbad_tests::{Sandbox, Value, assert_has, json, optional};

use crate::{assert_blames_nobody, beside_postgresql, marked, search, search_file, table};

fn lines(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", String::from_iter((1..=rows).map(|n| row(n) + "\n")))
}

#[test]
fn a_column_that_changes_is_named_at_its_first_new_row() {
    let programs = ["python-with-loaders", "duckdb"].map(|it| optional(it, "a changed column"));
    if programs.contains(&None) {
        return;
    }
    let python = |code| format!("python-with-loaders -c 'import sys, {code}' {{}}");
    let arrow =
        "pyarrow.csv as c; c.open_csv(sys.argv[1], c.ReadOptions(block_size=999)).read_all()";
    for (loader, rows, first) in [
        (python("polars; polars.read_csv(sys.argv[1])"), 500, 300),
        (python(arrow), 500, 300),
        (python("pandas; pandas.read_csv(sys.argv[1]).ver.astype(float)"), 40, 30),
        (r#"duckdb -c "SELECT max(ver) FROM read_csv('{}', sample_size=100)""#.into(), 5000, 3000),
    ] {
        let sandbox = Sandbox::new();
        let row = |n| format!("{n},{}", if n < first { "10.5" } else { "11.0.1" });
        sandbox.write("data.csv", lines("id,ver", rows, row));
        let outcome = sandbox.sh(&format!("firstbad row data.csv -- {loader}")).exits(0);
        assert_eq!(outcome.says("column ver changes from here on").stdout, format!("{first}\n"));
    }
}

#[test]
fn the_lines_that_pandas_skips_are_not_blamed() {
    if optional("python-with-loaders", "skipfooter").is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", table(12, &[7]) + "Total,,36\nExported by,shop,\n");
    let read = "pandas.read_csv(sys.argv[1], skipfooter=2, engine=\"python\").qty.astype(int)";
    let loader = format!("-- python-with-loaders -c 'import sys, pandas; {read}' {{}}");
    assert_has(&search(&sandbox, &loader, 0), json!({"bad_row": 7, "warnings": []}));
}

#[test]
fn the_limit_of_sqlite_on_variables_is_an_answer_of_its_own() {
    let sandbox = marked(1000, &[]);
    sandbox.write(
        "load.py",
        "import csv, sqlite3, sys
rows = list(csv.reader(open(sys.argv[1])))[1:]
db = sqlite3.connect(':memory:')
db.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)
db.execute('CREATE TABLE t (a, b, c)')
rows and db.execute('INSERT INTO t VALUES ' + ','.join(['(?,?,?)'] * len(rows)), sum(rows, []))",
    );
    let result = search(&sandbox, "--loader load.py --prove", 1);
    assert_blames_nobody(&result, "not_a_row", "any 334 rows fail; 333 load");
    assert_eq!(result["limit"], 333);
}

#[test]
fn sqlite_has_the_same_words_for_a_key_that_is_missing_and_one_that_is_still_to_come() {
    if optional("sqlite3", "a key that refers to its own table").is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.script(
        "load",
        "sqlite3 -bail :memory: 'PRAGMA foreign_keys=ON' \".import --csv $1 raw\" \
            'CREATE TABLE staff (id INTEGER PRIMARY KEY, boss INTEGER REFERENCES staff)' \
            'INSERT INTO staff SELECT * FROM raw'",
    );
    // Each boss is a row some way before or after. Rows 6 and 21 are under row 44.
    let boss = |n| match n {
        6 | 21 => 44,
        _ if n % 5 == 0 => 63 - n,
        _ => 2,
    };
    for (bad, dependants) in [(1, json!(null)), (44, json!([6, 21])), (60, json!(null))] {
        let row = |n| format!("{n},{}", if n == bad { 99 } else { boss(n) });
        sandbox.write("data.csv", lines("id,boss", 60, row));
        assert_eq!(search(&sandbox, "-- ./load {}", 0)["bad_row"], bad);
        let result = search(&sandbox, "--clean ok.csv -- ./load {}", 0);
        assert_eq!([&result["bad_rows"], &result["dependants"]], [&json!([bad]), &dependants]);
        sandbox.ok("./load ok.csv");
    }
}

#[test]
fn both_orphans_of_a_dump_are_found_among_rows_that_need_a_later_table() {
    if optional("pg_virtualenv", "orphans in a dump").is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    beside_postgresql(
        &sandbox,
        r#"set -e
        createdb shop
        psql -q shop -c "CREATE TABLE users (id int PRIMARY KEY);
            CREATE TABLE orders (id int, buyer int REFERENCES users);
            INSERT INTO users SELECT generate_series(1, 50);
            INSERT INTO orders SELECT n, 1 + n % 50 FROM generate_series(1, 300) n"
        pg_dump shop | sed -E 's/^(71|240)\t.*/\1\t9\1/' >dump.sql
        load='psql -X -q -v ON_ERROR_STOP=1 -o /dev/null -c BEGIN -f - -c ROLLBACK'
        row-bisect --csv dump.sql --out one.json -- $load
        row-bisect --csv dump.sql --out all.json --clean ok.sql -- $load
        $load <ok.sql"#,
    );
    assert_has(&sandbox.json("one.json"), json!({"bad_row": 71, "proved": true}));
    assert_has(&sandbox.json("all.json"), json!({"bad_rows": [71, 240], "proved": true}));
}

#[test]
fn a_loader_that_counts_gets_stand_ins_in_every_kind_of_file() {
    let qty = |n| if n == 13 { "BAD" } else { "3" };
    let each = |row: &dyn Fn(usize) -> String| Vec::from_iter((1..=20).map(row));
    let objects = each(&|n| format!(r#"{{"item": "{}"}}"#, qty(n)));
    let tuples = each(&|n| format!("('item', '{}')", qty(n)));
    let statements = tuples.chunks(7).map(|it| format!("INSERT INTO t VALUES {};\n", it.join(",")));
    let elements = each(&|n| format!("<r>item {}</r>", qty(n)));
    for (name, text) in [
        ("a.csv", format!("a,b\r\n{}", each(&|n| format!("item,{}", qty(n))).join("\r\n"))),
        ("a.json", format!("[{}]", objects.join(",\n"))),
        ("a.sql", statements.collect()),
        ("a.xml", format!("<all>{}</all>", elements.concat())),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(name, text);
        sandbox.script("load", "[ $(grep -o item $1 | wc -l) = 20 ] && ! grep -q BAD $1");
        assert_eq!(search_file(&sandbox, &format!("{name} -- ./load {{}}"), 0)["bad_row"], 13);
        // The other rows do not load as they are, so there is no clean file.
        search_file(&sandbox, &format!("{name} --clean ok -- ./load {{}}"), 125);
        assert!(!sandbox.read("ok").contains("item"));
    }
}

#[test]
fn a_group_that_does_not_load_gives_suspects_and_no_name() {
    let sandbox = Sandbox::new();
    let row =
        |n: usize| format!("{},{}", n.div_ceil(3), if n == 42 { 0 } else { [-6, 10, -4][n % 3] });
    sandbox.write("data.csv", lines("tx,amount", 60, row));
    let loader = "awk -F, 'NR > 1 { sum[$1] += $2 } END { for (k in sum) if (sum[k]) exit 1 }' {}";
    let outcome = sandbox.sh(&format!("firstbad row data.csv -- {loader}")).exits(125);
    assert_eq!(outcome.says("only in groups").says("--match").stdout, "");
    assert_eq!(search(&sandbox, &format!("-- {loader}"), 125)["suspects"], json!([40, 41, 42, 43]));
    sandbox.sh("firstbad report").exits(0);
}

/// The result for 40 rows after the header `id,value`, under this program of awk's.
fn under_awk(value: impl Fn(usize) -> String, program: &str, code: i32) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", lines("id,value", 40, |row| format!("{row},{}", value(row))));
    search_file(&sandbox, &format!("data.csv --field -- awk -F, '{program}' {{}}"), code)
}

#[test]
fn of_the_last_two_rows_out_of_order_neither_is_named() {
    let value = |row| if row == 39 { 99 } else { row + 10 }.to_string();
    let result = under_awk(value, "NR > 2 && $2 < last { exit 1 } { last = $2 }", 125);
    assert_has(&result, json!({"status": "undecided", "suspects": [39, 40]}));
}

#[test]
fn a_last_row_that_cannot_move_is_convicted_by_its_cell() {
    let value = |row| if row == 40 { "five" } else { "3" }.to_owned();
    let result = under_awk(value, "NR > 1 && ($1 != NR - 1 || $2 != 3) { exit 1 }", 0);
    assert_has(&result, json!({"bad_row": 40, "proved": true}));
}

#[test]
fn where_copies_fill_the_file_only_the_bad_cell_is_named() {
    let value = |row| if row == 21 { "five" } else { "3" }.to_owned();
    let result = under_awk(value, "NR > 1 && $2 != 3 { bad = 1 } END { exit bad || NR != 41 }", 0);
    assert_eq!(result["fields"], json!([{"column": 2, "name": "value", "value": "five"}]));
}

#[test]
fn a_quote_that_closes_some_rows_later_blames_the_row_that_opens_it() {
    let sandbox = Sandbox::new();
    let item = |row| match row {
        101 => "\"part".to_owned(),
        _ if row % 5 == 0 => format!("\"bolt, M{row}\""),
        _ => "part".to_owned(),
    };
    sandbox.write("data.csv", lines("id,item,qty", 500, |row| format!("{row},{},3", item(row))));
    sandbox.write(
        "load.py",
        "import csv, sys\nfor row in csv.DictReader(open(sys.argv[1])): int(row['qty'])",
    );
    assert_eq!(search_file(&sandbox, "data.csv -- python3 load.py {}", 0)["bad_row"], 101);
}
