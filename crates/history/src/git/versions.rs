//! Single files of the user's repository, as they are and as they were.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use firstbad_verdict::Result;

use super::listing::LINK_MODE;
use super::objects::entries_of;
use super::{Git, Repository};

/// All places are paths from the top, and `None` in place of a commit is the work tree.
impl Repository {
    pub(super) fn at_top(&self) -> Git {
        self.git.clone().at(self.work_tree().unwrap_or(&self.git.directory))
    }

    /// Its text, if it is there.
    pub fn file_at(&self, commit: Option<&str>, place: &Path) -> Option<String> {
        let bytes = match commit.map(|it| OsString::from(format!("{it}:./"))) {
            Some(mut name) => {
                name.push(place);
                self.at_top().run(["cat-file".as_ref(), "blob".as_ref(), &*name]).ok()?
            }
            None => fs::read(self.work_tree()?.join(place)).ok()?,
        };
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// The files that are tracked there.
    pub fn files_at(&self, commit: Option<&str>) -> Result<Vec<PathBuf>> {
        Ok(match commit {
            Some(commit) => self.at_top().paths(["ls-tree", "-r", "-z", "--name-only", commit])?,
            None => self.at_top().paths(["ls-files", "-z"])?,
        })
    }

    /// The commits on the first-parent line of this `range` that change one of `places`, newest first.
    pub fn changes_of(&self, range: &[&str], places: &[impl AsRef<Path>]) -> Vec<String> {
        let question =
            [&["--literal-pathspecs", "rev-list", "--first-parent"], range, &["--"]].concat();
        let question = question.into_iter().map(Path::new).chain(places.iter().map(AsRef::as_ref));
        self.at_top().read(question).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The newest commit on the first-parent line of `newer` that was there at this Unix `time`.
    pub fn commit_at(&self, newer: &str, time: i64) -> Option<String> {
        self.changes_of(&["-1", &format!("--min-age={time}"), newer], &[""; 0]).pop()
    }

    /// The commit of the submodule at `place`, if there is one.
    pub fn link_at(&self, commit: &str, place: &Path) -> Option<String> {
        let question = ["--literal-pathspecs", "ls-tree", "-z", commit, "--"].map(Path::new);
        let listed = self.at_top().run(question.into_iter().chain([place])).ok()?;
        entries_of(&listed).find(|it| it.mode == LINK_MODE).map(|it| it.id)
    }
}
