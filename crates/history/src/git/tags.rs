//! The first tag that holds a commit, and the tag of a release.

use std::collections::HashMap;
use std::io::BufRead;

use super::Git;
use super::deadline::{read_within, within};

const MOST_BYTES: usize = 4 << 20;

/// First by the place of its commit, since a tag may be made long after that, or be named anyhow.
pub fn first_holding(git: &Git, id: &str) -> Option<String> {
    // An annotated tag gives the commit first, and a plain one gives it alone.
    let format = "--format=%(refname:strip=2) %(*objectname) %(objectname) ";
    let question = ["for-each-ref", format, "--sort=creatordate", "--contains", id, "refs/tags"];
    let listing = read_within(git, question, MOST_BYTES)?;
    let (mut by_commit, mut oldest) = (HashMap::new(), None);
    // A line that was cut short lacks the last space.
    for line in listing.lines().filter(|line| line.ends_with(' ')) {
        let mut words = line.split(' ').filter(|word| !word.is_empty());
        if let Some((name, commit)) = words.next().zip(words.next()) {
            by_commit.entry(commit).or_insert(name);
            oldest = oldest.or(Some(name));
        }
    }
    let earliest = || {
        within(|halt| {
            let tips = by_commit.keys().map(|commit| format!("{commit}\n"));
            let (input, mut found) = (tips.chain([format!("^{id}\n")]), None);
            git.stream(["rev-list", "--date-order", "--reverse", "--stdin"], input, halt, |list| {
                found = list.lines().map_while(Result::ok).find_map(|it| by_commit.get(&*it));
                false
            });
            found
        })
    };
    let oldest = oldest?;
    Some(by_commit.get(id).or_else(earliest).unwrap_or(&oldest).to_string())
}

/// The one tag that ends in this `version`, however its project spells those.
pub fn of_version(git: &Git, version: &str) -> Option<String> {
    let version = version.strip_prefix('v').unwrap_or(version).replace('.', "_");
    if !version.starts_with(|c: char| c.is_ascii_digit()) || !version.contains('_') {
        return None;
    }
    let is_it = |tag: &&str| {
        let start = tag.replace('.', "_").strip_suffix(&version).map(str::to_owned);
        start.is_some_and(|it| !it.trim_end_matches('_').ends_with(|c: char| c.is_ascii_digit()))
    };
    let listing = read_within(git, ["tag", "--list", "--no-column"], MOST_BYTES)?;
    match Vec::from_iter(listing.lines().filter(is_it))[..] {
        [tag] => Some(tag.into()),
        _ => None,
    }
}
