//! Which upgrades are at fault: one set after another, until the others pass.

use firstbad_results::Role;
use firstbad_search::sets::{self, Finding, Guide, SetSearch, Subset};
use firstbad_verdict::RunVerdict;

use crate::mix::Probe;
use crate::stage::{Halt, OnMixes, Stage, fails_as, passes, run_of};

const MOST_ROUNDS: usize = 5;

/// Upgrades that fail together, and of which none is spare.
#[derive(Clone)]
pub struct Culprits {
    pub failing: Subset,
    /// Those without which the others pass. There are none where all must move together.
    pub causes: Vec<usize>,
    /// What the search went on without.
    pub taken_out: Subset,
}

impl Culprits {
    /// Whether one of these needs one of the `other`, or is needed by one.
    pub fn are_related(&self, engine: &OnMixes, other: &Self) -> bool {
        let related = [true, false].into_iter().flat_map(|it| relatives(engine, &self.failing, it));
        related.chain(self.failing.items()).any(|it| other.failing.has(it))
    }
}

pub struct Causes {
    /// That of the search among all the upgrades.
    pub finding: Finding,
    pub culprits: Vec<Culprits>,
    /// The most upgrades that were seen to pass, or else the fewest that fail without the culprits.
    pub rest: Option<Subset>,
}

impl Causes {
    pub fn none() -> Self {
        Self { finding: Finding::Unfinished, culprits: Vec::new(), rest: None }
    }

    /// What it has found by then stays if it is halted.
    pub fn search(&mut self, engine: &mut OnMixes, options: sets::Options) -> Result<(), Halt> {
        let (all, mut found) = (engine.subject.mix_of_all().upgrades, Vec::new());
        let mut whole = all.clone();
        while found.len() < MOST_ROUNDS {
            let (finding, failing, ran) = among(engine, &whole, options);
            if found.is_empty() {
                self.finding = finding;
            }
            ran?;
            let Some(failing) = failing else { break };
            let mut causes = Vec::new();
            for item in failing.items() {
                causes.extend(
                    passes(engine, &failing.without([item]).into(), Role::Search)?.then_some(item),
                );
            }
            let mut culprits = Culprits { taken_out: failing.clone(), failing, causes };
            let (rest, verdict) = undo(engine, &whole, &culprits)?;
            culprits.taken_out = whole.without(rest.items());
            found.push(culprits);
            // Until the others pass, a later one may be half of a pair that is harmless as a whole.
            if found.len() == 1 {
                (self.culprits, self.rest) = (found.clone(), Some(rest.clone()));
            }
            match verdict {
                RunVerdict::Bad => whole = rest,
                RunVerdict::Good => {
                    let rest = put_back(engine, rest, &mut found)?;
                    (self.culprits, self.rest) = (found, Some(rest));
                    break;
                }
                _ => break,
            }
        }
        Ok(())
    }
}

/// With the set that is convicted, if any.
fn among(
    engine: &mut OnMixes,
    whole: &Subset,
    options: sets::Options,
) -> (Finding, Option<Subset>, Result<(), Halt>) {
    let (items, none) = (Vec::from_iter(whole.items()), whole.without(whole.items()));
    let names = items.iter().map(|&it| &*engine.subject.upgrades.names[it]);
    let guide = Guide::in_order(names);
    let widened = |subset: &Subset| none.with(subset.items().map(|at| items[at]));
    let outward = &|it: &sets::Probe| Probe { mix: widened(&it.subset).into(), role: it.role };
    let inward = &|Probe { mix, role }: &Probe| {
        let subset = Subset::none_of(items.len())
            .with((0..items.len()).filter(|&at| mix.upgrades.has(items[at])));
        (mix.pins.is_empty() && mix.upgrades.is_within(whole))
            .then_some(sets::Probe { subset, role: *role })
    };
    let search = &mut SetSearch::new(&guide, options);
    let ran = Stage { search, outward, inward }.run(engine);
    let finding = search.finding();
    let failing = if let Finding::Found(it) = &finding {
        it.is_minimal.then(|| widened(&it.failing))
    } else {
        None
    };
    (finding, failing, ran)
}

/// The upgrades that need one of `subset`, or with `is_upward` false, that one of those needs.
pub fn relatives(engine: &OnMixes, subset: &Subset, is_upward: bool) -> Vec<usize> {
    let (names, locks) = (&engine.subject.upgrades.names, engine.subject.upgrades.locks());
    let of = |it: usize| {
        locks.map(
            |lock| if is_upward { lock.needing(&names[it]) } else { lock.needed_by(&names[it]) },
        )
    };
    let related = Vec::from_iter(subset.items().flat_map(of));
    (0..names.len()).filter(|&it| related.iter().any(|all| all.contains(&*names[it]))).collect()
}

/// `whole` without `culprits`, and its verdict. A package that fails only for lack of those is no
/// further cause, so while the failure is another one, their relatives are taken out too.
fn undo(
    engine: &mut OnMixes,
    whole: &Subset,
    culprits: &Culprits,
) -> Result<(Subset, RunVerdict), Halt> {
    let Culprits { failing, causes, .. } = culprits;
    let steps = [
        causes.clone(),
        failing.items().collect(),
        relatives(engine, failing, true),
        relatives(engine, failing, false),
    ];
    let (mut rest, mut verdict) = (whole.clone(), RunVerdict::Unknown);
    for step in steps.into_iter().filter(|it| !it.is_empty()) {
        rest = rest.without(step);
        let run = run_of(engine, &rest.clone().into(), Role::Confirm)?;
        verdict = run.verdict;
        if verdict == RunVerdict::Good || fails_as(engine, &run, &whole.clone().into()) {
            break;
        }
    }
    Ok((rest, verdict))
}

/// Drops those `found` that pass when they are put back into `rest`, which it gives with them.
fn put_back(
    engine: &mut OnMixes,
    mut rest: Subset,
    found: &mut Vec<Culprits>,
) -> Result<Subset, Halt> {
    let all = found.clone();
    let with_relatives =
        |own: &Culprits| Vec::from_iter(all.iter().filter(|it| own.are_related(engine, it)));
    let earlier = Vec::from_iter(&all[..all.len() - 1]);
    for some in Vec::from_iter([earlier].into_iter().chain(all.iter().map(with_relatives))) {
        let wider = rest.with(some.iter().flat_map(|it| it.taken_out.items()));
        let stays = |it: &Culprits| !it.taken_out.is_within(&wider);
        if found.iter().any(stays) && passes(engine, &wider.clone().into(), Role::Confirm)? {
            found.retain(stays);
            rest = wider;
        }
    }
    Ok(rest)
}
