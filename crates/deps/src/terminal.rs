//! The search as a command, which tells its progress and its answer.

use firstbad_cli::{Request, console};
use firstbad_engine::Outcome;
use firstbad_engine::terminal::{Told, quoted_run};
use firstbad_process::print;
use firstbad_results::{Case, SetResult};
use firstbad_verdict::text::{inline, visible};
use firstbad_verdict::{Events, Exit, Result};
use firstbad_words::summary;

use crate::{Hints, Options, offers};

pub fn search(options: &Options, request: &Request) -> Result<Outcome<SetResult, Hints>> {
    let mut outcome = crate::run(options, &console::events())?;
    let request = &request.masked(&outcome.secrets);
    outcome.result.pinned_command = offers::pinned(&outcome.result, request).words();
    let output = Vec::from_iter(quoted_run(&outcome));
    let (answer, mut particulars) =
        summary(&Case::from(&outcome.result), output, console::is_quiet());
    let written = outcome.written.iter();
    particulars
        .extend(written.map(|(flag, path)| inline(&format!("Wrote {} ({flag}).", path.display()))));
    outcome.tell(Told {
        answer: Some(answer),
        particulars,
        offers: offers::offers(&outcome, request),
    });
    Ok(outcome)
}

/// As the test of a search of commits, which compares what it prints.
pub fn try_source(options: &Options) -> Result<Exit> {
    let judged = crate::try_source(options, &Events::default())?;
    print(&(visible(&judged.output) + "\n")).map(|()| judged.verdict.into())
}
