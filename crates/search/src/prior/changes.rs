//! What the commits of a range say and change, in bounded memory.

use std::collections::{BTreeSet, HashMap};

use super::focus::Focus;
use super::ranking;
use super::words::Words;

/// Each of these limits stands for some tens of megabytes.
const MOST_CHANGES: usize = 1_000_000;
const MOST_PATH_BYTES: usize = 16 << 20;
const MOST_MESSAGE_WORDS: usize = 4_000_000;
const MOST_DIFF_WORDS: usize = 8_000_000;

/// Each commit's message and files, and the diffs that have been read so far.
#[derive(Debug, Default)]
pub struct Changes {
    /// In the order of their builds.
    commits: Vec<Commit>,
    /// How many of them have their diffs in the order of the files' numbers.
    sorted: usize,
    /// The files, numbered as they came.
    files: HashMap<String, usize>,
    words_of_a_message: usize,
    changes: usize,
    path_bytes: usize,
    diff_words: usize,
}

#[derive(Debug)]
struct Commit {
    build: usize,
    message: Words,
    /// Each with its file's number.
    diffs: Vec<(usize, Option<Words>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// For each build; 0 for one that changes no file in the focus.
    pub weights: Vec<f64>,
    /// How many do change one.
    pub suspects: usize,
    pub is_even: bool,
}

impl Changes {
    /// The most words that are kept of one file's diff in one commit.
    pub const DIFF_WORDS: usize = 5000;

    pub fn new(commits: usize) -> Self {
        Self { words_of_a_message: MOST_MESSAGE_WORDS / commits.max(1), ..Self::default() }
    }

    /// Adds a commit. Their builds must ascend.
    pub fn add_commit(&mut self, build: usize, message: &[u8]) {
        let message = Words::of(message).cut_to(self.words_of_a_message);
        self.commits.push(Commit { build, message, diffs: Vec::new() });
    }

    /// Notes that the last commit changes the file at `path`. False if there is no room.
    pub fn add_file(&mut self, path: &str) -> bool {
        let file = self.files.get(path).copied().unwrap_or_else(|| {
            self.path_bytes += path.len();
            self.files.insert(path.to_owned(), self.files.len());
            self.files.len() - 1
        });
        self.commits.last_mut().into_iter().for_each(|commit| commit.diffs.push((file, None)));
        self.changes += 1;
        self.changes <= MOST_CHANGES && self.path_bytes <= MOST_PATH_BYTES
    }

    /// Takes the diff of `path` at `build`, unless it has one. False if there is no room.
    pub fn add_diff(&mut self, build: usize, path: &str, words: Words) -> bool {
        for Commit { diffs, .. } in &mut self.commits[self.sorted..] {
            diffs.sort_unstable_by_key(|(file, _)| *file);
        }
        self.sorted = self.commits.len();
        if let Ok(commit) = self.commits.binary_search_by_key(&build, |commit| commit.build)
            && let (diffs, Some(file)) = (&mut self.commits[commit].diffs, self.files.get(path))
            && let Ok(at) = diffs.binary_search_by_key(file, |(file, _)| *file)
            && diffs[at].1.is_none()
        {
            self.diff_words += diffs[at].1.insert(words.cut_to(Self::DIFF_WORDS)).count();
        }
        self.diff_words <= MOST_DIFF_WORDS
    }

    /// The files that were `read`, unless no commit changes one.
    pub fn focus<'a>(&self, read: &'a BTreeSet<String>) -> Focus<'a> {
        let is_of_use = read.iter().any(|path| self.files.contains_key(path));
        if is_of_use { Focus::Read(read) } else { Focus::Sources }
    }

    /// Each file's path, if it is in the `focus`.
    fn paths(&self, focus: Focus) -> Vec<Option<&str>> {
        let mut paths = vec![None; self.files.len()];
        for (path, &file) in self.files.iter().filter(|(path, _)| focus.covers(path)) {
            paths[file] = Some(path.as_str());
        }
        paths
    }

    /// The builds that lack the diff of a file in the `focus`, and those files.
    pub fn missing_diffs(&self, focus: Focus) -> (Vec<usize>, BTreeSet<String>) {
        let paths = self.paths(focus);
        let (mut builds, mut files) = (Vec::new(), BTreeSet::new());
        for Commit { build, diffs, .. } in &self.commits {
            let missing = diffs.iter().filter(|(_, diff)| diff.is_none());
            let missing: Vec<&str> = missing.filter_map(|(file, _)| paths[*file]).collect();
            builds.extend((!missing.is_empty()).then_some(build));
            files.extend(missing);
        }
        (builds, files.into_iter().map(str::to_owned).collect())
    }

    /// Weighs the commits of a graph of `size` builds by how well their messages, and their paths
    /// and diffs in the `focus`, fit the `query`.
    pub fn rank(&self, size: usize, focus: Focus, query: &Words) -> Ranking {
        let paths = self.paths(focus).into_iter();
        let paths: Vec<_> = paths.map(|path| path.map(|path| Words::of(path.as_bytes()))).collect();
        // A commit without its diffs has fewer words to match, so it competes only with its like.
        let mut groups: [(Vec<usize>, Vec<Vec<&Words>>); 2] = Default::default();
        for Commit { build, message, diffs } in &self.commits {
            let inside =
                diffs.iter().filter_map(|(file, diff)| Some((paths[*file].as_ref()?, diff)));
            let mut text: Vec<&Words> = inside.clone().map(|(path, _)| path).collect();
            if text.is_empty() {
                continue;
            }
            text.extend(inside.clone().flat_map(|(_, diff)| diff).chain([message]));
            let (builds, texts) = &mut groups[usize::from(inside.clone().any(|it| it.1.is_some()))];
            builds.push(*build);
            texts.push(text);
        }
        let mut weights = vec![0.0; size];
        for (builds, texts) in &groups {
            let ranked = builds.iter().zip(ranking::weights(texts, query));
            ranked.for_each(|(&build, weight)| weights[build] = weight);
        }
        let is_even =
            self.commits.windows(2).all(|it| weights[it[0].build] == weights[it[1].build]);
        Ranking { weights, suspects: groups.iter().map(|(builds, _)| builds.len()).sum(), is_even }
    }
}
