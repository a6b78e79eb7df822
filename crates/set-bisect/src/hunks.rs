//! The hunks of a commit, or of the work tree, as items.

use std::path::{Path, PathBuf};

use firstbad_engine::toolchains::holds_packages;
use firstbad_engine::toolchains::shell::files_among;
use firstbad_engine::{Identity, Judge, Workspace};
use firstbad_history::GitOptions;
use firstbad_history::git::hunks::Hunks;
use firstbad_history::git::{Copies, Files, GitHistory};
use firstbad_results::{Commit, SetCulprit, SetKind, SetSource};
use firstbad_search::prior::Words;
use firstbad_search::sets::{Guide, Subset};
use firstbad_verdict::Result;
use firstbad_verdict::text::inline;

use crate::items::{Given, Items, PART, too_many};
use crate::messages::SetError;
use crate::options::{MOST_ITEMS, Options};

pub struct Patch {
    hunks: Hunks,
    /// Those that only bring tests. Without the proof, there are none.
    tests: Subset,
    source: SetSource,
    is_incremental: bool,
    top: Option<PathBuf>,
}

/// The repository, and the places in it that hold the caller's test and no change.
pub fn open(
    options: &GitOptions,
    is_uncommitted: bool,
    judge: &Judge,
) -> Result<(GitHistory, Vec<PathBuf>)> {
    let mut git = GitHistory::open(options)?;
    let words = &judge.words;
    let program = words.first().map(Path::new).filter(|program| program.is_file());
    let mut named = Vec::from_iter(program.map(PathBuf::from));
    named.extend(files_among(words).into_iter().chain(judge.scripts()).filter(|_| is_uncommitted));
    let mut places = Vec::new();
    for file in named {
        let Some(place) = git.repository.place_of(&file) else { continue };
        if !git.repository.claims(&file)? && !places.contains(&place) {
            // The program is lent anyway, unless the setup makes it.
            if !git.is_at_hand
                && file.is_relative()
                && Some(&*file) != program
                && !git.copies.contains(&file)
            {
                git.copies.push(file);
            }
            places.push(place);
        }
    }
    places.extend(git.copies.iter().map(|copy| Copies::place_of(&git, copy)));
    Ok((git, places))
}

impl Patch {
    pub fn read(
        (git, mut left_out): (&mut GitHistory, Vec<PathBuf>),
        (given, revision): (&Path, Option<&str>),
        (options, judge): (&Options, &Judge),
        workspace: &Workspace,
    ) -> Result<Self> {
        let (scratch, events) = (workspace.scratch.path(), &workspace.events);
        if revision.is_none() {
            // What this search writes, also through the shell, would be a change the next time.
            let streams = ["/dev/stdout", "/dev/stderr"].map(|it| Path::new(it).canonicalize());
            let own = options.outputs().cloned().chain(streams.into_iter().flatten());
            let own = own.chain([scratch.into()]).filter_map(|it| git.repository.place_of(&it));
            left_out.extend(own.filter(|place| place.file_name().is_some()));
            // Git need not have been told to ignore what is installed.
            let [_, new] = git.repository.tracked_and_new().unwrap_or_default();
            let installed = new.iter().filter(|it| holds_packages(it));
            left_out.extend(installed.filter_map(|it| git.repository.place_of(it)));
        }
        let folder = scratch.join("hunks");
        let mut hunks = Hunks::read(&mut git.repository, revision, &left_out, (&folder, events))?;
        if revision.is_some() {
            hunks.take_new_tests(git, &judge.command_text())?;
        }
        let what = revision.map_or("the work tree".to_owned(), inline);
        if hunks.changes.count() == 0 {
            let (none, advice) = match revision {
                Some(_) => ("changes no file", "name another commit"),
                None => ("has no uncommitted changes", "name a commit"),
            };
            let apart = if left_out.is_empty() { "" } else { ", apart from the test's own files" };
            return Err(SetError::NoHunks { what, none, apart, advice }.into());
        } else if hunks.changes.count() > MOST_ITEMS {
            return Err(too_many(what, "hunks"));
        }
        let named = files_among(&judge.words).into_iter().chain(judge.scripts());
        let named = Vec::from_iter(named.filter_map(|file| git.repository.place_of(&file)));
        let tests = match options.judge.proves() {
            true => hunks.changes.tests(&named),
            false => Subset::none_of(hunks.changes.count()),
        };
        let own = hunks.newer.as_ref().filter(|_| hunks.is_one_commit);
        let commit = own.and_then(|id| git.repository.details(id, scratch).ok());
        let source = SetSource {
            kind: if revision.is_some() { SetKind::Hunks } else { SetKind::Uncommitted },
            repository: Some(given.display().to_string()),
            older: hunks.older.clone(),
            newer: hunks.newer.clone(),
            test_hunks: Some(tests.count()).filter(|&count| count > 0),
            commit: commit.map(|commit| Commit { diff: None, ..commit }),
            ..SetSource::default()
        };
        let top = git.repository.work_tree().map(PathBuf::from);
        Ok(Self { hunks, tests, source, is_incremental: git.files == Files::Incremental, top })
    }
}

impl Items for Patch {
    fn source(&self) -> SetSource {
        self.source.clone()
    }

    fn count(&self) -> usize {
        self.hunks.changes.count()
    }

    fn guide(&self, test_words: Words) -> Guide {
        Guide::of_items(self.hunks.changes.items(), test_words).with_tests(self.fixed())
    }

    fn fixed(&self) -> Subset {
        self.tests.clone()
    }

    fn culprit(&self, item: usize) -> SetCulprit {
        self.hunks.changes.culprit(item)
    }

    fn add_to(&self, identity: &mut Identity) {
        self.hunks.add_to(&mut |bytes| identity.add(PART, bytes));
        identity.add("--incremental", [u8::from(self.is_incremental)]);
    }

    fn contents(&self, subset: &Subset, work: &Path) -> Result<Vec<u8>> {
        self.hunks.patch_of(subset, work)
    }

    /// A change that is not committed may be that of a `.env`.
    fn settings(&self) -> Vec<String> {
        let items =
            if self.source.newer.is_none() { self.hunks.changes.items() } else { Vec::new() };
        let lines =
            items.iter().flat_map(|item| item.text.lines().filter_map(|line| line.get(1..)));
        lines.filter(|it| !it.contains(" = ") && !it.contains('(')).map(str::to_owned).collect()
    }

    fn sources(&self, subset: &Subset) -> Vec<PathBuf> {
        let items = self.hunks.changes.items();
        let paths = subset.items().flat_map(|item| &items[item].paths);
        paths.filter_map(|path| Some(self.top.as_ref()?.join(path))).collect()
    }

    fn lay(&self, subset: &Subset, work: &Path) -> Result<Given> {
        Ok(Given { name: self.hunks.commit_of(subset, work)?, file: None })
    }
}
