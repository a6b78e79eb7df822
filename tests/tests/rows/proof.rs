//! The checks before a row is blamed.

use firstbad_tests::{Sandbox, assert_has, json, optional};

use crate::{assert_blames_nobody, beside_postgresql, marked, search, table};

#[test]
fn a_command_is_proved_in_two_more_runs_and_a_script_only_on_request() {
    let sandbox = marked(256, &[100]);
    let line = "Proved: it fails as the whole file does, and the file loads without it.";
    sandbox.sh("row-bisect --csv data.csv --out row_result.json -- ./load {}").exits(0).says(line);
    let result = sandbox.json("row_result.json");
    assert_has(&result, json!({"bad_row": 100, "probe_count": 10, "proved": true, "warnings": []}));
    assert_has(&result["runs"][0], json!({"role": "confirm", "rows": 256}));
    assert_has(
        &result["runs"][9],
        json!({"role": "confirm", "fragment": "rows 1-256 without row 100"}),
    );
    sandbox.ok("report");
    assert!(sandbox.read("bisect_report.md").contains(line));

    let script = "--python /bin/sh --loader load";
    assert_has(&search(&sandbox, script, 0), json!({"probe_count": 8, "proved": false}));
    assert_has(&search(&sandbox, &format!("{script} --prove"), 0), json!({"probe_count": 10}));
}

#[test]
fn without_a_verdict_on_the_whole_file_the_row_is_only_a_suspect() {
    let loader = "-- sh -c '! grep -q ^40, {} || kill -KILL $$; ./load {}'";
    let result = search(&marked(40, &[7]), loader, 125);
    assert_blames_nobody(&result, "undecided", "rows 1-40, which is no verdict");
    assert_eq!(result["suspects"], json!([7]));
    assert_eq!(search(&marked(40, &[]), loader, 125)["status"], "undecided");
}

#[test]
fn a_loader_that_breaks_down_blames_nobody_and_the_journal_serves_once_it_is_mended() {
    let ways = [("", "refused"), ("", "1,part 1,BAD"), ("--all", ""), ("--match BAD", "refused")];
    for (from, (flags, complaint)) in (1..=16).flat_map(|from| ways.map(|way| (from, way))) {
        // Whoever sees the loader break down may stop the search before it notices.
        for last in [99, from + 1] {
            let sandbox = marked(40, &[13, 29]);
            let broken = format!("echo >>runs; echo {complaint}; exit $((run > {last} ? 127 : 1))");
            let first = format!(
                "touch runs; run=$(($(wc -l <runs) + 1))\n[ -e mended -o $run -lt {from} ]"
            );
            sandbox.script("tire", &format!("{first} || {{ {broken}; }}\n./load $1"));
            let line =
                format!("row-bisect --csv data.csv --journal journal {flags} -- ./tire {{}}");
            let result = sandbox.sh(&line).json();
            let named = result["bad_row"].as_u64();
            assert!(
                named.is_none_or(|row| row == 13 && from > 6),
                "{flags} from {from}: {result:#}"
            );

            sandbox.write("mended", "");
            let result = sandbox.sh(&line).exits(0).json();
            assert_has(&result, json!({"bad_row": 13, "proved": true}));
            assert!(flags != "--all" || result["bad_rows"] == json!([13, 29]), "{result:#}");
        }
    }
}

#[test]
fn postgresql_gets_no_row_blamed_for_a_key_that_is_still_to_come() {
    if optional("pg_virtualenv", "a forward reference in PostgreSQL").is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    for (name, odd_row) in [
        ("healthy", "900,,3"),
        ("late", "900,,n/a"),
        ("dangling", "900,7777,3"),
        ("hidden", "520,,n/a"),
    ] {
        let row = |id: usize| match id {
            _ if odd_row.starts_with(&format!("{id},")) => format!("{odd_row}\n"),
            451..=600 => format!("{id},{},3\n", id + 100),
            _ => format!("{id},,3\n"),
        };
        sandbox.write(
            &format!("{name}.csv"),
            "id,parent,qty\n".to_owned() + &String::from_iter((1..=1000).map(row)),
        );
    }
    // Every row needs another, and some need the bad one.
    let row = |id: usize| format!("{id},{},3\n", if id == 170 { 7777 } else { id * 37 % 300 + 1 });
    sandbox
        .write("mixed.csv", "id,parent,qty\n".to_owned() + &String::from_iter((1..=300).map(row)));
    beside_postgresql(
        &sandbox,
        r"psql -c 'CREATE TABLE orders (id int PRIMARY KEY,
            parent int REFERENCES orders DEFERRABLE INITIALLY DEFERRED, qty int)'
        for name in healthy late dangling hidden mixed; do
            row-bisect --exit-zero --csv $name.csv --out $name.json -- psql -X -q -v ON_ERROR_STOP=1 \
                -c BEGIN -c '\copy orders FROM pstdin (FORMAT csv, HEADER)' \
                -c 'SET CONSTRAINTS ALL IMMEDIATE' -c ROLLBACK
        done",
    );
    assert_has(&sandbox.json("healthy.json"), json!({"status": "no_bad_row", "probe_count": 1}));
    assert_has(&sandbox.json("mixed.json"), json!({"bad_row": 170, "proved": true}));
    for (name, row) in [("late.json", 900), ("dangling.json", 900), ("hidden.json", 520)] {
        assert_has(&sandbox.json(name), json!({"bad_row": row, "proved": true, "probe_count": 4}));
    }
}

#[test]
fn duckdb_forgives_a_stray_comma_in_the_last_row_and_that_row_is_still_the_one_rejected() {
    if optional("duckdb", "a stray comma in DuckDB").is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", table(1000, &[]).replace("part 300,", "part, 300,"));
    let loader = r#"duckdb -c "SELECT count(*) FROM read_csv('{}', delim=',')""#;
    let result = search(&sandbox, &format!("--rejects rejects.csv -- {loader}"), 0);
    assert_has(&result, json!({"bad_rows": [300], "complete": true, "proved": true}));
    assert_eq!(sandbox.read("rejects.csv"), "id,item,qty\n300,part, 300,3\n");
}
