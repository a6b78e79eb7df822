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
mod course;
mod extent;
pub mod flags;
mod guide;
mod hand;
pub mod hunks;
mod noisy;
mod offers;
mod options;
mod outcome;
mod plain;
mod reader;
mod result;
pub mod terminal;

use firstbad_cli::text::count;
use firstbad_cli::{Error, Events, Result, signals};
use firstbad_harness::{Testbed, out_of_space};
use firstbad_history::Builds;
use firstbad_results::BisectStatus;
use firstbad_words::{Reasons, Stop};

use crate::caveats::Caveats;
use crate::course::{Course, Ending};
pub use hand::{Person, Question, Reply};
pub use options::Options;
pub use outcome::Outcome;

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome> {
    run_with(options, events, None)
}

/// The same, with the `person` that a search by hand needs.
pub fn run_with(
    options: &Options,
    events: &Events,
    person: Option<&mut dyn Person>,
) -> Result<Outcome> {
    let (events, noise) = (&events.afresh(), options.noise());
    check(options, person.is_some(), events)?;
    let testbed = Testbed::open(&options.testbed, events)?;
    let history = &testbed.history;
    let (harness, mut origin) = testbed.harness(noise.is_some())?;
    origin.settings.iter_mut().for_each(|settings| settings.lazy_ends = options.lazy_ends);
    let engine = &mut testbed.workspace.start(&harness)?;
    events.note(match (history.graph.looks_back(), history.direction.states()[0]) {
        (true, old) if !options.tries_oldest_first => {
            let newest = history.short_name(history.graph.bad_end());
            let noun = if history.git().is_some() { "commit" } else { "build" };
            format!("Looking back from {newest} for a {old} {noun}.")
        }
        (is_open, _) => {
            let candidates = history.graph.candidates().len() - usize::from(is_open);
            format!("Searching {}.", count(candidates, "candidate"))
        }
    });

    let most = options.max_probes.or(noise.map(|_| noisy::MOST_PROBES));
    engine.0.only_measures = testbed.judge.only_measures();
    engine.0.max_probes = most.unwrap_or(usize::MAX);
    let mut course = Course { testbed: &testbed, harness: &harness, options, engine };
    let Ending { mut conclusion, stop, abort, guess } = match (noise, person) {
        (_, Some(person)) if options.is_by_hand() => course.by_hand(person),
        (Some(model), _) => course.noisy(model),
        _ => course.plain(),
    };
    conclusion.result.prior = guess.map(|guess| result::prior(history, &conclusion, guess));
    let (ledger, records) = (&engine.0, engine.0.records());
    let full_disk = records.iter().rfind(|record| Some(record.probe) == conclusion.full_disk);
    let abort = abort.or(full_disk.map(|run| {
        let who = format!("at {}, the test", history.short_name(run.probe));
        out_of_space(&who, "build", &run.judged.output)
    }));
    let ran_out_of_probes = matches!(stop, Some(Stop::MaxProbes(_)));
    if let Some(error) = &abort {
        // What is known so far is kept.
        conclusion.result.checks = None;
        conclusion.result.status = Some(BisectStatus::Aborted);
        conclusion.result.reason = Some(Reasons::aborted(error));
    } else if ran_out_of_probes && noise.is_none() && conclusion.result.reason.is_none() {
        events.warn("--max-probes was reached before every check of the answer had run");
    }
    let is_cut_short = stop.is_some();
    Caveats { testbed: &testbed, conclusion: &conclusion, records, is_cut_short }.warn();

    let mut result = result::of(&testbed, &conclusion, ledger);
    extent::narrow(history, &conclusion, options, &mut result);
    result.origin = harness.rig.reviewed(origin);
    let mut files_to_copy = Vec::new();
    if signals::received().is_none() {
        // Hours of probes must not be lost over a description.
        if let Err(error) = result::describe(&testbed, &conclusion, &mut result) {
            events.warn(format!("cannot describe the commits: {error}"));
        }
        files_to_copy = harness.rig.files_to_copy();
    }
    result.warnings = events.warnings();
    let witness = result::witness(&conclusion, records)
        .map(|place| (result.runs[place].clone(), records[place].judged.output.clone()));
    let (out, has_broken_down) = (testbed.workspace.out.clone(), conclusion.has_broken_down);
    Ok(Outcome { result, out, abort, stop, has_broken_down, witness, files_to_copy })
}

fn check(options: &Options, has_person: bool, events: &Events) -> Result<()> {
    let history = &options.testbed.history;
    if options.is_by_hand() && !has_person {
        return Err(Error::Usage("a search by hand needs someone to answer".to_owned()));
    } else if options.is_noisy() && history.looks_back {
        let state = history.direction.states()[0];
        return Err(Error::Usage(format!(
            "a noisy search cannot look back, since no single run shows a build to be {state}; \
             name an older one that is, with --{state}"
        )));
    }
    let has_paths = matches!(&history.builds, Some(Builds::Git(git)) if !git.paths.is_empty());
    if options.is_noisy() && has_paths {
        events.warn("a noisy search takes no hint from --path, and searches all commits");
    }
    Ok(())
}
