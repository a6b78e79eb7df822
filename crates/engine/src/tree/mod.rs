//! The user's work tree, of which each checkout starts as a copy. So a command that works at the
//! prompt works there, as fast, and leaves the user's files alone.

mod copy;
mod files;
mod inventory;
mod mirror;
mod old_output;
mod outside;
mod paths;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use firstbad_history::git::{Files, GitHistory};
use firstbad_verdict::text::some_of;
use firstbad_verdict::{IoContext, Result, lock};

use self::inventory::{Kind, MOST, Part, Size, Wishes};
use self::mirror::Mirror;
use self::paths::Relocation;
use crate::messages::EngineError;
use crate::toolchains::commands::Commands;
use crate::toolchains::python::{self, Import};
use crate::{Judge, Workspace};
pub use copy::TreeCopy;
pub use files::LONG_AGO;
pub use old_output::{OldOutput, Read};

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
}

pub struct WorkTree {
    top: PathBuf,
    commit: Option<String>,
    /// The tracked files first.
    parts: Vec<Part>,
    /// The environments in the tree that were left out, and are used where they are.
    linked: Vec<PathBuf>,
    mirror: Mirror,
    /// Each way to spell something that is copied, with its real path.
    spellings: Vec<(PathBuf, PathBuf)>,
    /// The repository's other work trees, into which an environment or a search path may lead.
    others: Vec<PathBuf>,
    /// The paths that no copy replaces.
    fixed: Vec<PathBuf>,
    /// The scripts outside, as they were at the start.
    snapshots: HashMap<PathBuf, PathBuf>,
    imports: Vec<Import>,
    scratch: PathBuf,
    /// Whether each probe gets new times on all tracked files.
    renews: bool,
    pub has_two_copies: bool,
    pub old_output: OldOutput,
    is_built: AtomicBool,
    /// Those that were made at the start, so that the user may go on working.
    ready: Mutex<Vec<TreeCopy>>,
    made: AtomicUsize,
}

impl WorkTree {
    /// Makes the first copies too. `insisted_on` is not to be left out.
    pub fn read(
        (git, top): (&GitHistory, &Path),
        (judge, workspace): (&Judge, &Workspace),
        usage: TreeUse,
        insisted_on: Vec<PathBuf>,
    ) -> Result<Self> {
        let (repository, scratch) = (&git.repository, workspace.scratch.path().to_owned());
        let (commands, jobs) = (Commands::of(judge), workspace.options.jobs() as u64);
        let wishes = Wishes { skipped: workspace.own_files().collect(), insisted_on };
        let mut parts = inventory::of_work_tree(repository, top, &wishes)?;

        let mut spellings = Vec::from_iter(spellings_of(top).map(|it| (it, top.to_owned())));
        let mut paths = Relocation::default();
        spellings.iter().for_each(|(spelling, _)| paths.add(spelling, top, None));
        let links = parts.iter().flat_map(|part| &part.entries).filter(|it| it.shape.is_symlink());
        let found = outside::find(top, &paths, &commands, links.map(|it| it.path.clone()));
        for it in &found {
            let is_inside = |other: &Path| it.path.starts_with(other) && it.path != other;
            if !found.iter().any(|other| is_inside(&other.path))
                && parts.iter().all(|part| part.path != it.path)
            {
                parts.push(Part::read(&it.path, it.kind, &wishes)?);
            }
        }

        let space = rustix::fs::statvfs(&scratch).cannot("look at", &scratch)?;
        let room = space.f_bavail.saturating_mul(space.f_frsize) / 2;
        let left_out = inventory::leave_out(&mut parts, room / jobs);
        let is_foreign = |it: &&Part| !it.path.starts_with(top) && it.kind != Kind::Installed;
        if let Some(part) = left_out.iter().find(is_foreign) {
            return Err(EngineError::OutsideTooLarge(part.path.clone()).into());
        }
        let outside = parts.iter().map(|part| &part.path).filter(|it| !it.starts_with(top));
        let mirror = Mirror::new(outside.cloned().chain([top.to_owned()]).collect());
        for it in found.into_iter().filter(|it| mirror.holds(&it.path)) {
            spellings.extend([(it.path.clone(), it.path.clone()), (it.spelling, it.path)]);
        }
        let is_copied = |path: &Path| {
            let real = python::environment_around(path).unwrap_or(path.into()).canonicalize();
            real.is_ok_and(|real| {
                mirror.holds(&real) && !left_out.iter().any(|part| real.starts_with(&part.path))
            })
        };
        if let Some(install) = python::foreign_install(&commands, is_copied) {
            return Err(EngineError::ForeignInstall(workspace.events.clean(install)).into());
        }
        let imports = python::imports(&commands, repository, is_copied);

        let mut snapshots = HashMap::new();
        for part in parts.iter().filter(|it| !it.path.starts_with(top) && it.path.is_file()) {
            let snapshot = scratch.join(format!("outside-{}", snapshots.len()));
            fs::copy(&part.path, &snapshot).cannot("copy", &part.path)?;
            snapshots.insert(part.path.clone(), snapshot);
        }
        // A script that runs where it is finds what lies beside it, also when that changes.
        let stays = |it: &&Path| {
            it.is_file()
                && it.canonicalize().is_ok_and(|real| {
                    !mirror.holds(&real)
                        || real.starts_with(top.join(".git"))
                            && commands.scripts.iter().any(|script| script == it)
                })
        };
        let fixed = commands.paths().filter(|it| it.starts_with(top)).filter(stays).map(Into::into);
        let fixed = fixed.chain([scratch.clone()]).collect();
        let is_linked = |it: &&Part| it.path.starts_with(top) && python::is_environment(&it.path);
        let size = Size::of(&parts);
        let mut tree = Self {
            top: top.into(),
            commit: usage.commit.or_else(|| repository.head()),
            linked: left_out.iter().filter(is_linked).map(|part| part.path.clone()).collect(),
            others: repository.other_work_trees(),
            renews: !usage.is_proved && git.files != Files::Incremental,
            has_two_copies: false,
            old_output: OldOutput::new(&parts, &commands, git.from_scratch),
            is_built: false.into(),
            ready: Mutex::default(),
            made: 0.into(),
            parts,
            mirror,
            spellings,
            fixed,
            snapshots,
            imports,
            scratch,
        };
        if !left_out.is_empty() {
            let names = tree.names(left_out.iter().map(|part| &*part.path));
            workspace.events.note(format!(
                "Left out of the checkouts, for lack of room: {names}. --copy PATH insists on one."
            ));
        }
        let fits_twice = size.share_of(MOST) <= SHARE_FOR_TWO && 2 * size.bytes <= room;
        let comes_back = usage.is_proved && usage.comes_back && tree.old_output.is_there;
        // Two copies would both build there.
        let is_shared =
            |real: PathBuf| real.is_dir() && !tree.mirror.holds(&real) && !top.starts_with(real);
        let shares = commands.paths().flat_map(Path::canonicalize).any(is_shared);
        tree.has_two_copies = jobs == 1 && !shares && comes_back && fits_twice && !git.from_scratch;
        if !git.from_scratch {
            let count = if tree.has_two_copies || jobs > 1 { 2 } else { 1 };
            let mut ready = Vec::from_iter((0..count).map(|_| tree.empty_copy()));
            tree.fill(&mut ready)?;
            *lock(&tree.ready) = ready;
        }
        Ok(tree)
    }

    /// Whether probes get a copy of the user's `file`, and not the file itself.
    pub fn has_copy_of(&self, file: &Path) -> bool {
        !self.fixed.iter().any(|it| it == file)
            && file.canonicalize().is_ok_and(|real| self.mirror.holds(&real))
    }

    /// The files that git has yet to hear of, and whose names are in the `command`, as a new test's is.
    pub fn new_files_called(&self, command: &[OsString]) -> Vec<PathBuf> {
        let command = command.join(" ".as_ref()).to_string_lossy().to_lowercase();
        let is_called = |file: &&Path| {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            stem.split('_').any(|part| part != "test" && part.len() > 2 && command.contains(part))
        };
        let new = self.parts.iter().filter(|part| part.kind == Kind::New);
        new.map(|part| &*part.path).filter(is_called).map(Into::into).collect()
    }

    /// A few of `paths`, as the user would type them.
    pub fn names<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> String {
        let here = std::env::current_dir().unwrap_or_default();
        let names = paths.map(|it| it.strip_prefix(&here).unwrap_or(it).display().to_string());
        some_of(&Vec::from_iter(names), MOST_NAMED)
    }
}

/// Its real path, and the one through links that the user's shell has.
fn spellings_of(top: &Path) -> impl Iterator<Item = PathBuf> {
    let here = PathBuf::from(std::env::var_os("PWD").unwrap_or_default());
    let typed = here.ancestors().find(|it| it.canonicalize().is_ok_and(|real| real == top));
    let typed = typed.filter(|it| it.is_absolute() && *it != top).map(Path::to_owned);
    [top.to_owned()].into_iter().chain(typed)
}
