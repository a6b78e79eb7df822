//! What a search gives back.

use std::path::PathBuf;

use firstbad_history::git::{GitHistory, way_up};
use firstbad_results::BisectResult;
use firstbad_search::bisect::Doubt;

use crate::packages;

pub type Outcome = firstbad_engine::Outcome<BisectResult, Hints>;

/// What bears on the next command, beside the result.
#[derive(Default)]
pub struct Hints {
    /// A build that was good now fails, and not as the bad end does.
    pub has_broken_down: bool,
    pub doubt: Option<Doubt>,
    /// A merge base that fails in another way than the bad end.
    pub broken_base: Option<String>,
    /// The caller's files that the test names, and that some checkout lacked or had otherwise.
    pub files_to_copy: Vec<PathBuf>,
    /// The way from the user's folder to the top of the work tree.
    pub way_up: PathBuf,
    /// The first submodule that the culprit moves, with its old commit and its new.
    pub submodule: Option<(PathBuf, [String; 2])>,
    /// Whether the culprit changes a lock file or, if there is none, whether the ends differ in one.
    pub changes_a_lock: bool,
    pub has_lock: bool,
    pub is_unlocked: bool,
    /// The files of the uncommitted tests that probes got, and whether there are other changes.
    pub new_tests: Vec<PathBuf>,
    pub has_ignored_changes: bool,
}

impl Hints {
    pub(crate) fn look_deeper(&mut self, git: &GitHistory, result: &BisectResult) {
        self.way_up = way_up(&git.checked_out().subdirectory);
        self.new_tests = git.new_tests().map(|it| it.files.clone()).unwrap_or_default();
        self.has_ignored_changes = !git.ignored_changes.is_empty();
        let (Some(info), None, Some(_)) = (&result.history, &git.superproject, git.tree_to_copy())
        else {
            return;
        };
        let (repository, commit) = (&git.repository, result.commit.as_ref());
        let step = commit.and_then(|it| Some([it.parents.first()?, &it.id]));
        let moved = |place: &String| {
            let [old, new] = step?.map(|it| repository.link_at(it, place.as_ref()));
            Some((place.into(), [old?, new?]))
        };
        let mut folders =
            commit.iter().flat_map(|it| &it.files).filter(|it| self.way_up.join(it).is_dir());
        self.submodule = folders.find_map(moved);
        let ends = step.or(info.older.first().map(|older| [older, &info.newer]));
        let differs = |place: &PathBuf| {
            let texts = ends.map(|ends| ends.map(|it| repository.file_at(Some(it), place)));
            matches!(texts, Some([Some(old), Some(new)]) if old != new)
        };
        let locks = packages::locks(git);
        self.changes_a_lock = locks.iter().any(differs);
        self.has_lock = !locks.is_empty();
        self.is_unlocked = packages::is_unlocked(git, &locks);
    }
}
