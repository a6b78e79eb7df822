//! A number from each probe, and the thresholds that make a verdict of it.

use firstbad_process::Report;
use firstbad_verdict::Verdict;

use crate::Judged;

#[derive(Clone, Debug, Default)]
pub struct Measure {
    /// The pattern of `--metric`; without one, the number is the command's time.
    pub pattern: Option<String>,
    pub bad_above: Option<f64>,
    pub bad_below: Option<f64>,
}

impl Measure {
    pub fn has_threshold(&self) -> bool {
        self.bad_above.is_some() || self.bad_below.is_some()
    }

    /// Judges a command that passed. Without a threshold, `good` only says that it gave a number.
    pub(crate) fn verdict(&self, report: &Report) -> Judged {
        let value = match (&self.pattern, &report.seen.number) {
            (None, _) => Ok((report.seconds * 1e6).round() / 1e6),
            (_, Some(text)) => finite(text).ok_or_else(|| {
                let start: String = text.chars().take(40).collect();
                format!("--metric found `{start}`, which is no plain finite number")
            }),
            (_, None) => Err("no line matches --metric".to_owned()),
        };
        let value = match value {
            Ok(value) => value,
            Err(why) => return Judged::of(report, Verdict::Unknown, why),
        };
        let (verdict, reason) = match (self.bad_above, self.bad_below) {
            (Some(most), _) if value > most => (Verdict::Bad, format!("{value} is above {most}")),
            (_, Some(least)) if value < least => {
                (Verdict::Bad, format!("{value} is below {least}"))
            }
            _ => (Verdict::Good, format!("measured {value}")),
        };
        Judged { value: Some(value), ..Judged::of(report, verdict, reason) }
    }
}

pub fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}
