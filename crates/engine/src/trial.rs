//! Makes some runs again from scratch. If that changes a verdict, the whole search is made so.

use std::time::Instant;

use firstbad_process::signals;
use firstbad_results::Aside;
use firstbad_search::failure::Likeness;
use firstbad_search::{Observation, Search};
use firstbad_verdict::{Result, RunVerdict};

use crate::tree::WorkTree;
use crate::{Engine, Record, Subject};

const ADVICE: &str = "If that is built from the commits' files, make it in --setup.";

/// What old output has to do with an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Review {
    Nothing,
    /// The answer is as it was, and this may explain it.
    Remark(String),
    /// Nobody may be named, for this reason.
    Void(String),
    /// The search is to begin anew. All probes now run from scratch.
    Anew,
}

fn needing(tree: &WorkTree, files: &[usize]) -> Review {
    let files = tree.names(files.iter().map(|&it| tree.old_output.path(it)));
    Review::Void(format!("The failure needs your {files}, which no probe has made. {ADVICE}"))
}

/// Asks for one probe, once.
struct Errand<P> {
    probe: Option<P>,
    left: usize,
    /// When it ceases to matter.
    deadline: Option<Instant>,
}

impl<P: Clone + PartialEq> Search for Errand<P> {
    type Probe = P;

    fn next(&mut self, running: &[P], free: usize) -> Vec<P> {
        self.probe
            .iter()
            .filter(|it| running.is_empty() && free > 0 && self.matters(it))
            .cloned()
            .collect()
    }

    fn record(&mut self, _probe: &P, _observation: Observation) {
        self.probe = None;
    }

    fn matters(&self, _probe: &P) -> bool {
        self.probe.is_some() && self.deadline.is_none_or(|it| Instant::now() < it)
    }

    fn left(&self) -> usize {
        self.left
    }
}

impl<'a, S: Subject> Engine<'a, S> {
    /// Repeats the `doubted` runs. Whatever they lack of the user's files is lent, but the `withheld`.
    pub(crate) fn try_from_scratch(
        &mut self,
        tree: &WorkTree,
        doubted: &[usize],
        withheld: &[usize],
    ) -> Result<Review> {
        let (old, events) = (&tree.old_output, &self.workspace.events);
        if let Some(whole) = self.subject.whole().filter(|it| self.runs_of(it).is_empty()) {
            self.run_once(whole, None)?;
        }
        let label = events.clean(self.subject.label(&self.ledger.records[doubted[0]].probe));
        if self.deadline.is_none() {
            events.note(format!(
                "Old build output may have decided {label}, so that runs from scratch."
            ));
        }
        let (workers, was_from_scratch) = (std::mem::take(&mut self.idle), old.is_from_scratch());
        old.start_from_scratch(true);
        old.withhold(withheld);
        let mut trials = Vec::new();
        let review = match self.compare(tree, (doubted, withheld), &mut trials) {
            // They were lent, since no probe makes them.
            Ok(Review::Anew) if was_from_scratch => Ok(needing(tree, withheld)),
            review => review,
        };
        if matches!(review, Ok(Review::Anew)) {
            events.note("That changes the verdict, so the search begins anew, from scratch.");
            self.ledger.begin_anew(&trials);
        } else {
            self.idle = workers;
            old.start_from_scratch(was_from_scratch);
        }
        review
    }

    fn compare(
        &mut self,
        tree: &WorkTree,
        (doubted, withheld): (&[usize], &[usize]),
        trials: &mut Vec<usize>,
    ) -> Result<Review> {
        let old = &tree.old_output;
        let mut changed = None;
        for &was in doubted {
            let now = self.rerun(tree, was, withheld, trials)?;
            if now.is_none_or(|now| !self.agree(was, now)) {
                changed = Some(now);
                break;
            }
        }
        let Some(now) = changed else {
            let lent = tree.names(old.lent_output().into_iter());
            let remark = format!("The test reads your {lent}, and does not make it. {ADVICE}");
            return Ok(if lent.is_empty() { Review::Nothing } else { Review::Remark(remark) });
        };
        let missed = old.lacking(withheld.to_vec());
        let passes = now.is_some_and(|now| self.ledger.records[now].judged.is_pass());
        // With no reason for doubt, only a pass counts: the checkout may lack what is not read.
        if self.deadline.take().is_some() && !passes {
            return Ok(Review::Nothing);
        } else if !withheld.is_empty() && (now.is_none() || !passes && !missed.is_empty()) {
            return Ok(needing(tree, withheld));
        }
        let records = &self.ledger.records;
        let shows_it = |it: &Record<_>| it.counts() && self.subject.shows_the_failure(&it.probe);
        let whole = records.iter().position(shows_it);
        let is_sound = match whole.filter(|_| now.is_some()) {
            Some(was) if records[was].verdict == RunVerdict::Bad => {
                let now = self.rerun(tree, was, withheld, trials)?;
                now.is_some_and(|now| self.agree(was, now))
            }
            _ => now.is_some_and(|now| records[now].verdict != RunVerdict::Aborted),
        };
        let lacking = tree.names(old.parts.iter().map(|path| &**path));
        Ok(match is_sound {
            true => Review::Anew,
            false if now.is_none() => Review::Nothing,
            false if lacking.is_empty() => {
                Review::Void("From scratch, the test does not fail as it did.".into())
            }
            false => Review::Void(format!(
                "From scratch, the test does not fail as it did. Such a checkout lacks your \
                 {lacking}; --setup can make what it needs."
            )),
        })
    }

    /// The place of a run from scratch of the probe at `was`, with all that it needs. `None` if no
    /// probe is left for it.
    fn rerun(
        &mut self,
        tree: &WorkTree,
        was: usize,
        withheld: &[usize],
        trials: &mut Vec<usize>,
    ) -> Result<Option<usize>> {
        let (probe, records) = (self.ledger.records[was].probe.clone(), &self.ledger.records);
        if let Some(&known) = trials.iter().find(|&&it| records[it].probe == probe) {
            return Ok(Some(known));
        }
        let reads = self.runs_of(&probe).into_iter().flat_map(|it| &records[it].judged.old_reads);
        let read = Vec::from_iter(
            reads
                .map(|it| it.file)
                .chain(tree.old_output.named.iter().copied())
                .filter(|it| !withheld.contains(it)),
        );
        loop {
            let place = self.ledger.records.len();
            self.run_once(probe.clone(), Some(Aside::Trial))?;
            let lacking = tree.old_output.lacking(read.iter().copied());
            if self.ledger.records.get(place).is_none_or(|it| it.verdict == RunVerdict::Cancelled) {
                return Ok(None);
            } else if lacking.is_empty() {
                trials.push(place);
                return Ok(Some(place));
            }
            tree.old_output.lend(&lacking);
        }
    }

    /// Runs one probe that no search asks for, unless none is left.
    pub fn ask(&mut self, probe: S::Probe) -> Result<()> {
        self.run_once(probe, None)
    }

    fn run_once(&mut self, probe: S::Probe, marks: Option<Aside>) -> Result<()> {
        let left = self.ledger.records.last().map_or(0, |it| it.left);
        self.ledger.marks = marks;
        let finish = self.round(&mut Errand { probe: Some(probe), left, deadline: self.deadline });
        self.ledger.marks = None;
        // A test may ask to abort for what such a checkout lacks.
        if marks.is_some() { signals::check() } else { finish.map(drop) }
    }

    fn agree(&self, was: usize, now: usize) -> bool {
        let [was, now] = [was, now].map(|place| &self.ledger.records[place]);
        let (passes, [before, after]) = (self.ledger.passes(), [&was.failure, &now.failure]);
        // A whole build says much more on its way than one that is there already.
        let is_alike = after.likeness(before, &passes) == Likeness::Same
            || before.likeness(after, &passes) == Likeness::Same
            || was.judged.ending == now.judged.ending
                && !before.complains(&passes)
                && !after.complains(&passes);
        was.verdict == now.verdict && (was.verdict != RunVerdict::Bad || is_alike)
    }
}
