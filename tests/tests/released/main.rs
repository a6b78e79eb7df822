//! What users stored with a release still opens. `scripts/pin-release` made the files.

mod memory;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use firstbad_results::{BisectResult, RowResult, SetResult, VerifyResult};
use firstbad_tests::{Runs, Sandbox, Value, project};
use sha2::{Digest, Sha256};

/// Where the stored searches ran.
const LAB: &str = "/tmp/firstbad-release";
/// Keys that differ from run to run.
const INCIDENTAL: [&str; 3] = ["seconds", "reused", "directory"];
/// The release that had no proof yet.
const FIRST_RELEASE: &str = "a6dd2af";
/// Cases, as `RELEASE/NAME`, whose search now takes other probes. They must still give the same
/// answer, and reuse what fits of their journals.
const OTHER_PROBES: &[&str] = &[
    "a6dd2af/flaky",
    "a6dd2af/metric",
    "00cb229/git-proved",
    "00cb229/hunks",
    "00cb229/items",
    "00cb229/pins",
    "00cb229/rows-field",
    "00cb229/rows-folder",
    "00cb229/rows-json",
    "00cb229/rows-sql",
    "00cb229/rows-xlsx",
    "00cb229/rows-xml",
    "00cb229/rows-zip",
];
/// The keys that hold the answer, in a result of any kind.
const ANSWER: [&str; 9] = [
    "status",
    "first_bad",
    "first_good",
    "bad_row",
    "bad_rows",
    "together_with",
    "fields",
    "culprits",
    "proved",
];

struct Case {
    name: String,
    /// The folder of one release.
    release: PathBuf,
}

fn folder() -> PathBuf {
    project().join("tests/tests/released")
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for release in entries(&folder()).filter(|path| path.is_dir()) {
        for journal in entries(&release).filter(|it| it.extension() == Some("journal".as_ref())) {
            let name = journal.file_stem().unwrap().to_str().unwrap().to_owned();
            cases.push(Case { name, release: release.clone() });
        }
    }
    assert!(cases.len() >= 24);
    for mark in OTHER_PROBES {
        assert!(cases.iter().any(|case| case.is(mark)), "there is no case {mark}");
    }
    cases
}

fn cases_with_the_same_probes() -> impl Iterator<Item = Case> {
    cases().into_iter().filter(Case::has_the_same_probes)
}

fn lines(journal: &str) -> Vec<Value> {
    let lines = journal.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl Case {
    fn is(&self, mark: &str) -> bool {
        self.release.join(&self.name).ends_with(mark)
    }

    fn has_the_same_probes(&self) -> bool {
        !OTHER_PROBES.iter().any(|mark| self.is(mark))
    }

    fn stored(&self, ending: &str) -> String {
        std::fs::read_to_string(self.release.join(format!("{}.{ending}", self.name))).unwrap()
    }

    fn result(&self) -> Value {
        serde_json::from_str(&self.stored("json")).unwrap()
    }

    fn tool(&self) -> String {
        self.result()["command"][0].as_str().unwrap().to_owned()
    }

    /// The stored journal, as the release would have written it in the sandbox.
    fn journal_in(&self, sandbox: &Sandbox) -> String {
        let here = sandbox.path("").canonicalize().unwrap();
        let digest = |lab: &Path| digest_of_builds(sandbox, lab);
        self.stored("journal").replace(&digest(Path::new(LAB)), &digest(&here))
    }

    /// Runs the stored command, with `flags` before its own.
    fn run(&self, sandbox: &Sandbox, flags: &[&str]) -> Value {
        let stored = self.result();
        let words = stored["command"].as_array().unwrap().iter().map(|w| w.as_str().unwrap());
        sandbox.command(self.tool()).args(flags).args(words.skip(1)).run().exits(0);
        sandbox.json(&format!("{}.json", self.name))
    }

    /// The same without the checks that came later, and expects the stored result.
    fn repeat(&self, sandbox: &Sandbox) -> Value {
        let stored = self.result();
        let has_command = stored["command"].as_array().unwrap().contains(&"--".into());
        let proves_now =
            self.release.ends_with(FIRST_RELEASE) && has_command && self.tool() != "verify";
        let result = self.run(sandbox, if proves_now { &["--no-prove"] } else { &[] });
        let ignored = [&INCIDENTAL[..], if proves_now { &["command"] } else { &[] }].concat();
        assert_holds(&result, &stored, &ignored, &self.name);
        result
    }
}

fn lab() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.command("sh").arg(folder().join("inputs.sh")).run().exits(0);
    sandbox
}

/// Format 1 puts its length before each thing that a digest covers.
fn framed(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [&(bytes.as_ref().len() as u64).to_le_bytes(), bytes.as_ref()].concat()
}

/// A file goes by its size, and then its bytes as they are.
fn framed_file(text: &str) -> Vec<u8> {
    [framed(text.len().to_string()), text.into()].concat()
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Format 1 knows the builds of `--hist` by their absolute paths, and by their pipelines.
fn digest_of_builds(sandbox: &Sandbox, lab: &Path) -> String {
    let mut bytes = Vec::new();
    for build in (0..10).map(|number| format!("hist/r{number}")) {
        bytes.extend(framed(lab.join(&build).to_str().unwrap()));
        bytes.extend(framed_file(&sandbox.read(&format!("{build}/pipeline.py"))));
    }
    sha256(bytes)
}

/// Asserts that `new` has all that `old` has, but for the keys `ignored`. It may have more keys.
#[track_caller]
fn assert_holds(new: &Value, old: &Value, ignored: &[&str], place: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (key, old) in old.iter().filter(|(key, _)| !ignored.contains(&key.as_str())) {
                let place = format!("{place}.{key}");
                assert_holds(new.get(key).expect(&place), old, ignored, &place);
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            new.iter().zip(old).for_each(|(new, old)| assert_holds(new, old, ignored, place));
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}

#[test]
fn a_stored_journal_saves_every_probe() {
    let sandbox = lab();
    for case in cases_with_the_same_probes() {
        let (name, journal) = (format!("{}.journal", case.name), case.journal_in(&sandbox));
        sandbox.write(&name, &journal);
        let result = case.repeat(&sandbox);
        assert_eq!(result["reused"], journal.lines().count() - 1, "{name}");
        assert_eq!(sandbox.read(&name), journal);
    }
}

#[test]
fn a_stored_journal_gives_the_same_answer_and_none_of_its_probes_is_searched_again() {
    let sandbox = lab();
    for case in cases() {
        let (name, journal) = (format!("{}.journal", case.name), case.journal_in(&sandbox));
        sandbox.write(&name, &journal);
        let (result, stored) = (case.run(&sandbox, &[]), case.result());
        for key in ANSWER.into_iter().filter(|key| stored.get(key).is_some()) {
            let place = format!("{}.{key}", case.name);
            assert_holds(&result[key], &stored[key], &["run_without"], &place);
        }
        assert!(result["reused"].as_u64() > Some(0), "{result:#}");

        let (old, written) = (lines(&journal), lines(&sandbox.read(&name)));
        let added = written.strip_prefix(&old[..]).expect(&name);
        if stored["confidence"].is_number() {
            // A noisy search repeats its builds, and may need more runs than were stored.
            assert_eq!(result["reused"], old.len() - 1, "{result:#}");
            continue;
        }
        let is_repeat = |new: &&Value| old.iter().any(|old| old["probe"] == new["probe"]);
        let runs = result["runs"].as_array().unwrap().iter();
        let checks = runs.filter(|run| run["reused"] != true && run["role"] == "confirm").count();
        assert!(added.iter().filter(is_repeat).count() <= checks, "{result:#}");
    }
}

#[test]
fn a_proof_on_a_stored_journal_gives_the_same_answer_and_runs_only_checks() {
    let sandbox = lab();
    for case in cases_with_the_same_probes() {
        sandbox.write(&format!("{}.journal", case.name), case.journal_in(&sandbox));
        let (result, stored) = (case.run(&sandbox, &[]), case.result());
        for key in ["status", "first_bad", "first_good", "bad_row", "bad_rows", "together_with"] {
            assert_eq!(result[key], stored[key], "{}.{key}", case.name);
        }
        let mut runs = result["runs"].as_array().unwrap().iter();
        assert!(runs.all(|run| run["reused"] == true || run["role"] == "confirm"), "{result:#}");
    }
}

#[test]
fn a_stored_search_takes_the_same_probes_and_writes_the_same_journal() {
    for case in cases_with_the_same_probes() {
        let sandbox = lab();
        assert_eq!(case.repeat(&sandbox)["reused"], 0);
        let written = lines(&sandbox.read(&format!("{}.journal", case.name)));
        let stored = lines(&case.journal_in(&sandbox));
        // Not every file system tells which files were read.
        let ignored = [&INCIDENTAL[..], &["read"]].concat();
        assert_holds(&written.into(), &stored.into(), &ignored, &case.name);
    }
}

/// Asserts that the type for the results of `tool` loses nothing of `text`.
#[track_caller]
fn assert_is_read_whole(tool: &str, text: &str, place: &str) {
    let again = match tool {
        "verify" => serde_json::to_value(serde_json::from_str::<VerifyResult>(text).unwrap()),
        "row-bisect" => serde_json::to_value(serde_json::from_str::<RowResult>(text).unwrap()),
        "set-bisect" => serde_json::to_value(serde_json::from_str::<SetResult>(text).unwrap()),
        _ => serde_json::to_value(serde_json::from_str::<BisectResult>(text).unwrap()),
    };
    assert_holds(&again.unwrap(), &serde_json::from_str(text).unwrap(), &[], place);
}

#[test]
fn a_stored_result_is_read_whole() {
    for case in cases() {
        assert_is_read_whole(&case.tool(), &case.stored("json"), &case.name);
    }
}

#[test]
fn a_stored_result_gives_the_same_summary() {
    let mut tools = BTreeSet::new();
    for case in cases() {
        let (sandbox, tool) = (Sandbox::new(), case.tool());
        let kind = tool.split('-').next().unwrap();
        sandbox.write(&format!("{kind}_result.json"), case.stored("json"));
        sandbox.ok("report --html");
        let stored = serde_json::from_str(&case.stored("summary.json")).unwrap();
        assert_holds(&sandbox.json("summary.json"), &stored, &[], &case.name);
        tools.insert(tool);
    }
    assert_eq!(tools.len(), 4);
}
