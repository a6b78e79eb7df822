//! A test that the user has just added to a tracked file is in no commit, and must judge them all.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use firstbad_search::prior::Focus;
use firstbad_search::test_code::{is_test_file, may_hold_tests};
use firstbad_verdict::Result;

use super::super::diff::is_lock_file;
use super::super::objects::Objects;
use super::super::{Copies, GitHistory};
use super::trees::is_named_in;
use super::{Given, NewTests};

/// More files than these are no test that was just written.
const MOST_FILES: usize = 200;

fn is_code(file: &Path) -> bool {
    let name = file.to_string_lossy();
    Focus::Sources.covers(&name) && !is_lock_file(&name)
}

impl GitHistory {
    pub fn new_tests(&self) -> Option<&NewTests> {
        self.with
            .iter()
            .find_map(|it| if let Given::Tests(tests) = it { Some(tests) } else { None })
    }

    /// Has them laid over every probe. Beside uncommitted code, that takes a [choice](crate::GitOptions::takes_tests).
    pub(crate) fn take_new_tests(&mut self, objects: &Objects, command: &str) -> Result<()> {
        if self.tree_to_copy().is_none() {
            return Ok(());
        }
        let mut changed = self.repository.changed_paths("--untracked-files=no")?;
        let copies = Vec::from_iter(self.copies.iter().map(|it| Copies::place_of(self, it)));
        changed.retain(|file| {
            !copies.iter().any(|it| file.starts_with(it))
                && !self.with.iter().any(|it| it.is_about(file))
        });
        if let Some((tests, whole)) = self.tests_among(&changed, objects, command)? {
            let others = Vec::from_iter(changed.iter().filter(|it| !whole.contains(it)).cloned());
            let is_alone = !others.iter().any(|it| is_code(it));
            self.has_ignored_tests = !self.takes_tests.unwrap_or(is_alone);
            if !self.has_ignored_tests {
                changed = others;
                self.with.push(Given::Tests(tests));
            }
        }
        self.ignored_changes = changed;
        Ok(())
    }

    /// With the files that have no other change.
    fn tests_among(
        &self,
        changed: &[PathBuf],
        objects: &Objects,
        command: &str,
    ) -> Result<Option<(NewTests, Vec<PathBuf>)>> {
        let is_named = |file: &Path| is_named_in(command, file);
        let files = changed
            .iter()
            .filter(|it| is_test_file(&it.to_string_lossy(), is_named(it)) || may_hold_tests(it));
        let files = Vec::from_iter(
            files.map(|it| OsString::from_iter([":(top,literal)".as_ref(), it.as_os_str()])),
        );
        let Some(head) = self.repository.head().filter(|_| (1..=MOST_FILES).contains(&files.len()))
        else {
            return Ok(None);
        };
        let diff = ["diff-index", "-p", "--binary", "--ignore-submodules", &head, "--"]
            .map(OsString::from);
        let patch = self.repository.git.run(diff.iter().chain(&files))?;
        let change = (!patch.is_empty()).then(|| objects.change_by(&patch, &head)).transpose()?;
        let Some([_, work]) = change.flatten().filter(|it| it[0] == head) else { return Ok(None) };
        let [tests, all] = objects.tests([&head, &work], is_named)?;
        if tests.is_empty() {
            return Ok(None);
        }
        let tree = objects.tree_with(&head, &tests)?;
        let patch = objects.diff(&["-p", "--binary"], [&head, &tree])?;
        let whole = all.into_iter().filter(|it| tests.contains(it)).map(|it| it.path).collect();
        let files = tests.into_iter().map(|it| it.path).collect();
        Ok(Some((NewTests { trees: [head, tree], patch, files }, whole)))
    }
}
