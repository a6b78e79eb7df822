//! The verdict as a command gives it: a word on stdout, the reason on stderr, and the exit code.

use firstbad_cli::console;
use firstbad_engine::{Judged, quote};
use firstbad_process::print;
use firstbad_search::failure::Failure;
use firstbad_verdict::text::inline;
use firstbad_verdict::{Exit, Result, Verdict};

use crate::Options;

pub fn run(options: &Options) -> Result<Exit> {
    let events = &console::events();
    let Judged { verdict, reason, output, .. } = crate::run(options, events)?;
    if options.case.is_none() {
        console::note(format!("{verdict}: {}", inline(&events.clean(reason))));
        if verdict != Verdict::Good && !output.is_empty() && !options.probes.echo {
            console::note(quote(&Failure::of_output(&output), 10));
        }
    } else {
        console::note(reason);
    }
    print(&format!("{verdict}\n")).map(|()| verdict.into())
}
