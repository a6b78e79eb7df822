//! The user's untracked files, which may be the output of another commit: which of them a probe
//! reads, and which a checkout from scratch gets.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use firstbad_history::git::mark_unread;
use firstbad_process::looks_like_script;
use firstbad_verdict::lock;

use super::inventory::{Kind, Part};
use crate::judged::Read;
use crate::toolchains::commands::Commands;
use crate::toolchains::compiled;

/// Each is looked at after every probe. Of more, those nearest to the top are.
const MOST_WATCHED: usize = 20_000;

pub struct OldOutput {
    /// Whether the work tree has anything untracked but the test's `scripts`.
    pub is_there: bool,
    pub(super) scripts: Vec<PathBuf>,
    /// The untracked files and folders that a checkout from scratch lacks.
    pub parts: Vec<PathBuf>,
    watched: Vec<Watched>,
    last_edit: Option<SystemTime>,
    /// Those of them that the command names, and that git does not ignore.
    pub named: Vec<usize>,
    state: Mutex<State>,
}

struct Watched {
    path: PathBuf,
    is_ignored: bool,
    written: SystemTime,
}

#[derive(Default)]
struct State {
    is_from_scratch: bool,
    lent: HashSet<PathBuf>,
    /// Which of the watched files the last checkout from scratch had, once its probe was over.
    was_there: Vec<bool>,
}

impl OldOutput {
    pub(super) fn new(parts: &[Part], commands: &Commands, is_from_scratch: bool) -> Self {
        // A program may be the build's own output.
        let scripts =
            commands.scripts.iter().filter(|it| it.extension().is_some() && looks_like_script(it));
        let scripts = Vec::from_iter(scripts.flat_map(|it| it.canonicalize()));
        let untracked = || parts[1..].iter().filter(|part| !scripts.contains(&part.path));
        let mut watched = Vec::new();
        for part in parts.iter().filter(|part| part.kind < Kind::Installed) {
            watched.extend(part.entries.iter().filter(|it| it.shape.is_file()).map(|entry| {
                Watched {
                    path: entry.path.clone(),
                    is_ignored: part.kind == Kind::Ignored,
                    written: entry.written,
                }
            }));
        }
        watched.sort_by_cached_key(|it| it.path.iter().count());
        watched.truncate(MOST_WATCHED);
        let named: HashSet<_> = commands.paths().iter().flat_map(|it| it.canonicalize()).collect();
        let is_named = |it: &usize| !watched[*it].is_ignored && named.contains(&watched[*it].path);
        let named = Vec::from_iter((0..watched.len()).filter(is_named));
        // Where no run shows what the test needs, it gets all that it names but compiled programs.
        let is_lent =
            |it: &&PathBuf| scripts.contains(it) || is_from_scratch && !compiled::is_code(it);
        let lent = named.iter().map(|&it| &watched[it].path).filter(is_lent).cloned().collect();
        let lacking = untracked().filter(|part| part.kind != Kind::Installed);
        Self {
            is_there: untracked().next().is_some(),
            parts: lacking.rev().map(|part| part.path.clone()).collect(),
            state: State { is_from_scratch, lent, ..State::default() }.into(),
            last_edit: parts[0]
                .entries
                .iter()
                .filter(|it| it.shape.is_file())
                .map(|it| it.written)
                .max(),
            scripts,
            named,
            watched,
        }
    }

    /// Whether new checkouts start from scratch.
    pub fn is_from_scratch(&self) -> bool {
        lock(&self.state).is_from_scratch
    }

    pub fn start_from_scratch(&self, does: bool) {
        lock(&self.state).is_from_scratch = does;
    }

    pub(super) fn lent(&self) -> HashSet<PathBuf> {
        lock(&self.state).lent.clone()
    }

    pub fn is_lent(&self, file: &Path) -> bool {
        lock(&self.state).lent.contains(file)
    }

    /// Whether the user has changed some tracked file since that one was written.
    pub fn is_behind(&self, file: usize) -> bool {
        self.last_edit.is_some_and(|edit| self.watched[file].written < edit)
    }

    pub fn is_ignored(&self, file: usize) -> bool {
        self.watched[file].is_ignored
    }

    pub fn path(&self, file: usize) -> &Path {
        &self.watched[file].path
    }

    /// Those that were read since the last call. `place` says where the copy has each.
    pub(super) fn reads(
        &self,
        place: impl Fn(&Path) -> PathBuf,
        is_from_scratch: bool,
    ) -> Vec<Read> {
        let (mut reads, mut was_there) = (Vec::new(), Vec::new());
        for (file, watched) in self.watched.iter().enumerate() {
            let place = place(&watched.path);
            let found = place.symlink_metadata().ok();
            was_there.push(found.is_some());
            // A commit may have put a link to the user's own files on the way.
            let is_own = || place.canonicalize().is_ok_and(|real| real == place);
            if let Some(found) = found.filter(|it| it.atime() != 0 && is_own()) {
                let is_as_copied = found.modified().is_ok_and(|it| it <= watched.written);
                reads.push(Read {
                    file,
                    is_users_output: watched.is_ignored && is_as_copied,
                    is_rewritten: !is_as_copied,
                });
                mark_unread(&place);
            }
        }
        if is_from_scratch {
            lock(&self.state).was_there = was_there;
        }
        reads
    }

    /// Those of `files` that the last probe from scratch had none of, and did not make.
    pub fn lacking(&self, files: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let state = lock(&self.state);
        let is_lacking = |&file: &usize| {
            state.was_there.get(file) == Some(&false) && !state.lent.contains(self.path(file))
        };
        files.into_iter().filter(is_lacking).collect()
    }

    /// Gives checkouts from scratch `files` too. If git does not ignore some, those may be enough.
    pub fn lend(&self, files: &[usize]) {
        let has_new = files.iter().any(|&file| !self.watched[file].is_ignored);
        let files = files.iter().map(|&it| &self.watched[it]).filter(|it| it.is_ignored != has_new);
        lock(&self.state).lent.extend(files.map(|it| it.path.clone()));
    }

    /// Takes `files` away from them.
    pub fn withhold(&self, files: &[usize]) {
        let mut state = lock(&self.state);
        files.iter().for_each(|&file| _ = state.lent.remove(self.path(file)));
    }

    /// The ignored files that were lent.
    pub fn lent_output(&self) -> Vec<&Path> {
        let lent = self.lent();
        let watched = self.watched.iter().filter(|it| it.is_ignored && lent.contains(&it.path));
        watched.map(|it| &*it.path).collect()
    }
}
