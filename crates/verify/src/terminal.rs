//! The check as a command: progress and the answer on stderr, and the exit code.

use firstbad_cli::text::shell_line;
use firstbad_cli::{CommandLine, Result, console};
use firstbad_verdict::Exit;
use firstbad_words::{NextStep, check};

use crate::{Options, Outcome};

pub fn run(options: &Options, line: &CommandLine) -> Result<Exit> {
    finish(&sweep(options, line)?, line)
}

/// Runs every build, and tells the answer.
pub fn sweep(options: &Options, line: &CommandLine) -> Result<Outcome> {
    let outcome = crate::run(options, &console::events())?;
    let Outcome { result, abort, .. } = &outcome;
    abort.iter().for_each(console::error);
    console::note("");
    console::answer(check::line(result));
    check::particulars(result).iter().for_each(console::note);
    let file =
        options.testbed.probes.out_file().filter(|_| abort.is_none() && !line.is_subcommand());
    if let Some(file) = file.filter(|file| !file.starts_with("/dev")) {
        let words = [&line.sibling("report"), "--html", "--verify-result", &file.to_string_lossy()];
        console::note(format!("\n{}", NextStep::Report.offer(&shell_line(words))));
    }
    Ok(outcome)
}

/// Writes the result, and gives the code to exit with.
pub fn finish(Outcome { result, out, .. }: &Outcome, line: &CommandLine) -> Result<Exit> {
    out.write(result).map(|()| line.exit(check::status(result).exit()))
}
