//! The steps of a search: bisect, check what the answer rests on, and go on past each culprit.

use std::cell::RefMut;
use std::rc::Rc;

use firstbad_results::RowRole;

use super::fragment::{Fragment, Probe, SetId, Sets};
use super::pieces::{end_of, piece_of, pieces_of, rows_before, rows_in};
use super::script::{Question, Script};
use super::stages::{Halving, Once};
use super::{Blame, Findings, Stop};
use crate::{Search, Verdict};

pub(super) type Step<T> = Result<T, Stop>;

const MOST_SINGLE_ROWS: usize = 3;
/// After so many culprits with no pass among their probes, the loader may have broken down.
const MOST_WITHOUT_PASS: usize = 4;

/// The file, and what to find in it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many rows the file has.
    pub rows: usize,
    /// The first of them that has blank lines before it.
    pub first_after_blank: Option<usize>,
    /// Feed only the rows in doubt, and confirm with prefixes.
    pub windows: bool,
    /// Repeat the probes on both sides of each culprit.
    pub confirm: bool,
    /// Go on with each culprit left out.
    pub all: bool,
    /// Find the earlier rows that the first culprit needs.
    pub minimize: bool,
    /// The most rows that `all` or `minimize` finds.
    pub max_bad: usize,
}

impl Default for Options {
    fn default() -> Self {
        let (windows, confirm, all, minimize) = Default::default();
        Self { rows: 0, first_after_blank: None, windows, confirm, all, minimize, max_bad: 100 }
    }
}

pub(super) struct Procedure<'a> {
    script: Rc<Script>,
    pub sets: &'a Sets,
    pub options: Options,
    /// The piece after the file's last.
    end: usize,
    /// The first and the last row in doubt.
    pub doubt: Option<[usize; 2]>,
    last_pass: Option<Fragment>,
    /// How many searches have begun since then.
    without_pass: usize,
}

impl<'a> Procedure<'a> {
    pub fn new(script: Rc<Script>, sets: &'a Sets, options: Options) -> Self {
        Self { script, sets, options, end: 0, doubt: None, last_pass: None, without_pass: 0 }
    }

    pub async fn run(mut self) {
        let stop = self.steps().await.err();
        if matches!(stop, Some(Stop::Unstable { .. })) {
            // What such a loader said earlier is worth no more.
            self.script.findings.take();
        }
        self.findings().stop = stop;
    }

    fn findings(&self) -> RefMut<'_, Findings> {
        self.script.findings.borrow_mut()
    }

    async fn steps(&mut self) -> Step<()> {
        let rows = self.options.rows;
        self.end =
            end_of(rows) + usize::from(self.script.ask(Question::HasBlankBefore(rows + 1)).await);
        let whole = Fragment::only(0..self.end);
        let search = self.narrow(SetId::default(), 0).await?;
        self.check_premise(&search, &whole).await?;
        let first = self.blame(&search, whole).await?;
        if self.options.minimize {
            let minimized = self.minimize(&first).await?;
            self.findings().minimized = Some(minimized);
        }
        if self.options.all { self.find_the_rest(first).await } else { Ok(()) }
    }

    /// Finds the first row at which `fixed` and the pieces from `start` on fail, if any do.
    async fn narrow(&mut self, fixed: SetId, start: usize) -> Step<Halving> {
        let mut prefixes = Halving::prefixes(RowRole::Search, fixed, start, self.options.rows);
        if self.options.windows {
            let mut windows = Halving::windows(start, self.options.rows);
            self.drive(&mut windows).await?;
            prefixes.guess = Some(windows.bad.max(1));
            // The first windows are prefixes too. The others prove nothing.
            for (fragment, verdict) in windows.verdicts {
                if prefixes.owns(&fragment) {
                    prefixes.record(&Probe { role: RowRole::Search, fragment }, verdict.into());
                }
            }
        }
        self.bisect(&mut prefixes).await?;
        Ok(prefixes)
    }

    async fn drive(&mut self, search: &mut Halving) -> Step<()> {
        *search = self.script.run(search.clone()).await;
        if let Some(fragment) = search.seen(Verdict::Good).next_back() {
            self.note_pass(fragment);
        }
        self.doubt = search.span().filter(|_| search.left() > 0);
        search.obstacle().map_or(Ok(()), |fragment| Err(Stop::Undecided(fragment.clone())))
    }

    fn note_pass(&mut self, fragment: &Fragment) {
        (self.last_pass, self.without_pass) = (Some(fragment.clone()), 0);
    }

    pub async fn bisect(&mut self, search: &mut Halving) -> Step<()> {
        self.drive(search).await?;
        let contradiction = search.contradiction.take();
        contradiction.map_or(Ok(()), |[passed, failed]| Err(Stop::Unstable { passed, failed }))
    }

    pub async fn loads(&mut self, role: RowRole, fragment: &Fragment) -> Step<bool> {
        let probe = Probe { role, fragment: fragment.clone() };
        let clears_all = fragment.run.end == self.end && role != RowRole::Confirm;
        let doubt = [self.doubt.filter(|_| !clears_all), self.doubt];
        let once = self.script.run(Once { probe, verdict: None, doubt }).await;
        match once.verdict {
            Some(Verdict::Unknown) | None => Err(Stop::Undecided(once.probe.fragment)),
            Some(Verdict::Bad) => Ok(false),
            Some(Verdict::Good) => {
                self.note_pass(fragment);
                Ok(true)
            }
        }
    }

    /// Runs a fragment again, and expects what it gave before.
    async fn repeat(&mut self, role: RowRole, fragment: &Fragment, loaded: bool) -> Step<()> {
        if self.loads(role, fragment).await? == loaded {
            return Ok(());
        }
        Err(Stop::Unstable { passed: fragment.clone(), failed: fragment.clone() })
    }

    /// Bisection takes it that the file fails, that its rows can load, and that the loader forgets
    /// earlier runs. Each is checked only if the probes have not shown it.
    async fn check_premise(&mut self, search: &Halving, whole: &Fragment) -> Step<()> {
        let passes: Vec<_> = search.seen(Verdict::Good).collect();
        let is_one_sided = passes.is_empty() || search.seen(Verdict::Bad).next().is_none();
        if is_one_sided && self.loads(RowRole::Premise, whole).await? {
            return Err(Stop::NoBadRow(whole.clone()));
        }
        match (&passes[..], self.options.rows) {
            ([], 0) => Err(Stop::NotARow(whole.clone())),
            ([], rows) => {
                self.findings().no_prefix_loaded = true;
                for row in middle_rows(rows) {
                    let alone = Fragment::only(piece_of(row)..end_of(row));
                    if self.loads(RowRole::Premise, &alone).await? {
                        return self.repeat(RowRole::Premise, &alone, true).await;
                    }
                }
                if rows <= 2 { Ok(()) } else { Err(Stop::NotARow(whole.clone())) }
            }
            ([only], _) => self.repeat(RowRole::Premise, only, true).await,
            _ => Ok(()),
        }
    }

    /// Names the culprit of a finished search among the pieces of `whole`, which fails.
    async fn blame(&mut self, search: &Halving, whole: Fragment) -> Step<Blame> {
        let Fragment { fixed, run, .. } = whole.clone();
        let up_to = |end: usize| Fragment::new(fixed, run.start..end.max(run.start));
        let row = search.bad;
        let own = pieces_of(row);
        let mut blame =
            Blame { row, is_blank: false, before: up_to(own.start), failing: up_to(own.end) };
        let ends_blank = row == self.options.rows && run.end > own.end;
        if ends_blank
            && (own.end <= run.start || self.loads(RowRole::Blank, &blame.failing).await?)
        {
            blame = Blame { row: row + 1, is_blank: true, before: blame.failing, failing: whole };
        } else if own.start >= run.start && self.script.ask(Question::HasBlankBefore(row)).await {
            let (with_blank, has_rows) = (up_to(own.start + 1), self.has_rows(&blame.before));
            if has_rows && !self.loads(RowRole::Blank, &with_blank).await? {
                blame = Blame { is_blank: true, failing: with_blank, ..blame };
            } else if !has_rows || !self.is_blank_cleared(&blame).await {
                let earlier = self.sets.with(fixed, run.start..own.start);
                let bare = Fragment::new(earlier, own.start + 1..own.end);
                blame.is_blank = self.loads(RowRole::Blank, &bare).await?;
            }
        }
        if self.options.confirm {
            self.repeat(RowRole::Confirm, &blame.failing, false).await?;
            if self.has_rows(&blame.before) {
                self.repeat(RowRole::Confirm, &blame.before, true).await?;
            }
        }
        self.findings().culprits.push(blame.clone());
        Ok(blame)
    }

    /// Some loaders forgive a blank line only at the very end, so a prefix that ends with it does
    /// not clear it. One that loaded between rows does, and so does an error that quotes the row.
    async fn is_blank_cleared(&self, blame: &Blame) -> bool {
        let loaded = self.sets.pieces(&blame.before);
        let has_loaded_one = self.options.first_after_blank.map(pieces_of).is_some_and(|both| {
            loaded.iter().any(|run| run.start <= both.start && both.end <= run.end)
        });
        has_loaded_one || self.script.ask(Question::Quotes(blame.failing.clone(), blame.row)).await
    }

    fn has_rows(&self, fragment: &Fragment) -> bool {
        rows_in(&self.sets.pieces(fragment)) > 0
    }

    async fn find_the_rest(&mut self, mut last: Blame) -> Step<()> {
        loop {
            let kept = self.sets.with(last.before.fixed, last.before.run.clone());
            let start = last.pieces().end;
            let rest = Fragment::new(kept, start..self.end);
            let rows = self.options.rows;
            self.doubt = (rows_before(start) < rows).then_some([rows_before(start) + 1, rows]);
            let loads = self.loads(RowRole::Rest, &rest).await?;
            self.findings().rest = Some((rest.clone(), loads));
            if loads || !self.has_rows(&rest) {
                return Ok(());
            } else if start == self.end {
                return Err(Stop::Unstable { passed: last.before, failed: rest });
            } else if self.findings().culprits.len() >= self.options.max_bad {
                // A loader that has broken down blames each next row, and passes nothing more.
                if last.before.run.is_empty() && self.has_rows(&last.before) {
                    self.repeat(RowRole::Premise, &last.before, true).await?;
                }
                return Ok(());
            }
            if self.without_pass >= MOST_WITHOUT_PASS
                && let Some(passed) = self.last_pass.clone()
            {
                self.repeat(RowRole::Premise, &passed, true).await?;
            }
            self.without_pass += 1;
            let search = self.narrow(kept, start).await?;
            last = self.blame(&search, rest).await?;
        }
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
