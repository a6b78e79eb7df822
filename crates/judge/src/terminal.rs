//! The verdict as a command gives it: a word on stdout, the reason on stderr, and the exit code.

use firstbad_cli::console;
use firstbad_engine::Judged;
use firstbad_process::print;
use firstbad_verdict::text::{excerpt, inline};
use firstbad_verdict::{Exit, Result, Verdict};

use crate::Options;

pub fn run(options: &Options) -> Result<Exit> {
    let Judged { verdict, reason, output, .. } = crate::run(options, &console::events())?;
    if options.case.is_none() {
        console::note(format!("{verdict}: {}", inline(&reason)));
        if verdict != Verdict::Good && !output.is_empty() && !options.probes.echo {
            console::note(excerpt(&output, 10));
        }
    } else {
        console::note(reason);
    }
    print(&format!("{verdict}\n")).map(|()| verdict.into())
}
