//! The three-way merge of trees, which needs no checkout.

use std::collections::HashMap;
use std::path::Path;

use firstbad_search::test_code::{is_test_file, may_hold_tests};
use firstbad_verdict::Result;

use super::super::objects::{Entry, Objects};
use super::lines;

/// Git takes a file for binary if so many of its first bytes hold a zero.
const GLANCE_BYTES: usize = 8000;

pub(super) fn is_named_in(command: &str, file: &Path) -> bool {
    file.file_name().is_some_and(|name| command.contains(&*name.to_string_lossy()))
}

impl Objects {
    /// The texts of `files`, unless one is no text. One that does not exist is empty.
    pub(super) fn texts<const N: usize>(&self, files: [&Entry; N]) -> Result<Option<[Vec<u8>; N]>> {
        let present = Vec::from_iter(files.iter().filter(|file| file.exists()));
        if !present.iter().all(|file| file.is_plain()) {
            return Ok(None);
        }
        let mut blobs = self.blobs(&Vec::from_iter(present.iter().map(|it| &*it.id)))?.into_iter();
        let texts =
            files.map(|file| file.exists().then(|| blobs.next()).flatten().unwrap_or_default());
        let is_text = |text: &Vec<u8>| !text.iter().take(GLANCE_BYTES).any(|&byte| byte == 0);
        Ok(texts.iter().all(is_text).then_some(texts))
    }

    /// `ours` with the change between two trees, unless it has that, and the number of conflicts.
    /// The change has its way in each.
    pub(super) fn merge(
        &self,
        ours: &str,
        [base, theirs]: [&str; 2],
    ) -> Result<(Option<String>, usize)> {
        let (wanted, mut made) =
            (self.edits([base, theirs], true)?, self.edits([base, ours], false)?);
        let is_lost =
            |[_, now]: &[Entry; 2]| !now.exists() && wanted.iter().any(|it| it[0].path == now.path);
        if made.iter().any(is_lost) {
            made.extend(self.edits([base, ours], true)?);
        }
        let made: HashMap<&Path, &Entry> =
            made.iter().map(|[was, now]| (&*was.path, now)).collect();
        let (mut gone, mut written, mut conflicts) = (Vec::new(), Vec::new(), 0);
        for [base, theirs] in &wanted {
            let ours = made.get(&*base.path).copied().unwrap_or(base);
            let pick = |[base, ours, theirs]: [&'_ str; 3]| {
                if theirs == base { ours } else { theirs }.to_owned()
            };
            let mut file = Entry {
                path: if theirs.path == base.path { &ours.path } else { &theirs.path }.clone(),
                mode: pick([&base.mode, &ours.mode, &theirs.mode]),
                id: pick([&base.id, &ours.id, &theirs.id]),
            };
            if ours.id != base.id && theirs.id != base.id && ours.id != theirs.id {
                let are_there = ours.exists() && theirs.exists();
                match are_there.then(|| self.texts([base, ours, theirs])).transpose()?.flatten() {
                    Some([base, ours, theirs]) => {
                        let (text, own) = lines::merge(&base, &ours, &theirs);
                        (file.id, conflicts) = (self.write("blob", &text)?, conflicts + own);
                    }
                    None => (file.mode, conflicts) = (theirs.mode.clone(), conflicts + 1),
                }
            } else if !ours.exists() && theirs.id == base.id {
                continue;
            }
            gone.extend((ours.exists() && file.path != ours.path).then(|| ours.gone()));
            written.extend((file != *ours).then_some(file));
        }
        gone.extend(written);
        let tree = (!gone.is_empty()).then(|| self.tree_with(ours, &gone)).transpose()?;
        Ok((tree, conflicts))
    }

    /// The files of the older tree that change in its tests alone, as they then are, and the paths
    /// of all that change.
    pub(super) fn tests(
        &self,
        trees: [&str; 2],
        is_named: impl Fn(&Path) -> bool,
    ) -> Result<[Vec<Entry>; 2]> {
        let (mut tests, edits) = (Vec::new(), self.edits(trees, false)?);
        for [older, newer] in &edits {
            if is_test_file(&newer.path.to_string_lossy(), is_named(&newer.path)) {
                tests.push(newer.clone());
            } else if older.exists()
                && newer.exists()
                && may_hold_tests(&newer.path)
                && let Some([old, new]) = self.texts([older, newer])?
                && let Some(text) = Some(lines::with_tests(&old, &new)).filter(|it| *it != old)
            {
                tests.push(Entry { id: self.write("blob", &text)?, ..newer.clone() });
            }
        }
        Ok([tests, edits.into_iter().map(|[_, newer]| newer).collect()])
    }
}
