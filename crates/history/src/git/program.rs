//! Calls to the `git` program.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use firstbad_cli::text::excerpt;
use firstbad_cli::{Error, IoContext, Result, signals};

/// Hooks and `git bisect run` export these, and they would point any git at the user's repository.
pub const REPOSITORY_VARIABLES: [&str; 14] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GitError {
    /// Git ran, and failed. That may be the fault of one commit.
    #[error("{0}")]
    Refused(String),
    /// It could not be run, a file could not be written, or a signal came.
    #[error(transparent)]
    Other(#[from] Error),
}

pub(super) type GitResult<T> = Result<T, GitError>;

impl GitError {
    /// Adds to the message of a refusal.
    pub(super) fn explained(self, explain: impl FnOnce(String) -> String) -> Self {
        if let Self::Refused(why) = self { Self::Refused(explain(why)) } else { self }
    }
}

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        match error {
            GitError::Refused(why) => Self::Input(why),
            GitError::Other(error) => error,
        }
    }
}

/// Git, aimed at one repository.
#[derive(Clone, Debug)]
pub struct Git {
    program: PathBuf,
    directory: PathBuf,
    /// Named outright where searching for it could find an enclosing repository.
    git_dir: Option<PathBuf>,
    is_users: bool,
}

impl Git {
    /// For reading the repository that `directory` belongs to.
    pub fn users(directory: &Path) -> Result<Self> {
        let missing =
            |_| Error::Input("cannot find `git`; install it, or add it to PATH".to_owned());
        let program = which::which("git").map_err(missing)?;
        Ok(Self { program, directory: directory.to_owned(), git_dir: None, is_users: true })
    }

    /// For reading a repository of the user's that may have no work tree.
    pub(super) fn at_git_dir(&self, git_dir: &Path) -> Self {
        let (directory, git_dir) = (git_dir.with_file_name(""), Some(git_dir.to_owned()));
        Self { program: self.program.clone(), directory, git_dir, is_users: true }
    }

    /// For a work tree of our own.
    pub(super) fn private(&self, work_tree: &Path) -> Self {
        let (directory, git_dir) = (work_tree.to_owned(), Some(work_tree.join(".git")));
        Self { program: self.program.clone(), directory, git_dir, is_users: false }
    }

    pub(super) fn directory(&self) -> &Path {
        &self.directory
    }

    /// Stdout, of a call that must succeed.
    pub fn run<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> GitResult<Vec<u8>> {
        self.fed(args, b"")
    }

    pub fn read<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> GitResult<String> {
        Ok(String::from_utf8_lossy(&self.run(args)?).into_owned())
    }

    /// Stdout, of a call that reads all of `input` before it writes.
    pub(super) fn fed<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
        input: &[u8],
    ) -> GitResult<Vec<u8>> {
        let (name, output) = self.call(args, input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&name, &output)) }
    }

    /// Stdout, of a call that exits 1 to say no.
    pub(super) fn ask<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
    ) -> GitResult<Option<String>> {
        let (name, output) = self.call(args, b"")?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).into_owned())),
            Some(1) => Ok(None),
            _ => Err(self.failure(&name, &output)),
        }
    }

    fn call<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
        input: &[u8],
    ) -> Result<(OsString, Output)> {
        let mut command = Command::new(&self.program);
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        // Git flushes every line that it writes to a pipe, unless told not to.
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_FLUSH", "0");
        if self.is_users {
            // Nothing may be fetched into a partial clone. Older gits heed only the second.
            command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
            command.env("GIT_OPTIONAL_LOCKS", "0");
        }
        if let Some(git_dir) = &self.git_dir {
            command.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", &self.directory);
        }
        command.arg("-C").arg(&self.directory).args(["-c", "core.fsmonitor="]);
        let options = command.get_args().len();
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let name = command.get_args().nth(options).unwrap_or_default().to_owned();

        let mut child = command.spawn().cannot("start", &self.program)?;
        // If git stops reading, its exit says why.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
        let output = child.wait_with_output().cannot("run", &self.program)?;
        signals::check()?;
        Ok((name, output))
    }

    fn failure(&self, name: &OsStr, output: &Output) -> GitError {
        let place = match self.is_users {
            true => self.directory.display().to_string(),
            false => "the private checkout".to_owned(),
        };
        let said = excerpt(&String::from_utf8_lossy(&output.stderr), 12);
        GitError::Refused(format!("`git {}` failed in {place}:\n{said}", name.display()))
    }
}
