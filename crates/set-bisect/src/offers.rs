//! The commands that are worth pasting after a search, spelled as this one was typed.

use firstbad_cli::flags::sets::{HUNKS, MAX_PROBES, REPRO};
use firstbad_cli::flags::{FRESH, MATCH, NO_PROVE, PROVE};
use firstbad_cli::{Request, VERBOSE};
use firstbad_engine::{Finish, Outcome};
use firstbad_results::{Aside, BisectStatus, SetKind, SetResult};
use firstbad_verdict::Error;
use firstbad_words::NextStep;

use crate::options::Options;

/// With its purpose.
pub fn offer(outcome: &Outcome<SetResult>, options: &Options, request: &Request) -> Option<String> {
    let (result, again) = (&outcome.result, request.without(&[FRESH]));
    let settings = result.origin.settings.as_ref()?;
    let is_remembered =
        options.probes.memory.is_some() && matches!(outcome.finish, Err(Error::Cancelled));
    let (step, next) = match (result.status?, &outcome.finish) {
        // A proof is whole without the runs of spare time.
        (BisectStatus::Found, Ok(finish)) if result.proved || *finish == Finish::Done => {
            (NextStep::ReportBug, request.is_subcommand().then(|| request.bare("report"))?)
        }
        // Stdin cannot be read a second time.
        _ if settings.stdin => return None,
        (BisectStatus::Undecided, Ok(Finish::OutOfProbes)) => {
            (NextStep::MoreProbes, again.without(&[MAX_PROBES]))
        }
        (_, Ok(Finish::OutOfProbes)) => {
            (NextStep::MoreProbes, again.with(MAX_PROBES, (result.probe_count * 2).to_string()))
        }
        (BisectStatus::Aborted, _) if settings.journal || is_remembered => {
            (NextStep::Resume, again)
        }
        (BisectStatus::Undecided, _) if !result.suspects.is_empty() => {
            let has_others = result.runs.iter().any(|run| run.aside == Some(Aside::OtherFailure));
            match pattern(outcome).filter(|_| has_others && result.suspects.len() > 1) {
                Some(it) => (NextStep::OneFailure, again.with(MATCH, it)),
                None => (NextStep::ShowStep, again.with(VERBOSE, "")),
            }
        }
        (BisectStatus::NoBoundary, _) if has_failing_tests(outcome) => {
            (NextStep::SearchTests, again.without(&[PROVE]).with(NO_PROVE, ""))
        }
        _ => return None,
    };
    Some(step.offer(&next.to_string()))
}

fn has_failing_tests(Outcome { result, .. }: &Outcome<SetResult>) -> bool {
    result.source.test_hunks.is_some() && result.evidence.bad.is_some()
}

/// The longest stretch of plain words in the suspects' error, which needs no escape and will last.
fn pattern(outcome: &Outcome<SetResult>) -> Option<&str> {
    let stretches = outcome
        .witness
        .as_ref()?
        .1
        .headline()?
        .split(|c: char| !c.is_alphabetic() && !" _:,".contains(c));
    stretches.map(str::trim).filter(|it| it.contains(char::is_alphabetic)).max_by_key(|it| it.len())
}

/// The command for a report: anyone who has the items can run it.
pub fn pinned(SetResult { source, .. }: &SetResult, request: &Request) -> Request {
    let request = request.for_anyone().without(&[REPRO, HUNKS]);
    let older = source.older.as_ref().filter(|_| source.commit.is_none());
    let ends =
        Vec::from_iter(older.into_iter().chain(&source.newer).map(String::as_str)).join("..");
    match source.kind {
        SetKind::Hunks if request.is_subcommand() => request.with_operand(ends),
        SetKind::Hunks => request.and(HUNKS, ends),
        _ => request,
    }
}
