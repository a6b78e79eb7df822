//! The later commits that wrote what an undo takes back.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;

use firstbad_verdict::Result;

use super::super::deadline::read_within;
use super::super::objects::{Entry, Objects};
use super::lines::{edits, lines};

const MOST_LOG_BYTES: usize = 64 << 20;
/// With more ranges than this, git follows whole files much sooner than their lines.
const MOST_RANGES: usize = 200;
const LOG: &str = "log --no-color --no-ext-diff --no-textconv --no-show-signature --no-follow \
                   --format=%x00%H";

/// A commit, whether it looks like a revert of the culprit, and how much it has of that or of a repeat.
pub type Writer = (String, bool, f64);

pub struct Undo<'a> {
    /// The culprit's first parent, and the culprit.
    pub culprit: [&'a str; 2],
    /// The bad end, and the same without the culprit.
    pub end: [&'a str; 2],
    /// More flags for `git log`.
    pub flags: &'a [&'a str],
    /// Whether git has the files of old commits at hand.
    pub follows_lines: bool,
}

impl Objects {
    /// The newest first. `None` if git takes too long. Edits to files that the test did not `read`
    /// do not count, unless it was seen to read none of them.
    pub(super) fn writers(
        &self,
        undo: &Undo,
        read: &BTreeSet<String>,
    ) -> Result<Option<Vec<Writer>>> {
        let mut files = self.edits(undo.end, false)?;
        let is_read = |file: &Entry| read.contains(&*file.path.to_string_lossy());
        if files.iter().any(|[now, _]| is_read(now)) {
            files.retain(|[now, undone]| is_read(now) || now.mode != undone.mode);
        }
        let (mut ranges, mut whole) = (Vec::new(), Vec::new());
        for [now, undone] in &files {
            let is_edit =
                now.mode == undone.mode && undo.follows_lines && ranges.len() < MOST_RANGES;
            let texts = is_edit.then(|| self.texts([now, undone])).transpose()?.flatten();
            match texts.and_then(|[text, undone]| ranges_of(&text, &undone)) {
                Some(own) if own.len() < MOST_RANGES => {
                    let flag = |(first, last)| {
                        [format!("-L{first},{last}:").into(), now.path.clone().into()]
                    };
                    ranges.extend(
                        own.into_iter().map(|it| OsString::from_iter::<[OsString; 2]>(flag(it))),
                    );
                }
                _ => whole.push(OsString::from(&now.path)),
            }
        }
        let range = format!("{}..{}", undo.culprit[1], undo.end[0]);
        let log = |more: Vec<OsString>| {
            let words = LOG.split(' ').chain(undo.flags.iter().copied()).chain([&*range]);
            read_within(&self.reader, words.map(OsString::from).chain(more), MOST_LOG_BYTES)
        };
        let by_path = ["-p", "-U0", "--"].map(OsString::from).into_iter().chain(whole.clone());
        let logs = [
            (!ranges.is_empty()).then(|| log(ranges)),
            (!whole.is_empty()).then(|| log(by_path.collect())),
        ];
        let Some(logs) = Option::<Vec<String>>::from_iter(logs.into_iter().flatten()) else {
            return Ok(None);
        };

        let own = self.diff(&["-p", "-U0", "-M"], undo.culprit)?;
        let own = String::from_utf8_lossy(&own);
        let (own, mut writers) = (changed_lines(&own), Vec::<Writer>::new());
        for (id, patch) in
            logs.iter().flat_map(|log| log.split('\0')).flat_map(|it| it.split_once('\n'))
        {
            let ([added, removed], [brought, took]) = (changed_lines(patch), &own);
            let shared = |a: &HashSet<&str>, b: &HashSet<&str>| a.intersection(b).count();
            let repeats = shared(&added, brought) + shared(&removed, took);
            // Any edit takes out some of the culprit's lines. A revert also brings the old ones back.
            let restores = shared(&added, took) > 0 || added.is_empty();
            let reverts =
                usize::from(restores) * (shared(&added, took) + shared(&removed, brought));
            let likeness =
                repeats.max(reverts) as f64 / (added.len() + removed.len()).max(1) as f64;
            writers.push((id.to_owned(), reverts > repeats, likeness));
        }
        Ok(Some(writers))
    }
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

/// The lines with words that a patch adds, and those that it takes out, but for those that it moves.
fn changed_lines(patch: &str) -> [HashSet<&str>; 2] {
    let [added, removed] = [("+", "+++ "), ("-", "--- ")].map(|(mark, heading)| {
        let own = patch
            .lines()
            .filter(|it| !it.starts_with(heading))
            .flat_map(|it| it.strip_prefix(mark));
        HashSet::from_iter(own.map(str::trim).filter(|it| it.contains(char::is_alphanumeric)))
    });
    [&added - &removed, &removed - &added]
}
