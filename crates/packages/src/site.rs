//! The project's folder in a private tree, where a manager's program runs.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use firstbad_process::{Chores, Environment, Status, remove_tree, set_environment};
use firstbad_verdict::secrets::Text;
use firstbad_verdict::text::{excerpt, shell_line};
use firstbad_verdict::{IoContext, Result};

use crate::PackageError;

const OUTPUT_LINES: usize = 40;

/// What is the same at all sites of a search.
#[derive(Clone, Default)]
pub struct Home {
    pub program: &'static str,
    /// The user's own folder of the lock, which is only read.
    pub folder: PathBuf,
    pub lock_name: PathBuf,
    /// The words of the test and its setup.
    pub words: BTreeSet<String>,
    /// The old text of each manifest that has changed, by its path from the lock's folder.
    pub old_manifests: Vec<(PathBuf, String)>,
    /// The interpreter of the user's own environment, and the packages that it has.
    pub python: Option<PathBuf>,
    pub present: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Site {
    pub(crate) home: Arc<Home>,
    /// The top of the private tree, and the lock's folder in it.
    pub(crate) top: PathBuf,
    pub(crate) folder: PathBuf,
    /// Outside the tree, and kept between probes.
    pub(crate) scratch: PathBuf,
    pub(crate) environment: Environment,
    pub chores: Chores,
}

/// Files that were written for one probe. When it is dropped, they are as they were.
#[derive(Default)]
pub struct Laid(Vec<(PathBuf, Option<Vec<u8>>)>);

impl Drop for Laid {
    fn drop(&mut self) {
        // The next checkout would put a tracked file back too.
        for (path, was) in self.0.drain(..).rev() {
            let _ = fs::remove_file(&path);
            let _ = was.map(|bytes| fs::write(path, bytes));
        }
    }
}

impl Site {
    pub(crate) fn read(&self, file: impl AsRef<Path>) -> Result<String> {
        let bytes = fs::read(self.folder.join(&file)).cannot("read", file)?;
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// The lock file as it is now.
    pub fn lock_text(&self) -> Result<String> {
        self.read(&self.home.lock_name)
    }

    /// Where `file` is, unless a `..` or a link on the way leads to the user's own files.
    pub(crate) fn own(&self, file: impl AsRef<Path>) -> Result<PathBuf> {
        let path = self.folder.join(&file);
        let (folder, top) = (path.with_file_name("").canonicalize(), self.top.canonicalize());
        match folder.cannot("find", &file)?.starts_with(top.cannot("find", &self.top)?) {
            true => Ok(path),
            false => Err(PackageError::Outside(file.as_ref().into()).into()),
        }
    }

    /// An empty text stands for no file.
    pub(crate) fn lay(&self, files: &[(PathBuf, String)]) -> Result<Laid> {
        let mut laid = Laid::default();
        for (file, text) in files {
            let path = self.own(file)?;
            laid.0.push((path.clone(), fs::read(&path).ok()));
            remove_tree(&path)?;
            if !text.is_empty() {
                fs::write(&path, text).cannot("write", &path)?;
            }
        }
        Ok(laid)
    }

    /// So that the manager makes one from nothing.
    pub(crate) fn hide_lock(&self) -> Result<Laid> {
        self.lay(&[(self.home.lock_name.clone(), String::new())])
    }

    /// What the site sets it to, if anything.
    pub(crate) fn variable(&self, name: &str) -> Option<OsString> {
        self.environment.iter().rfind(|it| it.0 == name)?.1.clone()
    }

    /// The same site, with one more variable.
    pub(crate) fn with(&self, name: &str, value: impl AsRef<OsStr>) -> Self {
        let mut site = self.clone();
        site.environment.push((name.into(), Some(value.as_ref().into())));
        site
    }

    /// Stdout, of a command that must succeed. Its program is the one that the user would get.
    pub(crate) fn run<S: AsRef<OsStr>>(
        &self,
        program: impl AsRef<OsStr>,
        arguments: impl IntoIterator<Item = S>,
    ) -> Result<String> {
        let name = program.as_ref().display().to_string();
        let found = which::which(&program).ok().and_then(|it| std::path::absolute(it).ok());
        let mut command = Command::new(found.ok_or(PackageError::NoManager(name.clone()))?);
        command.args(arguments).current_dir(&self.folder).env("PWD", &self.folder);
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        set_environment(&mut command, &self.environment);
        let done = self.chores.run(&mut command)?;
        let stdout = String::from_utf8_lossy(&done.stdout).into_owned();
        if done.ending == Status::Exited(0) {
            return Ok(stdout);
        }
        let first = command.get_args().take(1).map(|it| it.display().to_string());
        let command = shell_line([name].into_iter().chain(first));
        let stdout = self.chores.events.secrets.clean(&stdout, Text::Output);
        let output = excerpt(&(stdout + &done.stderr), OUTPUT_LINES);
        Err(PackageError::Failed { command, ending: done.ending.to_string(), output }.into())
    }
}
