//! What git says of each commit's message, files and diffs. Whatever it cannot say is left out.

use std::collections::BTreeSet;
use std::io::BufRead;
use std::sync::{Mutex, MutexGuard, OnceLock};

use firstbad_search::prior::{Changes, Words};
use firstbad_verdict::lock;

use super::Git;
use super::stream::{Halt, next_field};
use crate::History;

/// The rest of a longer message, path or line is passed over.
const LONGEST_FIELD: u64 = 16 << 10;
/// Git tries each pathspec on each entry of a tree, so more would cost more than they save.
const MOST_PATHSPECS: usize = 64;
/// Git takes a file over this size for binary, and does not unpack it.
const DIFF_SETTINGS: [&str; 4] = ["-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false"];
const DIFF_TREE: [&str; 5] =
    ["diff-tree", "--stdin", "-r", "--no-renames", "--ignore-submodules=none"];

/// The changes of a history's commits. One thread reads them, while others look or call a halt.
pub struct Log<'a> {
    history: &'a History,
    git: Git,
    /// A merge only repeats what its branch changed, unless the branches are not searched.
    builds: OnceLock<Vec<usize>>,
    changes: Mutex<Changes>,
    halt: Halt,
}

impl<'a> Log<'a> {
    /// Nothing is read yet. `None` for a history that is not git's.
    pub fn new(history: &'a History) -> Option<Self> {
        let repository = &history.git()?.repository;
        let git = repository.git.for_objects(&repository.git_dirs[0]);
        let (builds, changes, halt) = Default::default();
        Some(Self { history, git, builds, changes, halt })
    }

    /// Leaves out all but these `candidates`, which ascend. Call it before anything is read.
    pub fn confine(&self, candidates: impl Iterator<Item = usize>) -> &[usize] {
        let graph = &self.history.graph;
        self.builds.get_or_init(|| candidates.filter(|&it| graph.parents(it).len() < 2).collect())
    }

    pub fn changes(&self) -> MutexGuard<'_, Changes> {
        lock(&self.changes)
    }

    /// Ends the reading, now and for good.
    pub fn halt(&self) {
        self.halt.call();
    }

    /// Reads every commit's message and files. False if it could not.
    pub fn list(&self) -> bool {
        let all = self.confine(self.history.graph.candidates());
        *self.changes() = Changes::new(all.len());
        let format =
            ["--root", "--always", "-z", "--name-only", "--encoding=UTF-8", "--format=%x00%B"];
        let read = |output: &mut dyn BufRead| {
            let (mut builds, mut field, mut is_first_file) = (all.iter(), Vec::new(), false);
            while next_field(output, 0, LONGEST_FIELD, &mut field).is_some() {
                // No path is empty, so an empty field opens a commit.
                if field.is_empty() {
                    let Some(&build) = builds.next() else { return false };
                    next_field(output, 0, LONGEST_FIELD, &mut field);
                    self.changes().add_commit(build, &field);
                    is_first_file = true;
                    continue;
                }
                let path = &field[usize::from(std::mem::take(&mut is_first_file))..];
                if !self.changes().add_file(&String::from_utf8_lossy(path)) {
                    return false;
                }
            }
            builds.next().is_none()
        };
        self.git.stream(DIFF_TREE.iter().chain(&format), self.lines(all), &self.halt, read)
    }

    /// Reads the diffs that it lacks of the files in focus, given those that the test has `read`.
    pub fn diff(&self, read: &BTreeSet<String>) {
        let (builds, files) = {
            let changes = self.changes();
            changes.missing_diffs(changes.focus(read))
        };
        if builds.is_empty() {
            return;
        }
        let format = ["--root", "-p", "-U0", "--no-prefix", "--"];
        let pathspecs = pathspecs(&files);
        let words = DIFF_SETTINGS.into_iter().chain(DIFF_TREE).chain(format);
        let words = words.chain(pathspecs.iter().map(String::as_str));
        let read = |output: &mut dyn BufRead| self.take_diffs(output, &builds, &files);
        self.git.stream(words, self.lines(&builds), &self.halt, read);
    }

    fn take_diffs(
        &self,
        output: &mut dyn BufRead,
        builds: &[usize],
        files: &BTreeSet<String>,
    ) -> bool {
        let (mut later, mut build, mut line) = (builds.iter().copied(), None, Vec::new());
        let (mut file, mut words, mut is_in_hunks) = (None::<&String>, Words::default(), false);
        loop {
            let goes_on = next_field(output, b'\n', LONGEST_FIELD, &mut line).is_some();
            let names = line.strip_prefix(b"diff --git ");
            let is_id = line.len() >= 40 && line.iter().all(u8::is_ascii_hexdigit);
            if names.is_none() && !is_id && goes_on {
                is_in_hunks |= line.starts_with(b"@@");
                if is_in_hunks && file.is_some() && words.count() < Changes::DIFF_WORDS {
                    words.add(&line);
                }
                continue;
            }
            let has_room = (build.zip(file)).is_none_or(|(build, file)| {
                self.changes().add_diff(build, file, std::mem::take(&mut words))
            });
            if !goes_on || !has_room {
                return has_room;
            } else if is_id {
                build = later.find(|&build| self.history.name(build).as_bytes() == line);
            }
            // Without renames, the line has the same name twice.
            file = names.and_then(|it| files.get(&*String::from_utf8_lossy(&it[..it.len() / 2])));
            (words, is_in_hunks) = (Words::default(), false);
        }
    }

    /// Each commit with its parent, which under `--first-parent` git would not choose itself.
    fn lines(&self, builds: &[usize]) -> impl Iterator<Item = String> + Send {
        builds.iter().map(|&build| {
            let parents = self.history.graph.parents(build).iter().copied();
            self.history.names([build].into_iter().chain(parents)).join(" ") + "\n"
        })
    }
}

/// Few enough that cover all `files`: themselves, or else the folders above them.
fn pathspecs(files: &BTreeSet<String>) -> Vec<String> {
    let cut_at = |depth: usize| -> BTreeSet<&str> {
        let end = |file: &str| file.match_indices('/').nth(depth).map_or(file.len(), |it| it.0);
        files.iter().map(|file| &file[..end(file)]).collect()
    };
    let deepest = files.iter().map(|file| file.matches('/').count()).max().unwrap_or(0);
    let fitting = (0..=deepest).map(cut_at).take_while(|it| it.len() <= MOST_PATHSPECS).last();
    fitting.into_iter().flatten().map(str::to_owned).collect()
}
