//! The older side of some hunks, and the trees that are made of it.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use firstbad_process::empty_directory;
use firstbad_verdict::{IoContext, Result};

use super::super::objects::{Entry, Objects};
use super::super::{Git, Repository};

const INDEX: &str = "GIT_INDEX_FILE";

/// A file with its contents, unless its id names them.
pub type Written = (Entry, Option<Vec<u8>>);

pub struct Store {
    pub objects: Objects,
    /// The older side: its tree, its files as `ls-tree` gives them, and an index of those.
    pub base: String,
    pub listing: Vec<u8>,
    index: PathBuf,
}

/// The older side, while it is being changed.
pub struct Draft {
    pub git: Git,
    folder: PathBuf,
}

impl Store {
    pub fn open(repository: &mut Repository, older: Option<&str>, folder: &Path) -> Result<Self> {
        let (objects, index) = (Objects::open(repository, older, folder)?, folder.join("index"));
        let Objects { reader, writer, .. } = &objects;
        let listing = older.map(|older| reader.run(["ls-tree", "-r", "-z", older])).transpose()?;
        let draft = Draft { git: writer.clone().with(INDEX, &index), folder: folder.into() };
        let listing = listing.unwrap_or_default();
        draft.update(&listing)?;
        Ok(Self { objects, base: draft.tree()?, listing, index })
    }

    /// How `tree` differs from the older side, in this `format`.
    pub fn diff(&self, format: &[&str], tree: &str) -> Result<Vec<u8>> {
        self.objects.diff(&[format, &["-M"]].concat(), [&self.base, tree])
    }

    /// It has the folder `work` to itself.
    pub fn draft(&self, work: &Path) -> Result<Draft> {
        empty_directory(work)?;
        let index = work.join("index");
        fs::copy(&self.index, &index).cannot("write", &index)?;
        Ok(Draft { git: self.objects.writer.clone().with(INDEX, index), folder: work.into() })
    }
}

impl Draft {
    fn update(&self, entries: &[u8]) -> Result<()> {
        Ok(self.git.fed(["update-index", "-z", "--index-info"], entries).map(drop)?)
    }

    /// Git has least to move if they come in the order of its index.
    pub fn remove<'a>(&self, files: impl DoubleEndedIterator<Item = &'a Entry>) -> Result<()> {
        let lines = Vec::from_iter(files.rev().flat_map(|file| line("0", file)));
        if lines.is_empty() { Ok(()) } else { self.update(&lines) }
    }

    /// Each file replaces whatever is in its way.
    pub fn add(&self, mut files: Vec<Written>) -> Result<()> {
        let (mut names, mut ids) = (String::new(), Vec::new());
        for (at, (file, contents)) in files.iter_mut().enumerate() {
            let Some(contents) = contents else { continue };
            let path = self.folder.join(at.to_string());
            fs::write(&path, contents).cannot("write", path)?;
            names += &format!("{at}\n");
            ids.push(&mut file.id);
        }
        if !ids.is_empty() {
            let hash = ["hash-object", "-w", "--no-filters", "--stdin-paths"];
            let made = self.git.clone().in_work_tree(&self.folder).fed(hash, names.as_bytes())?;
            let made = String::from_utf8_lossy(&made);
            ids.into_iter().zip(made.lines()).for_each(|(id, made)| *id = made.to_owned());
        }
        self.update(&Vec::from_iter(files.iter().flat_map(|(file, _)| line(&file.mode, file))))
    }

    pub fn tree(&self) -> Result<String> {
        Ok(self.git.read(["write-tree", "--missing-ok"])?.trim_end().to_owned())
    }
}

fn line(mode: &str, file: &Entry) -> Vec<u8> {
    [format!("{mode} {}\t", file.id).as_bytes(), file.path.as_os_str().as_bytes(), b"\0"].concat()
}
