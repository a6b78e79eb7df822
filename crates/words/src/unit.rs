//! What a measured number counts.

use std::collections::HashSet;

use firstbad_results::{BisectResult, Case, Probe};
use regex::Regex;

/// A word that is plainly a unit, or any with a rate after it, up to where the word ends.
const UNIT: &str = r"(?x) ( ns|us|µs|μs|ms|s|secs?|seconds|[mun]sec|(?:milli|micro|nano)seconds
    | min|minutes|B|bytes|bits|kB|[KMGT]i?B|[kmg]b|kbytes|%|[kMG]?Hz|fps|FPS|[rqt]ps|IOPS|[KMG]bps
    | cycles|instructions|allocations|allocs | \p{Alphabetic}{1,16} / (?:s|sec|min|op|iter|ms) )";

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
    /// With a metric this compiles patterns, so ask once for a whole list.
    pub fn of(case: &Case) -> Self {
        let Some(settings) = &case.origin.settings else { return Self::Unknown };
        let named = |pattern| in_pattern(pattern).or_else(|| in_outputs(case.history_result()?));
        match settings.judge.metric.as_deref().and_then(named) {
            Some(unit) => Self::Named(unit.to_owned()),
            None if settings.judge.wall_time => Self::Time,
            None => Self::Unknown,
        }
    }

    /// `12.35 ms`, or `1500 bytes`.
    pub fn show(&self, value: f64) -> String {
        self.with(value, figure)
    }

    /// Two numbers, with every digit if they would otherwise look alike.
    pub fn show_apart(&self, values: [f64; 2]) -> [String; 2] {
        match values.map(|value| self.show(value)) {
            [a, b] if a == b => values.map(|value| self.with(value, |value| value.to_string())),
            shown => shown,
        }
    }

    /// Why a run got its verdict, with the unit after each number.
    pub fn reason(&self, run: &Probe) -> String {
        if run.value.is_none() || *self == Self::Unknown {
            return run.reason.to_owned();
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

/// Four significant digits: more would be noise.
fn figure(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e9).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    let decimals = (3.0 - value.abs().log10().floor()).clamp(0.0, 7.0) as usize;
    format!("{value:.decimals$}").parse().unwrap_or(value).to_string()
}

/// The unit in `text`, where it stands between these two patterns.
fn between<'a>(before: &str, after: &str, text: &'a str) -> Option<&'a str> {
    let pattern = Regex::new(&format!("{before}(?:{UNIT}){after}")).ok()?;
    Some(pattern.captures(text)?.get(1)?.as_str())
}

/// As in `took (\d+) ms`, or in `time_ms=(\d+)`.
fn in_pattern(pattern: &str) -> Option<&str> {
    let (before, after) = around_group(pattern).filter(|_| !pattern.contains('|'))?;
    // Any other end might go on with the word, as `m?s` does.
    let following = between(r"^(?:(?:\\[st ]| )[*+?]*)*", r"(?:$|[ $,]|\\[bs)])", after);
    // `latency_min` is a minimum, and `ops_per_sec` no time.
    let suffix = between("_", r"[=:]\s*$", before).filter(|_| !before.contains("per_"));
    following.or(suffix.filter(|unit| *unit != "min"))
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
    let numbers = Regex::new(r"([0-9][0-9.]*)[ \t]*([\w%/&&\D]*)").ok()?;
    let mut units = HashSet::new();
    for side in result.evidence.good.iter().chain(&result.evidence.bad) {
        let own = result.runs.iter().filter(|run| run.name == side.name);
        let values: HashSet<_> = own.filter_map(|run| Some(run.value?.abs().to_bits())).collect();
        let is_value = |text: &str| text.parse().is_ok_and(|n: f64| values.contains(&n.to_bits()));
        let found = numbers.captures_iter(&side.output).map(|groups| groups.extract().1);
        units.extend(found.filter(|[number, _]| is_value(number)).map(|[_, unit]| unit));
    }
    between("^", "$", units.iter().next().filter(|_| units.len() == 1)?)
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
