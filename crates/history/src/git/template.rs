//! The files of a private repository that borrows the user's objects.
//!
//! `git clone --shared` will not do: it shares nothing of a shallow clone, fails on a partial one,
//! and loses most refs and all local settings.

use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use firstbad_cli::{IoContext, Result};
use firstbad_probe::remove_tree;

use super::error::GitResult;
use super::filters::FilterFiles;
use super::program::{GLOBAL_SETTINGS, Git};
use super::settings::{PrivateSettings, Settings};

const ALTERNATES: &str = "objects/info/alternates";
/// Refs that hold the state of one work tree.
const OWN_REFS: [&str; 3] = [" refs/bisect/", " refs/rewritten/", " refs/worktree/"];

#[derive(Clone)]
pub struct Template {
    /// Those in effect in the user's repository.
    pub settings: Settings,
    pub private: PrivateSettings,
    pub filter_files: FilterFiles,
    ambient: Settings,
    files: Vec<(&'static str, Vec<u8>)>,
    lfs_store: Option<PathBuf>,
}

impl Template {
    /// `git_dirs` are the common one and the work tree's own.
    pub fn of(git: &Git, git_dirs: [&Path; 2], work_tree: Option<&Path>) -> GitResult<Self> {
        let [common_dir, git_dir] = git_dirs;
        let (mut settings, ambient) = (git.settings()?, git.outside().settings()?);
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

        let filter_files = FilterFiles::find(&settings, git_dirs, work_tree);
        let private = settings.made_private(&ambient);
        let mut template = Self { settings, private, filter_files, ambient, files, lfs_store };
        template.take_refs(git)?;
        Ok(template)
    }

    /// For a submodule that the user has no copy of.
    pub fn of_new_clone(&self) -> Self {
        let (settings, ambient) = (self.settings.for_new_clone(), self.ambient.clone());
        let (private, filter_files) = (settings.made_private(&ambient), FilterFiles::default());
        Self { settings, private, filter_files, ambient, files: Vec::new(), lfs_store: None }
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
        let listed = git.run(["for-each-ref", "--format=%(objectname) %(refname)"])?;
        let (mut refs, mut has_stash) = (b"# pack-refs with: sorted \n".to_vec(), false);
        for line in listed.split_inclusive(|&byte| byte == b'\n') {
            let name = &line[line.iter().position(|&byte| byte == b' ').unwrap_or(0)..];
            if !OWN_REFS.iter().any(|own| name.starts_with(own.as_bytes())) {
                refs.extend(line);
            }
            has_stash |= name == b" refs/stash\n";
        }
        self.files.retain(|(name, _)| !["packed-refs", "logs/refs/stash"].contains(name));
        self.files.push(("packed-refs", refs));
        if has_stash {
            self.files.push(("logs/refs/stash", stash_log(git)?));
        }
        Ok(())
    }

    /// Makes `git_dir` anew, at `commit`. Of what a probe did there, only what was fetched stays.
    pub fn lay(&self, git_dir: &Path, commit: &str) -> Result<()> {
        if git_dir.is_symlink() || !git_dir.is_dir() {
            remove_tree(git_dir)?;
        }
        for entry in fs::read_dir(git_dir).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let stays = name == "objects" || name == "lfs" || self.filter_files.has_store(&name);
            if !stays || entry.path().is_symlink() {
                remove_tree(&entry.path())?;
            }
        }
        let action = "make the private repository";
        for folder in ["objects/info", "objects/pack", "refs", "info", "logs/refs"] {
            fs::create_dir_all(git_dir.join(folder)).cannot(action, git_dir)?;
        }
        let head = format!("{commit}\n").into_bytes();
        let PrivateSettings { local, global, .. } = &self.private;
        let own =
            [("config", local), (GLOBAL_SETTINGS, global), ("HEAD", &head), ("BISECT_HEAD", &head)];
        for (name, contents) in self.files.iter().map(|(name, bytes)| (*name, bytes)).chain(own) {
            fs::write(git_dir.join(name), contents).cannot(action, git_dir)?;
        }
        if let Some(store) = &self.lfs_store {
            lend_lfs_store(store, git_dir).cannot(action, git_dir)?;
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
    let entries = git.read(["log", "-g", "--no-show-signature", format, "refs/stash", "--"])?;
    let (mut log, mut previous) = (String::new(), None);
    for entry in entries.lines().rev() {
        let id = entry.split(' ').next().unwrap_or_default();
        log += &format!("{} {entry}\n", previous.replace(id).unwrap_or(&"0".repeat(id.len())));
    }
    Ok(log.into_bytes())
}
