//! The two kinds of stage: a bisection over rows, and a single probe.

use std::collections::HashSet;

use firstbad_results::Role;

use super::fragment::{Fragment, Probe, SetId};
use super::pieces::{end_of, is_row, rows_before};
use crate::{Observation, Search, Verdict, halvings};

/// A lead that is wrong costs so many probes at the most.
const MOST_FOR_LEADS: usize = 3;

/// Where a [`Halving`] asks. With any plan but the first, its stage may end before the answer.
#[derive(Clone, Debug, Default)]
pub enum Plan {
    #[default]
    Halves,
    /// On both sides of the first of these rows that is still in doubt.
    Leads(Vec<usize>),
    /// At these rows, which ascend, until one fails.
    Steps(Vec<usize>),
}

/// Finds the first row at which a growing fragment fails. Neither end is ever asked.
#[derive(Clone, Debug, Default)]
pub struct Halving {
    role: Role,
    fixed: SetId,
    /// The piece at which every prefix starts.
    start: usize,
    /// Each fragment starts at the rows still in doubt, and is no prefix.
    pub is_windowed: bool,
    /// The last row taken to pass, and the first taken to fail.
    pub good: usize,
    pub bad: usize,
    /// A row to test from both sides before any other.
    pub guess: Option<usize>,
    pub plan: Plan,
    /// Halving keeps to the cuts of these rows, so that leads can only add their own probes.
    pub tree: Option<[usize; 2]>,
    pub verdicts: Vec<(Fragment, Verdict)>,
    /// A fragment that passed, and one within it that failed.
    pub contradiction: Option<[Fragment; 2]>,
}

impl Halving {
    pub fn prefixes(role: Role, fixed: SetId, start: usize, last_row: usize) -> Self {
        Self { role, fixed, start, good: rows_before(start), bad: last_row, ..Self::default() }
    }

    /// The search among the prefixes of `whole`.
    pub fn within(whole: &Fragment, last_row: usize) -> Self {
        Self::prefixes(Role::Search, whole.fixed, whole.run.start, last_row)
    }

    pub fn windows(start: usize, last_row: usize) -> Self {
        let prefixes = Self::prefixes(Role::Search, SetId::default(), start, last_row);
        Self { is_windowed: true, ..prefixes }
    }

    pub fn up_to(&self, row: usize) -> Fragment {
        let start = if self.is_windowed { self.start.max(end_of(self.good)) } else { self.start };
        Fragment::new(self.fixed, start..start.max(end_of(row)))
    }

    /// Whether `fragment` is of this search's kind.
    pub fn owns(&self, fragment: &Fragment) -> bool {
        let starts = self.start..=self.up_to(self.bad).run.start;
        fragment.fixed == self.fixed && starts.contains(&fragment.run.start)
    }

    pub fn seen(&self, verdict: Verdict) -> impl DoubleEndedIterator<Item = &Fragment> {
        self.verdicts.iter().filter(move |seen| seen.1 == verdict).map(|seen| &seen.0)
    }

    /// A fragment that gave no verdict, and that the answer depends on.
    pub fn obstacle(&self) -> Option<&Fragment> {
        self.seen(Verdict::Unknown).find(|fragment| self.is_open(rows_before(fragment.run.end)))
    }

    /// Takes over those verdicts of `other` that are about its own fragments.
    pub fn learn_from(&mut self, other: &Self) {
        for (fragment, verdict) in other.verdicts.iter().cloned() {
            if self.owns(&fragment) {
                self.record(&Probe { role: self.role, fragment }, verdict.into());
            }
        }
    }

    /// The fragment that failed and ends with the row `bad`, if that is the answer.
    pub fn failing(&self) -> Option<&Fragment> {
        let is_over = self.left() == 1 && self.contradiction.is_none();
        self.seen(Verdict::Bad).find(|it| is_over && it.run.end == end_of(self.bad))
    }

    fn is_open(&self, row: usize) -> bool {
        self.good < row && row < self.bad
    }

    /// The rows that cut the gaps between those `running` into the most equal parts.
    fn cuts(&self, running: &[Probe], free: usize) -> Vec<usize> {
        if let (Some([mut low, mut high]), [], 1, 2..) = (self.tree, running, free, self.left()) {
            while !self.is_open(low.midpoint(high)) {
                let middle = low.midpoint(high);
                if middle <= self.good { low = middle } else { high = middle }
            }
            return vec![low.midpoint(high)];
        }
        let mut edges: Vec<_> =
            running.iter().map(|probe| rows_before(probe.fragment.run.end)).collect();
        edges.extend([self.good, self.bad]);
        edges.sort_unstable();
        // Each gap's start, its length, and the parts to cut it into.
        let mut gaps: Vec<_> = edges.windows(2).map(|e| (e[0], e[1] - e[0], 1)).collect();
        for _ in 0..free {
            let divisible = gaps.iter_mut().rev().filter(|(_, length, parts)| length > parts);
            match divisible.max_by_key(|(_, length, parts)| length.div_ceil(*parts)) {
                Some((.., parts)) => *parts += 1,
                None => break,
            }
        }
        let cut = |(start, length, parts)| (1..parts).map(move |n| start + length * n / parts);
        gaps.into_iter().flat_map(cut).collect()
    }
}

impl Search for Halving {
    type Probe = Probe;

    fn next(&mut self, running: &[Probe], free: usize) -> Vec<Probe> {
        if self.contradiction.is_some() || self.obstacle().is_some() {
            return Vec::new();
        }
        let sides = self.guess.into_iter().flat_map(|row| [row - 1, row]);
        let sides: Vec<_> = sides.filter(|&row| self.is_open(row)).collect();
        let (role, mut rows) = match (&self.plan, &sides[..]) {
            (Plan::Halves, []) => (self.role, self.cuts(running, free)),
            (Plan::Halves, _) => (Role::Confirm, sides),
            (Plan::Steps(rows), _) => (self.role, rows.clone()),
            (Plan::Leads(rows), _) => {
                let leads = rows.iter().filter(|&&row| self.good < row && row <= self.bad);
                (self.role, leads.flat_map(|&row| [row, row - 1]).collect())
            }
        };
        let mut asked = HashSet::new();
        rows.retain(|&row| self.is_open(row) && asked.insert(row));
        let left_for_leads = MOST_FOR_LEADS.saturating_sub(self.verdicts.len() + running.len());
        let free = if let Plan::Leads(_) = self.plan { free.min(left_for_leads) } else { free };
        let probes = rows.into_iter().map(|row| Probe { role, fragment: self.up_to(row) });
        probes.filter(|probe| !running.contains(probe)).take(free).collect()
    }

    fn record(&mut self, probe: &Probe, observation: Observation) {
        let (fragment, row) = (probe.fragment.clone(), rows_before(probe.fragment.run.end));
        match observation.verdict {
            Verdict::Good if row < self.bad => self.good = self.good.max(row),
            Verdict::Bad if row > self.good => self.bad = self.bad.min(row),
            Verdict::Good => self.contradiction = Some([fragment.clone(), self.up_to(self.bad)]),
            Verdict::Bad => self.contradiction = Some([self.up_to(self.good), fragment.clone()]),
            Verdict::Unknown => {}
        }
        self.verdicts.push((fragment, observation.verdict));
    }

    fn matters(&self, probe: &Probe) -> bool {
        let end = probe.fragment.run.end;
        (probe.role == self.role || probe.role == Role::Confirm && self.guess.is_some())
            && self.contradiction.is_none()
            && self.owns(&probe.fragment)
            && !is_row(end)
            && self.is_open(rows_before(end))
    }

    fn left(&self) -> usize {
        self.bad - self.good
    }

    fn span(&self) -> Option<[usize; 2]> {
        Some([self.good + 1, self.bad])
    }

    fn probes_to_go(&self) -> usize {
        match &self.plan {
            Plan::Halves => halvings(self.left()),
            Plan::Leads(_) => 2,
            Plan::Steps(rows) => {
                1 + rows.first().map_or(0, |row| halvings(row - rows_before(self.start)))
            }
        }
    }
}

/// Asks for one probe, which therefore runs alone.
#[derive(Clone)]
pub struct Once {
    pub probe: Probe,
    pub verdict: Option<Verdict>,
    /// The first and the last row in doubt if it passes, and if it does not.
    pub doubt: [Option<[usize; 2]>; 2],
}

impl Search for Once {
    type Probe = Probe;

    fn next(&mut self, running: &[Probe], _free: usize) -> Vec<Probe> {
        let is_due = self.verdict.is_none() && running.is_empty();
        is_due.then(|| self.probe.clone()).into_iter().collect()
    }

    fn record(&mut self, _probe: &Probe, observation: Observation) {
        self.verdict = Some(observation.verdict);
    }

    fn matters(&self, probe: &Probe) -> bool {
        self.verdict.is_none() && *probe == self.probe
    }

    fn left(&self) -> usize {
        self.span().map_or(0, |[first, last]| last + 1 - first)
    }

    fn span(&self) -> Option<[usize; 2]> {
        self.doubt[usize::from(self.verdict != Some(Verdict::Good))]
    }
}
