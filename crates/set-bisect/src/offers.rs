//! The commands that are worth pasting after a search, spelled as this one was typed.

use firstbad_cli::text::shell_line;
use firstbad_cli::{CommandLine, Error, Flag};
use firstbad_probe::flags::{FRESH, LOCAL};
use firstbad_results::{BisectStatus, SetKind, SetResult};
use firstbad_words::NextStep;

use crate::flags::{HUNKS, MAX_PROBES, REPRO};
use crate::options::Options;
use crate::outcome::Outcome;

/// With its purpose.
pub fn offer(outcome: &Outcome, options: &Options, line: &CommandLine) -> Option<String> {
    let result = &outcome.result;
    let settings = result.origin.settings.as_ref()?;
    let is_remembered = options.memory.is_some() && matches!(outcome.abort, Some(Error::Cancelled));
    let again = || line.again(|flag| *flag != FRESH, &[]);
    let (step, command) = match result.status? {
        BisectStatus::Found if !outcome.ran_out_of_probes && line.is_subcommand() => {
            (NextStep::ReportBug, shell_line([&line.sibling("firstbad"), "report"]))
        }
        // Stdin cannot be read a second time.
        _ if settings.stdin => return None,
        _ if outcome.ran_out_of_probes => {
            let more = ["--max-probes", &(result.probe_count * 2).to_string()];
            (NextStep::MoreProbes, line.again(|flag| ![MAX_PROBES, FRESH].contains(flag), &more))
        }
        BisectStatus::Aborted if settings.journal || is_remembered => (NextStep::Resume, again()),
        _ => return None,
    };
    Some(step.offer(&command))
}

/// The command for a report: anyone who has the items can run it.
pub fn for_a_report(result: &SetResult, line: &CommandLine) -> Vec<String> {
    let (source, line) = (&result.source, line.anywhere());
    let keeps = |flag: &Flag| !LOCAL.contains(flag) && ![REPRO, HUNKS].contains(flag);
    let older = source.older.as_ref().filter(|_| source.commit.is_none());
    let ends =
        Vec::from_iter(older.into_iter().chain(&source.newer).map(String::as_str)).join("..");
    match source.kind {
        SetKind::Hunks if line.is_subcommand() => line.with_operand(ends).words(keeps, &[]),
        SetKind::Hunks => line.words(keeps, &["--hunks", &ends]),
        _ => line.words(keeps, &[]),
    }
}
