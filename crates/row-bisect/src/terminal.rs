//! The search as a command, which tells its progress and its answer.

use std::path::Path;

use firstbad_cli::flags::rows::{ALL, CLEAN, CSV, FRAGMENTS, LOADING, OVERRIDES, REJECTS};
use firstbad_cli::flags::{JOBS, JOURNAL, LAUNCHER, NO_PROVE, ON_TIMEOUT, PROVE, WORK_DIR};
use firstbad_cli::{Request, console};
use firstbad_engine::terminal::Told;
use firstbad_verdict::Result;
use firstbad_verdict::text::{clipped, count, excerpt, inline};
use firstbad_words::{NextStep, proof, rows};

use crate::{Options, Outcome};

const LINE_SHOWN: usize = 500;

pub fn search(options: &Options, request: &Request) -> Result<Outcome> {
    let (outcome, mut told) = (crate::run(options, &console::events())?, Told::default());
    if outcome.finish.is_ok() || outcome.result.bad_row.is_some() {
        (told.answer, told.particulars) =
            (Some(rows::line(&outcome.result)), particulars(&outcome));
        // A pipe cannot be read a second time.
        told.offers.extend(
            offer(&outcome, &request.masked(&outcome.secrets))
                .filter(|_| options.file.is_file() || options.file.is_dir()),
        );
    }
    outcome.tell(told);
    Ok(outcome)
}

fn particulars(Outcome { result, witness, hints, written, .. }: &Outcome) -> Vec<String> {
    let mut lines = rows::particulars(result);
    if let Some((place, failure)) = witness {
        let (run, error) = (&result.runs[*place], failure.error());
        let error = Vec::from_iter(error.iter().map(|line| clipped(line, LINE_SHOWN))).join("\n");
        lines.push(format!(
            "On {}, {}:\n{}",
            run.fragment,
            run.reason,
            excerpt(&error, usize::MAX)
        ));
        let rows = count(run.rows, "row");
        lines.extend(
            run.counted.map(|it| format!("--count found {it}, and that fragment has {rows}.")),
        );
    }
    lines.extend(hints.moved_line.map(rows::moved_line).into_iter().chain(proof::of_rows(result)));
    lines.extend(
        written.iter().map(|(flag, path)| inline(&format!("Wrote {} ({flag}).", path.display()))),
    );
    lines
}

/// This run's command, with other things to find.
fn offer(outcome: &Outcome, request: &Request) -> Option<String> {
    let [clean, rejects] =
        ["clean", "rejects"].map(|name| format!("{name}{}", outcome.hints.extension));
    // A name that is taken would be overwritten by whoever pastes the command.
    let may_write = !Path::new(&clean).exists() && !Path::new(&rejects).exists();
    let step = rows::next_step(&outcome.result, outcome.hints.has_timed_out, may_write)?;
    let search = [CSV, PROVE, NO_PROVE, FRAGMENTS, JOBS, JOURNAL, LAUNCHER, WORK_DIR];
    let again = request.only(&[&search, LOADING, OVERRIDES].concat());
    let next = match step {
        NextStep::SplitRows => again.and(ALL, "").and(CLEAN, clean).and(REJECTS, rejects),
        NextStep::FindHang => again.with(ON_TIMEOUT, "bad"),
        _ => again.and(ALL, ""),
    };
    Some(step.offer(&next.to_string()))
}
