//! Says how long a slow search will take, and when windows would shorten it.

use std::ops::Range;

use firstbad_cli::text::{count, seconds};
use firstbad_search::proof::Account;
use firstbad_search::rows::pieces::rows_in;
use firstbad_search::rows::{Options, Probe, RowSearch};
use firstbad_search::{Observation, Search};

use crate::prober::Loader;

/// In seconds: the least time left that is told, the time until it is told again, and the least
/// saving for which windows are named.
const WORTH_TELLING: f64 = 60.0;
const PAUSE: f64 = 300.0;
const WORTH_SAVING: f64 = 120.0;

pub struct Paced<'a> {
    pub search: RowSearch<'a>,
    loader: &'a Loader<'a>,
    /// The rows and the seconds of the smallest and of the largest run.
    extremes: Option<[(f64, f64); 2]>,
    /// The loader's time until the next note.
    pause: f64,
    may_name_windows: bool,
}

impl<'a> Paced<'a> {
    pub fn new(loader: &'a Loader<'a>, options: Options) -> Self {
        let (search, may_name_windows) = (RowSearch::new(&loader.sets, options), !options.windows);
        Self { search, loader, extremes: None, pause: 0.0, may_name_windows }
    }

    /// A run takes some time to start, and some for each row. `next` is about to begin.
    fn tell(&mut self, next: &Probe) {
        let Some([small, large]) = self.extremes else { return };
        let has_two_sizes = large.0 > 1.2 * small.0;
        let each_row = match has_two_sizes {
            true => ((large.1 - small.1) / (large.0 - small.0)).max(0.0),
            false => large.1 / large.0.max(1.0),
        };
        let start = (large.1 - each_row * large.0).max(0.0);
        let (rows, probes) =
            (rows_in(&self.loader.sets.pieces(&next.fragment)) as f64, self.probes_to_go());
        let rounds = probes as f64 / (self.loader.options.probes.jobs() as f64 + 1.0).log2();
        let time = rounds * (start + each_row * rows);
        if time >= WORTH_TELLING && self.pause <= 0.0 {
            self.pause = PAUSE;
            let (probes, time) = (count(probes, "probe"), seconds(time));
            self.loader.events.note(format!("About {probes} to go, which may take {time}."));
        }
        // Windows add up to the file, and three prefixes follow them.
        let in_windows = (rounds + 2.0) * start + each_row * (large.0 + 3.0 * rows);
        if self.may_name_windows && has_two_sizes && time - in_windows >= WORTH_SAVING {
            self.may_name_windows = false;
            self.loader.events.note(format!(
                "--fragments window feeds the loader far less, and would take about {}, not {}.",
                seconds(in_windows),
                seconds(time)
            ));
        }
    }
}

impl Search for Paced<'_> {
    type Probe = Probe;

    fn next(&mut self, running: &[Probe], free: usize) -> Vec<Probe> {
        let probes = self.search.next(running, free);
        probes.first().inspect(|next| self.tell(next));
        probes
    }

    fn record(&mut self, probe: &Probe, observation: Observation) {
        self.search.record(probe, observation);
    }

    fn hear(&mut self, probe: &Probe, observation: Observation, account: &Account) {
        let run = (rows_in(&self.loader.sets.pieces(&probe.fragment)) as f64, account.seconds);
        let [small, large] = self.extremes.get_or_insert([run; 2]);
        *small = if run.0 < small.0 { run } else { *small };
        // A load that fails may stop early, so a longer time also counts as larger.
        *large = if run.1 > large.1 && run.0 > small.0 { run } else { *large };
        self.pause -= account.seconds;
        self.search.hear(probe, observation, account);
    }

    fn take_withdrawn(&mut self) -> Vec<Range<usize>> {
        self.search.take_withdrawn()
    }

    fn matters(&self, probe: &Probe) -> bool {
        self.search.matters(probe)
    }

    fn advance(&mut self) -> bool {
        self.search.advance()
    }

    fn left(&self) -> usize {
        self.search.left()
    }

    fn span(&self) -> Option<[usize; 2]> {
        self.search.span()
    }

    fn probes_to_go(&self) -> usize {
        self.search.probes_to_go()
    }
}
