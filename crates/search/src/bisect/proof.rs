//! The plain search, and after it the inquiry into its answer, as one [`Search`].

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::finding::{Conviction, Doubt, Premise, Sides};
use super::inquiry::{Halt, Inquiry};
use super::probe::{Commits, Probe};
use super::view::View;
use super::{Bisect, Finding, Options, Unstable};
use crate::failure::Failure;
use crate::prior::{Guided, Prior};
use crate::proof::{Due, Run, Runs, SpareTime, State};
use crate::{Graph, Observation, Search, Verdict};

/// Which experiments to make, beyond running the culprit's parents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rigour {
    #[default]
    Trusting,
    /// All of them. The judge itself says what the failure is.
    AnyFailure,
    /// The same, and only the failure of the bad end counts.
    SameFailure,
}

impl Rigour {
    pub fn of(proves: bool, compares_failures: bool) -> Self {
        match proves {
            true if compares_failures => Self::SameFailure,
            true => Self::AnyFailure,
            false => Self::Trusting,
        }
    }
}

/// What is to be run next, if not what the first search asks for.
enum Wanted<'g> {
    Check(Probe),
    Spare(Probe),
    Search(Box<Bisect<'g>>, View<'g>),
    Nothing,
}

/// What the inquiry has come to so far.
pub(super) enum Standing {
    Convicted(Conviction),
    Suspected(Sides, Option<Doubt>),
    Unstable(Unstable),
}

/// A [`Bisect`] that proves its answer.
pub struct Proof<'g> {
    pub(super) rigour: Rigour,
    pub(super) runs: Runs<Probe>,
    /// The search of the builds as they are, for which any failure is bad.
    pub(super) first: Bisect<'g>,
    /// What that was told of each run.
    pub(super) told: Vec<(usize, Verdict)>,
    pub(super) commits: Option<&'g dyn Commits>,
    read: BTreeSet<String>,
    /// The failures that a look-back takes for unknown.
    pub(super) stepped_over: Vec<usize>,
    /// What earlier searches saw, and the build whose run has shown it to be out of date.
    pub(super) remembered: BTreeMap<usize, (Verdict, Option<Arc<Failure>>)>,
    pub(super) refuted_at: Option<usize>,
    spare_time: SpareTime,
    pub(super) full_disk: Option<Probe>,
    /// Each run that only checked, with how many verdicts of that probe came before it.
    pub(super) checks: Vec<(Probe, usize)>,
    heard: Vec<Probe>,
    wanted: Option<Wanted<'g>>,
    /// What is to be run beside that, and first.
    misread: Option<Probe>,
    pub(super) standing: Option<Standing>,
    pub(super) lacks_history: bool,
}

impl<'g> Proof<'g> {
    pub fn new(graph: &'g Graph, options: Options, rigour: Rigour) -> Self {
        let is_proving = rigour != Rigour::Trusting;
        Self {
            rigour,
            runs: Runs::default(),
            first: Bisect::new(graph, Options { is_proving, ..options }),
            told: Vec::new(),
            commits: None,
            read: BTreeSet::new(),
            stepped_over: Vec::new(),
            remembered: BTreeMap::new(),
            refuted_at: None,
            spare_time: SpareTime::default(),
            full_disk: None,
            checks: Vec::new(),
            heard: Vec::new(),
            wanted: None,
            misread: None,
            standing: None,
            lacks_history: false,
        }
    }

    /// Lets it take changes out of a commit, and lay others over it.
    pub fn patch_with(&mut self, commits: &'g dyn Commits) {
        self.commits = Some(commits);
    }

    pub fn spend(&mut self, spare_time: SpareTime) {
        self.spare_time = spare_time;
    }

    /// Has a look-back ask the oldest build first, and begin only if that is not good.
    pub fn try_oldest_first(&mut self) {
        self.first.tries_oldest_first = true;
    }

    pub fn is_looking_back(&self) -> bool {
        self.first.is_looking_back()
    }

    pub(super) fn old_state(&self) -> Verdict {
        if self.first.options.find_fix { Verdict::Bad } else { Verdict::Good }
    }

    /// Decides what is due. It looks only at the runs, so a replay comes to the same.
    fn plan(&mut self) {
        (self.wanted, self.standing, self.lacks_history) = (None, None, false);
        if self.check_the_disk() {
            return;
        }
        let changed = self.runs.changed().filter(|(probe, _)| probe.plain().is_none());
        let changed = changed.map(|(probe, [was, verdict])| {
            let orient = |it: Verdict| if self.first.options.find_fix { it.flipped() } else { it };
            Unstable::Changed { build: probe.build, was: orient(was), verdict: orient(verdict) }
        });
        if let Some(unstable) = self.first.unstable.or(changed) {
            self.runs.withdraw_latest();
            (self.wanted, self.standing) =
                (Some(Wanted::Nothing), Some(Standing::Unstable(unstable)));
            return;
        }
        let can_patch = self.commits.is_some();
        let end = Probe::from(self.failing_end());
        let lacks_the_end = self.rigour == Rigour::SameFailure && self.runs.verdict(&end).is_none();
        let has_no_test = |build: usize| self.reading().ran_no_test(&build.into());
        match self.first.finding() {
            Finding::NoBoundary(Premise::BaseIsBad(_)) if lacks_the_end => {
                self.wanted = Some(Wanted::Check(end));
            }
            Finding::NoBoundary(Premise::GoodEndIsBad(it)) if lacks_the_end && has_no_test(it) => {
                self.wanted = Some(Wanted::Check(end));
            }
            Finding::Found { .. } | Finding::Range(_) => {
                let is_due = self.first.is_done() || can_patch && self.first.has_unknown_stretch();
                match is_due && lacks_the_end {
                    true => self.wanted = Some(Wanted::Check(end)),
                    false if is_due => self.inquire(can_patch),
                    false => {}
                }
            }
            _ if self.first.is_done() => self.wanted = self.vouch_for(&self.first.grounds()),
            _ => {}
        }
    }

    fn inquire(&mut self, is_hasty: bool) {
        let checked =
            Vec::from_iter(self.checks.iter().filter(|it| it.1 == 0).map(|it| it.0.clone()));
        let mut inquiry = self.inquiry(&checked, is_hasty);
        let end = self.failing_end();
        let is_blind =
            self.rigour == Rigour::SameFailure && self.runs.failure(&end.into()).is_none();
        let start = match self.first.finding() {
            _ if is_blind => {
                Err(Halt::Range(inquiry.suspects.clone(), Some(Doubt::UnknownEnd(end))))
            }
            Finding::Found { culprit, .. } => inquiry.step_at(&View::plain(inquiry.graph), culprit),
            _ => Ok(None),
        };
        let causes = start.and_then(|start| inquiry.convict(start));
        let spare = causes.as_ref().ok().and_then(|causes| inquiry.spare_run(causes));
        let Inquiry { suspects, lacks_history, .. } = inquiry;
        let (wanted, standing) = match causes {
            Ok(causes) => {
                (spare.map_or(Wanted::Nothing, Wanted::Spare), Standing::Convicted(causes.into()))
            }
            Err(Halt::Check(probe)) => (Wanted::Check(probe), Standing::Suspected(suspects, None)),
            Err(Halt::Search(search, view)) => {
                (Wanted::Search(search, view), Standing::Suspected(suspects, None))
            }
            // No patch has helped, so every unknown commit is tried as it is.
            Err(Halt::Range(..)) if !self.first.is_done() => return,
            Err(Halt::Range(..)) if is_hasty => return self.inquire(false),
            Err(Halt::Range(sides, doubt)) => {
                let grounds = [self.first.grounds(), Vec::from_iter(sides.first_bad)].concat();
                (
                    self.vouch_for(&grounds).unwrap_or(Wanted::Nothing),
                    Standing::Suspected(sides, doubt),
                )
            }
        };
        (self.wanted, self.standing) = (Some(wanted), Some(standing));
        self.lacks_history = lacks_history;
    }

    pub(super) fn inquiry<'a>(&'a self, checked: &'a [Probe], is_hasty: bool) -> Inquiry<'a, 'g> {
        let mut inquiry = Inquiry {
            graph: self.first.graph,
            first: &self.first,
            reading: self.reading(),
            commits: self.commits,
            read: &self.read,
            remembered: self.remembered.keys().copied().collect(),
            checked,
            spare_time: self.spare_time,
            is_hasty,
            suspects: Sides::default(),
            lacks_history: false,
        };
        let (plain, tip) = (View::plain(inquiry.graph), self.first.tip);
        inquiry.suspects = match inquiry.reading.is(&tip.into(), State::New) {
            true => inquiry.up_to(&plain, tip),
            false => inquiry.in_doubt(&plain),
        };
        inquiry
    }

    /// What it takes to trust the failures of `builds`.
    fn vouch_for(&self, builds: &[usize]) -> Option<Wanted<'g>> {
        let with = |due: Due| builds.iter().copied().find(|&it| self.runs.due(&it.into()) == due);
        let passes = |&it: &usize| {
            self.runs.verdict(&it.into()) == Some(Verdict::Good)
                && !self.runs.has_lapsed(&it.into())
        };
        let due = with(Due::Witness).and(self.first.witness().filter(passes)).or(with(Due::Repeat));
        due.map(|build| Wanted::Check(build.into()))
    }

    /// Whether a run that ran out of space holds the search up. That is no verdict, unless it is the
    /// very failure in question.
    fn check_the_disk(&mut self) -> bool {
        let is_full = |run: &&Run<Probe>| {
            run.failure.as_ref().is_some_and(|it| it.is_out_of_space(&self.runs.passes))
        };
        let Some(full) = self.runs.all.iter().find(is_full) else { return false };
        let (probe, timing, end) = (full.key.clone(), full.timing, self.failing_end().into());
        let is_the_bug = |run| is_full(&run) && run.verdict == Verdict::Bad;
        let at_the_end = self.runs.of(&end).next().map(is_the_bug);
        match at_the_end {
            Some(true) => return false,
            None if !self.first.is_over() => self.wanted = Some(Wanted::Check(end)),
            _ => {
                self.runs.forget(timing.ended..timing.ended + 1);
                self.full_disk = self.full_disk.take().or((!timing.is_past).then_some(probe));
                self.tell_first();
                self.plan();
            }
        }
        true
    }

    fn active(&self) -> &Bisect<'g> {
        if let Some(Wanted::Search(search, _)) = &self.wanted { search } else { &self.first }
    }

    fn is_check(&self, probe: &Probe) -> bool {
        matches!(&self.wanted, Some(Wanted::Check(it) | Wanted::Spare(it)) if it == probe)
    }
}

impl Guided for Proof<'_> {
    fn follow(&mut self, prior: Prior) {
        if let Some(Wanted::Search(search, _)) = &mut self.wanted {
            search.follow(prior.clone());
        }
        self.first.follow(prior);
    }
}

impl Search for Proof<'_> {
    type Probe = Probe;

    fn next(&mut self, running: &[Probe], free: usize) -> Vec<Probe> {
        let builds = Vec::from_iter(running.iter().map(|probe| probe.build));
        match &mut self.wanted {
            _ if self.full_disk.is_some() => Vec::new(),
            _ if free > 0 && self.misread.as_ref().is_some_and(|it| !running.contains(it)) => {
                Vec::from_iter(self.misread.clone())
            }
            Some(Wanted::Nothing) => Vec::new(),
            Some(Wanted::Check(due) | Wanted::Spare(due)) => {
                Vec::from_iter((free > 0 && !running.contains(due)).then(|| due.clone()))
            }
            Some(Wanted::Search(search, view)) => {
                search.next(&builds, free).into_iter().map(|build| view.probe(build)).collect()
            }
            None => {
                let next = self.steered(&builds, free);
                let next = next.unwrap_or_else(|| self.first.next(&builds, free));
                next.into_iter().map(Probe::from).collect()
            }
        }
    }

    fn record(&mut self, probe: &Probe, observation: Observation) {
        let is_late = !self.matters(probe);
        let is_repeat = !is_late && self.runs.verdict(probe).is_some();
        let is_end = probe.plain().is_some_and(|build| self.first.graph.is_end(build));
        if is_repeat
            || self.is_check(probe) && !is_end
            || self.active().due_parents.contains(&probe.build)
        {
            self.checks.push((probe.clone(), self.heard.iter().filter(|it| *it == probe).count()));
        }
        let is_spare = matches!(&self.wanted, Some(Wanted::Spare(it)) if it == probe);
        self.heard.push(probe.clone());
        self.read.extend(observation.files_read.into_iter().flatten().cloned());
        probe.plain().into_iter().for_each(|it| self.check_remembered(it, observation.verdict));
        if self.rigour == Rigour::Trusting {
            // Nothing that was printed is looked at, and no sitting is doubted.
            self.runs.hear(probe.clone(), observation.verdict.into(), is_late);
            return self.tell_first();
        }
        self.runs.hear(probe.clone(), observation, is_late);
        if is_spare {
            self.runs.charge_to_spare_time();
        }
        self.tell_first();
        self.plan();
        let is_awaited = self.misread.as_ref().is_some_and(|it| it != probe);
        self.misread = if is_awaited { self.misread.take() } else { self.misread() };
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.runs.take_withdrawn()
    }

    fn fails_otherwise(&self, probe: &Probe) -> bool {
        self.reading().is(probe, State::Other)
    }

    fn matters(&self, probe: &Probe) -> bool {
        match &self.wanted {
            _ if self.full_disk.is_some() => false,
            _ if self.misread.as_ref() == Some(probe) => true,
            Some(Wanted::Search(search, view)) => {
                *probe == view.probe(probe.build) && search.matters(&probe.build)
            }
            Some(_) => self.is_check(probe),
            None => probe.plain().is_some_and(|build| self.first.matters(&build)),
        }
    }

    fn follows_the_last(&self, probe: &Probe) -> bool {
        matches!(self.wanted, Some(Wanted::Check(_)))
            && self.runs.verdict(probe).is_some()
            && self.misread.as_ref() != Some(probe)
    }

    fn trusts_each_verdict(&self) -> bool {
        true
    }

    fn left(&self) -> usize {
        match (&self.wanted, &self.standing) {
            (Some(Wanted::Search(search, _)), _) => search.left(),
            (_, Some(Standing::Convicted(_))) => 1,
            (_, Some(Standing::Suspected(sides, _))) => sides.candidates.len(),
            _ => self.first.left(),
        }
    }

    fn span(&self) -> Option<[usize; 2]> {
        match (&self.wanted, &self.standing) {
            (Some(Wanted::Search(search, _)), _) => search.span(),
            (_, Some(Standing::Convicted(it))) => Some([it.with.build; 2]),
            (_, Some(Standing::Suspected(Sides { candidates, .. }, _))) => {
                Some([*candidates.first()?, *candidates.last()?])
            }
            _ => self.first.span(),
        }
    }

    fn probes_to_go(&self) -> usize {
        self.active().probes_to_go() + usize::from(self.rigour != Rigour::Trusting)
    }
}
