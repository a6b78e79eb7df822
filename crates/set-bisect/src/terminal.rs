//! The search as a command: progress and the answer on stderr, and the exit code.

use firstbad_cli::text::{excerpt, inline};
use firstbad_cli::{CommandLine, Result, console};
use firstbad_verdict::Exit;
use firstbad_words::sets;

use crate::{Options, Outcome, offers};

const OUTPUT_LINES: usize = 8;

pub fn run(options: &Options, line: &CommandLine) -> Result<Exit> {
    finish(&search(options, line)?, line)
}

/// Searches, and tells the answer.
pub fn search(options: &Options, line: &CommandLine) -> Result<Outcome> {
    let mut outcome = crate::run(options, &console::events())?;
    outcome.result.pinned_command = offers::for_a_report(&outcome.result, line);
    let result = &outcome.result;
    outcome.abort.iter().for_each(console::error);
    console::note("");
    console::answer(sets::line(result, console::is_quiet()));
    sets::particulars(result).iter().for_each(console::note);
    if let Some((place, output)) = outcome.witness.as_ref().filter(|_| outcome.abort.is_none()) {
        let run = &result.runs[*place];
        let lead = inline(&format!("With {} ({})", run.name, run.reason));
        console::note(format!("{lead}, it printed:\n{}", excerpt(output, OUTPUT_LINES)));
    }
    sets::proof(result).iter().for_each(console::note);
    if let Some(path) = &outcome.repro {
        // Elsewhere, git would pass over the files outside the current folder without a word.
        let usage = result
            .source
            .repository
            .as_ref()
            .map(|_| ", for `git apply` at the top of the work tree");
        console::note(inline(&format!(
            "Wrote {} (--repro){}.",
            path.display(),
            usage.unwrap_or_default()
        )));
    }
    offers::offer(&outcome, options, line).inspect(|offer| console::note(format!("\n{offer}")));
    Ok(outcome)
}

/// Writes the result, and gives the code to exit with.
pub fn finish(outcome: &Outcome, line: &CommandLine) -> Result<Exit> {
    outcome.out.write(&outcome.result).map(|()| line.exit(sets::status(&outcome.result).exit()))
}
