//! The search in which a person is the judge.

use std::time::Instant;

use firstbad_cli::{IoContext, Result};
use firstbad_harness::{Harness, Shown, Testbed};
use firstbad_probe::{Finish, Judged, Ledger, Prober, Step, rounded_seconds};
use firstbad_search::Search;
use firstbad_search::bisect::Proof;
use firstbad_verdict::Verdict;

/// One build, as it is put before the person.
#[non_exhaustive]
pub struct Question {
    pub name: String,
    pub subject: Option<String>,
    /// Nothing until the build has been shown.
    pub shown: Shown,
    /// A guess, with this one. `None` while the search still looks back.
    pub answers_left: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    Verdict(Verdict),
    RunAgain,
    Undo,
    Shell,
    Quit,
}

/// Whoever answers.
pub trait Person {
    /// Hears which build is about to be checked out and run.
    fn expect(&mut self, _question: &Question) {}

    fn answer(&mut self, question: &Question) -> Result<Reply>;
}

/// Asks until `search` is over. `None` if the person stops before that.
pub fn drive<'a>(
    (testbed, harness): (&Testbed, &Harness),
    ledger: &mut Ledger<'a, Harness<'a>>,
    (search, afresh): (&mut Proof<'a>, impl Fn() -> Proof<'a>),
    person: &mut dyn Person,
) -> Result<Option<Finish>> {
    let directory = testbed.workspace.scratch.path().join("by-hand");
    std::fs::create_dir(&directory).cannot("make the scratch directory", &directory)?;
    let mut slot = harness.slot(&directory);
    loop {
        let build = match ledger.next(search) {
            Step::Ask(build) => build,
            Step::Over(finish) => return Ok(Some(finish)),
        };
        let (name, start) = (harness.label(&build), Instant::now());
        let ticket = testbed.workspace.ticket(ledger.records().len() + 1, &name);
        let mut question = Question {
            name: name.clone(),
            subject: harness.subject(&build),
            shown: Shown::default(),
            answers_left: (!search.is_looking_back()).then(|| search.probes_to_go().max(1)),
        };
        person.expect(&question);
        question.shown = harness.show(&mut slot, build, false, &ticket)?;
        loop {
            let is_there = question.shown.place.is_some();
            match person.answer(&question)? {
                Reply::Verdict(verdict) => {
                    let seconds = rounded_seconds(start.elapsed());
                    let judged = Judged::new(verdict, "answered by hand");
                    break ledger.record(search, build, judged, seconds)?;
                }
                Reply::RunAgain => {
                    question.shown = harness.show(&mut slot, build, is_there, &ticket)?
                }
                Reply::Shell => harness.open_shell(&slot, build, &question.shown, &ticket)?,
                Reply::Undo => match ledger.undo(search, afresh())? {
                    Some(undone) => {
                        let name = harness.label(&undone);
                        break testbed.events.note(format!("The answer for {name} is taken back."));
                    }
                    None => testbed.events.note("There is no answer to take back."),
                },
                Reply::Quit => return Ok(None),
            }
        }
    }
}
