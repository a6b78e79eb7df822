//! Runs the searches that we have on mixes. All share one ledger, so none repeats another's probes.

use std::ops::Range;

use firstbad_engine::{Engine, Finish, Record};
use firstbad_results::Role;
use firstbad_search::failure::Likeness;
use firstbad_search::{Observation, Search};
use firstbad_verdict::{Result, RunVerdict};

use crate::mix::{Mix, Probe};
use crate::subject::MixSubject;

pub type OnMixes<'a> = Engine<'a, MixSubject<'a>>;

/// Why a stage did not come to its end: an error, or some other [`Finish`] than `Done`.
pub type Halt = Result<Finish>;

/// A `search` whose probes stand for mixes.
pub struct Stage<'s, S: Search> {
    pub search: &'s mut S,
    pub outward: &'s dyn Fn(&S::Probe) -> Probe,
    /// `None` for the mixes of other stages.
    pub inward: &'s dyn Fn(&Probe) -> Option<S::Probe>,
}

impl<S: Search> Stage<'_, S> {
    pub fn run(mut self, engine: &mut OnMixes) -> Result<(), Halt> {
        match engine.run_next(&mut self) {
            Ok(Finish::Done) => Ok(()),
            halt => Err(halt),
        }
    }
}

impl<S: Search> Search for Stage<'_, S> {
    type Probe = Probe;

    fn next(&mut self, running: &[Probe], free: usize) -> Vec<Probe> {
        let running = Vec::from_iter(running.iter().filter_map(self.inward));
        self.search.next(&running, free).iter().map(self.outward).collect()
    }

    fn record(&mut self, probe: &Probe, observation: Observation) {
        (self.inward)(probe).into_iter().for_each(|it| self.search.record(&it, observation));
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.search.take_withdrawn()
    }

    fn fails_otherwise(&self, probe: &Probe) -> bool {
        (self.inward)(probe).is_some_and(|it| self.search.fails_otherwise(&it))
    }

    fn matters(&self, probe: &Probe) -> bool {
        (self.inward)(probe).is_some_and(|it| self.search.matters(&it))
    }

    fn follows_the_last(&self, probe: &Probe) -> bool {
        (self.inward)(probe).is_some_and(|it| self.search.follows_the_last(&it))
    }

    fn left(&self) -> usize {
        self.search.left()
    }

    fn probes_to_go(&self) -> usize {
        self.search.probes_to_go()
    }
}

pub fn place_of(engine: &OnMixes, mix: &Mix) -> Option<usize> {
    engine.ledger.place_of(&mix.clone().into())
}

/// The run of `mix`, which is made now if there is none.
pub fn run_of(engine: &mut OnMixes, mix: &Mix, role: Role) -> Result<Record<Probe>, Halt> {
    if place_of(engine, mix).is_none() {
        engine.ask(Probe { mix: mix.clone(), role }).map_err(Err)?;
    }
    place_of(engine, mix).map(|at| engine.ledger.records[at].clone()).ok_or(Ok(Finish::OutOfProbes))
}

pub fn passes(engine: &mut OnMixes, mix: &Mix, role: Role) -> Result<bool, Halt> {
    Ok(run_of(engine, mix, role)?.verdict == RunVerdict::Good)
}

/// Whether `run` fails in the way that `mix` did.
pub fn fails_as(engine: &OnMixes, run: &Record<Probe>, mix: &Mix) -> bool {
    let sought = place_of(engine, mix).map(|at| &engine.ledger.records[at].failure);
    let is_alike = |sought| run.failure.likeness(sought, &engine.ledger.passes()) == Likeness::Same;
    run.verdict == RunVerdict::Bad
        && (!engine.ledger.compares_failures || sought.is_some_and(|it| is_alike(it)))
}
