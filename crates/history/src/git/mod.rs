//! A git repository as a history. The user's repository is only ever read.

mod checkout;
mod commits;
mod copies;
mod program;
mod range;
mod repository;
mod residue;
mod submodules;
mod template;

use std::path::{Path, PathBuf};

pub use checkout::Checkout;
pub use copies::Copies;
use firstbad_cli::{Args, Error, Result, console};
pub use program::{Git, REPOSITORY_VARIABLES};
pub use repository::Repository;

use crate::flags::{COPY, FIRST_PARENT, INCREMENTAL, NO_CHECKOUT, PATH};
use crate::{EndFlags, History, Source};

const SHORT_ID: usize = 12;

/// What a probe finds in its private repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Files {
    /// The commit's files and no others.
    Clean,
    /// Those, and what earlier probes built.
    Incremental,
    None,
}

pub struct GitHistory {
    pub repository: Repository,
    pub files: Files,
    pub first_parent: bool,
    /// What `--copy` names.
    pub copies: Vec<PathBuf>,
    /// For each build, whether it touches a `--path`.
    pub suspects: Option<Vec<bool>>,
}

impl GitHistory {
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        [&self.repository.git_dir, &self.repository.common_dir]
            .into_iter()
            .chain(&self.copies)
            .cloned()
            .collect()
    }
}

pub fn short(id: &str) -> &str {
    id.get(..SHORT_ID).unwrap_or(id)
}

pub(crate) fn read(args: &Args, path: &Path, flags: EndFlags) -> Result<History> {
    args.at_most_one(&[NO_CHECKOUT, INCREMENTAL])?;
    if !args.has(&flags.older) {
        let (flag, state) = (flags.older, flags.older.long);
        return Err(Error::Usage(format!(
            "--git needs {flag} REV, an older commit that is {state}"
        )));
    }
    let repository = Repository::open(path)?;
    let newer = args.text(&flags.newer)?.unwrap_or_else(|| "HEAD".to_owned());
    let mut ends = range::Ends {
        older: Vec::new(),
        newer: repository.commit(&flags.newer, &newer)?,
        first_parent: args.has(&FIRST_PARENT),
    };
    let older: Vec<_> = args.all(&flags.older).map(|typed| typed.to_string_lossy()).collect();
    for typed in &older {
        let id = repository.commit(&flags.older, typed)?;
        if !ends.older.contains(&id) {
            ends.older.push(id);
        }
    }
    let (graph, names) = range::read(&repository, &ends)?
        .ok_or_else(|| flags.out_of_order(&older.join(", "), &newer))?;

    let paths: Vec<_> = args.all(&PATH).collect();
    let suspects = (!paths.is_empty()).then(|| range::touching(&repository, &ends, &paths, &names));
    let suspects = suspects.transpose()?;
    if suspects.as_ref().is_some_and(|suspects| !suspects.contains(&true)) {
        console::warn("no commit between the ends touches --path, so all of them are searched");
    }
    let files = match (args.has(&NO_CHECKOUT), args.has(&INCREMENTAL)) {
        (true, _) => Files::None,
        (_, true) => Files::Incremental,
        _ => Files::Clean,
    };
    let copies = args.all(&COPY).map(PathBuf::from).collect();
    let git = GitHistory { repository, files, first_parent: ends.first_parent, copies, suspects };
    Ok(History::new(graph, names, Source::Git(Box::new(git))))
}
