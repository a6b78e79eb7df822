//! `bisect-run`: finds the first bad build of a history.
//!
//! A program needs no command line for it, and nothing is printed:
//!
//! ```
//! use firstbad_bisect_run::{Builds, Events, Test};
//!
//! let list = tempfile::NamedTempFile::new()?;
//! std::fs::write(&list, "10\n20\n30\n40\n50\n")?;
//! let mut options = firstbad_bisect_run::Options::default();
//! options.testbed.history.builds = Some(Builds::List(list.path().into()));
//! let test = ["test", "{}", "-lt", "40"].map(Into::into);
//! options.testbed.judge.test = Some(Test::Command(test.into()));
//! let outcome = firstbad_bisect_run::run(&options, &Events::default())?;
//! assert_eq!(outcome.result.first_bad.as_deref(), Some("40"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caveats;
mod extent;
pub mod flags;
mod guide;
mod hand;
pub mod hunks;
mod messages;
mod new_tests;
mod noisy;
mod offers;
mod options;
mod outcome;
mod packages;
mod plain;
mod reader;
mod repro;
mod result;
mod review;
pub mod terminal;

use firstbad_engine::{Engine, Finish, HistorySubject, Subject, out_of_space};
use firstbad_history::git::{Files, Repository};
use firstbad_process::signals;
use firstbad_results::{BisectStatus, Settings};
use firstbad_verdict::text::count;
use firstbad_verdict::{Result, RunVerdict};
use firstbad_words::Reasons;

use crate::messages::{BisectError, BisectWarning};
use crate::packages::Mismatch;
use crate::review::reviewed;
pub use firstbad_engine::Test;
pub use firstbad_history::Builds;
pub use firstbad_verdict::Events;
pub use hand::{Person, Question, Reply};
pub use options::Options;
pub use outcome::{Hints, Outcome};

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
    run_after(&[], options, events, person)
}

/// The same, going by the `earlier` runs of a search that judged in another way.
fn run_after(
    earlier: &[plain::Earlier],
    options: &Options,
    events: &Events,
    person: Option<&mut dyn Person>,
) -> Result<Outcome> {
    let (events, noise, options) = (&events.afresh(), options.noise(), &with_older_end(options)?);
    check(options, person.is_some(), events)?;
    let testbed @ (history, judge, workspace) = &options.testbed.open(events)?;
    let wanted = Vec::from_iter(options.repro.iter().map(|path| ("--repro", path)));
    let inputs = [history.inputs(), judge.inputs()].concat();
    let repro = options.testbed.probes.check_files(&wanted, &inputs)?.pop();
    let (longer_history, longer_subject);
    let mut subject =
        &HistorySubject::new(testbed, judge.options.proves() && noise.is_none(), noise.is_some())?;
    let engine = &mut Engine::start(workspace, subject)?;
    engine.ledger.learns_the_failure = true;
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

    let (mut conclusion, mut finish) = match (noise, person) {
        (_, Some(person)) if options.is_by_hand() => {
            hand::search(subject, &mut engine.ledger, options, person)
        }
        (Some(model), _) => reviewed(engine, |it| noisy::search(subject, it, options, model)),
        _ => reviewed(engine, |it| plain::search(subject, it, options, earlier)),
    };
    let is_plain = noise.is_none() && !options.is_by_hand();
    let is_older = options.since.is_some()
        && is_plain
        && conclusion.result.status == Some(BisectStatus::NoBoundary)
        && conclusion.witnesses.iter().any(|it| history.graph.good_ends().contains(it));
    if (conclusion.lacks_history || is_older) && matches!(finish, Ok(Finish::Done)) {
        match options.testbed.read_further_back(subject) {
            Ok(read) => {
                let why = if is_older {
                    "It was the same on that date"
                } else {
                    "With that test, the good end fails too"
                };
                events.note(format!("{why}, so the search looks further back."));
                longer_history = read;
                longer_subject = subject.with_history(&longer_history);
                subject = &longer_subject;
                engine.move_to(subject);
                (conclusion, finish) =
                    reviewed(engine, |it| plain::search(subject, it, options, earlier));
            }
            Err(error) => events.warn(BisectWarning::NoOlderCommits(error)),
        }
    }
    let is_over = is_plain && matches!(finish, Ok(Finish::Done));
    if let Some(takes) =
        is_over.then(|| new_tests::other_choice(subject, &engine.ledger.records)).flatten()
    {
        events.note(new_tests::why(takes));
        let other = options.judging_otherwise(|git| git.takes_tests = Some(takes));
        // Where neither way has an answer, the first says more.
        match run_after(&[], &other, events, None) {
            Ok(outcome)
                if !takes && outcome.finish.is_ok() && outcome.result.culprit().is_none() => {}
            outcome => return outcome,
        }
    }
    let may_judge_again = is_over && options.testbed.judge.proves();
    if let Some(mismatch) = may_judge_again
        .then(|| Mismatch::find(subject, &conclusion, &engine.ledger.records))
        .flatten()
        && mismatch.matters(subject, &mut engine.ledger.records, options, events)
    {
        events.note(format!("{} So each commit now gets its own packages.", mismatch.what));
        let earlier = plain::earlier(subject.history, &engine.ledger.records);
        let why = match run_after(&earlier, &mismatch.with_own_packages(options), events, None) {
            Ok(Outcome { finish: Err(error), .. }) | Err(error)
                if signals::received().is_none() =>
            {
                error.summary()
            }
            outcome => return outcome,
        };
        mismatch.acquit(&mut conclusion, &format!("Its own packages cannot be had: {why}."));
    }
    finish = finish.and_then(|it| signals::check().map(|()| it));
    let (history, ledger, records) = (subject.history, &engine.ledger, &engine.ledger.records);
    if let Some(run) = records.iter().rfind(|it| Some(&it.probe) == conclusion.full_disk.as_ref()) {
        let who = format!("at {}, the test", subject.label(&run.probe));
        finish = finish.and(Err(out_of_space(&who, "build", &run.judged.output)));
    }
    let mut written = Vec::new();
    if let Some((file, path)) = repro.zip(options.repro.clone()).filter(|_| finish.is_ok()) {
        match repro::write(&file, history, conclusion.conviction.as_ref()) {
            Ok(true) => written.push(("--repro", path)),
            Ok(false) => events.warn(BisectWarning::NoRepro),
            Err(error) => finish = Err(error),
        }
    }
    if let Err(error) = &finish {
        // What is known so far is kept.
        (conclusion.result.checks, conclusion.result.proved) = (None, Some(false));
        conclusion.result.status = Some(BisectStatus::Aborted);
        conclusion.result.reason = Some(Reasons::aborted(error));
    } else if matches!(finish, Ok(Finish::OutOfProbes))
        && noise.is_none()
        && conclusion.result.reason.is_none()
        && conclusion.conviction.is_none()
    {
        events.warn(BisectWarning::ChecksCutShort);
    }
    caveats::Caveats { history, events, conclusion: &conclusion, ledger }.warn();

    let mut result = result::of(subject, &conclusion, ledger);
    extent::narrow(history, &conclusion, options, &mut result);
    let mut aside = conclusion.aside.iter().map(|(build, _)| *build);
    let mut hints = Hints {
        has_broken_down: conclusion.has_broken_down,
        doubt: conclusion.doubt,
        broken_base: history.names(aside.find(|it| history.graph.bases().contains(it))).pop(),
        ..Hints::default()
    };
    if signals::received().is_none() {
        // Hours of probes must not be lost over a description.
        if let Err(error) = result::describe(subject, &conclusion, &mut result) {
            events.warn(BisectWarning::NoDescription(error));
        }
        hints.files_to_copy = subject.tester.files_to_copy();
        history.git().into_iter().for_each(|git| hints.look_deeper(git, &result));
    }
    let mut settings = Settings { lazy_ends: options.lazy_ends, ..subject.settings() };
    let witness = result::witness(&conclusion, records).map(|at| (at, ledger.shown(&records[at])));
    let failed = records.iter().find(|it| it.verdict == RunVerdict::Bad && !it.reused);
    failed.into_iter().for_each(|it| subject.add_found_tests(&mut settings, &it.judged));
    Ok(Outcome { witness, hints, written, ..workspace.finish(result, settings, finish) })
}

/// With the commit of [`Options::since`] as that, or else with a look-back.
fn with_older_end(options: &Options) -> Result<Options> {
    let mut options = options.clone();
    let history = &mut options.testbed.history;
    if let (Some(time), Some(Builds::Git(git)), []) =
        (options.since, &history.builds, &history.older[..])
    {
        let repository = Repository::open(&git.repository)?;
        let newer =
            repository.commit("the newer end", history.newer.as_deref().unwrap_or("HEAD"))?;
        history.older.extend(repository.commit_at(&newer, time).filter(|it| *it != newer));
        history.looks_back = history.older.is_empty();
    }
    Ok(options)
}

fn check(options: &Options, has_person: bool, events: &Events) -> Result<()> {
    let history = &options.testbed.history;
    if options.is_by_hand() && !has_person {
        return Err(BisectError::NoPerson.into());
    } else if options.is_noisy() && history.looks_back {
        let state = history.direction.states()[0];
        return Err(BisectError::NoisyLookBack(state).into());
    }
    let has_files = matches!(&history.builds, Some(Builds::Git(git)) if git.files != Files::None);
    let has_undo = has_files && options.testbed.judge.proves() && !options.is_noisy();
    if options.repro.is_some() && !has_undo {
        return Err(BisectError::NoUndo.into());
    }
    let has_paths = matches!(&history.builds, Some(Builds::Git(git)) if !git.paths.is_empty());
    if options.is_noisy() && has_paths {
        events.warn(BisectWarning::PathUnderNoise);
    }
    Ok(())
}
