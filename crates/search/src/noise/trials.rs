//! What each build has answered, and how likely it is to answer at all.
//!
//! The tests of unknown builds hold the cases that these chances must get right.

use std::collections::{BTreeMap, VecDeque};

use super::cells::{Cell, Cells};
use crate::Graph;
use crate::branches::Branches;

/// After this many silent builds with none between them that answers, the rest are not tried.
const STRETCH: usize = 20;
/// The most unknowns in a row that one build is allowed.
const PATIENCE: u32 = 12;
/// What each repeat adds to the least chance of a doubtful build. A repeat always seems to tell a
/// little, and would otherwise win for ever.
const CHANCE_PER_REPEAT: f64 = 0.05;
/// This many runs count as made under the same load.
const RECENT: usize = 4;

/// A build's data: a metric's values, or 1 for each run in the newer state and 0 for the others.
#[derive(Clone, Debug)]
pub struct Sample {
    pub build: usize,
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    sample: Option<usize>,
    unknowns: u32,
    unknowns_in_a_row: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Trials {
    /// A good end that is no ancestor of the bad end may have a level of its own, and so may a branch
    /// with an older change.
    evidence: Vec<bool>,
    tallies: BTreeMap<usize, Tally>,
    /// In the order in which the builds first gave data.
    pub samples: Vec<Sample>,
    pub last: Option<usize>,
    /// The builds of the last few runs that gave data.
    recent: VecDeque<usize>,
    /// The runs since a build was last asked for the first time.
    repeats: u32,
}

impl Trials {
    pub fn new(graph: &Graph, branches: &Branches) -> Self {
        let mut evidence = graph.ancestors(graph.bad_end());
        evidence.iter_mut().zip(0..).for_each(|(counts, build)| *counts &= !branches.hold(build));
        evidence[..graph.builds().start].fill(false);
        Self { evidence, ..Self::default() }
    }

    pub fn record(&mut self, build: usize, value: Option<f64>) {
        self.last = Some(build);
        self.repeats = if self.was_asked(build) { self.repeats + 1 } else { 0 };
        let tally = self.tallies.entry(build).or_default();
        let Some(value) = value else {
            tally.unknowns += 1;
            tally.unknowns_in_a_row += 1;
            return;
        };
        tally.unknowns_in_a_row = 0;
        self.recent.push_front(build);
        self.recent.truncate(RECENT);
        let sample = *tally.sample.get_or_insert_with(|| {
            self.samples.push(Sample { build, values: Vec::new() });
            self.samples.len() - 1
        });
        self.samples[sample].values.push(value);
    }

    pub fn is_evidence(&self, build: usize) -> bool {
        self.evidence.get(build) == Some(&true)
    }

    pub fn was_asked(&self, build: usize) -> bool {
        self.tallies.contains_key(&build)
    }

    pub fn has_data(&self, build: usize) -> bool {
        self.tallies.get(&build).is_some_and(|tally| tally.sample.is_some())
    }

    pub fn is_recent(&self, build: usize) -> bool {
        self.recent.contains(&build)
    }

    /// Those that gave data.
    pub fn runs(&self) -> usize {
        self.samples.iter().map(|sample| sample.values.len()).sum()
    }

    pub fn unknowns(&self) -> usize {
        self.tallies.values().map(|tally| tally.unknowns as usize).sum()
    }

    /// The share of unknowns at builds that can answer. A build's first answer is what shows that
    /// it can, so it does not count.
    fn lapse_rate(&self) -> f64 {
        let able = self.tallies.values().filter(|tally| tally.sample.is_some());
        let unknowns: f64 = able.map(|tally| f64::from(tally.unknowns)).sum();
        let repeats: usize = self.samples.iter().map(|sample| sample.values.len() - 1).sum();
        unknowns / (unknowns + repeats as f64 + 1.0)
    }

    /// For each build, a rough chance that a probe gives data; 0 where none is worth starting.
    pub fn chances(&self, cells: &Cells) -> Vec<f64> {
        let mut chances: Vec<f64> = self.evidence.iter().map(|&is| f64::from(is)).collect();
        let mut silent = vec![false; chances.len()];
        let lapse = self.lapse_rate();
        for (&build, tally) in &self.tallies {
            let in_a_row = tally.unknowns_in_a_row;
            let bad_luck = lapse.powi(in_a_row as i32);
            silent[build] = tally.sample.is_none();
            // Rules of thumb. Each further unknown takes 30% off a build that has answered. One that
            // never has gets a second try, and more while bad luck has a chance of 0.3%.
            chances[build] = match tally.sample {
                _ if in_a_row >= PATIENCE && bad_luck < 0.5 => 0.0,
                Some(_) => 0.7_f64.powi(in_a_row.saturating_sub(1).min(PATIENCE) as i32),
                None if in_a_row == 1 || bad_luck > 0.003 => (0.02 + 3.0 * bad_luck).min(1.0),
                None => 0.0,
            };
        }
        if silent.contains(&true) {
            for cell in &cells.all {
                self.discount_stretch(cell, &silent, &mut chances);
            }
            let least = (f64::from(self.repeats) * CHANCE_PER_REPEAT).min(1.0);
            for (build, chance) in chances.iter_mut().enumerate() {
                if *chance > 0.0 && *chance < least && !self.was_asked(build) {
                    *chance = least;
                }
            }
        }
        chances
    }

    /// Builds that cannot answer come in stretches, so the untried neighbours of silent builds
    /// are doubtful. A cell reaches from one build that answered to the next.
    fn discount_stretch(&self, cell: &Cell, silent: &[bool], chances: &mut [f64]) {
        let builds: Vec<usize> =
            cell.builds().filter(|&b| self.evidence[b] && !self.has_data(b)).collect();
        let marks: Vec<usize> = (0..builds.len()).filter(|&at| silent[builds[at]]).collect();
        let (Some(&first), Some(&last)) = (marks.first(), marks.last()) else { return };
        let coincidence = 0.8 / marks.len().pow(2) as f64;
        // Outside the stretch the chance climbs towards the next answer, which bisects its edge.
        let outside = |distance: usize, gap: usize| {
            coincidence + (1.0 - coincidence) * distance as f64 / (gap + 1) as f64
        };
        for at in 0..first {
            chances[builds[at]] = outside(first - at, first);
        }
        for at in last + 1..builds.len() {
            chances[builds[at]] = outside(at - last, builds.len() - 1 - last);
        }
        let inside = if marks.len() < STRETCH { coincidence } else { 0.0 };
        for pair in marks.windows(2) {
            for at in pair[0] + 1..pair[1] {
                let clearance = (at - pair[0]).min(pair[1] - at);
                chances[builds[at]] = inside * 2.0 * clearance as f64 / (last - first) as f64;
            }
            if pair[1] != last {
                chances[builds[pair[1]]] = 0.0;
            }
        }
    }
}
