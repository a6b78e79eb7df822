//! The search as a command, which tells its progress and its answer.

use std::path::Path;

use firstbad_cli::flags::rows::{
    ALL, CLEAN, CSV, FRAGMENTS, LOADING, MATCH, MAX_BAD, OVERRIDES, REJECTS,
};
use firstbad_cli::flags::{JOBS, JOURNAL, LAUNCHER, NO_PROVE, ON_TIMEOUT, PROVE, WORK_DIR};
use firstbad_cli::{Request, console};
use firstbad_engine::terminal::Told;
use firstbad_results::Case;
use firstbad_search::failure::without_scratch;
use firstbad_verdict::Result;
use firstbad_verdict::text::{clipped, count, excerpt, inline};
use firstbad_words::{NextStep, rows, summary};

use crate::flags::HIGHEST_MAX_BAD;
use crate::{Options, Outcome};

const ERROR_LINES: usize = 3;
const LINE_SHOWN: usize = 190;
/// Less, since words of ours stand before it.
const INNER_LINE_SHOWN: usize = 160;

pub fn search(options: &Options, request: &Request) -> Result<Outcome> {
    let (outcome, mut told) = (crate::run(options, &console::events())?, Told::default());
    if outcome.finish.is_ok() || outcome.result.bad_row.is_some() {
        let (answer, mut particulars) =
            summary(&Case::from(&outcome.result), output(&outcome), console::is_quiet());
        for (flag, path) in &outcome.written {
            particulars.push(inline(&format!("Wrote {} ({flag}).", path.display())));
        }
        (told.answer, told.particulars) = (Some(answer), particulars);
        // A pipe cannot be read a second time.
        if options.file.is_file() || options.file.is_dir() {
            told.offers.extend(offer(&outcome, &request.masked(&outcome.secrets)));
        }
    }
    outcome.tell(told);
    Ok(outcome)
}

fn output(Outcome { result, witness, hints, .. }: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some((place, failure)) = witness {
        let (run, mut error) = (&result.runs[*place], failure.error());
        if error.last().map(|it| it.trim()) == failure.headline() {
            error.drain(..error.len().saturating_sub(ERROR_LINES));
        }
        let error =
            error.iter().take(ERROR_LINES).map(|it| clipped(&without_scratch(it), LINE_SHOWN));
        let error = excerpt(&Vec::from_iter(error).join("\n"), ERROR_LINES);
        lines.push(format!("On {}, {}:\n{error}", run.fragment, run.reason));
        let rows = count(run.rows, "row");
        lines.extend(
            run.counted.map(|it| format!("--count found {it}, and that fragment has {rows}.")),
        );
    }
    lines.extend(hints.moved_line.map(rows::moved_line));
    let inner = hints.inner_line.iter();
    lines.extend(inner.map(|(line, text)| {
        inline(&format!("Line {line} is: {}", clipped(text, INNER_LINE_SHOWN)))
    }));
    lines
}

/// This run's command, with other things to find.
fn offer(outcome: &Outcome, request: &Request) -> Option<String> {
    let [clean, rejects] =
        ["clean", "rejects"].map(|name| format!("{name}{}", outcome.hints.extension));
    // A name that is taken would be overwritten by whoever pastes the command.
    let may_write = !Path::new(&clean).exists() && !Path::new(&rejects).exists();
    let step = NextStep::after_rows(
        &outcome.result,
        outcome.hints.has_timed_out,
        outcome.hints.is_at_max_bad,
        may_write,
    )?;
    let search = [CSV, PROVE, NO_PROVE, FRAGMENTS, JOBS, JOURNAL, LAUNCHER, WORK_DIR];
    let again = request.only(&[&search, LOADING, OVERRIDES].concat());
    let next = match step {
        NextStep::SplitRows => again.and(ALL, "").and(CLEAN, clean).and(REJECTS, rejects),
        NextStep::FindHang => again.with(ON_TIMEOUT, "bad"),
        NextStep::OneFailure => again.with(MATCH, "REGEX"),
        NextStep::MoreRows => {
            request.clone().with(ALL, "").with(MAX_BAD, HIGHEST_MAX_BAD.to_string())
        }
        _ => again.and(ALL, ""),
    };
    Some(step.offer(&next.to_string()))
}
