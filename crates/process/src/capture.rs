//! What we keep of a command's output as it streams by: its end, its log, and what judges look for.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use firstbad_search::failure::abridge;
use firstbad_verdict::{Event, Events, IoContext, Result};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::lines::{Line, Lines};
use crate::messages::ProcessError;

/// How far before its end the output is searched for complaints.
const TAIL_BYTES: usize = 256 << 10;
const STDOUT: usize = 0;

/// What to look for in each line.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watch {
    /// The pattern of `--match`.
    pub pattern: Option<String>,
    /// The pattern of `--metric`.
    pub metric: Option<String>,
    /// Lines `total=<integer>` on stdout.
    pub totals: bool,
}

/// What was found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    /// The end of stdout and stderr together, after the last complaints before it; cleaned.
    pub tail: String,
    /// The same for comparing failures, with what only looks like a credential left in.
    pub printed: String,
    pub matched: bool,
    /// The first group of the metric's last match.
    pub number: Option<String>,
    /// The totals in their shortest spelling: none, one, or the first two that disagree.
    pub totals: Vec<String>,
}

pub struct Capture<'a> {
    tail: VecDeque<u8>,
    log: Option<(File, &'a Path)>,
    events: &'a Events,
    /// Whether they are told the output as it comes.
    echo: bool,
    streams: [Lines; 2],
    watcher: Watcher,
}

impl<'a> Capture<'a> {
    /// Appends to `log`, so that a setup and its command share one.
    pub fn new(
        watch: &Watch,
        log: Option<&'a Path>,
        events: &'a Events,
        echo: bool,
    ) -> Result<Self> {
        let open = |path| {
            let file = File::options().create(true).append(true).open(path);
            file.map(|file| (file, path)).cannot("write the log", path)
        };
        let compile = |pattern: &Option<String>| {
            pattern.as_deref().map(Regex::new).transpose().map_err(ProcessError::Pattern)
        };
        let watcher = Watcher {
            pattern: compile(&watch.pattern)?,
            metric: compile(&watch.metric)?,
            totals: watch.totals,
            seen: Seen::default(),
        };
        let log = log.map(open).transpose()?;
        Ok(Self { tail: VecDeque::new(), log, events, echo, streams: Default::default(), watcher })
    }

    pub fn take(&mut self, stream: usize, chunk: &[u8]) -> Result<()> {
        if let Some((file, path)) = &mut self.log {
            file.write_all(chunk).cannot("write the log", path)?;
        }
        self.echo.then(|| self.events.tell(Event::Output(chunk)));
        self.tail.extend(&chunk[chunk.len().saturating_sub(TAIL_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        if self.watcher.is_looking() {
            self.streams[stream].feed(chunk, |line| self.watcher.inspect(stream, &line));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Seen {
        for (stream, lines) in self.streams.iter_mut().enumerate() {
            lines.finish(|line| self.watcher.inspect(stream, &line));
        }
        if self.echo && self.tail.back().is_some_and(|&last| last != b'\n') {
            self.events.tell(Event::Output(b"\n"));
        }
        // Before it is cut, which could leave half of a secret.
        let tail = String::from_utf8_lossy(self.tail.make_contiguous());
        let [printed, tail] = self.events.secrets.compared_and_cleaned(&tail);
        Seen { printed: abridge(&printed), tail: abridge(&tail), ..self.watcher.seen }
    }
}

struct Watcher {
    pattern: Option<Regex>,
    metric: Option<Regex>,
    totals: bool,
    seen: Seen,
}

impl Watcher {
    fn is_looking(&self) -> bool {
        self.totals || self.metric.is_some() || self.pattern.is_some()
    }

    fn inspect(&mut self, stream: usize, line: &Line) {
        // As text, so that `.` also matches a byte of another encoding.
        let text = String::from_utf8_lossy(line.bytes);
        let line = &Line { bytes: text.as_bytes(), ..*line };
        // The cut edge of a piece must not pass for the start or the end of a line.
        let from = usize::from(!line.has_start);
        let is_whole = |end: usize| line.has_end || end < line.bytes.len();
        if let Some(pattern) = self.pattern.as_ref().filter(|_| !self.seen.matched) {
            self.seen.matched = pattern.find_at(line.bytes, from).is_some_and(|found| {
                is_whole(found.end()) || matches_before_the_cut(pattern, line.bytes, from)
            });
        }
        if let Some(metric) = &self.metric {
            let whole = metric.captures_iter(line.bytes).filter(|groups| {
                groups.get(0).is_some_and(|all| all.start() >= from && is_whole(all.end()))
            });
            if let Some(groups) = whole.last() {
                let number = groups.get(1).map(|group| group.as_bytes());
                self.seen.number = number.map(|bytes| String::from_utf8_lossy(bytes).into_owned());
            }
        }
        if self.totals
            && stream == STDOUT
            && line.has_start
            && line.has_end
            && self.seen.totals.len() < 2
            && let Some(total) = total(line.bytes).filter(|new| !self.seen.totals.contains(new))
        {
            self.seen.totals.push(total);
        }
    }
}

/// Whether a match that runs up to the cut, as `error.*` does, would also hold without it.
fn matches_before_the_cut(pattern: &Regex, piece: &[u8], from: usize) -> bool {
    pattern.shortest_match_at(piece, from).is_some_and(|end| end < piece.len())
}

fn total(line: &[u8]) -> Option<String> {
    let after_name = line.trim_ascii_start().strip_prefix(b"total")?;
    integer(after_name.trim_ascii_start().strip_prefix(b"=")?)
}

/// The shortest spelling of an integer of any size.
pub fn integer(text: &[u8]) -> Option<String> {
    let (sign, digits) = match text.trim_ascii() {
        [b'-', digits @ ..] => ("-", digits),
        [b'+', digits @ ..] | digits => ("", digits),
    };
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    Some(match String::from_utf8_lossy(digits).trim_start_matches('0') {
        "" => "0".to_owned(),
        digits => format!("{sign}{digits}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(watch: &Watch, output: &[u8], chunk: usize) -> Seen {
        let events = Events::default();
        let mut capture = Capture::new(watch, None, &events, false).unwrap();
        output.chunks(chunk).for_each(|chunk| capture.take(STDOUT, chunk).unwrap());
        capture.finish()
    }

    fn matching(pattern: &str) -> Watch {
        Watch { pattern: Some(pattern.to_owned()), ..Watch::default() }
    }

    #[test]
    fn totals_are_whole_lines_however_the_output_is_cut() {
        let watch = Watch { totals: true, ..Watch::default() };
        let output = b"subtotal=3\ntotal=3.5\n\xff\n total = +007 \r\ntotal=7\ntotal=\ntotal=-0";
        for chunk in 1..output.len() {
            assert_eq!(seen(&watch, output, chunk).totals, ["7", "0"]);
        }
    }

    #[test]
    fn a_very_long_line_matches_as_a_short_one_would() {
        let line = |needle_at| {
            let mut line = vec![b'x'; 3 << 20];
            line.splice(needle_at..needle_at, *b"needle");
            [b"a", &line[..], b"z"].concat()
        };
        for at in [0, (17 << 16) - 3, (3 << 20) - 1] {
            assert!(seen(&matching("needle.*"), &line(at), 1 << 16).matched, "{at}");
        }
        assert!(!seen(&matching("^x|x$"), &line(5), 1 << 16).matched);
    }

    #[test]
    fn a_pattern_matches_across_bytes_that_are_not_utf8() {
        assert!(seen(&matching("^x.y$"), b"x\xe9y\n", 2).matched);
    }

    #[test]
    fn the_metric_is_the_last_match() {
        let watch = Watch { metric: Some(r"t=(\S+)".to_owned()), ..Watch::default() };
        assert_eq!(seen(&watch, b"t=1\nt=2 t=3\r\nend", 4).number.as_deref(), Some("3"));
    }
}
