//! Old output is never evidence. This decides where it may have given an answer, and which runs are then
//! to be tried from scratch.

use std::time::{Duration, Instant};

use firstbad_search::sets::{Finding, Subset};
use firstbad_verdict::{Result, RunVerdict, Verdict};

use crate::{Engine, Record, Review, Subject};

/// After so many unknown probes in a row, one of them is run from scratch.
const STUMBLES: usize = 3;

/// Where every probe has taken under half of this, a culprit is also run from scratch, for so long.
const QUICK_LOOK: Duration = Duration::from_secs(2);

impl<'a, S: Subject> Engine<'a, S> {
    /// Call it with the failing side of a conviction. That may have failed only for a file which the
    /// user built from today's sources, and which no passing run has read. Where probes are quick, old
    /// output that may be out of date is reason enough for a look.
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

    /// Call it with what the search of a set came to. `probe` runs a subset.
    pub fn review_sets(
        &mut self,
        finding: &Finding,
        probe: impl Fn(&Subset) -> S::Probe,
    ) -> Result<Review> {
        match finding {
            Finding::Found(found) => self.review_culprit(&probe(&found.failing)),
            Finding::Suspected(found) => {
                let fewer = found.culprits.items().next().map(|item| found.failing.without([item]));
                self.review(&Vec::from_iter([&found.failing].into_iter().chain(&fewer).map(probe)))
            }
            Finding::Unfinished | Finding::FullDisk(_) => Ok(Review::Nothing),
            other => self.review(&Vec::from_iter(other.subset().map(probe))),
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
    pub(crate) fn runs_of(&self, probe: &S::Probe) -> Vec<usize> {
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
}
