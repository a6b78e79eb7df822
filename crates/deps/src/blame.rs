//! Which package is at fault. An upgrade may only be the way by which another's bad release comes in.

use std::slice::from_ref;
use std::sync::Arc;

use firstbad_engine::Finish;
use firstbad_packages::{Change, Lock, Pin};
use firstbad_results::Role;
use firstbad_search::sets::Options;
use firstbad_verdict::{Error, Result, RunVerdict};

use crate::mix::Mix;
use crate::releases::{Step, between, pinned};
use crate::stage::{Halt, OnMixes, fails_as, passes, run_of};

/// So many of the packages that an upgrade brings are tried in an earlier release, and then so many of
/// those that its first bad release brings.
const MOST_BROUGHT: [usize; 2] = [3, 2];

struct Inquiry<'e, 'a> {
    engine: &'e mut OnMixes<'a>,
    way: Options,
    step: Step,
}

/// For a mix that passes and one that fails.
pub fn seek(engine: &mut OnMixes, way: Options, [good, bad]: [Mix; 2]) -> Result<Step, Halt> {
    let (subject, (packages, obstacle, unstable)) = (engine.subject, Default::default());
    let mut inquiry =
        Inquiry { engine, way, step: Step { packages, good, bad, obstacle, unstable } };
    match inquiry.narrow() {
        Err(Err(Error::Cancelled)) => return Err(Err(Error::Cancelled)),
        Err(Ok(Finish::OutOfProbes)) => {
            inquiry.step.obstacle = Some("--max-probes was reached".into())
        }
        Err(Err(error)) => {
            inquiry.step.obstacle = Some(subject.workspace.events.clean(error.summary()))
        }
        narrowed => narrowed?,
    }
    let ([before, after], mut step) = (inquiry.locks()?, inquiry.step);
    let [old, new] = subject.upgrades.locks();
    let is_brought = |(name, version): &(&str, &str)| {
        [old, &before].iter().all(|lock| !lock.versions(name).contains(version))
            && step.packages.iter().all(|it| it.0 != *name)
    };
    let brings = after.releases().into_iter().filter(is_brought);
    let brings = Vec::from_iter(brings.map(|(name, version)| format!("{name} {version}")));
    for (name, upgrade) in &mut step.packages {
        upgrade.through = match (&upgrade.first_bad, &upgrade.old) {
            (Some(version), _) if after.versions(name).contains(&**version) => {
                after.way_to(name, version)
            }
            (Some(version), _) => new.way_to(name, version),
            (_, version) => old.way_to(name, version.as_deref().unwrap_or_default()),
        };
        upgrade.brings.clone_from(&brings);
    }
    Ok(step)
}

impl Inquiry<'_, '_> {
    fn locks(&self) -> Result<[Arc<Lock>; 2], Halt> {
        let (subject, Step { good, bad, .. }) = (self.engine.subject, &self.step);
        let [before, after] = [good, bad].map(|it| subject.lock_of(it, &subject.site()));
        Ok([before.map_err(Err)?, after.map_err(Err)?])
    }

    /// How the two sides differ: the packages that no other of those needs, and those that they bring,
    /// the likeliest first.
    fn changes(&mut self) -> Result<[Vec<Change>; 2], Halt> {
        let locks = self.locks()?;
        let mut changes = Change::all([&locks[0], &locks[1]]);
        changes.reverse();
        changes.dedup_by(|a, b| (&a.name, &a.new) == (&b.name, &b.new));
        let needs = Vec::from_iter(
            changes.iter().map(|it| locks.each_ref().map(|lock| lock.needed_by(&it.name))),
        );
        let needs = |one: usize, other: usize| {
            needs[one].iter().any(|it| it.contains(&*changes[other].name))
        };
        let mut parts = [Vec::new(), Vec::new()];
        for (own, change) in changes.iter().enumerate() {
            let is_brought = (0..changes.len()).any(|it| needs(it, own) && !needs(own, it));
            parts[usize::from(is_brought)].push(change.clone());
        }
        if self.step.packages.is_empty() {
            self.step.blame(&parts[0], None, None);
        }
        let said = run_of(self.engine, &self.step.bad, Role::Search)?.judged.printed;
        let is_named =
            |it: &Change| said.contains(&it.name) || said.contains(&it.name.replace('-', "_"));
        parts[1].sort_by_key(|it| (!is_named(it), it.old.is_none()));
        Ok(parts)
    }

    fn narrow(&mut self) -> Result<(), Halt> {
        let [leads, brought] = self.changes()?;
        let mut tried = 0;
        for change in &brought {
            if tried < MOST_BROUGHT[0]
                && let Some(from) = self.earlier(change)?
            {
                tried += 1;
                if self.try_out(from_ref(change), &from)? {
                    return Ok(());
                }
            }
        }
        let versions = |it: &Change| it.old.clone().zip(it.new.clone());
        if let [lead] = &leads[..] {
            match versions(lead) {
                None => {
                    self.step.blame(&leads, None, Some(Vec::new()));
                    return Ok(());
                }
                Some((old, _)) if brought.is_empty() => {
                    self.step.bisect(self.engine, self.way, &leads, &old)?;
                    return self.look_inside();
                }
                Some(_) => {}
            }
        }
        // Parts that are released under one number move as one.
        let mut together = [&leads[..], &brought].concat();
        together.retain(|it| versions(it) == leads.first().and_then(versions));
        for some in leads.chunks(1).chain((together.len() > 1).then_some(&together[..])) {
            if let Some((old, _)) = versions(&some[0])
                && self.try_out(some, &old)?
            {
                self.step.packages.retain(|(name, _)| leads.iter().any(|it| it.name == *name));
                return self.look_inside();
            }
        }
        self.step.obstacle = Some("no one package passes in its old version".into());
        Ok(())
    }

    /// Moves the blame to a package that the first bad release brings, if an experiment tells them apart.
    fn look_inside(&mut self) -> Result<(), Halt> {
        let [_, mut brought] = if self.step.is_exact() { self.changes()? } else { return Ok(()) };
        let (manager, [_, lock]) = (self.engine.subject.manager(), self.locks()?);
        let pin = |it: &Change| {
            Some(Pin { name: it.name.clone(), from: it.new.clone()?, to: it.old.clone()? })
        };
        brought.retain(|it| pin(it).is_some_and(|it| manager.allows(&lock, &it)));
        for change in brought.iter().take(MOST_BROUGHT[1]) {
            let Some(Pin { name, from: new, to: old }) = pin(change) else { continue };
            let lowered =
                run_of(self.engine, &pinned(&self.step.bad, from_ref(change), &old), Role::Search)?;
            if self.try_out(from_ref(change), &old)? {
                break;
            } else if lowered.verdict == RunVerdict::Bad
                && !fails_as(self.engine, &lowered, &self.step.bad)
            {
                // The two do not fit, and the test tells that from the failure.
                let mut raised = self.step.good.clone();
                raised.pins.push(Pin { name, from: old.clone(), to: new });
                let run = run_of(self.engine, &raised, Role::Search)?;
                if fails_as(self.engine, &run, &self.step.bad) {
                    self.step.bad = raised;
                    return self.step.bisect(self.engine, self.way, from_ref(change), &old);
                }
            }
        }
        Ok(())
    }

    /// The release to try a package in that comes with another.
    fn earlier(&self, Change { name, old, new }: &Change) -> Result<Option<String>, Halt> {
        let (subject, [_, lock], Some(new)) = (self.engine.subject, self.locks()?, new) else {
            return Ok(None);
        };
        let is_allowed = |to: &String| {
            subject
                .manager()
                .allows(&lock, &Pin { name: name.clone(), from: new.clone(), to: to.clone() })
        };
        let after = |start, lowest| {
            between(subject, &self.step.bad, name, [start, new], lowest).map_err(Err)
        };
        Ok(match old {
            Some(old) if is_allowed(old) => Some(old.clone()),
            Some(old) => after(old, old)?.into_iter().find(is_allowed),
            None => after("0.0.0", new)?.pop().filter(is_allowed),
        })
    }

    /// Blames these packages, if the test passes with their release `from`. Says whether it does.
    fn try_out(&mut self, changes: &[Change], from: &str) -> Result<bool, Halt> {
        let good = pinned(&self.step.bad, changes, from);
        let has_passed = passes(self.engine, &good, Role::Search)?;
        if has_passed {
            self.step.good = good;
            self.step.bisect(self.engine, self.way, changes, from)?;
        }
        Ok(has_passed)
    }
}
