//! The check as a command, which tells its progress and its answer.

use firstbad_cli::{Request, console};
use firstbad_engine::Outcome;
use firstbad_engine::terminal::Told;
use firstbad_results::{Case, VerifyResult};
use firstbad_verdict::Result;
use firstbad_verdict::text::shell_line;
use firstbad_words::{NextStep, summary};

use crate::Options;

pub fn search(options: &Options, request: &Request) -> Result<Outcome<VerifyResult>> {
    let outcome = crate::run(options, &console::events())?;
    let is_offered = outcome.finish.is_ok() && !request.is_subcommand();
    let file = options.testbed.probes.out_file().filter(|it| is_offered && !it.starts_with("/dev"));
    let offer = file.map(|file| {
        let words =
            [&request.sibling("report"), "--html", "--verify-result", &file.to_string_lossy()];
        NextStep::Report.offer(&shell_line(words))
    });
    let (answer, particulars) =
        summary(&Case::from(&outcome.result), Vec::new(), console::is_quiet());
    outcome.tell(Told { answer: Some(answer), particulars, offers: Vec::from_iter(offer) });
    Ok(outcome)
}
