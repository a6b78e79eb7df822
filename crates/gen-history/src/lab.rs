//! What the lab holds: the state of each build, and the bad row.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use firstbad_verdict::Result;

use crate::error::LabError;

pub const HIST: &str = "hist";
pub const REF: &str = "ref.csv";
pub const ROWS: &str = "rows.csv";
pub const LOADER: &str = "loader.py";

pub const USUAL_BUILDS: usize = 64;
pub const USUAL_ROWS: usize = 4096;
const USUAL_FIRST_BAD: usize = 41;
const USUAL_BAD_ROW: usize = 2718;

/// What is left open is drawn from the seed, or else is the same every time.
pub struct Puzzle {
    pub seed: Option<u64>,
    /// At least two.
    pub builds: usize,
    /// At least one.
    pub rows: usize,
    pub first_bad: Option<usize>,
    pub bad_row: Option<usize>,
    pub unknown: Option<BTreeSet<usize>>,
    pub healed: BTreeSet<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub has_bug: bool,
    pub starts: bool,
}

#[derive(Debug)]
pub struct Lab {
    pub builds: Vec<Build>,
    pub rows: usize,
    pub bad_row: usize,
}

impl Lab {
    pub fn new(puzzle: &Puzzle) -> Result<Self> {
        let Puzzle { seed, builds, rows, ref healed, .. } = *puzzle;

        // Both are always drawn, so that fixing one with a flag does not move the other.
        let (usual_first_bad, usual_row) = match seed.map(Rng::with_seed) {
            Some(mut rng) => {
                let end = healed.first().map_or(builds, |&first| first.max(2));
                (draw(&mut rng.fork(), 1..end), draw(&mut rng, 1..rows + 1))
            }
            None => (builds * USUAL_FIRST_BAD / USUAL_BUILDS, scaled_bad_row(rows)),
        };
        let first_bad = puzzle.first_bad.unwrap_or(usual_first_bad);
        let bad_row = puzzle.bad_row.unwrap_or_else(|| plain_row(usual_row, rows));

        if let Some(&healed) = healed.first().filter(|&&build| build <= first_bad) {
            return Err(LabError::HealedTooEarly { healed, first_bad }.into());
        }
        let unknown =
            puzzle.unknown.clone().unwrap_or_else(|| usual_unknown(builds, first_bad, healed));
        if let Some(both) = unknown.intersection(healed).next() {
            return Err(LabError::UnknownAndHealed(*both).into());
        }
        let build = |number| Build {
            has_bug: number >= first_bad && !healed.contains(&number),
            starts: !unknown.contains(&number),
        };
        Ok(Self { builds: (0..builds).map(build).collect(), rows, bad_row })
    }

    /// `r07`, with as many digits as the last build needs.
    pub fn name(&self, number: usize) -> String {
        let digits = (self.builds.len() - 1).to_string().len().max(2);
        format!("r{number:0digits$}")
    }
}

/// Draws as `u32`, which gives the same numbers on every platform.
pub fn draw(rng: &mut Rng, range: Range<usize>) -> usize {
    rng.u32(range.start as u32..range.end as u32) as usize
}

fn scaled_bad_row(rows: usize) -> usize {
    (rows as u64 * USUAL_BAD_ROW as u64).div_ceil(USUAL_ROWS as u64) as usize
}

/// The midpoints that a search between `low` and `high` asks on its way to `culprit`.
fn midpoints(mut low: usize, mut high: usize, culprit: usize) -> Vec<usize> {
    let mut asked = Vec::new();
    while high - low > 1 {
        let middle = (low + high) / 2;
        asked.push(middle);
        if middle < culprit { low = middle } else { high = middle }
    }
    asked
}

/// The first row from `wanted` on whose search needs no check of the premise: two of its
/// probes pass and one fails. A file of a few rows has none.
fn plain_row(wanted: usize, rows: usize) -> usize {
    let is_plain = |&row: &usize| {
        let asked = midpoints(0, rows, row);
        let passed = asked.iter().filter(|&&prefix| prefix < row).count();
        passed >= 2 && passed < asked.len()
    };
    (wanted..=rows).chain((1..wanted).rev()).find(is_plain).unwrap_or(wanted)
}

/// One build on the search's path, and up to two that only `verify` meets. None hides the answer.
fn usual_unknown(builds: usize, first_bad: usize, healed: &BTreeSet<usize>) -> BTreeSet<usize> {
    let is_spare = |build: &usize| {
        ![0, builds - 1, first_bad - 1, first_bad].contains(build) && !healed.contains(build)
    };
    let path = midpoints(0, builds - 1, first_bad);
    let Some(on_path) = path.iter().copied().filter(is_spare).take(2).last() else {
        return BTreeSet::new();
    };
    // After the detour, the search asks only between the two builds that flank the unknown one.
    let before = || path.iter().copied().take_while(|&asked| asked != on_path);
    let low = before().filter(|&asked| asked < first_bad).max().unwrap_or(0);
    let high = before().filter(|&asked| asked >= first_bad).min().unwrap_or(builds - 1);
    let (low, high) = if on_path < first_bad { (on_path - 1, high) } else { (low, on_path) };
    let is_off_path =
        |build: &usize| is_spare(build) && !path.contains(build) && !(low..=high).contains(build);
    let elsewhere = [builds / 5, builds * 7 / 8, builds * 2 / 5, builds * 2 / 3];
    elsewhere.into_iter().filter(is_off_path).take(2).chain([on_path]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_chosen_row_takes_twelve_probes_with_two_passes_and_a_failure() {
        for wanted in 1..=USUAL_ROWS {
            let row = plain_row(wanted, USUAL_ROWS);
            // Each of the twelve bits of `row - 1` is a probe, and a set bit is one that passes.
            assert!((2..12).contains(&(row - 1).count_ones()), "{wanted} gave {row}");
        }
        assert_eq!(plain_row(scaled_bad_row(USUAL_ROWS), USUAL_ROWS), USUAL_BAD_ROW);
        assert_eq!(plain_row(scaled_bad_row(1), 1), 1);
    }

    #[test]
    fn the_usual_unknown_builds_never_hide_the_boundary() {
        for builds in 2..=130 {
            for first_bad in 1..builds {
                let unknown = usual_unknown(builds, first_bad, &BTreeSet::new());
                for needed in [0, first_bad - 1, first_bad, builds - 1] {
                    assert!(!unknown.contains(&needed), "{builds} {first_bad} {unknown:?}");
                }
                let path = midpoints(0, builds - 1, first_bad);
                let met = path.iter().filter(|build| unknown.contains(build)).count();
                assert!(met == 1 || (met == 0 && builds < 16), "{builds} {first_bad}");
            }
        }
    }
}
