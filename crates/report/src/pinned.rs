//! A recorded command, made fit for someone else to run.

use firstbad_cli::flags::builds::BOUNDARY;
use firstbad_cli::flags::{JOURNAL, LOGS, RETRY_UNKNOWN, WORK_DIR};
use firstbad_cli::{OUT, Request};
use firstbad_results::{BisectResult, HistoryInfo, Origin, SetResult, VerifyResult};
use firstbad_verdict::Direction;

/// With both ends by their full names, as far as they are known.
pub fn search(result: &BisectResult) -> Vec<String> {
    let pin = |request| between(request, &result.history, result.direction());
    or_stored(&result.pinned_command, &result.origin, pin)
}

pub fn check(result: &VerifyResult) -> Vec<String> {
    or_stored(&[], &result.origin, |request| {
        let boundary = result.boundary.iter().filter(|_| request.name() == "verify");
        boundary.fold(between(request.clone(), &result.history, Direction::Break), |it, name| {
            it.with(BOUNDARY, name)
        })
    })
}

pub fn rows(origin: &Origin) -> Vec<String> {
    or_stored(&[], origin, |request| request)
}

pub fn set(result: &SetResult) -> Vec<String> {
    or_stored(&result.pinned_command, &result.origin, |request| request)
}

fn between(request: Request, history: &Option<HistoryInfo>, direction: Direction) -> Request {
    // Any other program may take its ends in a form that these flags would clash with.
    match history
        .as_ref()
        .filter(|it| !it.older.is_empty() && ["bisect-run", "verify"].contains(&request.name()))
    {
        Some(history) => request.between(&history.older, &history.newer, direction),
        None => request,
    }
}

/// Unless the search has `pinned` it, the command without the places that it writes to.
fn or_stored(pinned: &[String], origin: &Origin, pin: impl Fn(Request) -> Request) -> Vec<String> {
    match Request::of_stored(&origin.command) {
        _ if !pinned.is_empty() => pinned.to_vec(),
        Ok(request) => pin(request.without(&[OUT, JOURNAL, RETRY_UNKNOWN, LOGS, WORK_DIR])).words(),
        Err(_) => origin.command.clone(),
    }
}
