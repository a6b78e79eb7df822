//! A private work tree that moves from commit to commit.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use firstbad_cli::text::inline;
use firstbad_cli::{Error, IoContext, Result};
use firstbad_probe::{empty_directory, remove_tree};

use super::origin::Origin;
use super::program::{GitError, GitResult};
use super::{Files, Git, Repository, residue, submodules};

pub struct Checkout {
    origin: Origin,
    root: PathBuf,
    /// Out of the probes' way: the index as git left it, and submodules between two commits.
    store: PathBuf,
    /// By name. Those that the last commit lacks rest in their own stores.
    submodules: BTreeMap<String, Checkout>,
    /// Where the last commit has submodules, checked out or not.
    links: Vec<PathBuf>,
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

    fn from_origin(origin: Origin, root: PathBuf, store: PathBuf) -> Self {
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
    pub fn check_out(&mut self, commit: &str, files: Files) -> GitResult<()> {
        let was_used = self.store.exists();
        let mut moved = self.update(commit, files, None);
        if was_used && !matches!(moved, Ok(()) | Err(GitError::Other(Error::Cancelled))) {
            self.discard()?;
            moved = self.update(commit, files, None);
        }
        if moved.is_err() {
            self.discard()?;
        }
        let advice = "This is a partial clone: its remote must be in reach, to supply the files.";
        match moved {
            Err(error) if self.origin.template.is_partial() => {
                Err(error.explained(|why| format!("{why}\n{advice}")))
            }
            moved => moved,
        }
    }

    fn discard(&mut self) -> Result<()> {
        self.submodules.clear();
        remove_tree(&self.root).and_then(|()| remove_tree(&self.store))
    }

    /// `url` is where a submodule's commit can be fetched, if the user's copy lacks it.
    fn update(&mut self, commit: &str, files: Files, url: Option<&str>) -> GitResult<()> {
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
            return Ok(left_over.try_for_each(|entry| remove_tree(&entry.path()))?);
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
                git.run(["clean", "-ffdxq"])?;
            }
        }
        let read_tree = ["read-tree", "--reset", "-u", commit];
        git.run(read_tree)?;
        let staged = git.read(["ls-files", "--stage", "-z"])?;
        let attributes = staged.split_inclusive('\0').filter(|e| e.ends_with(".gitattributes\0"));
        let old_attributes = std::mem::replace(&mut self.attributes, attributes.collect());
        if is_reused && old_attributes != self.attributes {
            // Line ends and filters may now differ in files that git took for unchanged.
            remove_tree(&index)?;
            git.run(read_tree)?;
        }
        fs::hard_link(&index, &kept_index).cannot(action, &index)?;
        self.update_submodules(&staged, files)
    }

    fn update_submodules(&mut self, staged: &str, files: Files) -> GitResult<()> {
        let links = submodules::links(&self.git(), &self.origin, staged)?;
        self.links = links.iter().map(|link| link.path.into()).collect();
        for submodules::Link { path, commit, source } in links {
            let Some((name, url)) = source else { continue };
            let root = self.root.join(path);
            let store = self.store.join(format!("submodule-{}", self.submodules.len()));
            let checkout = self.submodules.entry(name.clone()).or_insert_with(|| {
                Self::from_origin(self.origin.of_submodule(&name, path, &url), root.clone(), store)
            });
            let explain = |why| {
                format!(
                    "cannot check out the submodule {}; if the test needs none of it, set \
                     submodule.{}.update to none in the repository\n{why}",
                    inline(path),
                    inline(&name)
                )
            };
            checkout.move_to(root)?;
            checkout.update(commit, files, Some(&url)).map_err(|error| error.explained(explain))?;
        }
        Ok(())
    }

    /// Takes a submodule out of its superproject, whose next commit may have anything at its path.
    fn park(&mut self) -> Result<()> {
        let parked = self.store.join("parked");
        if self.root != parked { self.move_to(parked) } else { Ok(()) }
    }

    fn move_to(&mut self, root: PathBuf) -> Result<()> {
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
