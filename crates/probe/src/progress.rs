//! What the user sees while probes run: a line for each, and on a terminal a status line.

use std::collections::BTreeMap;
use std::time::Instant;

use firstbad_cli::console;
use firstbad_cli::text::{count, inline, seconds};
use firstbad_verdict::Verdict;

use crate::Record;

const STREAK: usize = 10;

pub struct Progress {
    /// Whether `good` only means that a probe gave a number, and would mislead.
    pub only_measures: bool,
    jobs: usize,
    timed_probes: usize,
    total_seconds: f64,
    /// How often each reason occurred in the present run of unknowns.
    streak: BTreeMap<String, usize>,
}

impl Progress {
    pub fn new(jobs: usize) -> Self {
        Self {
            only_measures: false,
            jobs,
            timed_probes: 0,
            total_seconds: 0.0,
            streak: BTreeMap::new(),
        }
    }

    /// Reports a probe that is over.
    pub fn tell<P>(&mut self, number: usize, label: impl Fn() -> String, record: &Record<P>) {
        let Some(verdict) = record.verdict.verdict() else {
            console::note(inline(&format!("[{number}] {}: {}", label(), record.verdict)));
            return;
        };
        self.timed_probes += 1;
        self.total_seconds += record.seconds;
        if !console::is_quiet() {
            let time =
                if record.reused { "from the journal".into() } else { seconds(record.seconds) };
            let details = format!(" ({}), {time}, {} left", record.judged.reason, record.left);
            let start = format!("[{number}] {}: ", label());
            if self.only_measures && record.judged.value.is_some() {
                console::note(inline(&format!("{start}ran{details}")));
            } else {
                console::probe_line(&start, verdict, &details);
            }
        }
        if verdict == Verdict::Unknown {
            self.count_unknown(&record.judged.reason);
        } else {
            self.streak.clear();
        }
    }

    fn count_unknown(&mut self, reason: &str) {
        *self.streak.entry(reason.to_owned()).or_default() += 1;
        if self.streak.values().sum::<usize>() == STREAK {
            let reasons =
                self.streak.iter().map(|(why, times)| format!("{times} × {}", inline(why)));
            console::warn(format!(
                "{STREAK} probes in a row were unknown: {}. -v shows their output",
                reasons.collect::<Vec<_>>().join("; ")
            ));
        }
    }

    /// Redraws the status line. What matters most comes first, for narrow terminals.
    pub fn show<'a>(
        &self,
        mut running: impl ExactSizeIterator<Item = (&'a str, Instant)>,
        left: usize,
        probes_to_go: usize,
    ) {
        let others = running.len().saturating_sub(1);
        let Some((label, start)) = running.next() else { return };
        let label: String = label.chars().take(24).collect();
        let mut status = format!("running {label} for {}", seconds(start.elapsed().as_secs_f64()));
        if others > 0 {
            status += &format!(" (+{others})");
        }
        status += &format!(" | {left} left | about {}", count(probes_to_go.max(1), "probe"));
        if self.timed_probes > 0 {
            // A sweep speeds up with its workers, and a search with their logarithm.
            let jobs = self.jobs as f64;
            let speed = if probes_to_go >= left { jobs } else { (jobs + 1.0).log2() };
            let rounds = (probes_to_go.max(1) as f64 / speed).ceil();
            status +=
                &format!(", {}", seconds(rounds * self.total_seconds / self.timed_probes as f64));
        }
        console::set_status(&format!("{status} to go"));
    }
}
