//! What git has written into a work tree.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::program::{Git, GitResult};

#[derive(Default)]
pub struct Index(Vec<u8>);

#[derive(PartialEq)]
pub struct Entry<'a> {
    pub path: &'a Path,
    /// The id of the file's contents, or of the submodule's commit.
    pub id: &'a str,
    pub is_link: bool,
    /// False outside the patterns of a sparse checkout.
    pub is_written: bool,
}

impl Index {
    pub fn read(git: &Git) -> GitResult<Self> {
        git.run(["ls-files", "--stage", "-t", "-z"]).map(Self)
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let mut start = 0;
        let ends = memchr::memchr_iter(0, &self.0);
        let lines = ends.map(move |end| &self.0[std::mem::replace(&mut start, end + 1)..end]);
        lines.filter_map(|line| {
            // `TAG MODE ID STAGE`, a tab, and the path.
            let (facts, path) = line.split_at(memchr::memchr(b'\t', line)?);
            let id = str::from_utf8(facts.get("H 100644 ".len()..facts.len().checked_sub(2)?)?);
            let (is_link, is_written) = (facts[2..].starts_with(b"160000"), facts[0] != b'S');
            Some(Entry {
                path: OsStr::from_bytes(&path[1..]).as_ref(),
                id: id.ok()?,
                is_link,
                is_written,
            })
        })
    }

    pub fn has(&self, path: &Path) -> bool {
        self.entries().any(|entry| entry.is_written && entry.path.as_os_str() == path)
    }

    pub fn attribute_files(&self) -> impl Iterator<Item = Entry<'_>> {
        self.entries().filter(|it| it.path.as_os_str().as_bytes().ends_with(b".gitattributes"))
    }
}
