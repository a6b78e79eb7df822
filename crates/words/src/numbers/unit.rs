//! What a measured number counts.

use firstbad_results::{BisectResult, Excerpt, Run};

use super::figure::figure;

/// Words that are plainly units. So is a word with one of [`PER`] after it.
const UNITS: &str = "ns us µs μs ms s sec secs seconds msec usec nsec milliseconds microseconds \
                     nanoseconds min minutes B bytes bits kB KB KiB MB MiB GB GiB TB TiB kb mb gb \
                     kbytes % Hz kHz MHz GHz fps FPS rps qps tps IOPS Kbps Mbps Gbps cycles \
                     instructions allocations allocs";
const PER: [&str; 6] = ["s", "sec", "min", "op", "iter", "ms"];
/// How a pattern spells the gap beside a number.
const GAPS: [&str; 4] = [r"\s", r"\t", r"\ ", " "];

/// The unit of a search's numbers, as far as its result shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// The command's time, in seconds.
    Time,
    /// As the pattern or the output spells it.
    Named(String),
    #[default]
    Unknown,
}

impl Unit {
    pub fn of(result: &BisectResult) -> Self {
        let Some(settings) = &result.origin.settings else { return Self::Unknown };
        let named = |pattern| in_pattern(pattern).or_else(|| in_outputs(result));
        match settings.judge.metric.as_deref().and_then(named) {
            Some(unit) => Self::Named(unit.to_owned()),
            None if settings.judge.wall_time => Self::Time,
            None => Self::Unknown,
        }
    }

    /// `12.35 ms`, or `1500 bytes`.
    pub fn show(&self, value: f64) -> String {
        self.with(value, |value| match figure(value) {
            plain if plain.contains('e') || !plain.contains('.') => plain,
            decimal => decimal.trim_end_matches('0').trim_end_matches('.').to_owned(),
        })
    }

    /// Two numbers, with every digit if they would otherwise look alike.
    pub fn show_apart(&self, values: [f64; 2]) -> [String; 2] {
        match values.map(|value| self.show(value)) {
            [a, b] if a == b => values.map(|value| self.with(value, |value| value.to_string())),
            shown => shown,
        }
    }

    /// Why a run got its verdict, with the unit after each number.
    pub fn reason(&self, run: &Run) -> String {
        if run.value.is_none() || *self == Self::Unknown {
            return run.reason.clone();
        }
        let word = |word: &str| word.parse().map_or(word.to_owned(), |value| self.show(value));
        run.reason.split(' ').map(word).collect::<Vec<_>>().join(" ")
    }

    fn with(&self, value: f64, digits: impl Fn(f64) -> String) -> String {
        let (value, unit) = match self {
            Self::Unknown => return digits(value),
            Self::Named(unit) => (value, unit.as_str()),
            Self::Time if value == 0.0 || value.abs() >= 1.0 => (value, "s"),
            Self::Time if value.abs() >= 1e-3 => (value * 1e3, "ms"),
            Self::Time => (value * 1e6, "µs"),
        };
        format!("{}{}{unit}", digits(value), if unit == "%" { "" } else { " " })
    }
}

/// The unit that `text` opens with, and what follows it.
fn leading(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"%/_".contains(c));
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    let is_unit = match word.split_once('/') {
        Some((what, per)) => {
            (1..=16).contains(&what.len())
                && what.chars().all(char::is_alphabetic)
                && PER.contains(&per)
        }
        None => UNITS.split(' ').any(|unit| unit == word),
    };
    is_unit.then_some((word, rest))
}

/// As in `took (\d+) ms`, or in `time_ms=(\d+)`.
fn in_pattern(pattern: &str) -> Option<&str> {
    let (before, mut after) = around_group(pattern).filter(|_| !pattern.contains('|'))?;
    while let Some(rest) = GAPS.iter().find_map(|gap| after.strip_prefix(gap)) {
        after = rest.trim_start_matches(['*', '+', '?']);
    }
    // Anything else might go on with the word, as `m?s` does.
    let ends = |rest: &str| {
        rest.is_empty()
            || [" ", "$", ",", r"\b", r"\s", r"\)"].iter().any(|it| rest.starts_with(it))
    };
    let suffix = || {
        let key = before.trim_end().strip_suffix(['=', ':'])?;
        let (unit, rest) = leading(key.rsplit_once('_')?.1)?;
        // `latency_min` is a minimum, and `ops_per_sec` no time.
        (rest.is_empty() && unit != "min" && !key.contains("per_")).then_some(unit)
    };
    leading(after).filter(|(_, rest)| ends(rest)).map(|(unit, _)| unit).or_else(suffix)
}

/// What stands before and after the first group that captures.
fn around_group(pattern: &str) -> Option<(&str, &str)> {
    let (mut chars, mut is_in_class, mut open) = (pattern.char_indices(), false, None);
    while let Some((at, c)) = chars.next() {
        let rest = &pattern[at + c.len_utf8()..];
        let captures = !rest.starts_with('?') || rest.starts_with("?P<") || rest.starts_with("?<");
        match (c, &mut open) {
            ('\\', _) => drop(chars.next()),
            ('[' | ']', _) => is_in_class = c == '[',
            _ if is_in_class => {}
            ('(', None) if captures => open = Some((at, 0)),
            ('(', Some((_, depth))) => *depth += 1,
            (')', Some((start, 0))) => return Some((&pattern[..*start], rest)),
            (')', Some((_, depth))) => *depth -= 1,
            _ => {}
        }
    }
    None
}

/// The unit after each number that was measured, if that is always the same one.
fn in_outputs(result: &BisectResult) -> Option<&str> {
    let sides = [&result.evidence.good, &result.evidence.bad].into_iter().flatten();
    let mut units = sides.flat_map(|side| after_values(side, &result.runs));
    let first = units.next()?;
    first.filter(|_| units.all(|unit| unit == first))
}

fn after_values<'a>(side: &'a Excerpt, runs: &[Run]) -> Vec<Option<&'a str>> {
    let own = runs.iter().filter(|run| run.name == side.name);
    let mut values: Vec<f64> = own.filter_map(|run| run.value).map(f64::abs).collect();
    values.sort_by(f64::total_cmp);
    let (mut rest, mut units) = (side.output.as_str(), Vec::new());
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let from = &rest[start..];
        let end = from.find(|c: char| !c.is_ascii_digit() && c != '.');
        let number;
        (number, rest) = from.split_at(end.unwrap_or(from.len()));
        if number.parse().is_ok_and(|it| values.binary_search_by(|v| v.total_cmp(&it)).is_ok()) {
            units.push(leading(rest.trim_start_matches([' ', '\t'])).map(|(unit, _)| unit));
        }
    }
    units
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_gives_only_what_is_plainly_a_unit() {
        for (pattern, unit) in [
            (r"took ([\d.)]+)\s*ms", Some("ms")),
            (r"(?i)\(x\) (?P<n>\d+(\.\d+)?) MiB/s$", Some("MiB/s")),
            (r"(\d+)% done", Some("%")),
            (r"time_ms=(\d+)", Some("ms")),
            (r"ops_per_sec=(\d+)", None),
            (r"(\d+) s\w+", None),
            (r"(\d+)m?s", None),
            (r"(\d+) samples", None),
            (r"(\d+) ms|(\d+) s", None),
            (r"(\d+", None),
        ] {
            assert_eq!(in_pattern(pattern), unit, "{pattern}");
        }
    }

    #[test]
    fn a_time_is_scaled_and_close_numbers_stay_apart() {
        let shown = [0.000_25, 0.012_345_6, 1.5, 120.0].map(|time| Unit::Time.show(time));
        assert_eq!(shown, ["250 µs", "12.35 ms", "1.5 s", "120 s"]);
        assert_eq!(Unit::Unknown.show_apart([1.00001, 1.00002]), ["1.00001", "1.00002"]);
    }
}
