//! The steps of a search: bisect, check what the answer rests on, and go on past each culprit.

use firstbad_results::{Checks, Role};
use firstbad_verdict::Error;

use super::fragment::{Fragment, Probe, Sets};
use super::heard::{Heard, verdict_of};
use super::pieces::{end_of, rows_in};
use super::stages::{Halving, Once};
use super::{Blame, Doubt, Findings, Loader, Options, Stop};
use crate::failure::Failure;
use crate::proof::{Ruling, Runs};
use crate::{Search, Verdict};

pub(super) type Step<T> = Result<T, Halt>;

pub(super) enum Halt {
    Stop(Stop),
    /// Failures from a journal were false, so the search for this culprit starts over.
    Outdated,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Stop(Stop::Aborted(error))
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

/// More than the searches of all the culprits that can wait for a pass.
pub(super) const RUNS_KEPT: usize = 256;

/// What the loader's own word has been worth.
#[derive(Default)]
pub(super) struct Leads {
    /// The latest, the likeliest first.
    pub rows: Vec<usize>,
    pub hits: usize,
    pub misses: usize,
    /// How far the last hit was from the likeliest row.
    pub shift: isize,
}

pub(super) struct Procedure<'a> {
    pub loader: &'a mut dyn Loader,
    pub findings: Findings,
    /// Kept only for a proof.
    pub runs: Runs<Fragment>,
    /// How the file fails, and how a fragment must in order to count. Under a pattern, any will do.
    pub wanted: Option<Failure>,
    pub sought: Option<Failure>,
    /// How many culprits to find.
    pub most: usize,
    /// Prefixes have misled, so rows are now looked for from the end.
    pub goes_backwards: bool,
    /// A guess at the probes that follow the present stage.
    pub probes_later: usize,
    pub sets: &'a Sets,
    pub options: Options,
    /// The piece after the file's last.
    pub end: usize,
    /// The first and the last row in doubt.
    pub doubt: Option<[usize; 2]>,
    pub last_pass: Option<Fragment>,
    /// How many searches have begun since then.
    pub without_pass: usize,
    /// The search for this culprit has started over, and need not repeat what still holds.
    pub is_retry: bool,
    /// A row that loaded in the first culprit's place.
    pub stand_in: Option<usize>,
    pub leads: Leads,
}

/// Finds the rows that break `loader`. It keeps the sets of its fragments in `sets`.
pub fn search(loader: &mut dyn Loader, sets: &Sets, options: Options) -> Findings {
    let mut it = Procedure {
        loader,
        findings: Findings::default(),
        runs: Runs::default(),
        wanted: None,
        sought: None,
        most: options.max_bad(),
        goes_backwards: false,
        probes_later: usize::from(options.prove),
        sets,
        options,
        end: 0,
        doubt: None,
        last_pass: None,
        without_pass: 0,
        is_retry: false,
        stand_in: None,
        leads: Leads::default(),
    };
    let mut ended = it.steps();
    // An earlier sitting may have ended in an outage, which would explain why nobody is named.
    if matches!(
        ended,
        Err(Halt::Stop(
            Stop::Suspects(..) | Stop::TooMany { .. } | Stop::NotARow(_) | Stop::Changed(_)
        ))
    ) && it.runs.forget_unvouched()
    {
        it.findings = Findings::default();
        ended = it.steps();
    }
    let stop = ended.err().map(|halt| match halt {
        Halt::Stop(stop) => stop,
        Halt::Outdated => Stop::Changed(it.whole()),
    });
    if matches!(stop, Some(Stop::Unstable { .. } | Stop::Changed(_))) {
        // What such a loader said earlier is worth no more.
        it.findings = Findings::default();
        it.runs.withdraw_latest();
    }
    it.findings.stop = stop;
    if options.prove {
        it.findings.keep_the_convicted();
    }
    let trusted = Ruling::of(Checks::default());
    let ruling = it.findings.culprits.first().map(|it| it.ruling.unwrap_or(trusted));
    Findings { ruling, withdrawn: it.runs.take_withdrawn(), ..it.findings }
}

impl Procedure<'_> {
    fn steps(&mut self) -> Step<()> {
        let rows = self.options.rows;
        self.end = end_of(rows) + usize::from(self.loader.has_blank_before(rows + 1)?);
        let whole = self.whole();
        if self.options.prove {
            return self.prove(&whole);
        }
        let first = self.culprit_of(&whole, None).map(|it| self.name(it))?;
        self.explain(&first)?;
        if self.options.all { self.find_the_rest(first) } else { Ok(()) }
    }

    pub fn whole(&self) -> Fragment {
        Fragment::only(0..self.end)
    }

    /// Finds its cells, and the rows that it needs, if that was asked for.
    pub fn explain(&mut self, first: &Blame) -> Step<()> {
        let is_due = self.options.fields || first.is_from_here_on;
        self.findings.cells.take_if(|it| it.row != first.row || !is_due);
        if is_due && !first.is_blank && self.findings.cells.is_none() {
            self.findings.cells = match self.cells_at_fault(first) {
                Err(abort @ Halt::Stop(Stop::Aborted(_))) => return Err(abort),
                // The row stands, whatever the loader does here.
                cells => cells.unwrap_or_default(),
            };
        }
        if self.options.minimize {
            self.findings.minimized = Some(self.minimize(first)?);
        }
        Ok(())
    }

    /// Takes `step` again for as long as it proves to rest on false failures.
    pub fn until_sound<T>(&mut self, step: impl Fn(&mut Self) -> Step<T>) -> Step<T> {
        self.is_retry = false;
        loop {
            match step(self) {
                Err(Halt::Outdated) => {}
                done => return done,
            }
            self.is_retry = true;
        }
    }

    /// The first row of `scope` that is worth suspecting. A sweep may have searched `ahead`.
    pub fn culprit_of(&mut self, scope: &Fragment, ahead: Option<&Halving>) -> Step<Blame> {
        let failed = self.known(scope);
        self.seek(self.runs.failure(&failed).cloned());
        if self.goes_backwards {
            let found = self.last_culprit(&Fragment::default(), scope)?;
            return found.ok_or(Stop::Suspects(Vec::new(), Doubt::MayNeedOthers).into());
        }
        let mut search = if self.is_retry {
            self.recalled(scope)
        } else {
            Halving::within(scope, self.options.rows)
        };
        if let Some(ahead) = ahead.filter(|it| !self.is_retry && it.contradiction.is_none()) {
            search.learn_from(ahead);
            search.guess = ahead.failing().map(|_| ahead.bad);
        }
        let in_its_place =
            self.findings.culprits.last().map(|it| self.with(&it.before, it.row + 1));
        if in_its_place.is_some_and(|it| self.runs.verdict(&self.known(&it)) == Some(Verdict::Bad))
            || matches!(&self.findings.culprits[..], [.., a, b] if a.row + 1 == b.row && self.options.prove)
        {
            search.guess = search.guess.or(Some(search.good + 1));
        }
        search.guess = search.guess.or(self.options.guess.take());
        if search.guess.is_none() {
            self.follow_leads(&mut search, &failed)?;
            // Prefixes that fail with other values cannot confirm a lead.
            let shortest =
                search.seen(Verdict::Bad).next_back().and_then(|it| self.runs.failure(it));
            let is_other =
                shortest.zip(self.sought.as_ref()).is_some_and(|(it, all)| !it.is_part_of(all));
            if is_other
                && search.left() > 1
                && let Some(blame) = self.by_leads(scope)?
            {
                self.score_leads(blame.row);
                return Ok(blame);
            }
        }
        let search = self.narrow(search, scope)?;
        if self.findings.culprits.is_empty() && (!self.options.prove || self.options.rows == 0) {
            self.check_premise(&search, scope)?;
        }
        let mut blame = self.blame(&search, scope.clone())?;
        if self.options.prove {
            blame = self.suspect(blame, scope)?;
        }
        self.score_leads(blame.row);
        let failing = self.known(&blame.failing);
        let has_failed = !self.options.prove || self.runs.failure(&failing).is_some();
        blame.failing = if has_failed { failing } else { failed };
        if self.options.confirm {
            self.repeat(Role::Confirm, &blame.failing, false)?;
            if self.has_rows(&blame.before) && self.runs.failure(&blame.before).is_none() {
                self.repeat(Role::Confirm, &blame.before, true)?;
            }
        }
        Ok(blame)
    }

    pub fn seek(&mut self, failure: Option<Failure>) {
        self.sought = failure.filter(|_| !self.options.has_pattern);
    }

    /// A search among the prefixes of `scope` that knows the runs so far. Passes come first, so a
    /// failure below one is passed over.
    pub fn recalled(&self, scope: &Fragment) -> Halving {
        let (runs, mut search) = (&self.runs, Halving::within(scope, self.options.rows));
        let heard = runs.all.iter().map(|run| (run, verdict_of(run, runs, self.sought.as_ref())));
        let (passes, others): (Vec<_>, Vec<_>) = heard.partition(|it| it.1 == Verdict::Good);
        for (run, verdict) in passes.into_iter().chain(others) {
            let probe = Probe { role: Role::Search, fragment: run.key.clone() };
            if search.matters(&probe) {
                search.record(&probe, verdict.into());
            }
        }
        search
    }

    /// Finds the first row at which the pieces of `whole` fail, if any do.
    pub fn narrow(&mut self, mut prefixes: Halving, whole: &Fragment) -> Step<Halving> {
        if self.options.windows && !self.is_retry && prefixes.guess.is_none() && prefixes.left() > 1
        {
            let mut windows = Halving::windows(whole.run.start, prefixes.bad);
            let tree = prefixes.tree;
            windows.tree = tree;
            self.step(&mut windows, true)?;
            self.drive(&mut windows)?;
            // The first windows are prefixes too. The others prove nothing.
            match self.options.prove {
                true => prefixes = self.recalled(whole),
                false => prefixes.learn_from(&windows),
            }
            (prefixes.guess, prefixes.tree) = (Some(windows.bad.max(1)), tree);
        } else if prefixes.guess.is_none() {
            self.step(&mut prefixes, true)?;
        }
        loop {
            let searched = self.bisect(&mut prefixes);
            let Err(Halt::Stop(Stop::Unstable { failed, .. })) = &searched else {
                return searched.map(|()| prefixes);
            };
            if !self.options.prove {
                return searched.map(|()| prefixes);
            }
            // Side by side, a prefix that lacks a later row may fail while a longer one loads.
            self.again(failed)?;
            prefixes = self.recalled(whole);
        }
    }

    /// With `compares`, the stage takes a failure that is not the one sought for a pass.
    fn stage(&mut self, stage: &mut dyn Search<Probe = Probe>, compares: bool) -> Step<()> {
        let (runs, probes_later) =
            (self.options.prove.then_some(&mut self.runs), self.probes_later);
        let sought = self.sought.as_ref().filter(|_| compares);
        let mut heard = Heard { stage, runs, sought, probes_later, is_outdated: false };
        self.loader.run(&mut heard)?;
        if heard.is_outdated { Err(Halt::Outdated) } else { Ok(()) }
    }

    pub fn drive(&mut self, search: &mut Halving) -> Step<()> {
        let compares = !search.is_windowed;
        self.stage(search, compares)?;
        let has_loaded = |it: &&Fragment| self.runs.verdict(it) != Some(Verdict::Bad);
        if let Some(fragment) = search.seen(Verdict::Good).rfind(has_loaded) {
            self.note_pass(fragment);
        }
        self.doubt = search.span().filter(|_| search.left() > 0);
        search.obstacle().map_or(Ok(()), |fragment| Err(Stop::Undecided(fragment.clone()).into()))
    }

    fn note_pass(&mut self, fragment: &Fragment) {
        (self.last_pass, self.without_pass) = (Some(fragment.clone()), 0);
    }

    pub fn bisect(&mut self, search: &mut Halving) -> Step<()> {
        self.drive(search)?;
        let Some([passed, failed]) = search.contradiction.take() else { return Ok(()) };
        Err(Stop::Unstable { passed, failed }.into())
    }

    pub fn loads(&mut self, role: Role, fragment: &Fragment) -> Step<bool> {
        has_loaded(self.tries(role, fragment)?, fragment)
    }

    pub fn tries(&mut self, role: Role, fragment: &Fragment) -> Step<Verdict> {
        let probe = Probe { role, fragment: fragment.clone() };
        let clears_all = fragment.run.end == self.end && role != Role::Confirm;
        let doubt = [self.doubt.filter(|_| !clears_all), self.doubt];
        let mut once = Once { probe, verdict: None, doubt };
        self.stage(&mut once, false)?;
        if once.verdict == Some(Verdict::Good) {
            self.note_pass(fragment);
        }
        Ok(once.verdict.unwrap_or(Verdict::Unknown))
    }

    /// Runs a fragment again, and expects what it gave before.
    pub fn repeat(&mut self, role: Role, fragment: &Fragment, loaded: bool) -> Step<()> {
        if self.loads(role, fragment)? == loaded {
            return Ok(());
        }
        Err(changed_its_verdict(fragment))
    }

    /// Adds a row to those that are left out from now on.
    pub fn name(&mut self, blame: Blame) -> Blame {
        self.findings.culprits.push(blame.clone());
        let before = self.known(&blame.before);
        if self.runs.verdict(&before).map_or(!self.options.prove, |it| it == Verdict::Good) {
            self.findings.cleared = Some(before);
        }
        self.runs.keep_latest(RUNS_KEPT);
        blame
    }

    pub fn has_rows(&self, fragment: &Fragment) -> bool {
        rows_in(&self.sets.pieces(fragment)) > 0
    }
}

pub(super) fn has_loaded(verdict: Verdict, fragment: &Fragment) -> Step<bool> {
    match verdict {
        Verdict::Unknown => Err(Stop::Undecided(fragment.clone()).into()),
        verdict => Ok(verdict == Verdict::Good),
    }
}

pub(super) fn changed_its_verdict(fragment: &Fragment) -> Halt {
    Stop::Unstable { passed: fragment.clone(), failed: fragment.clone() }.into()
}
