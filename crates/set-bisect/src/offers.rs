//! The commands that are worth pasting after a search, spelled as this one was typed.

use firstbad_cli::Request;
use firstbad_cli::flags::FRESH;
use firstbad_cli::flags::sets::{HUNKS, MAX_PROBES, REPRO};
use firstbad_engine::{Finish, Outcome};
use firstbad_results::{BisectStatus, SetKind, SetResult};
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
        (BisectStatus::Found, Ok(Finish::Done)) if request.is_subcommand() => {
            (NextStep::ReportBug, request.bare("report"))
        }
        // Stdin cannot be read a second time.
        _ if settings.stdin => return None,
        (_, Ok(Finish::OutOfProbes)) => {
            (NextStep::MoreProbes, again.with(MAX_PROBES, (result.probe_count * 2).to_string()))
        }
        (BisectStatus::Aborted, _) if settings.journal || is_remembered => {
            (NextStep::Resume, again)
        }
        _ => return None,
    };
    Some(step.offer(&next.to_string()))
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
