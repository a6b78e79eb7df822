//! What the user sees while probes run: a line for each, and on a terminal a status line.

use std::sync::Mutex;

use firstbad_verdict::text::{clipped, count, inline, seconds};
use firstbad_verdict::{Event, Events, lock};

use super::lines;

const SUBJECT_CHARS: usize = 60;

/// Events that are shown on stderr.
pub fn events() -> Events {
    let progress = Mutex::new(Progress::default());
    Events::new(move |event| lock(&progress).show(event))
}

#[derive(Default)]
struct Progress {
    timed_probes: usize,
    total_seconds: f64,
}

impl Progress {
    fn show(&mut self, event: Event) {
        match event {
            Event::Note(text) => lines::note(text),
            Event::Warning(text) => lines::warning(text),
            Event::Output(bytes) => lines::echo(bytes),
            Event::Idle => lines::clear_status(),
            Event::Probed {
                number,
                label,
                verdict,
                is_measurement,
                reason,
                subject,
                seconds: time,
                stages,
                reused,
                left,
            } => {
                let start = format!("[{number}] {label}: ");
                let Some(verdict) = verdict.verdict() else {
                    return lines::note(inline(&format!("{start}{verdict}")));
                };
                self.timed_probes += 1;
                self.total_seconds += time;
                let time = match stages.map(|stages| stages.map(seconds)) {
                    _ if reused => "from the journal".to_owned(),
                    Some([setup, test]) => format!("setup {setup}, test {test}"),
                    None => seconds(time),
                };
                let subject = subject.map(|it| format!(" | {}", clipped(it, SUBJECT_CHARS)));
                let details =
                    format!(" ({reason}), {time}, {left} left{}", subject.unwrap_or_default());
                match is_measurement {
                    true => lines::note(inline(&format!("{start}ran{details}"))),
                    false => lines::probe_line(&start, verdict, &details),
                }
            }
            // What matters most comes first, for narrow terminals.
            Event::Waiting { label, time, running, jobs, left, probes_to_go } => {
                let label: String = label.chars().take(24).collect();
                let mut status = format!("running {label} for {}", seconds(time.as_secs_f64()));
                if running > 1 {
                    status += &format!(" (+{})", running - 1);
                }
                status +=
                    &format!(" | {left} left | about {}", count(probes_to_go.max(1), "probe"));
                if self.timed_probes > 0 {
                    // A sweep speeds up with its workers, and a search with their logarithm.
                    let jobs = jobs as f64;
                    let speed = if probes_to_go >= left { jobs } else { (jobs + 1.0).log2() };
                    let rounds = (probes_to_go.max(1) as f64 / speed).ceil();
                    let each = self.total_seconds / self.timed_probes as f64;
                    status += &format!(", {}", seconds(rounds * each));
                }
                lines::set_status(&format!("{status} to go"));
            }
        }
    }
}
