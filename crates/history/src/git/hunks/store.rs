//! A private repository in which trees and commits are made.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use firstbad_process::empty_directory;
use firstbad_verdict::{IoContext, Result};

use super::super::{Git, Repository};
use crate::error::HistoryError;

const ACTION: &str = "make the private repository";
const INDEX: &str = "GIT_INDEX_FILE";
/// A larger file is one item, as a binary one is.
const DIFF_TREE: &str = "-c core.bigFileThreshold=32m diff-tree -r -M --full-index --no-ext-diff \
                         --no-textconv --ignore-submodules=none";

/// A file of a tree.
#[derive(Clone)]
pub struct Entry {
    pub path: PathBuf,
    pub mode: String,
    pub id: String,
}

/// A file with its contents, unless its id names them.
pub type Written = (Entry, Option<Vec<u8>>);

pub struct Store {
    /// It sees all objects, and may fetch those that a partial clone lacks.
    pub reader: Git,
    /// It sees only its own, since git touches an object of the user's when asked to write it again.
    writer: Git,
    pub objects: PathBuf,
    /// The older side: its tree, its files as `ls-tree` gives them, and an index of those.
    base: String,
    pub listing: Vec<u8>,
    index: PathBuf,
    time: u64,
}

/// The older side, while it is being changed.
pub struct Draft {
    pub git: Git,
    folder: PathBuf,
}

impl Store {
    pub fn open(repository: &mut Repository, older: Option<&str>, folder: &Path) -> Result<Self> {
        let (git_dir, objects) = (folder.join(".git"), folder.join("objects"));
        fs::create_dir_all(objects.join("pack")).cannot(ACTION, folder)?;
        let template = Arc::make_mut(&mut repository.template);
        template.borrow_from(&objects);
        template.lay(&git_dir, older.unwrap_or("ref: refs/heads/unborn"))?;
        // What is fetched lands here, and what LFS stores beside it.
        template.borrow_from(&git_dir.join("objects"));

        let git = repository.git.private(folder, &template.private, None);
        let index = folder.join("index");
        let reader = git.for_objects(&git_dir);
        let writer = git.offline().with("GIT_OBJECT_DIRECTORY", &objects);
        let listing = older.map(|older| reader.run(["ls-tree", "-r", "-z", older])).transpose()?;
        let draft = Draft { git: writer.clone().with(INDEX, &index), folder: folder.into() };
        let listing = listing.unwrap_or_default();
        draft.update(&listing)?;
        let time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
        Ok(Self { reader, writer, objects, base: draft.tree()?, listing, index, time })
    }

    /// How `tree` differs from the older side, in this `format`.
    pub fn diff(&self, format: &[&str], tree: &str) -> Result<Vec<u8>> {
        let words = DIFF_TREE.split(' ').chain(format.iter().copied());
        Ok(self.reader.run(words.chain([&*self.base, tree]))?)
    }

    /// The contents of each.
    pub fn blobs(&self, ids: &[&str]) -> Result<Vec<Vec<u8>>> {
        let asked: String = ids.iter().map(|id| format!("{id}\n")).collect();
        let output = self.reader.fed(["cat-file", "--batch=%(objectsize)"], asked.as_bytes())?;
        let mut rest = &output[..];
        let mut next = || {
            let header = rest.split_off(..=rest.iter().position(|&byte| byte == b'\n')?)?;
            let size: usize = str::from_utf8(header).ok()?.trim_end().parse().ok()?;
            Some(rest.split_off(..=size)?[..size].to_vec())
        };
        ids.iter()
            .map(|&id| next().ok_or_else(|| HistoryError::MissingObject(id.into()).into()))
            .collect()
    }

    /// It has the folder `work` to itself.
    pub fn draft(&self, work: &Path) -> Result<Draft> {
        empty_directory(work)?;
        let index = work.join("index");
        fs::copy(&self.index, &index).cannot("write", &index)?;
        Ok(Draft { git: self.writer.clone().with(INDEX, index), folder: work.into() })
    }

    pub fn commit(&self, tree: &str, parent: Option<&str>) -> Result<String> {
        let parent = parent.map(|id| format!("parent {id}\n")).unwrap_or_default();
        let who = format!("firstbad <> {} +0000", self.time);
        let text = format!("tree {tree}\n{parent}author {who}\ncommitter {who}\n\nSome hunks\n");
        let id = self.writer.fed(["hash-object", "-w", "-t", "commit", "--stdin"], text.as_bytes());
        Ok(String::from_utf8_lossy(&id?).trim_end().to_owned())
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
