//! What a work tree holds, and which of it is too much to copy.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use firstbad_history::git::Repository;
use firstbad_process::signals;
use firstbad_verdict::Result;

use crate::toolchains;

/// How much a copy may have beside the tracked files.
pub const MOST: Size = Size { bytes: 4 << 30, files: 100_000 };
/// What git does not ignore, or is installed, counts as so much smaller when some must be left out.
const SHARE_OF_INPUTS: f64 = 0.1;
const CROWD: usize = 1000;
const BLOCK: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Ignored,
    /// Git neither tracks nor ignores it.
    New,
    /// Packages, as in a virtual environment.
    Installed,
    Tracked,
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub bytes: u64,
    pub files: u64,
}

pub struct Entry {
    pub path: PathBuf,
    pub shape: fs::FileType,
    pub mode: u32,
    pub written: SystemTime,
}

/// The tracked files, or else a file or folder that has none of them.
pub struct Part {
    pub path: PathBuf,
    pub kind: Kind,
    /// A folder comes before what it holds. Unless it is insisted on, they end at the limit.
    pub entries: Vec<Entry>,
    pub size: Size,
    pub is_insisted_on: bool,
}

/// What a walk is told of particular paths.
#[derive(Default)]
pub struct Wishes {
    /// The search's own files, and those that are laid over each commit anyway.
    pub skipped: HashSet<PathBuf>,
    pub insisted_on: Vec<PathBuf>,
}

impl Size {
    pub fn of(parts: &[Part]) -> Self {
        let sum = |of: fn(&Part) -> u64| parts.iter().map(of).sum();
        Self { bytes: sum(|it| it.size.bytes), files: sum(|it| it.size.files) }
    }

    /// Above 1 if it is more than `most`.
    pub fn share_of(self, most: Self) -> f64 {
        (self.bytes as f64 / most.bytes.max(1) as f64).max(self.files as f64 / most.files as f64)
    }
}

impl Part {
    fn empty(path: &Path, kind: Kind) -> Self {
        let (entries, size, is_insisted_on) = Default::default();
        Self { path: path.into(), kind, entries, size, is_insisted_on }
    }

    pub fn read(path: &Path, kind: Kind, wishes: &Wishes) -> Result<Self> {
        let mut due = Vec::from_iter(path.symlink_metadata().map(|it| (path.to_owned(), it)));
        let is_file = due.iter().all(|(_, found)| found.is_file());
        let kind =
            if !is_file && toolchains::holds_packages(path) { Kind::Installed } else { kind };
        let is_insisted_on = wishes.insisted_on.iter().any(|it| path.starts_with(it));
        let mut part = Self { is_insisted_on, ..Self::empty(path, kind) };
        while let Some((path, found)) = due.pop() {
            if !is_insisted_on && part.size.share_of(MOST) > 1.0 {
                break;
            } else if found.is_dir() {
                due.extend(contents(&path, kind, wishes)?);
            }
            part.add(path, &found);
        }
        Ok(part)
    }

    fn add(&mut self, path: PathBuf, found: &Metadata) {
        let (shape, written) = (found.file_type(), found.modified().unwrap_or(SystemTime::now()));
        self.entries.push(Entry { path, shape, mode: found.mode(), written });
        self.size.bytes += found.len().next_multiple_of(BLOCK);
        self.size.files += 1;
    }
}

/// Without sockets, pipes and devices, and without what cannot be read.
fn contents(folder: &Path, kind: Kind, wishes: &Wishes) -> Result<Vec<(PathBuf, Metadata)>> {
    signals::check()?;
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let entries = entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)));
    let is_copied = |(path, found): &(PathBuf, Metadata)| {
        (found.is_file() || found.is_dir() || found.is_symlink())
            && (!path.ends_with(".git") || found.is_dir() && toolchains::is_a_builds_clone(path))
            && !wishes.skipped.contains(path)
            && (kind == Kind::Installed || !toolchains::is_useless_elsewhere(path))
    };
    Ok(entries.filter(is_copied).collect())
}

/// The tracked files come first.
pub fn of_work_tree(repository: &Repository, top: &Path, wishes: &Wishes) -> Result<Vec<Part>> {
    let [files, new] = repository.tracked_and_new()?;
    let files: HashSet<&Path> = files.iter().map(PathBuf::as_path).collect();
    let folders: HashSet<&Path> = files.iter().flat_map(|it| it.ancestors().skip(1)).collect();
    let new: HashSet<&Path> = new.iter().flat_map(|it| it.ancestors()).collect();
    let (mut parts, mut due) = (vec![Part::empty(top, Kind::Tracked)], vec![top.to_owned()]);
    top.metadata().into_iter().for_each(|found| parts[0].add(top.into(), &found));
    while let Some(folder) = due.pop() {
        for (path, found) in contents(&folder, Kind::Tracked, wishes)? {
            let place = path.strip_prefix(top).unwrap_or(&path);
            if (if found.is_dir() { &folders } else { &files }).contains(place) {
                due.extend(found.is_dir().then(|| path.clone()));
                parts[0].add(path, &found);
            } else {
                let kind = if new.contains(place) { Kind::New } else { Kind::Ignored };
                parts.push(Part::read(&path, kind, wishes)?);
            }
        }
    }
    Ok(parts)
}

/// Takes the largest out of `parts` until the rest fit into the limits, and into `room` bytes.
pub fn leave_out(parts: &mut Vec<Part>, room: u64) -> Vec<PathBuf> {
    let most = Size { bytes: MOST.bytes.min(room.saturating_sub(parts[0].size.bytes)), ..MOST };
    let (open, kept): (Vec<_>, _) =
        parts.drain(..).partition(|it| it.kind != Kind::Tracked && !it.is_insisted_on);
    *parts = kept;
    // A build can make its output again, but not the packages.
    let weight = |it: &Part| if it.kind == Kind::Ignored { 1.0 } else { SHARE_OF_INPUTS };
    let cost = |group: &[Part]| Size::of(group).share_of(most) * weight(&group[0]);
    let mut groups = Vec::from_iter(grouped(open).map(|(name, group)| (cost(&group), name, group)));
    groups.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut size, mut left_out) = (Size::default(), Vec::new());
    for (_, name, group) in groups {
        let Size { bytes, files } = Size::of(&group);
        let with_it = Size { bytes: size.bytes + bytes, files: size.files + files };
        if with_it.share_of(most) > 1.0 {
            left_out.push(name);
        } else {
            size = with_it;
            parts.extend(group);
        }
    }
    left_out.reverse();
    left_out
}

/// Each part alone, but for a crowd of files of one kind in one folder, which is named as `*.log` is.
fn grouped(parts: Vec<Part>) -> impl Iterator<Item = (PathBuf, Vec<Part>)> {
    let mut alike = BTreeMap::<_, Vec<Part>>::new();
    for part in parts {
        let pattern =
            part.path.with_file_name("*").with_extension(part.path.extension().unwrap_or_default());
        let is_loose = part.size.files == 1;
        alike.entry(if is_loose { pattern } else { part.path.clone() }).or_default().push(part);
    }
    alike.into_iter().flat_map(|(pattern, group)| match group.len() >= CROWD {
        true => vec![(pattern, group)],
        false => group.into_iter().map(|part| (part.path.clone(), vec![part])).collect(),
    })
}
