//! Old output is never evidence. Where it may have decided an answer, the runs in doubt are made from
//! scratch, and if that changes a verdict, the whole search is.

use std::time::{Duration, Instant};

use firstbad_process::signals;
use firstbad_results::Aside;
use firstbad_search::failure::Likeness;
use firstbad_search::{Observation, Search};
use firstbad_verdict::{Result, RunVerdict, Verdict};

use crate::tree::WorkTree;
use crate::{Engine, Record, Subject};

/// After so many unknown probes in a row, one of them is run from scratch.
const STUMBLES: usize = 3;

/// Where every probe has taken under half of this, a culprit is also run from scratch, for so long.
const QUICK_LOOK: Duration = Duration::from_secs(2);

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
    /// Call it with the failing side of a conviction. That may have failed only for a file which the
    /// user built from today's sources, and which no passing run has read. Where probes are quick, any
    /// old output that it reads is reason enough for a look.
    pub fn review_culprit(&mut self, blamed: &S::Probe) -> Result<Review> {
        let Some(tree) = self.subject.work_tree() else { return Ok(Review::Nothing) };
        let own = self.runs_of(blamed).into_iter().map(|place| &self.ledger.records[place]);
        let fresh = || self.ledger.counted().filter(|it| !it.reused);
        let whole = fresh().find(|it| self.subject.shows_the_failure(&it.probe));
        let own = Vec::from_iter(own.filter(|it| !it.reused));
        let passes = Vec::from_iter(fresh().filter(|it| it.judged.is_pass()));
        let reads = |run: &Record<_>, file: usize| {
            let place = run.judged.old_reads.binary_search_by_key(&file, |it| it.file);
            place.ok().map(|place| run.judged.old_reads[place])
        };
        let files = own.first().into_iter().flat_map(|it| &it.judged.old_reads);
        let mut files = Vec::from_iter(files.map(|it| it.file));
        let is_users =
            |run: &&Record<_>, file| reads(run, file).is_some_and(|it| it.is_users_output);
        files.retain(|&file| own.iter().all(|it| is_users(it, file)));
        let Some(&run) =
            self.runs_of(blamed).first().filter(|_| !files.is_empty() && !passes.is_empty())
        else {
            return Ok(Review::Nothing);
        };
        // A build that works rewrites something, and leaves nothing behind its sources.
        let builds = fresh().flat_map(|it| &it.judged.old_reads).any(|it| it.is_rewritten);
        let is_suspect = !builds || files.iter().any(|&file| tree.old_output.is_behind(file));
        files.retain(|&file| {
            whole.iter().all(|it| is_users(it, file))
                && passes.iter().all(|it| reads(it, file).is_none())
        });
        let is_quick = fresh().all(|it| 2.0 * it.seconds < QUICK_LOOK.as_secs_f64());
        let review = match files.is_empty() {
            false => self.try_from_scratch(tree, &[run], &files)?,
            true if is_quick && is_suspect && !tree.old_output.is_from_scratch() => {
                self.deadline = Some(Instant::now() + QUICK_LOOK);
                let review = self.try_from_scratch(tree, &[run], &[]);
                self.deadline = None;
                review?
            }
            true => Review::Nothing,
        };
        if matches!(review, Review::Void(_)) {
            self.ledger.leave_the_journal(|_| true);
        }
        Ok(if let Review::Remark(_) = review { Review::Nothing } else { review })
    }

    /// Call it with the probes that any other answer rests on.
    pub fn review(&mut self, grounds: &[S::Probe]) -> Result<Review> {
        let tree = self.subject.work_tree().filter(|it| !it.old_output.is_from_scratch());
        let (Some(tree), records) = (tree, &self.ledger.records) else {
            return Ok(Review::Nothing);
        };
        let has = |runs: &[usize], verdict| runs.iter().any(|&it| records[it].verdict == verdict);
        let is_torn = |runs: &Vec<usize>| has(runs, RunVerdict::Good) && has(runs, RunVerdict::Bad);
        let all = self.ledger.counted().map(|it| self.runs_of(&it.probe));
        let mut doubted = Vec::from_iter(all.filter(is_torn).take(1).flatten());
        doubted.retain(|&it| records[it].judged.turn.is_some_and(|it| it.has_old_output));
        if !doubted.is_empty() {
            // Whichever verdict is right, old output gave the other, or else chance did.
            let other = |it: &usize| records[*it].verdict != records[doubted[0]].verdict;
            let runs = self.runs_of(&records[doubted[0]].probe);
            doubted = [doubted[0]].into_iter().chain(runs.into_iter().find(other)).collect();
        } else {
            let runs = grounds.iter().map(|probe| self.runs_of(probe));
            let in_doubt = runs.filter(|runs| !runs.iter().any(|&it| self.stands_alone(it)));
            doubted.extend(in_doubt.filter_map(|runs| runs.last().copied()));
        }
        if doubted.is_empty() {
            Ok(Review::Nothing)
        } else {
            self.try_from_scratch(tree, &doubted, &[])
        }
    }

    /// A run that may be unknown only for what an earlier one left, as where a setup makes a folder.
    pub(crate) fn stumble(&self) -> Option<usize> {
        let (records, is_open) =
            (&self.ledger.records, !self.has_stumbled && self.ledger.marks.is_none());
        let has_stumbled = |it: &Record<_>| {
            it.verdict == RunVerdict::Unknown
                && it.counts()
                && !it.reused
                && !it.judged.timed_out
                && it.judged.turn.is_some_and(|it| it.has_old_output)
        };
        let last = is_open.then(|| records.iter().rposition(has_stumbled))??;
        let in_a_row = records[..=last].iter().rev().take_while(|it| has_stumbled(it)).count();
        (in_a_row >= STUMBLES || self.subject.shows_the_failure(&records[last].probe))
            .then_some(last)
    }

    /// Says whether the search must begin anew.
    pub(crate) fn review_stumble(&mut self, place: usize) -> Result<bool> {
        self.has_stumbled = true;
        let review =
            self.subject.work_tree().map(|tree| self.try_from_scratch(tree, &[place], &[]));
        Ok(review.transpose()? == Some(Review::Anew))
    }

    /// The places of its runs that count.
    fn runs_of(&self, probe: &S::Probe) -> Vec<usize> {
        let (key, records) = (self.subject.key(probe), &self.ledger.records);
        let is_it = |it: &Record<_>| it.counts() && self.subject.key(&it.probe) == key;
        (0..records.len()).filter(|&place| is_it(&records[place])).collect()
    }

    /// Whether it found no old output, or changed the verdict of the run before it.
    fn stands_alone(&self, place: usize) -> bool {
        let (run, earlier) = (&self.ledger.records[place], &self.ledger.records[..place]);
        let Some(turn) = run.judged.turn.filter(|it| it.has_old_output) else { return true };
        let before =
            earlier.iter().rfind(|it| it.judged.turn.is_some_and(|it| it.tree == turn.tree));
        let verdict = run.judged.verdict;
        let is_bare = self.subject.work_tree().is_some_and(|it| it.old_output.parts.is_empty());
        is_bare && turn.number == 1
            || verdict != Verdict::Unknown
                && before.is_some_and(|it| it.judged.verdict == verdict.flipped())
    }

    /// Repeats the `doubted` runs. Whatever they lack of the user's files is lent, but the `withheld`.
    fn try_from_scratch(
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
        let review = self.compare(tree, (doubted, withheld), &mut trials);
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
        let advice = "If that is built from the commits' files, make it in --setup.";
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
            let remark = format!("The test reads your {lent}, and does not make it. {advice}");
            return Ok(if lent.is_empty() { Review::Nothing } else { Review::Remark(remark) });
        };
        let missed = tree.names(old.lacking(withheld.to_vec()).into_iter().map(|it| old.path(it)));
        let passes = now.is_some_and(|now| self.ledger.records[now].judged.is_pass());
        // With no reason for doubt, only a pass counts: the checkout may lack what is not read.
        if self.deadline.take().is_some() && !passes {
            return Ok(Review::Nothing);
        } else if !withheld.is_empty() && (now.is_none() || !passes && !missed.is_empty()) {
            return Ok(Review::Void(format!(
                "The failure needs your {missed}, which no probe has made. {advice}"
            )));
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
                "From scratch, the test does not fail as it did. Such a checkout lacks your {lacking}; --setup can make what it needs."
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
