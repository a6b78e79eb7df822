//! A private repository in which files, trees and commits are made. Every checkout borrows from it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use firstbad_verdict::{IoContext, Result};

use super::listing::{ABSENT_MODE, LINK_MODE};
use super::{Git, Repository};
use crate::error::HistoryError;

/// A larger file is one item, as a binary one is.
const DIFF_TREE: &str = "-c core.bigFileThreshold=32m diff-tree -r --full-index --no-ext-diff \
                         --no-textconv --ignore-submodules=none";
const FOLDER_MODE: &str = "040000";

/// A file of a tree. On the side of a change that lacks it, its mode and its id are zeros.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub path: PathBuf,
    pub mode: String,
    pub id: String,
}

impl Entry {
    pub fn exists(&self) -> bool {
        self.mode != ABSENT_MODE
    }

    /// Whether it is neither a link nor a submodule.
    pub fn is_plain(&self) -> bool {
        self.mode.starts_with("100")
    }

    pub fn gone(&self) -> Self {
        Self { mode: ABSENT_MODE.into(), id: "0".repeat(self.id.len()), ..self.clone() }
    }
}

pub struct Objects {
    /// It sees all objects, and may fetch those that a partial clone lacks.
    pub reader: Git,
    /// It sees only its own, since git touches an object of the user's when asked to write it again.
    pub writer: Git,
    pub folder: PathBuf,
    time: u64,
}

impl Objects {
    /// Makes it in the new folder `folder`.
    pub fn open(repository: &mut Repository, head: Option<&str>, folder: &Path) -> Result<Self> {
        let (git_dir, objects) = (folder.join(".git"), folder.join("objects"));
        fs::create_dir_all(objects.join("pack")).cannot("make the private repository", folder)?;
        let template = Arc::make_mut(&mut repository.template);
        template.borrow_from(&objects);
        template.lay(&git_dir, head.unwrap_or("ref: refs/heads/unborn"))?;
        // What is fetched lands here, and what LFS stores beside it.
        template.borrow_from(&git_dir.join("objects"));

        let git = repository.git.private(folder, &template.private, None);
        let reader = git.for_objects(&git_dir);
        let writer = git.offline().with("GIT_OBJECT_DIRECTORY", &objects);
        let time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
        Ok(Self { reader, writer, folder: objects, time })
    }

    /// How two trees differ, in this `format`.
    pub fn diff(&self, format: &[&str], trees: [&str; 2]) -> Result<Vec<u8>> {
        Ok(self.reader.run(DIFF_TREE.split(' ').chain(format.iter().copied()).chain(trees))?)
    }

    /// Each file in which they differ, on the two sides.
    pub fn edits(&self, trees: [&str; 2], finds_renames: bool) -> Result<Vec<[Entry; 2]>> {
        let listed =
            self.diff(&["-z", if finds_renames { "-M" } else { "--no-renames" }], trees)?;
        let mut fields = listed.split(|&byte| byte == 0);
        Ok(std::iter::from_fn(|| next_sides(&mut fields)).collect())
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

    /// Stores an object of this `kind`, and gives its id.
    pub fn write(&self, kind: &str, contents: &[u8]) -> Result<String> {
        let id = self.writer.fed(["hash-object", "-w", "-t", kind, "--stdin"], contents)?;
        Ok(String::from_utf8_lossy(&id).trim_end().to_owned())
    }

    pub fn commit(&self, tree: &str, parent: Option<&str>) -> Result<String> {
        let parent = parent.map(|id| format!("parent {id}\n")).unwrap_or_default();
        let who = format!("firstbad <> {} +0000", self.time);
        let text = format!("tree {tree}\n{parent}author {who}\ncommitter {who}\n\nSome hunks\n");
        self.write("commit", text.as_bytes())
    }

    /// `tree` with `files` in the place of whatever is in their way. Only their folders are read.
    pub fn tree_with(&self, tree: &str, files: &[Entry]) -> Result<String> {
        self.folder_with(Some(tree), files)?.map_or_else(|| self.write("tree", b""), Ok)
    }

    /// `None` if it is left empty.
    fn folder_with(&self, tree: Option<&str>, files: &[Entry]) -> Result<Option<String>> {
        let listing = tree.map(|it| self.reader.run(["ls-tree", "-z", it])).transpose()?;
        let listing = listing.unwrap_or_default();
        let mut entries = BTreeMap::from_iter(entries_of(&listing).map(|it| (it.path.clone(), it)));
        let (mut inner, mut own) = (BTreeMap::<PathBuf, Vec<Entry>>::new(), Vec::new());
        for file in files {
            let mut parts = file.path.components();
            match (parts.next(), parts.as_path()) {
                (Some(first), rest) if rest != "" => {
                    let file = Entry { path: rest.into(), ..file.clone() };
                    inner.entry(first.as_os_str().into()).or_default().push(file);
                }
                _ => own.push(file),
            }
        }
        own.iter().for_each(|file| drop(entries.remove(&file.path)));
        for (path, files) in inner {
            let folder = entries.remove(&path).filter(|it| it.mode == FOLDER_MODE);
            let id = self.folder_with(folder.as_ref().map(|it| &*it.id), &files)?;
            entries
                .extend(id.map(|id| (path.clone(), Entry { path, mode: FOLDER_MODE.into(), id })));
        }
        entries.extend(
            own.into_iter().filter(|it| it.exists()).map(|it| (it.path.clone(), it.clone())),
        );
        let line = |Entry { path, mode, id }: &Entry| {
            let kind = match &**mode {
                FOLDER_MODE => "tree",
                LINK_MODE => "commit",
                _ => "blob",
            };
            [format!("{mode} {kind} {id}\t").as_bytes(), path.as_os_str().as_bytes(), b"\0"]
                .concat()
        };
        let lines = Vec::from_iter(entries.values().flat_map(line));
        let id =
            (!lines.is_empty()).then(|| self.writer.fed(["mktree", "-z", "--missing"], &lines));
        Ok(id.transpose()?.map(|id| String::from_utf8_lossy(&id).trim_end().to_owned()))
    }
}

/// Those of `ls-tree -z`.
pub fn entries_of(listing: &[u8]) -> impl Iterator<Item = Entry> {
    listing.split(|&byte| byte == 0).filter_map(|line| {
        let (facts, path) = line.split_at(line.iter().position(|&byte| byte == b'\t')?);
        let mut facts = str::from_utf8(facts).ok()?.split(' ').map(str::to_owned);
        let (mode, id) = (facts.next()?, facts.nth(1)?);
        Some(Entry { path: OsStr::from_bytes(&path[1..]).into(), mode, id })
    })
}

/// One file of `diff-tree -z`.
fn next_sides<'a>(fields: &mut impl Iterator<Item = &'a [u8]>) -> Option<[Entry; 2]> {
    let facts = Vec::from_iter(str::from_utf8(fields.next()?).ok()?.strip_prefix(':')?.split(' '));
    let [old_mode, new_mode, old_id, new_id, status] = facts[..] else { return None };
    let old_path = fields.next()?;
    let new_path = if status.starts_with('R') { fields.next()? } else { old_path };
    let entry = |(path, mode, id): (&[u8], &str, &str)| Entry {
        path: OsStr::from_bytes(path).into(),
        mode: mode.to_owned(),
        id: id.to_owned(),
    };
    Some([(old_path, old_mode, old_id), (new_path, new_mode, new_id)].map(entry))
}
