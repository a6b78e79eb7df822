//! The search that believes each verdict.

use firstbad_cli::text::count;
use firstbad_cli::{Args, Result, console};
use firstbad_harness::{Harness, Plan};
use firstbad_history::flags::GIT;
use firstbad_probe::{Driver, Finish};
use firstbad_results::BisectStatus::{Found, NoBoundary, Range, Undecided};
use firstbad_results::{BisectStatus, RunVerdict};
use firstbad_search::bisect::{Bisect, Detour, Finding, Options, Premise, Sides, Unstable};

use crate::conclusion::{Conclusion, advice_from_base, states, stopped_at};
use crate::flags::{CONFIRM, DETOUR, ENDS, FIND_FIX};

pub fn options(args: &Args) -> Result<Options> {
    Ok(Options {
        detour: match args.choice(&DETOUR)? {
            None | Some("adaptive") => Detour::Adaptive,
            Some(_) if args.has(&GIT) => Detour::NextBest,
            Some(_) => Detour::Neighbours,
        },
        lazy_ends: args.choice(&ENDS)? == Some("lazy"),
        confirm: args.has(&CONFIRM),
        find_fix: args.has(&FIND_FIX),
        suspects: None,
    })
}

pub fn search(plan: &Plan, driver: &mut Driver<Harness>, options: Options) -> Conclusion {
    let graph = &plan.history.graph;
    let suspects = plan.history.git().and_then(|git| git.suspects.clone());
    let mut search = Bisect::new(graph, Options { suspects, ..options });
    driver.replay_with_dispute(&mut search);
    let finish = driver.drive(&mut search);

    let unknown = driver.records.iter().filter(|record| record.verdict == RunVerdict::Unknown);
    for base in unknown.map(|record| record.probe).filter(|build| graph.bases().contains(build)) {
        console::warn(format!(
            "the merge base {} is unknown, so the search went on as if it were {}; \
             the change may be older than it",
            plan.history.short_name(base),
            states(plan.args).0
        ));
    }
    let limit = matches!(finish, Ok(Finish::OutOfProbes)).then_some(driver.max_probes);
    let mut conclusion = conclude(plan, search.finding(), limit);
    conclusion.confirmed = search.confirmed().to_vec();
    conclusion.ran_out_of_probes = limit.is_some();
    match finish {
        Err(error) => conclusion.abort(&error),
        Ok(Finish::OutOfProbes) if conclusion.status == Found => {
            console::warn("--max-probes was reached before every check of the answer had run");
        }
        Ok(_) => {}
    }
    conclusion
}

/// `limit` is `--max-probes`, if that is what stopped the search.
fn conclude(plan: &Plan, finding: Finding, limit: Option<usize>) -> Conclusion {
    let (old, new) = states(plan.args);
    let stopped = limit.map(stopped_at);
    let with_sides = |status, reason, sides: Sides| Conclusion {
        before: sides.last_good,
        after: sides.first_bad,
        candidates: sides.candidates,
        ..Conclusion::new(status, reason)
    };
    match finding {
        Finding::Found { culprit, last_good } => with_sides(
            Found,
            None,
            Sides { last_good, first_bad: Some(culprit), candidates: vec![culprit] },
        ),
        Finding::Range(sides) => {
            let candidates = count(sides.candidates.len(), "candidate");
            let is_open_below = sides.candidates[0] < plan.history.graph.candidates().start;
            let older =
                if is_open_below { ", and the change may be older than all of them" } else { "" };
            let cause = stopped.unwrap_or_else(|| "Unknown builds hide the boundary".to_owned());
            with_sides(Range, Some(format!("{cause}: {candidates} remain{older}.")), sides)
        }
        Finding::Undecided(sides) => {
            let missing = match (sides.last_good, sides.first_bad) {
                (None, None) => "could be judged".to_owned(),
                (None, _) => format!("was seen {old}"),
                _ => format!("was seen {new}"),
            };
            let reason = match stopped {
                Some(stopped) => format!("{stopped}, and no build {missing}."),
                None => format!("No build {missing}."),
            };
            with_sides(Undecided, Some(reason), sides)
        }
        Finding::NoBoundary(premise) => no_boundary(plan, premise),
        Finding::Unstable(unstable) => contradiction(plan, unstable),
    }
}

fn no_boundary(plan: &Plan, premise: Premise) -> Conclusion {
    let (old, new) = states(plan.args);
    let (Premise::GoodEndIsBad(end) | Premise::BadEndIsGood(end) | Premise::BaseIsBad(end)) =
        premise;
    let name = plan.history.short_name(end);
    let reason = match premise {
        Premise::GoodEndIsBad(_) => {
            format!(
                "The {old} end {name} is {new} too, so the test is at fault or the change is older."
            )
        }
        Premise::BadEndIsGood(_) => {
            format!("The {new} end {name} is {old}, so the test does not show the change.")
        }
        Premise::BaseIsBad(_) => format!(
            "The merge base {name} is already {new}, so it is the {old} end's branch that changed: \
             {}.",
            advice_from_base(plan.args)
        ),
    };
    Conclusion { witnesses: vec![end], ..Conclusion::new(NoBoundary, reason) }
}

fn contradiction(plan: &Plan, unstable: Unstable) -> Conclusion {
    let (old, new) = states(plan.args);
    let name = |build| plan.history.short_name(build);
    let (what, witnesses) = match unstable {
        Unstable::Contradiction { bad, good } => (
            format!("{} is {new}, yet the later {} is {old}", name(bad), name(good)),
            vec![bad, good],
        ),
        Unstable::Changed { build, was, verdict } => {
            let [was, now] =
                [was, verdict].map(|v| if plan.args.has(&FIND_FIX) { v.flipped() } else { v });
            (format!("{} was {was}, and then {now}", name(build)), vec![build])
        }
    };
    let reason = format!("{what}; if the test fails by chance, search with --flaky.");
    Conclusion { witnesses, ..Conclusion::new(BisectStatus::Unstable, reason) }
}
