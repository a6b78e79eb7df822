//! The steps of a search: bisect, check what the answer rests on, and go on past each culprit.

use firstbad_results::RowRole;
use firstbad_search::{Search, Verdict};

use super::bisect::{Bisect, Once};
use super::fragment::{Fragment, Probe, SetId, Sets, pieces_of, rows_in};
use super::{Bench, Blame, Findings, Plan, Stop};

pub(super) type Step<T> = Result<T, Stop>;

const MOST_SINGLE_ROWS: usize = 3;
/// After so many culprits with no pass among their probes, the loader may have broken down.
const MOST_WITHOUT_PASS: usize = 4;

pub fn investigate(bench: &mut impl Bench, sets: &Sets, plan: Plan) -> Findings {
    let findings = Findings::default();
    let mut procedure = Procedure {
        bench,
        sets,
        plan,
        end: 0,
        doubt: None,
        last_pass: None,
        without_pass: 0,
        findings,
    };
    let stop = procedure.run().err();
    let mut findings = Findings { stop, ..procedure.findings };
    if matches!(findings.stop, Some(Stop::Unstable { .. })) {
        // What such a loader said earlier is worth no more.
        findings = Findings { stop: findings.stop, ..Findings::default() };
    }
    findings
}

pub(super) struct Procedure<'a, B> {
    bench: &'a mut B,
    pub sets: &'a Sets,
    pub plan: Plan,
    /// The piece after the file's last.
    end: usize,
    /// The first and the last row in doubt.
    pub doubt: Option<[usize; 2]>,
    last_pass: Option<Fragment>,
    /// How many searches have begun since then.
    without_pass: usize,
    findings: Findings,
}

impl<B: Bench> Procedure<'_, B> {
    fn run(&mut self) -> Step<()> {
        let rows = self.plan.rows;
        self.end = 2 * rows + usize::from(self.bench.has_blank_before(rows + 1)?);
        let whole = Fragment::only(0..self.end);
        let search = self.narrow(SetId::default(), 0)?;
        self.check_premise(&search, &whole)?;
        let first = self.blame(&search, whole)?;
        if self.plan.minimize {
            self.findings.minimized = Some(self.minimize(&first)?);
        }
        if self.plan.all { self.find_the_rest(first) } else { Ok(()) }
    }

    /// Finds the first row at which `fixed` and the pieces from `start` on fail, if any do.
    fn narrow(&mut self, fixed: SetId, start: usize) -> Step<Bisect> {
        let mut prefixes = Bisect::prefixes(RowRole::Search, fixed, start, self.plan.rows);
        if self.plan.windows {
            let mut windows = Bisect::windows(start, self.plan.rows);
            self.drive(&mut windows)?;
            prefixes.guess = Some(windows.bad.max(1));
            // The first windows are prefixes too. The others prove nothing.
            for (fragment, verdict) in windows.verdicts {
                if prefixes.owns(&fragment) {
                    prefixes.record(&Probe { role: RowRole::Search, fragment }, verdict.into());
                }
            }
        }
        self.bisect(&mut prefixes)?;
        Ok(prefixes)
    }

    fn drive(&mut self, search: &mut Bisect) -> Step<()> {
        self.bench.drive(search)?;
        if let Some(fragment) = search.seen(Verdict::Good).next_back() {
            self.note_pass(fragment);
        }
        self.doubt = search.span().filter(|_| search.left() > 0);
        search.obstacle().map_or(Ok(()), |fragment| Err(Stop::Undecided(fragment.clone())))
    }

    fn note_pass(&mut self, fragment: &Fragment) {
        (self.last_pass, self.without_pass) = (Some(fragment.clone()), 0);
    }

    pub fn bisect(&mut self, search: &mut Bisect) -> Step<()> {
        self.drive(search)?;
        let contradiction = search.contradiction.take();
        contradiction.map_or(Ok(()), |[passed, failed]| Err(Stop::Unstable { passed, failed }))
    }

    pub fn loads(&mut self, role: RowRole, fragment: &Fragment) -> Step<bool> {
        let probe = Probe { role, fragment: fragment.clone() };
        let clears_all = fragment.run.end == self.end && role != RowRole::Confirm;
        let doubt = [self.doubt.filter(|_| !clears_all), self.doubt];
        let mut once = Once { probe, verdict: None, doubt };
        self.bench.drive(&mut once)?;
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
    fn repeat(&mut self, role: RowRole, fragment: &Fragment, loaded: bool) -> Step<()> {
        if self.loads(role, fragment)? == loaded {
            return Ok(());
        }
        Err(Stop::Unstable { passed: fragment.clone(), failed: fragment.clone() })
    }

    /// Bisection takes it that the file fails, that its rows can load, and that the loader forgets
    /// earlier runs. Each is checked only if the probes have not shown it.
    fn check_premise(&mut self, search: &Bisect, whole: &Fragment) -> Step<()> {
        let passes: Vec<_> = search.seen(Verdict::Good).collect();
        let is_one_sided = passes.is_empty() || search.seen(Verdict::Bad).next().is_none();
        if is_one_sided && self.loads(RowRole::Premise, whole)? {
            return Err(Stop::NoBadRow(whole.clone()));
        }
        match (&passes[..], self.plan.rows) {
            ([], 0) => Err(Stop::NotARow(whole.clone())),
            ([], rows) => {
                self.findings.no_prefix_loaded = true;
                for row in middle_rows(rows) {
                    let alone = Fragment::only(2 * row - 1..2 * row);
                    if self.loads(RowRole::Premise, &alone)? {
                        return self.repeat(RowRole::Premise, &alone, true);
                    }
                }
                if rows <= 2 { Ok(()) } else { Err(Stop::NotARow(whole.clone())) }
            }
            ([only], _) => self.repeat(RowRole::Premise, only, true),
            _ => Ok(()),
        }
    }

    /// Names the culprit of a finished search among the pieces of `whole`, which fails.
    fn blame(&mut self, search: &Bisect, whole: Fragment) -> Step<Blame> {
        let Fragment { fixed, run, .. } = whole.clone();
        let up_to = |end: usize| Fragment::new(fixed, run.start..end.max(run.start));
        let row = search.bad;
        let own = pieces_of(row);
        let mut blame =
            Blame { row, is_blank: false, before: up_to(own.start), failing: up_to(own.end) };
        let ends_blank = row == self.plan.rows && run.end > own.end;
        if ends_blank && (own.end <= run.start || self.loads(RowRole::Blank, &blame.failing)?) {
            blame = Blame { row: row + 1, is_blank: true, before: blame.failing, failing: whole };
        } else if own.start >= run.start && self.bench.has_blank_before(row)? {
            let (with_blank, has_rows) = (up_to(own.start + 1), self.has_rows(&blame.before));
            if has_rows && !self.loads(RowRole::Blank, &with_blank)? {
                blame = Blame { is_blank: true, failing: with_blank, ..blame };
            } else if !has_rows || !self.is_blank_cleared(&blame)? {
                let earlier = self.sets.with(fixed, run.start..own.start);
                let bare = Fragment::new(earlier, own.start + 1..own.end);
                blame.is_blank = self.loads(RowRole::Blank, &bare)?;
            }
        }
        if self.plan.confirm {
            self.repeat(RowRole::Confirm, &blame.failing, false)?;
            if self.has_rows(&blame.before) {
                self.repeat(RowRole::Confirm, &blame.before, true)?;
            }
        }
        self.findings.culprits.push(blame.clone());
        Ok(blame)
    }

    /// Some loaders forgive a blank line only at the very end, so a prefix that ends with it does
    /// not clear it. One that loaded between rows does, and so does an error that quotes the row.
    fn is_blank_cleared(&self, blame: &Blame) -> Step<bool> {
        let loaded = self.sets.pieces(&blame.before);
        let has_loaded_one = self.bench.first_after_blank().map(pieces_of).is_some_and(|both| {
            loaded.iter().any(|run| run.start <= both.start && both.end <= run.end)
        });
        Ok(has_loaded_one || self.bench.quotes_row(&blame.failing, blame.row)?)
    }

    fn has_rows(&self, fragment: &Fragment) -> bool {
        rows_in(&self.sets.pieces(fragment)) > 0
    }

    fn find_the_rest(&mut self, mut last: Blame) -> Step<()> {
        loop {
            let kept = self.sets.with(last.before.fixed, last.before.run.clone());
            let start = last.pieces().end;
            let rest = Fragment::new(kept, start..self.end);
            let rows = self.plan.rows;
            self.doubt = (start / 2 < rows).then_some([start / 2 + 1, rows]);
            let loads = self.loads(RowRole::Rest, &rest)?;
            self.findings.rest = Some((rest.clone(), loads));
            if loads || !self.has_rows(&rest) {
                return Ok(());
            } else if start == self.end {
                return Err(Stop::Unstable { passed: last.before, failed: rest });
            } else if self.findings.culprits.len() >= self.plan.max_bad {
                // A loader that has broken down blames each next row, and passes nothing more.
                if last.before.run.is_empty() && self.has_rows(&last.before) {
                    self.repeat(RowRole::Premise, &last.before, true)?;
                }
                return Ok(());
            }
            if self.without_pass >= MOST_WITHOUT_PASS
                && let Some(passed) = self.last_pass.clone()
            {
                self.repeat(RowRole::Premise, &passed, true)?;
            }
            self.without_pass += 1;
            let search = self.narrow(kept, start)?;
            last = self.blame(&search, rest)?;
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
