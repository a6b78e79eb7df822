//! `bisect-run`: finds the first bad build of a history.

mod caveats;
mod conclusion;
mod flags;
mod noisy;
mod noisy_finding;
mod plain;
mod result;
mod summary;

use std::process::ExitCode;

use firstbad_cli::text::count;
use firstbad_cli::{Args, Result, console};
use firstbad_harness::{Harness, Judge, Plan};
use firstbad_history::History;
use firstbad_verdict::Exit;

use crate::flags::{FIND_FIX, MAX_PROBES, SPEC};
use crate::summary::Summary;

fn main() -> ExitCode {
    firstbad_probe::launcher::serve().unwrap_or_else(|| firstbad_cli::run(&SPEC, bisect))
}

fn bisect(args: &Args) -> Result<Exit> {
    let judge = Judge::from_args(args)?;
    let noise = noisy::Settings::from_args(args, &judge)?;
    let options = plain::options(args)?;
    let max_probes = args.count(&MAX_PROBES, 1..=usize::MAX)?;
    let plan = Plan::new(args, History::from_args(args, args.has(&FIND_FIX))?, judge)?;
    let harness = Harness::new(&plan, noise.is_some())?;
    let mut driver = plan.driver(&harness)?;

    let candidates = count(plan.history.graph.candidates().len(), "candidate");
    console::note(format!("Searching {candidates}."));
    let conclusion = match noise {
        Some(settings) => {
            driver.max_probes = max_probes.unwrap_or(noisy::MOST_PROBES);
            noisy::search(&plan, &mut driver, settings)
        }
        None => {
            driver.max_probes = max_probes.unwrap_or(usize::MAX);
            plain::search(&plan, &mut driver, options)
        }
    };
    caveats::warn(&plan, &conclusion, &driver.records);
    let result = result::of(&plan, &conclusion, &driver.records);
    Summary { plan: &plan, conclusion: &conclusion, result: &result, records: &driver.records }
        .tell();
    plan.answer.give(&result, conclusion.status.exit())
}
