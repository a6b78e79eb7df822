//! The search in which a person is the judge.

use std::time::Instant;

use firstbad_engine::{Finish, HistorySubject, Judged, Ledger, Shown, Step, Subject};
use firstbad_search::Search;
use firstbad_search::bisect::Proof;
use firstbad_verdict::{IoContext, Result, Verdict};
use firstbad_words::Reasons;

use crate::result::{Conclusion, with_reasons};
use crate::{Options, plain};

/// One build, as it is put before the person.
pub struct Question {
    pub name: String,
    pub subject: Option<String>,
    /// Nothing until the build has been shown.
    pub shown: Shown,
    /// A guess, with this one. `None` while the search still looks back.
    pub answers_left: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

pub fn search<'a>(
    subject: &HistorySubject<'a>,
    ledger: &mut Ledger<'a, HistorySubject<'a>>,
    options: &Options,
    person: &mut dyn Person,
) -> (Conclusion, Result<Finish>) {
    let (history, afresh) =
        (subject.history, || plain::start(subject.history, options, None, false));
    let mut search = afresh();
    ledger.resume();
    let finish = ask(subject, ledger, (&mut search, afresh), person);
    if matches!(finish, Ok(Finish::Done)) {
        ledger.end_resumed();
    }
    let conclude = |reasons: &Reasons| plain::conclude(history, search.proven(), reasons);
    (with_reasons(ledger, history, &finish, conclude), finish)
}

fn ask<'a>(
    subject: &HistorySubject,
    ledger: &mut Ledger<'a, HistorySubject<'a>>,
    (search, afresh): (&mut Proof<'a>, impl Fn() -> Proof<'a>),
    person: &mut dyn Person,
) -> Result<Finish> {
    let (workspace, events) = (subject.workspace, &subject.workspace.events);
    let directory = workspace.scratch.path().join("by-hand");
    std::fs::create_dir(&directory).cannot("make the scratch directory", &directory)?;
    let mut slot = subject.slot(&directory);
    loop {
        let (build, probe) = match ledger.next(search) {
            Step::Ask(probe) => (probe.build, probe),
            Step::Over(finish) => return Ok(finish),
        };
        let (name, start) = (events.clean(subject.label(&probe)), Instant::now());
        let ticket = workspace.ticket(ledger.records.len() + 1, &name);
        let mut question = Question {
            name: name.clone(),
            subject: subject.title(&probe),
            shown: Shown::default(),
            answers_left: (!search.is_looking_back()).then(|| search.probes_to_go().max(1)),
        };
        person.expect(&question);
        question.shown = subject.show(&mut slot, build, false, &ticket)?;
        loop {
            let is_there = question.shown.place.is_some();
            match person.answer(&question)? {
                Reply::Verdict(verdict) => {
                    let judged = Judged::new(verdict, "answered by hand");
                    break ledger.record(search, probe, judged, start.elapsed())?;
                }
                Reply::RunAgain => {
                    question.shown = subject.show(&mut slot, build, is_there, &ticket)?
                }
                Reply::Shell => subject.open_shell(&slot, build, &question.shown, &ticket)?,
                Reply::Undo => match ledger.undo(search, afresh())? {
                    Some(undone) => {
                        let name = subject.label(&undone);
                        break events.note(format!("The answer for {name} is taken back."));
                    }
                    None => events.note("There is no answer to take back."),
                },
                Reply::Quit => return Ok(Finish::Quit),
            }
        }
    }
}
