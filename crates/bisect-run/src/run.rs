//! The whole of a search, from the options to the result.

use firstbad_cli::text::count;
use firstbad_cli::{Error, Events, Result, ResultFile, signals};
use firstbad_harness::Testbed;
use firstbad_history::Builds;
use firstbad_probe::Finish;
use firstbad_results::{BisectResult, BisectStatus, Run};
use firstbad_words::Reasons;

use crate::{Options, caveats, noisy, plain, result};

#[non_exhaustive]
pub struct Outcome {
    pub result: BisectResult,
    /// Where the result is to go. Writing it is left to the caller.
    pub out: ResultFile,
    /// Why the status is `aborted`.
    pub abort: Option<Error>,
    pub ran_out_of_probes: bool,
    /// The run that says most about the result, and the end of its output.
    pub witness: Option<(Run, String)>,
}

/// An error is a refusal, before the first probe. A later one, or a signal, is in the outcome.
pub fn run(options: &Options, events: &Events) -> Result<Outcome> {
    let (events, noise) = (&events.afresh(), options.noise());
    let builds = &options.testbed.history.builds;
    if noise.is_some() && matches!(builds, Builds::Git(git) if !git.paths.is_empty()) {
        events.warn("a noisy search takes no hint from --path, and searches all commits");
    }
    let testbed = Testbed::open(&options.testbed, events)?;
    let (history, direction) = (&testbed.history, options.testbed.history.direction);
    let (harness, mut origin) = testbed.harness(noise.is_some())?;
    origin.settings.iter_mut().for_each(|settings| settings.lazy_ends = options.lazy_ends);
    let (mut ledger, mut workers) = testbed.workspace.start(&harness)?;
    events.note(format!("Searching {}.", count(history.graph.candidates().len(), "candidate")));

    let most = options.max_probes.or(noise.map(|_| noisy::MOST_PROBES));
    ledger.max_probes = most.unwrap_or(usize::MAX);
    let ran_out = |finish: &Result<Finish>| matches!(finish, Ok(Finish::OutOfProbes));
    let name = &|build| history.short_name(build);
    let reasons = |finish: &Result<Finish>| Reasons {
        graph: &history.graph,
        name,
        direction,
        first_parent: history.git().is_some_and(|git| git.first_parent),
        limit: most.filter(|_| ran_out(finish)),
    };
    let (mut conclusion, finish) = if let Some(model) = noise {
        let mut search = noisy::start(history, model, options);
        let finish = workers.drive(&mut ledger, &mut search);
        (noisy::conclude(history, &search, model, options.confidence, &reasons(&finish)), finish)
    } else {
        let mut search = plain::start(history, options);
        let finish = workers.drive(&mut ledger, &mut search);
        (plain::conclude(&search, &reasons(&finish)), finish)
    };
    let (ran_out_of_probes, abort, records) = (ran_out(&finish), finish.err(), ledger.records());
    if let Some(error) = &abort {
        // What is known so far is kept.
        (conclusion.status, conclusion.reason) =
            (BisectStatus::Aborted, Some(Reasons::aborted(error)));
    } else if ran_out_of_probes && noise.is_none() && conclusion.status == BisectStatus::Found {
        events.warn("--max-probes was reached before every check of the answer had run");
    }
    caveats::warn(history, direction, &conclusion, records, events);

    let mut result =
        BisectResult { origin, ..result::of(&testbed, direction, &conclusion, records) };
    // Hours of probes must not be lost over a description.
    if signals::received().is_none()
        && let Err(error) = result::describe_commits(&testbed, &conclusion, &mut result)
    {
        events.warn(format!("cannot describe the commits: {error}"));
    }
    result.warnings = events.warnings();
    let witness = result::witness(&conclusion, records)
        .map(|place| (result.runs[place].clone(), records[place].judged.output.clone()));
    Ok(Outcome { result, out: testbed.workspace.out.clone(), abort, ran_out_of_probes, witness })
}
