//! The whole search: the upgrades, then the release of each cause, then the new lock without those.

use firstbad_engine::{Finish, Review};
use firstbad_packages::Ecosystem;
use firstbad_process::signals;
use firstbad_results::Role;
use firstbad_search::proof::MOST_REPEATS;
use firstbad_search::sets::{self, Finding};
use firstbad_verdict::{Result, RunVerdict};

use crate::causes::{Causes, Culprits};
use crate::mix::{Mix, Probe};
use crate::releases::Step;
use crate::stage::{Halt, OnMixes, fails_as, passes, run_of};
use crate::{Options, blame, hold_back};

/// The two sides of the steps are repeated for so long.
const SPARE_SECONDS: f64 = 10.0;
/// A test that fails every second time then gets through one time in a thousand.
const REPEATS_AFTER_A_FLIP: usize = 9;

pub struct Answer {
    pub causes: Causes,
    pub steps: Vec<Step>,
    /// As much of the new lock as was seen to pass.
    pub held: Option<Mix>,
    /// The line for a shell that undoes the causes in the user's project.
    pub hold_back: Option<String>,
    /// What old output has to do with it.
    pub remark: Option<String>,
}

pub fn run(engine: &mut OnMixes, options: &Options) -> (Answer, Result<Finish>) {
    engine.ledger.learns_the_failure = true;
    // Spare time goes to the releases, so the search of the set gets none.
    let way = sets::Options { confirm: options.confirm, ..Default::default() };
    let seek = |engine: &mut OnMixes, way| {
        let (steps, held, hold_back, remark) = Default::default();
        let mut answer = Answer { causes: Causes::none(), steps, held, hold_back, remark };
        let finish = answer.seek(engine, way).map_or_else(|halt| halt, |()| Ok(Finish::Done));
        (answer, finish)
    };
    loop {
        match engine.resume((engine.subject.tester.judge, way), seek, |it| !it.steps.is_empty()) {
            (_, Ok(Finish::Anew)) => {}
            ended => return ended,
        }
    }
}

impl Answer {
    fn seek(&mut self, engine: &mut OnMixes, way: sets::Options) -> Result<(), Halt> {
        self.causes.search(engine, way)?;
        self.review(engine)?;
        let rest = self.causes.rest.clone().map(Mix::from);
        if let Some(rest) = rest.filter(|_| !self.causes.culprits.is_empty()) {
            self.held = passes(engine, &rest, Role::Confirm)?.then_some(rest);
        }
        let mut due = self.causes.culprits.clone();
        while let Some(first) = due.first().cloned() {
            let (related, others) = due.into_iter().partition(|it| first.are_related(engine, it));
            self.blame(engine, way, related)?;
            due = others;
        }
        // The answer stands without any of these.
        let _ = self.hold_least(engine).and_then(|()| self.repeat_steps(engine, way));
        self.hold_back = self.held.as_ref().and_then(|held| hold_back::line(engine, held));
        signals::check().map_err(Err)
    }

    /// Each of the `related` may have failed only for lack of the others, so they are first taken as one.
    fn blame(
        &mut self,
        engine: &mut OnMixes,
        way: sets::Options,
        related: Vec<Culprits>,
    ) -> Result<(), Halt> {
        let none = engine.subject.mix_of_none();
        if related.len() > 1 {
            let all = none.upgrades.with(related.iter().flat_map(|it| it.failing.items()));
            let step = blame::seek(engine, way, [none, all.into()])?;
            if step.is_exact() {
                self.steps.push(step);
                return Ok(());
            }
        }
        for Culprits { failing, causes, taken_out } in related {
            let mut steps = Vec::from_iter(
                causes.iter().map(|&it| [failing.without([it]), failing.clone()].map(Mix::from)),
            );
            // A release is best judged beside the other upgrades, unless Cargo would move those for it.
            let is_free = taken_out.count() == 1 && engine.subject.ecosystem() != Ecosystem::Rust;
            match self.held.clone() {
                _ if causes.is_empty() => {
                    steps.push([failing.without(failing.items()), failing].map(Mix::from))
                }
                Some(held) if is_free && causes.len() == 1 => {
                    let with = Mix::from(held.upgrades.with(causes));
                    let run = run_of(engine, &with, Role::Confirm)?;
                    if with == engine.subject.mix_of_all()
                        || fails_as(engine, &run, &failing.into())
                    {
                        steps[0] = [held, with];
                    }
                }
                _ => {}
            }
            for sides in steps {
                self.steps.push(blame::seek(engine, way, sides)?);
            }
        }
        Ok(())
    }

    /// The last good releases may do, where the old ones take their relatives with them.
    fn hold_least(&mut self, engine: &mut OnMixes) -> Result<(), Halt> {
        let mut least = engine.subject.mix_of_all();
        for Step { good, bad, .. } in &self.steps {
            least.pins.extend(good.pins.iter().cloned());
            least.upgrades = least.upgrades.without(bad.upgrades.beyond(&good.upgrades));
        }
        let run = run_of(engine, &least, Role::Confirm)?;
        if run.verdict == RunVerdict::Good && !self.steps.is_empty() {
            self.held = Some(least);
        } else if self.held.is_some() && fails_as(engine, &run, &engine.subject.mix_of_all()) {
            // The old version passes there, so an earlier release is bad beside those others.
            for step in self.steps.iter_mut().filter(|it| !it.good.pins.is_empty()) {
                step.obstacle =
                    Some("the new lock still fails with the release that passed".into());
                for (_, upgrade) in &mut step.packages {
                    (upgrade.last_good, upgrade.between) = (upgrade.old.clone(), None);
                }
            }
        }
        Ok(())
    }

    /// Either side of a step may have had its verdict by chance.
    fn repeat_steps(&mut self, engine: &mut OnMixes, way: sets::Options) -> Result<(), Halt> {
        let records = &engine.ledger.records;
        let has = |mix: &Mix, verdict| {
            records.iter().any(|it| it.probe.mix == *mix && it.verdict == verdict)
        };
        let has_flipped = records
            .iter()
            .any(|it| it.verdict == RunVerdict::Bad && has(&it.probe.mix, RunVerdict::Good));
        let (repeats, mut spare) = match has_flipped {
            true => (REPEATS_AFTER_A_FLIP, f64::INFINITY),
            false => (MOST_REPEATS, SPARE_SECONDS),
        };
        for step in self.steps.iter_mut().filter(|it| way.prove && it.is_exact()) {
            for mix in [&step.good, &step.bad].repeat(repeats) {
                let before = run_of(engine, mix, Role::Confirm)?;
                spare -= before.seconds;
                if spare < 0.0 {
                    return Ok(());
                }
                engine.ask(Probe { mix: mix.clone(), role: Role::Confirm }).map_err(Err)?;
                let now = run_of(engine, mix, Role::Confirm)?.verdict;
                if now != before.verdict && ![now, before.verdict].contains(&RunVerdict::Unknown) {
                    step.unstable = Some(mix.clone());
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn review(&mut self, engine: &mut OnMixes) -> Result<(), Halt> {
        let probe = |it: &sets::Subset| Probe { mix: it.clone().into(), role: Role::Confirm };
        let review = engine.review_sets(&self.causes.finding, probe).map_err(Err)?;
        match (review, self.causes.finding.clone()) {
            (Review::Anew, _) => return Err(Ok(Finish::Anew)),
            (Review::Void(why), Finding::Found(found)) => {
                self.causes =
                    Causes { finding: Finding::Suspected(found.acquitted()), ..Causes::none() };
                self.remark = Some(why);
            }
            (Review::Void(it) | Review::Remark(it), _) => self.remark = Some(it),
            (Review::Nothing, _) => {}
        }
        Ok(())
    }
}
