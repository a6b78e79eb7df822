//! The memory that a release left is found and used. Each line of `memories` made one folder.

use std::collections::{BTreeMap, BTreeSet};

use firstbad_tests::{Outcome, assert_has, json};

use crate::*;

const MEMORY: &str = "../home/.local/state/firstbad";

/// The name of a file in the memory, from the digests of its parts.
fn name_of(parts: impl IntoIterator<Item = (String, String)>) -> String {
    let parts = BTreeMap::from_iter(parts);
    sha256(String::from_iter(parts.iter().map(|(part, digest)| format!("{part}={digest}\n"))))
}

/// The names that depend on where the lab is: those of two last results and of two tests.
fn names_in(sandbox: &Sandbox, lab: &str) -> [String; 4] {
    let name = |parts: &[(&str, Vec<u8>)]| {
        name_of(parts.iter().map(|(part, bytes)| (part.to_string(), sha256(bytes))))
    };
    let command = |words: [&str; 2]| ("the command", words.map(framed).concat());
    let script = |file| ("the script", framed_file(&sandbox.read(file)));
    let check = format!("{lab}/shop/../check.sh");
    [
        name(&[("the directory", framed(lab))]),
        name(&[("the directory", framed(format!("{lab}/shop")))]),
        name(&[command(["sh", &check]), script("check.sh"), ("--copy", framed("0"))]),
        name(&[command(["./judge.sh", "{}"]), script("judge.sh"), ("the place", framed(lab))]),
    ]
}

/// A lab with one stored memory, as the release would have written it there.
struct Remembered {
    sandbox: Sandbox,
    /// The path of each file, by what follows the digest in its name.
    files: BTreeMap<String, String>,
}

/// One for each release that has the memory of this name.
fn remembered(name: &str) -> Vec<Remembered> {
    let memories = entries(&folder()).map(|release| release.join("memory").join(name));
    let all = Vec::from_iter(memories.filter(|it| it.is_dir()).map(|it| Remembered::new(&it)));
    assert!(!all.is_empty(), "no release has the memory {name}");
    all
}

impl Remembered {
    fn new(stored: &Path) -> Self {
        let sandbox = lab();
        let here = sandbox.path("").canonicalize().unwrap().display().to_string();
        let names =
            Vec::from_iter(names_in(&sandbox, LAB).into_iter().zip(names_in(&sandbox, &here)));
        let moved = |text: &str| {
            names.iter().fold(text.replace(LAB, &here), |text, (old, new)| text.replace(old, new))
        };
        let mut files = BTreeMap::new();
        for file in entries(stored) {
            let name = file.file_name().unwrap().to_str().unwrap();
            let (digest, ending) = name.split_once('.').unwrap();
            // A journal of the memory holds no path, so it keeps its name.
            assert!(ending == "journal" || moved(digest) != digest, "{file:?} has an unknown name");
            let path = format!("{MEMORY}/{}", moved(name));
            sandbox.write(&path, moved(&std::fs::read_to_string(&file).unwrap()));
            files.insert(ending.to_owned(), path);
        }
        Self { sandbox, files }
    }

    fn text(&self, ending: &str) -> String {
        self.sandbox.read(&self.files[ending])
    }

    fn json(&self, ending: &str) -> Value {
        self.sandbox.json(&self.files[ending])
    }

    fn exists(&self, ending: &str) -> bool {
        self.sandbox.path(&self.files[ending]).exists()
    }

    /// Runs a command line in the directory of the last search.
    fn sh(&self, line: &str) -> Outcome {
        let directory = self.json("json")["directory"].as_str().unwrap().to_owned();
        self.sandbox.command("sh").args(["-c", line]).current_dir(directory).run()
    }
}

/// The names of the runs that were taken from the memory, or of those that were not.
fn names_of_runs(result: &Value, are_reused: bool) -> BTreeSet<&str> {
    let runs = result["runs"].as_array().unwrap().iter();
    let runs = runs.filter(|run| (run["reused"] == true) == are_reused);
    runs.map(|run| run["name"].as_str().unwrap()).collect()
}

#[test]
fn remembered_verdicts_lead_straight_to_the_culprit() {
    for (name, search, bad_end) in [
        ("commits", "firstbad commit HEAD~7 --out - -- sh ../check.sh", "git rev-parse HEAD"),
        ("list", "firstbad build builds --out - -- ./judge.sh {}", "tail -n 1 builds"),
    ] {
        for memory in remembered(name) {
            let (stored, verdicts) = (memory.json("json"), memory.text("verdicts"));
            let bad_end = memory.sh(bad_end).exits(0).stdout;
            let going_by = format!("Going by {} runs", lines(&verdicts).len());
            let result = memory.sh(search).exits(0).says(&going_by).json();
            assert_has(&result, json!({"first_bad": stored["first_bad"], "proved": true}));
            let [good, bad] = ["last_good", "first_bad"].map(|key| stored[key].as_str().unwrap());
            let made = names_of_runs(&result, false);
            assert!(made.is_superset(&[good, bad, bad_end.trim()].into()), "{made:?}");
            let runs = result["runs"].as_array().unwrap().iter();
            let mut searched = runs.filter(|run| run["reused"] != true && run["role"] == "search");
            assert!(searched.all(|run| run["name"] == good || run["name"] == bad));
            let added = memory.text("verdicts").strip_prefix(&verdicts).map(lines).unwrap();
            assert_eq!(result["probe_count"], added.len());
        }
    }
}

#[test]
fn a_persons_answers_are_not_asked_again() {
    for memory in remembered("answers") {
        let answers = lines(&memory.text("journal"));
        let search = "printf '%s\\n' bad good | firstbad commit HEAD~7 --ask --out -";
        let result = memory.sh(search).exits(0).json();
        assert_eq!(result["first_bad"], memory.sandbox.ok("git -C shop rev-parse HEAD~2"));
        let answered = answers[1..].iter().map(|answer| answer["probe"].as_str().unwrap());
        assert_eq!(names_of_runs(&result, true), answered.collect());
        assert_has(&result, json!({"reused": 1, "probe_count": 3}));
        assert!(!memory.exists("journal"));
    }
}

#[test]
fn a_search_of_a_set_goes_on_where_it_stopped() {
    for memory in remembered("set") {
        let (stored, verdicts) = (memory.json("json"), lines(&memory.text("journal")).len() - 1);
        let outcome = memory.sh("firstbad item builds --out - -- sh pair.sh {} 3 9").exits(0);
        let result = outcome.json();
        let culprits = json!([{"name": "3", "role": "cause"}, {"name": "9", "role": "cause"}]);
        let expected = json!({"culprits": culprits, "proved": true, "reused": verdicts});
        assert_holds(&result, &expected, &[], "set");
        assert_eq!(names_of_runs(&result, true), names_of_runs(&stored, false));
        assert!(!memory.exists("journal"));
    }
}

#[test]
fn a_bare_hunk_looks_into_the_last_culprit_with_the_last_test() {
    for memory in remembered("commits") {
        let search = memory.json("json");
        let result = memory.sh("firstbad hunk --out -").exits(0).json();
        assert_eq!(result["source"]["commit"]["id"], search["first_bad"]);
        assert_eq!(result["settings"]["judge"], search["settings"]["judge"]);
        assert_holds(&result["culprits"], &json!([{"name": "app:7"}]), &[], "culprits");
        assert_eq!(memory.json("json"), search, "the hunks join the search");
    }
}

#[test]
fn the_last_results_are_read_whole_and_reported() {
    let search = ("json", "bisect-run");
    let story = [search, ("check.json", "verify"), ("hunks.json", "set-bisect")];
    for (name, results, words) in [
        ("story", &story[..], &["Step 6", "app:7", "+7 oops"][..]),
        ("list", &[search], &["broken at 9"]),
        ("answers", &[search], &["Step 6"]),
        ("set", &[("json", "set-bisect")], &["they clash"]),
        ("row", &[("json", "row-bisect")], &["7,oops"]),
    ] {
        for memory in remembered(name) {
            let mut named = "firstbad report".to_owned();
            for (ending, tool) in results {
                assert_is_read_whole(tool, &memory.text(ending), name);
                named += &format!(" \"$WORK/{}\"", memory.files[*ending]);
            }
            let report = memory.sh("firstbad report").exits(0).stdout;
            assert_eq!(report, memory.sh(&named).exits(0).stdout);
            assert!(words.iter().all(|it| report.contains(it)), "{words:?} in {report}");
        }
    }
}
