//! The search as a command: progress and the answer on stderr, and the exit code.

use std::path::Path;

use firstbad_cli::text::{clipped, count, excerpt, inline};
use firstbad_cli::{CommandLine, Result, console};
use firstbad_harness::flags::{NO_PROVE, PROVE};
use firstbad_probe::flags::{JOBS, JOURNAL, LAUNCHER, WORK_DIR};
use firstbad_verdict::Exit;
use firstbad_words::{NextStep, proof, rows};

use crate::flags::{CSV, FRAGMENTS, LOADING, OVERRIDES};
use crate::{Options, Outcome};

const LINE_SHOWN: usize = 500;

pub fn run(options: &Options, line: &CommandLine) -> Result<Exit> {
    finish(search(options, line)?, line)
}

/// Searches, and tells the answer.
pub fn search(options: &Options, line: &CommandLine) -> Result<Outcome> {
    let outcome = crate::run(options, &console::events())?;
    console::note("");
    if outcome.abort.is_none() || outcome.result.bad_row.is_some() {
        tell(&outcome);
        // A pipe cannot be read a second time.
        next_step(&outcome, line)
            .filter(|_| options.file.is_file() || options.file.is_dir())
            .inspect(|it| console::note(it));
    }
    Ok(outcome)
}

/// Writes the result, and gives the code to exit with.
pub fn finish(outcome: Outcome, line: &CommandLine) -> Result<Exit> {
    let written = outcome.out.write(&outcome.result);
    if let Some(error) = outcome.abort {
        written.err().into_iter().for_each(console::error);
        return Err(error);
    }
    written.map(|()| line.exit(rows::status_of(&outcome.result).exit()))
}

fn tell(Outcome { result, witness, moved_line, written, .. }: &Outcome) {
    console::answer(rows::line(result));
    rows::particulars(result).iter().for_each(console::note);
    if let Some((run, rows)) = witness {
        let error = rows::complaint(&run.judged.output).map(|line| clipped(line, LINE_SHOWN));
        let error = excerpt(&Vec::from_iter(error).join("\n"), usize::MAX);
        console::note(format!("On {rows}, {}:\n{error}", run.judged.reason));
    }
    let counted =
        witness.as_ref().and_then(|(_, rows)| result.runs.iter().rfind(|it| it.fragment == *rows));
    if let Some((number, rows)) = counted.and_then(|run| Some((run.counted?, run.rows))) {
        console::note(format!(
            "--count found {number}, and that fragment has {}.",
            count(rows, "row")
        ));
    }
    moved_line.inspect(|lines| console::note(rows::moved_line(*lines)));
    proof::of_rows(result).inspect(|line| console::note(line));
    for (flag, path) in written {
        console::note(inline(&format!("Wrote {} ({flag}).", path.display())));
    }
}

/// This run's command, with other things to find.
fn next_step(outcome: &Outcome, line: &CommandLine) -> Option<String> {
    let [clean, rejects] = ["clean", "rejects"].map(|name| format!("{name}{}", outcome.extension));
    // A name that is taken would be overwritten by whoever pastes the command.
    let may_write = !Path::new(&clean).exists() && !Path::new(&rejects).exists();
    let timed_out = outcome.witness.as_ref().is_some_and(|(run, _)| run.judged.timed_out);
    let step = rows::next_step(&outcome.result, timed_out, may_write)?;
    let more: &[&str] = match step {
        NextStep::SplitRows => &["--all", "--clean", &clean, "--rejects", &rejects],
        NextStep::FindHang => &["--on-timeout", "bad"],
        _ => &["--all"],
    };
    let kept = [
        &[CSV],
        LOADING,
        OVERRIDES,
        &[PROVE, NO_PROVE, FRAGMENTS, JOBS, JOURNAL, LAUNCHER, WORK_DIR],
    ]
    .concat();
    Some(step.offer(&line.again(|flag| kept.contains(flag), more)))
}
