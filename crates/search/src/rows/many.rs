//! Every culprit after the first.
//!
//! The careful way loads all the rest, and checks each culprit as the first was. Once a few have
//! shown what the failures are, a *sweep* steps from one to the next, and the passes that it needs
//! anyway are the good runs. Whatever is unusual goes back to the careful way.

use std::collections::HashSet;

use firstbad_results::Role;

use super::pieces::rows_before;
use super::procedure::{Halt, Procedure, RUNS_KEPT, Step, has_loaded};
use super::stages::Halving;
use super::{Blame, Fragment, Stop};
use crate::Verdict;

/// After so many culprits with no pass among their probes, the loader may have broken down.
const MOST_WITHOUT_PASS: usize = 4;
/// With fewer culprits, the next probe of all the rest is too likely to be the last.
const CAREFUL_CULPRITS: usize = 6;
/// The prefixes that confirm windows add up to so many times the rows that have been searched.
const PREFIX_ALLOWANCE: usize = 24;

/// A culprit to go on from, with what was found up to it.
#[derive(Clone)]
struct Foothold {
    last: Blame,
    found: usize,
    only_in_windows: usize,
}

#[derive(Default)]
struct Sweep {
    /// The kinds of failure that the careful way has seen.
    kinds: HashSet<String>,
    /// A sweep has gone wrong.
    is_over: bool,
    /// The rows in the prefixes that have confirmed windows.
    spent: usize,
    /// The search that the last sweep left to the careful way.
    ahead: Option<Halving>,
}

impl Procedure<'_> {
    pub(super) fn find_the_rest(&mut self, mut last: Blame) -> Step<()> {
        let mut sweep = Sweep::default();
        loop {
            sweep.kinds.insert(self.loader.kind(&last.failing, &[last.row])?);
            let start = self.foothold(last.clone());
            if self.may_sweep(&sweep) {
                last = self.sweep(&mut sweep, start.clone())?;
            }
            let ahead = sweep.ahead.take();
            match self.until_sound(|it| it.next_culprit(&last, ahead.as_ref()))? {
                Some(next) => last = next,
                None if last.row == start.last.row || self.is_needed(&last)? => return Ok(()),
                None => (last, sweep.is_over) = (self.go_back(start), true),
            }
        }
    }

    fn next_culprit(&mut self, last: &Blame, ahead: Option<&Halving>) -> Step<Option<Blame>> {
        let (rest, rows) = (last.rest.clone(), self.options.rows);
        let start = rest.run.start;
        self.doubt = (rows_before(start) < rows).then_some([rows_before(start) + 1, rows]);
        let earlier = self.known(&rest);
        let known = self.runs.verdict(&earlier).filter(|_| self.options.prove);
        let loads = has_loaded(known.map_or_else(|| self.tries(Role::Rest, &rest), Ok)?, &earlier)?;
        self.findings.rest = Some((rest.clone(), loads));
        if loads || !self.has_rows(&rest) {
            return Ok(None);
        } else if start == self.end {
            return Err(Stop::Unstable { passed: last.before.clone(), failed: rest }.into());
        } else if self.findings.culprits.len() >= self.most {
            // A loader that has broken down blames each next row, and passes nothing more.
            if last.before.run.is_empty() && self.has_rows(&last.before) {
                self.repeat(Role::Premise, &last.before, true)?;
            }
            return Ok(None);
        }
        if self.without_pass >= MOST_WITHOUT_PASS
            && let Some(passed) = self.last_pass.clone()
        {
            self.repeat(Role::Premise, &passed, true)?;
        }
        self.without_pass += 1;
        let blame = self.culprit_of(&rest, ahead)?;
        Ok(Some(self.name(blame)))
    }

    /// A sweep never saw the rest fail, so its last culprit may only have needed a later row.
    fn is_needed(&mut self, last: &Blame) -> Step<bool> {
        let loads = self.findings.rest.as_ref().is_some_and(|(_, loads)| *loads);
        let with_it = Fragment::new(last.before.fixed, last.before.run.start..self.end);
        Ok(self.options.prove || !loads || !self.loads(Role::Confirm, &with_it)?)
    }

    fn foothold(&self, last: Blame) -> Foothold {
        let findings = &self.findings;
        Foothold { last, found: findings.culprits.len(), only_in_windows: findings.only_in_windows }
    }

    fn go_back(&mut self, to: Foothold) -> Blame {
        let findings = &mut self.findings;
        findings.culprits.truncate(to.found);
        (findings.rest, findings.only_in_windows) = (None, to.only_in_windows);
        findings.cleared = Some(to.last.before.clone());
        to.last
    }

    fn may_sweep(&self, sweep: &Sweep) -> bool {
        let findings = &self.findings;
        // In a run of bad rows, no pass is near.
        let is_in_run = matches!(&findings.culprits[..], [.., a, b] if a.row + 1 >= b.row);
        (CAREFUL_CULPRITS..self.most.saturating_sub(1)).contains(&findings.culprits.len())
            && findings.culprits.last().is_some_and(|it| it.rest.run.start == it.pieces().end)
            && !(is_in_run || sweep.is_over || sweep.kinds.is_empty())
    }

    /// Gives the last culprit that stands. `sure` is the last that prefixes have confirmed.
    fn sweep(&mut self, sweep: &mut Sweep, mut sure: Foothold) -> Step<Blame> {
        let mut last = sure.last.clone();
        self.sought = None;
        let holds = match self.go_on(sweep, &mut last, &mut sure) {
            Ok(true) if last.row > sure.last.row => self.confirm_window(sweep, &last),
            outcome => outcome,
        };
        match holds {
            Ok(true) => return Ok(last),
            // Rows depend on earlier ones, so windows mislead.
            Ok(false) => self.options.windows = false,
            Err(Halt::Outdated) => {}
            Err(stop) => return Err(stop),
        }
        sweep.ahead = None;
        Ok(self.go_back(sure))
    }

    /// Adds culprits for as long as they are of the usual kind. Says whether windows were right.
    fn go_on(&mut self, sweep: &mut Sweep, last: &mut Blame, sure: &mut Foothold) -> Step<bool> {
        // Those that no pass has followed yet, each with its search.
        let mut waiting: Vec<(Blame, Halving)> = Vec::new();
        loop {
            let rest = waiting.last().map_or(&*last, |(blame, _)| blame).rest.clone();
            let search = self.search_ahead(&rest)?;
            let has_passed = search.seen(Verdict::Good).next().is_some();
            for (blame, _) in waiting.drain(..if has_passed { waiting.len() } else { 0 }) {
                self.accept(&blame, search.is_windowed)?;
                *last = blame;
                let is_due = sweep.spent + 2 * last.row <= PREFIX_ALLOWANCE * last.row;
                if search.is_windowed && !is_due {
                    continue;
                } else if search.is_windowed && !self.confirm_window(sweep, last)? {
                    return Ok(false);
                }
                self.findings.cleared = Some(last.before.clone());
                *sure = self.foothold(last.clone());
            }
            let has_room = waiting.len() < MOST_WITHOUT_PASS
                && self.findings.culprits.len() + waiting.len() + 1 < self.most;
            match self.usual_culprit(sweep, &search, rest)?.filter(|_| has_room) {
                Some(blame) => waiting.push((blame, search)),
                None => {
                    sweep.ahead = Some(waiting.into_iter().next().map_or(search, |(_, it)| it));
                    return Ok(true);
                }
            }
        }
    }

    /// Steps into `rest`. If a step fails, finds the row.
    fn search_ahead(&mut self, rest: &Fragment) -> Step<Halving> {
        let mut search = match self.options.windows {
            true => Halving::windows(rest.run.start, self.options.rows),
            false => Halving::within(rest, self.options.rows),
        };
        self.step(&mut search, false)?;
        let failed = search.seen(Verdict::Bad).next_back().cloned();
        if let Some(failed) = failed {
            self.follow_leads(&mut search, &failed)?;
            self.drive(&mut search)?;
            self.score_leads(search.bad);
        }
        Ok(search)
    }

    fn usual_culprit(
        &mut self,
        sweep: &Sweep,
        search: &Halving,
        rest: Fragment,
    ) -> Step<Option<Blame>> {
        let Some(failing) = search.failing().cloned() else { return Ok(None) };
        let starts_part = self.loader.end_of_part(search.bad).is_some();
        if starts_part || !sweep.kinds.contains(&self.loader.kind(&failing, &[search.bad])?) {
            return Ok(None);
        }
        let blame = self.blame(search, rest)?;
        Ok((!blame.is_blank).then_some(Blame { failing, ..blame }))
    }

    /// Adds a culprit after which some rows have loaded.
    fn accept(&mut self, blame: &Blame, is_windowed: bool) -> Step<()> {
        self.runs.keep_latest(RUNS_KEPT);
        if self.options.confirm {
            self.repeat(Role::Confirm, &blame.failing, false)?;
            if !is_windowed {
                self.repeat(Role::Confirm, &blame.before, true)?;
            }
        }
        self.findings.culprits.push(blame.clone());
        self.findings.only_in_windows += usize::from(is_windowed);
        Ok(())
    }

    /// Whether all the rows that were kept before the last culprit load, and fail with it.
    fn confirm_window(&mut self, sweep: &mut Sweep, last: &Blame) -> Step<bool> {
        sweep.spent += 2 * last.row;
        let prefix = Fragment::new(last.before.fixed, last.before.run.start..last.failing.run.end);
        let holds =
            !self.loads(Role::Confirm, &prefix)? && self.loads(Role::Confirm, &last.before)?;
        self.findings.only_in_windows -= usize::from(holds);
        Ok(holds)
    }
}
