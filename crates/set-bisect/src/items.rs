//! What the search and its subject need of any source of items.

use std::fs;
use std::path::{Path, PathBuf};

use firstbad_engine::Identity;
use firstbad_process::empty_directory;
use firstbad_results::{SetCulprit, SetSource};
use firstbad_search::prior::Words;
use firstbad_search::sets::{Guide, Subset};
use firstbad_verdict::{Error, IoContext, Result};

use crate::messages::{SetError, SetWarning};

/// What a journal calls the items.
pub const PART: &str = "the items";

/// A subset, as a probe gets it.
pub struct Given {
    /// What `{name}` stands for: a commit's id, or a file's name.
    pub name: String,
    /// What `{}` stands for, unless that is a checkout.
    pub file: Option<PathBuf>,
}

/// Each method that takes a folder `work` may fill it as it likes.
pub trait Items: Sync {
    fn source(&self) -> SetSource;
    /// With the [`fixed`](Self::fixed) ones.
    fn count(&self) -> usize;
    fn guide(&self, test_words: Words) -> Guide;
    /// With its name, its text and its kind.
    fn culprit(&self, item: usize) -> SetCulprit;
    fn add_to(&self, identity: &mut Identity);
    /// The patch, the list or the mixed file.
    fn contents(&self, subset: &Subset, work: &Path) -> Result<Vec<u8>>;
    fn lay(&self, subset: &Subset, work: &Path) -> Result<Given>;

    /// The lines that may give a secret its value.
    fn settings(&self) -> Vec<String>;
    /// The user's files whose text is in the [`contents`](Self::contents).
    fn sources(&self, subset: &Subset) -> Vec<PathBuf>;

    /// What is numbered as the items are, and is none: the last line, or the hunks of tests.
    fn fixed(&self) -> Subset {
        Subset::none_of(self.count())
    }

    /// How all the items differ from what the user has, if they do.
    fn what_is_lost(&self) -> Option<SetWarning> {
        None
    }

    /// What `{items}` stands for, if anything.
    fn arguments(&self, _subset: &Subset) -> Option<Vec<&str>> {
        None
    }
}

/// A file in `work` that is named as the user's `original` is.
pub fn as_file(original: &Path, contents: &[u8], work: &Path) -> Result<Given> {
    let name = original.file_name().filter(|name| *name != "-").unwrap_or("stdin.txt".as_ref());
    let file = work.join(name);
    empty_directory(work)?;
    fs::write(&file, contents).cannot("write", &file)?;
    Ok(Given { name: name.display().to_string(), file: Some(file) })
}

/// `None` for stdin.
pub fn file_named(path: &Path) -> Option<&Path> {
    Some(path).filter(|path| *path != "-")
}

pub fn too_many(what: impl std::fmt::Display, nouns: &'static str) -> Error {
    Error::from(SetError::TooMany { what: what.to_string(), nouns })
}
