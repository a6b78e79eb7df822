//! Where a new test lands in an older version of its file. Outside its class or its module, it
//! would not run, and the commit that brought those would take the blame.

use std::path::PathBuf;

use firstbad_search::test_code::is_test_file;
use firstbad_verdict::Result;

use super::super::objects::{Entry, Objects};
use super::lines::{edits, lines};

/// The uncommitted changes to tests.
#[derive(Clone)]
pub struct NewTests {
    /// `HEAD`, and its files with those changes.
    pub(super) trees: [String; 2],
    pub patch: Vec<u8>,
    pub files: Vec<PathBuf>,
}

/// A tree that has got them.
pub(crate) struct Laid {
    pub tree: String,
    /// False if one in a file of code has lost its place.
    pub fits: bool,
}

impl NewTests {
    /// `None` if `tree` has them. They have their way in a conflict, as those of a commit do, and a
    /// file of tests in which one loses its place is taken whole.
    pub(crate) fn laid_over(&self, objects: &Objects, tree: &str) -> Result<Option<Laid>> {
        let trees = self.trees.each_ref().map(|it| &**it);
        let Some(merged) = objects.merge(tree, trees)?.0 else { return Ok(None) };
        let (wanted, made) = (objects.edits(trees, false)?, objects.edits([tree, &merged], false)?);
        let (mut whole, mut fits) = (Vec::new(), true);
        for [_, now] in &made {
            // It may have had another name.
            let is_unmatched = |it: &&[Entry; 2]| made.iter().all(|own| own[1].path != it[1].path);
            let own = wanted.iter().find(|it| it[1].path == now.path);
            let Some([head, work]) = own.or(wanted.iter().find(is_unmatched)) else { continue };
            let texts = objects.texts([head, work, now])?;
            if texts.is_some_and(|[head, work, now]| !keeps_its_place(&head, &work, &now)) {
                fits &= is_test_file(&work.path.to_string_lossy(), true);
                whole.extend(fits.then(|| Entry { path: now.path.clone(), ..work.clone() }));
            }
        }
        let tree = if whole.is_empty() { merged } else { objects.tree_with(&merged, &whole)? };
        Ok(Some(Laid { tree, fits }))
    }
}

fn indentation(line: &[u8]) -> Option<usize> {
    line.iter().position(|it| !it.is_ascii_whitespace())
}

/// The lines that open the blocks around the one `at`, by their indentation.
fn headers<'a>(lines: &[&'a [u8]], at: usize) -> Vec<&'a [u8]> {
    let mut depth = indentation(lines[at]).unwrap_or(0);
    let is_outer =
        |line: &&[u8]| indentation(line).filter(|it| *it < depth).map(|it| depth = it).is_some();
    lines[..at].iter().rev().copied().filter(is_outer).map(<[u8]>::trim_ascii).collect()
}

/// Whether all that `work` adds to `head` stands in the same blocks in `merged`.
fn keeps_its_place(head: &[u8], work: &[u8], merged: &[u8]) -> bool {
    let [own, other] = [work, merged].map(lines);
    edits(head, work).iter().all(|edit| {
        let Some(first) = edit.added.iter().position(|it| indentation(it).is_some()) else {
            return true;
        };
        let added = &edit.added[first..];
        let places = |all: &[&[u8]]| {
            let is_it = |at: &usize| {
                all[*at..]
                    .iter()
                    .map(|it| it.trim_ascii_end())
                    .take(added.len())
                    .eq(added.iter().map(|it| it.trim_ascii_end()))
            };
            Vec::from_iter((0..all.len()).filter(is_it).map(|at| headers(all, at).concat()))
        };
        let found = places(&other);
        places(&own).iter().any(|it| found.contains(it))
    })
}
