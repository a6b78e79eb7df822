//! The user's repository, or that of a submodule: where its parts are, and what it knows.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use firstbad_verdict::{IoContext, Result};

use super::error::{GitResult, unless_refused};
use super::program::{Git, private_environment};
use super::tags;
use super::template::Template;
use crate::error::HistoryError;

#[derive(Clone)]
pub struct Repository {
    pub git: Git,
    /// The work tree's own, and the one that all its work trees share.
    pub(super) git_dirs: [PathBuf; 2],
    /// False for a submodule that the user never cloned. `git` and `git_dirs` are then not its own.
    pub(super) is_users: bool,
    /// The names of the submodules that lead here.
    pub(super) lineage: Vec<String>,
    pub(super) work_tree: Option<PathBuf>,
    pub(super) template: Arc<Template>,
    /// For the submodules that the user never initialised, by the names that lead to each.
    pub(super) availability: Arc<Mutex<HashMap<Vec<String>, Availability>>>,
}

/// Whether a submodule could be had. It is locked while it is tried.
pub(super) type Availability = Arc<Mutex<Option<bool>>>;

/// The way from a `subdirectory` of the work tree to its top.
pub fn way_up(subdirectory: &Path) -> PathBuf {
    subdirectory.iter().map(|_| "..").collect()
}

impl Repository {
    pub fn open(path: &Path) -> GitResult<Self> {
        fs::read_dir(path).cannot("open the repository", path)?;
        let has_git_dir = std::env::var_os("GIT_DIR").is_some();
        let explain = |why| HistoryError::NoRepository { path: path.into(), has_git_dir, why };
        Self::read(Git::users(path)?).map_err(|error| error.explained(explain))
    }

    pub(super) fn read(git: Git) -> GitResult<Self> {
        let (git_dirs, work_tree) = places_of(&git)?;
        let template = Template::of(&git, &git_dirs, work_tree.as_deref())?.into();
        let (lineage, availability) = Default::default();
        Ok(Self { git, git_dirs, is_users: true, lineage, work_tree, template, availability })
    }

    pub(super) fn common_dir(&self) -> &Path {
        &self.git_dirs[1]
    }

    /// The variables to set, or with `None` to remove, so that a test's git keeps to its checkout.
    pub fn environment_of_probes(&self) -> Vec<(OsString, Option<OsString>)> {
        private_environment(&self.template.private)
    }

    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// Where the folder that it was opened at lies in the work tree; empty for the top.
    pub fn subdirectory(&self) -> PathBuf {
        let folder = self.git.directory.canonicalize().ok();
        let place = folder.and_then(|folder| self.place_of(&folder));
        place.filter(|place| !place.starts_with(".git")).unwrap_or_default()
    }

    /// Those of `files` that are there, and are tracked.
    pub fn tracked_among<'a>(
        &self,
        files: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<Vec<PathBuf>> {
        let mut tracked = Vec::new();
        for file in files.filter(|file| file.is_file()) {
            tracked.extend(self.tracks(file)?.then(|| file.clone()));
        }
        Ok(tracked)
    }

    /// All that `git status` lists under the flag `untracked`.
    pub(super) fn changed_paths(&self, untracked: &str) -> Result<Vec<PathBuf>> {
        let status = ["status", "--porcelain", "-z", "--no-renames", untracked];
        let listed = self.git.run(status)?;
        let paths = listed.split(|&byte| byte == 0).filter_map(|line| line.get(3..));
        Ok(paths.map(|path| OsStr::from_bytes(path).into()).collect())
    }

    /// The folder from which every checkout borrows.
    pub fn objects(&self) -> PathBuf {
        self.common_dir().join("objects")
    }

    /// The commits at which a shallow clone's history is cut off.
    pub(crate) fn shallow_commits(&self) -> Vec<String> {
        let listed = fs::read_to_string(self.common_dir().join("shallow")).unwrap_or_default();
        listed.lines().map(str::to_owned).collect()
    }

    /// The full id of the commit that the value of `flag` names.
    pub fn commit(&self, flag: &str, revision: &str) -> Result<String> {
        let resolve = |revision: &str| -> Result<Option<String>> {
            // Git exits 1 for most revisions that it cannot find, and dies for some.
            let id = unless_refused(self.git.ask(["rev-parse", "--verify", "--quiet", revision]))?;
            let is_id = |id: &String| id.bytes().all(|byte| byte.is_ascii_hexdigit());
            Ok(id.map(|id| id.trim().to_owned()).filter(is_id))
        };
        let id = match revision {
            _ if revision.starts_with('-') => None,
            // A search in commit messages would take the suffix for part of its pattern.
            _ if revision.starts_with(":/") => resolve(revision)?,
            _ => resolve(&format!("{revision}^{{commit}}"))?,
        };
        let tag = id.is_none().then(|| tags::of_version(&self.git, revision)).flatten();
        let id = tag.map_or(Ok(id), |tag| resolve(&format!("refs/tags/{tag}^{{commit}}")))?;
        id.ok_or_else(|| {
            let (flag, typed, place) = (flag.into(), revision.into(), self.git.directory.clone());
            let is_shallow = !self.shallow_commits().is_empty();
            HistoryError::NoSuchCommit { flag, typed, place, is_shallow }.into()
        })
    }

    /// Where the caller's `path` lies in the work tree, if it does.
    pub fn place_of(&self, path: &Path) -> Option<PathBuf> {
        // The last part stays as it is: a link has its own place, not its target's.
        let path = std::path::absolute(path).ok()?;
        let real = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => folder.canonicalize().ok()?.join(name),
            _ => path.canonicalize().ok()?,
        };
        real.strip_prefix(self.work_tree.as_ref()?).ok().map(Path::to_owned)
    }

    /// Whether the repository tracks or ignores the caller's `file`, which is then one version's
    /// source or output, and must not stand in for another's.
    pub fn claims(&self, file: &Path) -> Result<bool> {
        Ok(self.tracks(file)? || self.ignores(file)?)
    }

    pub fn ignores(&self, file: &Path) -> Result<bool> {
        self.says_of(file, &["check-ignore", "--quiet"])
    }

    /// The files of its index and of its submodules', and then the topmost places that it neither
    /// tracks nor ignores. All are paths from the top.
    pub fn tracked_and_new(&self) -> Result<[Vec<PathBuf>; 2]> {
        let list = |flags: &[&str]| self.at_top().paths(["ls-files", "-z"].iter().chain(flags));
        let new = ["--others", "--exclude-standard", "--directory", "--no-empty-directory"];
        // A submodule that git cannot read is no reason to stop.
        Ok([list(&["--recurse-submodules"]).or_else(|_| list(&[]))?, list(&new)?])
    }

    /// Whether it tracks a file with one of these names, in any folder.
    pub fn tracks_any_named(&self, names: &[&str]) -> bool {
        let patterns = names.iter().map(|name| format!(":(top,glob)**/{name}"));
        let question = ["ls-files", "--"].map(String::from).into_iter().chain(patterns);
        self.git.run(question).is_ok_and(|listed| !listed.is_empty())
    }

    /// The top of each of its other work trees.
    pub fn other_work_trees(&self) -> Vec<PathBuf> {
        let listed = self.git.read(["worktree", "list", "--porcelain"]).unwrap_or_default();
        let tops = listed.lines().filter_map(|line| line.strip_prefix("worktree ")).map(Path::new);
        tops.filter(|&top| Some(top) != self.work_tree()).map(Into::into).collect()
    }

    pub fn head(&self) -> Option<String> {
        self.ask_users(&["rev-parse", "--verify", "--quiet", "HEAD"])
    }

    pub fn tracks(&self, file: &Path) -> Result<bool> {
        self.says_of(file, &["--literal-pathspecs", "ls-files", "--error-unmatch"])
    }

    fn says_of(&self, file: &Path, question: &[&str]) -> Result<bool> {
        // The file's own work tree answers: it may be a submodule's, or another of REPO's.
        let path = std::path::absolute(file).cannot("find", file)?;
        let git = Git::users(&path.with_file_name(""))?;
        let is_ours =
            |([_, common_dir], top): Places| top.is_some() && common_dir == self.common_dir();
        if self.place_of(file).is_none() && !places_of(&git).is_ok_and(is_ours) {
            return Ok(false);
        }
        let name = Path::new(".").join(path.file_name().unwrap_or_default());
        let args = question.iter().map(OsStr::new).chain([OsStr::new("--"), name.as_os_str()]);
        // Inside a git directory, git refuses the question.
        Ok(unless_refused(git.ask(args))?.is_some())
    }
}

/// The git directories, and the work tree.
type Places = ([PathBuf; 2], Option<PathBuf>);

fn places_of(git: &Git) -> GitResult<Places> {
    let questions = ["--git-dir", "--git-common-dir", "--is-inside-work-tree", "--show-cdup"];
    let answers = git.run(["rev-parse"].iter().chain(&questions))?;
    let mut answers = answers.split(|&byte| byte == b'\n').map(OsStr::from_bytes);
    let mut next = || answers.next().unwrap_or_default();
    let absolute = |part: &OsStr| {
        let path = git.directory.join(part);
        path.canonicalize().cannot("open", path)
    };
    let (git_dir, common_dir) = (absolute(next())?, absolute(next())?);
    let work_tree = (next() == "true").then(|| absolute(next())).transpose()?;
    let work_tree = work_tree.or(git_dir.ends_with(".git").then(|| git_dir.with_file_name("")));
    Ok(([git_dir, common_dir], work_tree))
}
