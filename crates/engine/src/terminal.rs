//! How every search ends as a command: the answer on stderr, the result, and the exit code.

use firstbad_cli::{Request, console};
use firstbad_results::{SetResult, Stored};
use firstbad_verdict::secrets::MASK;
use firstbad_verdict::text::inline;
use firstbad_verdict::{Exit, Result};

use crate::{Outcome, quote};

const OUTPUT_LINES: usize = 3;

/// What the run printed that says most about the result of a set.
pub fn quoted_run<H>(outcome: &Outcome<SetResult, H>) -> Option<String> {
    let (place, failure) = outcome.witness.as_ref().filter(|_| outcome.finish.is_ok())?;
    let run = &outcome.result.runs[*place];
    let lead = inline(&format!("With {} ({})", run.name, run.reason));
    Some(format!("{lead}, it printed:\n{}", quote(failure, OUTPUT_LINES)))
}

/// What a tool has to say when its search is over.
#[derive(Default)]
pub struct Told {
    /// The one line that `--quiet` keeps.
    pub answer: Option<String>,
    pub particulars: Vec<String>,
    /// The commands that are worth pasting, each with its purpose.
    pub offers: Vec<String>,
}

impl<R: Stored, H> Outcome<R, H> {
    pub fn tell(&self, Told { answer, particulars, offers }: Told) {
        self.finish.as_ref().err().into_iter().for_each(console::error);
        console::note("");
        answer.into_iter().for_each(console::answer);
        particulars.into_iter().for_each(console::note);
        if !offers.is_empty() {
            console::note(format!("\n{}", offers.join("\n")));
        }
        if offers.iter().any(|offer| offer.contains(MASK)) {
            console::note(format!("Put back what {MASK} stands for before you run that."));
        }
    }

    /// Writes the result, and gives the code to exit with.
    pub fn deliver(&self, request: &Request) -> Result<Exit> {
        self.out.iter().try_for_each(|out| out.write_json(&self.result))?;
        Ok(request.exit(self.result.exit()))
    }
}
