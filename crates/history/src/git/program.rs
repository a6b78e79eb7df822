//! Calls to the `git` program.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use firstbad_process::{Chores, Done, Environment, Status, set_environment, signals};
use firstbad_verdict::{IoContext, Result};

use super::error::{GitError, GitResult};
use super::settings::{GLOBAL_SETTINGS, PrivateSettings, Settings};
use crate::error::HistoryError;

/// Hooks and `git bisect run` export these, and they would point any git at the user's repository.
const REPOSITORY_VARIABLES: [&str; 14] = [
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
/// Says where the user's refs are. It holds for their repository, and for no other.
const REF_STORE_VARIABLE: &str = "GIT_REFERENCE_BACKEND";

/// The changes to the environment under which a git, ours or a test's, keeps to a private
/// repository.
pub fn private_environment(settings: &PrivateSettings) -> Environment {
    let pointers = REPOSITORY_VARIABLES.into_iter().chain([REF_STORE_VARIABLE]);
    pointers.map(|name| (name.into(), None)).chain(settings.environment.clone()).collect()
}

/// The words after `git`.
pub trait Args: IntoIterator<Item: AsRef<OsStr>> {}

impl<T: IntoIterator<Item: AsRef<OsStr>>> Args for T {}

/// Git, aimed at one repository.
#[derive(Clone, Debug)]
pub struct Git {
    program: PathBuf,
    pub(super) directory: PathBuf,
    environment: Environment,
    /// Each goes after a `-c`.
    overrides: Vec<&'static str>,
    /// Without them, or with input, a call has no time limit.
    chores: Option<Chores>,
}

impl Git {
    /// For reading the repository that `directory` belongs to.
    pub fn users(directory: &Path) -> Result<Self> {
        let program = which::which("git").or(Err(HistoryError::NoGit))?;
        // To name a bare repository is to trust it, as `--git-dir` does. Git still checks its owner.
        let trust = directory.join("HEAD").is_file().then_some("safe.bareRepository=all");
        let git = Self {
            program,
            directory: directory.to_owned(),
            environment: REPOSITORY_VARIABLES.map(|name| (name.into(), None)).into(),
            overrides: ["core.fsmonitor="].into_iter().chain(trust).collect(),
            chores: None,
        };
        Ok(git.offline().with("GIT_OPTIONAL_LOCKS", "0"))
    }

    /// Fetches nothing into a partial clone. Older gits heed only the second variable.
    pub(super) fn offline(self) -> Self {
        self.with("GIT_NO_LAZY_FETCH", "1").with("GIT_ALLOW_PROTOCOL", "")
    }

    pub(super) fn at(self, directory: &Path) -> Self {
        Self { directory: directory.to_owned(), ..self }
    }

    /// The same repository, on the files of `work_tree`.
    pub(super) fn in_work_tree(self, work_tree: &Path) -> Self {
        Self { directory: work_tree.to_owned(), ..self.with("GIT_WORK_TREE", work_tree) }
    }

    /// Each call is ended once it has made no progress for so long.
    pub(super) fn within(self, patience: Duration) -> Self {
        Self { chores: Some(Chores { timeout: Some(patience), ..Chores::default() }), ..self }
    }

    pub(super) fn with(mut self, variable: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((variable.into(), Some(value.as_ref().into())));
        self
    }

    /// For reading the user's copy of a submodule, whose `work_tree` may be gone.
    pub(super) fn at_git_dir(&self, git_dir: &Path, work_tree: Option<&Path>) -> Self {
        let directory = work_tree.filter(|it| it.is_dir()).unwrap_or(git_dir).to_owned();
        let mut git = self.clone().with("GIT_DIR", git_dir).with("GIT_WORK_TREE", &directory);
        git.environment.push((REF_STORE_VARIABLE.into(), None));
        Self { directory, ..git }
    }

    /// For reading the objects in `git_dir`, with literal paths, and with no attributes of a work
    /// tree or an index: `diff` would have git unpack a file of any size.
    pub(super) fn for_objects(&self, git_dir: &Path) -> Self {
        let mut git = self.at_git_dir(git_dir, None).with("GIT_LITERAL_PATHSPECS", "1");
        let unset =
            ["GIT_DIFF_OPTS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_ATTR_SOURCE"];
        git.environment.extend(unset.map(|name| (name.into(), None)));
        git.overrides.push("core.attributesFile=/dev/null");
        git.with("GIT_INDEX_FILE", git_dir.join("no such index"))
    }

    /// For a work tree of our own. It has the settings of the user's repository and no others, not
    /// even those that the user includes for its location.
    pub(super) fn private(
        &self,
        work_tree: &Path,
        settings: &PrivateSettings,
        chores: Option<&Chores>,
    ) -> Self {
        let git_dir = work_tree.join(".git");
        let git = Self {
            program: self.program.clone(),
            directory: work_tree.to_owned(),
            environment: private_environment(settings),
            // LFS installs its hooks wherever it can.
            overrides: vec!["core.hooksPath=/dev/null"],
            chores: chores.cloned(),
        };
        (git.with("GIT_DIR", &git_dir).with("GIT_WORK_TREE", work_tree))
            .with("GIT_CONFIG_GLOBAL", git_dir.join(GLOBAL_SETTINGS))
            .with("GIT_CONFIG_SYSTEM", "/dev/null")
            // Progress tells a slow checkout from one that hangs, and complaints are read.
            .with("GIT_PROGRESS_DELAY", "0")
            .with("GIT_LFS_FORCE_PROGRESS", "1")
            .with("LANGUAGE", "C")
            // A filter may be a script in the user's work tree.
            .with("PYTHONDONTWRITEBYTECODE", "1")
    }

    /// The settings that are in effect, from whatever file.
    pub(super) fn settings(&self) -> GitResult<Settings> {
        let mut settings = Settings::parse(&self.run(Settings::LIST)?);
        settings.0.truncate(settings.0.len().saturating_sub(self.overrides.len()));
        Ok(settings)
    }

    /// Stdout, of a call that must succeed.
    pub fn run(&self, args: impl Args) -> GitResult<Vec<u8>> {
        self.fed(args, b"")
    }

    pub fn read(&self, args: impl Args) -> GitResult<String> {
        Ok(String::from_utf8_lossy(&self.run(args)?).into_owned())
    }

    /// The paths that a call lists under `-z`, without the slash that ends a folder's.
    pub(super) fn paths(&self, args: impl Args) -> GitResult<Vec<PathBuf>> {
        let listed = self.run(args)?;
        let paths = listed.split(|&byte| byte == 0).filter(|path| !path.is_empty());
        Ok(paths.map(|path| Path::new(OsStr::from_bytes(path)).iter().collect()).collect())
    }

    /// Stdout, of a call that gets `input`.
    pub(super) fn fed(&self, args: impl Args, input: &[u8]) -> GitResult<Vec<u8>> {
        let (name, done) = self.call(args, input)?;
        if done.ending == Status::Exited(0) {
            Ok(done.stdout)
        } else {
            Err(self.failure(name, &done))
        }
    }

    /// Stdout, of a call that exits 1 to say no.
    pub(super) fn ask(&self, args: impl Args) -> GitResult<Option<String>> {
        let (name, done) = self.call(args, b"")?;
        match done.ending {
            Status::Exited(0) => Ok(Some(String::from_utf8_lossy(&done.stdout).into_owned())),
            Status::Exited(1) => Ok(None),
            _ => Err(self.failure(name, &done)),
        }
    }

    /// Writes the files of `commit`. Gives the errors that git passed over, as it does those of a
    /// filter that is not `required`.
    pub(super) fn check_out(&self, commit: &str) -> GitResult<Option<String>> {
        let words = ["checkout", "--quiet", "--progress", "--force", "--detach", commit];
        let (name, done) = self.call(words, b"")?;
        let has_errors = done.stderr.lines().any(|line| line.starts_with("error: "));
        if done.ending == Status::Exited(0) && !has_errors {
            return Ok(None);
        }
        // A filter that is not installed is missing for the user too. One that fails may do so only
        // here, and leave a file that passes or fails the test for no fault of the commit's.
        let has_failed = |line: &str| {
            let code = line
                .strip_prefix("error: external filter ")
                .and_then(|it| it.rsplit_once(" failed "));
            code.is_some_and(|(_, code)| code.parse().is_ok_and(|code: i32| code != 127))
        };
        let has_gone_on = || {
            done.ending == Status::Exited(0)
                && !done.stderr.lines().any(has_failed)
                && self.holds_all_of(commit)
        };
        match self.failure(name, &done) {
            GitError::Refused(_) if has_gone_on() => Ok(Some(done.stderr)),
            failure => Err(failure),
        }
    }

    /// Older gits also pass over a tree or a file that they cannot read.
    fn holds_all_of(&self, commit: &str) -> bool {
        let questions = [&["diff-index", "--cached", commit, "--"][..], &["ls-files", "--deleted"]];
        questions.iter().all(|question| self.run(*question).is_ok_and(|lacking| lacking.is_empty()))
    }

    /// Git with its environment and its options, and no command yet.
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        set_environment(&mut command, &self.environment);
        // Git flushes every line that it writes to a pipe, unless told not to.
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_FLUSH", "0");
        command.arg("-C").arg(&self.directory);
        command.args(self.overrides.iter().flat_map(|it| ["-c", it]));
        command
    }

    fn call(&self, args: impl Args, input: &[u8]) -> Result<(String, Done)> {
        let mut command = self.command();
        let options = command.get_args().len();
        let name = command.args(args).get_args().nth(options).unwrap_or_default();
        let name = name.display().to_string();
        if let Some(chores) = self.chores.as_ref().filter(|_| input.is_empty()) {
            return Ok((name, chores.run(&mut command)?));
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().cannot("start", &self.program)?;
        let stdin = child.stdin.take().filter(|_| !input.is_empty());
        let output = std::thread::scope(|scope| {
            // If git stops reading, its exit says why.
            let _ = stdin.map(|mut stdin| scope.spawn(move || stdin.write_all(input)));
            child.wait_with_output()
        });
        let output = output.cannot("run", &self.program)?;
        signals::check()?;
        Ok((name, output.into()))
    }

    fn failure(&self, name: String, done: &Done) -> GitError {
        GitError::of(name, done, &self.directory, self.chores.as_ref())
    }
}
