//! Says how long a slow search will take, and when windows would shorten it.

use firstbad_search::rows::{Probe, Sets};
use firstbad_search::{Observation, Search, Watcher};
use firstbad_verdict::text::{count, seconds};

use crate::subject::RowSubject;

/// In seconds: the least time left that is told, the time until it is told again, and the least
/// saving for which windows are named.
const WORTH_TELLING: f64 = 60.0;
const PAUSE: f64 = 300.0;
const WORTH_SAVING: f64 = 120.0;

pub struct Pace<'a> {
    subject: &'a RowSubject<'a>,
    sets: &'a Sets,
    /// The rows and the seconds of the smallest and of the largest run.
    extremes: Option<[(f64, f64); 2]>,
    /// The loader's time until the next note.
    pause: f64,
    may_name_windows: bool,
}

impl<'a> Pace<'a> {
    pub fn new(subject: &'a RowSubject<'a>, sets: &'a Sets, uses_windows: bool) -> Self {
        Self { subject, sets, extremes: None, pause: 0.0, may_name_windows: !uses_windows }
    }

    /// A run takes some time to start, and some for each row. `next` is about to begin.
    fn tell(&mut self, next: &Probe, probes: usize) {
        let Some([small, large]) = self.extremes else { return };
        let has_two_sizes = large.0 > 1.2 * small.0;
        let each_row = match has_two_sizes {
            true => ((large.1 - small.1) / (large.0 - small.0)).max(0.0),
            false => large.1 / large.0.max(1.0),
        };
        let start = (large.1 - each_row * large.0).max(0.0);
        let rows = self.sets.contents(&next.fragment).rows() as f64;
        let rounds = probes as f64 / (self.subject.options.probes.jobs() as f64 + 1.0).log2();
        let time = rounds * (start + each_row * rows);
        if time >= WORTH_TELLING && self.pause <= 0.0 {
            self.pause = PAUSE;
            let (probes, time) = (count(probes, "probe"), seconds(time));
            self.subject.events.note(format!("About {probes} to go, which may take {time}."));
        }
        // Windows add up to the file, and three prefixes follow them.
        let in_windows = (rounds + 2.0) * start + each_row * (large.0 + 3.0 * rows);
        if self.may_name_windows && has_two_sizes && time - in_windows >= WORTH_SAVING {
            self.may_name_windows = false;
            self.subject.events.note(format!(
                "--fragments window feeds the loader far less, and would take about {}, not {}.",
                seconds(in_windows),
                seconds(time)
            ));
        }
    }
}

impl<S: Search<Probe = Probe> + ?Sized> Watcher<S> for Pace<'_> {
    fn next(&mut self, search: &mut S, running: &[Probe], free: usize) -> Vec<Probe> {
        let probes = search.next(running, free);
        probes.first().inspect(|next| self.tell(next, search.probes_to_go()));
        probes
    }

    fn heard(&mut self, _: &S, probe: &Probe, Observation { seconds, .. }: Observation) {
        let run = (self.sets.contents(&probe.fragment).rows() as f64, seconds);
        let [small, large] = self.extremes.get_or_insert([run; 2]);
        *small = if run.0 < small.0 { run } else { *small };
        // A load that fails may stop early, so a longer time also counts as larger.
        *large = if run.1 > large.1 && run.0 > small.0 { run } else { *large };
        self.pause -= seconds;
    }
}
