//! Why a lock cannot be read, or a manager did not do its part.

use std::path::PathBuf;

use firstbad_verdict::Error;

#[derive(Debug, thiserror::Error)]
pub enum PackageError {
    #[error(
        "{0} is no lock file that firstbad knows; it reads those of uv, Poetry, npm, pnpm and \
         Cargo, and pip's requirements"
    )]
    UnknownFormat(PathBuf),
    #[error(
        "{file} is of version {found}, and firstbad reads only {known}; have a manager write that"
    )]
    UnknownVersion { file: &'static str, found: String, known: &'static str },
    #[error("{file} cannot be read: {why}")]
    Damaged { file: String, why: String },
    #[error("{0} is not on PATH, and the packages are to be installed with it")]
    NoManager(String),
    #[error("`{command}` {ending}:\n{output}")]
    Failed { command: String, ending: String, output: String },
    #[error("{name} {version} cannot be installed with the other packages")]
    Unfit { name: String, version: String },
    #[error("the lock installs no package called {0}")]
    NotInstalled(String),
    #[error("no releases that fit the manifests had been published at {0:.0}; name a later date")]
    NoneThen(jiff::Timestamp),
    #[error("the releases of {name} cannot be listed as far as {lowest}")]
    NoReleases { name: String, lowest: String },
    #[error("{0} lies outside the repository, so its requirements cannot be changed for a probe")]
    Outside(PathBuf),
    #[error(
        "{0} ignores the date, or the registry gives no times of publication; it takes uv, npm, \
         pip 26, Poetry 2.4 or pnpm 10.16, or else two lock files"
    )]
    IgnoresDates(&'static str),
}

impl firstbad_verdict::Refusal for PackageError {}

pub fn damaged(file: &str, why: impl ToString) -> Error {
    PackageError::Damaged { file: file.into(), why: why.to_string() }.into()
}

pub fn unknown_version(file: &'static str, found: impl ToString, known: &'static str) -> Error {
    PackageError::UnknownVersion { file, found: found.to_string(), known }.into()
}
