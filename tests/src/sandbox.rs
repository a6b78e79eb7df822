//! A folder for one test, with a home and a scratch directory of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Outcome, Running, Runs, executables, python};

pub struct Sandbox {
    root: TempDir,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let root = TempDir::with_prefix("firstbad-test-").unwrap();
        for folder in ["work", "home", "scratch", "bin"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        std::os::unix::fs::symlink(python(), root.path().join("bin/python3")).unwrap();
        // An empty virtual environment: the machine's packages can slow every start of Python.
        let real = fs::canonicalize(python()).unwrap();
        let home = real.parent().unwrap().display();
        let venv = format!("home = {home}\ninclude-system-site-packages = false\n");
        fs::write(root.path().join("pyvenv.cfg"), venv).unwrap();
        let config = "[user]\nname = firstbad\nemail = firstbad@example.invalid\n\
                      [init]\ndefaultBranch = main\n[maintenance]\nauto = false\n";
        fs::write(root.path().join("home/.gitconfig"), config).unwrap();
        Self { root }
    }

    /// A path in the directory where commands run.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.path().join("work").join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Writes an executable shell script.
    pub fn script(&self, relative: &str, body: &str) {
        // A child writes it: a descriptor of ours, inherited by another test's fork, would make
        // the file "busy" to execute.
        let write =
            r#"mkdir -p "$(dirname "$1")"; printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1""#;
        self.command("sh").args(["-ec", write, "sh", relative, body]).run().exits(0);
    }

    /// The file's text; empty if there is no such file.
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_default()
    }

    #[track_caller]
    pub fn json(&self, relative: &str) -> Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    /// A command with our executables first on `PATH`, and the sandbox's path in `$WORK`.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let ours = [executables().to_owned(), self.root.path().join("bin")];
        let path = std::env::join_paths(ours.into_iter().chain(std::env::split_paths(&inherited)));
        let mut command = Command::new(program);
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("GIT_")) {
            command.env_remove(name);
        }
        command
            .current_dir(self.path(""))
            .stdin(Stdio::null())
            .env("PATH", path.unwrap())
            .env("WORK", self.root.path().join("work"))
            .env("HOME", self.root.path().join("home"))
            .env("TMPDIR", self.root.path().join("scratch"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("XDG_STATE_HOME")
            .env_remove("NO_COLOR");
        command
    }

    /// Runs a shell script, as a user would type it.
    pub fn sh(&self, script: &str) -> Outcome {
        self.command("sh").args(["-c", script]).run()
    }

    /// Runs a shell script in which every command must succeed, and gives its stdout, trimmed.
    #[track_caller]
    pub fn ok(&self, script: &str) -> String {
        self.command("sh").args(["-ec", script]).run().exits(0).stdout.trim().to_owned()
    }

    /// Starts one command line in the background, with no shell left between us and it.
    pub fn start(&self, line: &str) -> Running {
        self.command("sh").args(["-c", &format!("exec {line}")]).start()
    }

    #[track_caller]
    pub fn assert_no_scratch(&self) {
        let left: Vec<_> = fs::read_dir(self.root.path().join("scratch")).unwrap().collect();
        assert!(left.is_empty(), "scratch files remain: {left:?}");
    }

    /// Every path under `relative` with its bytes, to show that nothing changed.
    pub fn snapshot(&self, relative: &str) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let mut files = BTreeMap::new();
        let mut pending = vec![self.path(relative)];
        while let Some(path) = pending.pop() {
            if path.is_dir() && !path.is_symlink() {
                pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            }
            files.insert(path.clone(), fs::read(&path).ok());
        }
        files
    }
}
