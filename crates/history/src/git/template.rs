//! The files of a private repository that borrows the user's objects.
//!
//! `git clone --shared` will not do: it shares nothing of a shallow clone, fails on a partial one,
//! and loses most refs and all local settings.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use firstbad_process::remove_tree;
use firstbad_verdict::{IoContext, Result};

use super::error::{GitResult, unless_refused};
use super::filters::FilterFiles;
use super::places::is_folder;
use super::program::Git;
use super::settings::{EARLIER_SETTINGS, GLOBAL_SETTINGS, PrivateSettings, Settings};

const ACTION: &str = "make the private repository";
const ALTERNATES: &str = "objects/info/alternates";
/// Refs that hold the state of one work tree.
const OWN_REFS: [&str; 3] = ["refs/bisect/", "refs/rewritten/", "refs/worktree/"];

#[derive(Clone, Default)]
pub struct Template {
    /// Those in effect in the user's repository.
    pub settings: Settings,
    pub private: PrivateSettings,
    pub filter_files: FilterFiles,
    ambient: Settings,
    files: Vec<(&'static str, Vec<u8>)>,
    refs: Vec<(PathBuf, Vec<u8>)>,
    lfs_store: Option<PathBuf>,
}

impl Template {
    /// `git_dirs` are the work tree's own and the common one.
    pub fn of(git: &Git, git_dirs: &[PathBuf; 2], work_tree: Option<&Path>) -> GitResult<Self> {
        let [git_dir, common_dir] = git_dirs;
        let outside_any_repository = git.clone().with("GIT_DIR", "/dev/null");
        let (mut settings, ambient) = (git.settings()?, outside_any_repository.settings()?);
        settings.anchor_remotes(work_tree.unwrap_or(common_dir));
        let lfs_store = settings.get("lfs.storage").map(|store| common_dir.join(store));

        let objects = common_dir.join("objects");
        let chained = fs::read(objects.join("info/alternates")).unwrap_or_default();
        // Git follows these by itself, but LFS does not.
        let chained = chained.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"/"));
        let lenders = [objects.as_os_str().as_bytes()].into_iter().chain(chained);
        let mut files = vec![(ALTERNATES, lenders.flat_map(|it| [it, b"\n"].concat()).collect())];
        for name in ["shallow", "info/attributes", "info/exclude", "info/grafts"] {
            files.extend(fs::read(common_dir.join(name)).map(|contents| (name, contents)));
        }
        let patterns = "info/sparse-checkout";
        files.extend(fs::read(git_dir.join(patterns)).map(|contents| (patterns, contents)));

        let filter_files = FilterFiles::find(&mut settings, [common_dir, git_dir], work_tree);
        let private = settings.made_private(&ambient);
        let mut template =
            Self { settings, private, filter_files, ambient, files, refs: Vec::new(), lfs_store };
        template.take_refs(git)?;
        Ok(template)
    }

    /// For a submodule that the user has no copy of.
    pub fn of_new_clone(&self) -> Self {
        let (settings, ambient) = (self.settings.for_new_clone(), self.ambient.clone());
        Self { private: settings.made_private(&ambient), settings, ambient, ..Self::default() }
    }

    /// Has every private repository see the folder `objects` too.
    pub fn borrow_from(&mut self, objects: &Path) {
        for (_, lenders) in self.files.iter_mut().filter(|(name, _)| *name == ALTERNATES) {
            lenders.extend([objects.as_os_str().as_bytes(), b"\n"].concat());
        }
    }

    /// LFS and a test's own `git fetch` need a remote.
    pub fn ensure_remote(&mut self, url: &str) {
        if self.settings.get("remote.origin.url").is_none() {
            self.settings.set("remote.origin.url", url);
            self.settings.set("remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*");
            self.private = self.settings.made_private(&self.ambient);
        }
    }

    /// Builds ask for tags to find their version, and a setup may apply a branch or a stash.
    pub fn take_refs(&mut self, git: &Git) -> GitResult<()> {
        let listed = git.run(["for-each-ref", "--format=%(objectname) %(refname) %(symref)"])?;
        let mut packed = b"# pack-refs with: sorted \n".to_vec();
        self.refs.clear();
        for line in listed.split(|&byte| byte == b'\n') {
            let words: Vec<_> = line.split(|&byte| byte == b' ').collect();
            let [id, name, target] = words[..] else { continue };
            // A branch that is named like a commit would be checked out in its place.
            let is_like_id = name.strip_prefix(b"refs/heads/").is_some_and(|branch| {
                branch.len() == id.len() && branch.iter().all(u8::is_ascii_hexdigit)
            });
            if is_like_id || OWN_REFS.iter().any(|own| name.starts_with(own.as_bytes())) {
                continue;
            } else if target.is_empty() {
                packed.extend([id, b" ", name, b"\n"].concat());
            } else {
                self.refs
                    .push((OsStr::from_bytes(name).into(), [b"ref: ", target, b"\n"].concat()));
            }
            if name == b"refs/stash" {
                self.refs.push(("logs/refs/stash".into(), stash_log(git)?));
            }
        }
        self.refs.push(("packed-refs".into(), packed));
        Ok(())
    }

    /// Writes the settings, with `more` after the user's.
    pub fn write_settings(&self, git_dir: &Path, more: &Settings) -> Result<()> {
        let all = || Settings([&self.settings.0[..], &more.0].concat()).made_private(&self.ambient);
        let extended = (!more.0.is_empty()).then(all);
        let PrivateSettings { local, earlier, global, .. } =
            extended.as_ref().unwrap_or(&self.private);
        let files = [("config", local), (EARLIER_SETTINGS, earlier), (GLOBAL_SETTINGS, global)];
        let written = files.iter().try_for_each(|(name, text)| fs::write(git_dir.join(name), text));
        written.cannot(ACTION, git_dir)
    }

    /// Makes `git_dir` anew, at `commit`. Of what a probe did there, only what was fetched stays.
    pub fn lay(&self, git_dir: &Path, commit: &str) -> Result<()> {
        if !is_folder(git_dir) {
            remove_tree(git_dir)?;
        }
        for entry in fs::read_dir(git_dir).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let stays = name == "objects" || name == "lfs" || self.filter_files.has_store(&name);
            if !stays || entry.path().is_symlink() {
                remove_tree(&entry.path())?;
            }
        }
        for folder in ["objects/info", "objects/pack", "refs", "info"] {
            fs::create_dir_all(git_dir.join(folder)).cannot(ACTION, git_dir)?;
        }
        let head = format!("{commit}\n").into_bytes();
        let files = self.files.iter().map(|(name, bytes)| (*name, bytes));
        let files = files.chain([("HEAD", &head), ("BISECT_HEAD", &head)]);
        let refs = self.refs.iter().map(|(name, bytes)| (git_dir.join(name), bytes));
        for (file, contents) in files.map(|(name, bytes)| (git_dir.join(name), bytes)).chain(refs) {
            let folder = fs::create_dir_all(file.with_file_name(""));
            folder.and_then(|()| fs::write(file, contents)).cannot(ACTION, git_dir)?;
        }
        self.write_settings(git_dir, &Settings::default())?;
        if let Some(store) = &self.lfs_store {
            lend_lfs_store(store, git_dir).cannot(ACTION, git_dir)?;
        }
        self.filter_files.copy_stores(git_dir)
    }
}

/// LFS reads the folder `lfs` beside each alternate. A store that is elsewhere gets an empty one.
fn lend_lfs_store(store: &Path, git_dir: &Path) -> io::Result<()> {
    let objects = git_dir.join("lfs-loan/objects");
    fs::create_dir_all(&objects)?;
    std::os::unix::fs::symlink(store, objects.with_file_name("lfs"))?;
    let mut alternates = fs::File::options().append(true).open(git_dir.join(ALTERNATES))?;
    alternates.write_all(&[objects.as_os_str().as_bytes(), b"\n"].concat())
}

/// The stash is a list in a reflog. It is asked for, since not every repository keeps it in a file.
fn stash_log(git: &Git) -> GitResult<Vec<u8>> {
    let format = "--format=%H %gn <%ge> %ct +0000%x09%gs";
    let question = ["log", "-g", "--no-show-signature", format, "refs/stash", "--"];
    // A damaged stash is no reason to refuse the repository.
    let entries = unless_refused(git.read(question))?;
    let (mut log, mut previous) = (String::new(), None);
    for entry in entries.lines().rev() {
        let id = entry.split(' ').next().unwrap_or_default();
        log += &format!("{} {entry}\n", previous.replace(id).unwrap_or(&"0".repeat(id.len())));
    }
    Ok(log.into_bytes())
}
