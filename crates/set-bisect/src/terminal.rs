//! The search as a command, which tells its progress and its answer.

use firstbad_cli::{Request, console};
use firstbad_engine::Outcome;
use firstbad_engine::terminal::{Told, quoted_run};
use firstbad_results::{Case, SetResult};
use firstbad_verdict::Result;
use firstbad_verdict::text::inline;
use firstbad_words::summary;

use crate::{Options, offers};

pub fn search(options: &Options, request: &Request) -> Result<Outcome<SetResult>> {
    let mut outcome = crate::run(options, &console::events())?;
    let request = &request.masked(&outcome.secrets);
    outcome.result.pinned_command = offers::pinned(&outcome.result, request).words();
    let (result, output) = (&outcome.result, Vec::from_iter(quoted_run(&outcome)));
    let (answer, mut particulars) = summary(&Case::from(result), output, console::is_quiet());
    // Elsewhere, git would pass over the files outside the current folder without a word.
    let is_patch = result.source.repository.is_some();
    let usage = if is_patch { ", for `git apply` at the top of the work tree" } else { "" };
    for (flag, path) in &outcome.written {
        particulars.push(inline(&format!("Wrote {} ({flag}){usage}.", path.display())));
    }
    let offers = Vec::from_iter(offers::offer(&outcome, options, request));
    outcome.tell(Told { answer: Some(answer), particulars, offers });
    Ok(outcome)
}
