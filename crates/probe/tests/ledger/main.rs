//! The ledger and its journal. No test here may start a process, which would inherit a lock.

#[path = "../builds/mod.rs"]
mod builds;
mod journal;
mod stepping;

use std::path::{Path, PathBuf};

use builds::*;
use firstbad_cli::{Events, Result};
use firstbad_probe::{Finish, Identity, Judged, Ledger, Options, Prober, SearchOn, Step, Ticket};
use firstbad_search::Graph;
use firstbad_verdict::Verdict;

/// A journal in a folder of its own.
struct Kept {
    options: Options,
    path: PathBuf,
    _folder: tempfile::TempDir,
}

impl Kept {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (mut options, path) = (Options::default(), folder.path().join("journal"));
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
                ledger.record(search, build, judge(build), 1.5).unwrap();
            }
            Step::Over(finish) => return (asked, finish),
        }
    }
}
