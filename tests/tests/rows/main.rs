//! `row-bisect`, end to end.

mod clues;
mod documents;
mod doubts;
mod experiments;
mod exports;
mod files;
mod formats;
mod good;
mod kinds;
mod loaders;
mod many;
mod options;
mod proof;
mod quotes;
mod references;
mod tables;
mod written;

use firstbad_tests::{Sandbox, Value};

/// Fails on a fragment that holds `BAD`, and counts its runs in `runs`.
const MARKER: &str = "echo >>runs; ! grep BAD \"$1\"";

/// A header and `rows` rows, of which those in `bad` hold `BAD`.
fn table(rows: usize, bad: &[usize]) -> String {
    let row = |n| format!("{n},part {n},{}\n", if bad.contains(&n) { "BAD" } else { "3" });
    "id,item,qty\n".to_owned() + &String::from_iter((1..=rows).map(row))
}

/// A sandbox with such a `data.csv`, and `./load` to go with it.
fn marked(rows: usize, bad: &[usize]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", table(rows, bad));
    sandbox.script("load", MARKER);
    sandbox
}

/// The result of a search of `data.csv` that exits with `code`.
#[track_caller]
fn search(sandbox: &Sandbox, arguments: &str, code: i32) -> Value {
    search_file(sandbox, &format!("data.csv {arguments}"), code)
}

/// The same for the file that `arguments` start with.
#[track_caller]
fn search_file(sandbox: &Sandbox, arguments: &str, code: i32) -> Value {
    let result = sandbox.sh(&format!("row-bisect --csv {arguments}")).exits(code).json();
    sandbox.assert_no_scratch();
    result
}

/// Runs a script that has a new PostgreSQL server to itself.
#[track_caller]
fn beside_postgresql(sandbox: &Sandbox, script: &str) {
    sandbox.script("searches", script);
    // The server runs as another user, who cannot enter the sandbox.
    sandbox.ok("env -u TMPDIR pg_virtualenv -t ./searches");
}

#[track_caller]
fn assert_blames_nobody(result: &Value, status: &str, words: &str) {
    assert_eq!((result["status"].as_str(), &result["bad_row"]), (Some(status), &Value::Null));
    assert!(result["reason"].as_str().unwrap().contains(words), "{result:#}");
}

#[track_caller]
fn assert_warns(result: &Value, words: &str) {
    assert!(result["warnings"].to_string().contains(words), "{result:#}");
}
