//! A private work tree that moves from commit to commit.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use firstbad_cli::{Error, IoContext, Result};
use firstbad_probe::{empty_directory, remove_tree};

use super::template::Template;
use super::{Files, Git, Repository, residue, submodules};

/// Where a checkout's objects and settings come from.
#[derive(Clone)]
pub(super) struct Origin {
    pub git: Git,
    pub template: Arc<Template>,
    /// Where the user's copies of its submodules may be: by name, and by path.
    pub module_dirs: Vec<PathBuf>,
    pub work_tree: Option<PathBuf>,
    /// What a submodule's relative URL is relative to.
    pub url: String,
}

impl Origin {
    pub fn of(repository: &Repository) -> Self {
        let home = repository.work_tree.as_ref().unwrap_or(&repository.common_dir);
        let remote = repository.template.setting("remote.origin.url");
        Self {
            git: repository.git.clone(),
            template: Arc::new(repository.template.clone()),
            module_dirs: [&repository.git_dir, &repository.common_dir]
                .map(|d| d.join("modules"))
                .into(),
            work_tree: repository.work_tree.clone(),
            url: remote.map_or_else(|| home.to_string_lossy().into_owned(), str::to_owned),
        }
    }
}

pub struct Checkout {
    pub(super) origin: Origin,
    pub(super) root: PathBuf,
    /// Out of the probes' way: the index as git left it, and submodules between two commits.
    pub(super) store: PathBuf,
    /// By name. Those that the last commit lacks rest in their own stores.
    pub(super) submodules: BTreeMap<String, Checkout>,
    /// Where the last commit has submodules, checked out or not.
    pub(super) links: Vec<PathBuf>,
    /// The index's entries for the `.gitattributes` under which the files were written.
    attributes: String,
}

impl Checkout {
    /// A checkout that will be made inside `directory`.
    pub fn new(repository: &Repository, directory: &Path) -> Self {
        Self::from_origin(
            Origin::of(repository),
            directory.join("checkout"),
            directory.join("store"),
        )
    }

    pub(super) fn from_origin(origin: Origin, root: PathBuf, store: PathBuf) -> Self {
        Self {
            origin,
            root,
            store,
            submodules: BTreeMap::new(),
            links: Vec::new(),
            attributes: String::new(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn git(&self) -> Git {
        self.origin.git.private(&self.root)
    }

    /// Moves to `commit`, undoing whatever the last probe did.
    pub fn switch(&mut self, commit: &str, files: Files) -> Result<()> {
        let was_used = self.store.exists();
        let mut moved = self.update(commit, files, None);
        if was_used && matches!(moved, Err(Error::Input(_) | Error::Io { .. })) {
            self.discard()?;
            moved = self.update(commit, files, None);
        }
        if moved.is_err() {
            self.discard()?;
        }
        moved.map_err(|error| match error {
            Error::Input(why) if self.origin.template.is_partial() => Error::Input(format!(
                "{why}\nThis is a partial clone: its remote must be in reach, to supply the files."
            )),
            other => other,
        })
    }

    fn discard(&mut self) -> Result<()> {
        self.submodules.clear();
        remove_tree(&self.root).and_then(|()| remove_tree(&self.store))
    }

    /// `url` is where a submodule's commit can be fetched, if the user's copy lacks it.
    pub(super) fn update(&mut self, commit: &str, files: Files, url: Option<&str>) -> Result<()> {
        let action = "prepare the checkout";
        fs::create_dir_all(&self.store).cannot(action, &self.store)?;
        let (index, kept_index) = (self.root.join(".git/index"), self.store.join("index"));
        if self.root.is_symlink() || !self.root.is_dir() {
            empty_directory(&self.root)?;
        }
        self.submodules.values_mut().try_for_each(Self::park)?;
        self.origin.template.lay(&self.root.join(".git"), commit)?;
        if files == Files::None {
            let entries = fs::read_dir(&self.root).cannot(action, &self.root)?.flatten();
            let mut left_over = entries.filter(|entry| entry.file_name() != ".git");
            return left_over.try_for_each(|entry| remove_tree(&entry.path()));
        }

        let git = self.git();
        if let Some(url) = url {
            submodules::fetch_if_missing(&git, commit, url)?;
        }
        let is_reused = kept_index.exists();
        if is_reused {
            // Moved and linked, never copied: git goes by the index's own time to notice a file
            // that changed within the second in which it was checked out.
            fs::rename(&kept_index, &index).cannot(action, &index)?;
            if files == Files::Clean {
                residue::remove(&self.root, &self.store, &self.links)?;
                git.bytes(["clean", "-ffdxq"])?;
            }
        }
        let read_tree = ["read-tree", "--reset", "-u", commit];
        git.bytes(read_tree)?;
        let staged = git.text(["ls-files", "--stage", "-z"])?;
        let attributes = staged.split_inclusive('\0').filter(|e| e.ends_with(".gitattributes\0"));
        let old_attributes = std::mem::replace(&mut self.attributes, attributes.collect());
        if is_reused && old_attributes != self.attributes {
            // Line ends and filters may now differ in files that git took for unchanged.
            remove_tree(&index)?;
            git.bytes(read_tree)?;
        }
        fs::hard_link(&index, &kept_index).cannot(action, &index)?;
        submodules::update_all(self, &staged, files)
    }

    /// Takes a submodule out of its superproject, whose next commit may have anything at its path.
    fn park(&mut self) -> Result<()> {
        let parked = self.store.join("parked");
        if self.root != parked { self.move_to(parked) } else { Ok(()) }
    }

    pub(super) fn move_to(&mut self, root: PathBuf) -> Result<()> {
        if self.root.exists() {
            fs::rename(&self.root, &root).cannot("move the submodule", &self.root)?;
        }
        let old = std::mem::replace(&mut self.root, root.clone());
        self.submodules.values_mut().for_each(|nested| nested.follow(&old, &root));
        Ok(())
    }

    /// Notes that an enclosing checkout has moved from `old` to `new`.
    fn follow(&mut self, old: &Path, new: &Path) {
        if let Ok(inside) = self.root.strip_prefix(old) {
            self.root = new.join(inside);
            self.submodules.values_mut().for_each(|nested| nested.follow(old, new));
        }
    }
}
