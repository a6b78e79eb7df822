//! A number from each probe, and the thresholds that make a verdict of it.

use firstbad_cli::{Args, Error, Result};
use firstbad_probe::flags::pattern;
use firstbad_probe::{Judged, Report};
use firstbad_verdict::Verdict;

use crate::flags::{BAD_ABOVE, BAD_BELOW, MATCH, METRIC, WALL_TIME};

#[derive(Clone)]
pub struct Measure {
    /// The pattern of `--metric`; without one, the number is the command's time.
    pub pattern: Option<String>,
    pub bad_above: Option<f64>,
    pub bad_below: Option<f64>,
}

impl Measure {
    pub fn from_args(args: &Args) -> Result<Option<Self>> {
        args.at_most_one(&[METRIC, WALL_TIME, MATCH])?;
        if !args.has(&METRIC) && !args.has(&WALL_TIME) {
            args.forbid(&[BAD_ABOVE, BAD_BELOW], "needs --metric or --wall-time")?;
            return Ok(None);
        }
        let pattern = match pattern(args, &METRIC)? {
            Some((_, 0)) => {
                let example = r"'took ([0-9.]+) ms'";
                let why = format!("--metric needs a group around the number, as in {example}");
                return Err(Error::Usage(why));
            }
            found => found.map(|(pattern, _)| pattern),
        };
        let bad_above = args.read(&BAD_ABOVE, "a number", finite)?;
        let bad_below = args.read(&BAD_BELOW, "a number", finite)?;
        if bad_below.zip(bad_above).is_some_and(|(below, above)| below > above) {
            return Err(Error::Usage(
                "--bad-below is over --bad-above, so nothing is good".to_owned(),
            ));
        }
        Ok(Some(Self { pattern, bad_above, bad_below }))
    }

    pub fn has_threshold(&self) -> bool {
        self.bad_above.is_some() || self.bad_below.is_some()
    }

    /// Judges a command that passed. Without a threshold, `good` only says that it gave a number.
    pub fn verdict(&self, report: &Report) -> Judged {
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

fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}
