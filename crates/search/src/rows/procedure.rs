//! The steps of a search: bisect, check what the answer rests on, and go on past each culprit.

use std::cell::{Ref, RefMut};
use std::rc::Rc;

use firstbad_results::RowRole;

use super::fragment::{Fragment, Probe, Sets};
use super::pieces::{end_of, piece_of, rows_in};
use super::script::{Question, Script};
use super::stages::{Halving, Once};
use super::{Blame, Findings, Options, Stop};
use crate::proof::{Likeness, Runs};
use crate::{Search, Verdict};

pub(super) type Step<T> = Result<T, Halt>;

pub(super) enum Halt {
    Stop(Stop),
    /// Failures from a journal were false, so the search for this culprit starts over.
    Outdated,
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
    pub script: Rc<Script>,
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

impl<'a> Procedure<'a> {
    pub fn new(script: Rc<Script>, sets: &'a Sets, options: Options) -> Self {
        let (end, doubt, last_pass, without_pass, is_retry, stand_in, leads) = Default::default();
        Self {
            script,
            sets,
            options,
            end,
            doubt,
            last_pass,
            without_pass,
            is_retry,
            stand_in,
            leads,
        }
    }

    pub async fn run(mut self) {
        let stop = self.steps().await.err().map(|halt| match halt {
            Halt::Stop(stop) => stop,
            Halt::Outdated => Stop::Changed(Fragment::only(0..self.end)),
        });
        if matches!(stop, Some(Stop::Unstable { .. } | Stop::Changed(_))) {
            // What such a loader said earlier is worth no more.
            self.script.findings.take();
            self.script.runs.borrow_mut().withdraw_latest();
        }
        self.weigh_doubts();
        self.findings().stop = stop;
    }

    pub fn runs(&self) -> Ref<'_, Runs<Fragment>> {
        self.script.runs.borrow()
    }

    pub fn findings(&self) -> RefMut<'_, Findings> {
        self.script.findings.borrow_mut()
    }

    async fn steps(&mut self) -> Step<()> {
        let rows = self.options.rows;
        self.end =
            end_of(rows) + usize::from(self.script.ask(Question::HasBlankBefore(rows + 1)).await);
        let whole = Fragment::only(0..self.end);
        self.script.probes_later.set(usize::from(self.options.prove));
        let first = self.until_sound(async |it| it.first_culprit(&whole).await).await?;
        if self.options.fields && !first.is_blank {
            // The row stands, whatever goes wrong here.
            let cells = self.cells_at_fault(&first).await.ok().flatten();
            self.findings().cells = cells;
        }
        if self.options.minimize {
            let minimized = self.minimize(&first).await?;
            self.findings().minimized = Some(minimized);
        }
        if self.options.all { self.find_the_rest(first).await } else { Ok(()) }
    }

    /// Takes `step` again for as long as it proves to rest on false failures.
    pub async fn until_sound<T>(&mut self, step: impl AsyncFn(&mut Self) -> Step<T>) -> Step<T> {
        self.is_retry = false;
        loop {
            let doubts = self.findings().doubts.len();
            match step(self).await {
                Err(Halt::Outdated) => self.findings().doubts.truncate(doubts),
                done => return done,
            }
            self.is_retry = true;
        }
    }

    async fn first_culprit(&mut self, whole: &Fragment) -> Step<Blame> {
        self.findings().no_prefix_loaded = false;
        if self.options.prove {
            self.doubt = (self.options.rows > 0).then_some([1, self.options.rows]);
            if self.recalls(RowRole::Premise, whole).await? == Verdict::Good {
                self.vouch_for(whole, None).await?;
                return Err(Stop::NoBadRow(whole.clone()).into());
            }
        }
        let mut search = self.prefixes(whole);
        self.follow_leads(&mut search, whole).await?;
        if let Some(blame) = self.lead_in_dump(&search, whole).await? {
            return Ok(blame);
        }
        let search = self.narrow(search, whole).await?;
        if let Some(blame) = self.past_references(&search, whole).await? {
            return Ok(blame);
        }
        self.check_premise(&search, whole).await?;
        self.convict(&search, whole).await
    }

    /// The verdict from before the search started over, or else a new one.
    pub async fn recalls(&mut self, role: RowRole, fragment: &Fragment) -> Step<Verdict> {
        let known = self.runs().verdict(fragment).filter(|_| self.is_retry);
        match known {
            Some(verdict) => Ok(verdict),
            None => self.tries(role, fragment).await,
        }
    }

    /// Tells `search` what is known. Passes come first, so a failure below one is passed over.
    pub fn recall(&self, search: &mut Halving) {
        let runs = self.runs();
        let (passes, others): (Vec<_>, Vec<_>) =
            runs.all.iter().partition(|it| it.failure.is_none());
        for run in passes.into_iter().chain(others) {
            let probe = Probe { role: RowRole::Search, fragment: run.key.clone() };
            if search.matters(&probe) {
                search.record(&probe, self.script.verdict_of(run).into());
            }
        }
    }

    /// A search among the pieces of `whole`. One that starts over knows what still holds.
    pub fn prefixes(&self, whole: &Fragment) -> Halving {
        let mut search =
            Halving::prefixes(RowRole::Search, whole.fixed, whole.run.start, self.options.rows);
        if self.is_retry {
            self.recall(&mut search);
        }
        search
    }

    /// Finds the first row at which the pieces of `whole` fail, if any do.
    pub async fn narrow(&mut self, mut prefixes: Halving, whole: &Fragment) -> Step<Halving> {
        let (start, rows) = (whole.run.start, self.options.rows);
        let fresh = || Halving::prefixes(RowRole::Search, whole.fixed, start, rows);
        if self.options.windows && !self.is_retry && prefixes.guess.is_none() && prefixes.left() > 1
        {
            let mut windows = Halving::windows(start, prefixes.bad);
            windows.tree = prefixes.tree;
            self.step(&mut windows, true).await?;
            self.drive(&mut windows).await?;
            prefixes.guess = Some(windows.bad.max(1));
            // The first windows are prefixes too. The others prove nothing.
            prefixes.learn_from(&windows);
        } else if prefixes.guess.is_none() {
            self.step(&mut prefixes, true).await?;
        }
        loop {
            let searched = self.bisect(&mut prefixes).await;
            let Err(Halt::Stop(Stop::Unstable { failed, .. })) = &searched else {
                return searched.map(|()| prefixes);
            };
            // Side by side, a prefix that lacks a later row may fail while a longer one loads.
            let likeness = self.runs().likeness(failed, whole);
            if !self.options.compares_failures || likeness.is_none_or(|it| it == Likeness::Same) {
                return searched.map(|()| prefixes);
            }
            prefixes = fresh();
            self.recall(&mut prefixes);
        }
    }

    pub async fn stage<S: Search<Probe = Probe> + Clone + 'static>(&self, stage: S) -> Step<S> {
        let stage = self.script.run(stage).await;
        if self.script.is_outdated.take() { Err(Halt::Outdated) } else { Ok(stage) }
    }

    pub async fn drive(&mut self, search: &mut Halving) -> Step<()> {
        *search = self.stage(search.clone()).await?;
        if let Some(fragment) = search.seen(Verdict::Good).next_back() {
            self.note_pass(fragment);
        }
        self.doubt = search.span().filter(|_| search.left() > 0);
        search.obstacle().map_or(Ok(()), |fragment| Err(Stop::Undecided(fragment.clone()).into()))
    }

    fn note_pass(&mut self, fragment: &Fragment) {
        (self.last_pass, self.without_pass) = (Some(fragment.clone()), 0);
    }

    pub async fn bisect(&mut self, search: &mut Halving) -> Step<()> {
        self.drive(search).await?;
        let contradiction = search.contradiction.take();
        contradiction
            .map_or(Ok(()), |[passed, failed]| Err(Stop::Unstable { passed, failed }.into()))
    }

    pub async fn loads(&mut self, role: RowRole, fragment: &Fragment) -> Step<bool> {
        has_loaded(self.tries(role, fragment).await?, fragment)
    }

    pub async fn tries(&mut self, role: RowRole, fragment: &Fragment) -> Step<Verdict> {
        let probe = Probe { role, fragment: fragment.clone() };
        let clears_all = fragment.run.end == self.end && role != RowRole::Confirm;
        let doubt = [self.doubt.filter(|_| !clears_all), self.doubt];
        let once = self.stage(Once { probe, verdict: None, doubt }).await?;
        if once.verdict == Some(Verdict::Good) {
            self.note_pass(fragment);
        }
        Ok(once.verdict.unwrap_or(Verdict::Unknown))
    }

    /// Runs a fragment again, and expects what it gave before.
    pub async fn repeat(&mut self, role: RowRole, fragment: &Fragment, loaded: bool) -> Step<()> {
        if self.loads(role, fragment).await? == loaded {
            return Ok(());
        }
        Err(Stop::Unstable { passed: fragment.clone(), failed: fragment.clone() }.into())
    }

    /// Bisection takes it that the file fails, that its rows can load, and that the loader forgets
    /// earlier runs. Each is checked only if the probes have not shown it.
    async fn check_premise(&mut self, search: &Halving, whole: &Fragment) -> Step<()> {
        let passes: Vec<_> = search.seen(Verdict::Good).collect();
        let is_one_sided = passes.is_empty() || search.seen(Verdict::Bad).next().is_none();
        if self.options.prove {
            if !passes.is_empty() && is_one_sided && self.runs().failure(whole).is_none() {
                return Err(Stop::Undecided(whole.clone()).into());
            }
        } else if is_one_sided && self.loads(RowRole::Premise, whole).await? {
            return Err(Stop::NoBadRow(whole.clone()).into());
        }
        match (&passes[..], self.options.rows) {
            ([], 0) => self.give_up(std::slice::from_ref(whole), whole).await,
            ([], rows) => {
                self.findings().no_prefix_loaded = true;
                let alone = |row| Fragment::only(piece_of(row)..end_of(row));
                let mut singles: Vec<_> = middle_rows(rows).into_iter().map(alone).collect();
                if singles.is_empty() && self.options.has_frame {
                    // Unless something loads, the fault is as likely to be in that other data.
                    singles.extend((rows == 2).then(|| alone(2)));
                    singles.push(Fragment::only(0..0));
                }
                for alone in &singles {
                    if self.loads(RowRole::Premise, alone).await? {
                        return self.repeat(RowRole::Premise, alone, true).await;
                    }
                }
                if singles.is_empty() { Ok(()) } else { self.give_up(&singles, whole).await }
            }
            // The good run of a proof holds these rows again.
            ([only], _) if !self.options.prove => self.repeat(RowRole::Premise, only, true).await,
            _ => Ok(()),
        }
    }

    /// Nothing has loaded, not even these `least` fragments.
    async fn give_up(&mut self, least: &[Fragment], whole: &Fragment) -> Step<()> {
        for fragment in least {
            self.vouch_for(fragment, None).await?;
        }
        if let Some(last) = least.last() {
            self.expect_the_same(last, whole).await?;
        }
        let has_verdict = !self.options.prove || self.runs().failure(whole).is_some();
        let stop = if has_verdict { Stop::NotARow } else { Stop::Undecided };
        Err(stop(whole.clone()).into())
    }

    /// Names the culprit of a finished search among the pieces of `whole`, and checks it.
    pub async fn convict(&mut self, search: &Halving, whole: &Fragment) -> Step<Blame> {
        self.score_leads(search.bad);
        let mut blame = self.blame(search, whole.clone()).await?;
        if self.options.prove {
            blame = self.prove(blame, whole).await?;
        }
        if self.options.confirm {
            self.repeat(RowRole::Confirm, &blame.failing, false).await?;
            if self.has_rows(&blame.before) {
                self.repeat(RowRole::Confirm, &blame.before, true).await?;
            }
        }
        Ok(self.name(blame))
    }

    /// Adds a culprit that has been checked.
    pub fn name(&self, blame: Blame) -> Blame {
        self.findings().culprits.push(blame.clone());
        self.findings().cleared = Some(blame.before.clone());
        self.script.runs.borrow_mut().turn_the_page();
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
