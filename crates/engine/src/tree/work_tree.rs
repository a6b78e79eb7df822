//! Makes the copies of a search, and moves each from commit to commit.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use firstbad_history::git::{Checkout, Files, GitError, GitHistory, Repository};
use firstbad_process::Chores;
use firstbad_verdict::text::some_of;
use firstbad_verdict::{Events, IoContext, Result, lock};

use super::contents::Contents;
use super::copy::TreeCopy;
use super::inventory::{Kind, MOST, Size, Wishes};
use super::old_output::OldOutput;
use crate::judged::Read;
use crate::messages::EngineError;
use crate::toolchains::commands::Commands;
use crate::toolchains::python::{self, Import};

const MOST_NAMED: usize = 3;
/// A tree that has more than this share of the limits is not worth a second copy.
const SHARE_FOR_TWO: f64 = 0.5;

/// What a search does with its trees.
#[derive(Clone, Default)]
pub struct TreeUse {
    /// Whether its proof would notice old output.
    pub is_proved: bool,
    /// Whether it comes back to the bad end, so that a copy which stays there saves a build.
    pub comes_back: bool,
    /// The commit that the work tree is taken for, if not `HEAD`.
    pub commit: Option<String>,
    /// The user's folders of packages, where each probe installs its own.
    pub replaced: Option<Vec<PathBuf>>,
}

/// Where the copies go, and how many work at once.
pub struct Site<'a> {
    pub scratch: &'a Path,
    pub jobs: usize,
    pub events: &'a Events,
}

pub struct WorkTree {
    pub(super) contents: Contents,
    pub(super) imports: Vec<Import>,
    pub old_output: OldOutput,
    pub has_two_copies: bool,
    commit: Option<String>,
    other_trees: Vec<PathBuf>,
    scratch: PathBuf,
    /// Whether each probe among old output gets new times on all tracked files.
    renews: bool,
    has_compiled_code: bool,
    /// Those that were made at the start, so that the user may go on working.
    ready: Mutex<Vec<TreeCopy>>,
    made: AtomicUsize,
}

impl WorkTree {
    /// Makes the first copies too.
    pub fn read(
        (git, top): (&GitHistory, &Path),
        (commands, wishes): (&Commands, &Wishes),
        usage: TreeUse,
        Site { scratch, jobs, events }: Site,
    ) -> Result<Self> {
        let (repository, space) = (&git.repository, rustix::fs::statvfs(scratch));
        let room = space.map(|it| it.f_bavail.saturating_mul(it.f_frsize) / 2 / jobs as u64);
        let room = room.cannot("look at", scratch)?;
        let contents = Contents::read((repository, top), (commands, wishes), scratch, room)?;
        // With an environment of its own, a probe finds that one's programs first.
        let is_replaced = |path: &Path| {
            usage.replaced.as_ref().is_some_and(|replaced| {
                let path = std::path::absolute(path).unwrap_or_default();
                replaced.iter().any(|it| path.starts_with(it))
                    || !commands.words().any(|word| Path::new(word) == path)
            })
        };
        let is_private = |path: &Path| contents.has(path) || is_replaced(path);
        if let Some(install) = python::foreign_install(commands, is_private) {
            return Err(EngineError::ForeignInstall(events.clean(install)).into());
        }
        let (size, old_output) = (
            Size::of(&contents.parts),
            OldOutput::new(&contents.parts, commands, git.from_scratch),
        );
        let fits_twice = size.share_of(MOST) <= SHARE_FOR_TWO && 2 * size.bytes <= room;
        let needs_two = jobs == 1 && usage.is_proved && usage.comes_back && old_output.is_there;
        let mut tree = Self {
            imports: python::imports(commands, repository, |it| contents.has(it)),
            has_two_copies: needs_two && fits_twice && !contents.is_shared_by(commands),
            commit: usage.commit.or_else(|| repository.head()),
            other_trees: repository.other_work_trees(),
            scratch: scratch.into(),
            renews: !usage.is_proved && git.files != Files::Incremental,
            has_compiled_code: false,
            ready: Mutex::default(),
            made: 0.into(),
            contents,
            old_output,
        };
        if !tree.contents.left_out.is_empty() {
            let names = tree.names(tree.contents.left_out.iter().map(PathBuf::as_path));
            let advice = "--copy PATH insists on one";
            events.note(format!("Left out of the checkouts, for lack of room: {names}. {advice}."));
        }
        if !git.from_scratch {
            let count = if tree.has_two_copies || jobs > 1 { 2 } else { 1 };
            let mut ready = Vec::from_iter((0..count).map(|_| tree.empty_copy()));
            tree.has_compiled_code = tree.contents.fill(&mut ready)?;
            tree.ready = ready.into();
        }
        Ok(tree)
    }

    /// For a new worker.
    pub fn copy(&self, repository: &Repository) -> (TreeCopy, Checkout) {
        let ready = (!self.old_output.is_from_scratch()).then(|| lock(&self.ready).pop());
        let copy = ready.flatten().unwrap_or_else(|| self.empty_copy());
        let (root, store) =
            (self.contents.place(&copy, &self.contents.top), copy.base.join("store"));
        (copy, Checkout::at(repository.clone(), root, store))
    }

    fn empty_copy(&self) -> TreeCopy {
        let base = self.scratch.join((self.made.fetch_add(1, Ordering::Relaxed) + 1).to_string());
        let is_from_scratch = self.old_output.is_from_scratch();
        let has_old_output = self.old_output.is_there && !is_from_scratch;
        let copy = TreeCopy::at(base, &self.contents, &self.other_trees);
        TreeCopy { is_from_scratch, has_old_output, ..copy }
    }

    /// Moves `copy` to `commit`.
    pub fn check_out(
        &self,
        (copy, checkout): (&mut TreeCopy, &mut Checkout),
        commit: &str,
        chores: &Chores,
    ) -> Result<(), GitError> {
        let (contents, was_there) = (&self.contents, checkout.is_there());
        if copy.is_from_scratch {
            contents.clear_around(copy)?;
            checkout.check_out(commit, Files::Clean, chores)?;
            return Ok(contents.lend(copy, &self.old_output.lent())?);
        } else if !was_there {
            if !copy.is_new {
                contents.fill(std::slice::from_mut(copy))?;
            }
            copy.is_new = false;
            checkout.adopt(self.commit.as_deref().unwrap_or(commit), chores)?;
        }
        contents.mirror.link(&copy.base, &mut copy.linked)?;
        let renews = self.renews && copy.has_old_output;
        if renews {
            checkout.renew();
        }
        if was_there || renews || self.commit.as_deref().is_some_and(|it| it != commit) {
            match checkout.check_out(commit, Files::Copied, chores) {
                // A probe may have left what git cannot get past.
                Err(GitError::Refused(_)) if was_there => {
                    return self.check_out((copy, checkout), commit, chores);
                }
                moved => moved?,
            }
        }
        let scripts =
            Vec::from_iter(self.old_output.scripts.iter().map(|it| contents.place(copy, it)));
        let mut made =
            checkout.take_strays().into_iter().chain(contents.mirror.new_folders(&copy.base));
        if !copy.has_old_output && made.any(|it| !scripts.contains(&it)) {
            copy.has_old_output = true;
            if self.renews {
                return self.check_out((copy, checkout), commit, chores);
            }
        }
        Ok(())
    }

    /// Call it after each probe. Gives the user's untracked files that it read.
    pub fn after_probe(&self, copy: &TreeCopy) -> Vec<Read> {
        self.contents.mirror.hand_over_new_files(&copy.base);
        self.old_output.reads(|real| self.contents.place(copy, real), copy.is_from_scratch)
    }

    /// Whether the user has compiled code there, whose sources a probe then need not read.
    pub fn is_built(&self) -> bool {
        self.has_compiled_code && !self.old_output.is_from_scratch()
    }

    /// Whether probes get a copy of the user's `file`, and not the file itself.
    pub fn has_copy_of(&self, file: &Path) -> bool {
        self.contents.has(file)
    }

    /// The files that git has yet to hear of, and whose names are in the `command`, as a new test's is.
    pub fn new_files_called(&self, command: &[OsString]) -> Vec<PathBuf> {
        let command = command.join(" ".as_ref()).to_string_lossy().to_lowercase();
        let is_called = |file: &&Path| {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            stem.split('_').any(|part| part != "test" && part.len() > 2 && command.contains(part))
        };
        let new = self.contents.parts.iter().filter(|part| part.kind == Kind::New);
        new.map(|part| &*part.path).filter(is_called).map(Into::into).collect()
    }

    /// A few of `paths`, as the user would type them.
    pub fn names<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> String {
        let here = std::env::current_dir().unwrap_or_default();
        let names = paths.map(|it| it.strip_prefix(&here).unwrap_or(it).display().to_string());
        some_of(&Vec::from_iter(names), MOST_NAMED)
    }
}
