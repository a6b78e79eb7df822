//! What is known of the items beforehand. It orders the probes, and never counts as proof.

use std::collections::BTreeSet;

use super::Subset;
use crate::failure::Echoes;
use crate::prior::{Focus, Words, fits};

/// The weights of an item in a file that the test did not read, and in one for docs, tests or CI.
const UNREAD: f64 = 0.001;
const NO_SOURCE: f64 = 0.1;
/// The share of the weight that does not depend on words.
const EVEN_SHARE: f64 = 0.5;
/// A word that more items have does not point at any.
const MOST_HOLDERS: usize = 64;
const MOST_LEADS: usize = 24;

/// A hunk or a pin.
#[derive(Clone, Debug, Default)]
pub struct Item {
    /// Its file's paths, new and old. The items of one file are neighbours.
    pub paths: Vec<String>,
    /// Whether it lies so near the item before it that the two are probably one edit.
    pub follows_closely: bool,
    /// The lines that it changes, or its name.
    pub text: String,
    /// What is around it, such as its function's name.
    pub surroundings: String,
}

/// A name in an error.
#[derive(Debug)]
pub struct Lead {
    /// It may as well be a word of the sentence.
    pub is_prose: bool,
    /// The items that have it.
    pub holders: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Guide {
    pub(super) count: usize,
    /// One for each, or none at all.
    items: Vec<Item>,
    test_words: Words,
    /// For each item, the first one of its file, and the first one of its edit.
    pub(super) groups: Vec<[usize; 2]>,
    pub(super) echoes: Option<Echoes>,
    pub(super) last: Option<String>,
    /// What is numbered as the items are, and never blamed: that last line, or the hunks of tests.
    pub(super) fixed: Subset,
}

impl Guide {
    /// Items of which nothing is known.
    pub fn blind(count: usize) -> Self {
        Self { count, fixed: Subset::none_of(count), ..Self::default() }
    }

    /// The lines of a list, and the one that ends every probe. All are equally likely.
    pub fn of_lines(lines: &[String], last: Option<&str>) -> Self {
        let count = lines.len() + usize::from(last.is_some());
        let fixed = Subset::none_of(count).with(lines.len()..count);
        Self { last: last.map(str::to_owned), fixed, ..Self::blind(count) }.echoed(lines.iter())
    }

    /// Packages, each after those that it needs. A failure may name one that is missing.
    pub fn in_order<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let text = |name: &str| format!("{name} {}", name.replace('-', "_"));
        let items = names.map(|name| Item { text: text(name), ..Item::default() });
        Self { groups: Vec::new(), ..Self::of_items(items.collect(), Words::default()) }
    }

    /// The same, where these hunks only bring `tests`.
    pub fn with_tests(self, tests: Subset) -> Self {
        Self { fixed: tests, ..self }
    }

    pub(super) fn has_tests(&self) -> bool {
        self.last.is_none() && self.fixed.count() > 0
    }

    /// The same, for a test that is given these `names`, and may print them.
    pub fn echoed(self, names: impl Iterator<Item = impl AsRef<str>>) -> Self {
        Self { echoes: Some(Echoes::of(names)), ..self }
    }

    /// Items that are likelier the better they fit the test and its failure.
    pub fn of_items(items: Vec<Item>, test_words: Words) -> Self {
        let mut groups: Vec<[usize; 2]> = Vec::new();
        for (at, item) in items.iter().enumerate() {
            let is_in_file = at > 0 && !item.paths.is_empty() && items[at - 1].paths == item.paths;
            groups.push(match groups.last().filter(|_| is_in_file) {
                Some(&[file, edit]) => [file, if item.follows_closely { edit } else { at }],
                None => [at, at],
            });
        }
        let blind = Self::blind(items.len());
        Self { items, test_words, groups, ..blind }
    }

    /// How likely each is to be a culprit. `read` is empty if it is not known what the test reads.
    pub(super) fn weights(&self, failure: &Words, read: &BTreeSet<String>) -> Vec<f64> {
        if self.items.is_empty() {
            return vec![1.0; self.count];
        }
        let is_in = |item: &Item, focus: Focus| item.paths.iter().any(|path| focus.covers(path));
        let knows_reads = self.items.iter().any(|item| is_in(item, Focus::Read(read)));
        let by_file = |item: &Item| match knows_reads {
            true if !is_in(item, Focus::Read(read)) => UNREAD,
            _ if item.paths.is_empty() || is_in(item, Focus::Sources) => 1.0,
            _ => NO_SOURCE,
        };
        let mut weights: Vec<f64> = self.items.iter().map(by_file).collect();
        let likeliest = weights.iter().copied().fold(0.0, f64::max);
        let rivals = Vec::from_iter((0..self.count).filter(|&at| weights[at] == likeliest));
        let words = |&at: &usize| {
            let mut words = Words::of(self.items[at].text.as_bytes());
            words.add(self.items[at].surroundings.as_bytes());
            words
        };
        let words = Vec::from_iter(rivals.iter().map(words));
        let mut query = self.test_words.clone();
        query.join(failure);
        let fits = fits(&Vec::from_iter(words.iter().map(|words| vec![words])), &query);
        for (at, fit) in rivals.into_iter().zip(fits) {
            weights[at] *= EVEN_SHARE + (1.0 - EVEN_SHARE) * fit;
        }
        weights
    }

    /// One for each name in the `lines` of a failure that some items have. The most telling come
    /// first: those that are set off as code, in their order, and then the rarest.
    pub(super) fn leads(&self, lines: &[&str]) -> Vec<Lead> {
        let mut names: Vec<_> = lines.iter().flat_map(|line| names_in(line)).collect();
        names.sort_by_key(|&(is_prose, _)| is_prose);
        let mut seen = BTreeSet::new();
        names.retain(|(_, name)| seen.insert(*name));
        let holders = |&(is_prose, name): &(bool, &str)| {
            let holders = (0..self.items.len()).filter(|&at| holds(&self.items[at].text, name));
            Lead { is_prose, holders: holders.take(MOST_HOLDERS + 1).collect() }
        };
        let mut leads: Vec<_> = names.iter().take(MOST_LEADS).map(holders).collect();
        leads.retain(|lead| (1..=MOST_HOLDERS).contains(&lead.holders.len()));
        leads.sort_by_key(|lead| lead.is_prose.then_some(lead.holders.len()));
        leads
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn holds(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter)
    })
}

/// Each identifier, after whether it may as well be a word of the sentence.
fn names_in(line: &str) -> impl Iterator<Item = (bool, &str)> {
    line.split_whitespace().flat_map(move |token| {
        let bare = token.trim_end_matches([':', ',', '.']);
        let is_prose = bare.chars().all(char::is_alphabetic);
        bare.split(|c| !is_letter(c)).filter(|name| name.len() > 2).map(move |it| (is_prose, it))
    })
}
