//! The ledger and its journal. No test here may start a process, which would inherit a lock.

#[path = "../builds/mod.rs"]
mod builds;
mod journal;
mod stepping;

use std::path::PathBuf;

use builds::*;
use firstbad_engine::{Finish, Judged, Ledger, RunOptions, SearchOn, Step};
use firstbad_search::Graph;
use firstbad_verdict::{Events, Result, Verdict};

/// A journal in a folder of its own.
struct Kept {
    options: RunOptions,
    path: PathBuf,
    _folder: tempfile::TempDir,
}

impl Kept {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (mut options, path) = (RunOptions::default(), folder.path().join("journal"));
        options.journal = Some(path.clone());
        Self { options, path, _folder: folder }
    }

    fn open(&self) -> Result<Ledger<'static, Plain>> {
        Ledger::open(&BUILDS, &self.options, &Events::default())
    }

    fn text(&self) -> String {
        std::fs::read_to_string(&self.path).unwrap()
    }
}

/// Steps to the end as a person would, and gives the builds that had to be judged.
fn answer_all(
    ledger: &mut Ledger<Plain>,
    search: &mut SearchOn<Plain>,
    judge: impl Fn(usize) -> Judged,
) -> (Vec<usize>, Finish) {
    let mut asked = Vec::new();
    loop {
        match ledger.next(search) {
            Step::Ask(build) => {
                asked.push(build);
                ledger
                    .record(search, build, judge(build), std::time::Duration::from_millis(1500))
                    .unwrap();
            }
            Step::Over(finish) => return (asked, finish),
        }
    }
}
