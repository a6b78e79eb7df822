//! The git lab: nine commits in a bare repository, the same ones on every machine.

use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use firstbad_verdict::{IoContext, Result};

use crate::error::LabError;
use crate::folder::make_directory;

pub const LAST_STEP: usize = 8;
pub const FIRST_BAD: usize = 6;
/// 2024-01-01 00:00 UTC.
const DATE: &str = "1704067200 +0000";

pub fn write(dir: &Path, first_bad: usize) -> Result<()> {
    let git = which::which("git").or(Err(LabError::NoGit))?;
    make_directory(dir)?;
    if fs::read_dir(dir).cannot("read the directory", dir)?.next().is_some() {
        return Err(LabError::NotEmpty(dir.into()).into());
    }
    let commits = tempfile::tempfile_in(dir).and_then(|mut file| {
        file.write_all(import_stream(first_bad).as_bytes())?;
        file.rewind()?;
        Ok(file)
    });
    let commits = commits.cannot("write the lab in", dir)?;
    run(&git, dir, &["init", "--quiet", "--bare", "--template="], Stdio::null())?;
    run(&git, dir, &["symbolic-ref", "HEAD", "refs/heads/main"], Stdio::null())?;
    run(&git, dir, &["fast-import", "--quiet"], commits.into())
}

/// The commits, each with a tag of its name, as `git fast-import` reads them.
fn import_stream(first_bad: usize) -> String {
    let data = |text: String| format!("data {}\n{text}", text.len());
    let commit = |step: usize| {
        let denominator = if step < first_bad { 10 } else { 0 };
        format!(
            "commit refs/heads/main\n\
             committer firstbad <firstbad@example.invalid> {DATE}\n\
             {}M 644 inline case.json\n{}\n\
             reset refs/tags/c{step}\nfrom refs/heads/main\n\n",
            data(format!("c{step}\n")),
            data(format!("{{\"step\": {step}, \"denominator\": {denominator}}}\n")),
        )
    };
    (0..=LAST_STEP).map(commit).collect()
}

fn run(git: &Path, dir: &Path, arguments: &[&'static str], stdin: Stdio) -> Result<()> {
    let mut command = Command::new(git);
    // Without these, git finds neither the user's configuration nor the user's repository.
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"GIT_") {
            command.env_remove(name);
        }
    }
    command.env_remove("HOME").env_remove("XDG_CONFIG_HOME");
    command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_DIR", ".");
    let output =
        command.args(arguments).current_dir(dir).stdin(stdin).output().cannot("run", git)?;
    if output.status.success() {
        return Ok(());
    }
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    Err(LabError::GitFailed { command: arguments[0], dir: dir.into(), stderr }.into())
}
