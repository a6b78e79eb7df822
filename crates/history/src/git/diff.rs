//! A commit's diff for people to read: source files first, and cut to size.

use std::ffi::OsStr;
use std::io::BufRead;
use std::os::unix::ffi::OsStrExt;

use firstbad_search::prior::Focus;
use firstbad_verdict::text::count;

use super::Git;
use super::deadline::within;
use super::stream::{Halt, next_field};

const MOST_FILES: usize = 20;
const MOST_LINES: usize = 300;
const MOST_BYTES: usize = 20 << 10;
/// A file gets an even share of the room that is left, or this part of the whole if that is more.
const LEAST_SHARE: usize = 5;
const LINE_BYTES: u64 = 300;
const PATH_BYTES: u64 = 16 << 10;
const LOCK_FILES: [&str; 4] = [".lock", "-lock.json", "-lock.yaml", "go.sum"];
/// Git takes a larger file for binary, and finds exact renames without unpacking anything.
const DIFF_TREE: &str = "-c core.bigFileThreshold=4m -c core.quotePath=false diff-tree -r --root \
                         --no-commit-id --no-ext-diff --no-textconv -M100% \
                         --ignore-submodules=none";

/// One path, or the two of a rename.
type Change = Vec<Vec<u8>>;

/// `commits` are the first parent, if there is one, and the commit. A line in square brackets says
/// what is left out.
pub fn of(git: &Git, commits: &[&str]) -> Option<String> {
    within(|halt| {
        let diff = Diff { git, commits, halt };
        let (changes, all) = diff.changes()?;
        let (mut text, mut shown) = (String::new(), 0);
        for change in &changes {
            let share = |most: usize, used: usize| {
                let left = most.saturating_sub(used);
                (left > 0).then(|| (left / (changes.len() - shown)).max(most / LEAST_SHARE))
            };
            let room = share(MOST_LINES, text.lines().count()).zip(share(MOST_BYTES, text.len()));
            let Some(patch) = room.and_then(|room| diff.patch(change, room)) else { break };
            text += &patch;
            shown += 1;
        }
        if shown < all {
            text += &format!("[{} left out]\n", count(all - shown, "more file"));
        }
        (shown > 0).then_some(text)
    })
}

struct Diff<'a> {
    git: &'a Git,
    commits: &'a [&'a str],
    halt: &'a Halt,
}

impl Diff<'_> {
    fn stream(
        &self,
        format: &[&str],
        paths: &[Vec<u8>],
        read: impl FnOnce(&mut dyn BufRead) -> bool,
    ) -> bool {
        let words = format.iter().chain(self.commits).copied().chain(["--"]);
        let words = DIFF_TREE.split(' ').chain(words).map(OsStr::new);
        let paths = paths.iter().map(|path| OsStr::from_bytes(path));
        self.git.stream(words.chain(paths), std::iter::empty(), self.halt, read)
    }

    /// Those that say the most, and how many there are in all.
    fn changes(&self) -> Option<(Vec<Change>, usize)> {
        let (mut ranks, mut all) = (<[Vec<Change>; 3]>::default(), 0);
        let is_listed = self.stream(&["-z", "--name-status"], &[], |output| {
            let mut bytes = Vec::new();
            let mut field = || next_field(output, 0, PATH_BYTES, &mut bytes).map(|_| bytes.clone());
            while let Some(status) = field() {
                let paths = if status.starts_with(b"R") { 2 } else { 1 };
                let change: Change = (0..paths).filter_map(|_| field()).collect();
                let rank = &mut ranks[rank(&change)];
                rank.extend((rank.len() < MOST_FILES).then_some(change));
                all += 1;
            }
            true
        });
        is_listed.then(|| (ranks.into_iter().flatten().take(MOST_FILES).collect(), all))
    }

    fn patch(&self, change: &Change, (most_lines, most_bytes): (usize, usize)) -> Option<String> {
        let (mut patch, mut line, mut lines, mut is_cut) = (String::new(), Vec::new(), 0, false);
        let is_whole = self.stream(&["-p"], change, |output| {
            while let Some(goes_on) = next_field(output, b'\n', LINE_BYTES, &mut line) {
                is_cut = lines >= most_lines || patch.len() >= most_bytes;
                if is_cut {
                    patch += "[the rest of this file left out]\n";
                    return false;
                }
                patch += &String::from_utf8_lossy(&line);
                patch += if goes_on { "…\n" } else { "\n" };
                lines += 1;
            }
            true
        });
        (is_whole || is_cut).then_some(patch)
    }
}

pub fn is_lock_file(path: &str) -> bool {
    LOCK_FILES.iter().any(|ending| path.ends_with(ending))
}

/// Sources; then docs, tests and CI; then lock files, and files that only moved.
fn rank(change: &Change) -> usize {
    let [path] = &change[..] else { return 2 };
    let path = String::from_utf8_lossy(path);
    if is_lock_file(&path) { 2 } else { usize::from(!Focus::Sources.covers(&path)) }
}
