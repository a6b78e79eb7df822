//! The later commits that changed what a suspect did.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;

use super::super::deadline::read_within;
use super::super::objects::{Entry, Objects};
use super::super::program::Args;
use super::lines::{edits, lines};

const MOST_LOG_BYTES: usize = 64 << 20;
/// With more ranges than this, git follows whole files much sooner than their lines.
const MOST_RANGES: usize = 200;
const LOG: &str = "log --no-color --no-ext-diff --no-textconv --no-show-signature --no-follow \
                   --format=%x00%H";

/// A commit, and the share of its lines that are like the suspect's.
pub type Writer = (String, f64);
/// The lines with words that a patch adds, and those that it takes out.
type Changed<'a> = [HashSet<Line<'a>>; 2];
/// A mere number is the same only in its own file, whose name then comes first.
type Line<'a> = (&'a str, &'a str);

pub struct Later<'a> {
    pub objects: &'a Objects,
    /// The suspect's first parent, and the suspect.
    pub suspect: [&'a str; 2],
    pub bad_end: &'a str,
    /// The files that the test was seen to read.
    pub read: &'a BTreeSet<String>,
    pub first_parent: bool,
    /// Whether git has the files of old commits at hand.
    pub has_all_files: bool,
}

impl Later<'_> {
    /// Edits to files that the test did not read do not count, unless it was seen to read none.
    fn edits(&self, trees: [&str; 2]) -> Option<Vec<[Entry; 2]>> {
        let mut files = self.objects.edits(trees, false).ok()?;
        let is_read = |file: &Entry| self.read.contains(&*file.path.to_string_lossy());
        if files.iter().any(|[file, _]| is_read(file)) {
            files.retain(|[older, newer]| is_read(older) || older.mode != newer.mode);
        }
        Some(files)
    }

    /// Those that wrote what the bad end has, and the tree `undone` has not. `None` if git takes too long.
    pub fn writers(&self, undone: &str) -> Option<Vec<Writer>> {
        let (mut ranges, mut whole) = (Vec::new(), Vec::new());
        for [now, undone] in self.edits([self.bad_end, undone])? {
            let is_edit =
                now.mode == undone.mode && self.has_all_files && ranges.len() < MOST_RANGES;
            let texts =
                is_edit.then(|| self.objects.texts([&now, &undone]).ok()).flatten().flatten();
            let flag = |(first, last)| {
                OsString::from_iter([format!("-L{first},{last}:").as_ref(), now.path.as_os_str()])
            };
            match texts.and_then(|[text, undone]| ranges_of(&text, &undone)) {
                Some(own) if own.len() < MOST_RANGES => ranges.extend(own.into_iter().map(flag)),
                _ => whole.push(now.path.into()),
            }
        }
        let log = self.log(&[], ranges)? + &self.log(&["-p", "-U0", "--"], whole)?;
        if log.is_empty() {
            return Some(Vec::new());
        }
        self.compare(&log, |[added, removed], [brought, took]| {
            Some(shared(added, brought) + shared(removed, took))
        })
    }

    pub fn reverters(&self) -> Option<Vec<Writer>> {
        let files = self.edits(self.suspect).filter(|_| self.has_all_files)?;
        let paths = files.into_iter().take(MOST_RANGES).map(|[file, _]| file.path.into());
        let log = self.log(&["--full-history", "-p", "-U0", "--"], paths.collect())?;
        self.compare(&log, |[added, removed], [brought, took]| {
            // Any edit takes out some of the suspect's lines. A revert brings the old ones back.
            let restores = shared(added, took) > 0 || took.is_empty() && added.is_empty();
            Some(shared(added, took) + shared(removed, brought))
                .filter(|&lines| restores && lines > 0)
        })
    }

    fn log(&self, flags: &[&str], places: Vec<OsString>) -> Option<String> {
        let range = format!("{}..{}", self.suspect[1], self.bad_end);
        let main_line = ["--first-parent", "-m"].into_iter().filter(|_| self.first_parent);
        let words = LOG.split(' ').chain(main_line).chain([&*range]).chain(flags.iter().copied());
        let words = words.map(OsString::from).chain(places.iter().cloned());
        if places.is_empty() { Some(String::new()) } else { self.output(words) }
    }

    fn output(&self, words: impl Args) -> Option<String> {
        read_within(&self.objects.reader, words, MOST_LOG_BYTES)
    }

    /// The commits of `log` for which `alike` counts lines, given theirs and the suspect's.
    fn compare(
        &self,
        log: &str,
        alike: for<'a> fn(&Changed<'a>, &Changed<'a>) -> Option<usize>,
    ) -> Option<Vec<Writer>> {
        let patch = ["diff-tree", "-p", "-U0", "-M", "--no-ext-diff", "--no-textconv"];
        let own = self.output(patch.into_iter().chain(self.suspect))?;
        let own = changed_lines(&own);
        let writer = |(id, patch): (&str, &str)| {
            let lines = changed_lines(patch);
            let size = lines.iter().map(HashSet::len).sum::<usize>().max(1);
            Some((id.to_owned(), alike(&lines, &own)? as f64 / size as f64))
        };
        Some(log.split('\0').flat_map(|entry| entry.split_once('\n')).filter_map(writer).collect())
    }
}

fn shared<'a>(some: &HashSet<Line<'a>>, others: &HashSet<Line<'a>>) -> usize {
    some.intersection(others).count()
}

/// The first and the last line, from 1, of each part of `text` that the undo changes. Where it only
/// adds lines, those are their two neighbours, which the edge of a file lacks.
fn ranges_of(text: &[u8], undone: &[u8]) -> Option<Vec<(usize, usize)>> {
    let size = lines(text).len();
    let range = |lines: std::ops::Range<usize>| match lines.is_empty() {
        true => (1..size).contains(&lines.start).then_some((lines.start, lines.start + 1)),
        false => Some((lines.start + 1, lines.end)),
    };
    edits(text, undone).into_iter().map(|edit| range(edit.lines)).collect()
}

/// Without those that it only moves.
fn changed_lines(patch: &str) -> Changed<'_> {
    let [added, removed] = [("+", "+++ "), ("-", "--- ")].map(|(mark, heading)| {
        let (mut file, mut own) = ("", HashSet::new());
        for line in patch.lines() {
            let text = line.strip_prefix(mark).unwrap_or_default().trim();
            if let Some(path) = line.strip_prefix(heading) {
                file = path.rsplit('/').next().unwrap_or(path);
            } else if text.contains(char::is_alphanumeric) {
                own.insert((if text.contains(char::is_alphabetic) { "" } else { file }, text));
            }
        }
        own
    });
    [&added - &removed, &removed - &added]
}
