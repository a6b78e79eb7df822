//! Histories to search: folders of builds, and git repositories.

use std::fmt::Write;

use serde_json::Value;

use crate::Sandbox;

/// A commit for [`Sandbox::repository`]: its parents' numbers, and all of its files.
pub struct Commit {
    pub parents: Vec<usize>,
    /// A file that starts with `#!` is executable.
    pub files: Vec<(&'static str, String)>,
}

impl Sandbox {
    /// Makes `hist/r0`, `hist/r1`…, which are good, bad or unknown as the letters g, b and u say,
    /// both to `--input ref.csv --expect 7` and to `-- sh {}/test`. Each run adds a line to `runs`.
    pub fn builds(&self, letters: &str) {
        self.write("ref.csv", "n\n7\n");
        for (number, letter) in letters.chars().enumerate() {
            let (last_line, code) = match letter {
                'g' => ("print('total=7')", 0),
                'b' => ("print('total=8')", 1),
                _ => ("raise SystemExit(3)", 125),
            };
            let count = format!("open({:?}, 'a').write('r{number}\\n')", self.path("runs"));
            self.write(&format!("hist/r{number}/pipeline.py"), format!("{count}\n{last_line}\n"));
            let test = format!("echo r{number} | tee -a \"$WORK/runs\"\nexit {code}\n");
            self.write(&format!("hist/r{number}/test"), test);
        }
    }

    /// Makes the repository `repo`, with the last commit checked out on `main`. Commit number N has
    /// the tag and the subject cN, and a file `n` that holds N.
    pub fn repository(&self, commits: impl IntoIterator<Item = Commit>) {
        let mut stream = String::new();
        for (number, Commit { parents, mut files }) in commits.into_iter().enumerate() {
            let (mark, time) = (number + 1, 1_700_000_000 + number);
            let who = format!("committer firstbad <firstbad@example.invalid> {time} +0000");
            writeln!(stream, "commit refs/tags/c{number}\nmark :{mark}\n{who}").unwrap();
            writeln!(stream, "data <<END\nc{number}\nEND").unwrap();
            for (place, parent) in parents.iter().enumerate() {
                writeln!(stream, "{} :{}", if place == 0 { "from" } else { "merge" }, parent + 1)
                    .unwrap();
            }
            stream += "deleteall\n";
            files.push(("n", format!("{number}\n")));
            for (path, text) in files {
                let mode = if text.starts_with("#!") { 755 } else { 644 };
                writeln!(stream, "M {mode} inline {path}\ndata {}\n{text}", text.len()).unwrap();
            }
            writeln!(stream, "reset refs/heads/main\nfrom :{mark}\n").unwrap();
        }
        self.write("stream", stream);
        self.ok(
            "git init -q repo; cd repo; git fast-import --quiet <../stream; git reset -q --hard",
        );
    }

    /// A repository of the commits c0 to c32 in a line, with `files(N)` in commit N.
    pub fn line_of_commits(&self, files: impl Fn(usize) -> Vec<(&'static str, String)>) {
        self.repository((0..=32_usize).map(|number| Commit {
            parents: Vec::from_iter(number.checked_sub(1)),
            files: files(number),
        }));
    }
}

/// The subject of the commit, or of each commit, under `key` in a result.
pub fn subjects(result: &Value, key: &str) -> Value {
    let subject = |id: &Value| id.as_str().map_or(Value::Null, |id| result["subjects"][id].clone());
    match &result[key] {
        Value::Array(ids) => ids.iter().map(subject).collect(),
        id => subject(id),
    }
}

/// Asserts that `result` has every key of `expected`, with that value.
#[track_caller]
pub fn assert_has(result: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(result.get(key), Some(value), "`{key}` in {result:#}");
    }
}
