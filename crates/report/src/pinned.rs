//! A recorded command, made fit for someone else to run.

use firstbad_cli::flags::builds::BOUNDARY;
use firstbad_cli::flags::{JOURNAL, LOGS, RETRY_UNKNOWN, WORK_DIR};
use firstbad_cli::{OUT, Request};
use firstbad_results::Case;

/// Without the places that it writes to, and with both ends by their full names where known.
pub fn command(case: &Case) -> Vec<String> {
    if !case.pinned_command.is_empty() {
        return case.pinned_command.to_vec();
    }
    let Ok(typed) = Request::of_stored(&case.origin.command) else {
        return case.origin.command.clone();
    };
    let mut request = typed.without(&[OUT, JOURNAL, RETRY_UNKNOWN, LOGS, WORK_DIR]);
    // Any other program may take its ends in a form that these flags would clash with.
    let is_ours = ["bisect-run", "verify"].contains(&&*request.name);
    if let Some(history) = case.history.filter(|it| is_ours && !it.older.is_empty()) {
        let direction = case.history_result().map(|result| result.direction()).unwrap_or_default();
        request = request.between(&history.older, &history.newer, direction);
    }
    match case.suspects.first() {
        Some(boundary) if request.name == "verify" => request.with(BOUNDARY, boundary).words(),
        _ => request.words(),
    }
}
