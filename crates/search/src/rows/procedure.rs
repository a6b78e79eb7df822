//! The steps of a search: bisect, check what the answer rests on, and go on past each culprit.

use firstbad_results::{Checks, Role};
use firstbad_verdict::Error;

use super::fragment::{Fragment, Probe, Sets};
use super::heard::{Heard, Sought, verdict_of};
use super::pieces::{end_of, piece_of, rows_in};
use super::stages::{Halving, Once};
use super::{Blame, Findings, Loader, Options, Stop};
use crate::proof::Runs;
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

const MOST_SINGLE_ROWS: usize = 3;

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
    /// How each check went at its worst, over all culprits.
    pub checks: Option<Checks>,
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
        checks: None,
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
    let stop = it.steps().err().map(|halt| match halt {
        Halt::Stop(stop) => stop,
        Halt::Outdated => Stop::Changed(Fragment::only(0..it.end)),
    });
    if matches!(stop, Some(Stop::Unstable { .. } | Stop::Changed(_))) {
        // What such a loader said earlier is worth no more.
        it.findings = Findings::default();
        it.runs.withdraw_latest();
    }
    Findings { stop, ruling: it.ruling(), withdrawn: it.runs.take_withdrawn(), ..it.findings }
}

impl Procedure<'_> {
    fn steps(&mut self) -> Step<()> {
        let rows = self.options.rows;
        self.end = end_of(rows) + usize::from(self.loader.has_blank_before(rows + 1)?);
        let whole = Fragment::only(0..self.end);
        let first = self.until_sound(|it| it.first_culprit(&whole))?;
        if self.options.fields && !first.is_blank {
            self.findings.cells = match self.cells_at_fault(&first) {
                Err(abort @ Halt::Stop(Stop::Aborted(_))) => return Err(abort),
                // The row stands, whatever the loader does here.
                cells => cells.unwrap_or_default(),
            };
        }
        if self.options.minimize {
            self.findings.minimized = Some(self.minimize(&first)?);
        }
        if self.options.all { self.find_the_rest(first) } else { Ok(()) }
    }

    /// Takes `step` again for as long as it proves to rest on false failures.
    pub fn until_sound<T>(&mut self, step: impl Fn(&mut Self) -> Step<T>) -> Step<T> {
        self.is_retry = false;
        loop {
            let doubts = self.findings.doubts.len();
            match step(self) {
                Err(Halt::Outdated) => self.findings.doubts.truncate(doubts),
                done => return done,
            }
            self.is_retry = true;
        }
    }

    fn first_culprit(&mut self, whole: &Fragment) -> Step<Blame> {
        self.findings.no_prefix_loaded = false;
        if self.options.prove {
            self.doubt = (self.options.rows > 0).then_some([1, self.options.rows]);
            if self.recalls(Role::Premise, whole)? == Verdict::Good {
                self.vouch_for(whole, None)?;
                return Err(Stop::NoBadRow(whole.clone()).into());
            }
        }
        let mut search = self.prefixes(whole);
        self.follow_leads(&mut search, whole)?;
        if let Some(blame) = self.lead_in_dump(&search, whole)? {
            return Ok(blame);
        }
        let search = self.narrow(search, whole)?;
        if let Some(blame) = self.past_references(&search, whole)? {
            return Ok(blame);
        }
        self.check_premise(&search, whole)?;
        self.convict(&search, whole)
    }

    /// The verdict from before the search started over, or else a new one.
    pub fn recalls(&mut self, role: Role, fragment: &Fragment) -> Step<Verdict> {
        match self.runs.verdict(fragment).filter(|_| self.is_retry) {
            Some(verdict) => Ok(verdict),
            None => self.tries(role, fragment),
        }
    }

    /// Tells `search` what is known. Passes come first, so a failure below one is passed over.
    pub fn recall(&self, search: &mut Halving, sought: Option<&Sought>) {
        let runs = &self.runs;
        let (passes, others): (Vec<_>, Vec<_>) =
            runs.all.iter().partition(|it| it.failure.is_none());
        for run in passes.into_iter().chain(others) {
            let probe = Probe { role: Role::Search, fragment: run.key.clone() };
            if search.matters(&probe) {
                search.record(&probe, verdict_of(run, runs, sought).into());
            }
        }
    }

    /// A search among the pieces of `whole`. One that starts over knows what still holds.
    pub fn prefixes(&self, whole: &Fragment) -> Halving {
        let mut search = Halving::within(whole, self.options.rows);
        if self.is_retry {
            self.recall(&mut search, None);
        }
        search
    }

    /// Finds the first row at which the pieces of `whole` fail, if any do.
    pub fn narrow(&mut self, mut prefixes: Halving, whole: &Fragment) -> Step<Halving> {
        if self.options.windows && !self.is_retry && prefixes.guess.is_none() && prefixes.left() > 1
        {
            let mut windows = Halving::windows(whole.run.start, prefixes.bad);
            windows.tree = prefixes.tree;
            self.step(&mut windows, true)?;
            self.drive(&mut windows)?;
            prefixes.guess = Some(windows.bad.max(1));
            // The first windows are prefixes too. The others prove nothing.
            prefixes.learn_from(&windows);
        } else if prefixes.guess.is_none() {
            self.step(&mut prefixes, true)?;
        }
        loop {
            let searched = self.bisect(&mut prefixes);
            let Err(Halt::Stop(Stop::Unstable { failed, .. })) = &searched else {
                return searched.map(|()| prefixes);
            };
            // Side by side, a prefix that lacks a later row may fail while a longer one loads.
            if self.options.has_pattern || !self.runs.differs(failed, whole) {
                return searched.map(|()| prefixes);
            }
            prefixes = Halving::within(whole, self.options.rows);
            self.recall(&mut prefixes, None);
        }
    }

    pub fn stage(
        &mut self,
        stage: &mut dyn Search<Probe = Probe>,
        sought: Option<&Sought>,
    ) -> Step<()> {
        let (runs, probes_later) =
            (self.options.prove.then_some(&mut self.runs), self.probes_later);
        let mut heard = Heard { stage, runs, sought, probes_later, is_outdated: false };
        self.loader.run(&mut heard)?;
        if heard.is_outdated { Err(Halt::Outdated) } else { Ok(()) }
    }

    pub fn drive(&mut self, search: &mut Halving) -> Step<()> {
        self.stage(search, None)?;
        if let Some(fragment) = search.seen(Verdict::Good).next_back() {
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
        self.stage(&mut once, None)?;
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

    /// Bisection takes it that the file fails, that its rows can load, and that the loader forgets
    /// earlier runs. Each is checked only if the probes have not shown it.
    fn check_premise(&mut self, search: &Halving, whole: &Fragment) -> Step<()> {
        let passes: Vec<_> = search.seen(Verdict::Good).collect();
        let is_one_sided = passes.is_empty() || search.seen(Verdict::Bad).next().is_none();
        if self.options.prove {
            if !passes.is_empty() && is_one_sided && self.runs.failure(whole).is_none() {
                return Err(Stop::Undecided(whole.clone()).into());
            }
        } else if is_one_sided && self.loads(Role::Premise, whole)? {
            return Err(Stop::NoBadRow(whole.clone()).into());
        }
        match (&passes[..], self.options.rows) {
            ([], 0) => self.give_up(std::slice::from_ref(whole), whole),
            ([], rows) => {
                self.findings.no_prefix_loaded = true;
                let alone = |row| Fragment::only(piece_of(row)..end_of(row));
                let mut singles: Vec<_> = middle_rows(rows).into_iter().map(alone).collect();
                if singles.is_empty() && self.options.has_frame {
                    // Unless something loads, the fault is as likely to be in that other data.
                    singles.extend((rows == 2).then(|| alone(2)));
                    singles.push(Fragment::only(0..0));
                }
                for alone in &singles {
                    if self.loads(Role::Premise, alone)? {
                        return self.repeat(Role::Premise, alone, true);
                    }
                }
                if singles.is_empty() { Ok(()) } else { self.give_up(&singles, whole) }
            }
            // The good run of a proof holds these rows again.
            ([only], _) if !self.options.prove => self.repeat(Role::Premise, only, true),
            _ => Ok(()),
        }
    }

    /// Nothing has loaded, not even these `least` fragments.
    fn give_up(&mut self, least: &[Fragment], whole: &Fragment) -> Step<()> {
        for fragment in least {
            self.vouch_for(fragment, None)?;
        }
        if let Some(last) = least.last() {
            self.expect_the_same(last, whole)?;
        }
        let has_verdict = !self.options.prove || self.runs.failure(whole).is_some();
        let stop = if has_verdict { Stop::NotARow } else { Stop::Undecided };
        Err(stop(whole.clone()).into())
    }

    /// Names the culprit of a finished search among the pieces of `whole`, and checks it.
    pub fn convict(&mut self, search: &Halving, whole: &Fragment) -> Step<Blame> {
        self.score_leads(search.bad);
        let mut blame = self.blame(search, whole.clone())?;
        if self.options.prove {
            blame = self.prove(blame, whole)?;
        }
        if self.options.confirm {
            self.repeat(Role::Confirm, &blame.failing, false)?;
            if self.has_rows(&blame.before) {
                self.repeat(Role::Confirm, &blame.before, true)?;
            }
        }
        Ok(self.name(blame))
    }

    /// Adds a culprit that has been checked.
    pub fn name(&mut self, blame: Blame) -> Blame {
        self.findings.culprits.push(blame.clone());
        self.findings.cleared = Some(blame.before.clone());
        self.runs.turn_the_page();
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

/// Rows to try alone. They lie apart, since bad rows come in runs. The last may be a total.
fn middle_rows(rows: usize) -> Vec<usize> {
    let mut chosen = Vec::new();
    for row in [rows.div_ceil(2), rows * 2 / 3, rows / 3, 2, 3, 4] {
        if (2..rows).contains(&row) && !chosen.contains(&row) && chosen.len() < MOST_SINGLE_ROWS {
            chosen.push(row);
        }
    }
    chosen
}
