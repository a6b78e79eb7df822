//! `bisect-run`: finds the first bad build of a history.
//!
//! A program needs no command line for it, and nothing is printed:
//!
//! ```
//! use firstbad_harness::Test;
//! use firstbad_history::Builds;
//!
//! let list = tempfile::NamedTempFile::new()?;
//! std::fs::write(&list, "10\n20\n30\n40\n50\n")?;
//! let mut options = firstbad_bisect_run::Options::default();
//! options.testbed.history.builds = Some(Builds::List(list.path().into()));
//! let test = ["test", "{}", "-lt", "40"].map(Into::into);
//! options.testbed.judge.test = Some(Test::Command(test.into()));
//! let outcome = firstbad_bisect_run::run(&options, &firstbad_cli::Events::default())?;
//! assert_eq!(outcome.result.first_bad.as_deref(), Some("40"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caveats;
pub mod flags;
mod guide;
mod noisy;
mod options;
mod plain;
mod reader;
mod result;
pub mod terminal;

use firstbad_cli::text::count;
use firstbad_cli::{Error, Events, Result, ResultFile, signals};
use firstbad_harness::{Testbed, out_of_space};
use firstbad_history::Builds;
use firstbad_history::git::Log;
use firstbad_probe::Finish;
use firstbad_results::{BisectResult, BisectStatus, Run};
use firstbad_words::Reasons;

use crate::caveats::Caveats;
pub use options::Options;

#[non_exhaustive]
pub struct Outcome {
    pub result: BisectResult,
    /// Where the result is to go. Writing it is left to the caller.
    pub out: ResultFile,
    /// Why the status is `aborted`.
    pub abort: Option<Error>,
    pub ran_out_of_probes: bool,
    /// A build that was good now fails, and not as the bad end does.
    pub has_broken_down: bool,
    /// The run that says most about the result, and the end of its output.
    pub witness: Option<(Run, String)>,
}

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome> {
    let (events, noise) = (&events.afresh(), options.noise());
    let builds = &options.testbed.history.builds;
    if noise.is_some() && matches!(builds, Some(Builds::Git(git)) if !git.paths.is_empty()) {
        events.warn("a noisy search takes no hint from --path, and searches all commits");
    }
    let testbed = Testbed::open(&options.testbed, events)?;
    let history = &testbed.history;
    let (harness, mut origin) = testbed.harness(noise.is_some())?;
    origin.settings.iter_mut().for_each(|settings| settings.lazy_ends = options.lazy_ends);
    let (mut ledger, mut workers) = testbed.workspace.start(&harness)?;
    events.note(format!("Searching {}.", count(history.graph.candidates().len(), "candidate")));

    let most = options.max_probes.or(noise.map(|_| noisy::MOST_PROBES));
    ledger.only_measures = testbed.judge.only_measures();
    ledger.max_probes = most.unwrap_or(usize::MAX);
    let ran_out = |finish: &Result<Finish>| matches!(finish, Ok(Finish::OutOfProbes));
    let name = &|build| history.short_name(build);
    let reasons = |finish: &Result<Finish>| Reasons {
        graph: &history.graph,
        name,
        direction: history.direction,
        first_parent: history.git().is_some_and(|git| git.first_parent),
        limit: most.filter(|_| ran_out(finish)),
    };
    let log = options.has_prior().then(|| Log::new(history)).flatten();
    let (ground, engine) = ((&testbed, &harness, log.as_ref()), (&mut ledger, &mut workers));
    let (mut conclusion, finish, guess) = if let Some(model) = noise {
        let mut search = noisy::start(history, model, options.confidence());
        let (finish, guess) = guide::drive(ground, engine, &mut search);
        (noisy::conclude(history, &search, options, &reasons(&finish)), finish, guess)
    } else {
        let mut search = plain::start(&testbed, options);
        let (finish, guess) = guide::drive(ground, engine, &mut search);
        (plain::conclude(&testbed, search.proven(), &reasons(&finish)), finish, guess)
    };
    conclusion.result.prior = guess.map(|guess| result::prior(history, &conclusion, guess));
    let (ran_out_of_probes, records) = (ran_out(&finish), ledger.records());
    let full_disk = records.iter().rfind(|record| Some(record.probe) == conclusion.full_disk);
    let abort = finish.err().or(full_disk.map(|run| {
        out_of_space(&format!("at {}, the test", name(run.probe)), "build", &run.judged.output)
    }));
    if let Some(error) = &abort {
        // What is known so far is kept.
        conclusion.result.checks = None;
        conclusion.result.status = Some(BisectStatus::Aborted);
        conclusion.result.reason = Some(Reasons::aborted(error));
    } else if ran_out_of_probes && noise.is_none() && conclusion.result.reason.is_none() {
        events.warn("--max-probes was reached before every check of the answer had run");
    }
    let is_cut_short = ran_out_of_probes;
    Caveats { testbed: &testbed, conclusion: &conclusion, records, is_cut_short }.warn();

    let mut result = result::of(&testbed, &conclusion, &ledger);
    result.origin = harness.reviewed(origin);
    // Hours of probes must not be lost over a description.
    if signals::received().is_none()
        && let Err(error) = result::describe(&testbed, &conclusion, &mut result)
    {
        events.warn(format!("cannot describe the commits: {error}"));
    }
    result.warnings = events.warnings();
    let witness = result::witness(&conclusion, records)
        .map(|place| (result.runs[place].clone(), records[place].judged.output.clone()));
    let (out, has_broken_down) = (testbed.workspace.out.clone(), conclusion.has_broken_down);
    Ok(Outcome { result, out, abort, ran_out_of_probes, has_broken_down, witness })
}
