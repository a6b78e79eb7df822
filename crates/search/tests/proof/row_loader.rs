//! Whole searches of rows, against a simulated loader and file.

use std::collections::HashMap;

use fastrand::Rng;
use firstbad_search::Search;
use firstbad_search::rows::pieces::{Pieces, rows_in};
use firstbad_search::rows::{
    self, Contents, Findings, Fragment, Loader, Options, Probe, Sets, StandIn, Swap,
};
use firstbad_verdict::Result;

use crate::workers::{Said, drive};

/// How many cells a row has. Any two rows differ in all of them.
pub const COLUMNS: usize = 120;

pub fn proving(rows: usize) -> Options {
    let mut options = Options::default();
    (options.rows, options.prove) = (rows, true);
    options
}

pub fn blamed(findings: &Findings) -> Vec<usize> {
    findings.culprits.iter().map(|blame| blame.row).collect()
}

pub fn is_proved(findings: &Findings) -> bool {
    findings.stop.is_none() && findings.ruling.is_some_and(|it| it.is_convicted())
}

/// What a loader is given.
pub struct Fed {
    pub pieces: Vec<Pieces>,
    pub stand_ins: Vec<StandIn>,
    pub swap: Option<Swap>,
    /// How many runs came before.
    pub run: usize,
}

impl Fed {
    /// The row in each place.
    pub fn rows(&self) -> Vec<usize> {
        let places = self.pieces.iter().flat_map(|it| it.start / 2 + 1..=it.end / 2);
        let stand_in = |row| self.stand_ins.iter().find(|it| it.rows.contains(&row));
        places.map(|row| stand_in(row).map_or(row, |it| it.donor)).collect()
    }

    pub fn has(&self, row: usize) -> bool {
        if !self.stand_ins.is_empty() {
            return self.rows().contains(&row);
        }
        let run = self.pieces.partition_point(|run| run.end < 2 * row);
        self.pieces.get(run).is_some_and(|run| run.start < 2 * row)
    }
}

#[derive(Debug)]
pub struct Searched {
    pub findings: Findings,
    pub runs: usize,
    pub rows_fed: usize,
}

/// In the loader's output, `@7` is a lead to row 7, and `#7` names column 7.
struct Simulation<'a, L> {
    sets: &'a Sets,
    loader: L,
    /// The row whose key each row holds.
    references: &'a HashMap<usize, usize>,
    workers: usize,
    rng: Rng,
    counts: (usize, usize),
    rows_fed: usize,
    outputs: Vec<(Fragment, String)>,
}

impl<L> Simulation<'_, L> {
    fn words(&self, failed: &Fragment) -> impl Iterator<Item = &str> {
        self.outputs.iter().rfind(|it| it.0 == *failed).map_or("", |it| &*it.1).split_whitespace()
    }

    fn marked(&self, failed: &Fragment, mark: char) -> Vec<usize> {
        self.words(failed).filter_map(|it| it.strip_prefix(mark)?.parse().ok()).collect()
    }
}

impl<L: FnMut(&Fed) -> Said> Loader for Simulation<'_, L> {
    fn run(&mut self, stage: &mut dyn Search<Probe = Probe>) -> Result<()> {
        let judge = |Probe { fragment, .. }: &Probe, run| {
            let Contents { pieces, stand_ins, swap, .. } = self.sets.contents(fragment);
            let fed = Fed { pieces, stand_ins, swap, run };
            let said = (self.loader)(&fed);
            self.rows_fed += rows_in(&fed.pieces);
            self.outputs.push((fragment.clone(), said.2.clone()));
            said
        };
        drive(stage, self.workers, &mut self.rng, judge, &mut self.counts);
        Ok(())
    }

    fn values(&self, row: usize) -> Result<Vec<String>> {
        Ok([row]
            .into_iter()
            .chain(self.references.get(&row).copied())
            .map(|it| it.to_string())
            .collect())
    }

    fn is_in_another_column(&self, row: usize, _: usize) -> Result<bool> {
        Ok(self.references.contains_key(&row))
    }

    fn leads(&self, failed: &Fragment) -> Result<Vec<usize>> {
        Ok(self.marked(failed, '@'))
    }

    fn kind(&self, failed: &Fragment, _: &[usize]) -> Result<String> {
        Ok(Vec::from_iter(self.words(failed).filter(|it| !it.contains(char::is_numeric))).join(" "))
    }

    fn differences(&self, _: [usize; 2], failed: Option<&Fragment>) -> Result<Vec<usize>> {
        Ok(failed.map_or_else(|| (1..=COLUMNS).collect(), |failed| self.marked(failed, '#')))
    }
}

pub fn searched(options: Options, workers: usize, loader: impl FnMut(&Fed) -> Said) -> Searched {
    searched_with(options, workers, &HashMap::new(), loader)
}

pub fn searched_with(
    options: Options,
    workers: usize,
    references: &HashMap<usize, usize>,
    loader: impl FnMut(&Fed) -> Said,
) -> Searched {
    let (sets, rng, outputs) = (&Sets::default(), Rng::with_seed(workers as u64), Vec::new());
    let mut it =
        Simulation { sets, loader, references, workers, rng, counts: (0, 0), rows_fed: 0, outputs };
    Searched {
        findings: rows::search(&mut it, sets, options),
        runs: it.counts.0,
        rows_fed: it.rows_fed,
    }
}

/// The same for a loader that gets the fragment's rows, and how many runs came before.
pub fn search(
    options: Options,
    workers: usize,
    mut loader: impl FnMut(&[usize], usize) -> Said,
) -> (Findings, usize) {
    let searched = searched(options, workers, |fed| loader(&fed.rows(), fed.run));
    (searched.findings, searched.runs)
}
