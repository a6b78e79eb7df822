//! The report about the bug, from result files.

mod files;
mod hostile;
mod sets;
mod stories;

use std::path::PathBuf;

use firstbad_report::{BugReport, about_the_bug};
use serde_json::{Value, json};
use tempfile::TempDir;

fn id(position: usize) -> String {
    format!("{position:x}").repeat(40)
}

fn run(position: usize, verdict: &str, role: &str) -> Value {
    json!({"name": id(position), "position": position, "verdict": verdict, "role": role,
           "reason": "exited", "left": 1})
}

/// A search of the commits 0 to 3 that blames commit 2.
fn found() -> Value {
    let runs = [(0, "good", "end"), (3, "bad", "end"), (1, "good", "search"), (2, "bad", "search")];
    json!({
        "format": 1, "directory": "/home/me/shop", "settings": {"jobs": 1},
        "command": ["/home/me/bin/bisect-run", "--git", ".", "--good=v1", "--out", "/home/me/r",
                    "--match", "--bad", "--", "./check", "--out", "x"],
        "status": "found", "first_bad": id(2), "last_good": id(1), "candidates": [id(2)],
        "probes": [], "probe_count": 4, "undecided": [], "revisions": 4,
        "history": {"kind": "git", "source": "/home/me/shop", "older": [id(0)], "newer": id(3),
                    "merges": false, "first_parent": false},
        "commit": {"id": id(2), "subject": "Round down", "author": "firstbad <m@example.invalid>",
                   "date": "2020-01-01", "parents": [id(1)], "files": ["a"], "tag": "v2",
                   "message": "Round down\n\nIt is cheaper.", "diff": "-round\n+floor\n",
                   "url": format!("https://codeberg.org/o/r/commit/{}", id(2))},
        "evidence": {"good": {"name": id(1), "output": "got 748"},
                     "bad": {"name": id(2), "output": "got 747"}},
        "runs": runs.map(|(position, verdict, role)| run(position, verdict, role)),
    })
}

/// `base` with `changes`, which go into its objects at any depth.
fn changed(mut base: Value, changes: Value) -> Value {
    let (Value::Object(keys), Value::Object(new)) = (&mut base, &changes) else { return changes };
    for (key, change) in new {
        let old = keys.entry(key).or_insert(Value::Null);
        *old = changed(old.take(), change.clone());
    }
    base
}

fn written(folder: &TempDir, results: &[Value]) -> Vec<PathBuf> {
    let write = |(number, result): (usize, &Value)| {
        let path = folder.path().join(number.to_string());
        std::fs::write(&path, result.to_string()).unwrap();
        path
    };
    results.iter().enumerate().map(write).collect()
}

fn report(results: &[Value]) -> BugReport {
    about_the_bug(&written(&TempDir::new().unwrap(), results)).unwrap()
}

fn markdown(changes: Value) -> String {
    report(&[changed(found(), changes)]).markdown()
}

#[track_caller]
fn in_order(text: &str, pieces: &[&str]) {
    let mut rest = text;
    for piece in pieces {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("no {piece:?} next in:\n{text}")).1;
    }
}

#[track_caller]
fn lacks(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(!text.contains(piece), "{piece:?} is in:\n{text}");
    }
}
