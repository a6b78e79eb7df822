//! What `--with` lays over every probe: a commit, a range of them, or a patch.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use firstbad_results::NEW_TESTS;
use firstbad_verdict::{IoContext, Result};

use super::super::Repository;
use super::super::error::unless_refused;
use super::super::listing::LINK_MODE;
use super::super::objects::{Objects, entries_of};
use super::placing::NewTests;
use crate::error::HistoryError;

const FLAG: &str = "--with";

#[derive(Clone)]
pub enum Given {
    /// The change from the first commit to the second. A root commit has no first.
    Commits(Option<String>, String),
    /// Its name and its text.
    Patch(String, Vec<u8>),
    /// No flag names these.
    Tests(NewTests),
}

impl Given {
    pub fn read(repository: &Repository, typed: &Path) -> Result<Self> {
        let (name, git) = (typed.to_string_lossy(), &repository.git);
        if typed.is_file() {
            let patch = fs::read(typed).cannot("read the patch", typed)?;
            let listed = unless_refused(
                git.for_objects(repository.common_dir()).fed(["apply", "--numstat"], &patch),
            )?;
            return match listed.is_empty() {
                true => Err(HistoryError::NoPatch(typed.into()).into()),
                false => Ok(Self::Patch(name.into(), patch)),
            };
        }
        let commit = |end: &str| repository.commit(FLAG, if end.is_empty() { "HEAD" } else { end });
        let (older, newer) = match name
            .split_once("..")
            .filter(|(older, _)| !older.is_empty() && !name.starts_with(":/"))
        {
            Some((older, newer)) => (commit(older)?, commit(newer)?),
            None => commit(&name).map(|id| (format!("{id}^"), id))?,
        };
        let base = unless_refused(git.ask(["merge-base", &older, &newer]))?;
        Ok(Self::Commits(base.map(|id| id.trim().to_owned()), newer))
    }

    /// What a result calls it.
    pub fn name(&self) -> &str {
        match self {
            Self::Commits(_, name) | Self::Patch(name, _) => name,
            Self::Tests(_) => NEW_TESTS,
        }
    }

    /// Whether it is a patch that changes this file.
    pub(super) fn is_about(&self, file: &Path) -> bool {
        let header = [b"+++ b/", file.as_os_str().as_bytes()].concat();
        matches!(self, Self::Patch(_, text) if text.split(|it| *it == b'\n').any(|it| it == header))
    }

    /// What a journal that was made with another one calls it.
    pub fn part(&self) -> &'static str {
        if matches!(self, Self::Tests(_)) { NEW_TESTS } else { FLAG }
    }

    /// What a journal knows it by.
    pub fn identity(&self) -> Vec<u8> {
        match self {
            Self::Commits(older, newer) => {
                format!("{}..{newer}", older.as_deref().unwrap_or_default()).into()
            }
            Self::Patch(_, patch) | Self::Tests(NewTests { patch, .. }) => patch.clone(),
        }
    }
}

impl Objects {
    /// Two trees that differ by `patch`, one of them `tree`, if it can be applied there or taken out.
    pub(super) fn change_by(&self, patch: &[u8], tree: &str) -> Result<Option<[String; 2]>> {
        let index = tempfile::tempdir_in(&self.folder).cannot("write in", &self.folder)?;
        let git = self.writer.clone().with("GIT_INDEX_FILE", index.path().join("index"));
        let mut words = Vec::from(["ls-tree", "-r", "-z", tree, "--"].map(OsStr::new));
        let listed = [
            git.fed(["apply", "--numstat", "-z"], patch)?,
            git.fed(["apply", "--numstat", "-z", "-R"], patch)?,
        ]
        .concat();
        let paths = listed
            .split(|&byte| byte == 0)
            .flat_map(|it| it.splitn(3, |&byte| byte == b'\t').nth(2));
        words.extend(paths.map(OsStr::from_bytes));
        let listing = self.reader.run(words)?;
        // The writer sees only its own objects, so it gets the files that the patch is about.
        let files = Vec::from_iter(entries_of(&listing).filter(|file| file.mode != LINK_MODE));
        for text in self.blobs(&Vec::from_iter(files.iter().map(|file| &*file.id)))? {
            self.write("blob", &text)?;
        }
        git.fed(["update-index", "-z", "--index-info"], &listing)?;
        let part = || git.read(["write-tree", "--missing-ok"]).map(|id| id.trim().to_owned());
        let before = part()?;
        let apply = |way: &[&str]| {
            git.fed(["apply", "--cached", "--whitespace=nowarn"].iter().chain(way), patch).map(Some)
        };
        // A patch that only adds lines may apply twice, so it is first taken out.
        let is_reversed = unless_refused(apply(&["-R"]))?.is_some();
        if !is_reversed && unless_refused(apply(&[]))?.is_none() {
            return Ok(None);
        }
        let edits = self.edits([&before, &part()?], false)?;
        let other =
            self.tree_with(tree, &Vec::from_iter(edits.into_iter().map(|[_, file]| file)))?;
        Ok(Some(if is_reversed { [other, tree.into()] } else { [tree.into(), other] }))
    }
}
