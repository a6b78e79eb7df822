//! The errors that abort a tool. Each names the cause, what it concerns, and what to try.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(Box<dyn Refusal>),

    #[error("cannot {action} {}: {source}{}", path.display(), advice(source))]
    Io { action: String, path: PathBuf, source: io::Error },
    /// The launcher gave no outcome. The probe may be tried again.
    #[error("{0}")]
    Launch(Box<dyn Refusal>),
    /// The work was stopped by a signal or, for one probe, by the driver.
    #[error("interrupted")]
    Cancelled,
}

/// One crate's reasons not to go on, as an enum.
pub trait Refusal: std::error::Error + Send + Sync + 'static {
    /// Whether the flags are at fault, so that their help is worth a look.
    fn is_about_flags(&self) -> bool {
        false
    }
}

impl<T: Refusal> From<T> for Error {
    fn from(refusal: T) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

impl Error {
    /// The first line of the message, for a result's `reason`.
    pub fn summary(&self) -> String {
        self.to_string().lines().next().unwrap_or_default().trim_end_matches(':').to_owned()
    }
}

fn advice(error: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match error.kind() {
        NotFound | NotADirectory => "; check the path",
        IsADirectory => "; name a file, not a directory",
        PermissionDenied | ReadOnlyFilesystem => "; check the permissions, or name another place",
        StorageFull | QuotaExceeded | FileTooLarge => "; free some space, or use another disk",
        _ => "",
    }
}

/// Says what was being done to which path when I/O failed.
pub trait IoContext<T> {
    /// `action` completes "cannot …", as in `cannot("read the list", path)`.
    fn cannot(self, action: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> IoContext<T> for Result<T, E> {
    fn cannot(self, action: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|source| Error::Io {
            action: action.to_owned(),
            path: path.as_ref().to_owned(),
            source: source.into(),
        })
    }
}
